//! Maximum variance unfolding, with edges that may shrink but not stretch.

use super::Fit;
use super::common::neighbors::{DEFAULT_NEIGHBORS, NeighborParams, paper_neighbors};
use super::info::{BY_INTERPOLATION, Method, MethodInfo};
use super::range::SearchRange;
use crate::Run;
use crate::error::Result;
use crate::methods::common::sdp::unfold;
use crate::note::significant;
use crate::space::Space;
use crate::space::principal::kernel_axes;
use crate::space::size::{F64_BYTES, FitSize};
use crate::spec::params::Positive;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "mvu",
    summary: "Pulls the neighbour graph as far apart as its edges allow (a semidefinite program).",
    source: "Weinberger & Saul 2006",
    preserves: "local distances",
    new_rows: BY_INTERPOLATION,
    limits: "The solution has low rank, so later axes are zero.",
    cost: "(n k)³",
    max_landmarks: 300,
    time: |n, _| 300.0 * n.powi(3),
    paper: Some(paper_neighbors),
    ranges: &[("n_neighbors", SearchRange::RowCount(3.0, 16.0))],
    ..MethodInfo::dense::<Mvu>()
};

/// For each entry of an n × n matrix: the solver's iterates, steps and factors.
const BYTES_PER_PAIR: f64 = 130.0;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Mvu {
    #[serde(flatten)]
    neighbors: NeighborParams,
    /// The relative duality gap at which the solver stops.
    tol: Positive,
}

impl Default for Mvu {
    fn default() -> Self {
        Self { neighbors: NeighborParams::default(), tol: Positive(1e-6) }
    }
}

impl Method for Mvu {
    fn check(&self, space: &Space, _: usize) -> Result<()> {
        self.neighbors.resolve(space).map(drop)
    }

    fn memory(&self, size: FitSize) -> f64 {
        program_memory(
            size.rows,
            size.rows * self.neighbors.count(size, DEFAULT_NEIGHBORS).min((size.rows - 1.0) / 2.0),
        )
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let linked = self.neighbors.graph(space, run)?;
        let edges = linked.edges();
        run.afford("mvu on this graph", program_memory(space.len() as f64, edges.len() as f64))?;
        let solved = unfold(space.len(), &edges, self.tol.0, run)?;
        let (gap, violation) = (solved.gap, solved.violation);
        let mut axes = kernel_axes(solved.gram, dims, run)?.spectrum;
        // An interior-point solution has full rank, so eigenvalues within the duality gap come from the
        // solver and not from the data.
        axes.keep_above(gap.min(1e-3) * axes.values.first().unwrap_or(&0.0));
        let ending = if gap <= self.tol.0 { "solved" } else { "the solver did not converge: it stopped" };
        Ok(Fit::new(axes.scaled(f64::sqrt))
            .with_graph(&linked)
            .with_diagnostic("duality_gap", gap)
            .with_diagnostic("worst_violation", violation)
            .with_diagnostic("iterations", solved.iterations as f64)
            .with_note(Some(format!(
                "{ending} with a duality gap of {} and a worst violation of {}",
                significant(gap, 2),
                significant(violation, 2)
            ))))
    }
}

/// The bytes of the semidefinite program, whose Newton system has a row and a column for each edge.
fn program_memory(rows: f64, edges: f64) -> f64 {
    F64_BYTES * edges * edges + BYTES_PER_PAIR * rows * rows
}
