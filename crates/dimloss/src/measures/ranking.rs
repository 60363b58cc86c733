//! Whole rows in order of distance, and what is read from two such orders.

use crate::numeric::sort::{Order, index_of};
use crate::space::Space;
use crate::{Result, Run};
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

/// Every row's ranking, for a space small enough to keep them.
pub(super) fn rank_table(data: &Space, run: &Run) -> Result<Arc<Vec<Ranking>>> {
    data.cached(("ranks", 0), 8 * data.len().pow(2), run, || {
        let distances = data.distances(run)?;
        Ok(run.cores.map_with(0..data.len(), usize::MAX, Order::default, |sorter, row| {
            let mut ranking = Ranking::default();
            ranking.set(row, distances.row(row), sorter);
            ranking
        }))
    })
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
