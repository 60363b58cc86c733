//! Uniform manifold approximation and projection. As in umap-learn, `n_neighbors` counts the point itself.

use super::Fit;
use super::common::neighbors::NeighborParams;
use super::info::{Method, MethodInfo};
use super::range::{NEIGHBORS, SearchRange};
use crate::error::{Result, ensure};
use crate::layout::density::DensityTerm;
use crate::layout::fuzzy_set::{find_ab_params, membership_strengths};
use crate::layout::initialization;
use crate::layout::umap_sgd::UmapSgd;
use crate::numeric::sparse::SparseSymmetric;
use crate::space::Space;
use crate::space::graph::NeighborGraph;
use crate::space::neighbors::NeighborRule;
use crate::space::size::FitSize;
use crate::spec::params::{NonNegative, Positive, Share};
use crate::transform::nonparametric::Extension;
use crate::transform::point_loss::PointLoss;
use crate::{Matrix, Run};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::num::NonZeroU16;

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "umap",
    summary: "Keeps a fuzzy graph of near neighbours, and pushes all other points apart.",
    source: "McInnes, Healy & Melville 2018",
    preserves: "neighbourhoods",
    limits: "Up to n − 1 dimensions. n_neighbors counts the point itself, and is 15 by default.",
    cost: "n k d an epoch",
    default_up_to: 1_000_000,
    is_quick: true,
    shows_clusters: true,
    max_landmarks: 0,
    time: |n, d| n * (5e4 + 1e4 * d),
    ranges: &[
        NEIGHBORS,
        ("min_dist", SearchRange::Linear(0.0, 0.9)),
        ("set_op_mix_ratio", SearchRange::Linear(0.1, 1.0)),
    ],
    ..MethodInfo::descent::<Umap>()
};

const DEFAULT_NEIGHBORS: usize = 15;
/// With a term for the densities, the descent has this many more epochs by default.
const DENSITY_EPOCHS: usize = 200;
/// The initial layout spans this much along each axis.
const INITIAL_EXTENT: f64 = 10.0;
/// The spectral start converges faster with this many more columns than it needs.
const SPARE_MODES: usize = 2;
/// For each coordinate of the map: the spectral start, the layout and Adam's moments.
const BYTES_PER_COORDINATE: f64 = 70.0;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct Umap {
    #[serde(flatten)]
    neighbors: NeighborParams,
    /// How close points may lie in the map, from 0 to spread.
    min_dist: NonNegative,
    /// The scale over which the map's kernel decays, from 0.01 to 100.
    spread: Positive,
    /// The passes over the graph; by default 500, or 200 past 10,000 rows, and for densmap 200 more.
    n_epochs: Option<NonZeroU16>,
    /// The size of the first steps, up to 100.
    learning_rate: Positive,
    /// How many random points repel a point each time that a neighbour attracts it.
    negative_sample_rate: u8,
    /// The weight of that repulsion, up to 100.
    repulsion_strength: NonNegative,
    /// From 0, which joins only mutual neighbours, to 1, which joins any.
    set_op_mix_ratio: Share,
}

impl Default for Umap {
    fn default() -> Self {
        Self {
            neighbors: NeighborParams::default(),
            min_dist: NonNegative(0.1),
            spread: Positive(1.0),
            n_epochs: None,
            learning_rate: Positive(1.0),
            negative_sample_rate: 5,
            repulsion_strength: NonNegative(1.0),
            set_op_mix_ratio: Share(1.0),
        }
    }
}

impl Method for Umap {
    fn check(&self, space: &Space, _: usize) -> Result<()> {
        ensure!((0.01..=100.0).contains(&self.spread.0), "spread must be from 0.01 to 100");
        ensure!(
            self.min_dist.0 <= self.spread.0,
            "min_dist must be from 0 to spread, which is {}",
            self.spread.0
        );
        ensure!(
            self.learning_rate.0.max(self.repulsion_strength.0) <= 100.0,
            "learning_rate and repulsion_strength must be at most 100"
        );
        self.neighbors.resolve_from(space, 2, DEFAULT_NEIGHBORS).map(drop)
    }

    fn memory(&self, size: FitSize) -> f64 {
        size.scalable_start().max(
            size.neighbors(self.neighbors.count(size, DEFAULT_NEIGHBORS))
                + BYTES_PER_COORDINATE * size.rows * size.dims,
        )
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (linked, graph) = self.graphs(space, run)?;
        self.lay_out(space, dims, (&linked, &graph), None, run)
    }
}

impl Umap {
    /// The neighbour graph, and the fuzzy simplicial set on it.
    pub fn graphs(&self, space: &Space, run: &Run) -> Result<(NeighborGraph, SparseSymmetric)> {
        let neighbor_rule = match self.neighbors.resolve_from(space, 2, DEFAULT_NEIGHBORS)? {
            NeighborRule::Nearest(count) => NeighborRule::Nearest(count - 1),
            ball => ball,
        };
        let linked = space.neighbor_graph(neighbor_rule, run)?;
        let graph = self.fuzzy_simplicial_set(&linked, run);
        Ok((linked, graph))
    }

    pub fn lay_out(
        &self,
        space: &Space,
        dims: usize,
        (linked, graph): (&NeighborGraph, &SparseSymmetric),
        density: Option<&DensityTerm>,
        run: &Run,
    ) -> Result<Fit> {
        let neighbor_rule = linked.rule;
        let count = if let NeighborRule::Nearest(others) = neighbor_rule { Some(others + 1) } else { None };
        let usual_epochs =
            if space.len() > 10_000 { 200 } else { 500 } + density.map_or(0, |_| DENSITY_EPOCHS);
        let sgd = UmapSgd {
            loss: find_ab_params(self.min_dist.0, self.spread.0),
            n_epochs: self.n_epochs.map_or(usual_epochs, |epochs| epochs.get().into()),
            learning_rate: self.learning_rate.0 as f32,
            negative_sample_rate: self.negative_sample_rate.into(),
            repulsion_strength: self.repulsion_strength.0 as f32,
        };
        let (start, start_note) = match space.start() {
            Some(_) => (initialization::pca(space, dims, run)?.with_width(dims), None),
            None => spectral_layout(space, graph, dims, run)?,
        };
        let map = sgd.descend(graph, &to_extent(start, run), density, run);
        // Each edge attracts a point twice for one round of repulsions.
        let repulsion = self.repulsion_strength.0 * sgd.negative_sample_rate as f64 / 2.0;
        Ok(Fit::new(map.centred())
            .with_extension(Extension::Optimization(PointLoss::Umap {
                neighbor_rule,
                loss: sgd.loss,
                repulsion,
            }))
            .with_graph(linked)
            .with_note(start_note)
            .with_param("n_neighbors", count)
            .with_param("n_epochs", sgd.n_epochs))
    }

    /// The rows' membership strengths, made symmetric by a mix of fuzzy union and intersection.
    fn fuzzy_simplicial_set(&self, linked: &NeighborGraph, run: &Run) -> SparseSymmetric {
        let mut arcs: Vec<Vec<(usize, f32)>> = run.cores.map(0..linked.neighbors.len(), |row| {
            let near = linked.neighbors.of(row);
            near.iter()
                .map(|near| near.index)
                .zip(membership_strengths(&near.iter().map(|near| near.distance).collect::<Vec<_>>()))
                .collect()
        });
        for &(i, j, _) in &linked.bridges {
            arcs[i].push((j, 1.0));
            arcs[j].push((i, 1.0));
        }
        let union = self.set_op_mix_ratio.0 as f32;
        SparseSymmetric::symmetric(
            arcs.len(),
            |row| arcs[row].iter().copied(),
            |a, b| union * (a + b - 2.0 * a * b) + a * b,
            run,
        )
    }
}

/// The smoothest eigenvectors of UMAP's default graph.
pub(super) fn spectral_start(space: &Space, dims: usize, run: &Run) -> Result<Matrix> {
    Ok(spectral_layout(space, &Umap::default().graphs(space, run)?.1, dims, run)?.0)
}

/// The graph's smoothest eigenvectors, sought from the principal coordinates, and a note on those.
fn spectral_layout(
    space: &Space,
    graph: &SparseSymmetric,
    dims: usize,
    run: &Run,
) -> Result<(Matrix, Option<String>)> {
    let width = (dims + SPARE_MODES).min(space.len() - 1);
    let (guess, note) = initialization::scalable_pca(space, width, run)?;
    Ok((graph.spectral_modes(&initialization::rescale(guess, width, run), run)?.with_width(dims), note))
}

fn to_extent(mut map: Matrix, run: &Run) -> Matrix {
    let ranges = map.ranges();
    map.update(|axis, value| {
        INITIAL_EXTENT * (value - ranges[axis].0) / (ranges[axis].1 - ranges[axis].0).max(1e-300)
    });
    initialization::jitter(&mut map, &[1e-4], run);
    map
}
