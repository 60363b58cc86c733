//! Whole rows in order of distance, and what is read from two such orders.

use crate::error::Result;
use crate::numeric::sort::{ArgSort, index_of};
use crate::space::Space;
use crate::space::cache::CacheKey;
use crate::{Matrix, Run};
use std::sync::Arc;

const SORTED_ROWS: CacheKey<SortedRows> = CacheKey::new();

/// The points in order of their distance from one row. The row itself has rank 0.
#[derive(Default)]
pub(crate) struct Ranking {
    /// The points, by rank.
    pub order: Vec<u32>,
    /// The ranks, by point.
    pub ranks: Vec<u32>,
}

impl Ranking {
    pub fn set(&mut self, row: usize, distances: &[f64], sorter: &mut ArgSort) {
        sorter.sort(distances);
        self.order.clear();
        self.order.extend(sorter.items().iter().map(|&item| index_of(item) as u32));
        let own = self.order.iter().position(|&point| point as usize == row).unwrap_or(0);
        self.order[..=own].rotate_right(1);
        self.ranks.resize(distances.len(), 0);
        self.order.iter().zip(0..).for_each(|(&point, rank)| self.ranks[point as usize] = rank);
    }
}

/// A distance, and its two entries in a [`Ranking`].
const BYTES_PER_ENTRY: usize = size_of::<f64>() + 2 * size_of::<u32>();

/// The distances from some rows, and their rankings.
pub(super) struct SortedRows {
    pub distances: Matrix,
    pub rankings: Vec<Ranking>,
}

impl SortedRows {
    /// `None` unless the cache has room. A held-out row stands just past the `training` rows.
    pub fn cached(
        data: &Space,
        rows: &[usize],
        training: Option<usize>,
        run: &Run,
    ) -> Result<Option<Arc<Self>>> {
        let ranked_among = training.map_or(data.len(), |training| training + 1);
        data.cached_if_room(
            (SORTED_ROWS, (rows, training)),
            BYTES_PER_ENTRY * rows.len() * ranked_among,
            run,
            || {
                let mut distances =
                    data.cached_distance_rows(run)?.table(rows, ranked_among, run, |distance| distance);
                let each = distances.values_mut().chunks_mut(ranked_among).zip(rows);
                let rankings =
                    run.cores.map_with(each, usize::MAX, ArgSort::default, |sorter, (distances, &row)| {
                        let (own, mut ranking) = (training.unwrap_or(row), Ranking::default());
                        distances[own] = 0.0;
                        ranking.set(own, distances, sorter);
                        ranking
                    });
                Ok(Self { distances, rankings })
            },
        )
    }
}

/// For `n` points: what a pair adds to its row's `auc_r_nx`, by the larger of its two ranks.
pub(super) fn auc_weights(n: usize) -> Vec<f64> {
    let harmonic: f64 = (1..n - 1).rev().map(|size| 1.0 / size as f64).sum();
    let mut weights = vec![0.0; n];
    for size in (1..n - 1).rev() {
        weights[size] =
            weights[size + 1] + (n - 1) as f64 / ((size as f64).powi(2) * (n - 1 - size) as f64 * harmonic);
    }
    weights
}

/// The pairs out of order in a permutation of 1..=len, counted with a Fenwick tree.
pub(crate) fn inversions(ranks: &[u32]) -> u64 {
    let (mut seen, mut count) = (vec![0u32; ranks.len() + 1], 0);
    for &rank in ranks.iter().rev() {
        let mut at = rank as usize;
        while at > 0 {
            count += u64::from(seen[at]);
            at &= at - 1;
        }
        at = rank as usize;
        while at < seen.len() {
            seen[at] += 1;
            at += at & at.wrapping_neg();
        }
    }
    count
}
