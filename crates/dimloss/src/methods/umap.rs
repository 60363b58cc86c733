//! Uniform manifold approximation and projection. As in umap-learn, `n_neighbors` counts the point itself.

use super::info::{Method, MethodInfo};
use super::parts::nearby::Nearby;
use super::range::{NEIGHBORS, SearchRange};
use super::{Fit, Size};
use crate::error::{Result, ensure};
use crate::layout::fuzzy_set::{kernel, memberships};
use crate::layout::initialization;
use crate::layout::umap_sgd::Schedule;
use crate::numeric::sparse::Sparse;
use crate::space::Space;
use crate::space::graph::Linked;
use crate::space::neighbors::Locality;
use crate::spec::params::{NonNegative, Positive, Share};
use crate::transform::nonparametric::Way;
use crate::transform::point_loss::OwnCost;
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
    most_landmarks: 0,
    time: |n, d| n * (5e4 + 1e4 * d),
    ranges: &[
        NEIGHBORS,
        ("min_dist", SearchRange::Even(0.0, 0.9)),
        ("set_op_mix_ratio", SearchRange::Even(0.1, 1.0)),
    ],
    ..MethodInfo::descent::<Umap>()
};

const DEFAULT_NEIGHBORS: usize = 15;
/// The start spans this much along each axis.
const START_SIZE: f64 = 10.0;
/// The spectral start converges faster with this many more columns than it needs.
const SPARE_MODES: usize = 2;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Umap {
    #[serde(flatten)]
    nearby: Nearby,
    /// How close points may lie in the map, from 0 to spread.
    min_dist: NonNegative,
    /// The scale over which the map's kernel decays, from 0.01 to 100.
    spread: Positive,
    /// The passes over the graph; by default 500, or 200 past 10,000 rows.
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
            nearby: Nearby::default(),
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
        self.nearby.resolve_from(space, 2, DEFAULT_NEIGHBORS).map(drop)
    }

    fn memory(&self, size: Size) -> f64 {
        size.principal()
            .max(size.neighbors(self.nearby.count(size, DEFAULT_NEIGHBORS)) + 70.0 * size.rows * size.dims)
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (locality, count) = match self.nearby.resolve_from(space, 2, DEFAULT_NEIGHBORS)? {
            Locality::Nearest(count) => (Locality::Nearest(count - 1), Some(count)),
            ball => (ball, None),
        };
        let linked = space.linked(locality, run)?;
        let graph = self.fuzzy_union(&linked, run);
        let schedule = Schedule {
            law: kernel(self.min_dist.0, self.spread.0),
            epochs: self
                .n_epochs
                .map_or(if space.len() > 10_000 { 200 } else { 500 }, |epochs| epochs.get().into()),
            rate: self.learning_rate.0 as f32,
            negatives: self.negative_sample_rate.into(),
            repulsion: self.repulsion_strength.0 as f32,
        };
        let map = schedule.descend(&graph, &spectral_start(space, &graph, dims, run)?, run);
        // Each edge attracts a point twice for one round of repulsions.
        let repulsion = self.repulsion_strength.0 * schedule.negatives as f64 / 2.0;
        Ok(Fit::new(map.centred())
            .placing(Way::Descent(OwnCost::Fuzzy { locality, law: schedule.law, repulsion }))
            .on(&linked)
            .resolving("n_neighbors", count)
            .resolving("n_epochs", schedule.epochs))
    }
}

impl Umap {
    fn fuzzy_union(&self, linked: &Linked, run: &Run) -> Sparse {
        let mut arcs: Vec<Vec<(usize, f32)>> = run.cores.map(0..linked.neighbors.len(), |row| {
            let near = linked.neighbors.of(row);
            near.iter()
                .map(|near| near.index)
                .zip(memberships(&near.iter().map(|near| near.distance).collect::<Vec<_>>()))
                .collect()
        });
        for &(i, j, _) in &linked.bridges {
            arcs[i].push((j, 1.0));
            arcs[j].push((i, 1.0));
        }
        let union = self.set_op_mix_ratio.0 as f32;
        Sparse::symmetric(
            arcs.len(),
            |row| arcs[row].iter().copied(),
            |a, b| union * (a + b - 2.0 * a * b) + a * b,
            run,
        )
    }
}

/// The graph's slowest modes, sought from the principal coordinates.
fn spectral_start(space: &Space, graph: &Sparse, dims: usize, run: &Run) -> Result<Matrix> {
    let width = (dims + SPARE_MODES).min(space.len() - 1);
    let guess = initialization::unit_sized(initialization::principal(space, width, run)?, width, run);
    let mut map = graph.smoothed(&guess, run)?.with_width(dims);
    let ranges = map.ranges();
    map.update(|axis, value| {
        START_SIZE * (value - ranges[axis].0) / (ranges[axis].1 - ranges[axis].0).max(1e-300)
    });
    initialization::shake(&mut map, &[1e-4], run);
    Ok(map)
}
