//! FastICA with the log cosh contrast and symmetric decorrelation. The sources have unit variance, and
//! come in order of the variance that they explain.

use super::Fit;
use super::common::linear::check_linear;
use super::info::{Method, MethodInfo};
use crate::error::Result;
use crate::layout::initialization::jitter;
use crate::numeric::linalg::{product, svd, to_matrix, view};
use crate::space::Space;
use crate::space::projection::Projection;
use crate::space::size::FitSize;
use crate::spec::params::Positive;
use crate::transform::parametric::Inverse;
use crate::{Matrix, Run};
use faer::{Mat, MatRef};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "ica",
    summary: "Turns the whitened principal axes until they are as independent as can be.",
    source: "Hyvärinen 1999",
    preserves: "variance, as independent sources",
    solver: "descent",
    inverse: true,
    nested: false,
    random: true,
    cost: "n D min(n, D), and n d² a step",
    time: |n, d| 3e3 * n * d,
    ..MethodInfo::projection::<Ica>()
};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Ica {
    /// The most iterations. Sources that are close to normal may never settle.
    max_iter: usize,
    /// It has converged once no axis turns by more than this, as 1 − cosine.
    tol: Positive,
}

impl Default for Ica {
    fn default() -> Self {
        Self { max_iter: 200, tol: Positive(1e-5) }
    }
}

impl Method for Ica {
    fn check(&self, space: &Space, dims: usize) -> Result<()> {
        check_linear(space, dims)
    }

    fn memory(&self, size: FitSize) -> f64 {
        size.principal()
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (root, principal) = ((space.len() as f64).sqrt(), space.principal(run)?);
        let (mut white, dims) = (principal.whitened(space.values(), dims, run), dims.min(principal.rank()));
        white.scale(root);
        // The principal axes themselves can be a saddle point, so the start is perturbed.
        let mut start = Matrix::from_fn(dims, dims, |row, axis| f64::from(row == axis));
        jitter(&mut start, &[0.3], run);
        let (mut unmixing, mut iterations, mut converged) = (nearest_rotation(view(&start))?, 0, false);
        while !converged && iterations < self.max_iter {
            let next = nearest_rotation(fixed_point(&white, unmixing.as_ref(), run).as_ref())?;
            converged = (0..dims)
                .all(|axis| 1.0 - (next.col(axis).transpose() * unmixing.col(axis)).abs() < self.tol.0);
            (unmixing, iterations) = (next, iterations + 1);
        }

        let loadings = |unmixing: &Mat<f64>| {
            Mat::from_fn(dims, dims, |row, axis| unmixing[(row, axis)] * principal.singular[row] / root)
        };
        let (mut order, sizes) = ((0..dims).collect::<Vec<_>>(), loadings(&unmixing));
        order.sort_by(|&a, &b| sizes.col(b).norm_l2().total_cmp(&sizes.col(a).norm_l2()));
        let unmixing = Mat::from_fn(dims, dims, |row, axis| unmixing[(row, order[axis])]);
        let mixing = to_matrix((principal.axes.subcols(0, dims) * loadings(&unmixing)).transpose());
        let axes = principal.unwhitened((unmixing * root).as_ref(), run);
        let projection = Projection::new(principal.centering.clone(), axes.as_ref());
        Ok(Fit::linear(projection, Inverse::Mixing(mixing), space, run)
            .with_iterations(iterations, converged))
    }
}

/// `Σ x·g(wᵀx) − w·Σ g′(wᵀx)` for each axis w, with g = tanh.
fn fixed_point(white: &Matrix, unmixing: MatRef<f64>, run: &Run) -> Mat<f64> {
    let mut sources = product(view(white), unmixing, run);
    let slopes = run.cores.map(sources.col_iter_mut(), |source| {
        let apply_tanh = |value: &mut f64| {
            *value = 1.0 - 2.0 / (1.0 + (2.0 * *value).exp());
            1.0 - *value * *value
        };
        source.iter_mut().map(apply_tanh).sum::<f64>()
    });
    let pulls = product(view(white).transpose(), sources.as_ref(), run);
    Mat::from_fn(unmixing.nrows(), unmixing.ncols(), |row, axis| {
        pulls[(row, axis)] - slopes[axis] * unmixing[(row, axis)]
    })
}

/// Symmetric decorrelation: the orthogonal matrix nearest to `matrix`.
fn nearest_rotation(matrix: MatRef<f64>) -> Result<Mat<f64>> {
    let (_, left, right) = svd(matrix)?;
    Ok(left * right.transpose())
}
