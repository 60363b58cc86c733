//! Linear maps that leave the origin where it is, and so suit the cosine metric.

use super::Fit;
use super::common::linear::check_linear;
use super::info::{Method, MethodInfo};
use crate::error::Result;
use crate::layout::initialization::jitter;
use crate::numeric::linalg::view;
use crate::space::Space;
use crate::space::principal::PrincipalAxes;
use crate::space::projection::{Centering, Projection};
use crate::space::size::{F64_BYTES, FitSize};
use crate::transform::parametric::{Inverse, Mapping, ParametricMap};
use crate::{Matrix, Run};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const SVD: MethodInfo = MethodInfo {
    id: "svd",
    summary: "PCA without centring, which keeps angles and so suits cosine search.",
    source: "Deerwester et al. 1990",
    preserves: "inner products",
    inverse: true,
    default_up_to: usize::MAX,
    for_directions: true,
    ..MethodInfo::projection::<TruncatedSvd>()
};

pub(super) const TRUNCATE: MethodInfo = MethodInfo {
    id: "truncate",
    summary: "Keeps the first columns, for embeddings that were trained to be cut.",
    source: "Kusupati et al. 2022",
    preserves: "the first columns",
    solver: "direct",
    cost: "n D",
    oriented: false,
    default_up_to: usize::MAX,
    for_directions: true,
    ..MethodInfo::projection::<Truncate>()
};

pub(super) const RANDOM: MethodInfo = MethodInfo {
    id: "random_projection",
    summary: "Projects on random normal axes, which keeps squared distances on average.",
    source: "Johnson & Lindenstrauss 1984",
    preserves: "distances",
    solver: "direct",
    cost: "n D d",
    nested: false,
    random: true,
    oriented: false,
    ..MethodInfo::projection::<RandomProjection>()
};

#[derive(Serialize, Deserialize, JsonSchema)]
struct TruncatedSvd {}

impl Method for TruncatedSvd {
    fn check(&self, space: &Space, dims: usize) -> Result<()> {
        check_linear(space, dims)
    }

    fn memory(&self, size: FitSize) -> f64 {
        size.principal()
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let points = space.values();
        let axes = PrincipalAxes::new(points, Centering::identity(points.columns()), dims, run)?;
        Ok(Fit::linear(axes.projection(dims), Inverse::Axes, space, run))
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Truncate {}

impl Method for Truncate {
    fn check(&self, space: &Space, dims: usize) -> Result<()> {
        check_linear(space, dims)
    }

    fn memory(&self, _: FitSize) -> f64 {
        0.0
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let centering = Centering::identity(space.values().columns());
        Ok(Fit::parametric(ParametricMap { centering, mapping: Mapping::Truncation(dims) }, space, run))
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct RandomProjection {}

impl Method for RandomProjection {
    fn check(&self, space: &Space, dims: usize) -> Result<()> {
        check_linear(space, dims)
    }

    fn memory(&self, size: FitSize) -> f64 {
        // The axes, by columns and by rows.
        2.0 * F64_BYTES * size.columns * size.dims
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let mut axes = Matrix::zeros(space.values().columns(), dims);
        jitter(&mut axes, &[1.0 / (dims as f64).sqrt()], run);
        let projection = Projection::new(Centering::identity(axes.rows()), view(&axes));
        Ok(Fit::linear(projection, Inverse::None, space, run))
    }
}
