//! Classical scaling of path lengths in the neighbour graph.

use super::Fit;
use super::info::{Method, MethodInfo};
use super::parts::{Neighbors, seven_neighbors};
use crate::space::Space;
use crate::space::principal::classical_scaling;
use crate::{Result, Run};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "isomap",
    summary: "Keeps the lengths of paths through the neighbour graph.",
    source: "Tenenbaum, de Silva & Langford 2000",
    cost: |n, d| n * n * (200.0 + 4.0 * d),
    paper: Some(seven_neighbors),
    ..MethodInfo::of::<Isomap>()
};

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Isomap {
    /// How many neighbours each point is joined to; by default 12.
    n_neighbors: Neighbors,
}

impl Method for Isomap {
    fn check(&self, space: &Space, _: usize) -> Result<()> {
        self.n_neighbors.resolve(space).map(drop)
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let k = self.n_neighbors.resolve(space)?;
        let axes = classical_scaling(&*space.geodesics(k, run)?, dims, run)?;
        Ok(Fit::from_gram(&axes).resolving("n_neighbors", k).noting(space.graph(k, run)?.note()))
    }
}
