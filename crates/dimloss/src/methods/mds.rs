//! Classical and metric multidimensional scaling.

use super::Fit;
use super::common::max_iter::MaxIter;
use super::common::stress::descend;
use super::info::{Method, MethodInfo};
use super::range::SearchRange;
use crate::Run;
use crate::error::Result;
use crate::layout::initialization;
use crate::layout::losses::Stress;
use crate::space::Space;
use crate::space::principal::kernel_axes;
use crate::space::size::FitSize;
use crate::transform::nonparametric::Kernel;
use crate::transform::parametric::Inverse;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const CLASSICAL: MethodInfo = MethodInfo {
    id: "mds_classical",
    summary: "Keeps the inner products that the distances imply. On Euclidean distances it is PCA.",
    source: "Torgerson 1952; Gower 1966",
    linear: true,
    preserves: "inner products",
    inverse: true,
    new_rows: "projects, or Nyström's formula without coordinates",
    limits: "Up to n − 1 dimensions. Its inverse needs coordinates.",
    fits_copies: true,
    ..MethodInfo::dense::<ClassicalMds>()
};

pub(super) const METRIC: MethodInfo = MethodInfo {
    id: "mds",
    summary: "Keeps all distances alike.",
    source: "Kruskal 1964; Takane, Young & de Leeuw 1977",
    default_up_to: 3_000,
    ranges: &[("squared", SearchRange::Boolean)],
    ..MethodInfo::descent::<MetricMds>()
};

#[derive(Serialize, Deserialize, JsonSchema)]
struct ClassicalMds {}

impl Method for ClassicalMds {
    fn memory(&self, size: FitSize) -> f64 {
        size.principal()
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        if space.is_euclidean() {
            return Ok(Fit::linear(space.principal_projection(dims, run)?, Inverse::Axes, space, run));
        }
        let kernel = space.distances(run)?.mapped(run, |distance| Kernel::ClassicalScaling.at(distance));
        Ok(Fit::from_kernel(Kernel::ClassicalScaling, kernel_axes(kernel, dims, run)?))
    }
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct MetricMds {
    /// Whether squared distances are compared (S-stress).
    squared: bool,
    #[serde(flatten)]
    limit: MaxIter,
}

impl Method for MetricMds {
    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let loss = if self.squared { Stress::Squared } else { Stress::Raw };
        Ok(descend(loss, &*space.distances(run)?, initialization::pca(space, dims, run)?, self.limit, run))
    }
}
