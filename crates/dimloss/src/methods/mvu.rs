//! Maximum variance unfolding, with edges that may shrink but not stretch.

use super::Fit;
use super::info::{Method, MethodInfo};
use super::parts::{Neighbors, seven_neighbors};
use crate::numeric::sdp::unfold;
use crate::params::Positive;
use crate::space::Space;
use crate::space::principal::kernel_axes;
use crate::{Result, Run};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "mvu",
    summary: "Pulls the neighbour graph as far apart as its edges allow (a semidefinite program).",
    source: "Weinberger & Saul 2006",
    limits: "Time grows as (n · n_neighbors)³ and memory as its square. The solution has low rank, so later axes are zero.",
    default_up_to: 300,
    cost: |n, _| 40.0 * n.powi(3),
    paper: Some(seven_neighbors),
    ..MethodInfo::of::<Mvu>()
};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Mvu {
    /// How many neighbours each point is joined to; by default 12.
    n_neighbors: Neighbors,
    /// The relative duality gap at which the solver stops.
    tol: Positive,
}

impl Default for Mvu {
    fn default() -> Self {
        Self { n_neighbors: Neighbors::default(), tol: Positive(1e-6) }
    }
}

impl Method for Mvu {
    fn check(&self, space: &Space, _: usize) -> Result<()> {
        self.n_neighbors.resolve(space).map(drop)
    }

    fn memory(&self, space: &Space, _: usize) -> f64 {
        let (n, k) = (space.len() as f64, self.n_neighbors.resolve(space).unwrap_or(1) as f64);
        8.0 * (n * k).min(n * (n - 1.0) / 2.0).powi(2) + 130.0 * n * n
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let k = self.n_neighbors.resolve(space)?;
        let graph = space.graph(k, run)?;
        let solved = unfold(space.len(), &graph.edges, self.tol.0, run)?;
        let (gap, violation) = (solved.gap, solved.violation);
        let mut axes = kernel_axes(solved.gram, dims, run)?;
        // An interior point has full rank; what is within the gap is the solver's, not the data's.
        axes.keep_above(gap.min(1e-3) * axes.values.first().unwrap_or(&0.0));
        let ending = if gap <= self.tol.0 { "solved" } else { "the solver did not converge: it stopped" };
        Ok(Fit::new(axes.scaled(f64::sqrt))
            .resolving("n_neighbors", k)
            .reporting("duality_gap", gap)
            .reporting("worst_violation", violation)
            .reporting("iterations", solved.iterations as f64)
            .noting(graph.note())
            .noting(Some(format!(
                "{ending} with a duality gap of {gap:.1e} and a worst violation of {violation:.1e}"
            ))))
    }
}
