//! The islands that a reader sees in a map.
//!
//! Rows are linked in order of mutual reachability, as in HDBSCAN (Campello, Moulavi & Sander 2013). Two clumps
//! stay islands only if the link between them is a visible gap, and their outskirts do not meet along a broad front.
//! So an even cloud is one island, and so is a cloud with two knots in it.

use super::groups::LEAST_ROWS;
use super::groups::relation::{LOCAL, core_distance, inverse_dimension, links_per_row};
use super::partition::{Partition, thinned};
use crate::error::Result;
use crate::numeric::linalg::squared_distance;
use crate::numeric::stats::{median, quantile};
use crate::space::Space;
use crate::space::neighbors::Neighbors;
use crate::{Matrix, Run};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Each row is linked to this many of its nearest.
const LINKS: usize = 12;
/// An island has at least one row in this many.
const MOST_ISLANDS: usize = 200;
/// A gap is this many times sparser than the clumps on both sides of it.
const THINNING: f64 = 2.7;
/// In more dimensions than this, a gap must still be as wide as in this many.
const MOST_DIMENSIONS: f64 = 3.0;
/// A cut through an even cloud of m rows in a plane parts about 2.5 √m pairs of mutual neighbours. A border that
/// parts a third as many shows no gap.
const KNIT_BORDER: f64 = 2.5 / 3.0;
/// A gap narrower than this share of the map's diagonal cannot be seen.
const VISIBLE_SHARE: f64 = 0.01;
/// Rows stacked on at least this many places are on a grid, and a gap must be wider than its step.
const GRID_PLACES: usize = 25;
/// In a map of more than three dimensions, other rows take the island of the nearest of this many.
const EXEMPLARS: usize = 2000;

/// The audited rows of a map, as a reader sees them.
pub(super) struct Picture {
    pub space: Space,
    /// As many of each row's nearest as the data has listed.
    pub neighbors: Arc<Neighbors>,
    /// The least distance that can be seen.
    pub visible: f64,
}

/// The fewest of this many `rows` that make an island.
pub(super) fn least_island(rows: usize) -> usize {
    LEAST_ROWS.max(rows / MOST_ISLANDS)
}

/// Linked rows, with sums over them.
#[derive(Clone, Copy)]
struct Clump {
    rows: usize,
    core_distances: f64,
    inverse_dimensions: f64,
}

impl Clump {
    /// The shortest link that is a gap beside this clump. Along a line, chance leaves wider gaps than in a plane.
    fn least_gap(self) -> f64 {
        let rows = self.rows as f64;
        let exponent = (self.inverse_dimensions / rows).clamp(MOST_DIMENSIONS.recip(), 1.0);
        self.core_distances / rows * THINNING.powf(exponent)
    }
}

/// The root of a `row` in a forest, whose paths it shortens.
fn root(parents: &mut [usize], mut row: usize) -> usize {
    while parents[row] != row {
        parents[row] = parents[parents[row]];
        row = parents[row];
    }
    row
}

impl Picture {
    pub fn new(space: Space, run: &Run) -> Result<Self> {
        let neighbors = space.neighbors(links_per_row(space.len()), run)?;
        let width = |column: usize| {
            let mut values: Vec<f64> = space.values().column(column).collect();
            let [low, high] = [0.01, 0.99].map(|share| quantile(&mut values, share).unwrap_or(0.0));
            high - low
        };
        let diagonal = (0..space.values().columns()).map(width).fold(0.0, f64::hypot);
        let mut visible = VISIBLE_SHARE * diagonal;
        if (GRID_PLACES..space.len() / 2).contains(&space.duplicates().distinct.len()) {
            let steps = space.distinct().neighbors(1, run)?;
            let mut steps: Vec<f64> = (0..steps.len()).map(|place| steps.of(place)[0].distance).collect();
            visible = visible.max(1.5 * median(&mut steps).unwrap_or(0.0));
        }
        Ok(Self { space, neighbors, visible })
    }

    pub fn islands(&self, run: &Run) -> Result<Partition> {
        let (n, least) = (self.space.len(), least_island(self.space.len()));
        let cores: Vec<f64> = (0..n).map(|row| core_distance(&self.neighbors, row)).collect();
        let edges_of =
            |i: usize| self.neighbors.of(i).iter().take(LINKS).map(move |to| (i, to.index, to.distance));
        let mut edges: Vec<_> = (0..n).flat_map(edges_of).collect();
        edges.extend(self.space.bridges(&edges, run)?);
        edges.iter_mut().for_each(|(i, j, length)| *length = length.max(cores[*i]).max(cores[*j]));
        edges.sort_unstable_by_key(|&(i, j, length)| (length.to_bits(), i, j));

        let clump = |row: usize| Clump {
            rows: 1,
            core_distances: cores[row],
            inverse_dimensions: inverse_dimension(&self.neighbors, row),
        };
        let mut clumps: Vec<Clump> = (0..n).map(clump).collect();
        let (mut linked, mut islands) = (Vec::from_iter(0..n), Vec::from_iter(0..n));
        for (i, j, length) in edges {
            let [a, b] = [i, j].map(|row| root(&mut linked, row));
            if a == b {
                continue;
            }
            linked[b] = a;
            let [a, b] = [i, j].map(|row| root(&mut islands, row));
            let is_gap_for =
                |clump: Clump| clump.rows >= least && length > clump.least_gap().max(self.visible);
            if !(is_gap_for(clumps[a]) && is_gap_for(clumps[b])) {
                islands[b] = a;
                clumps[a] = Clump {
                    rows: clumps[a].rows + clumps[b].rows,
                    core_distances: clumps[a].core_distances + clumps[b].core_distances,
                    inverse_dimensions: clumps[a].inverse_dimensions + clumps[b].inverse_dimensions,
                };
            }
        }
        let of: Vec<usize> = (0..n).map(|row| root(&mut islands, row)).collect();
        let border_exponent = 1.0 - 1.0 / self.space.values().columns().max(2) as f64;
        for ([a, b], pairs) in self.borders(&of) {
            if pairs as f64 > KNIT_BORDER * (clumps[a].rows.min(clumps[b].rows) as f64).powf(border_exponent)
            {
                let [a, b] = [a, b].map(|island| root(&mut islands, island));
                islands[b] = a;
            }
        }
        let islands = Partition::by_key((0..n).map(|row| Some(root(&mut islands, row))));
        Ok(islands.largest_first(|_, rows| rows.len()))
    }

    /// How many pairs of mutual neighbours each two parts have between them. `part_of` has each row's part.
    fn borders(&self, part_of: &[usize]) -> BTreeMap<[usize; 2], usize> {
        let nearest = |row: usize| self.neighbors.of(row).iter().take(LOCAL).map(|near| near.index);
        let mut borders = BTreeMap::new();
        for (row, &own) in part_of.iter().enumerate() {
            for other in nearest(row).filter(|&other| own < part_of[other]) {
                if nearest(other).any(|back| back == row) {
                    *borders.entry([own, part_of[other]]).or_default() += 1;
                }
            }
        }
        borders
    }

    /// For each row of the `whole` map, the audited row that is drawn nearest. `audited` are their places in it.
    pub fn nearest_audited(&self, whole: &Matrix, audited: &[usize], run: &Run) -> Vec<usize> {
        let points = self.space.values();
        let most = if points.columns() > 3 { EXEMPLARS } else { usize::MAX };
        let mut sorted = thinned(&Vec::from_iter(0..points.rows()), most);
        sorted.sort_by(|&a, &b| points[(a, 0)].total_cmp(&points[(b, 0)]));
        let exemplars = points.select_rows(&sorted);
        let firsts: Vec<f64> = exemplars.column(0).collect();
        let nearest = |row: usize| {
            let point = whole.row(row);
            let start = firsts.partition_point(|&first| first < point[0]);
            let (mut best, mut least) = (0, f64::INFINITY);
            let mut try_one = |at: usize| {
                let squared = squared_distance(point, exemplars.row(at));
                if squared < least {
                    (best, least) = (at, squared);
                }
                (firsts[at] - point[0]).powi(2) < least
            };
            _ = (start..firsts.len()).all(&mut try_one);
            _ = (0..start).rev().all(&mut try_one);
            sorted[best]
        };
        run.cores.map_rows(whole.rows(), |row| audited.binary_search(&row).unwrap_or_else(|_| nearest(row)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::normal;

    #[test]
    fn the_nearest_audited_row_is_that_of_a_plain_search() {
        let (whole, run, audited) = (normal(200, 2, 5), Run::new(), Vec::from_iter((0..200).step_by(4)));
        let picture = Picture::new(Space::euclidean(whole.select_rows(&audited)), &run).unwrap();
        for (row, found) in picture.nearest_audited(&whole, &audited, &run).into_iter().enumerate() {
            let distance = |at: usize| squared_distance(whole.row(row), whole.row(audited[at]));
            assert!((0..audited.len()).all(|other| distance(found) <= distance(other)));
        }
    }
}
