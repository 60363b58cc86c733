//! Partial least squares on the indicators of the classes, by the kernel algorithm (Dayal & MacGregor 1997).
//!
//! The columns are centred and not scaled, as by scikit-learn's `PLSRegression(scale=False)`.

use super::Fit;
use super::common::classes::{check_classes, labelled_rows, partly_labelled_note};
use super::common::linear::check_linear;
use super::info::{Method, MethodInfo};
use crate::Run;
use crate::error::{Result, ensure};
use crate::numeric::linalg::svd;
use crate::space::Space;
use crate::space::projection::Projection;
use crate::space::size::{F64_BYTES, FitSize};
use crate::transform::parametric::Inverse;
use faer::{Col, Mat};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "pls",
    summary: "Projects on the directions that covary most with the classes (PLS-DA).",
    source: "Wold, Sjöström & Eriksson 2001",
    supervised: true,
    limits: "Needs coordinates and labels. Up to min(D, n − 1) dimensions.",
    preserves: "covariance with the classes",
    ..MethodInfo::projection::<Pls>()
};

/// Covariance below this share of the first axis's is rounding.
const ROUNDING: f64 = 1e-10;

#[derive(Serialize, Deserialize, JsonSchema)]
struct Pls {}

impl Method for Pls {
    fn check(&self, space: &Space, dims: usize) -> Result<()> {
        check_classes(space)?;
        check_linear(space, dims)
    }

    fn memory(&self, size: FitSize) -> f64 {
        size.principal() + F64_BYTES * size.rows * size.columns.min(size.rows)
    }

    fn fit(&self, all: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let space = labelled_rows(all)?;
        let (labels, principal) = (space.labels()?, space.principal(run)?);
        // On the principal axes the scatter is diagonal.
        let (rank, lengths) = (
            principal.rank(),
            Vec::from_iter(principal.singular.iter().map(|length| length / principal.singular[0])),
        );
        let centroids = labels.centroids(&principal.whitened(space.values(), rank, run));
        let mut cross = Mat::from_fn(rank, labels.sizes.len(), |axis, class| {
            lengths[axis] * centroids[(class, axis)] * labels.sizes[class] as f64
        });
        let floor = ROUNDING * cross.norm_l2().max(1e-3);
        let mut found: Vec<(Col<f64>, Col<f64>)> = Vec::new();
        while found.len() < dims.min(rank) && cross.norm_l2() > floor {
            let weights = svd(cross.as_ref())?.1.col(0).to_owned();
            let undeflated = |rest: Col<f64>, (rotation, loading): &(Col<f64>, Col<f64>)| {
                rest - rotation * (loading.transpose() * &weights)
            };
            let rotation = found.iter().fold(weights.clone(), undeflated);
            let scattered = Col::from_fn(rank, |axis| lengths[axis].powi(2) * rotation[axis]);
            let loading = &scattered / (rotation.transpose() * &scattered);
            cross -= &loading * (rotation.transpose() * &cross);
            found.push((rotation, loading));
        }
        ensure!(!found.is_empty(), "the classes all have the same mean, so nothing covaries with them");
        // One axis at a time, so that its bytes do not depend on `dims`.
        let axes = Vec::from_iter(found.iter().map(|(rotation, _)| &principal.axes * rotation));
        let axes = Mat::from_fn(principal.axes.nrows(), axes.len(), |column, axis| axes[axis][column]);
        Ok(Fit::linear(Projection::new(principal.centering.clone(), axes.as_ref()), Inverse::None, all, run)
            .with_note(partly_labelled_note(INFO.id, space, all)))
    }
}
