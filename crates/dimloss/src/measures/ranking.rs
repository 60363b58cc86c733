//! Whole rows in order of distance, and what is read from two such orders.

use crate::error::Result;
use crate::numeric::sort::{Order, index_of};
use crate::space::Space;
use crate::{Matrix, Run};
use std::sync::Arc;

/// A row's view in order: the points by rank, and the ranks by point. The row itself has rank 0.
#[derive(Default)]
pub(crate) struct Ranking {
    pub order: Vec<u32>,
    pub ranks: Vec<u32>,
}

impl Ranking {
    pub fn set(&mut self, row: usize, distances: &[f64], sorter: &mut Order) {
        sorter.sort(distances);
        self.order.clear();
        self.order.extend(sorter.items().iter().map(|&item| index_of(item) as u32));
        let own = self.order.iter().position(|&point| point as usize == row).unwrap_or(0);
        self.order[..=own].rotate_right(1);
        self.ranks.resize(distances.len(), 0);
        self.order.iter().zip(0..).for_each(|(&point, rank)| self.ranks[point as usize] = rank);
    }
}

/// The distances from some rows, and their rankings.
pub(super) struct Sorted {
    pub distances: Matrix,
    pub rankings: Vec<Ranking>,
}

impl Sorted {
    /// `None` unless the cache has room. A held-out row stands just past the `training` rows.
    pub fn kept(
        data: &Space,
        rows: &[usize],
        training: Option<usize>,
        run: &Run,
    ) -> Result<Option<Arc<Self>>> {
        let field = training.map_or(data.len(), |training| training + 1);
        data.cached_if_room(("sorted", (rows, training)), 16 * rows.len() * field, run, || {
            let mut distances = data.kept_rows(run)?.table(rows, field, run, |distance| distance);
            let each = distances.values_mut().chunks_mut(field).zip(rows);
            let rankings =
                run.cores.map_with(each, usize::MAX, Order::default, |sorter, (distances, &row)| {
                    let (own, mut ranking) = (training.unwrap_or(row), Ranking::default());
                    distances[own] = 0.0;
                    ranking.set(own, distances, sorter);
                    ranking
                });
            Ok(Self { distances, rankings })
        })
    }
}

/// What a pair adds to its row's `auc_r_nx`, by the larger of its two ranks.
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
pub(super) fn inversions(ranks: &[u32]) -> u64 {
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
