//! t-SNE for many rows (van der Maaten 2014): attraction among near neighbours alone, and repulsion
//! through a tree. That gradient is too rough for L-BFGS, so the descent has momentum and gains, with
//! the learning rate of Belkina et al. (2019).

use super::affinity::AffinityRow;
use super::barnes_hut::BarnesHutTree;
use super::gradient::{PairLoss, padded_len};
use super::losses::StudentT;
use crate::numeric::simd::{F32, GROUP, dispatch};
use crate::numeric::sparse::SparseSymmetric;
use crate::space::neighbors::Neighbors;
use crate::{Matrix, Run};
use pulp::{Simd, WithSimd};

/// The factor of the attraction during the first [`EARLY_ITERATIONS`].
const EARLY_EXAGGERATION: f32 = 12.0;
const EARLY_ITERATIONS: usize = 200;
/// The tree's errors blur the nearest neighbours, so the [`FINAL_ITERATIONS`] use this share of the angle.
const FINAL_ANGLE_SHARE: f32 = 0.5;
const FINAL_ITERATIONS: usize = 60;
const MOMENTUM: f32 = 0.8;
const MAX_STEP_NORM: f32 = 5.0;
const INITIAL_STD: f64 = 1e-4;
/// The tree's nodes are refitted at every iteration, and split anew after this many.
const REBUILD_EVERY: usize = 8;
const ROWS_PER_TASK: usize = 512;

pub struct BarnesHutTsne {
    /// The joint probabilities, times 2n.
    affinities: SparseSymmetric,
    /// How many rows have more tied nearest neighbours than the perplexity.
    pub tied: usize,
}

impl BarnesHutTsne {
    pub fn new(neighbors: &Neighbors, perplexity: f64, run: &Run) -> Self {
        let rows = run.cores.map(0..neighbors.len(), |row| {
            let distances: Vec<f64> = neighbors.of(row).iter().map(|near| near.distance).collect();
            let (affinity_row, mut probabilities) =
                (AffinityRow::new(&distances, None), vec![0.0; padded_len(distances.len())]);
            let calibration = affinity_row.calibrate(perplexity);
            affinity_row.add_probabilities(calibration, 1.0, &mut probabilities);
            (probabilities, calibration.tied)
        });
        let arcs =
            |row: usize| neighbors.of(row).iter().map(|near| near.index).zip(rows[row].0.iter().copied());
        Self {
            affinities: SparseSymmetric::symmetric(rows.len(), arcs, |a, b| a + b, run),
            tied: rows.iter().filter(|row| row.1).count(),
        }
    }

    /// Descends from a `start` of unit size, and returns the map and its KL divergence.
    pub fn descend<const D: usize>(
        &self,
        start: &Matrix,
        loss: StudentT,
        angle: f32,
        iterations: usize,
        run: &Run,
    ) -> (Matrix, f64) {
        let n = start.rows();
        let mut points: Vec<[f32; D]> =
            (0..n).map(|row| std::array::from_fn(|axis| (INITIAL_STD * start[(row, axis)]) as f32)).collect();
        let (mut tree, mut pushes) = (BarnesHutTree::new(&points), points.clone());
        let (mut velocities, mut gains, mut moved) = (vec![[0f32; D]; n], vec![[1f32; D]; n], points.clone());
        run.begin("tsne", EARLY_ITERATIONS + iterations);
        for iteration in 0..EARLY_ITERATIONS + iterations {
            if iteration % REBUILD_EVERY == REBUILD_EVERY - 1 {
                tree = BarnesHutTree::new(&points);
            }
            let exaggeration = if iteration < EARLY_ITERATIONS { EARLY_EXAGGERATION } else { 1.0 };
            let angle = if iteration + FINAL_ITERATIONS < EARLY_ITERATIONS + iterations {
                angle
            } else {
                FINAL_ANGLE_SHARE * angle
            };
            let repulsion = (n as f64 / tree.negative_gradient(&points, loss, angle, &mut pushes, run))
                as f32
                / exaggeration;
            let states = velocities.chunks_mut(ROWS_PER_TASK).zip(gains.chunks_mut(ROWS_PER_TASK));
            run.cores.map(
                moved.chunks_mut(ROWS_PER_TASK).zip(states).enumerate(),
                |(task, (moved, (velocities, gains)))| {
                    for (at, row) in (task * ROWS_PER_TASK..).take(moved.len()).enumerate() {
                        let (neighbors, affinities) = self.affinities.row(row);
                        let pull = dispatch(Attraction {
                            loss,
                            own: points[row],
                            points: &points,
                            neighbors,
                            affinities,
                        });
                        let slope =
                            std::array::from_fn(|axis| 0.5 * pull[axis] - repulsion * pushes[row][axis]);
                        update_velocity(slope, &mut velocities[at], &mut gains[at]);
                        moved[at] = std::array::from_fn(|axis| points[row][axis] + velocities[at][axis]);
                    }
                },
            );
            std::mem::swap(&mut points, &mut moved);
            run.advance(1);
        }
        let total = BarnesHutTree::new(&points).negative_gradient(&points, loss, angle, &mut pushes, run);
        (
            Matrix::from_fn(n, D, |row, axis| points[row][axis].into()).centred(),
            self.kl_divergence(&points, loss, total, run),
        )
    }

    /// `total` is the normaliser Z of the map's kernel.
    fn kl_divergence<const D: usize>(
        &self,
        points: &[[f32; D]],
        StudentT { dof }: StudentT,
        total: f64,
        run: &Run,
    ) -> f64 {
        let mass = 2.0 * points.len() as f64;
        let rows = run.cores.map(points.iter().enumerate(), |(row, own)| {
            let term = |(other, weight): (usize, f32)| {
                let squared: f32 = own.iter().zip(points[other]).map(|(a, b)| (a - b) * (a - b)).sum();
                f64::from(weight * (weight.ln() + 0.5 * (dof + 1.0) * (1.0 + squared / dof).ln()))
            };
            self.affinities.links(row).filter(|link| link.1 > 0.0).map(term).sum::<f64>()
        });
        rows.iter().sum::<f64>() / mass + (total / mass).ln()
    }
}

/// Momentum with gains: a coordinate's gain grows while its gradient keeps opposing its velocity (Jacobs
/// 1988).
fn update_velocity<const D: usize>(slope: [f32; D], velocity: &mut [f32; D], gains: &mut [f32; D]) {
    for axis in 0..D {
        gains[axis] =
            if slope[axis] * velocity[axis] < 0.0 { gains[axis] + 0.2 } else { 0.8 * gains[axis] + 0.01 };
        velocity[axis] = MOMENTUM * velocity[axis] - gains[axis] * slope[axis];
    }
    let squared: f32 = velocity.iter().map(|step| step * step).sum();
    if squared > MAX_STEP_NORM * MAX_STEP_NORM {
        *velocity = velocity.map(|step| step * MAX_STEP_NORM / squared.sqrt());
    }
}

/// Sums the attraction of one point to its neighbours.
struct Attraction<'a, const D: usize> {
    loss: StudentT,
    own: [f32; D],
    points: &'a [[f32; D]],
    neighbors: &'a [u32],
    affinities: &'a [f32],
}

impl<const D: usize> WithSimd for Attraction<'_, D> {
    type Output = [f32; D];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> [f32; D] {
        let (zero, last) = (F32::splat(simd, 0.0), self.points.len() as u32 - 1);
        let (points, mut sums) = (&self.points[..=last as usize], [zero; D]);
        for (others, weights) in
            self.neighbors.as_chunks::<GROUP>().0.iter().zip(self.affinities.as_chunks::<GROUP>().0)
        {
            let mut places = [[0.0; GROUP]; D];
            for lane in 0..GROUP {
                let point = points[others[lane].min(last) as usize];
                for axis in 0..D {
                    places[axis][lane] = point[axis];
                }
            }
            for lane in (0..GROUP).step_by(F32::<S>::LANES) {
                let (mut steps, mut squared) = ([zero; D], zero);
                for axis in 0..D {
                    steps[axis] = zero.all(self.own[axis]) - F32::load(simd, &places[axis][lane..]);
                    squared = squared.plus_product(steps[axis], steps[axis]);
                }
                let (_, [force, _]) = self.loss.pair(F32::load(simd, &weights[lane..]), squared);
                for axis in 0..D {
                    sums[axis] = sums[axis].plus_product(force, steps[axis]);
                }
            }
        }
        let mut pull = [0.0; D];
        for axis in 0..D {
            pull[axis] = sums[axis].sum();
        }
        pull
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::space::Space;
    use crate::testing::{assert_gradient, normal};

    #[test]
    fn attraction_and_repulsion_make_the_slope_of_the_divergence() {
        let (n, run, loss, map) = (60, Run::new().threads(1), StudentT { dof: 1.0 }, normal(60, 2, 2));
        let fit =
            BarnesHutTsne::new(&Space::euclidean(normal(n, 5, 1)).neighbors(20, &run).unwrap(), 6.0, &run);
        let plain = |map: &Matrix| {
            let kernel =
                |i, j| 1.0 / (1.0 + crate::numeric::linalg::squared_distance(map.row(i), map.row(j)));
            let total = (0..n * n).map(|at| kernel(at / n, at % n)).sum::<f64>() - n as f64;
            let links =
                (0..n).flat_map(|i| fit.affinities.links(i).map(move |(j, p)| (i, j, f64::from(p) / 120.0)));
            links
                .filter(|link| link.2 > 0.0)
                .map(|(i, j, p)| p * (p * total / kernel(i, j)).ln())
                .sum::<f64>()
        };
        let points: Vec<[f32; 2]> = (0..n).map(|row| [0, 1].map(|axis| map[(row, axis)] as f32)).collect();
        crate::numeric::simd::on_each_width(|| {
            let mut pushes = points.clone();
            let total = BarnesHutTree::new(&points).negative_gradient(&points, loss, 0.0, &mut pushes, &run);
            let gradient = Matrix::from_fn(n, 2, |row, axis| {
                let (neighbors, affinities) = fit.affinities.row(row);
                let pull =
                    dispatch(Attraction { loss, own: points[row], points: &points, neighbors, affinities });
                4.0 * (f64::from(pull[axis]) / 120.0 - f64::from(pushes[row][axis]) / total)
            });
            assert_gradient(plain, &map, fit.kl_divergence(&points, loss, total, &run), &gradient);
        });
    }
}
