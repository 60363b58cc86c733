//! A deep bottleneck network, trained by Adam to rebuild its input.
//!
//! Hinton & Salakhutdinov start from stacked Boltzmann machines, so as to begin near a good solution.
//! Here each half has a linear shortcut instead, and the network starts as PCA.

use super::Fit;
use super::info::{Method, MethodInfo};
use super::range::SearchRange;
use crate::error::Result;
use crate::exec::random::Stream;
use crate::numeric::adam::Adam;
use crate::numeric::linalg::{to_matrix, view};
use crate::numeric::perceptron::Perceptron;
use crate::space::Space;
use crate::space::projection::Centering;
use crate::space::size::FitSize;
use crate::spec::params::Positive;
use crate::transform::autoencoder::EncoderDecoder;
use crate::transform::parametric::{Mapping, ParametricMap};
use crate::{Matrix, Run};
use rand::RngExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::num::{NonZeroU16, NonZeroU32};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "autoencoder",
    summary: "Trains a network to pass each row through a narrow layer and rebuild it.",
    source: "Hinton & Salakhutdinov 2006",
    new_rows: "runs the encoder",
    limits: "Needs coordinates. Up to min(D, n − 1) dimensions. It sees the first 100 + d principal axes.",
    cost: "n D min(n, D), and a fixed number of steps",
    time: |_, d| 1e9 + 2e7 * d,
    ranges: &[("width", SearchRange::Integer(16.0, 128.0)), ("learning_rate", SearchRange::Log(1e-3, 0.03))],
    ..MethodInfo::learnt::<Autoencoder>()
};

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
struct Autoencoder {
    /// The units in each of the two hidden layers on either side of the bottleneck.
    width: NonZeroU16,
    /// How many batches of 64 rows it learns from.
    steps: NonZeroU32,
    /// Adam's rate at the start; it falls to 0.
    learning_rate: Positive,
}

impl Default for Autoencoder {
    fn default() -> Self {
        Self {
            width: const { NonZeroU16::new(48).unwrap() },
            steps: const { NonZeroU32::new(3000).unwrap() },
            learning_rate: Positive(0.01),
        }
    }
}

impl Method for Autoencoder {
    fn check(&self, space: &Space, dims: usize) -> Result<()> {
        crate::error::ensure!(
            dims <= space.coordinates()?.columns(),
            "a bottleneck cannot be wider than the data"
        );
        Ok(())
    }

    fn memory(&self, size: FitSize) -> f64 {
        let width = f64::from(self.width.get()) + size.dims + SPARE_AXES as f64;
        size.principal() + BYTES_PER_WEIGHT * width * width
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (principal, centering) = (space.principal(run)?, Centering::standard(space.values(), run));
        let mut points = space.principal_coordinates(dims + SPARE_AXES, run)?;
        points.scale(1.0 / centering.unit);
        let (inputs, width, mut rng) =
            (points.columns(), usize::from(self.width.get()), run.rng(Stream::Fit));
        let dims = dims.min(inputs);
        let mut halves = [[inputs, dims], [dims, inputs]]
            .map(|[from, to]| Perceptron::new(vec![from, width, width, to], INITIAL_GAIN, &mut rng));
        let mut gradients = halves.each_ref().map(|half| vec![0.0; half.weights.len()]);
        let (mut adams, steps) =
            (halves.each_ref().map(|half| Adam::new(half.weights.len())), self.steps.get());
        run.begin("autoencoder", steps as usize);
        for step in 0..steps {
            let batch = points.select_rows(&[(); BATCH_SIZE].map(|()| rng.random_range(0..points.rows())));
            backpropagate(&halves, &batch, &mut gradients);
            let rate = self.learning_rate.0
                * (f64::from(step + 1) / WARM_UP_STEPS).min(1.0)
                * (1.0 - f64::from(step) / f64::from(steps));
            for ((half, gradient), adam) in halves.iter_mut().zip(&mut gradients).zip(&mut adams) {
                adam.precondition(gradient);
                half.weights.iter_mut().zip(gradient).for_each(|(weight, step)| *weight -= rate * *step);
            }
            run.advance(1);
        }
        let ([encoder, decoder], axes) = (halves, to_matrix(principal.axes.subcols(0, inputs).transpose()));
        Ok(Fit::parametric(
            ParametricMap {
                centering,
                mapping: Mapping::Autoencoder(EncoderDecoder { axes, encoder, decoder }),
            },
            space,
            run,
        ))
    }
}

/// The gradient of half the squared error of a batch, in the weights of the encoder and of the decoder.
fn backpropagate(
    [encoder, decoder]: &[Perceptron; 2],
    batch: &Matrix,
    [inward, outward]: &mut [Vec<f64>; 2],
) {
    let (codes, encoding) = encoder.forward(view(batch));
    let (rebuilt, decoding) = decoder.forward(codes.as_ref());
    let slopes = decoder.backward(&decoding, (rebuilt - view(batch)).as_ref(), outward);
    encoder.backward(&encoding, slopes.as_ref(), inward);
}
