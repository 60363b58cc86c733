//! Fits a costly method on some of the rows, and leaves the others to be placed (de Silva &
//! Tenenbaum 2003).

use crate::error::{Result, ensure};
use crate::exec::random::Stream;
use crate::space::cache::CacheKey;
use crate::space::size::{F64_BYTES, FitSize};
use crate::space::{SelectedRows, Space};
use crate::{MethodSpec, Run};
use std::ops::RangeInclusive;
use std::sync::Arc;

const LANDMARKS: CacheKey<SelectedRows> = CacheKey::new();

/// Landmarks are picked from a seeded pool of at most this many rows, or of as many as are wanted.
const MAX_POOL: usize = 6000;
/// Fewer landmarks than this are never chosen unasked.
const MIN_LANDMARKS: usize = 100;
/// A nested method's need for landmarks is judged at this dimension, so that all its cuts agree.
const NESTED_DIMS: usize = 100;
/// The budget for each distance within the pool, so that their matrix takes at most a quarter of it.
const POOL_BYTES_PER_PAIR: f64 = 4.0 * F64_BYTES;
/// Landmarks that are chosen unasked leave this factor of room in the budget.
const HEADROOM: f64 = 2.0;

/// How many landmarks `method` is fitted on, unless it is fitted on all of `space`.
pub(crate) fn count(space: &Space, method: &MethodSpec, dims: usize, run: &Run) -> Result<Option<usize>> {
    let n = space.len();
    if let Some(given) = method.landmarks {
        let least = 3.max(dims + 1);
        ensure!((least..=n).contains(&given), "landmarks must be from {least} to {n} here, not {given}");
        return Ok((given < n).then_some(given));
    }
    let (table, budget) = (judged_size(space, method, dims).table(), run.memory as f64);
    if table + bytes(space, method, dims, n) <= budget {
        return Ok(None);
    }
    Ok(choices(space, method, dims)
        .rev()
        .find(|&rows| table + HEADROOM * bytes(space, method, dims, rows) <= budget))
}

/// The least budget within which landmarks would be chosen unasked.
pub(crate) fn least_budget(space: &Space, method: &MethodSpec, dims: usize) -> Option<f64> {
    let fewest = choices(space, method, dims).next().filter(|_| method.landmarks.is_none())?;
    Some(judged_size(space, method, dims).table() + HEADROOM * bytes(space, method, dims, fewest))
}

/// The numbers of landmarks that may be chosen unasked.
fn choices(space: &Space, method: &MethodSpec, dims: usize) -> RangeInclusive<usize> {
    MIN_LANDMARKS.max(dims + 1)..=method.info().max_landmarks.min(space.len() - 1)
}

/// The size at which the need for landmarks is judged.
fn judged_size(space: &Space, method: &MethodSpec, dims: usize) -> FitSize {
    FitSize::of(space, if method.info().nested { NESTED_DIMS } else { dims })
}

/// The memory of a fit on this many `rows`.
fn bytes(space: &Space, method: &MethodSpec, dims: usize, rows: usize) -> f64 {
    method.method.memory(FitSize { rows: rows as f64, ..judged_size(space, method, dims) })
}

/// Farthest-point sampling: each landmark in turn is the row of a seeded pool that is farthest from those
/// before it.
pub(crate) fn choose(space: &Space, count: usize, run: &Run) -> Result<Arc<SelectedRows>> {
    let affordable = (run.memory as f64 / POOL_BYTES_PER_PAIR).sqrt() as usize;
    let size = MAX_POOL.min(affordable).max(count).min(space.len());
    let bytes = size_of::<f64>() * count * space.width().unwrap_or(count);
    space.cached((LANDMARKS, (count, size, run.seed)), bytes, run, || {
        let mut rows = rand::seq::index::sample(&mut run.rng(Stream::Sample), space.len(), size).into_vec();
        if size > count {
            let distances = space.subset(&rows).distances(run)?;
            let (mut gaps, mut chosen) = (vec![f64::INFINITY; size], Vec::new());
            while let Some(next) =
                crate::numeric::stats::argmax(gaps.iter().copied()).filter(|_| chosen.len() < count)
            {
                gaps.iter_mut()
                    .zip(distances.row(next))
                    .for_each(|(gap, distance)| *gap = distance.min(*gap));
                gaps[next] = -1.0;
                chosen.push(rows[next]);
            }
            rows = chosen;
        }
        rows.sort_unstable();
        Ok(space.select(rows))
    })
}
