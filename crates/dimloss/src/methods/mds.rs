//! Metric multidimensional scaling.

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
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "mds",
    summary: "Keeps all distances alike.",
    source: "Kruskal 1964; Takane, Young & de Leeuw 1977",
    default_up_to: 3_000,
    ranges: &[("squared", SearchRange::Boolean)],
    keeps_distances: true,
    ..MethodInfo::descent::<MetricMds>()
};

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
