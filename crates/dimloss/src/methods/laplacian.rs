//! Laplacian eigenmaps: `L·v = λ·D·v` on the neighbour graph, with `vᵀDv = 1`. Locality preserving
//! projections solve the same problem among the linear maps.

use super::Fit;
use super::common::linear::{RowCombination, check_linear, linear_fit, minimizing_directions, scatter};
use super::common::neighbors::{DEFAULT_NEIGHBORS, NeighborParams, paper_neighbors};
use super::info::{Method, MethodInfo};
use super::range::{NEIGHBORS, SearchRange};
use crate::error::Result;
use crate::numeric::eigen::smallest;
use crate::numeric::linalg::{eigen, view, weighted_sum};
use crate::space::Space;
use crate::space::graph::{Edge, NeighborGraph};
use crate::space::size::FitSize;
use crate::spec::params::Positive;
use crate::transform::nonparametric::Extension;
use crate::{Matrix, Run};
use faer::Mat;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "laplacian",
    summary: "Keeps neighbours close, by the smoothest functions on the neighbour graph.",
    source: "Belkin & Niyogi 2003",
    preserves: "closeness of neighbours",
    new_rows: "Nyström's formula",
    limits: "Up to n − 1 dimensions.",
    needs_coordinates: false,
    default_up_to: 10_000,
    paper: Some(paper_neighbors),
    ranges: &[NEIGHBORS, ("sigma", SearchRange::Log(0.1, 3.0))],
    ..MethodInfo::sparse::<Laplacian>()
};

pub(super) const LINEAR: MethodInfo = MethodInfo {
    id: "lpp",
    summary: "The linear map that best keeps neighbours close. Its axes have unit length.",
    source: "He & Niyogi 2003",
    preserves: INFO.preserves,
    cost: "n² D + n k D²",
    fits_copies: false,
    time: |n, _| 4.0 * n * n.min(2e4),
    ranges: INFO.ranges,
    ..MethodInfo::projection::<Lpp>()
};

/// A lighter edge would no longer hold the graph together in floating point.
const MIN_WEIGHT: f64 = 1e-12;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Laplacian {
    #[serde(flatten)]
    neighbors: NeighborParams,
    /// The width of the weights exp(−δ²/2σ²), in units of the graph's longest edge.
    sigma: Positive,
}

impl Default for Laplacian {
    fn default() -> Self {
        Self { neighbors: NeighborParams::default(), sigma: Positive(1.0) }
    }
}

/// The neighbour graph with the heat kernel's weights in place of its lengths.
struct HeatGraph {
    linked: NeighborGraph,
    width: f64,
    edges: Vec<Edge>,
    degrees: Vec<f64>,
}

impl HeatGraph {
    fn new(method: &Laplacian, space: &Space, run: &Run) -> Result<Self> {
        let linked = method.neighbors.graph(space, run)?;
        let (mut edges, mut degrees) = (linked.edges(), vec![0.0; space.len()]);
        let width =
            method.sigma.0 * edges.iter().fold(f64::MIN_POSITIVE, |longest, edge| edge.2.max(longest));
        for (i, j, value) in &mut edges {
            *value = (-0.5 * (*value / width).powi(2)).exp().max(MIN_WEIGHT);
            (degrees[*i], degrees[*j]) = (degrees[*i] + *value, degrees[*j] + *value);
        }
        Ok(Self { linked, width, edges, degrees })
    }

    /// Records the graph in `fit`, with a note on any weights that underflowed.
    fn record(&self, fit: Fit) -> Fit {
        let faint = self.edges.iter().filter(|edge| edge.2 == MIN_WEIGHT).count();
        let note =
            format!("the weights of {faint} edges vanished and were set to {MIN_WEIGHT:e}; raise sigma");
        fit.with_graph(&self.linked).with_note((faint > 0).then_some(note))
    }
}

impl Method for Laplacian {
    fn check(&self, space: &Space, _: usize) -> Result<()> {
        self.neighbors.resolve(space).map(drop)
    }

    fn memory(&self, size: FitSize) -> f64 {
        self.neighbors.sparse_memory(size, DEFAULT_NEIGHBORS)
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (n, heat) = (space.len(), HeatGraph::new(self, space, run)?);
        let roots: Vec<f64> = heat.degrees.iter().map(|degree| degree.sqrt()).collect();
        let between = heat.edges.iter().map(|&(i, j, weight)| (j, i, -weight / (roots[i] * roots[j])));
        let normalised: Vec<_> = between.chain((0..n).map(|i| (i, i, 1.0))).collect();
        let volume = heat.degrees.iter().sum::<f64>().sqrt();
        let modes =
            smallest(&normalised, &roots.iter().map(|root| root / volume).collect::<Vec<_>>(), dims, run)?;
        let map = Matrix::from_fn(n, modes.values.len(), |row, axis| modes.vectors[(row, axis)] / roots[row]);
        let eigenvalues = modes.values.iter().map(|value| 1.0 - value).collect();
        let extension = Extension::RandomWalk {
            neighbor_rule: Some(heat.linked.rule),
            sigma: heat.width,
            weights: Vec::new(),
            eigenvalues,
        };
        Ok(heat
            .record(Fit::new(map).with_extension(extension).with_axis_diagnostic("eigenvalue", modes.values)))
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Lpp(Laplacian);

impl Method for Lpp {
    fn check(&self, space: &Space, dims: usize) -> Result<()> {
        check_linear(space, dims).and(self.0.check(space, dims))
    }

    fn memory(&self, size: FitSize) -> f64 {
        2.0 * size.principal() + 2.0 * size.neighbors(self.0.neighbors.count(size, DEFAULT_NEIGHBORS))
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (heat, principal) = (HeatGraph::new(&self.0, space, run)?, space.principal(run)?);
        let (rank, volume) = (principal.rank(), heat.degrees.iter().sum::<f64>());
        let white = principal.whitened(space.values(), rank, run);
        // The variance is taken about the mean by degree, as the constant eigenvector demands.
        let mut mean = Matrix::zeros(1, rank);
        weighted_sum(
            &white,
            heat.degrees.iter().map(|degree| degree / volume.sqrt()).enumerate(),
            mean.row_mut(0),
        );
        let masses: Vec<RowCombination> =
            heat.degrees.iter().enumerate().map(|(i, degree)| vec![(i, degree.sqrt())]).collect();
        let (sizes, rotation) =
            eigen((scatter(&white, &masses, run) - view(&mean).transpose() * view(&mean)).as_ref())?;
        let whitening = Mat::from_fn(rank, rank, |row, axis| {
            rotation[(row, axis)] / sizes[axis].max(1e-14 * sizes[0]).sqrt()
        });

        let steps: Vec<RowCombination> =
            heat.edges.iter().map(|&(i, j, weight)| vec![(i, weight.sqrt()), (j, -weight.sqrt())]).collect();
        let axes = &whitening
            * minimizing_directions(
                (whitening.transpose() * scatter(&white, &steps, run) * &whitening).as_ref(),
            )?;
        Ok(heat.record(linear_fit(&principal, axes.as_ref(), (space, dims), run)))
    }
}
