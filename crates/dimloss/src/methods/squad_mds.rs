//! Stochastic quartet MDS. Each step deals the rows into fours, and fits each four's six distances as shares of
//! their sum. So a step takes linear time, and all the rows are fitted at any size.
//!
//! The paper scales each step's gradient to a fixed spread. Here it is in units of a typical quartet, so that a map
//! which is already exact stays so. The loss is blind to scale, so the map is finally brought to the data's.

use super::Fit;
use super::info::{Method, MethodInfo};
use super::range::SearchRange;
use crate::error::{Result, ensure};
use crate::exec::random::{Stream, seeded_rng};
use crate::layout::initialization;
use crate::layout::losses::Stress;
use crate::numeric::geometric_decay;
use crate::numeric::linalg::squared_distance;
use crate::numeric::simd::vectorised;
use crate::numeric::stats::median;
use crate::space::Space;
use crate::space::size::{F64_BYTES, FitSize};
use crate::transform::nonparametric::Extension;
use crate::transform::point_loss::PointLoss;
use crate::{Matrix, Run};
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::num::NonZeroUsize;

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "squad_mds",
    summary: "Keeps all distances alike, four rows at a time, and so in linear time.",
    source: "Lambert, de Bodt, Verleysen & Lee 2022",
    cost: "n (D + d) a step",
    default_from: super::mds::INFO.default_up_to + 1,
    default_up_to: usize::MAX,
    is_quick: true,
    max_landmarks: 0,
    time: |n, d| n * (2e4 + 1e4 * d),
    time_per_cell: 1200.0,
    ranges: &[("steps", SearchRange::Integer(500.0, 5000.0))],
    keeps_distances: true,
    ..MethodInfo::descent::<SquadMds>()
};

const DEFAULT_STEPS: usize = 1000;
const MOMENTUM: f64 = 0.99;
/// The first and the last learning rate, in units of the square of a typical quartet's sum.
const LEARNING_RATES: [f64; 2] = [5e-4, 3e-5];
/// A quartet that is drawn smaller than this share of a typical one pulls no harder for it.
const LEAST_SUM: f64 = 1.0 / 3.0;
/// The rows are dealt into blocks that fit the cache, and each takes some steps by itself.
const ROWS_PER_BLOCK: usize = 512;
const STEPS_PER_DEAL: usize = 20;
const PAIRS: [(usize, usize); 6] = [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)];

type Quartet = [usize; 4];

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct SquadMds {
    /// The steps of the descent; by default 1,000.
    steps: Option<NonZeroUsize>,
}

impl Method for SquadMds {
    fn check(&self, space: &Space, _: usize) -> Result<()> {
        ensure!(space.len() >= 4, "it needs at least 4 distinct rows");
        Ok(())
    }

    fn memory(&self, size: FitSize) -> f64 {
        size.scalable_start().max(F64_BYTES * size.rows * (8.0 + 5.0 * size.dims))
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (n, steps) = (space.len(), self.steps.map_or(DEFAULT_STEPS, usize::from));
        let (start, start_note) = initialization::scalable_pca(space, dims, run)?;
        // Nesterov's descent, in which `map` is the point that looks ahead.
        let (mut map, mut velocity) = (start.with_width(dims), Matrix::zeros(n, dims));
        let (mut order, mut rng) = (Vec::from_iter(0..n), run.rng(Stream::Fit));
        order.shuffle(&mut rng);
        let sum = |quartet: &Quartet| drawn(&map, dims, quartet).iter().sum();
        let mut sums: Vec<f64> = order.as_chunks().0.iter().map(sum).collect();
        let typical = median(&mut sums).filter(|&sum| sum > 0.0).unwrap_or(map.max_abs());
        map.scale(1.0 / typical);

        run.begin("squad_mds", steps);
        for first in (0..steps).step_by(STEPS_PER_DEAL) {
            order.shuffle(&mut rng);
            let blocks = order.chunks(n.div_ceil(n.div_ceil(ROWS_PER_BLOCK)).next_multiple_of(4));
            let rates = (first..steps.min(first + STEPS_PER_DEAL))
                .map(|step| geometric_decay(LEARNING_RATES, step as f64 / steps as f64));
            let moved = run.cores.map(blocks.clone().map(|rows| (rows, rng.random())), |(rows, seed)| {
                let mut state = [map.select_rows(rows), velocity.select_rows(rows)];
                descend(space, rows, &mut state, rates.clone(), &mut seeded_rng(seed, 0));
                state
            });
            for (rows, [places, speeds]) in blocks.zip(moved) {
                for (at, &row) in rows.iter().enumerate() {
                    map.row_mut(row).copy_from_slice(places.row(at));
                    velocity.row_mut(row).copy_from_slice(speeds.row(at));
                }
            }
            run.advance(rates.len());
        }

        let (mut products, mut squares, mut total, mut pairs) = (0.0, 0.0, 0.0, 0.0);
        for quartet in order.array_windows() {
            for (given, drawn) in given(space, quartet).into_iter().zip(drawn(&map, dims, quartet)) {
                (products, squares) = (products + given * drawn, squares + drawn * drawn);
                (total, pairs) = (total + given, pairs + 1.0);
            }
        }
        map.scale(products / squares);
        let stress = PointLoss::Stress {
            loss: Stress::Raw,
            unit: total / pairs,
            disparities: Vec::new(),
            n_local: None,
        };
        Ok(Fit::new(map.centred())
            .with_extension(Extension::Optimization(stress))
            .with_param("steps", steps)
            .with_note(start_note))
    }
}

/// Takes a step at each of the `rates` among some `rows` alone, whose positions and velocities are the `state`.
fn descend(
    space: &Space,
    rows: &[usize],
    state: &mut [Matrix; 2],
    rates: impl Iterator<Item = f64>,
    rng: &mut impl Rng,
) {
    let [map, velocity] = state;
    let (mut order, mut slopes) = (Vec::from_iter(0..rows.len()), Matrix::zeros(rows.len(), map.columns()));
    for rate in rates {
        order.shuffle(rng);
        let quartets: &[Quartet] = order.as_chunks().0;
        let distances = |quartet: &Quartet| given(space, &quartet.map(|at| rows[at]));
        // Most maps are flat, and loops of a known length are several times faster.
        match map.columns() {
            2 => quartets.iter().for_each(|rows| gradient(map, 2, rows, distances(rows), &mut slopes)),
            dims => vectorised(
                #[inline(always)]
                || {
                    for rows in quartets {
                        gradient(map, dims, rows, distances(rows), &mut slopes);
                    }
                },
            ),
        }
        for ((place, speed), slope) in
            map.values_mut().iter_mut().zip(velocity.values_mut()).zip(slopes.values_mut())
        {
            *speed = MOMENTUM * *speed - rate * *slope;
            *place += MOMENTUM * *speed - rate * std::mem::take(slope);
        }
    }
}

/// A quartet's six distances in the data.
fn given(space: &Space, rows: &Quartet) -> [f64; 6] {
    if space.is_euclidean() {
        drawn(space.values(), space.values().columns(), rows)
    } else {
        PAIRS.map(|(a, b)| space.distance(rows[a], rows[b]))
    }
}

#[inline(always)]
fn drawn(map: &Matrix, dims: usize, rows: &Quartet) -> [f64; 6] {
    let (mut distances, row) = ([0.0; 6], |at: usize| &map.values()[rows[at] * dims..][..dims]);
    for (distance, (a, b)) in distances.iter_mut().zip(PAIRS) {
        *distance = squared_distance(row(a), row(b)).sqrt();
    }
    distances
}

/// Adds the gradient of one quartet, whose distances in the data are `given`, to the `slopes`.
#[inline(always)]
fn gradient(map: &Matrix, dims: usize, rows: &Quartet, given: [f64; 6], slopes: &mut Matrix) {
    let drawn = drawn(map, dims, rows);
    let (given_sum, drawn_sum): (f64, f64) = (given.iter().sum(), drawn.iter().sum());
    if given_sum == 0.0 || drawn_sum == 0.0 {
        return;
    }
    let errors: [f64; 6] = std::array::from_fn(|pair| drawn[pair] / drawn_sum - given[pair] / given_sum);
    let through_sum = errors.iter().zip(drawn).map(|(error, drawn)| error * drawn).sum::<f64>() / drawn_sum;
    for (((a, b), error), drawn) in PAIRS.into_iter().zip(errors).zip(drawn).filter(|pair| pair.1 > 0.0) {
        let force = 2.0 * (error - through_sum) / (drawn_sum.max(LEAST_SUM) * drawn);
        for (own, other) in [(rows[a] * dims, rows[b] * dims), (rows[b] * dims, rows[a] * dims)] {
            let ends = map.values()[own..][..dims].iter().zip(&map.values()[other..][..dims]);
            for (slope, (own, other)) in slopes.values_mut()[own..][..dims].iter_mut().zip(ends) {
                *slope += force * (own - other);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_gradient, normal};

    #[test]
    fn the_gradient_is_the_slope_of_the_papers_loss() {
        let (data, quartets) = (normal(8, 5, 1), [[0, 1, 2, 3], [4, 5, 6, 7]]);
        let shares = |points: &Matrix, rows: &Quartet| {
            let own = drawn(points, points.columns(), rows);
            own.map(|one| one / own.iter().sum::<f64>())
        };
        let loss = |map: &Matrix| {
            let pairs =
                quartets.iter().flat_map(|rows| shares(map, rows).into_iter().zip(shares(&data, rows)));
            pairs.map(|(drawn, given)| (drawn - given).powi(2)).sum::<f64>()
        };
        let map = normal(8, 2, 2);
        let (space, mut slopes) = (Space::euclidean(data.clone()), Matrix::zeros(8, 2));
        quartets.iter().for_each(|rows| gradient(&map, 2, rows, given(&space, rows), &mut slopes));
        assert_gradient(loss, &map, loss(&map), &slopes);
    }
}
