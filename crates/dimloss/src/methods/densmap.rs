//! densMAP: UMAP, and in the last epochs a term that keeps dense regions dense and sparse ones sparse.

use super::Fit;
use super::info::{Method, MethodInfo};
use super::umap::{self, Umap};
use crate::Run;
use crate::error::{Result, ensure};
use crate::layout::density::DensityTerm;
use crate::space::Space;
use crate::space::size::FitSize;
use crate::spec::params::{NonNegative, Share};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "densmap",
    summary: "UMAP that also keeps how dense each region is.",
    source: "Narayan, Berger & Cho 2021",
    preserves: "neighbourhoods and densities",
    new_rows: super::info::BY_INTERPOLATION,
    limits: umap::INFO.limits,
    cost: umap::INFO.cost,
    max_landmarks: 0,
    time: |n, d| n * (1.5e5 + 2e4 * d),
    ranges: umap::INFO.ranges,
    ..MethodInfo::descent::<Densmap>()
};

/// For each row: its edges' lengths and kernels in the map.
const BYTES_PER_ROW: f64 = 500.0;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Densmap {
    #[serde(flatten)]
    umap: Umap,
    /// The weight of the correlation of the local radii, up to 100.
    dens_lambda: NonNegative,
    /// The last share of the epochs, in which that correlation counts.
    dens_frac: Share,
}

impl Default for Densmap {
    fn default() -> Self {
        Self { umap: Umap::default(), dens_lambda: NonNegative(2.0), dens_frac: Share(0.3) }
    }
}

impl Method for Densmap {
    fn check(&self, space: &Space, dims: usize) -> Result<()> {
        ensure!(self.dens_lambda.0 <= 100.0, "dens_lambda must be at most 100");
        self.umap.check(space, dims)
    }

    fn memory(&self, size: FitSize) -> f64 {
        self.umap.memory(size) + BYTES_PER_ROW * size.rows + size.maps()
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (linked, graph) = self.umap.graphs(space, run)?;
        let density = DensityTerm::new(space, &graph, self.dens_lambda.0, self.dens_frac.0, run);
        // A new row's own cost would lack the densities' term.
        Ok(self
            .umap
            .lay_out(space, dims, (&linked, &graph), Some(&density), run)?
            .with_extension(Default::default()))
    }
}
