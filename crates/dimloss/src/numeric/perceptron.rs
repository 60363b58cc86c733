//! A fully connected network with a linear shortcut from its inputs to its outputs.

use super::linalg::dot;
use super::simd::vectorised;
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Perceptron {
    /// The number of inputs, of units in each hidden layer, and of outputs.
    widths: Vec<usize>,
    /// Layer by layer, each unit's weights and then its bias; last, the shortcut in the same form.
    pub weights: Vec<f64>,
}

/// A smooth rectifier (squareplus), and its derivative.
#[inline(always)]
fn activation(sum: f64) -> (f64, f64) {
    let root = (sum * sum + 1.0).sqrt();
    (0.5 * (sum + root - 1.0), 0.5 * (1.0 + sum / root))
}

/// What the forward pass keeps for the backward pass: each layer's inputs, with a column of ones, and
/// the derivatives of the hidden units' activations.
pub struct ForwardPass {
    inputs: Vec<Mat<f64>>,
    slopes: Vec<Mat<f64>>,
}

#[derive(Clone, Copy)]
struct Layer {
    /// The index of the layer's first weight.
    first: usize,
    /// The number of inputs, the bias included.
    inputs: usize,
    units: usize,
}

impl Perceptron {
    /// Random weights: of size `first_scale` in the first layer, and small in the last. The shortcut passes input i to output i.
    pub fn new(widths: Vec<usize>, first_scale: f64, rng: &mut ChaCha8Rng) -> Self {
        let (mut weights, last) = (Vec::new(), widths.len() - 2);
        for (layer, pair) in widths.windows(2).enumerate() {
            let size = match layer {
                0 => first_scale,
                _ if layer == last => 0.1 / (pair[0] as f64).sqrt(),
                _ => (2.0 / pair[0] as f64).sqrt(),
            };
            weights.extend((0..(pair[0] + 1) * pair[1]).map(|_| size * rng.sample::<f64, _>(StandardNormal)));
        }
        let (inputs, outputs) = (widths[0], widths[last + 1]);
        weights.extend(
            (0..outputs).flat_map(|unit| (0..=inputs).map(move |at| f64::from(at == unit && at < inputs))),
        );
        Self { widths, weights }
    }

    pub fn outputs(&self) -> usize {
        self.widths[self.widths.len() - 1]
    }

    /// Where each layer lies in `weights`. The shortcut comes last.
    fn layers(&self) -> Vec<Layer> {
        let shapes =
            self.widths.windows(2).map(|pair| (pair[0], pair[1])).chain([(self.widths[0], self.outputs())]);
        let placed = shapes.scan(0, |next, (inputs, units)| {
            *next += (inputs + 1) * units;
            Some(Layer { first: *next - (inputs + 1) * units, inputs: inputs + 1, units })
        });
        placed.collect()
    }

    fn matrix(&self, Layer { first, inputs, units }: Layer) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.weights[first..][..inputs * units], inputs, units)
    }

    pub fn apply(&self, row: &[f64]) -> Vec<f64> {
        let layers = self.layers();
        let through = |layer: usize, values: &[f64]| -> Vec<f64> {
            let Layer { first, inputs, units } = layers[layer];
            let unit = |weights: &[f64]| dot(&weights[..inputs - 1], values) + weights[inputs - 1];
            self.weights[first..].chunks(inputs).take(units).map(unit).collect()
        };
        let last = layers.len() - 2;
        let hidden = (0..last).fold(row.to_vec(), |values, layer| {
            through(layer, &values).into_iter().map(|sum| activation(sum).0).collect()
        });
        through(last, &hidden).iter().zip(through(last + 1, row)).map(|(a, b)| a + b).collect()
    }

    /// The outputs for a batch of rows.
    pub fn forward(&self, batch: MatRef<f64>) -> (Mat<f64>, ForwardPass) {
        let (layers, rows) = (self.layers(), batch.nrows());
        let mut first = Mat::ones(rows, batch.ncols() + 1);
        first.subcols_mut(0, batch.ncols()).copy_from(batch);
        let (mut trace, last) = (ForwardPass { inputs: vec![first], slopes: Vec::new() }, layers.len() - 2);
        for (at, &layer) in layers[..last].iter().enumerate() {
            let (mut values, mut slopes) = (Mat::ones(rows, layer.units + 1), Mat::zeros(rows, layer.units));
            matmul(&mut slopes, Accum::Replace, &trace.inputs[at], self.matrix(layer), 1.0, Par::Seq);
            vectorised(
                #[inline(always)]
                || {
                    for unit in 0..layer.units {
                        for (value, slope) in
                            values.col_as_slice_mut(unit).iter_mut().zip(slopes.col_as_slice_mut(unit))
                        {
                            (*value, *slope) = activation(*slope);
                        }
                    }
                },
            );
            trace.inputs.push(values);
            trace.slopes.push(slopes);
        }
        let mut outputs = Mat::zeros(rows, self.outputs());
        for (layer, input) in [(last, last), (last + 1, 0)] {
            matmul(&mut outputs, Accum::Add, &trace.inputs[input], self.matrix(layers[layer]), 1.0, Par::Seq);
        }
        (outputs, trace)
    }

    /// Backpropagates `errors`, the cost's gradient in the outputs. Writes the gradient in the weights, and
    /// returns the gradient in the inputs.
    pub fn backward(&self, trace: &ForwardPass, errors: MatRef<f64>, gradient: &mut [f64]) -> Mat<f64> {
        let layers = self.layers();
        let mut step_back = |layer: usize, input: usize, errors: MatRef<f64>| {
            let Layer { first, inputs, units } = layers[layer];
            let out =
                MatMut::from_column_major_slice_mut(&mut gradient[first..][..inputs * units], inputs, units);
            matmul(out, Accum::Replace, trace.inputs[input].transpose(), errors, 1.0, Par::Seq);
            errors * self.matrix(layers[layer]).subrows(0, inputs - 1).transpose()
        };
        let last = layers.len() - 2;
        let direct = step_back(last + 1, 0, errors);
        let mut earlier = step_back(last, last, errors);
        for layer in (0..last).rev() {
            faer::zip!(&mut earlier, &trace.slopes[layer])
                .for_each(|faer::unzip!(error, slope)| *error *= *slope);
            earlier = step_back(layer, layer, earlier.as_ref());
        }
        earlier + direct
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Matrix;
    use crate::numeric::linalg::view;
    use crate::testing::{assert_gradient, normal};

    #[test]
    fn the_backward_pass_gives_the_slopes_of_the_row_by_row_outputs() {
        let network = Perceptron::new(vec![3, 5, 4, 2], 1.0, &mut crate::exec::random::seeded_rng(1, 0));
        let (batch, mut gradient) = (normal(6, 3, 2), vec![0.0; network.weights.len()]);
        let cost = |network: &Perceptron, batch: &Matrix| {
            (0..6)
                .flat_map(|row| network.apply(batch.row(row)))
                .map(|output| output * output / 2.0)
                .sum::<f64>()
        };
        let (outputs, trace) = network.forward(view(&batch));
        let (value, slopes) =
            (outputs.squared_norm_l2() / 2.0, network.backward(&trace, outputs.as_ref(), &mut gradient));
        assert_gradient(
            |batch| cost(&network, batch),
            &batch,
            value,
            &Matrix::from_fn(6, 3, |i, j| slopes[(i, j)]),
        );
        let column = |values: &[f64]| Matrix::new(values.len(), 1, values.to_vec()).unwrap();
        let reweighted = |weights: &Matrix| {
            cost(&Perceptron { weights: weights.values().to_vec(), ..network.clone() }, &batch)
        };
        assert_gradient(reweighted, &column(&network.weights), value, &column(&gradient));
    }
}
