//! Laplacian eigenmaps: `L·v = λ·D·v` on the neighbour graph, with `vᵀDv = 1`.

use super::Fit;
use super::info::{Method, MethodInfo};
use super::parts::{Neighbors, seven_neighbors};
use crate::numeric::eigen::smallest;
use crate::params::Positive;
use crate::space::Space;
use crate::{Matrix, Result, Run};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "laplacian",
    summary: "Keeps neighbours close, by the smoothest functions on the neighbour graph.",
    source: "Belkin & Niyogi 2003",
    default_up_to: 10_000,
    paper: Some(seven_neighbors),
    ..MethodInfo::of::<Laplacian>()
};

/// A lighter edge would no longer hold the graph together in floating point.
const LEAST_WEIGHT: f64 = 1e-12;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Laplacian {
    /// How many neighbours each point is joined to; by default 12.
    n_neighbors: Neighbors,
    /// The width of the weights exp(−δ²/2σ²), in units of the graph's longest edge.
    sigma: Positive,
}

impl Default for Laplacian {
    fn default() -> Self {
        Self { n_neighbors: Neighbors::default(), sigma: Positive(1.0) }
    }
}

impl Method for Laplacian {
    fn check(&self, space: &Space, _: usize) -> Result<()> {
        self.n_neighbors.resolve(space).map(drop)
    }

    fn memory(&self, space: &Space, dims: usize) -> f64 {
        self.n_neighbors.sparse_memory(space, dims)
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (n, k) = (space.len(), self.n_neighbors.resolve(space)?);
        let graph = space.graph(k, run)?;
        let width =
            self.sigma.0 * graph.edges.iter().fold(f64::MIN_POSITIVE, |longest, edge| edge.2.max(longest));
        let weight = |length: f64| (-0.5 * (length / width).powi(2)).exp().max(LEAST_WEIGHT);
        let mut degrees = vec![0.0; n];
        for &(i, j, length) in &graph.edges {
            (degrees[i], degrees[j]) = (degrees[i] + weight(length), degrees[j] + weight(length));
        }
        let roots: Vec<f64> = degrees.iter().map(|degree| degree.sqrt()).collect();
        let between =
            graph.edges.iter().map(|&(i, j, length)| (j, i, -weight(length) / (roots[i] * roots[j])));
        let normalised: Vec<_> = between.chain((0..n).map(|i| (i, i, 1.0))).collect();
        let volume = degrees.iter().sum::<f64>().sqrt();
        let axes =
            smallest(&normalised, &roots.iter().map(|root| root / volume).collect::<Vec<_>>(), dims, run)?
                .vectors;

        let faint = graph.edges.iter().filter(|edge| weight(edge.2) == LEAST_WEIGHT).count();
        Ok(Fit::new(Matrix::from_fn(n, axes.columns(), |row, axis| axes[(row, axis)] / roots[row]))
            .resolving("n_neighbors", k)
            .noting(graph.note())
            .noting((faint > 0).then(|| {
                format!("the weights of {faint} edges vanished and were set to {LEAST_WEIGHT:e}; raise sigma")
            })))
    }
}
