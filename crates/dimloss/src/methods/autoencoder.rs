//! A deep bottleneck network, trained by Adam to rebuild its input.
//!
//! Hinton & Salakhutdinov start from stacked Boltzmann machines, so as to begin near a good solution.
//! Here each half has a linear shortcut instead, and the network starts as PCA.

use super::Fit;
use super::common::network::{Inputs, Training};
use super::info::{Method, MethodInfo};
use crate::error::Result;
use crate::exec::random::Stream;
use crate::numeric::linalg::view;
use crate::numeric::perceptron::Perceptron;
use crate::space::Space;
use crate::space::size::FitSize;
use crate::transform::autoencoder::EncoderDecoder;
use crate::transform::parametric::{Mapping, ParametricMap};
use crate::{Matrix, Run};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "autoencoder",
    summary: "Trains a network to pass each row through a narrow layer and rebuild it.",
    source: "Hinton & Salakhutdinov 2006",
    new_rows: "runs the encoder",
    limits: "Needs coordinates. Up to min(D, n − 1) dimensions. It sees the first 100 + d principal axes.",
    cost: "n D min(n, D), and a fixed number of steps",
    time: |_, d| 1e9 + 2e7 * d,
    ranges: Training::RANGES,
    ..MethodInfo::learnt::<Autoencoder>()
};

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Autoencoder {
    #[serde(flatten)]
    training: Training,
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
        self.training.memory(size)
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (Inputs { centering, axes, points }, mut rng) =
            (Inputs::of(space, dims, run)?, run.rng(Stream::Fit));
        let (inputs, dims) = (points.columns(), dims.min(points.columns()));
        let mut halves = [[inputs, dims], [dims, inputs]].map(|ends| self.training.network(ends, &mut rng));
        self.training.train(INFO.id, &mut halves, space.len(), &mut rng, run, |halves, rows, gradients| {
            backpropagate(halves, &points.select_rows(rows), gradients);
        });
        let [encoder, decoder] = halves;
        let mapping = Mapping::Autoencoder(EncoderDecoder { axes, encoder, decoder });
        Ok(Fit::parametric(ParametricMap { centering, mapping }, space, run))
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
