//! t-SNE for many rows (van der Maaten 2014): attraction among near neighbours alone, and repulsion
//! through a tree. That gradient is too rough for L-BFGS, so the descent has momentum and gains, with
//! the learning rate of Belkina et al. (2019).

use super::affinity::AffinityRow;
use super::attraction::{Attraction, Links, ROWS_PER_TASK};
use super::barnes_hut::BarnesHutTree;
use super::gradient::padded_len;
use super::losses::StudentT;
use crate::numeric::simd::dispatch;
use crate::numeric::sparse::SparseSymmetric;
use crate::space::neighbors::Neighbors;
use crate::{Matrix, Run};

/// The factor of the attraction during the first [`EARLY_ITERATIONS`].
const EARLY_EXAGGERATION: f32 = 12.0;
const EARLY_ITERATIONS: usize = 200;
/// The tree's errors blur the nearest neighbours, so the [`FINAL_ITERATIONS`] use this share of the angle.
/// Only they take the weak links too.
const FINAL_ANGLE_SHARE: f32 = 0.5;
const FINAL_ITERATIONS: usize = 60;
const MOMENTUM: f32 = 0.8;
const MAX_STEP_NORM: f32 = 5.0;
const INITIAL_STD: f64 = 1e-4;
/// The tree's nodes are refitted at every iteration, and split anew after this many.
const REBUILD_EVERY: usize = 8;
/// At these iterations the points are numbered anew by position, so that their neighbours are in the cache.
const RENUMBER_AT: [usize; 3] = [0, 8 * REBUILD_EVERY, 32 * REBUILD_EVERY];

/// What the user chooses of the descent.
#[derive(Clone, Copy)]
pub struct Schedule {
    pub angle: f32,
    /// The iterations after the early exaggeration.
    pub iterations: usize,
    /// The factor of the attraction in those.
    pub exaggeration: f32,
}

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
        schedule: Schedule,
        run: &Run,
    ) -> (Matrix, f64) {
        let (n, last) = (start.rows(), EARLY_ITERATIONS + schedule.iterations);
        let mut points: Vec<[f32; D]> =
            (0..n).map(|row| std::array::from_fn(|axis| (INITIAL_STD * start[(row, axis)]) as f32)).collect();
        let (mut tree, mut pushes, mut moved) =
            (BarnesHutTree::new(&points, schedule.angle), points.clone(), points.clone());
        let (mut rows, mut links) = (Vec::from_iter(0..n), Vec::new());
        let mut momenta = vec![Momentum { velocity: [0.0; D], gains: [1.0; D] }; n];
        run.begin("tsne", last);
        for iteration in 0..last {
            if RENUMBER_AT.contains(&iteration) {
                let order: Vec<usize> = BarnesHutTree::new(&points, schedule.angle).order().collect();
                (points, momenta) = order.iter().map(|&at| (points[at], momenta[at])).unzip();
                rows = order.iter().map(|&at| rows[at]).collect();
                links.clear();
                links = Links::of(&self.affinities, &rows, run);
            }
            let is_final = iteration + FINAL_ITERATIONS >= last;
            if iteration % REBUILD_EVERY == 0 {
                tree = BarnesHutTree::new(
                    &points,
                    schedule.angle * if is_final { FINAL_ANGLE_SHARE } else { 1.0 },
                );
            }
            let early = if iteration < EARLY_ITERATIONS { EARLY_EXAGGERATION } else { 0.0 };
            let total = tree.negative_gradient(&points, loss, &mut pushes, run);
            let repulsion = (n as f64 / total) as f32 / schedule.exaggeration.max(early);
            let tasks = moved.chunks_mut(ROWS_PER_TASK).zip(momenta.chunks_mut(ROWS_PER_TASK)).zip(&links);
            run.cores.map(tasks.zip((0..).step_by(ROWS_PER_TASK)), |(((moved, momenta), links), first)| {
                dispatch(Attraction { loss, points: &points, first, links, all: is_final, pulls: moved });
                for ((moved, momentum), at) in moved.iter_mut().zip(momenta).zip(first..) {
                    momentum
                        .update(std::array::from_fn(|axis| 0.5 * moved[axis] - repulsion * pushes[at][axis]));
                    *moved = std::array::from_fn(|axis| points[at][axis] + momentum.velocity[axis]);
                }
            });
            std::mem::swap(&mut points, &mut moved);
            run.advance(1);
        }
        rows.iter().zip(points).for_each(|(&row, point)| moved[row] = point);
        let total =
            BarnesHutTree::new(&moved, schedule.angle).negative_gradient(&moved, loss, &mut pushes, run);
        let map = Matrix::from_fn(n, D, |row, axis| moved[row][axis].into());
        (map.centred(), self.kl_divergence(&moved, loss, total, run))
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
#[derive(Clone, Copy)]
struct Momentum<const D: usize> {
    velocity: [f32; D],
    gains: [f32; D],
}

impl<const D: usize> Momentum<D> {
    fn update(&mut self, slope: [f32; D]) {
        for ((velocity, gain), slope) in self.velocity.iter_mut().zip(&mut self.gains).zip(slope) {
            *gain = std::hint::select_unpredictable(slope * *velocity < 0.0, *gain + 0.2, 0.8 * *gain + 0.01);
            *velocity = MOMENTUM * *velocity - *gain * slope;
        }
        let squared: f32 = self.velocity.iter().map(|step| step * step).sum();
        if squared > MAX_STEP_NORM * MAX_STEP_NORM {
            self.velocity = self.velocity.map(|step| step * MAX_STEP_NORM / squared.sqrt());
        }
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
            BarnesHutTsne::new(&Space::euclidean(normal(n, 5, 1)).neighbors(40, &run).unwrap(), 6.0, &run);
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
            let total = BarnesHutTree::new(&points, 0.0).negative_gradient(&points, loss, &mut pushes, &run);
            let (links, mut pulls) =
                (Links::of(&fit.affinities, &Vec::from_iter(0..n), &run), points.clone());
            dispatch(Attraction {
                loss,
                points: &points,
                first: 0,
                links: &links[0],
                all: true,
                pulls: &mut pulls,
            });
            let gradient = Matrix::from_fn(n, 2, |row, axis| {
                4.0 * (f64::from(pulls[row][axis]) / 120.0 - f64::from(pushes[row][axis]) / total)
            });
            assert_gradient(plain, &map, fit.kl_divergence(&points, loss, total, &run), &gradient);
        });
    }
}
