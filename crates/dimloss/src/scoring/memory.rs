//! The memory of scoring some maps by a plan, from the sizes alone.

use super::spec::PlanSpec;
use crate::MeasureSpec;
use crate::exec::memory::Demand;
use crate::measures::engine::needs::Needs;
use crate::measures::engine::pass;
use crate::measures::memory::{ScoreSize, Workspace};
use crate::space::size::{F64_BYTES, TableSize};

/// For each measure of one map: its score, its interval, its time and its groups' means.
const BYTES_PER_SCORE: f64 = 1000.0;
/// The Shepard table, which is the longest of those whose length is fixed.
const BYTES_PER_SMALL_TABLE: f64 = 400e3;
/// For each row that is reported, and each of its measures or neighbours: the number, and its text.
const BYTES_PER_POINTWISE_VALUE: f64 = 60.0;

/// Some maps of one table, and the plan that scores them.
#[derive(Clone, Copy)]
pub(crate) struct ScoringMemory<'a> {
    pub plan: &'a PlanSpec,
    pub table: TableSize,
    /// Each map's dimension.
    pub dims: &'a [usize],
    /// Whether each scored row's own results are reported.
    pub pointwise: bool,
    /// Whether the rank curves are added where whole rows are sorted anyway.
    pub curves: bool,
    pub budget: f64,
}

impl<'a> ScoringMemory<'a> {
    /// The memory for the plan's measures and nothing more.
    pub fn new(plan: &'a PlanSpec, table: TableSize, dims: &'a [usize], budget: f64) -> Self {
        Self { plan, table, dims, pointwise: false, curves: false, budget }
    }

    pub fn under(self, budget: f64) -> Self {
        Self { budget, ..self }
    }

    fn size(self, k: usize) -> ScoreSize {
        let (dims, plan) = (self.dims.iter().copied().max().unwrap_or(0), self.plan);
        ScoreSize {
            table: self.table,
            dims,
            scored: plan.sample_size,
            k,
            exact: plan.exact,
            budget: self.budget,
        }
    }

    fn measures(self) -> impl Iterator<Item = &'a MeasureSpec> {
        let applies = move |measure: &&MeasureSpec| self.plan.holdout.is_none() || measure.info().on_ranks;
        self.plan.measures.iter().map(|measure| &measure.0).filter(applies)
    }

    fn needs(self) -> Needs {
        let (n, plan) = (self.table.rows, self.plan);
        let own = Needs { depth: if self.pointwise { plan.k } else { 0 }, ..Needs::MEMBERS };
        let needs = self
            .measures()
            .fold(own, |needs, measure| needs.and(measure.needs(plan.k, n, plan.sample_size < n)));
        Needs { curves: needs.curves || self.curves && needs.all_ranks, ..needs }
    }

    /// The bytes of one map's scores and tables.
    pub fn results(self) -> f64 {
        let (size, count) = (self.size(self.plan.k), self.plan.measures.len() as f64);
        let table = |measure: &MeasureSpec| match measure.info().workspace.kept(size) {
            0.0 if measure.info().is_table() => {
                BYTES_PER_SMALL_TABLE.min(100.0 * (self.table.rows as f64).powi(2))
            }
            bytes => bytes,
        };
        let curves = if self.curves && self.needs().curves { Workspace::Curves.kept(size) } else { 0.0 };
        let per_row = if self.pointwise { count + 2.0 * self.plan.k as f64 + 3.0 } else { 0.0 };
        self.measures().map(table).sum::<f64>()
            + curves
            + BYTES_PER_SCORE * (count + 3.0)
            + BYTES_PER_POINTWISE_VALUE * per_row * self.plan.sample_size as f64
    }

    /// The bytes that are held from the pass to the last measure: copies of the maps, statistics and results.
    fn held(self) -> f64 {
        let copies = if self.plan.holdout.is_some() { 2.0 } else { 1.0 };
        let values = self.table.rows as f64 * self.dims.iter().sum::<usize>() as f64;
        let stats = pass::stats_bytes(self.table.rows, self.plan.sample_size, self.needs());
        // If some rows have no label, the measures of classes make a pass of their own over a copy of the rest.
        let by_class =
            self.table.labelled < self.table.rows && self.measures().any(|one| one.info().needs_labels);
        let labelled = self.table.subset(self.table.labelled).bytes() + stats + F64_BYTES * values;
        let labelled = if by_class { labelled } else { 0.0 };
        labelled + copies * F64_BYTES * values + self.dims.len() as f64 * (stats + self.results())
    }

    /// The demand of the shared pass, without which there is no score.
    pub fn least(self) -> Demand {
        let (size, needs) = (self.size(self.plan.k), self.needs());
        let pass = pass::demand(self.table, self.dims, self.plan.sample_size, needs);
        let workspace = if self.curves && needs.curves { Workspace::Curves } else { Workspace::Rows };
        pass.or(workspace.demand(size)).plus(self.held())
    }

    /// The demand of each measure that applies, which covers the pass too.
    pub fn by_measure(self) -> impl Iterator<Item = (&'a MeasureSpec, Demand)> {
        let (least, held) = (self.least(), self.held());
        self.measures().map(move |measure| {
            // A measure whose k is too large ends before it takes any memory.
            let k = Some(measure.k().unwrap_or(self.plan.k)).filter(|&k| k < self.table.rows).unwrap_or(0);
            (measure, measure.info().workspace.demand(self.size(k)).plus(held).or(least))
        })
    }

    /// The demand of the pass, and of each measure that needs no more than `free` bytes.
    pub fn within(self, free: f64) -> Demand {
        let fitting = self.by_measure().map(|(_, demand)| demand).filter(|demand| demand.total() <= free);
        fitting.fold(self.least(), Demand::or)
    }

    /// The demand of every measure.
    pub fn full(self) -> Demand {
        self.within(f64::INFINITY)
    }
}
