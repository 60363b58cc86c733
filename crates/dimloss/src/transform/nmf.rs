//! Non-negative parts, of which a row is placed at its best non-negative mix.

use crate::Matrix;
use crate::numeric::linalg::dot;
use serde::{Deserialize, Serialize};

const MAX_SWEEPS: usize = 2000;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Parts {
    /// One of unit length in each row.
    pub parts: Matrix,
    overlaps: Matrix,
}

impl Parts {
    pub fn new(parts: Matrix) -> Self {
        let overlaps = Matrix::from_fn(parts.rows(), parts.rows(), |a, b| dot(parts.row(a), parts.row(b)));
        Self { parts, overlaps }
    }

    pub fn dims(&self) -> usize {
        self.parts.rows()
    }

    pub fn transform(&self, row: &[f64], out: &mut [f64]) {
        let matches: Vec<f64> = (0..self.dims()).map(|part| dot(row, self.parts.row(part))).collect();
        let settled = 1e-16 * dot(&matches, &matches);
        out.fill(0.0);
        for _ in 0..MAX_SWEEPS {
            if sweep(&self.overlaps, &matches, out) <= settled {
                break;
            }
        }
    }
}

/// One round of coordinate descent on `½·wᵀ·overlaps·w − matchesᵀ·w` for w ≥ 0. Returns twice the
/// least that it gained.
pub(crate) fn sweep(overlaps: &Matrix, matches: &[f64], weights: &mut [f64]) -> f64 {
    let mut gain = 0.0;
    for part in (0..weights.len()).filter(|&part| overlaps[(part, part)] > 0.0) {
        let (own, old) = (overlaps[(part, part)], weights[part]);
        let explained: f64 = overlaps.row(part).iter().zip(&*weights).map(|(a, b)| a * b).sum();
        weights[part] = (old + (matches[part] - explained) / own).max(0.0);
        gain += own * (weights[part] - old).powi(2);
    }
    gain
}
