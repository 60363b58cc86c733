//! The principal axes of a space, and classical scaling where it has only distances.

use super::Space;
use crate::numeric::eigen::{self, Spectrum};
use crate::numeric::linalg::{self, outer, product, project, view};
use crate::{Matrix, Result, Run};
use faer::Mat;
use std::sync::Arc;

/// Past this much work the small cross-product is decomposed instead of the table itself. That is
/// faster, and loses only axes under 1e-7 of the first.
const SVD_WORK: usize = 1_000_000_000;

pub(crate) struct Principal {
    /// The singular values of the centred table, falling, down to the last that is not rounding.
    pub singular: Vec<f64>,
    /// A unit axis in each column.
    pub axes: Mat<f64>,
}

impl Space {
    pub fn principal(&self, run: &Run) -> Result<Arc<Principal>> {
        let points = self.coordinates()?;
        let (n, width) = (points.rows(), points.columns());
        let short = n.min(width);
        let direct = n * width * short <= SVD_WORK;
        let copies = if direct { 4 } else { 1 + usize::from(width > n) };
        run.afford("the principal axes", 8.0 * (copies * n * width + 6 * short * short) as f64)?;
        self.cached(("principal", 0), 8 * width * short, run, || {
            let centred = points.centred();
            let table = view(&centred);
            let (mut singular, axes, floor) = if direct {
                let (singular, _, axes) = linalg::svd(table)?;
                (singular, axes, 1e-14)
            } else {
                let cross = outer(if width <= n { table.transpose() } else { table }, run);
                let (squares, mut axes) = linalg::eigen(cross.as_ref())?;
                let singular: Vec<f64> = squares.iter().map(|square| square.max(0.0).sqrt()).collect();
                if width > n {
                    axes = product(table.transpose(), axes.as_ref(), run);
                    axes.col_iter_mut().zip(&singular).for_each(|(mut axis, &length)| axis /= length);
                }
                (singular, axes, 1e-7)
            };
            singular.truncate(
                singular.iter().take(n - 1).take_while(|&&value| value > floor * singular[0]).count(),
            );
            Ok(Principal { axes: axes.subcols(0, singular.len()).to_owned(), singular })
        })
    }

    /// The first `dims` principal coordinates, or as many as there are.
    pub fn principal_coordinates(&self, dims: usize, run: &Run) -> Result<Matrix> {
        if !self.is_euclidean() {
            return Ok(classical_scaling(&*self.distances(run)?, dims, run)?.scaled(f64::sqrt));
        }
        let principal = self.principal(run)?;
        Ok(project(
            view(&self.values.centred()),
            principal.axes.as_ref(),
            dims.min(principal.singular.len()),
            run,
        ))
    }
}

/// The leading eigenpairs of the Gram matrix that `distances` would have if they were Euclidean.
pub(crate) fn classical_scaling(distances: &Matrix, dims: usize, run: &Run) -> Result<Spectrum> {
    kernel_axes(
        Matrix::from_fn(distances.rows(), distances.rows(), |i, j| -0.5 * distances[(i, j)].powi(2)),
        dims,
        run,
    )
}

/// The leading eigenpairs of a symmetric kernel matrix, once it is centred.
pub(crate) fn kernel_axes(mut kernel: Matrix, dims: usize, run: &Run) -> Result<Spectrum> {
    let (n, means) = (kernel.rows(), kernel.means());
    let overall = means.iter().sum::<f64>() / n as f64;
    run.cores.map(kernel.values_mut().chunks_mut(n).zip(&means), |(row, own)| {
        row.iter_mut().zip(&means).for_each(|(value, other)| *value = (*value + overall) - (own + other));
    });
    eigen::largest(&kernel, dims, run)
}
