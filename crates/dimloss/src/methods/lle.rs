//! Locally linear embedding, and its restriction to linear maps.
//!
//! The pieces of a broken graph can move for free, and the textbook map then shrinks each to a dot.
//! Here the points at each end of a bridge are also rebuilt from those at the other.

use super::Fit;
use super::common::alignment::{AlignmentPatch, align};
use super::common::linear::{RowCombination, check_linear, linear_fit, minimizing_directions, scatter};
use super::common::neighbors::{DEFAULT_NEIGHBORS, NeighborParams, paper_neighbors};
use super::info::{Method, MethodInfo};
use super::range::{NEIGHBORS, REG};
use crate::error::{Because, Result};
use crate::numeric::linalg::barycentre_weights;
use crate::space::Space;
use crate::space::graph::NeighborGraph;
use crate::space::size::FitSize;
use crate::spec::params::Positive;
use crate::transform::nonparametric::Extension;
use crate::{Matrix, Run};
use faer::Mat;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "lle",
    summary: "Keeps the weights that rebuild each point from its neighbours.",
    source: "Roweis & Saul 2000",
    new_rows: "its own weights, which is Nyström's formula",
    default_up_to: 10_000,
    paper: Some(paper_neighbors),
    ranges: &[NEIGHBORS, REG],
    ..MethodInfo::sparse::<Lle>()
};

pub(super) const LINEAR: MethodInfo = MethodInfo {
    id: "npe",
    summary: "The linear map that best keeps LLE's weights. Its axes have unit length.",
    source: "He, Cai, Yan & Zhang 2005",
    preserves: INFO.preserves,
    cost: "n² D + n D²",
    fits_copies: false,
    time: super::laplacian::LINEAR.time,
    ranges: &[NEIGHBORS, REG],
    ..MethodInfo::projection::<Npe>()
};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct Lle {
    #[serde(flatten)]
    neighbors: NeighborParams,
    /// The ridge on each local fit, as a share of its trace.
    reg: Positive,
}

impl Default for Lle {
    fn default() -> Self {
        Self { neighbors: NeighborParams::default(), reg: Positive(1e-3) }
    }
}

impl Method for Lle {
    fn check(&self, space: &Space, _: usize) -> Result<()> {
        space.coordinates().and(self.neighbors.resolve(space)).map(drop)
    }

    fn memory(&self, size: FitSize) -> f64 {
        self.neighbors.sparse_memory(size, DEFAULT_NEIGHBORS)
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (linked, residuals) = self.residuals(space, run)?;
        let patch = |terms: RowCombination| AlignmentPatch {
            members: terms.iter().map(|&(member, _)| member).collect(),
            factor: Matrix::from_fn(terms.len(), 1, |at, _| terms[at].1),
            complement: false,
        };
        let patches: Vec<AlignmentPatch> = residuals.into_iter().map(patch).collect();
        let extension = Extension::Interpolation { neighbor_rule: linked.rule, ridge: self.reg.0 };
        Ok(Fit::new(align(space.len(), &patches, dims, run)?).with_extension(extension).with_graph(&linked))
    }
}

impl Lle {
    /// Each point's reconstruction residual: the barycentric mix of its neighbours, minus the point.
    fn residuals(&self, space: &Space, run: &Run) -> Result<(NeighborGraph, Vec<RowCombination>)> {
        let (points, linked) = (space.values(), self.neighbors.graph(space, run)?);
        let own = |point: usize| linked.neighbors.of(point).iter().map(|near| near.index);
        let mut patches: Vec<(usize, Vec<usize>)> =
            (0..space.len()).map(|point| (point, own(point).collect())).collect();
        // A bridge rebuilds each end, and its neighbours, from the patch at the other end.
        for (near, far) in linked.bridges.iter().flat_map(|&(i, j, _)| [(i, j), (j, i)]) {
            let across: Vec<usize> = own(far).chain([far]).collect();
            patches.extend(own(near).chain([near]).map(|point| (point, across.clone())));
        }
        let residuals = run.cores.map(patches, |(point, others)| {
            let weights = barycentre_weights(points.row(point), points, &others, self.reg.0)
                .because("some neighbours give no weights; raise reg")?;
            Ok(others.into_iter().zip(weights).chain([(point, -1.0)]).collect())
        });
        Ok((linked, residuals.into_iter().collect::<Result<_>>()?))
    }

    /// The directions among some whitened `features` of the rows, starting with the one that best keeps
    /// the weights.
    pub fn best_directions(
        &self,
        features: &Matrix,
        space: &Space,
        run: &Run,
    ) -> Result<(NeighborGraph, Mat<f64>)> {
        let (linked, residuals) = self.residuals(space, run)?;
        Ok((linked, minimizing_directions(scatter(features, &residuals, run).as_ref())?))
    }

    pub fn weights_memory(&self, size: FitSize) -> f64 {
        size.neighbors(self.neighbors.count(size, DEFAULT_NEIGHBORS))
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Npe(Lle);

impl Method for Npe {
    fn check(&self, space: &Space, dims: usize) -> Result<()> {
        check_linear(space, dims).and(self.0.check(space, dims))
    }

    fn memory(&self, size: FitSize) -> f64 {
        2.0 * size.principal() + self.0.weights_memory(size)
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let principal = space.principal(run)?;
        let (linked, axes) =
            self.0.best_directions(&principal.whitened(space.values(), principal.rank(), run), space, run)?;
        Ok(linear_fit(&principal, axes.as_ref(), (space, dims), run).with_graph(&linked))
    }
}
