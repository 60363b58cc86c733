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

/// The groups of some data.
pub(super) struct Groups {
    /// The groups that clear gaps part, largest first.
    pub apart: Partition,
    /// Those groups, cut wherever the data thins.
    pub touching: Partition,
}

/// `size` gives the size of a group of these rows.
pub(super) fn find(evidence: &Evidence, size: impl Fn(&[usize]) -> usize, run: &Run) -> Groups {
    let merged = |parts: &Partition, loosest: Relation| {
        let rows_of = |set: &Vec<usize>| set.iter().flat_map(|&part| &parts.parts[part]).copied().collect();
        let sets = merging::merge(evidence, parts, loosest, run).sets;
        Partition::new(parts.of.len(), sets.iter().map(rows_of).collect())
    };
    let touching = merged(&communities::louvain(&evidence.neighbors), Relation::Unclear);
    Groups { apart: merged(&touching, Relation::Touching).largest_first(|_, rows| size(rows)), touching }
}
