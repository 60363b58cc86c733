//! The gradient of a cost of ranks over all pairs.

use super::descent::{crowding_of, stride};
use crate::Run;
use crate::error::Result;
use crate::layout::gradient::axis_len;
use crate::layout::row_gradient::{Spokes, sum_over_rows};
use crate::layout::soft_ranks::{Blur, Entries, RankCost, SoftRanks};
use crate::numeric::adam::Adam;
use crate::numeric::decaying;
use crate::numeric::simd::vectorised;
use crate::numeric::sort::{Order, index_of};
use crate::space::Space;
use std::sync::Arc;

/// Each row's ranks in the data.
pub(super) struct Exact(Arc<Vec<Vec<f32>>>);

/// The ranks of `distances` from 1, as [`Entries::truths`].
fn truths(distances: &[f64], own: Option<usize>, sorter: &mut Order) -> Vec<f32> {
    let mut ranks = vec![-1.0; axis_len(distances.len())];
    sorter.sort(distances);
    let others = sorter.items().iter().map(|&item| index_of(item)).filter(|&other| Some(other) != own);
    others.zip(1u32..).for_each(|(other, rank)| ranks[other] = rank as f32);
    ranks
}

/// The buffers with which one point is ranked against a whole layout.
struct Ranker {
    ranks: SoftRanks,
    present: Vec<f32>,
}

impl Ranker {
    pub fn new(n: usize) -> Self {
        Self { ranks: SoftRanks::new(axis_len(n)), present: vec![0.0; axis_len(n)] }
    }

    /// Leaves the forces in the measured `spokes`; see [`SoftRanks::forces`].
    pub fn forces(&mut self, spokes: &mut Spokes<1>, truths: &[f32], cost: RankCost, blur: Blur) -> [f32; 2] {
        vectorised(
            #[inline(always)]
            || {
                self.present
                    .iter_mut()
                    .zip(truths)
                    .for_each(|(present, &truth)| *present = f32::from(truth > 0.0))
            },
        );
        let entries =
            Entries { squares: &spokes.squares, truths, masses: &self.present, weights: &self.present };
        self.ranks.forces(entries, cost, blur, &mut spokes.forces[0])
    }
}

impl Exact {
    pub fn new(space: &Space, run: &Run) -> Result<Self> {
        let n = space.len();
        let rank_all = || {
            let distances = space.distances(run)?;
            Ok(run.cores.map_with(0..n, usize::MAX, Order::default, |sorter, row| {
                truths(distances.row(row), Some(row), sorter)
            }))
        };
        space.cached(("true ranks", ()), 4 * n * n, run, rank_all).map(Self)
    }

    pub fn gradient(
        &self,
        (layout, gradient): (&[f32], &mut [f32]),
        cost: RankCost,
        blur: Blur,
        run: &Run,
    ) -> Vec<[f32; 2]> {
        let n = self.0.len();
        sum_over_rows(
            n,
            (layout, gradient),
            run,
            || Ranker::new(n),
            |ranker, row, spokes| (ranker.forces(spokes, &self.0[row], cost, blur), [1.0]),
        )
    }
}

/// Moves one new `point` down its own row's cost, in a layout that is held still.
pub(crate) fn place_by_ranks(cost: RankCost, distances: &[f64], layout: &[f32], point: &mut [f32]) {
    const STEPS: u8 = 30;
    let (n, dims, truths) = (distances.len(), point.len(), truths(distances, None, &mut Order::default()));
    let (mut ranker, mut spokes, mut adam) = (Ranker::new(n), Spokes::new(n), Adam::new(dims));
    let (mut gradient, mut crowding) = (vec![0.0; dims], 1.0);
    for step in 0..STEPS {
        let progress = f64::from(step) / f64::from(STEPS);
        let (width, offset) =
            ((decaying([0.6, 0.1], progress) / crowding) as f32, (0.618 * f32::from(step)).fract());
        spokes.measure(point, layout);
        let landings = ranker.forces(&mut spokes, &truths, cost.eased(progress), Blur { width, offset });
        spokes.spread([1.0], (point, layout), &mut gradient, None);
        crowding = crowding_of(&[landings], dims);
        let (reach, rate) = (landings[0].exp(), stride(decaying([0.25, 0.02], progress), crowding, dims));
        let mut moves: Vec<f64> = gradient.iter().map(|slope| f64::from(slope * reach)).collect();
        adam.direct(&mut moves);
        point.iter_mut().zip(moves).for_each(|(place, step)| *place -= (rate * step) as f32 * reach);
    }
}
