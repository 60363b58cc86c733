//! Principal component analysis.

use super::Fit;
use super::common::linear::check_linear;
use super::info::{Method, MethodInfo};
use crate::Run;
use crate::error::Result;
use crate::space::Space;
use crate::space::size::FitSize;
use crate::transform::parametric::Inverse;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "pca",
    summary: "Projects on the directions of greatest variance.",
    source: "Pearson 1901; Hotelling 1933",
    inverse: true,
    default_up_to: usize::MAX,
    paper: Some(|_| String::new()),
    ..MethodInfo::projection::<Pca>()
};

#[derive(Serialize, Deserialize, JsonSchema)]
struct Pca {}

impl Method for Pca {
    fn check(&self, space: &Space, dims: usize) -> Result<()> {
        check_linear(space, dims)
    }

    fn memory(&self, size: FitSize) -> f64 {
        size.principal()
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        Ok(Fit::linear(space.principal_projection(dims, run)?, Inverse::Axes, space, run))
    }
}
