//! What the shared pass finds: ranks, distances and sums, from which most measures follow.

use super::coranking::Coranking;
use super::needs::Needs;
use super::sums::DistanceSums;
use serde::{Deserialize, Serialize};

/// What the pass found for one map.
#[derive(Serialize, Deserialize)]
pub(crate) struct RankStats {
    /// One for each scored row.
    pub rows: Vec<RowStats>,
    pub totals: RankTotals,
    /// The number of training rows, if the scored rows are held out.
    pub training: Option<usize>,
    /// Whether the map keeps every distance to rounding, and so was given the data's ranks.
    pub isometric: bool,
}

/// What the pass found for one row of one map.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct RowStats {
    /// The row's nearest neighbours in the data, nearest first.
    pub in_data: Vec<RankedNeighbor>,
    /// The row's nearest neighbours in the map, nearest first.
    pub in_map: Vec<RankedNeighbor>,
    /// The distance of the first point after `in_data`, and of the first after `in_map`.
    pub next_distance: [Option<f64>; 2],
    /// Over the later rows when all rows are scored, else over all rows.
    pub sums: DistanceSums,
    /// The row's term in `auc_r_nx`.
    pub auc: f64,
    /// The row's term in `triplet_accuracy`.
    pub triplets: f64,
}

/// A near neighbour in one space (the data or the map), with its rank in the other.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct RankedNeighbor {
    pub index: u32,
    /// Under [`Needs::members_only`], the greatest `u32` unless it is near in the other space too.
    pub other_rank: u32,
    /// The distance in the space where it is near.
    pub distance: f64,
    /// The distance in the other space.
    pub other_distance: f64,
}

/// Counts of pairs, over all the scored rows.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct RankTotals {
    /// By the larger of a pair's two ranks.
    pub overlaps: Vec<Overlap>,
    pub coranking: Coranking,
}

/// The pairs that enter both spaces' neighbourhoods at some size.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Overlap {
    pub pairs: i64,
    /// Those that the map ranks later than the data does, less those that it ranks earlier.
    pub balance: i64,
}

impl std::ops::AddAssign for Overlap {
    fn add_assign(&mut self, more: Self) {
        self.pairs += more.pairs;
        self.balance += more.balance;
    }
}

impl RankTotals {
    pub(super) fn new(n: usize, needs: Needs) -> Self {
        Self {
            overlaps: vec![Overlap::default(); if needs.curves { n } else { 0 }],
            coranking: Coranking::new(if needs.coranking { n } else { 0 }),
        }
    }

    /// Adds the counts of other rows.
    pub fn add(&mut self, more: &Self) {
        self.overlaps.iter_mut().zip(&more.overlaps).for_each(|(total, &more)| *total += more);
        self.coranking.counts.iter_mut().zip(&more.coranking.counts).for_each(|(total, more)| *total += more);
    }
}
