//! Sammon's nonlinear mapping, of straight distances and of path lengths.

use super::Fit;
use super::common::max_iter::MaxIter;
use super::common::neighbors::NeighborParams;
use super::common::stress::descend;
use super::info::{Method, MethodInfo};
use super::range::NEIGHBORS;
use crate::Run;
use crate::error::Result;
use crate::layout::initialization;
use crate::layout::losses::Stress;
use crate::space::Space;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "sammon",
    summary: "Keeps all distances, the short ones most.",
    source: "Sammon 1969",
    default_up_to: 3_000,
    paper: Some(|_| String::new()),
    keeps_distances: true,
    ..MethodInfo::descent::<Sammon>()
};

pub(super) const GEODESIC: MethodInfo = MethodInfo {
    id: "gnlm",
    summary: "Sammon's mapping of the lengths of paths through the neighbour graph.",
    source: "Lee & Verleysen 2007",
    preserves: "path lengths",
    ranges: &[NEIGHBORS],
    ..MethodInfo::descent::<Gnlm>()
};

#[derive(Serialize, Deserialize, JsonSchema)]
struct Sammon(MaxIter);

impl Method for Sammon {
    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        Ok(descend(
            Stress::Sammon,
            &*space.distances(run)?,
            initialization::pca(space, dims, run)?,
            self.0,
            run,
        ))
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Gnlm {
    #[serde(flatten)]
    neighbors: NeighborParams,
    #[serde(flatten)]
    limit: MaxIter,
}

impl Method for Gnlm {
    fn check(&self, space: &Space, _: usize) -> Result<()> {
        self.neighbors.resolve(space).map(drop)
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let linked = self.neighbors.graph(space, run)?;
        let paths = space.geodesics(&linked, run)?;
        Ok(descend(
            Stress::Sammon,
            &paths,
            initialization::classical_mds(space, &paths, dims, run)?,
            self.limit,
            run,
        )
        .with_geodesic_graph(&linked))
    }
}
