//! Classical scaling of path lengths in the neighbour graph.

use super::Fit;
use super::common::neighbors::{NeighborParams, paper_neighbors};
use super::info::{Method, MethodInfo};
use super::range::NEIGHBORS;
use crate::Run;
use crate::error::Result;
use crate::space::Space;
use crate::space::principal::kernel_axes;
use crate::transform::nonparametric::Kernel;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "isomap",
    summary: "Keeps the lengths of paths through the neighbour graph.",
    source: "Tenenbaum, de Silva & Langford 2000",
    preserves: "path lengths",
    cost: "n² (k + log n + d)",
    default_up_to: 5_000,
    time: |n, d| n * n * (100.0 + 3.0 * d),
    paper: Some(paper_neighbors),
    ranges: &[NEIGHBORS],
    ..MethodInfo::dense::<Isomap>()
};

#[derive(Serialize, Deserialize, JsonSchema)]
struct Isomap {
    #[serde(flatten)]
    neighbors: NeighborParams,
}

impl Method for Isomap {
    fn check(&self, space: &Space, _: usize) -> Result<()> {
        self.neighbors.resolve(space).map(drop)
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let linked = self.neighbors.graph(space, run)?;
        let kernel = space.geodesics(&linked, run)?.mapped(run, |length| Kernel::ClassicalScaling.at(length));
        Ok(Fit::from_kernel(Kernel::ClassicalScaling, kernel_axes(kernel, dims, run)?)
            .with_geodesic_graph(&linked))
    }
}
