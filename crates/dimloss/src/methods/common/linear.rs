//! Linear maps of the columns.

use crate::error::{Result, ensure};
use crate::methods::Fit;
use crate::numeric::linalg::{eigen, outer, view, weighted_sum};
use crate::space::Space;
use crate::space::principal::PrincipalAxes;
use crate::space::projection::Projection;
use crate::transform::parametric::Inverse;
use crate::{Matrix, Run};
use faer::{Mat, MatRef};

/// A linear combination of rows, as pairs of a row and its weight.
pub type RowCombination = Vec<(usize, f64)>;

/// Refuses more dimensions than a linear map of the columns can have.
pub fn check_linear(space: &Space, dims: usize) -> Result<()> {
    let width = space.coordinates()?.columns();
    ensure!(dims <= width, "a linear map of {width} columns has at most {width} dimensions, not {dims}");
    Ok(())
}

/// `Σ r·rᵀ` over the combinations r of the `features`' rows.
pub fn scatter(features: &Matrix, combinations: &[RowCombination], run: &Run) -> Mat<f64> {
    let mut total = Mat::zeros(features.columns(), features.columns());
    for some in combinations.chunks(4096) {
        let combine =
            |_: &mut (), at: usize, out: &mut [f64]| weighted_sum(features, some[at].iter().copied(), out);
        total += outer(
            view(&Matrix::by_rows(some.len(), features.columns(), run, || (), combine)).transpose(),
            run,
        );
    }
    total
}

/// The unit directions in rising order of a quadratic `cost`.
pub fn minimizing_directions(cost: MatRef<f64>) -> Result<Mat<f64>> {
    Ok(eigen(cost)?.1.reverse_cols().to_owned())
}

/// The fit that projects on the first `dims` of `axes`. They are given in whitened coordinates, and are
/// scaled to unit length in the table's columns.
pub fn linear_fit(
    principal: &PrincipalAxes,
    axes: MatRef<f64>,
    (space, dims): (&Space, usize),
    run: &Run,
) -> Fit {
    let mut axes = principal.unwhitened(axes, run);
    for mut axis in axes.col_iter_mut() {
        let length = axis.norm_l2();
        axis /= length;
    }
    let first = axes.subcols(0, dims.min(axes.ncols()));
    Fit::linear(Projection::new(principal.centering.clone(), first), Inverse::None, space, run)
}
