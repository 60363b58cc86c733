//! Places a new row where its own share of the method's cost is least, with the map held still.

use crate::Matrix;
use crate::layout::affinity::Candidates;
use crate::layout::fuzzy_set::memberships;
use crate::layout::gradient::{axis_len, to_layout};
use crate::layout::losses::{CLOSEST, Fuzzy, Gauss, Stress, Student};
use crate::layout::row_gradient::Spokes;
use crate::layout::soft_ranks::RankCost;
use crate::numeric::lbfgs::{Stop, minimise};
use crate::numeric::linalg::squared_distance;
use crate::numeric::simd::Aligned;
use crate::refine::exact::place_by_ranks;
use crate::space::neighbors::Locality;
use serde::{Deserialize, Serialize};

const STOP: Stop = Stop { max_iterations: 40, relative: 1e-4, absolute: 0.0 };

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum OwnCost {
    Stress {
        law: Stress,
        /// A typical distance in the map.
        unit: f64,
        /// Rising pairs of a distance in the data and the one wanted in the map, if they differ.
        disparities: Vec<[f64; 2]>,
        /// If only this many anchors count: those that lie, in the map, around the row's nearest.
        around: Option<usize>,
    },
    /// The affinities are averaged over the perplexities.
    Student {
        perplexities: Vec<f64>,
        dof: f64,
    },
    /// With a `unit`, the map's kernel has the width of the data's; without one, it is `exp(−ζ²)`.
    Gauss {
        perplexity: f64,
        tradeoff: f64,
        unit: Option<f64>,
    },
    /// `repulsion` is the weight of the negative samples for each unit of attraction.
    Fuzzy {
        locality: Locality,
        law: Fuzzy,
        repulsion: f64,
    },
    Ranks(RankCost),
}

/// A map that is held still.
pub(super) struct Still<'a> {
    cost: &'a OwnCost,
    map: &'a Matrix,
    unit: f64,
    layout: Aligned<f32>,
    /// How far from the origin a row may go. A cost with heavy tails is flat far away, and a long step would
    /// end there.
    fence: f32,
}

impl<'a> Still<'a> {
    pub fn new(cost: &'a OwnCost, map: &'a Matrix) -> Self {
        let unit = match cost {
            OwnCost::Stress { unit, .. } | OwnCost::Gauss { unit: Some(unit), .. } => *unit,
            OwnCost::Ranks(_) => (map.squared_norm() / map.rows() as f64).sqrt(),
            _ => 1.0,
        };
        let mut scaled = map.clone();
        scaled.scale(1.0 / unit);
        let heavy_tailed = matches!(cost, OwnCost::Student { .. } | OwnCost::Fuzzy { .. });
        let fence = if heavy_tailed { 1.1 * scaled.max_abs() as f32 + 1.0 } else { f32::INFINITY };
        Self { cost, map, unit, layout: to_layout(&scaled), fence }
    }

    pub fn transform(&self, distances: &[f64], out: &mut [f64]) {
        let (n, near) = (distances.len(), Locality::Nearest(2).among(distances, None));
        let [first, second] = [0, 1].map(|at| self.map.row(near[at].index));
        // Just off the nearest anchor, where a cost may have a cusp.
        let mut point: Vec<f32> =
            first.iter().zip(second).map(|(a, b)| ((0.95 * a + 0.05 * b) / self.unit) as f32).collect();
        let stride = (0.25 * squared_distance(first, second).sqrt() / self.unit).clamp(1e-3, 0.25);
        let mut targets = vec![0.0; axis_len(n)];
        targets[n..].fill(-1.0);
        match self.cost {
            OwnCost::Stress { law, disparities, around, .. } => {
                let target =
                    |at: usize| ((disparity(disparities, distances[at]) / self.unit) as f32).max(CLOSEST);
                if let Some(count) = *around {
                    let squares: Vec<f64> =
                        (0..n).map(|at| squared_distance(first, self.map.row(at))).collect();
                    targets.fill(-1.0);
                    Locality::Nearest(count)
                        .among(&squares, None)
                        .iter()
                        .for_each(|near| targets[near.index] = target(near.index));
                } else {
                    (0..n).for_each(|at| targets[at] = target(at));
                }
                self.descend(&mut point, stride, |spokes| (spokes.evaluate(law, &targets)[0], [2.0]));
            }
            OwnCost::Student { perplexities, dof } => {
                let (candidates, law) = (Candidates::new(distances, None), Student(*dof as f32));
                for &perplexity in perplexities {
                    candidates.add_chances(
                        candidates.neighborhood(perplexity),
                        1.0 / perplexities.len() as f32,
                        &mut targets,
                    );
                }
                self.descend(&mut point, stride, |spokes| {
                    law.divergence(spokes.evaluate(&law, &targets), 1.0)
                });
            }
            OwnCost::Gauss { perplexity, tradeoff, unit } => {
                let candidates = Candidates::new(distances, None);
                let neighborhood = candidates.neighborhood(*perplexity);
                candidates.surprises(neighborhood, &mut targets);
                let precision =
                    unit.map_or(1.0, |unit| Gauss::bounded(candidates.precision(neighborhood) * unit * unit));
                self.descend(&mut point, stride, |spokes| {
                    let law = Gauss { precision, nearest: spokes.nearest(&targets) };
                    law.divergence(spokes.evaluate(&law, &targets), *tradeoff)
                });
            }
            OwnCost::Ranks(cost) => place_by_ranks(*cost, distances, &self.layout, &mut point),
            OwnCost::Fuzzy { locality, law, repulsion } => {
                let near = locality.among(distances, None);
                let weights = memberships(&near.iter().map(|near| near.distance).collect::<Vec<_>>());
                near.iter().zip(&weights).for_each(|(near, &weight)| targets[near.index] = weight);
                let push = repulsion * f64::from(weights.iter().sum::<f32>()) / n as f64;
                self.descend(&mut point, stride, |spokes| {
                    let [attraction, repulsion] = spokes.evaluate(law, &targets);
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
        cost: impl Fn(&mut Spokes<N>) -> (f64, [f64; N]),
    ) {
        let mut spokes = Spokes::new(self.map.rows());
        minimise(point, stride, STOP, |point, gradient| {
            spokes.measure(point, &self.layout);
            let (cost, weights) = cost(&mut spokes);
            spokes.spread(weights, (point, &self.layout), gradient, None);
            if cost.is_finite() && point.iter().all(|place| place.abs() <= self.fence) {
                cost
            } else {
                f64::INFINITY
            }
        });
    }
}

/// Interpolates between the `knots`, and goes on in proportion past their ends.
fn disparity(knots: &[[f64; 2]], distance: f64) -> f64 {
    let end = knots.partition_point(|knot| knot[0] < distance);
    match (end.checked_sub(1).map(|at| knots[at]), knots.get(end).copied()) {
        (Some([x0, y0]), Some([x1, y1])) => y0 + (y1 - y0) * (distance - x0) / (x1 - x0),
        (Some([x, y]), None) | (None, Some([x, y])) => y * distance / x,
        (None, None) => distance,
    }
}
