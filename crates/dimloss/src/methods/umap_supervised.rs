//! UMAP on a graph whose edges between classes are weakened.

use super::Fit;
use super::common::classes::check_classes;
use super::info::{Method, MethodInfo};
use super::umap::{self, Umap};
use crate::Run;
use crate::error::{Result, ensure};
use crate::numeric::sparse::SparseSymmetric;
use crate::space::Space;
use crate::space::size::FitSize;
use crate::spec::params::Share;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "umap_supervised",
    summary: "UMAP that cuts the edges between classes, and so parts them whether the data does or not.",
    source: "McInnes, Healy & Melville 2018",
    preserves: "neighbourhoods within classes",
    supervised: true,
    limits: "Needs labels. Up to n − 1 dimensions. n_neighbors counts the point itself, and is 15 by default.",
    cost: umap::INFO.cost,
    max_landmarks: 0,
    time: umap::INFO.time,
    ranges: umap::INFO.ranges,
    ..MethodInfo::descent::<SupervisedUmap>()
};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct SupervisedUmap {
    #[serde(flatten)]
    umap: Umap,
    /// From 0 to below 1. An edge between classes is multiplied by exp(−2.5/(1 − target_weight)).
    target_weight: Share,
}

impl Default for SupervisedUmap {
    fn default() -> Self {
        Self { umap: Umap::default(), target_weight: Share(0.5) }
    }
}

impl Method for SupervisedUmap {
    fn check(&self, space: &Space, dims: usize) -> Result<()> {
        ensure!(self.target_weight.0 < 1.0, "target_weight must be below 1");
        check_classes(space)?;
        self.umap.check(space, dims)
    }

    fn memory(&self, size: FitSize) -> f64 {
        self.umap.memory(size)
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let ((linked, graph), classes) = (self.umap.graphs(space, run)?, &space.labels()?.of);
        let [between, unknown] =
            [2.5 / (1.0 - self.target_weight.0), 1.0].map(|far| (-far.min(50.0)).exp() as f32);
        let weakened = |row: usize| {
            let factor = move |other: usize| match classes[row].zip(classes[other]) {
                Some((own, far)) if own == far => 1.0,
                Some(_) => between,
                None => unknown,
            };
            graph
                .links(row)
                .filter(|link| link.1 > 0.0)
                .map(move |(other, weight)| (other, weight * factor(other)))
        };
        // Each row gets back one edge of full weight.
        let arcs = |row| {
            let strongest = weakened(row).fold(f32::MIN_POSITIVE, |most, link| most.max(link.1));
            weakened(row).map(move |(other, weight)| (other, weight / strongest))
        };
        let graph = SparseSymmetric::symmetric(space.len(), arcs, |a, b| a + b - a * b, run);
        self.umap.lay_out(space, dims, (&linked, &graph), None, run)
    }
}
