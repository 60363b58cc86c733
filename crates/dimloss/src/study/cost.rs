//! Estimates of a cell's time. They read only sizes, never the clock.

use super::cell::CellSpec;
use super::evaluate::CellInputs;
use super::forecast::NANOSECONDS_PER_UNIT;
use crate::Run;
use crate::fit::embedding;

/// The most dimensions that a method is fitted in, unless it is nested or is told otherwise.
pub(super) const MAX_DIMS: usize = 100;

/// Unless its dimension was asked for, a map that cannot be plotted may take about this many
/// nanoseconds of one core to fit.
pub(super) const MAX_UNASKED_FIT_TIME: f64 = 1e10;

/// For each row: the audit, the count of dimensions above noise, and the test of the labels.
const CHECK_NANOSECONDS_PER_ROW: f64 = 1e5;
/// Scoring a pair of rows: its ranks, and one column of its distances.
const NANOSECONDS_PER_PAIR: f64 = 30.0;
const NANOSECONDS_PER_PAIR_AND_COLUMN: f64 = 1.0 / 8.0;
/// The deciding measure alone, which as a rule only compares the nearest neighbours.
const SCAN_NANOSECONDS_PER_PAIR: f64 = 2.0;
const SCAN_COLUMNS_PER_NANOSECOND: f64 = 40.0;
/// One measure's own work for one row and one axis of the map.
const NANOSECONDS_PER_TERM: f64 = 100.0;

/// Nanoseconds of one core to fit the cell's method in `dims` dimensions.
pub(super) fn fit_time(spec: &CellSpec, dims: usize, inputs: CellInputs, run: &Run) -> f64 {
    spec.method().map_or(0.0, |method| embedding::cost(inputs.training(), method, dims, run))
}

/// Nanoseconds of one core to score a map by every measure.
pub(super) fn scoring_time(dims: usize, inputs: CellInputs) -> f64 {
    let plan = inputs.plan;
    let per_pair =
        NANOSECONDS_PER_PAIR + (dims + inputs.data.features()) as f64 * NANOSECONDS_PER_PAIR_AND_COLUMN;
    let terms = (dims.min(MAX_DIMS) * plan.measures.len()) as f64;
    plan.rows.len() as f64 * (per_pair * plan.n as f64 + NANOSECONDS_PER_TERM * terms)
}

/// Nanoseconds of one core to score a map by the deciding measure alone.
pub(super) fn scan_time(dims: usize, inputs: CellInputs) -> f64 {
    let pairs = inputs.plan.rows.len() * inputs.plan.n;
    pairs as f64 * (SCAN_NANOSECONDS_PER_PAIR + dims as f64 / SCAN_COLUMNS_PER_NANOSECOND)
}

/// Nanoseconds of one core for the checks of a verdict that fit no method.
pub(super) fn check_time(rows: usize) -> f64 {
    CHECK_NANOSECONDS_PER_ROW * rows as f64
}

/// A time in units of progress, of which there is at least one.
pub(super) fn progress_units(nanoseconds: f64) -> usize {
    (nanoseconds / NANOSECONDS_PER_UNIT) as usize + 1
}
