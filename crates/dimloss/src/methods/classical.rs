//! Classical scaling, which ecologists call principal coordinates analysis.
//!
//! An axis's share of the variance is its eigenvalue over the sum of all of them, the negative ones included.
//! That sum is the kernel's trace, so a share needs no full spectrum.

use super::Fit;
use super::info::{Method, MethodInfo};
use crate::error::Result;
use crate::numeric::{eigen, linalg};
use crate::space::Space;
use crate::space::principal::{KernelAxes, double_centre, scaling_kernel};
use crate::space::size::FitSize;
use crate::transform::nonparametric::Kernel;
use crate::transform::parametric::Inverse;
use crate::{Matrix, Run};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "mds_classical",
    aliases: &["pcoa"],
    summary: "Keeps the inner products that the distances imply. On Euclidean distances it is PCA.",
    source: "Torgerson 1952; Gower 1966",
    linear: true,
    preserves: "inner products",
    inverse: true,
    new_rows: "projects, or Nyström's formula without coordinates",
    limits: "Up to n − 1 dimensions. Its inverse needs coordinates.",
    default_up_to: usize::MAX,
    is_quick: true,
    for_dissimilarities: true,
    fits_copies: true,
    ..MethodInfo::dense::<ClassicalMds>()
};

/// The note gives the shares of this many axes, however many the map has, so that every cut has the same.
const NOTED_AXES: usize = 3;
/// The negative eigenvalues take the full spectrum, whose time grows as n³.
const FULL_SPECTRUM_UP_TO: usize = 2000;
/// An eigenvalue under this share of the variance is 0 but for the rounding of the distances.
const ROUNDING: f64 = 1e-8;

#[derive(Serialize, Deserialize, JsonSchema)]
struct ClassicalMds {}

impl Method for ClassicalMds {
    fn memory(&self, size: FitSize) -> f64 {
        size.principal()
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let n = space.len();
        if let Ok(points) = space.coordinates() {
            let fit = Fit::linear(space.principal_projection(dims, run)?, Inverse::Axes, space, run);
            let total = sum_of_squares(points);
            let variance_shares =
                fit.coordinates.mean_squares().iter().map(|square| n as f64 * square / total).collect();
            return Ok(fit
                .with_axis_diagnostic("variance_share", variance_shares)
                .with_diagnostic("eigenvalue_sum", total));
        }
        let mut kernel = space.distances(run)?.mapped(run, scaling_kernel);
        let row_means = double_centre(&mut kernel, run);
        let total: f64 = (0..n).map(|row| kernel[(row, row)]).sum();
        let is_ordinated = space.geometry().is_ordinated();
        let mut spectrum =
            eigen::largest(&kernel, if is_ordinated { dims.max(NOTED_AXES) } else { dims }, run)?;
        let variance_shares: Vec<f64> = spectrum.values.iter().map(|value| value / total).collect();
        spectrum.values.truncate(dims);
        let summary = is_ordinated.then(|| shares_note(&variance_shares, n));
        let fit =
            Fit::from_kernel(Kernel::ClassicalScaling, KernelAxes { spectrum, row_means, trace: total })
                .with_axis_diagnostic("variance_share", variance_shares)
                .with_note(summary);
        if is_ordinated { with_negative_eigenvalues(fit, kernel, total) } else { Ok(fit) }
    }
}

/// The sum of the points' squared distances from their mean.
fn sum_of_squares(points: &Matrix) -> f64 {
    let means = points.means();
    (0..points.rows()).map(|row| linalg::squared_distance(points.row(row), &means)).sum()
}

fn shares_note(shares: &[f64], rows: usize) -> String {
    let axes = shares
        .iter()
        .take(NOTED_AXES)
        .zip(1..)
        .map(|(share, axis)| format!("axis {axis}, {:.1}%", 100.0 * share));
    format!(
        "variance explained among {rows} rows, out of the sum of all eigenvalues: {}",
        Vec::from_iter(axes).join("; ")
    )
}

/// Records the part of the distances that no Euclidean map can show.
fn with_negative_eigenvalues(fit: Fit, kernel: Matrix, total: f64) -> Result<Fit> {
    if kernel.rows() > FULL_SPECTRUM_UP_TO {
        return Ok(fit.with_note(Some(format!(
            "negative eigenvalues are not sought past {FULL_SPECTRUM_UP_TO} rows"
        ))));
    }
    let mut negative = linalg::eigenvalues(kernel)?;
    negative.retain(|&value| value < -ROUNDING * total);
    let (count, sum) = (negative.len(), negative.iter().fold(0.0, |sum, value| sum + value));
    let note = negative.first().map(|lowest| {
        format!(
            "negative eigenvalues, since the distances are not Euclidean: {count}, which add up to {:.1}% of the \
             variance (the lowest, {:.1}%); no correction was made",
            100.0 * sum / total,
            100.0 * lowest / total
        )
    });
    Ok(fit
        .with_diagnostic("negative_eigenvalues", count as f64)
        .with_diagnostic("negative_eigenvalue_sum", sum)
        .with_diagnostic("lowest_eigenvalue", negative.first().copied().unwrap_or(0.0))
        .with_note(note))
}
