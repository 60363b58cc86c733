//! A trained bottleneck network, between a projection on principal axes and its inverse.

use crate::Matrix;
use crate::numeric::linalg::{dot, weighted_sum};
use crate::numeric::perceptron::Perceptron;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct EncoderDecoder {
    /// Orthonormal rows, on which the network's inputs are measured.
    pub axes: Matrix,
    pub encoder: Perceptron,
    pub decoder: Perceptron,
}

impl EncoderDecoder {
    pub fn dims(&self) -> usize {
        self.encoder.outputs()
    }

    pub fn transform(&self, row: &[f64], out: &mut [f64]) {
        let inputs: Vec<f64> = (0..self.axes.rows()).map(|axis| dot(self.axes.row(axis), row)).collect();
        out.copy_from_slice(&self.encoder.apply(&inputs));
    }

    pub fn inverse_transform(&self, place: &[f64], out: &mut [f64]) {
        weighted_sum(&self.axes, self.decoder.apply(place).into_iter().enumerate(), out);
    }
}
