//! Kruskal's non-metric scaling. The monotone regression is made anew at every evaluation, and tied
//! distances may part freely (the primary approach). The first descent starts from the metric map, and
//! any others from random ones. The stress is Kruskal's formula 1, as in vegan's `monoMDS`.

use super::Fit;
use super::common::max_iter::MaxIter;
use super::common::stress::{descend, mean_over_pairs};
use super::info::{Method, MethodInfo};
use crate::error::Result;
use crate::exec::random::Stream;
use crate::layout::initialization;
use crate::layout::losses::Stress;
use crate::numeric::lbfgs::{Minimum, StoppingRule, minimise};
use crate::numeric::stats::Isotonic;
use crate::space::Space;
use crate::space::size::FitSize;
use crate::transform::nonparametric::Extension;
use crate::transform::point_loss::PointLoss;
use crate::{Matrix, Run};
use rand::RngExt;
use rand_distr::StandardNormal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::num::NonZeroU16;

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "mds_nonmetric",
    aliases: &["nmds"],
    summary: "Keeps the order of the distances.",
    source: "Shepard 1962; Kruskal 1964",
    preserves: "the order of distances",
    default_up_to: 3_000,
    for_dissimilarities: true,
    time: |n, d| n * n * (600.0 + 60.0 * d),
    keeps_distances: true,
    ..MethodInfo::descent::<Nonmetric>()
};

/// The monotone curve is kept for new rows at about this many points.
const KNOTS: usize = 256;
/// For each entry of the distance matrix: itself, and its share of the sorted pairs and their regression.
const BYTES_PER_PAIR: f64 = 28.0;
/// By default, there are as many starts as cover this many entries of the distance matrix, up to the most.
const ENTRIES_FOR_ALL_STARTS: usize = 1_000_000;
const MOST_STARTS: usize = 20;
/// In more dimensions, points pass one another easily, and further starts find little.
const MAX_DIMS_FOR_RESTARTS: usize = 4;
/// Two starts whose stresses differ by less have found the same map.
const SAME_STRESS: f64 = 1e-4;
/// A stress below this is nil but for the descent's precision.
const NO_STRESS: f64 = 1e-3;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Nonmetric {
    #[serde(flatten)]
    limit: MaxIter,
    /// The number of starts, of which the best is kept. By default 1, but in up to 4 dimensions under
    /// braycurtis, jaccard, gower and precomputed it is a million over n², from 1 to 20.
    n_init: Option<NonZeroU16>,
}

impl Nonmetric {
    fn starts(&self, space: &Space, dims: usize) -> usize {
        match self.n_init {
            Some(given) => given.get().into(),
            None if space.geometry().is_ordinated() && dims <= MAX_DIMS_FOR_RESTARTS => {
                (ENTRIES_FOR_ALL_STARTS / space.len().pow(2)).clamp(1, MOST_STARTS)
            }
            None => 1,
        }
    }

    /// Descends from `points` and from random maps, and leaves the best map in `points`. It returns that
    /// descent, and how many of the `starts` ended at its stress.
    fn best_of(
        &self,
        starts: usize,
        kruskal: &mut KruskalStress,
        points: &mut Vec<f32>,
        run: &Run,
    ) -> (Minimum, usize) {
        let stop = StoppingRule { max_iterations: self.limit.max_iter, relative: 2e-4, absolute: 1e-8 };
        let (first_step, width) = (0.01 * ((points.len() / kruskal.width) as f64).sqrt(), kruskal.width);
        let mut descend = |points: &mut [f32]| {
            minimise(points, first_step, stop, |points, gradient| {
                run.advance(1);
                kruskal.stress(points, gradient)
            })
        };
        run.begin("mds_nonmetric", 0);
        let (mut best, mut rng) = (descend(points), run.rng(Stream::Restarts));
        let mut stresses = vec![best.cost.sqrt()];
        // At this deviation the mean squared distance is 1, as it about is in the first start.
        let deviation = (0.5 / width as f32).sqrt();
        for _ in 1..starts {
            let mut other: Vec<f32> =
                points.iter().map(|_| deviation * rng.sample::<f32, _>(StandardNormal)).collect();
            let descent = descend(&mut other);
            stresses.push(descent.cost.sqrt());
            // Among maps without stress, the metric start gives the one that is least arbitrary.
            if descent.cost < best.cost && best.cost.sqrt() > NO_STRESS {
                (best, *points) = (descent, other);
            }
        }
        let reached = stresses.iter().filter(|&&stress| stress < best.cost.sqrt() + SAME_STRESS).count();
        (best, reached)
    }
}

impl Method for Nonmetric {
    fn memory(&self, size: FitSize) -> f64 {
        size.per_pair(BYTES_PER_PAIR)
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (n, distances) = (space.len(), space.distances(run)?);
        let metric =
            descend(Stress::Raw, &distances, initialization::pca(space, dims, run)?, self.limit, run)
                .coordinates;
        let (width, unit) =
            (metric.columns(), mean_over_pairs(&distances, |distance| distance * distance).sqrt());
        let mut points: Vec<f32> = metric.values().iter().map(|value| (value / unit) as f32).collect();
        let mut kruskal = KruskalStress::new(&distances, width);
        let (starts, is_ordinated) = (self.starts(space, dims), space.geometry().is_ordinated());
        let (descent, reached) = self.best_of(starts, &mut kruskal, &mut points, run);

        // The stress has no scale, so the map is given the data's.
        let total = kruskal.regress(&points);
        let scale = unit * (kruskal.pairs.len() as f64 / total).sqrt();
        let knot = |(pair, fitted): (&OrderedPair, f64)| {
            [distances[(pair.first as usize, pair.second as usize)], scale * fitted]
        };
        let knots =
            kruskal.pairs.iter().zip(kruskal.monotone.fitted()).map(knot).filter(|knot| knot[0] > 0.0);
        let shrunk = knots.clone().filter(|[distance, fitted]| *fitted < 0.02 * distance).count();
        let mut disparities: Vec<_> = knots.step_by(kruskal.pairs.len().div_ceil(KNOTS)).collect();
        disparities.dedup_by_key(|knot| knot[0]);
        let degenerate = "groups of rows have shrunk to points, which the order of distances allows; try mds";
        let mut map =
            Matrix::from_fn(n, width, |row, axis| scale * f64::from(points[row * width + axis])).centred();
        if is_ordinated || starts > 1 {
            // A random start leaves the map at any angle, so its widest direction becomes the first axis.
            map = Space::euclidean(map).principal_coordinates(width, run)?.with_width(width);
        }
        let stress = descent.cost.sqrt();
        let summary = format!(
            "stress {stress:.4} (Kruskal's formula 1) on {n} distinct rows; starts that reached it: {reached} of {starts}"
        );
        let lone = "only one start reached the least stress, so there may be a better map; raise n_init";
        let too_easy =
            "the stress is nearly 0, so other maps may keep the order as well; there may be too few rows";
        Ok(Fit::new(map)
            .with_extension(Extension::Optimization(PointLoss::Stress {
                loss: Stress::Raw,
                unit,
                disparities,
                n_local: None,
            }))
            .with_param("n_init", starts)
            .with_diagnostic("stress", stress)
            .with_diagnostic("starts_at_best", reached as f64)
            .with_note(is_ordinated.then_some(summary))
            .with_note((starts > 1 && reached == 1 && stress >= NO_STRESS).then_some(lone))
            .with_note((is_ordinated && stress < NO_STRESS && dims <= 3).then_some(too_easy))
            .with_note((10 * shrunk > kruskal.pairs.len()).then_some(degenerate))
            .with_descent(&descent))
    }
}

struct OrderedPair {
    first: u32,
    second: u32,
    /// The pair's distance in the map.
    length: f32,
}

/// Stress-1 of a map, with the isotonic regression that gives its disparities.
struct KruskalStress {
    /// All the pairs, in the order of their distances in the data.
    pairs: Vec<OrderedPair>,
    /// The runs of pairs that are equally far apart.
    ties: Vec<std::ops::Range<usize>>,
    width: usize,
    monotone: Isotonic,
}

impl KruskalStress {
    fn new(distances: &Matrix, width: usize) -> Self {
        let n = distances.rows() as u32;
        let keyed = |i: u32| (i + 1..n).map(move |j| (distances[(i as usize, j as usize)].to_bits(), i, j));
        let mut sorted: Vec<_> = (0..n).flat_map(keyed).collect();
        sorted.sort_unstable();
        let (mut ties, mut start) = (Vec::new(), 0);
        for len in sorted.chunk_by(|a, b| a.0 == b.0).map(<[_]>::len) {
            ties.extend((len > 1).then_some(start..start + len));
            start += len;
        }
        let pairs =
            sorted.into_iter().map(|(_, first, second)| OrderedPair { first, second, length: 0.0 }).collect();
        Self { pairs, ties, width, monotone: Isotonic::default() }
    }

    /// Fits the disparities to the row-major `points`, and returns the sum of the squared distances.
    fn regress(&mut self, points: &[f32]) -> f64 {
        let point = |row: u32| &points[row as usize * self.width..][..self.width];
        let mut total = 0.0;
        for pair in &mut self.pairs {
            let squared: f32 =
                point(pair.first).iter().zip(point(pair.second)).map(|(a, b)| (a - b) * (a - b)).sum();
            pair.length = squared.sqrt();
            total += f64::from(squared);
        }
        self.ties.iter().for_each(|run| self.pairs[run.clone()].sort_by_key(|pair| pair.length.to_bits()));
        self.monotone.clear();
        self.pairs.iter().for_each(|pair| self.monotone.push(pair.length.into(), 1.0));
        total
    }

    /// The square of Stress-1, with its gradient. The disparities are optimal, so the gradient may treat
    /// them as constants.
    fn stress(&mut self, points: &[f32], gradient: &mut [f32]) -> f64 {
        let (total, width) = (self.regress(points), self.width);
        let errors = || {
            self.pairs
                .iter()
                .zip(self.monotone.fitted())
                .map(|(pair, fitted)| (pair, f64::from(pair.length) - fitted))
        };
        let stress = errors().map(|(_, error)| error * error).sum::<f64>() / total;
        gradient.fill(0.0);
        for (pair, error) in errors() {
            let force = (error as f32 / pair.length.max(1e-9) - stress as f32) * (2.0 / total) as f32;
            for (a, b) in (pair.first as usize * width..).zip(pair.second as usize * width..).take(width) {
                let push = force * (points[a] - points[b]);
                (gradient[a], gradient[b]) = (gradient[a] + push, gradient[b] - push);
            }
        }
        stress
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_gradient, normal};
    use crate::{Dataset, Scoring};

    #[test]
    fn the_stress_and_its_gradient_are_those_of_the_measure() {
        let (cloud, map, run) = (normal(40, 4, 1), normal(40, 2, 2), Run::new());
        let data = Dataset::new(Matrix::from_fn(40, 4, |i, j| (3.0 * cloud[(i, j)]).round())).unwrap();
        let scoring = Scoring::new().measures(vec!["kruskal_stress".parse().unwrap()]);
        let measured = |map: &Matrix| {
            scoring.run(&data, &[("", map)], &run).unwrap().maps[0].scores["kruskal_stress"]
                .value
                .unwrap()
                .powi(2)
        };
        let (points, mut gradient) =
            (map.values().iter().map(|&value| value as f32).collect::<Vec<_>>(), [0.0; 80]);
        let stress =
            KruskalStress::new(&data.space.distances(&run).unwrap(), 2).stress(&points, &mut gradient);
        assert_gradient(measured, &map, stress, &Matrix::from_fn(40, 2, |i, j| gradient[2 * i + j].into()));
    }
}
