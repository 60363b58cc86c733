//! Trains networks on a table's principal coordinates, by Adam.

use crate::error::Result;
use crate::methods::range::SearchRange;
use crate::numeric::adam::Adam;
use crate::numeric::linalg::to_matrix;
use crate::numeric::perceptron::Perceptron;
use crate::space::Space;
use crate::space::projection::Centering;
use crate::space::size::FitSize;
use crate::spec::params::Positive;
use crate::{Matrix, Run};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::num::{NonZeroU16, NonZeroU32};

/// The network sees this many more principal axes than the map has.
const SPARE_AXES: usize = 100;
const BATCH_SIZE: usize = 64;
/// The size of the first layers' weights, which sets how sharply they can bend data of unit variance.
const INITIAL_GAIN: f64 = 3.0;
const WARM_UP_STEPS: f64 = 100.0;
/// For the square of the widest layer: the weights, their gradients and Adam's moments.
const BYTES_PER_WEIGHT: f64 = 64.0;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Training {
    /// The units in each of the two hidden layers between the rows and the map.
    width: NonZeroU16,
    /// How many batches of 64 rows it learns from.
    steps: NonZeroU32,
    /// Adam's rate at the start; it falls to 0.
    learning_rate: Positive,
}

impl Default for Training {
    fn default() -> Self {
        Self {
            width: const { NonZeroU16::new(48).unwrap() },
            steps: const { NonZeroU32::new(3000).unwrap() },
            learning_rate: Positive(0.01),
        }
    }
}

/// What a network sees: the rows on their leading principal `axes`, with a total variance of 1.
pub struct Inputs {
    pub centering: Centering,
    pub axes: Matrix,
    pub points: Matrix,
}

impl Inputs {
    pub fn of(space: &Space, dims: usize, run: &Run) -> Result<Self> {
        let (principal, centering) = (space.principal(run)?, Centering::standard(space.values(), run));
        let mut points = space.principal_coordinates(dims + SPARE_AXES, run)?;
        points.scale(1.0 / centering.unit);
        Ok(Self {
            centering,
            axes: to_matrix(principal.axes.subcols(0, points.columns()).transpose()),
            points,
        })
    }
}

impl Training {
    pub const RANGES: &[(&str, SearchRange)] =
        &[("width", SearchRange::Integer(16.0, 128.0)), ("learning_rate", SearchRange::Log(1e-3, 0.03))];

    pub fn memory(&self, size: FitSize) -> f64 {
        let width = f64::from(self.width.get()) + size.dims + SPARE_AXES as f64;
        size.principal() + BYTES_PER_WEIGHT * width * width
    }

    /// A network with these numbers of inputs and outputs, which starts by passing on its first inputs.
    pub fn network(&self, [inputs, outputs]: [usize; 2], rng: &mut ChaCha8Rng) -> Perceptron {
        let width = usize::from(self.width.get());
        Perceptron::new(vec![inputs, width, width, outputs], INITIAL_GAIN, rng)
    }

    /// `backpropagate` writes the gradient of each network on a batch, drawn from this many `rows`.
    pub fn train<const N: usize>(
        &self,
        stage: &str,
        networks: &mut [Perceptron; N],
        rows: usize,
        rng: &mut ChaCha8Rng,
        run: &Run,
        backpropagate: impl Fn(&[Perceptron; N], &[usize], &mut [Vec<f64>; N]),
    ) {
        let mut gradients = networks.each_ref().map(|network| vec![0.0; network.weights.len()]);
        let (mut adams, steps) =
            (networks.each_ref().map(|network| Adam::new(network.weights.len())), self.steps.get());
        run.begin(stage, steps as usize);
        for step in 0..steps {
            backpropagate(networks, &[(); BATCH_SIZE].map(|()| rng.random_range(0..rows)), &mut gradients);
            let rate = self.learning_rate.0
                * (f64::from(step + 1) / WARM_UP_STEPS).min(1.0)
                * (1.0 - f64::from(step) / f64::from(steps));
            for ((network, gradient), adam) in networks.iter_mut().zip(&mut gradients).zip(&mut adams) {
                adam.precondition(gradient);
                network.weights.iter_mut().zip(gradient).for_each(|(weight, step)| *weight -= rate * *step);
            }
            run.advance(1);
        }
    }
}
