//! Classical scaling of path lengths in the neighbour graph.

use super::Fit;
use super::info::{Method, MethodInfo};
use super::parts::nearby::{Nearby, seven_neighbors};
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
    paper: Some(seven_neighbors),
    ranges: &[NEIGHBORS],
    ..MethodInfo::dense::<Isomap>()
};

#[derive(Serialize, Deserialize, JsonSchema)]
struct Isomap {
    #[serde(flatten)]
    nearby: Nearby,
}

impl Method for Isomap {
    fn check(&self, space: &Space, _: usize) -> Result<()> {
        self.nearby.resolve(space).map(drop)
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let linked = self.nearby.linked(space, run)?;
        let kernel = space.geodesics(&linked, run)?.mapped(run, |length| Kernel::Scaling.at(length));
        Ok(Fit::of_kernel(Kernel::Scaling, kernel_axes(kernel, dims, run)?).along(&linked))
    }
}
