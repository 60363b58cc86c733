//! Locally linear embedding.
//!
//! The pieces of a broken graph can move for free, and the textbook map then shrinks each to a dot.
//! Here the points at each end of a bridge are also rebuilt from those at the other.

use super::Fit;
use super::info::{Method, MethodInfo};
use super::parts::{Neighbors, seven_neighbors};
use crate::Run;
use crate::error::{Result, ensure};
use crate::numeric::eigen::smallest;
use crate::numeric::linalg::{cholesky, solve};
use crate::params::Positive;
use crate::space::Space;
use faer::Mat;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "lle",
    summary: "Keeps the weights that rebuild each point from its neighbours.",
    source: "Roweis & Saul 2000",
    limits: "Needs coordinates. Up to n − 1 dimensions.",
    default_up_to: 10_000,
    paper: Some(seven_neighbors),
    ..MethodInfo::of::<Lle>()
};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Lle {
    /// How many neighbours rebuild each point; by default 12.
    n_neighbors: Neighbors,
    /// The ridge on each local fit, as a share of its trace.
    reg: Positive,
}

impl Default for Lle {
    fn default() -> Self {
        Self { n_neighbors: Neighbors::default(), reg: Positive(1e-3) }
    }
}

impl Method for Lle {
    fn check(&self, space: &Space, _: usize) -> Result<()> {
        space.coordinates().and(self.n_neighbors.resolve(space)).map(drop)
    }

    fn memory(&self, space: &Space, dims: usize) -> f64 {
        self.n_neighbors.sparse_memory(space, dims)
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (n, k) = (space.len(), self.n_neighbors.resolve(space)?);
        let (neighbors, graph) = (space.neighbors(k, run)?, space.graph(k, run)?);
        let own = |point: usize| neighbors.of(point).iter().map(|near| near.index);
        let mut patches: Vec<(usize, Vec<usize>)> =
            (0..n).map(|point| (point, own(point).collect())).collect();
        // A bridge rebuilds each end, and its neighbours, from the patch at the other end.
        for (near, far) in graph.bridges.iter().flat_map(|&(i, j, _)| [(i, j), (j, i)]) {
            let across: Vec<usize> = own(far).chain([far]).collect();
            patches.extend(own(near).chain([near]).map(|point| (point, across.clone())));
        }
        let rows = run.cores.map(&patches, |(point, others)| self.residual(space, *point, others, run));
        let mut cost = Vec::new();
        for row in rows {
            let row = row?;
            cost.extend(row.iter().flat_map(|&(i, a)| {
                row.iter().filter(move |term| term.0 <= i).map(move |&(j, b)| (i, j, a * b))
            }));
        }
        let axes = smallest(&cost, &vec![1.0 / (n as f64).sqrt(); n], dims, run)?;
        Ok(Fit::new(axes.vectors).resolving("n_neighbors", k).noting(graph.note()))
    }
}

impl Lle {
    /// The coefficients of `point` less its best mix of `others`, whose weights sum to 1.
    fn residual(
        &self,
        space: &Space,
        point: usize,
        others: &[usize],
        run: &Run,
    ) -> Result<Vec<(usize, f64)>> {
        let points = space.values();
        let steps = Mat::from_fn(points.columns(), others.len(), |column, other| {
            points[(others[other], column)] - points[(point, column)]
        });
        let unit = &steps / steps.norm_l2();
        let mut gram =
            unit.transpose() * &unit + Mat::<f64>::identity(others.len(), others.len()) * self.reg.0;
        ensure!(
            cholesky(gram.as_mut(), run),
            "the neighbours of row {} give no weights; raise reg",
            point + 1
        );
        let mut weights = Mat::ones(others.len(), 1);
        solve(gram.as_ref(), weights.as_mut(), run);
        let total = weights.sum();
        Ok(others
            .iter()
            .zip(weights.col(0).iter())
            .map(|(&other, weight)| (other, -weight / total))
            .chain([(point, 1.0)])
            .collect())
    }
}
