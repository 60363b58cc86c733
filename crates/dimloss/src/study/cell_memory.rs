//! The memory that one cell needs, beside what its study holds throughout.

use super::cell::{CellSpec, MAX_KEPT_VALUES, MAX_PLOTTED_DIMS};
use crate::Run;
use crate::error::Result;
use crate::exec::memory::Demand;
use crate::fit::embedding::check_possible;
use crate::fit::memory::FitMemory;
use crate::scoring::memory::ScoringMemory;
use crate::space::Space;
use crate::space::size::{F64_BYTES, TableSize};

/// A number of a map while its cell is saved or loaded: its text, twice, and the number.
const BYTES_PER_SAVED_VALUE: f64 = 56.0;

/// The demand of making a map, of `scoring` it with the demand `scored`, and of saving its cell.
pub(super) fn cell_demand(
    fit: Option<FitMemory>,
    scoring: ScoringMemory,
    scored: Demand,
    holdout: bool,
) -> Demand {
    let (table, dims) = (scoring.table, scoring.dims[0]);
    let values = table.rows as f64 * dims as f64;
    let saved = if dims <= MAX_PLOTTED_DIMS { values } else { values.min(MAX_KEPT_VALUES as f64) };
    let saving = Demand { shared: BYTES_PER_SAVED_VALUE * saved + 3.0 * scoring.results(), per_thread: 0.0 };
    let after = scored.or(saving).plus(F64_BYTES * values);
    let Some(fit) = fit else { return after.plus(table.fit(dims).maps()) };
    // Held-out rows are copied and placed, which takes no more than the fit and one more copy of the table.
    let placing = if holdout { fit.demand().plus(table.bytes() + fit.kept()) } else { Demand::default() };
    fit.demand_then(after).or(placing)
}

/// A cell like that of `spec`, in `dims` dimensions.
#[derive(Clone, Copy)]
pub(super) struct CellMemory<'a> {
    pub spec: &'a CellSpec,
    pub data: &'a Space,
    /// The rows that the method is fitted on.
    pub training: &'a Space,
    pub dims: usize,
}

impl<'a> CellMemory<'a> {
    fn fit(self, run: &Run) -> Option<FitMemory<'a>> {
        self.spec.method().map(|method| FitMemory::new(self.training, method, self.dims, run))
    }

    /// The demand under a `budget`, when scoring has the demand that `scored` gives.
    fn demand_with(self, budget: f64, scored: impl Fn(ScoringMemory) -> Demand, run: &Run) -> Demand {
        let (table, dims) = (TableSize::of(self.data), [self.dims]);
        let scoring = ScoringMemory::new(&self.spec.plan, table, &dims, budget);
        let fit = self.fit(run).map(|fit| fit.under(budget));
        cell_demand(fit, scoring, scored(scoring), self.spec.plan.holdout.is_some())
    }

    /// The bytes that the cell holds while its map is scored.
    pub fn kept(self, run: &Run) -> f64 {
        let size = TableSize::of(self.data).fit(self.dims);
        self.fit(run).map_or(size.maps(), FitMemory::kept) + F64_BYTES * size.rows * size.dims
    }

    /// The demand of the cell, with those of its measures that fit; `None` if it will be skipped.
    pub fn demand(self, run: &Run) -> Option<Demand> {
        let within = |scoring: ScoringMemory| scoring.within(run.free() - self.kept(run));
        (self.is_possible().is_ok() && self.fits(run)).then(|| self.demand_with(run.budget(), within, run))
    }

    fn is_possible(self) -> Result<()> {
        self.spec.method().map_or(Ok(()), |method| check_possible(self.training, method, self.dims))
    }

    fn fits(self, run: &Run) -> bool {
        self.demand_with(run.budget(), |scoring| scoring.least(), run).total() <= run.free()
    }

    /// Refuses a cell that cannot be made. A refusal for memory names the budget for all its measures.
    pub fn check(self, run: &Run) -> Result<()> {
        self.is_possible()?;
        if self.fits(run) {
            return Ok(());
        }
        let what = self.fit(run).map_or("scoring".into(), FitMemory::name);
        Err(run.refusal(&what, |budget| self.demand_with(budget, |scoring| scoring.full(), run).total()))
    }
}
