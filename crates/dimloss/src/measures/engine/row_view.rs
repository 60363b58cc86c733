//! One row's neighbours in one space, and the ranks that it gives to the other space's neighbours.

use super::rank_stats::RankedNeighbor;
use super::ranking::Ranking;
use crate::space::exact_search::{Neighbor, RowDistances};

/// One row's distances in one space, by the way in which their ranks are found.
pub(super) enum RowView<'a> {
    Sorted {
        ranking: &'a Ranking,
        distances: &'a [f64],
    },
    /// A point's rank is found by counting those that are nearer.
    Counted(&'a RowDistances<'a>),
}

impl RowView<'_> {
    pub fn nearest(&self, count: usize) -> Vec<Neighbor> {
        match self {
            Self::Sorted { ranking, distances } => {
                let neighbor =
                    |&index: &u32| Neighbor { distance: distances[index as usize], index: index as usize };
                ranking.order[1..=count].iter().map(neighbor).collect()
            }
            Self::Counted(view) => view.nearest(count),
        }
    }

    /// Ranks the other space's `nearest` in this space. Those among this one's `own` need no counting.
    pub fn rank(&self, nearest: &[Neighbor], own: &[Neighbor]) -> Vec<RankedNeighbor> {
        let points: Vec<usize> = nearest.iter().map(|near| near.index).collect();
        let ranked: Vec<(usize, f64)> = match self {
            Self::Sorted { ranking, distances } => {
                points.iter().map(|&point| (ranking.ranks[point] as usize, distances[point])).collect()
            }
            Self::Counted(view) => {
                let measured = view.with_exact_distances(&points);
                let position = |other: &Neighbor| own.iter().position(|own| own.index == other.index);
                let unranked: Vec<_> =
                    measured.iter().copied().filter(|other| position(other).is_none()).collect();
                let mut counted = view.ranks(&unranked).into_iter();
                let mut rank = |other: &Neighbor| position(other).map(|at| at + 1).or_else(|| counted.next());
                measured.iter().filter_map(|other| Some((rank(other)?, other.distance))).collect()
            }
        };
        let join = |(near, (rank, other_distance)): (&Neighbor, (usize, f64))| RankedNeighbor {
            index: near.index as u32,
            other_rank: rank as u32,
            distance: near.distance,
            other_distance,
        };
        nearest.iter().zip(ranked).map(join).collect()
    }
}

/// Ranks one space's `nearest` by the other space's nearest alone. The rest get the greatest rank.
pub(super) fn rank_by_membership(nearest: &[Neighbor], others: &[Neighbor]) -> Vec<RankedNeighbor> {
    let rank = |near: &Neighbor| {
        let found = others.iter().zip(1..).find(|(other, _)| other.index == near.index);
        let (other_rank, other_distance) =
            found.map_or((u32::MAX, f64::MAX), |(other, rank)| (rank, other.distance));
        RankedNeighbor { index: near.index as u32, other_rank, distance: near.distance, other_distance }
    };
    nearest.iter().map(rank).collect()
}
