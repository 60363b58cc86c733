//! SAMANN: a network that is trained to lower Sammon's stress, and so maps new rows too.
//!
//! Mao & Jain step after each pair, with sigmoid outputs. Here the outputs are linear, the network starts as PCA, and
//! a step takes all the pairs of a batch.

use super::Fit;
use super::common::linear::check_linear;
use super::common::network::{Inputs, Training};
use super::info::{Method, MethodInfo};
use crate::Matrix;
use crate::Run;
use crate::error::Result;
use crate::exec::random::Stream;
use crate::numeric::linalg::{squared_distance, to_matrix, view};
use crate::space::Space;
use crate::space::size::FitSize;
use crate::transform::parametric::{Mapping, ParametricMap};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "samann",
    summary: "Trains a network to keep the distances, short ones most, as Sammon's mapping does.",
    source: "Mao & Jain 1995",
    preserves: "distances, short ones most",
    inverse: false,
    new_rows: "runs the network",
    limits: "Needs coordinates. Up to min(D, n − 1) dimensions. It sees the first 100 + d principal axes.",
    cost: "n D min(n, D), and a fixed number of steps",
    time: |_, d| 6e8 + 4e7 * d,
    ranges: Training::RANGES,
    ..MethodInfo::learnt::<Samann>()
};

/// A shorter distance weighs as this one, in units of the data's deviation, so that no pair swamps a batch.
const LEAST_DISTANCE: f64 = 0.02;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Samann {
    #[serde(flatten)]
    training: Training,
}

impl Method for Samann {
    fn check(&self, space: &Space, dims: usize) -> Result<()> {
        check_linear(space, dims)
    }

    fn memory(&self, size: FitSize) -> f64 {
        self.training.memory(size)
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (Inputs { centering, axes, points }, mut rng) =
            (Inputs::of(space, dims, run)?, run.rng(Stream::Fit));
        let mut networks = [self.training.network([points.columns(), dims.min(points.columns())], &mut rng)];
        self.training.train(
            INFO.id,
            &mut networks,
            space.len(),
            &mut rng,
            run,
            |[network], rows, [gradient]| {
                let (map, pass) = network.forward(view(&points.select_rows(rows)));
                let distance = |i: usize, j: usize| {
                    squared_distance(space.values().row(rows[i]), space.values().row(rows[j])).sqrt()
                        / centering.unit
                };
                network.backward(&pass, view(&stress_slopes(&to_matrix(map.as_ref()), distance)), gradient);
            },
        );
        let [network] = networks;
        Ok(Fit::parametric(
            ParametricMap { centering, mapping: Mapping::Encoder { axes, network } },
            space,
            run,
        ))
    }
}

/// The slopes of `Σ (δ − ζ)²/2δ` in the `map`.
fn stress_slopes(map: &Matrix, distance: impl Fn(usize, usize) -> f64) -> Matrix {
    let mut slopes = Matrix::zeros(map.rows(), map.columns());
    for (i, j) in (0..map.rows()).flat_map(|i| (0..i).map(move |j| (i, j))) {
        let (wanted, found) = (distance(i, j), squared_distance(map.row(i), map.row(j)).sqrt());
        let force = (found - wanted) / (wanted.max(LEAST_DISTANCE) * found.max(1e-9));
        for axis in 0..map.columns() {
            let slope = force * (map[(i, axis)] - map[(j, axis)]);
            slopes[(i, axis)] += slope;
            slopes[(j, axis)] -= slope;
        }
    }
    slopes
}
