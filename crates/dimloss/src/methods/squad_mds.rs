//! Stochastic quartet MDS. Each step deals the rows into fours, and fits each four's six distances as shares of
//! their sum. So a step takes linear time, and all the rows are fitted at any size.
//!
//! The paper scales each step's gradient to a fixed spread. Here it is in units of a typical quartet, so that a map
//! which is already exact stays so. The loss is blind to scale, so the map is finally brought to the data's.

use super::Fit;
use super::info::{Method, MethodInfo};
use super::range::SearchRange;
use crate::error::{Result, ensure};
use crate::exec::random::Stream;
use crate::layout::initialization;
use crate::layout::losses::Stress;
use crate::numeric::geometric_decay;
use crate::numeric::linalg::squared_distance;
use crate::numeric::stats::median;
use crate::space::Space;
use crate::space::size::{F64_BYTES, FitSize};
use crate::transform::nonparametric::Extension;
use crate::transform::point_loss::PointLoss;
use crate::{Matrix, Run};
use rand::seq::SliceRandom;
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
    ..MethodInfo::descent::<SquadMds>()
};

const DEFAULT_STEPS: usize = 1000;
const MOMENTUM: f64 = 0.99;
/// The first and the last learning rate, in units of the square of a typical quartet's sum.
const LEARNING_RATES: [f64; 2] = [5e-4, 3e-5];
/// A quartet that is drawn smaller than this share of a typical one pulls no harder for it.
const LEAST_SUM: f64 = 1.0 / 3.0;
const QUARTETS_PER_BLOCK: usize = 256;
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
        size.scalable_start().max(F64_BYTES * size.rows * (8.0 + 4.0 * size.dims))
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (n, steps) = (space.len(), self.steps.map_or(DEFAULT_STEPS, usize::from));
        let (start, start_note) = initialization::scalable_pca(space, dims, run)?;
        // Nesterov's descent, in which `map` is the point that looks ahead.
        let (mut map, mut velocity) = (start.with_width(dims), Matrix::zeros(n, dims));
        let (mut order, mut rng) = (Vec::from_iter(0..n), run.rng(Stream::Fit));
        order.shuffle(&mut rng);
        let sum = |quartet: &Quartet| drawn(&map, quartet).iter().sum();
        let mut sums: Vec<f64> = order.as_chunks().0.iter().map(sum).collect();
        let typical = median(&mut sums).filter(|&sum| sum > 0.0).unwrap_or(map.max_abs());
        map.scale(1.0 / typical);

        run.begin("squad_mds", steps);
        for step in 0..steps {
            order.shuffle(&mut rng);
            let rate = geometric_decay(LEARNING_RATES, step as f64 / steps as f64);
            let blocks = order.as_chunks().0.chunks(QUARTETS_PER_BLOCK);
            let slopes = run.cores.map(blocks, |quartets| gradient(&map, quartets, &given(space, quartets)));
            for (&row, slopes) in order.iter().zip(slopes.iter().flat_map(|block| block.chunks(dims))) {
                for ((place, speed), slope) in
                    map.row_mut(row).iter_mut().zip(velocity.row_mut(row)).zip(slopes)
                {
                    *speed = MOMENTUM * *speed - rate * slope;
                    *place += MOMENTUM * *speed - rate * slope;
                }
            }
            run.advance(1);
        }

        let (mut products, mut squares, mut total, mut pairs) = (0.0, 0.0, 0.0, 0.0);
        for quartet in order.array_windows() {
            for (given, drawn) in given(space, &[*quartet]).into_iter().zip(drawn(&map, quartet)) {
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

/// Each quartet's six distances in the data.
fn given(space: &Space, quartets: &[Quartet]) -> Vec<f64> {
    let pairs: Vec<_> = quartets.iter().flat_map(|rows| PAIRS.map(|(a, b)| (rows[a], rows[b]))).collect();
    space.distances_of(&pairs, |&pair| pair)
}

fn drawn(map: &Matrix, rows: &Quartet) -> [f64; 6] {
    PAIRS.map(|(a, b)| squared_distance(map.row(rows[a]), map.row(rows[b])).sqrt())
}

/// The gradient at each row of the `quartets` in turn, whose distances in the data are `given`.
fn gradient(map: &Matrix, quartets: &[Quartet], given: &[f64]) -> Vec<f64> {
    let dims = map.columns();
    let mut slopes = vec![0.0; 4 * dims * quartets.len()];
    for ((rows, given), slopes) in quartets.iter().zip(given.chunks(6)).zip(slopes.chunks_mut(4 * dims)) {
        let drawn = drawn(map, rows);
        let (given_sum, drawn_sum): (f64, f64) = (given.iter().sum(), drawn.iter().sum());
        if given_sum == 0.0 || drawn_sum == 0.0 {
            continue;
        }
        let errors: [f64; 6] = std::array::from_fn(|pair| drawn[pair] / drawn_sum - given[pair] / given_sum);
        let through_sum =
            errors.iter().zip(drawn).map(|(error, drawn)| error * drawn).sum::<f64>() / drawn_sum;
        for (((a, b), error), drawn) in PAIRS.into_iter().zip(errors).zip(drawn).filter(|pair| pair.1 > 0.0) {
            let force = 2.0 * (error - through_sum) / (drawn_sum.max(LEAST_SUM) * drawn);
            for (axis, (own, other)) in map.row(rows[a]).iter().zip(map.row(rows[b])).enumerate() {
                slopes[a * dims + axis] += force * (own - other);
                slopes[b * dims + axis] -= force * (own - other);
            }
        }
    }
    slopes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_gradient, normal};

    #[test]
    fn the_gradient_is_the_slope_of_the_papers_loss() {
        let (data, quartets) = (normal(8, 5, 1), [[0, 1, 2, 3], [4, 5, 6, 7]]);
        let shares = |points: &Matrix, rows: &Quartet| {
            drawn(points, rows).map(|own| own / drawn(points, rows).iter().sum::<f64>())
        };
        let loss = |map: &Matrix| {
            let pairs =
                quartets.iter().flat_map(|rows| shares(map, rows).into_iter().zip(shares(&data, rows)));
            pairs.map(|(drawn, given)| (drawn - given).powi(2)).sum::<f64>()
        };
        let map = normal(8, 2, 2);
        let slopes = gradient(&map, &quartets, &given(&Space::euclidean(data.clone()), &quartets));
        assert_gradient(loss, &map, loss(&map), &Matrix::new(8, 2, slopes).unwrap());
    }
}
