//! The components of a non-negative factorisation. A row's coordinates are its non-negative least-squares
//! weights on them.

use crate::Matrix;
use crate::numeric::linalg::dot;
use serde::{Deserialize, Serialize};

const MAX_SWEEPS: usize = 2000;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct NmfComponents {
    /// One component of unit length in each row.
    #[serde(rename = "parts")]
    pub components: Matrix,
    /// The components' inner products.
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

/// One round of coordinate descent on `½·wᵀ·gram·w − productsᵀ·w` for w ≥ 0. Returns twice a lower bound
/// on how much that fell.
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
