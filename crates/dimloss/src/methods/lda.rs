//! Fisher's linear discriminants, solved among the principal axes so that D may exceed n.

use super::Fit;
use super::common::classes::{check_classes, labelled_rows, partly_labelled_note};
use super::common::linear::check_linear;
use super::info::{Method, MethodInfo};
use crate::error::{Result, ensure};
use crate::numeric::linalg::{eigen, outer, svd, view};
use crate::space::Space;
use crate::space::projection::Projection;
use crate::space::size::{F64_BYTES, FitSize};
use crate::transform::parametric::Inverse;
use crate::{Matrix, Run};
use faer::{Col, Mat, MatRef};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "lda",
    summary: "Projects on the directions that best separate the classes.",
    source: "Fisher 1936; Rao 1948",
    supervised: true,
    limits: "Needs coordinates and labels. Up to min(D, n − 1) dimensions, or classes − 1 with complete=false.",
    preserves: "the separation of classes",
    default_up_to: usize::MAX,
    paper: Some(|_| ":complete=false".into()),
    ..MethodInfo::projection::<Lda>()
};

/// The ridge on a singular within-class scatter, as a share of the data's mean variance.
const RIDGE: f64 = 0.01;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Lda {
    /// Whether the principal axes of what is left follow the discriminants.
    complete: bool,
}

impl Default for Lda {
    fn default() -> Self {
        Self { complete: true }
    }
}

impl Method for Lda {
    fn check(&self, space: &Space, dims: usize) -> Result<()> {
        let classes = check_classes(space)?;
        ensure!(
            self.complete || dims < classes,
            "{classes} classes give at most {} discriminants; complete=true adds more axes",
            classes - 1
        );
        check_linear(space, dims)
    }

    fn memory(&self, size: FitSize) -> f64 {
        // The whitened rows, and their residuals from the class means.
        size.principal() + 2.0 * F64_BYTES * size.rows * size.columns.min(size.rows)
    }

    fn fit(&self, all: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let space = labelled_rows(all)?;
        let (labels, principal) = (space.labels()?, space.principal(run)?);
        let (lengths, rank, classes) = (&principal.singular, principal.singular.len(), labels.sizes.len());
        // In whitened coordinates the total scatter is the identity, whatever the columns' units.
        let white = principal.whitened(space.values(), rank, run);
        let centroids = labels.centroids(&white);
        let residuals = Matrix::from_fn(space.len(), rank, |row, axis| {
            white[(row, axis)] - labels.of[row].map_or(0.0, |class| centroids[(class, axis)])
        });
        let mut within = outer(view(&residuals).transpose(), run);
        let singular = eigen(within.as_ref())?.0[rank - 1] < 1e-10;
        if singular {
            let ridge = RIDGE * lengths.iter().map(|length| length * length).sum::<f64>() / rank as f64;
            (0..rank).for_each(|axis| within[(axis, axis)] += (ridge / lengths[axis].powi(2)).min(1e4));
        }
        let (scatters, rotation) = eigen(within.as_ref())?;
        let whitening = Mat::from_fn(rank, rank, |row, axis| rotation[(row, axis)] / scatters[axis].sqrt());
        let between = Mat::from_fn(classes, rank, |class, axis| {
            centroids[(class, axis)] * (labels.sizes[class] as f64).sqrt()
        });
        let (separations, _, directions) = svd((between * &whitening).as_ref())?;
        let found = separations
            .iter()
            .take(classes - 1)
            .take_while(|&&value| value > 1e-8 * separations[0].max(1.0))
            .count();
        ensure!(found > 0, "the classes all have the same mean, so nothing discriminates them");
        let discriminants =
            &whitening * directions.subcols(0, found) * ((space.len() - classes) as f64).sqrt();

        // The discriminants and the completion are unwhitened separately, so that the discriminants' bytes
        // do not depend on `dims`.
        let (mut axes, completed) =
            (principal.unwhitened(discriminants.as_ref(), run), self.complete && found < rank);
        if completed && dims > found {
            let rest = principal.unwhitened(completion(discriminants.as_ref(), lengths)?.as_ref(), run);
            axes.resize_with(rest.nrows(), rank, |row, axis| rest[(row, axis - found)]);
        }
        let projection =
            Projection::new(principal.centering.clone(), axes.subcols(0, dims.min(axes.ncols())));
        let regularised = "the within-class scatter is singular and was regularised; the classes look further apart than new rows would";
        let shares = separation_shares(&separations[..found]);
        Ok(Fit::linear(projection, Inverse::None, all, run)
            .with_note(partly_labelled_note(INFO.id, space, all))
            .with_note(singular.then_some(regularised))
            .with_note(Some(discrimination(&shares)))
            .with_axis_diagnostic("separation_share", shares)
            .with_note_from(
                found + 1,
                completed.then(|| {
                    format!("the axes after the first {found} are the principal axes of what is left")
                }),
            ))
    }
}

/// Each discriminant's share of the variance between the classes, given the singular values.
fn separation_shares(separations: &[f64]) -> Vec<f64> {
    let total: f64 = separations.iter().map(|value| value * value).sum();
    separations.iter().map(|value| value * value / total).collect()
}

/// A note on how the separation of the classes is shared among the discriminants.
fn discrimination(separations: &[f64]) -> String {
    let shares: Vec<String> =
        separations.iter().take(5).map(|share| format!("{:.1}%", 100.0 * share)).collect();
    let more = if separations.len() > shares.len() { ", ..." } else { "" };
    format!(
        "axes that discriminate: {} (with {}{more} of the separation)",
        separations.len(),
        shares.join(", ")
    )
}

/// The principal axes of the directions at right angles to the discriminants. They get the scale of the
/// first discriminant, or less if they would then swamp the last one. `lengths` turn whitened coordinates
/// back into the data's.
fn completion(discriminants: MatRef<f64>, lengths: &[f64]) -> Result<Mat<f64>> {
    let (rank, found) = discriminants.shape();
    let directions = Mat::from_fn(rank, found, |row, axis| discriminants[(row, axis)] / lengths[row]);
    let basis = directions.qr().compute_Q();
    let left = Col::from_fn(rank, |row| lengths[row]).as_diagonal() * basis.subcols(found, rank - found);
    let (sizes, rest, _) = svd(left.as_ref())?;
    let scale = directions.col(0).norm_l2().min(discriminants.col(found - 1).norm_l2() / sizes[0]);
    Ok(Mat::from_fn(rank, rank - found, |row, axis| rest[(row, axis)] * sizes[axis] * scale))
}
