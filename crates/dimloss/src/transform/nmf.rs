//! Non-negative parts, of which a row is placed at its best non-negative mix.

use crate::Matrix;
use crate::numeric::linalg::dot;
use serde::{Deserialize, Serialize};

const MAX_SWEEPS: usize = 2000;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct NmfComponents {
    /// One of unit length in each row.
    #[serde(rename = "parts")]
    pub components: Matrix,
    #[serde(rename = "overlaps")]
    gram: Matrix,
}

impl NmfComponents {
    pub fn new(components: Matrix) -> Self {
        let gram = Matrix::from_fn(components.rows(), components.rows(), |a, b| {
            dot(components.row(a), components.row(b))
        });
        Self { components, gram }
    }

    pub fn dims(&self) -> usize {
        self.components.rows()
    }

    pub fn transform(&self, row: &[f64], out: &mut [f64]) {
        let products: Vec<f64> =
            (0..self.dims()).map(|component| dot(row, self.components.row(component))).collect();
        let settled = 1e-16 * dot(&products, &products);
        out.fill(0.0);
        for _ in 0..MAX_SWEEPS {
            if sweep(&self.gram, &products, out) <= settled {
                break;
            }
        }
    }
}

/// One round of coordinate descent on `½·wᵀ·gram·w − matchesᵀ·w` for w ≥ 0. Returns twice the
/// least that it gained.
pub(crate) fn sweep(gram: &Matrix, products: &[f64], weights: &mut [f64]) -> f64 {
    let mut gain = 0.0;
    for component in (0..weights.len()).filter(|&component| gram[(component, component)] > 0.0) {
        let (own, old) = (gram[(component, component)], weights[component]);
        let explained: f64 = gram.row(component).iter().zip(&*weights).map(|(a, b)| a * b).sum();
        weights[component] = (old + (products[component] - explained) / own).max(0.0);
        gain += own * (weights[component] - old).powi(2);
    }
    gain
}
