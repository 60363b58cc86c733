//! The principal axes of a space, and classical scaling where it has only distances.

use super::Space;
use super::cache::CacheKey;
use super::projection::{Centering, Projection};
use crate::error::Result;
use crate::numeric::eigen::{self, Spectrum};
use crate::numeric::linalg::{self, outer, product, view};
use crate::{Matrix, Run};
use faer::{Mat, MatRef};
use std::sync::Arc;

const CROSS_PRODUCT: CacheKey<(Centering, Matrix)> = CacheKey::new();
const PRINCIPAL_AXES: CacheKey<PrincipalAxes> = CacheKey::new();

/// Past this many multiplications, the small cross-product is decomposed instead of the table itself. That
/// is faster, and loses only axes under 1e-7 of the first.
const SVD_WORK: usize = 1_000_000_000;
/// How many matrices of the table's size an SVD holds.
const SVD_TABLES: f64 = 4.0;
/// How many square matrices on the table's shorter side either decomposition holds.
const SQUARE_MATRICES: f64 = 6.0;

pub(crate) struct PrincipalAxes {
    /// The table's singular values, falling, down to the last that is not rounding.
    pub singular: Vec<f64>,
    /// A unit axis in each column.
    pub axes: Mat<f64>,
    /// Puts the origin where the axes meet.
    pub centering: Centering,
}

impl PrincipalAxes {
    /// The most bytes that [`Self::new`] holds.
    pub fn memory(rows: f64, columns: f64) -> f64 {
        let short = rows.min(columns);
        let by_svd = rows * columns * short <= SVD_WORK as f64;
        let tables = if by_svd { SVD_TABLES } else { 1.0 + f64::from(columns > rows) };
        size_of::<f64>() as f64 * (tables * rows * columns + SQUARE_MATRICES * short * short)
    }

    /// At most `max_axes` axes of the points, through the origin of `centering`.
    pub fn new(points: &Matrix, centering: Centering, max_axes: usize, run: &Run) -> Result<Self> {
        let (n, width) = (points.rows(), points.columns());
        run.afford("the principal axes", Self::memory(n as f64, width as f64))?;
        if n * width * n.min(width) <= SVD_WORK {
            let (singular, _, axes) = linalg::svd(view(&centering.apply(points, run)))?;
            return Ok(Self::truncated(1e-14, max_axes, (singular, axes), centering));
        }
        let centred = (width > n).then(|| centering.apply(points, run));
        let cross = centred
            .as_ref()
            .map_or_else(|| cross_product(points, &centering, run), |centred| outer(view(centred), run));
        let (squares, mut axes) = linalg::eigen(cross.as_ref())?;
        let singular: Vec<f64> = squares.iter().map(|square| square.max(0.0).sqrt()).collect();
        if let Some(centred) = centred {
            axes = product(view(&centred).transpose(), axes.as_ref(), run);
            axes.col_iter_mut().zip(&singular).for_each(|(mut axis, &length)| axis /= length);
        }
        Ok(Self::truncated(1e-7, max_axes, (singular, axes), centering))
    }

    /// Keeps at most `max_axes` axes, and only those whose singular value is above the share `floor` of
    /// the first.
    fn truncated(
        floor: f64,
        max_axes: usize,
        (mut singular, axes): (Vec<f64>, Mat<f64>),
        centering: Centering,
    ) -> Self {
        singular.truncate(
            singular.iter().take(max_axes).take_while(|&&value| value > floor * singular[0]).count(),
        );
        Self { axes: axes.subcols(0, singular.len()).to_owned(), singular, centering }
    }

    pub fn rank(&self) -> usize {
        self.singular.len()
    }

    /// The projection on the first `dims` axes, or on as many as there are.
    pub fn projection(&self, dims: usize) -> Projection {
        Projection::new(self.centering.clone(), self.axes.subcols(0, dims.min(self.rank())))
    }

    /// The points' first `dims` coordinates, each axis of unit length.
    pub fn whitened(&self, points: &Matrix, dims: usize, run: &Run) -> Matrix {
        let mut white = self.projection(dims).transform(points, run);
        white.update(|axis, value| value / self.singular[axis]);
        white
    }

    /// The axes, in the table's columns, that give the same values as `axes` in whitened coordinates.
    pub fn unwhitened(&self, axes: MatRef<f64>, run: &Run) -> Mat<f64> {
        let scaled =
            Mat::from_fn(axes.nrows(), axes.ncols(), |row, axis| axes[(row, axis)] / self.singular[row]);
        product(self.axes.subcols(0, axes.nrows()), scaled.as_ref(), run)
    }
}

/// `XᵀX` of the centred points, without a copy of them all.
fn cross_product(points: &Matrix, centering: &Centering, run: &Run) -> Mat<f64> {
    const ROWS: usize = 1024;
    let mut cross = Mat::zeros(points.columns(), points.columns());
    for first in (0..points.rows()).step_by(ROWS) {
        let centred = centering.apply_to_rows(points, first..points.rows().min(first + ROWS), run);
        linalg::add_outer(cross.as_mut(), view(&centred).transpose(), 1.0, run);
    }
    linalg::mirrored(cross)
}

impl Space {
    /// The projection on the first `dims` principal axes, or on as many as there are. For a table that is
    /// both long and wide only those axes are computed, and any under 1e-6 of the first are lost.
    pub fn principal_projection(&self, dims: usize, run: &Run) -> Result<Projection> {
        let points = self.coordinates()?;
        let (n, width) = (points.rows(), points.columns());
        if width <= eigen::DENSE_UP_TO || width > n || n * width * width <= SVD_WORK {
            return Ok(self.principal(run)?.projection(dims));
        }
        let (centering, cross) =
            &*self.cached((CROSS_PRODUCT, ()), size_of::<f64>() * width * width, run, || {
                run.afford("the principal axes", PrincipalAxes::memory(n as f64, width as f64))?;
                let centering = Centering::centred(points);
                let cross = linalg::to_matrix(cross_product(points, &centering, run).transpose());
                Ok((centering, cross))
            })?;
        let axes = eigen::largest(cross, dims.min(width), run)?.vectors;
        Ok(Projection::new(centering.clone(), view(&axes)))
    }

    /// All the principal axes of the centred points.
    pub fn principal(&self, run: &Run) -> Result<Arc<PrincipalAxes>> {
        let points = self.coordinates()?;
        let (n, width) = (points.rows(), points.columns());
        self.cached((PRINCIPAL_AXES, ()), size_of::<f64>() * width * n.min(width), run, || {
            PrincipalAxes::new(points, Centering::centred(points), n - 1, run)
        })
    }

    /// The first `dims` principal coordinates, or as many as there are.
    pub fn principal_coordinates(&self, dims: usize, run: &Run) -> Result<Matrix> {
        if !self.is_euclidean() {
            return classical_scaling(&*self.distances(run)?, dims, run);
        }
        Ok(self.principal_projection(dims, run)?.transform(&self.values, run))
    }
}

/// The kernel of classical scaling, `−δ²/2`.
#[inline(always)]
pub(crate) fn scaling_kernel(distance: f64) -> f64 {
    -0.5 * distance * distance
}

/// Classical MDS: the coordinates that would have these distances, if the distances were Euclidean.
pub(crate) fn classical_scaling(distances: &Matrix, dims: usize, run: &Run) -> Result<Matrix> {
    let kernel = distances.mapped(run, scaling_kernel);
    Ok(kernel_axes(kernel, dims, run)?.spectrum.scaled(f64::sqrt))
}

/// What kernel PCA finds.
pub(crate) struct KernelAxes {
    /// The leading eigenpairs of the double-centred kernel matrix.
    pub spectrum: Spectrum,
    /// The mean of each row before centring, which Nyström's formula needs.
    pub row_means: Vec<f64>,
    /// The sum of all the eigenvalues, the negative ones included.
    pub trace: f64,
}

/// Kernel PCA of a symmetric kernel matrix.
pub(crate) fn kernel_axes(mut kernel: Matrix, dims: usize, run: &Run) -> Result<KernelAxes> {
    let row_means = double_centre(&mut kernel, run);
    let trace = (0..kernel.rows()).map(|row| kernel[(row, row)]).sum();
    Ok(KernelAxes { spectrum: eigen::largest(&kernel, dims, run)?, row_means, trace })
}

/// Centres the rows and the columns of a symmetric matrix, and returns the means that its rows had.
pub(crate) fn double_centre(kernel: &mut Matrix, run: &Run) -> Vec<f64> {
    let n = kernel.rows();
    let means = run.cores.map(kernel.values().chunks(n), linalg::mean);
    let overall = means.iter().sum::<f64>() / n as f64;
    run.cores.map(kernel.values_mut().chunks_mut(n).zip(&means), |(row, own)| {
        row.iter_mut().zip(&means).for_each(|(value, other)| *value = (*value + overall) - (own + other));
    });
    means
}
