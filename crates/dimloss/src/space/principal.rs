//! The principal axes of a space, and classical scaling where it has only distances.

use super::Space;
use crate::numeric::eigen::{self, Spectrum};
use crate::numeric::linalg::{self, outer, product, view};
use crate::placement::formula::{Formula, Frame, Inverse};
use crate::placement::relative::Kernel;
use crate::{Matrix, Result, Run};
use faer::{Mat, MatRef};
use std::sync::Arc;

/// Past this much work the small cross-product is decomposed instead of the table itself. That is
/// faster, and loses only axes under 1e-7 of the first.
const SVD_WORK: usize = 1_000_000_000;

pub(crate) struct Principal {
    /// The table's singular values, falling, down to the last that is not rounding.
    pub singular: Vec<f64>,
    /// A unit axis in each column.
    pub axes: Mat<f64>,
    /// Where the axes meet.
    pub frame: Frame,
}

impl Principal {
    /// The most bytes that [`Self::new`] holds.
    pub fn memory(rows: f64, columns: f64) -> f64 {
        let short = rows.min(columns);
        let copies =
            if rows * columns * short <= SVD_WORK as f64 { 4.0 } else { 1.0 + f64::from(columns > rows) };
        8.0 * (copies * rows * columns + 6.0 * short * short)
    }

    /// At most `most` axes of the points, through the origin of `frame`.
    pub fn new(points: &Matrix, frame: Frame, most: usize, run: &Run) -> Result<Self> {
        let (n, width) = (points.rows(), points.columns());
        run.afford("the principal axes", Self::memory(n as f64, width as f64))?;
        let seen = frame.view(points, run);
        let table = view(&seen);
        let (mut singular, axes, floor) = if n * width * n.min(width) <= SVD_WORK {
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
        singular
            .truncate(singular.iter().take(most).take_while(|&&value| value > floor * singular[0]).count());
        Ok(Self { axes: axes.subcols(0, singular.len()).to_owned(), singular, frame })
    }

    pub fn rank(&self) -> usize {
        self.singular.len()
    }

    /// The projection on the first `dims` axes, or on as many as there are.
    pub fn projection(&self, dims: usize) -> Formula {
        Formula::projection(self.frame.clone(), self.axes.subcols(0, dims.min(self.rank())), Inverse::Axes)
    }

    /// The points' first `dims` coordinates, each axis of unit length.
    pub fn whitened(&self, points: &Matrix, dims: usize, run: &Run) -> Matrix {
        let mut white = self.projection(dims).place(points, run);
        crate::prepare::update(&mut white, |axis, value| value / self.singular[axis]);
        white
    }

    /// The axes, in the table's columns, that give the same values as `axes` in whitened coordinates.
    pub fn unwhitened(&self, axes: MatRef<f64>, run: &Run) -> Mat<f64> {
        let scaled =
            Mat::from_fn(axes.nrows(), axes.ncols(), |row, axis| axes[(row, axis)] / self.singular[row]);
        product(self.axes.subcols(0, axes.nrows()), scaled.as_ref(), run)
    }
}

impl Space {
    pub fn principal(&self, run: &Run) -> Result<Arc<Principal>> {
        let points = self.coordinates()?;
        let (n, width) = (points.rows(), points.columns());
        self.cached(("principal", 0), 8 * width * n.min(width), run, || {
            Principal::new(points, Frame::centred(points), n - 1, run)
        })
    }

    /// The first `dims` principal coordinates, or as many as there are.
    pub fn principal_coordinates(&self, dims: usize, run: &Run) -> Result<Matrix> {
        if !self.is_euclidean() {
            return classical_scaling(&*self.distances(run)?, dims, run);
        }
        Ok(self.principal(run)?.projection(dims).place(&self.values, run))
    }
}

/// The coordinates whose distances would be these, if they were Euclidean.
pub(crate) fn classical_scaling(distances: &Matrix, dims: usize, run: &Run) -> Result<Matrix> {
    let kernel = distances.mapped(run, |distance| Kernel::Scaling.at(distance));
    Ok(kernel_axes(kernel, dims, run)?.0.scaled(f64::sqrt))
}

/// The leading eigenpairs of a symmetric kernel matrix once it is centred, and its rows' means.
pub(crate) fn kernel_axes(mut kernel: Matrix, dims: usize, run: &Run) -> Result<(Spectrum, Vec<f64>)> {
    let (n, means) = (kernel.rows(), kernel.means());
    let overall = means.iter().sum::<f64>() / n as f64;
    run.cores.map(kernel.values_mut().chunks_mut(n).zip(&means), |(row, own)| {
        row.iter_mut().zip(&means).for_each(|(value, other)| *value = (*value + overall) - (own + other));
    });
    Ok((eigen::largest(&kernel, dims, run)?, means))
}
