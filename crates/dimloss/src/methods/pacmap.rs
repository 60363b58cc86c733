//! Pairwise controlled manifold approximation: near pairs attract, far pairs repel, and mid-near pairs
//! lay out the whole in the first phase. The pairs are chosen once.

use super::Fit;
use super::info::{BY_INTERPOLATION, Method, MethodInfo};
use super::range::{NEIGHBORS, SearchRange};
use crate::error::{Result, ensure};
use crate::exec::random::Stream;
use crate::layout::initialization;
use crate::numeric::adam::Adam;
use crate::space::Space;
use crate::space::neighbors::{NeighborRule, Neighbors};
use crate::space::size::FitSize;
use crate::spec::params::NonNegative;
use crate::{Matrix, Run};
use rand::seq::index::sample;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::num::NonZeroUsize;

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "pacmap",
    summary: "Pulls near pairs together and pushes far ones apart, after mid-near pairs have set the layout.",
    source: "Wang, Huang, Rudin & Shaposhnik 2021",
    preserves: "neighbourhoods",
    new_rows: BY_INTERPOLATION,
    cost: "n k d a step",
    max_landmarks: 0,
    time: |n, d| n * (6e4 + 2e4 * d),
    ranges: &[NEIGHBORS, ("mn_ratio", SearchRange::Log(0.1, 2.0)), ("fp_ratio", SearchRange::Log(0.5, 5.0))],
    ..MethodInfo::descent::<Pacmap>()
};

/// The near pairs are chosen by scaled distance, among the `n_neighbors` nearest and this many more.
const EXTRA_NEIGHBORS: usize = 50;
const STEPS: usize = 450;
/// A pair's memory, as a share of that of a neighbour in a graph.
const PAIR_MEMORY_SHARE: f64 = 0.4;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Pacmap {
    /// How many near pairs each point has; by default 10.
    n_neighbors: Option<NonZeroUsize>,
    /// The mid-near pairs for each near one, up to 10.
    mn_ratio: NonNegative,
    /// The far pairs for each near one, up to 10.
    fp_ratio: NonNegative,
}

impl Default for Pacmap {
    fn default() -> Self {
        Self { n_neighbors: None, mn_ratio: NonNegative(0.5), fp_ratio: NonNegative(2.0) }
    }
}

/// The near, the mid-near and the far pairs.
type PairSets = [Vec<(usize, usize)>; 3];

impl Method for Pacmap {
    fn check(&self, space: &Space, _: usize) -> Result<()> {
        ensure!(self.mn_ratio.0.max(self.fp_ratio.0) <= 10.0, "mn_ratio and fp_ratio must be at most 10");
        // With no far pair to repel, the map would shrink to a point.
        ensure!(
            self.count(space.len()) + 1 < space.len(),
            "n_neighbors must be from 1 to {}",
            space.len() - 2
        );
        Ok(())
    }

    fn memory(&self, size: FitSize) -> f64 {
        let pairs = self.count(size.rows as usize) as f64 * (1.0 + self.mn_ratio.0 + self.fp_ratio.0);
        size.scalable_start().max(size.neighbors(PAIR_MEMORY_SHARE * (pairs + EXTRA_NEIGHBORS as f64)))
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let count = self.count(space.len());
        let nearest = space
            .neighborhoods(NeighborRule::Nearest((count + EXTRA_NEIGHBORS).min(space.len() - 1)), run)?;
        let pairs = self.pairs(space, &nearest, run);
        let (start, start_note) = initialization::scalable_pca(space, dims, run)?;
        let mut map = initialization::rescale(start, dims, run);
        map.scale(0.01);
        let mut adam = Adam::with_betas(map.values().len(), [0.9, 0.999]);
        run.begin("pacmap", STEPS);
        for step in 0..STEPS {
            let mut moves = gradient(&map, &pairs, weights(step));
            adam.precondition(moves.values_mut());
            map.values_mut().iter_mut().zip(moves.values()).for_each(|(place, step)| *place -= step);
            run.advance(1);
        }
        Ok(Fit::new(map.centred())
            .with_param("n_neighbors", count)
            .with_note(nearest.note.clone())
            .with_note(start_note))
    }
}

impl Pacmap {
    fn count(&self, rows: usize) -> usize {
        self.n_neighbors.map_or((rows / 4).clamp(1, 10), usize::from)
    }

    fn pairs(&self, space: &Space, nearest: &Neighbors, run: &Run) -> PairSets {
        let (n, count, mut rng) = (space.len(), self.count(space.len()), run.rng(Stream::Fit));
        let sigma = |row: usize| {
            let list = nearest.of(row);
            // Distinct rows can be 0 apart, as under Gower's distance with missing cells.
            (3..6).map(|at| list[at.min(list.len() - 1)].distance).sum::<f64>().max(f64::MIN_POSITIVE)
        };
        let [n_mid_near, n_far] =
            [self.mn_ratio, self.fp_ratio].map(|ratio| (ratio.0 * count as f64).round() as usize);
        let [mut near, mut middle, mut far] = PairSets::default();
        for row in 0..n {
            let mut own: Vec<_> =
                nearest.of(row).iter().map(|to| (to.distance.powi(2) / sigma(to.index), to.index)).collect();
            own.sort_by(|a, b| a.0.total_cmp(&b.0));
            own.truncate(count);
            near.extend(own.iter().map(|to| (row, to.1)));
            let mut others = |wanted: usize| {
                sample(&mut rng, n - 1, wanted.min(n - 1))
                    .into_iter()
                    .map(move |at| at + usize::from(at >= row))
            };
            for _ in 0..n_mid_near {
                let mut six: Vec<_> =
                    others(6).map(|other| (space.distance(row, other).to_bits(), other)).collect();
                middle.push((row, six.select_nth_unstable(1).1.1));
            }
            let non_neighbors = others(n_far + count).filter(|&other| own.iter().all(|to| to.1 != other));
            far.extend(non_neighbors.take(n_far).map(|other| (row, other)));
        }
        [near, middle, far]
    }
}

/// The weight of each kind of pair, in the paper's three phases.
fn weights(step: usize) -> [f64; 3] {
    match step {
        0..100 => [2.0, 1000.0 - 9.97 * step as f64, 1.0],
        100..200 => [3.0, 3.0, 1.0],
        _ => [1.0, 0.0, 1.0],
    }
}

/// With s = 1 + ζ², the three kinds of pair cost `s/(10 + s)`, `s/(10000 + s)` and `1/(1 + s)`.
fn gradient(map: &Matrix, pairs: &PairSets, weights: [f64; 3]) -> Matrix {
    // Most maps are flat, and loops of a known length are several times faster.
    match map.columns() {
        2 => gradient_in(2, map, pairs, weights),
        dims => gradient_in(dims, map, pairs, weights),
    }
}

#[inline(always)]
fn gradient_in(dims: usize, map: &Matrix, pairs: &PairSets, [near, middle, far]: [f64; 3]) -> Matrix {
    let mut gradient = Matrix::zeros(map.rows(), dims);
    let (places, slopes) = (map.values(), gradient.values_mut());
    let kinds = pairs.iter().zip([(near, 10.0), (middle, 1e4), (-far, 1.0)]);
    for (pairs, (weight, knee)) in kinds.filter(|kind| kind.1.0 != 0.0) {
        for &(i, j) in pairs {
            let steps = || {
                places[i * dims..][..dims]
                    .iter()
                    .zip(&places[j * dims..][..dims])
                    .map(|(own, other)| own - other)
            };
            let force =
                2.0 * weight * knee / (knee + 1.0 + steps().map(|step| step * step).sum::<f64>()).powi(2);
            slopes[i * dims..][..dims]
                .iter_mut()
                .zip(steps())
                .for_each(|(slope, step)| *slope += force * step);
            slopes[j * dims..][..dims]
                .iter_mut()
                .zip(steps())
                .for_each(|(slope, step)| *slope -= force * step);
        }
    }
    gradient
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::linalg::squared_distance;

    #[test]
    fn the_gradient_is_the_slope_of_the_papers_loss() {
        let pairs: PairSets = [1, 2, 3].map(|gap| (0..9).map(|row| (row, (row + gap) % 9)).collect());
        let loss = |map: &Matrix| {
            let total = |kind: usize, cost: &dyn Fn(f64) -> f64| {
                pairs[kind]
                    .iter()
                    .map(|&(i, j)| cost(1.0 + squared_distance(map.row(i), map.row(j))))
                    .sum::<f64>()
            };
            2.0 * total(0, &|s| s / (10.0 + s))
                + 1e3 * total(1, &|s| s / (1e4 + s))
                + total(2, &|s| 1.0 / (1.0 + s))
        };
        let map = crate::testing::normal(9, 2, 1);
        crate::testing::assert_gradient(loss, &map, loss(&map), &gradient(&map, &pairs, weights(0)));
    }
}
