//! The chance levels that no formula gives.

use super::Plan;
use crate::exec::random::Stream;
use crate::numeric::stats::mean;
use crate::space::Space;
use crate::{Matrix, MeasureSpec, Run};
use rand::RngExt;
use rand_distr::StandardNormal;

/// A small table gets several maps, with about this many rows in all, since the score of one varies much.
const ROWS_IN_ALL: usize = 1000;
const MAX_MAPS: usize = 8;

/// The mean score of maps of Gaussian noise, by those of the `measures` that give one.
pub(super) fn of_noise(
    plan: &Plan,
    measures: Vec<MeasureSpec>,
    data: &Space,
    run: &Run,
) -> Vec<(String, f64)> {
    if measures.is_empty() {
        return Vec::new();
    }
    let (plan, mut rng) =
        (Plan { measures, pointwise: false, curves: false, ..plan.clone() }, run.rng(Stream::Chance));
    let score = |_| {
        let map = plan.space_of(Matrix::from_fn(plan.n, 2, |_, _| rng.sample(StandardNormal))).ok()?;
        plan.score(data, &[&map], None, &run.for_cell(0).heard_as(run)).ok()?.pop()
    };
    let scored = Vec::from_iter((0..ROWS_IN_ALL.div_ceil(plan.n).min(MAX_MAPS)).filter_map(score));
    let level = |measure: &MeasureSpec| {
        let values = scored.iter().filter_map(|map| map.scores.get(measure.as_str())?.value);
        Some((measure.to_string(), mean(&Vec::from_iter(values))?))
    };
    plan.measures.iter().filter_map(level).collect()
}
