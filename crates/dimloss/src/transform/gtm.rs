//! A generative topographic map: Gaussians whose centres are a smooth image of a grid.

use super::grid::Grid;
use crate::Matrix;
use crate::numeric::exponential::exp;
use crate::numeric::kmeans::argmin;
use crate::numeric::linalg::{squared_distance, weighted_sum};
use crate::numeric::simd::vectorised;
use serde::{Deserialize, Serialize};

/// The basis functions of a latent point: Gaussians centred on a grid, then the point's own coordinates,
/// then a constant.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct RbfBasis {
    #[serde(rename = "bumps")]
    pub rbf_centres: Matrix,
    pub width: f64,
}

impl RbfBasis {
    pub fn at(&self, place: &[f64]) -> Vec<f64> {
        let bump =
            |at: usize| (-0.5 * squared_distance(place, self.rbf_centres.row(at)) / self.width.powi(2)).exp();
        (0..self.rbf_centres.rows()).map(bump).chain(place.iter().copied()).chain([1.0]).collect()
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct GtmMixture {
    pub grid: Grid,
    pub basis: RbfBasis,
    /// One row for each basis function.
    pub weights: Matrix,
    /// Where each node of the grid lies in the data: the centre of its Gaussian.
    pub centres: Matrix,
    pub variance: f64,
}

/// Turns a row's squared distances to the centres into their responsibilities for it, and returns
/// the logarithm of the kernels' sum.
pub(crate) fn responsibilities(squares: &mut [f64], variance: f64) -> f64 {
    let (nearest, precision) = (squares[argmin(squares)], 0.5 / variance);
    vectorised(
        #[inline(always)]
        || {
            for square in squares.iter_mut() {
                let exponent = precision * (*square - nearest);
                *square = if exponent < 30.0 { exp(-exponent) } else { 0.0 };
            }
        },
    );
    let total: f64 = squares.iter().sum();
    squares.iter_mut().for_each(|weight| *weight *= 1.0 / total);
    total.ln() - precision * nearest
}

impl GtmMixture {
    /// The mean of the row's posterior over the grid.
    pub fn transform(&self, row: &[f64], out: &mut [f64]) {
        let mut shares: Vec<f64> =
            (0..self.grid.len()).map(|node| squared_distance(row, self.centres.row(node))).collect();
        responsibilities(&mut shares, self.variance);
        for (axis, out) in out.iter_mut().enumerate() {
            let held = shares.iter().enumerate().filter(|share| *share.1 > 0.0);
            let position: f64 = held.map(|(node, share)| share * self.grid.position(node, axis) as f64).sum();
            *out = 2.0 * position / (self.grid.sides[axis] - 1) as f64 - 1.0;
        }
    }

    pub fn inverse_transform(&self, place: &[f64], out: &mut [f64]) {
        weighted_sum(&self.weights, self.basis.at(place).into_iter().enumerate(), out);
    }
}
