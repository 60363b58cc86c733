//! Chooses the cells of one method on one data set. Whoever walks a task says how a cell is obtained:
//! by computing it, from a store, or from a worker's answer.

use super::cell::{
    CellOutput, CellSpec, CurvePoint, MAX_KEPT_VALUES, MAX_PLOTTED_DIMS, Record, quality_curve, within_budget,
};
use super::cost::{self, MAX_DIMS, MAX_UNASKED_FIT_TIME};
use super::evaluate::{CellInputs, Evaluator};
use super::search::Bounds;
use super::store::CellStore;
use crate::error::Result;
use crate::exec::executor::AsText;
use crate::exec::memory::Demand;
use crate::{MeasureSpec, Run};
use serde::{Deserialize, Serialize};

/// Some cells of one method on one data set, which one thread or worker runs in turn.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Task {
    /// The method's name in the results.
    pub name: String,
    /// What its cells share. [`Self::cell`] sets the rest.
    pub template: CellSpec,
    /// The rising dimensions that are scored by every measure, in this task or, if `known`, before it.
    pub dims: Vec<usize>,
    /// The method's curve at `dims`, if only the search between them is left to do.
    pub known: Option<Vec<CurvePoint>>,
    /// In a race, the bounds of that search, which then goes on above `dims`.
    pub bounds: Option<Bounds>,
    pub strategy: Strategy,
}

/// The settings that choose cells. They change no cell's scores.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Strategy {
    pub by: AsText<MeasureSpec>,
    pub max_loss: f64,
    /// How often the task's method is run in each dimension.
    pub repeats: usize,
    pub lowest_dims: usize,
    /// Whether the least dimension within the loss budget is searched for.
    pub searches: bool,
    /// Whether curves and tables are kept at every dimension, not only where maps can be plotted.
    pub all_tables: bool,
}

/// Which of the plan's measures a cell has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Measures {
    All,
    DecidingOnly,
}

impl Task {
    /// The spec of one of the task's cells.
    pub fn cell(
        &self,
        dims: usize,
        repeat: usize,
        measures: Measures,
        inputs: CellInputs,
        run: &Run,
    ) -> CellSpec {
        let (mut spec, strategy) = (self.template.clone(), &self.strategy);
        if measures == Measures::DecidingOnly {
            spec.plan.measures = vec![strategy.by.clone()];
        }
        let plotted = dims <= MAX_PLOTTED_DIMS;
        spec.plan.measures.retain(|measure| !measure.info().is_table() || strategy.all_tables || plotted);
        // A custom method might not make the same map again, should the verdict recommend it.
        let keep_map = plotted || dims == strategy.lowest_dims || spec.custom_name().is_some() && repeat == 0;
        CellSpec { dims, repeat, too_slow: self.is_too_slow(dims, inputs, run), keep_map, ..spec }
    }

    /// Has `obtain` produce each cell that the task chooses.
    pub fn walk(
        &self,
        inputs: CellInputs,
        run: &Run,
        obtain: &mut dyn FnMut(&CellSpec) -> Result<CellOutput>,
    ) -> Result<Vec<Record>> {
        let mut record = |dims: usize, repeat: usize, measures: Measures| {
            let spec = self.cell(dims, repeat, measures, inputs, run);
            obtain(&spec)?.into_record(&spec, inputs.data.name(), &self.name, run.spelling)
        };
        if let Some(known) = &self.known {
            return self.search(known.clone(), &mut record);
        }
        let mut records = Vec::new();
        for &dims in &self.dims {
            records.push(record(dims, self.template.repeat, Measures::All)?);
        }
        if self.scans() {
            records.extend(self.search(self.curve(&records), &mut record)?);
        }
        Ok(records)
    }

    /// Computes one of the task's cells, and drops its map unless that will be wanted.
    pub fn compute(&self, spec: &CellSpec, evaluator: &mut Evaluator, run: &Run) -> CellOutput {
        let mut output = evaluator.evaluate(spec, run);
        if let CellOutput::Scored(scored) = &mut output {
            let Strategy { by, max_loss, searches, .. } = &self.strategy;
            let quality = scored.numbers.scores.get(by.as_str()).and_then(|score| score.quality);
            let may_be_advised = *searches
                && spec.repeat == 0
                && quality.is_some_and(|quality| within_budget(quality, *max_loss));
            let slow_to_remake = spec.method().is_some() && !spec.is_nested();
            let is_wanted = |values: &Vec<f64>| {
                spec.keep_map || may_be_advised && slow_to_remake && values.len() <= MAX_KEPT_VALUES
            };
            scored.coordinates = scored.coordinates.take().filter(is_wanted);
        }
        output
    }

    /// The study's store, unless the method is custom: its code may change between runs.
    pub fn store<'a>(&self, store: Option<&'a dyn CellStore>) -> Option<&'a dyn CellStore> {
        let has_custom_measure = self.template.plan.measures.iter().any(|measure| measure.is_custom());
        store.filter(|_| self.template.custom_name().is_none() && !has_custom_measure)
    }

    /// Finds the least dimension within the loss budget, starting from the `curve` that is known.
    fn search(
        &self,
        mut curve: Vec<CurvePoint>,
        record: &mut dyn FnMut(usize, usize, Measures) -> Result<Record>,
    ) -> Result<Vec<Record>> {
        let (mut records, mut tried) = (Vec::new(), self.dims.clone());
        while let Some(dims) = self.next_dims(&curve, &tried) {
            let first = records.len();
            let is_bare =
                if self.bounds.is_some() { dims > MAX_PLOTTED_DIMS } else { self.template.is_nested() };
            let measures = if is_bare { Measures::DecidingOnly } else { Measures::All };
            for repeat in 0..self.strategy.repeats {
                records.push(record(dims, repeat, measures)?);
            }
            tried.push(dims);
            curve.extend(self.curve(&records[first..]));
        }
        Ok(records)
    }

    /// The dimension that the search tries next: on a ladder, by bisection. Quality need not rise with dimension, so
    /// a nested method, which is cheap to cut, is first scanned from below.
    fn next_dims(&self, curve: &[CurvePoint], tried: &[usize]) -> Option<usize> {
        if let Some(bounds) = self.bounds {
            return bounds.next_dims(curve, tried, self.strategy.max_loss);
        }
        let within = curve.iter().filter(|point| within_budget(point.quality, self.strategy.max_loss));
        let enough = within.map(|point| point.dims).min();
        let scan_end = enough.or(curve.iter().map(|point| point.dims).max()).unwrap_or(0).min(MAX_DIMS + 1);
        let untried = (self.strategy.lowest_dims..scan_end)
            .find(|dims| self.template.is_nested() && !tried.contains(dims));
        untried.or_else(|| {
            let high = enough?;
            let low = tried.iter().copied().filter(|&dims| dims < high).max()?;
            (high - low > 1).then_some(low.midpoint(high))
        })
    }

    fn curve(&self, records: &[Record]) -> Vec<CurvePoint> {
        quality_curve(records.iter().map(|record| &record.cell), self.strategy.by.as_str())
    }

    /// Whether the search follows in this same task, where it can cut the one nested fit.
    fn scans(&self) -> bool {
        self.strategy.searches && self.template.is_nested() && self.bounds.is_none()
    }

    fn is_too_slow(&self, dims: usize, inputs: CellInputs, run: &Run) -> bool {
        self.strategy.searches
            && self.bounds.is_none()
            && dims > MAX_PLOTTED_DIMS
            && !self.template.is_nested()
            && cost::fit_time(&self.template, dims, inputs, run) > MAX_UNASKED_FIT_TIME
    }

    fn most_dims(&self, inputs: CellInputs) -> usize {
        self.bounds.map_or(self.dims[self.dims.len() - 1], |bounds| bounds.most).min(inputs.data.rows())
    }

    /// The demand of the task's largest cell, of those that will not be skipped.
    pub fn demand(&self, inputs: CellInputs, run: &Run) -> Demand {
        // A search may try any dimension, and a lower one may fit all the rows where a higher takes landmarks.
        let searched = if self.known.is_some() { self.most_dims(inputs).min(MAX_DIMS) } else { 0 };
        let beyond = std::iter::successors(self.bounds.map(|bounds| bounds.most), |&dims| {
            Some(dims * 9 / 10).filter(|&dims| dims >= MAX_DIMS)
        });
        let tried = self.dims.iter().copied().chain(self.strategy.lowest_dims..searched).chain(beyond);
        let tried = tried.filter(|&dims| !self.is_too_slow(dims, inputs, run));
        let cells = tried.map(|dims| inputs.memory(&self.template, dims));
        cells.filter_map(|cell| cell.demand(run)).fold(Demand::default(), Demand::or)
    }

    /// The task's units of progress. A search is taken to be of the usual length, about the dimension where it starts.
    pub fn units(&self, inputs: CellInputs, run: &Run) -> usize {
        const USUAL_TRIES: f64 = 3.0;
        if self.known.is_some() {
            let most = self.most_dims(inputs);
            let dims = self.bounds.map_or(most / 3, |bounds| bounds.first).clamp(1, most.max(1));
            let tries = if dims == most { 1.0 } else { USUAL_TRIES };
            let fit = if self.is_too_slow(dims, inputs, run) {
                0.0
            } else {
                cost::fit_time(&self.template, dims, inputs, run)
            };
            return cost::progress_units(tries * (fit + cost::scan_time(dims, inputs)));
        }
        self.dims.iter().map(|&dims| self.cell_units(dims, inputs, run)).sum::<usize>()
            + self.scan_units(inputs)
    }

    /// The units of progress of one cell with every measure, with an equal share of the task's fit.
    fn cell_units(&self, dims: usize, inputs: CellInputs, run: &Run) -> usize {
        let most = self.most_dims(inputs);
        let dims = dims.min(most);
        if self.is_too_slow(dims, inputs, run) {
            return cost::progress_units(0.0);
        }
        let fit = cost::fit_time(&self.template, most, inputs, run) / self.dims.len() as f64;
        cost::progress_units(cost::scoring_time(dims, inputs) + fit)
    }

    /// The units of progress of a nested method's scan, should it go all the way to the top.
    fn scan_units(&self, inputs: CellInputs) -> usize {
        let between = self.strategy.lowest_dims..self.most_dims(inputs).min(MAX_DIMS);
        let scanned = between.filter(|dims| self.scans() && !self.dims.contains(dims));
        scanned.map(|dims| cost::progress_units(cost::scan_time(dims, inputs))).sum()
    }
}

/// A task with what its specs name.
pub(super) struct BoundTask<'a> {
    pub task: Task,
    pub inputs: CellInputs<'a>,
    /// The index of its data set in the study.
    pub dataset: usize,
}
