//! The maps that a study's results hold.

use super::analysis::verdict::Verdict;
use super::cell::{CellSpec, Fingerprint, MAX_PLOTTED_DIMS, MapSource, Record};
use super::design::Design;
use super::evaluate::Evaluator;
use super::results::Map;
use super::store::{CellStore, load_or_compute};
use super::task::{BoundTask, Measures};
use crate::error::Result;
use crate::{Matrix, Run};
use serde::Serialize;

/// The part of a cell's spec that the first repeat's map depends on.
#[derive(Serialize)]
struct MapKey<'a> {
    data: Fingerprint,
    source: &'a MapSource,
    dims: usize,
    seed: u64,
    memory: u64,
    holdout: Option<f64>,
}

/// The first repeat's maps that can be plotted, and those that the verdict recommends.
pub(super) fn collect(
    design: &Design,
    records: &[Record],
    verdict: &Verdict,
    store: Option<&dyn CellStore>,
    run: &Run,
) -> Result<Vec<Map>> {
    let mut maps = Vec::new();
    for Record { cell, coordinates, .. } in records.iter().filter(|record| record.cell.repeat == 0) {
        let mut choices = verdict.smallest.iter().chain(&verdict.closest);
        let advised = choices.any(|choice| choice.method == cell.method && choice.dims == cell.dims);
        let best = verdict.best.as_ref() == Some(&cell.method) && cell.dims == design.lowest();
        let Some(competitor) = design.competitor(&cell.method) else { continue };
        let coordinates = match coordinates.as_ref().or(competitor.given(cell.dims)) {
            Some(kept) if advised || best || cell.dims <= MAX_PLOTTED_DIMS => kept.clone(),
            None if advised => remake(&design.task(0, competitor, vec![cell.dims], 0, run), store, run)?,
            _ => continue,
        };
        maps.push(Map::new(cell.dataset.clone(), cell.method.clone(), coordinates));
    }
    Ok(maps)
}

/// Fits again a map that its cell did not keep.
fn remake(
    BoundTask { task, inputs, .. }: &BoundTask,
    store: Option<&dyn CellStore>,
    run: &Run,
) -> Result<Matrix> {
    // The map was made once, whatever limit its search had.
    let spec = CellSpec { too_slow: false, ..task.cell(task.dims[0], 0, Measures::All, *inputs, run) };
    let key = MapKey {
        data: spec.data,
        source: &spec.source,
        dims: spec.dims,
        seed: spec.seed,
        memory: spec.memory,
        holdout: spec.plan.holdout,
    };
    let fit = || Evaluator::new(*inputs, &task.dims).map(&spec, &run.for_cell(0)).map(Matrix::into_values);
    Ok(Matrix::new(inputs.data.rows(), spec.dims, load_or_compute(store, &key, fit)??)?)
}
