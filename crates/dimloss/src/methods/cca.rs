//! Curvilinear component analysis, and curvilinear distance analysis, which is the same on path lengths.

use super::Fit;
use super::info::{Method, MethodInfo};
use super::parts::nearby::{Nearby, usual_reach};
use super::parts::pinning::Pinning;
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
    default_up_to: 3_000,
    time: |n, d| n * n * (60.0 + 15.0 * d),
    paper: Some(|_| ":epochs=10".into()),
    ranges: &[EPOCHS],
    ..MethodInfo::descent::<Cca>()
};

pub(super) const GEODESIC: MethodInfo = MethodInfo {
    id: "cda",
    summary: "CCA on the lengths of paths through the neighbour graph.",
    source: "Lee, Lendasse & Verleysen 2004",
    preserves: "local path lengths",
    time: INFO.time,
    ranges: &[NEIGHBORS, EPOCHS],
    ..MethodInfo::descent::<Cda>()
};

#[derive(Serialize, Deserialize, JsonSchema)]
struct Cca(Pinning);

impl Method for Cca {
    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (map, reach) = (initialization::principal(space, dims, run)?, usual_reach(space, run)?);
        Ok(self.0.descend(&*space.distances(run)?, &map, |_| reach, 1.0, run))
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Cda {
    #[serde(flatten)]
    nearby: Nearby,
    #[serde(flatten)]
    pinning: Pinning,
}

impl Method for Cda {
    fn check(&self, space: &Space, _: usize) -> Result<()> {
        self.nearby.resolve(space).map(drop)
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (linked, reach) = (self.nearby.linked(space, run)?, usual_reach(space, run)?);
        let paths = space.geodesics(&linked, run)?;
        Ok(self
            .pinning
            .descend(&paths, &initialization::classical(&paths, dims, run)?, |_| reach, 1.0, run)
            .along(&linked))
    }
}
