//! The gradient of a rank loss over all pairs.

use crate::Run;
use crate::error::Result;
use crate::layout::rank_gradient::{RowRanker, data_ranks};
use crate::layout::row_gradient::sum_over_rows;
use crate::layout::soft_ranks::{Bandwidth, RankLoss};
use crate::numeric::sort::ArgSort;
use crate::space::Space;
use crate::space::cache::CacheKey;
use std::sync::Arc;

const DATA_RANKS: CacheKey<Vec<Vec<f32>>> = CacheKey::new();

/// Each row's ranks in the data.
pub(super) struct ExactRanks {
    ranks: Arc<Vec<Vec<f32>>>,
}

impl ExactRanks {
    pub fn new(space: &Space, run: &Run) -> Result<Self> {
        let n = space.len();
        let rank_all = || {
            let distances = space.distances(run)?;
            Ok(run.cores.map_with(0..n, usize::MAX, ArgSort::default, |sorter, row| {
                data_ranks(distances.row(row), Some(row), sorter)
            }))
        };
        space.cached((DATA_RANKS, ()), size_of::<f32>() * n * n, run, rank_all).map(|ranks| Self { ranks })
    }

    /// Writes the gradient, and returns each row's log distances at the probe ranks.
    pub fn gradient(
        &self,
        (layout, gradient): (&[f32], &mut [f32]),
        loss: RankLoss,
        bandwidth: Bandwidth,
        run: &Run,
    ) -> Vec<[f32; 2]> {
        let n = self.ranks.len();
        sum_over_rows(
            n,
            (layout, gradient),
            run,
            || RowRanker::new(n),
            |ranker, row, row_gradient| {
                (ranker.forces(row_gradient, &self.ranks[row], loss, bandwidth), [1.0])
            },
        )
    }
}
