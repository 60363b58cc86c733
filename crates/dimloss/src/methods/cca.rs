//! Curvilinear component analysis, and curvilinear distance analysis, which is the same on path lengths.

use super::Fit;
use super::common::curvilinear::CurvilinearDescent;
use super::common::neighbors::{NeighborParams, median_kth_distance};
use super::info::{Method, MethodInfo};
use super::range::{EPOCHS, NEIGHBORS};
use crate::Run;
use crate::error::Result;
use crate::layout::initialization;
use crate::space::Space;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "cca",
    summary: "Keeps the distances that are short in the map, and tears what cannot lie flat.",
    source: "Demartines & Hérault 1997",
    preserves: "local distances",
    full_name: Some("curvilinear component analysis"),
    default_up_to: 3_000,
    time: |n, d| n * n * (60.0 + 15.0 * d),
    paper: Some(|_| ":epochs=10".into()),
    ranges: &[EPOCHS],
    keeps_distances: true,
    ..MethodInfo::descent::<Cca>()
};

pub(super) const GEODESIC: MethodInfo = MethodInfo {
    id: "cda",
    summary: "CCA on the lengths of paths through the neighbour graph.",
    source: "Lee, Lendasse & Verleysen 2004",
    preserves: "local path lengths",
    full_name: Some("curvilinear distance analysis"),
    time: INFO.time,
    ranges: &[NEIGHBORS, EPOCHS],
    ..MethodInfo::descent::<Cda>()
};

#[derive(Serialize, Deserialize, JsonSchema)]
struct Cca(CurvilinearDescent);

impl Method for Cca {
    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (map, final_radius) = (initialization::pca(space, dims, run)?, median_kth_distance(space, run)?);
        Ok(self.0.descend(&*space.distances(run)?, &map, |_| final_radius, 1.0, run))
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Cda {
    #[serde(flatten)]
    neighbors: NeighborParams,
    #[serde(flatten)]
    descent: CurvilinearDescent,
}

impl Method for Cda {
    fn check(&self, space: &Space, _: usize) -> Result<()> {
        self.neighbors.resolve(space).map(drop)
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (linked, final_radius) = (self.neighbors.graph(space, run)?, median_kth_distance(space, run)?);
        let paths = space.geodesics(&linked, run)?;
        Ok(self
            .descent
            .descend(
                &paths,
                &initialization::classical_mds(space, &paths, dims, run)?,
                |_| final_radius,
                1.0,
                run,
            )
            .with_geodesic_graph(&linked))
    }
}
