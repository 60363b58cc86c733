//! Fits a costly method on some of the rows, and leaves the others to be placed (de Silva &
//! Tenenbaum 2003).

use crate::Run;
use crate::error::Result;
use crate::exec::random::Stream;
use crate::space::cache::CacheKey;
use crate::space::{SelectedRows, Space};
use std::sync::Arc;

const LANDMARKS: CacheKey<SelectedRows> = CacheKey::new();

/// Farthest-point sampling: each landmark in turn is the row of a seeded pool of this `size` that is farthest
/// from those before it.
pub(crate) fn choose(space: &Space, count: usize, size: usize, run: &Run) -> Result<Arc<SelectedRows>> {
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
