//! The groups of the data: communities of its neighbour graph, merged until clear gaps part all that remain.

mod communities;
pub(super) mod merging;
pub(super) mod relation;
mod seam;
mod valley;

use super::partition::Partition;
use crate::Run;
use relation::{Evidence, Relation};

/// The fewest rows that can be a group or an island.
pub(super) const LEAST_ROWS: usize = 10;

pub(super) fn find(evidence: &Evidence, run: &Run) -> Partition {
    let communities = communities::louvain(&evidence.neighbors);
    let merged = merging::merge(evidence, &communities, Relation::Touching, run);
    let rows_of = |set: &Vec<usize>| set.iter().flat_map(|&part| &communities.parts[part]).copied().collect();
    Partition::new(communities.of.len(), merged.sets.iter().map(rows_of).collect())
}
