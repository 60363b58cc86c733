//! Places a new row where its own share of the method's loss is least, with the map held fixed.

use crate::Matrix;
use crate::layout::affinity::AffinityRow;
use crate::layout::fuzzy_set::membership_strengths;
use crate::layout::gradient::{padded_len, to_layout};
use crate::layout::losses::{GaussianKl, MIN_DISTANCE, Stress, StudentT, UmapLoss};
use crate::layout::rank_gradient::{RowRanker, crowding_factor, data_ranks, step_size};
use crate::layout::row_gradient::RowGradient;
use crate::layout::soft_ranks::{Bandwidth, RankLoss};
use crate::numeric::adam::Adam;
use crate::numeric::geometric_decay;
use crate::numeric::lbfgs::{StoppingRule, minimise};
use crate::numeric::linalg::squared_distance;
use crate::numeric::simd::Aligned;
use crate::numeric::sort::ArgSort;
use crate::space::neighbors::NeighborRule;
use serde::{Deserialize, Serialize};

const STOP: StoppingRule = StoppingRule { max_iterations: 40, relative: 1e-4, absolute: 0.0 };

/// A method's loss, as it concerns one new row.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum PointLoss {
    Stress {
        #[serde(rename = "law")]
        loss: Stress,
        /// A typical distance in the map.
        unit: f64,
        /// Rising pairs of a distance in the data and the one wanted in the map, if they differ.
        disparities: Vec<[f64; 2]>,
        /// If set, only this many reference rows count: those that lie, in the map, around the row's
        /// nearest one.
        #[serde(rename = "around")]
        n_local: Option<usize>,
    },
    /// t-SNE's divergence, with the affinities averaged over the perplexities.
    #[serde(rename = "Student")]
    Tsne {
        perplexities: Vec<f64>,
        dof: f64,
    },
    /// With a `unit` this is NeRV, whose kernel in the map has the width of the data's. Without one it is
    /// SNE, whose kernel is `exp(−ζ²)`.
    #[serde(rename = "Gauss")]
    Sne {
        perplexity: f64,
        tradeoff: f64,
        unit: Option<f64>,
    },
    /// `repulsion` is the weight of the negative samples for each unit of attraction.
    #[serde(rename = "Fuzzy")]
    Umap {
        #[serde(rename = "locality")]
        neighbor_rule: NeighborRule,
        #[serde(rename = "law")]
        loss: UmapLoss,
        repulsion: f64,
    },
    Ranks(RankLoss),
}

/// Minimises a [`PointLoss`] against a fixed map.
pub(super) struct PointOptimizer<'a> {
    cost: &'a PointLoss,
    map: &'a Matrix,
    unit: f64,
    /// The map, divided by `unit`.
    layout: Aligned<f32>,
    /// The largest coordinate that a row may get. A loss with heavy tails is flat far away, and a long
    /// step would end there.
    bound: f32,
}

impl<'a> PointOptimizer<'a> {
    pub fn new(cost: &'a PointLoss, map: &'a Matrix) -> Self {
        let unit = match cost {
            PointLoss::Stress { unit, .. } | PointLoss::Sne { unit: Some(unit), .. } => *unit,
            PointLoss::Ranks(_) => (map.squared_norm() / map.rows() as f64).sqrt(),
            PointLoss::Tsne { .. } | PointLoss::Sne { unit: None, .. } | PointLoss::Umap { .. } => 1.0,
        };
        let mut scaled = map.clone();
        scaled.scale(1.0 / unit);
        let heavy_tailed = matches!(cost, PointLoss::Tsne { .. } | PointLoss::Umap { .. });
        let bound = if heavy_tailed { 1.1 * scaled.max_abs() as f32 + 1.0 } else { f32::INFINITY };
        Self { cost, map, unit, layout: to_layout(&scaled), bound }
    }

    /// Places one row, given its `distances` to the reference rows.
    pub fn transform(&self, distances: &[f64], out: &mut [f64]) {
        let (n, near) = (distances.len(), NeighborRule::Nearest(2).among(distances, None));
        let [first, second] = [0, 1].map(|at| self.map.row(near[at].index));
        // Start just off the nearest reference row, since a loss may have a cusp on it.
        let mut point: Vec<f32> =
            first.iter().zip(second).map(|(a, b)| ((0.95 * a + 0.05 * b) / self.unit) as f32).collect();
        let stride = (0.25 * squared_distance(first, second).sqrt() / self.unit).clamp(1e-3, 0.25);
        let mut targets = vec![0.0; padded_len(n)];
        targets[n..].fill(-1.0);
        match self.cost {
            PointLoss::Stress { loss, disparities, n_local, .. } => {
                let target = |at: usize| {
                    ((disparity(disparities, distances[at]) / self.unit) as f32).max(MIN_DISTANCE)
                };
                if let Some(count) = *n_local {
                    let squares: Vec<f64> =
                        (0..n).map(|at| squared_distance(first, self.map.row(at))).collect();
                    targets.fill(-1.0);
                    NeighborRule::Nearest(count)
                        .among(&squares, None)
                        .iter()
                        .for_each(|near| targets[near.index] = target(near.index));
                } else {
                    (0..n).for_each(|at| targets[at] = target(at));
                }
                self.descend(&mut point, stride, |row_gradient| {
                    (row_gradient.evaluate(loss, &targets)[0], [2.0])
                });
            }
            PointLoss::Tsne { perplexities, dof } => {
                let (affinity_row, loss) = (AffinityRow::new(distances, None), StudentT { dof: *dof as f32 });
                for &perplexity in perplexities {
                    affinity_row.add_probabilities(
                        affinity_row.calibrate(perplexity),
                        1.0 / perplexities.len() as f32,
                        &mut targets,
                    );
                }
                self.descend(&mut point, stride, |row_gradient| {
                    loss.divergence(row_gradient.evaluate(&loss, &targets), 1.0)
                });
            }
            PointLoss::Sne { perplexity, tradeoff, unit } => {
                let affinity_row = AffinityRow::new(distances, None);
                let calibration = affinity_row.calibrate(*perplexity);
                affinity_row.write_neg_logs(calibration, &mut targets);
                let precision = unit.map_or(1.0, |unit| {
                    GaussianKl::bounded(affinity_row.precision(calibration) * unit * unit)
                });
                self.descend(&mut point, stride, |row_gradient| {
                    let loss = GaussianKl { precision, nearest: row_gradient.nearest(&targets) };
                    loss.divergence(row_gradient.evaluate(&loss, &targets), *tradeoff)
                });
            }
            PointLoss::Ranks(cost) => place_by_ranks(*cost, distances, &self.layout, &mut point),
            PointLoss::Umap { neighbor_rule, loss, repulsion } => {
                let near = neighbor_rule.among(distances, None);
                let weights =
                    membership_strengths(&near.iter().map(|near| near.distance).collect::<Vec<_>>());
                near.iter().zip(&weights).for_each(|(near, &weight)| targets[near.index] = weight);
                let push = repulsion * f64::from(weights.iter().sum::<f32>()) / n as f64;
                self.descend(&mut point, stride, |row_gradient| {
                    let [attraction, repulsion] = row_gradient.evaluate(loss, &targets);
                    (attraction + push * repulsion, [1.0, push])
                });
            }
        }
        out.iter_mut().zip(point).for_each(|(out, value)| *out = f64::from(value) * self.unit);
    }

    fn descend<const N: usize>(
        &self,
        point: &mut [f32],
        stride: f64,
        cost: impl Fn(&mut RowGradient<N>) -> (f64, [f64; N]),
    ) {
        let mut row_gradient = RowGradient::new(self.map.rows());
        minimise(point, stride, STOP, |point, gradient| {
            row_gradient.set_point(point, &self.layout);
            let (cost, weights) = cost(&mut row_gradient);
            row_gradient.gradient(weights, (point, &self.layout), gradient, None);
            if cost.is_finite() && point.iter().all(|place| place.abs() <= self.bound) {
                cost
            } else {
                f64::INFINITY
            }
        });
    }
}

/// Moves one new `point` down its own row's rank loss by Adam, in a fixed layout.
fn place_by_ranks(loss: RankLoss, distances: &[f64], layout: &[f32], point: &mut [f32]) {
    const STEPS: u8 = 30;
    let (n, dims, data_ranks) =
        (distances.len(), point.len(), data_ranks(distances, None, &mut ArgSort::default()));
    let (mut ranker, mut row_gradient, mut adam) = (RowRanker::new(n), RowGradient::new(n), Adam::new(dims));
    let (mut gradient, mut crowding) = (vec![0.0; dims], 1.0);
    for step in 0..STEPS {
        let progress = f64::from(step) / f64::from(STEPS);
        let (width, offset) =
            ((geometric_decay([0.6, 0.1], progress) / crowding) as f32, (0.618 * f32::from(step)).fract());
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
            (probes[0].exp(), step_size(geometric_decay([0.25, 0.02], progress), crowding, dims));
        let mut moves: Vec<f64> = gradient.iter().map(|slope| f64::from(slope * local_scale)).collect();
        adam.precondition(&mut moves);
        point.iter_mut().zip(moves).for_each(|(place, step)| *place -= (rate * step) as f32 * local_scale);
    }
}

/// The distance wanted in the map for one in the data. It is interpolated between the `knots`, and
/// proportional past their ends.
fn disparity(knots: &[[f64; 2]], distance: f64) -> f64 {
    let end = knots.partition_point(|knot| knot[0] < distance);
    match (end.checked_sub(1).map(|at| knots[at]), knots.get(end).copied()) {
        (Some([x0, y0]), Some([x1, y1])) => y0 + (y1 - y0) * (distance - x0) / (x1 - x0),
        (Some([x, y]), None) | (None, Some([x, y])) => y * distance / x,
        (None, None) => distance,
    }
}
