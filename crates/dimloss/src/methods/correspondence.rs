//! Correspondence analysis: the principal axes of the rows' profiles under the chi-squared distance. The map holds
//! the rows' principal coordinates.

use super::Fit;
use super::info::{Method, MethodInfo};
use crate::error::{Result, ensure};
use crate::numeric::linalg::dot;
use crate::space::principal::PrincipalAxes;
use crate::space::projection::Centering;
use crate::space::size::{F64_BYTES, FitSize};
use crate::space::{Geometry, Space};
use crate::transform::parametric::{Mapping, ParametricMap};
use crate::{Matrix, Run};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "correspondence",
    summary: "Maps the rows of a table of counts by their proportions, in which rare columns weigh more.",
    source: "Benzécri 1973; Greenacre 1984",
    linear: false,
    preserves: "chi-squared distances",
    new_rows: "projects its profile",
    limits: "Up to min(D, n) − 1 dimensions. Needs coordinates that are counts or other amounts, with none negative.",
    needs_coordinates: false,
    ..MethodInfo::projection::<Correspondence>()
};

/// A singular value is a correlation, so one below this is rounding.
const ROUNDING: f64 = 1e-12;

#[derive(Serialize, Deserialize, JsonSchema)]
struct Correspondence {}

impl Method for Correspondence {
    fn check(&self, space: &Space, dims: usize) -> Result<()> {
        // Bray-Curtis and the like are measured on the counts themselves, which are still at hand.
        if matches!(space.geometry(), Geometry::Precomputed | Geometry::Gower) {
            space.coordinates()?;
        }
        let values = space.values();
        ensure!(
            values.values().iter().all(|&value| value >= 0.0),
            "it needs counts, and the table has negative numbers"
        );
        let columns = values.columns();
        ensure!(dims <= columns, "a table of {columns} columns has at most {} axes, not {dims}", columns - 1);
        Ok(())
    }

    fn memory(&self, size: FitSize) -> f64 {
        PrincipalAxes::memory(size.rows, size.columns) + F64_BYTES * size.rows * size.columns
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (counts, n, columns) = (space.values(), space.len(), space.values().columns());
        let row_sums = Vec::from_iter((0..n).map(|row| counts.row(row).iter().sum::<f64>()));
        let total: f64 = row_sums.iter().sum();
        let masses = Vec::from_iter(counts.means().iter().map(|mean| (mean * n as f64 / total).max(0.0)));
        let weights =
            Vec::from_iter(masses.iter().map(|&mass| if mass > 1e-14 { 1.0 / mass.sqrt() } else { 0.0 }));
        let residuals = Matrix::from_fn(n, columns, |row, column| match row_sums[row] {
            0.0 => 0.0,
            sum => (counts[(row, column)] / sum - masses[column]) * weights[column] * (sum / total).sqrt(),
        });
        ensure!(residuals.max_abs() > ROUNDING, "every row has the same proportions");
        let PrincipalAxes { mut singular, axes, centering } =
            PrincipalAxes::new(&residuals, Centering::identity(columns), n - 1, run)?;
        singular.retain(|&value| value > ROUNDING);
        // The mean profile is at right angles to every axis, so profiles need no centring.
        let axes = Matrix::from_fn(dims.min(singular.len()), columns, |axis, column| {
            axes[(column, axis)] * weights[column]
        });
        let empty = row_sums.iter().filter(|&&sum| sum == 0.0).count();
        Ok(Fit::parametric(ParametricMap { centering, mapping: Mapping::Profiles { axes } }, space, run)
            .with_diagnostic("total_inertia", dot(&singular, &singular))
            .with_axis_diagnostic("eigenvalue", singular.iter().map(|value| value * value).collect())
            .with_note(
                (empty > 0)
                    .then(|| format!("rows of zeros have no proportions, and lie at the origin: {empty}")),
            ))
    }
}
