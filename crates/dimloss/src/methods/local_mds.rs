//! Local multidimensional scaling: a pair's stress has the weight `λ·F(ζ) + (1 − λ)·F(δ)`, where F is
//! 1 within a point's own neighbourhood.

use super::Fit;
use super::common::curvilinear::CurvilinearDescent;
use super::common::neighbors::{DEFAULT_NEIGHBORS, kth_distances};
use super::info::{Method, MethodInfo};
use super::range::{NEIGHBORS, TRADEOFF};
use crate::Run;
use crate::error::{Result, ensure};
use crate::layout::initialization;
use crate::space::Space;
use crate::spec::params::Share;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::num::NonZeroUsize;

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "local_mds",
    summary: "Keeps short distances, with a dial between false neighbours and tears.",
    source: "Venna & Kaski 2006",
    preserves: "local distances",
    time: super::cca::INFO.time,
    ranges: &[TRADEOFF, NEIGHBORS],
    keeps_distances: true,
    ..MethodInfo::descent::<LocalMds>()
};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct LocalMds {
    /// From 0, which avoids tears (continuity), to 1, which avoids false neighbours (trustworthiness).
    tradeoff: Share,
    /// How many neighbours a point's neighbourhood shrinks to; by default 12.
    n_neighbors: Option<NonZeroUsize>,
    #[serde(flatten)]
    descent: CurvilinearDescent,
}

impl Default for LocalMds {
    fn default() -> Self {
        Self { tradeoff: Share(0.9), n_neighbors: None, descent: CurvilinearDescent::default() }
    }
}

impl Method for LocalMds {
    fn check(&self, space: &Space, _: usize) -> Result<()> {
        let (n, count) = (space.len(), self.n_neighbors.map_or(1, usize::from));
        ensure!(count < n, "n_neighbors must be from 1 to {} for {n} distinct rows, not {count}", n - 1);
        Ok(())
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let k = self.n_neighbors.map_or(DEFAULT_NEIGHBORS.min(space.len() - 1), usize::from);
        let (map, kth_distances) = (initialization::pca(space, dims, run)?, kth_distances(space, k, run)?);
        let fit = self.descent.descend(
            &*space.distances(run)?,
            &map,
            |row| kth_distances[row],
            self.tradeoff.0,
            run,
        );
        Ok(fit.with_param("n_neighbors", k))
    }
}
