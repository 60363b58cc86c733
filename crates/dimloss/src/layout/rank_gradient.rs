//! The gradient of a rank loss for one row against a whole layout, and the step size that suits it.

use super::gradient::padded_len;
use super::row_gradient::RowGradient;
use super::soft_ranks::{Bandwidth, PROBE_RANKS, RankLoss, RowPairs, SoftRanks};
use crate::numeric::simd::vectorised;
use crate::numeric::sort::{ArgSort, index_of};

/// The ranks of `distances` from 1, and −1 for padding and the row itself.
pub fn data_ranks(distances: &[f64], own: Option<usize>, sorter: &mut ArgSort) -> Vec<f32> {
    let mut ranks = vec![-1.0; padded_len(distances.len())];
    sorter.sort(distances);
    let others = sorter.items().iter().map(|&item| index_of(item)).filter(|&other| Some(other) != own);
    others.zip(1u32..).for_each(|(other, rank)| ranks[other] = rank as f32);
    ranks
}

/// One thread's buffers for ranking a point against a whole layout.
pub struct RowRanker {
    ranks: SoftRanks,
    /// 1 for each other point, and 0 for padding and the row itself.
    present: Vec<f32>,
}

impl RowRanker {
    pub fn new(n: usize) -> Self {
        Self { ranks: SoftRanks::new(padded_len(n)), present: vec![0.0; padded_len(n)] }
    }

    /// Leaves the forces in a `row_gradient` that is set to the point, and returns the logarithms of its
    /// distances at the [`PROBE_RANKS`].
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
            weighted: self.present.len(),
            massless: 0,
        };
        self.ranks.forces(pairs, loss, bandwidth, &mut row_gradient.forces[0])
    }
}

/// How many times faster than in a plane ranks grow with distance, given the rows' log distances at the
/// [`PROBE_RANKS`]. The bandwidth must be that much finer.
pub fn crowding_factor(probes: &[[f32; 2]], dims: usize) -> f64 {
    let stretch = probes.iter().map(|[near, far]| f64::from(far - near)).sum::<f64>() / probes.len() as f64;
    (f64::from(PROBE_RANKS[1] / PROBE_RANKS[0]).ln() / stretch.max(1e-9)).min(dims as f64).max(2.0) / 2.0
}

/// The step of each coordinate that changes ranks about as much as `rate` does in a plane.
pub fn step_size(rate: f64, crowding: f64, dims: usize) -> f64 {
    rate / (crowding * dims.max(2) as f64 / 2.0).sqrt()
}
