//! The parameters that choose each point's neighbours.

use crate::Run;
use crate::error::{Because, Result, ensure};
use crate::numeric::stats::median;
use crate::space::Space;
use crate::space::graph::NeighborGraph;
use crate::space::neighbors::NeighborRule;
use crate::space::size::FitSize;
use crate::spec::params::Positive;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::num::NonZeroUsize;

pub const DEFAULT_NEIGHBORS: usize = 12;
/// For each entry of an n × n matrix, about a quarter of which a sparse factor fills in many dimensions.
const FILL_IN_BYTES_PER_PAIR: f64 = 3.0;
/// For each nonzero of the matrix that is factorised, of which a row has up to k².
const BYTES_PER_NONZERO: f64 = 40.0;

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct NeighborParams {
    /// How many neighbours each point has; by default the number in the method's limits, or else 12.
    n_neighbors: Option<NonZeroUsize>,
    /// In place of n_neighbors: the distance within which points are neighbours.
    radius: Option<Positive>,
}

impl NeighborParams {
    pub fn resolve(self, space: &Space) -> Result<NeighborRule> {
        self.resolve_from(space, 1, DEFAULT_NEIGHBORS)
    }

    /// Like [`Self::resolve`], for a method that needs at `least` so many neighbours and has a default of
    /// its own.
    pub fn resolve_from(self, space: &Space, least: usize, default_count: usize) -> Result<NeighborRule> {
        let (n, most) = (space.len(), space.len() - 1);
        ensure!(least <= most, "it needs {least} neighbours here, and there are {n} distinct rows");
        if let Some(Positive(radius)) = self.radius {
            ensure!(self.n_neighbors.is_none(), "give n_neighbors or radius, not both");
            return Ok(NeighborRule::Within { radius, least });
        }
        let count = self.n_neighbors.map_or(default_count.min(most), usize::from);
        ensure!(
            (least..=most).contains(&count),
            "n_neighbors must be from {least} to {most} for {n} distinct rows, not {count}"
        );
        Ok(NeighborRule::Nearest(count))
    }

    pub fn graph(self, space: &Space, run: &Run) -> Result<NeighborGraph> {
        space.neighbor_graph(self.resolve(space)?, run)
    }

    /// The number of neighbours, for estimating memory. Under a radius, the true number is checked once it
    /// is known.
    pub fn count(self, size: FitSize, default_count: usize) -> f64 {
        (self.n_neighbors.map_or(default_count, usize::from) as f64).min(size.rows)
    }

    /// The bytes of a graph, of a sparse factor of it, and of a basis for the eigenvectors.
    pub fn sparse_memory(self, size: FitSize, default_count: usize) -> f64 {
        let k = self.count(size, default_count);
        size.per_pair(FILL_IN_BYTES_PER_PAIR)
            + size.neighbors(k)
            + BYTES_PER_NONZERO * size.rows * (k * k).min(size.rows)
    }
}

/// The setting of Gracia et al. (2014) for every graph method.
pub fn paper_neighbors(space: &Space) -> String {
    format!(":n_neighbors={}", 7.min(space.duplicates().distinct.len() - 1))
}

/// Each point's distance to its `k`-th neighbour, or to its last if it has fewer.
pub fn kth_distances(space: &Space, k: usize, run: &Run) -> Result<Vec<f64>> {
    let k = k.min(space.len() - 1);
    let neighbors = space.neighbors(k, run)?;
    Ok((0..space.len()).map(|row| neighbors.of(row)[k - 1].distance).collect())
}

/// The median distance from a point to its twelfth neighbour.
pub fn median_kth_distance(space: &Space, run: &Run) -> Result<f64> {
    median(&mut kth_distances(space, DEFAULT_NEIGHBORS, run)?).because("there are no rows")
}
