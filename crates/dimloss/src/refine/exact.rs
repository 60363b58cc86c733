//! The gradient of a cost of ranks over all pairs.

use super::descent::{crowding_factor, step_size};
use crate::Run;
use crate::error::Result;
use crate::layout::gradient::padded_len;
use crate::layout::row_gradient::{RowGradient, sum_over_rows};
use crate::layout::soft_ranks::{Bandwidth, RankLoss, RowPairs, SoftRanks};
use crate::numeric::adam::Adam;
use crate::numeric::decaying;
use crate::numeric::simd::vectorised;
use crate::numeric::sort::{Order, index_of};
use crate::space::Space;
use std::sync::Arc;

/// Each row's ranks in the data.
pub(super) struct ExactRanks(Arc<Vec<Vec<f32>>>);

/// The ranks of `distances` from 1, as [`RowPairs::data_ranks`].
fn data_ranks(distances: &[f64], own: Option<usize>, sorter: &mut Order) -> Vec<f32> {
    let mut ranks = vec![-1.0; padded_len(distances.len())];
    sorter.sort(distances);
    let others = sorter.items().iter().map(|&item| index_of(item)).filter(|&other| Some(other) != own);
    others.zip(1u32..).for_each(|(other, rank)| ranks[other] = rank as f32);
    ranks
}

/// The buffers with which one point is ranked against a whole layout.
struct RowRanker {
    ranks: SoftRanks,
    present: Vec<f32>,
}

impl RowRanker {
    pub fn new(n: usize) -> Self {
        Self { ranks: SoftRanks::new(padded_len(n)), present: vec![0.0; padded_len(n)] }
    }

    /// Leaves the forces in the measured `row_gradient`; see [`SoftRanks::forces`].
    pub fn forces(
        &mut self,
        row_gradient: &mut RowGradient<1>,
        data_ranks: &[f32],
        loss: RankLoss,
        bandwidth: Bandwidth,
    ) -> [f32; 2] {
        vectorised(
            #[inline(always)]
            || {
                self.present
                    .iter_mut()
                    .zip(data_ranks)
                    .for_each(|(present, &data_rank)| *present = f32::from(data_rank > 0.0))
            },
        );
        let pairs = RowPairs {
            squares: &row_gradient.squares,
            data_ranks,
            masses: &self.present,
            weights: &self.present,
        };
        self.ranks.forces(pairs, loss, bandwidth, &mut row_gradient.forces[0])
    }
}

impl ExactRanks {
    pub fn new(space: &Space, run: &Run) -> Result<Self> {
        let n = space.len();
        let rank_all = || {
            let distances = space.distances(run)?;
            Ok(run.cores.map_with(0..n, usize::MAX, Order::default, |sorter, row| {
                data_ranks(distances.row(row), Some(row), sorter)
            }))
        };
        space.cached(("true ranks", ()), 4 * n * n, run, rank_all).map(Self)
    }

    pub fn gradient(
        &self,
        (layout, gradient): (&[f32], &mut [f32]),
        loss: RankLoss,
        bandwidth: Bandwidth,
        run: &Run,
    ) -> Vec<[f32; 2]> {
        let n = self.0.len();
        sum_over_rows(
            n,
            (layout, gradient),
            run,
            || RowRanker::new(n),
            |ranker, row, row_gradient| (ranker.forces(row_gradient, &self.0[row], loss, bandwidth), [1.0]),
        )
    }
}

/// Moves one new `point` down its own row's cost, in a layout that is held still.
pub(crate) fn place_by_ranks(loss: RankLoss, distances: &[f64], layout: &[f32], point: &mut [f32]) {
    const STEPS: u8 = 30;
    let (n, dims, data_ranks) =
        (distances.len(), point.len(), data_ranks(distances, None, &mut Order::default()));
    let (mut ranker, mut row_gradient, mut adam) = (RowRanker::new(n), RowGradient::new(n), Adam::new(dims));
    let (mut gradient, mut crowding) = (vec![0.0; dims], 1.0);
    for step in 0..STEPS {
        let progress = f64::from(step) / f64::from(STEPS);
        let (width, offset) =
            ((decaying([0.6, 0.1], progress) / crowding) as f32, (0.618 * f32::from(step)).fract());
        row_gradient.set_point(point, layout);
        let probes = ranker.forces(
            &mut row_gradient,
            &data_ranks,
            loss.annealed(progress),
            Bandwidth { width, offset },
        );
        row_gradient.gradient([1.0], (point, layout), &mut gradient, None);
        crowding = crowding_factor(&[probes], dims);
        let (local_scale, rate) =
            (probes[0].exp(), step_size(decaying([0.25, 0.02], progress), crowding, dims));
        let mut moves: Vec<f64> = gradient.iter().map(|slope| f64::from(slope * local_scale)).collect();
        adam.direct(&mut moves);
        point.iter_mut().zip(moves).for_each(|(place, step)| *place -= (rate * step) as f32 * local_scale);
    }
}
