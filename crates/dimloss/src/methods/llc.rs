//! Locally linear coordination: a mixture of probabilistic PCA models is fitted by EM, and their local
//! coordinates are then aligned so as to keep LLE's weights.

use super::Fit;
use super::common::mixture::MixtureParams;
use super::info::{Method, MethodInfo};
use super::lle::Lle;
use super::range::{NEIGHBORS, REG, SearchRange};
use crate::Run;
use crate::error::Result;
use crate::numeric::linalg::{product, to_matrix, view};
use crate::space::Space;
use crate::space::principal::PrincipalAxes;
use crate::space::projection::Centering;
use crate::space::size::FitSize;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "llc",
    summary: "Covers the data with flat local models, and lines them up.",
    source: "Teh & Roweis 2003",
    solver: "dense spectral",
    nested: false,
    random: true,
    cost: "n² D + n (n_models · d)²",
    max_landmarks: 0,
    time: |n, _| n * (4e5 + 4.0 * n.min(2e4)),
    ranges: &[("n_models", SearchRange::RowCount(2.0, 60.0)), NEIGHBORS, REG],
    ..MethodInfo::sparse::<Llc>()
};

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Llc {
    #[serde(flatten)]
    mixture: MixtureParams,
    #[serde(flatten)]
    weights: Lle,
}

impl Method for Llc {
    fn check(&self, space: &Space, dims: usize) -> Result<()> {
        self.mixture.check(space, dims)?;
        self.weights.check(space, dims)
    }

    fn memory(&self, size: FitSize) -> f64 {
        self.mixture.memory(size) + self.weights.weights_memory(size)
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (n, mixture) = (space.len(), self.mixture.fit(space, dims, run)?);
        let (count, features) = (mixture.len(), mixture.features(&mixture.responsibilities(1.0, run)));
        // Centring the features takes out the constant solution.
        let principal = PrincipalAxes::new(&features, Centering::centred(&features), n - 1, run)?;
        let rank =
            principal.singular.iter().take_while(|&&value| value > 1e-6 * principal.singular[0]).count();
        let white = principal.whitened(&features, rank, run);
        let (linked, directions) = self.weights.best_directions(&white, space, run)?;
        let map = product(view(&white), directions.subcols(0, dims.min(rank)), run);
        Ok(Fit::new(to_matrix(map.as_ref())).with_param("n_models", count).with_graph(&linked))
    }
}
