//! Every point's list of neighbours, by count or within a radius.

use super::Space;
use super::cache::CacheKey;
use super::distances::{BLOCK, Blocking, padded};
use super::exact_search::{Neighbor, NeighborScanner, ScannerScratch};
use super::size::EXACT_UP_TO;
use crate::Run;
use crate::error::Result;
use crate::numeric::simd::Aligned;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const EXACT_NEIGHBORS: CacheKey<Neighbors> = CacheKey::new();
const APPROXIMATE_NEIGHBORS: CacheKey<Neighbors> = CacheKey::new();

/// The approximate search holds a centred copy of the data, a sorted one, and one in single precision.
const SEARCH_BYTES_PER_VALUE: usize = 2 * size_of::<f64>() + size_of::<f32>();
/// What one neighbour costs in the lists and in the graphs that are built from them.
pub(crate) const BYTES_PER_EDGE: usize = 160;

/// Which points are a point's neighbours.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum NeighborRule {
    Nearest(usize),
    /// Those within `radius`, or the `least` nearest if there are fewer.
    Within {
        radius: f64,
        least: usize,
    },
}

impl NeighborRule {
    /// The neighbours of a point, nearest first, given its `distances` and its `own` index among them.
    pub fn among(self, distances: &[f64], own: Option<usize>) -> Vec<Neighbor> {
        let all = distances.iter().zip(0..).filter(|other| Some(other.1) != own);
        let count = match self {
            Self::Nearest(count) => count,
            Self::Within { radius, least } => {
                all.clone().filter(|other| *other.0 <= radius).count().max(least)
            }
        };
        let order = |near: &Neighbor| (near.distance.to_bits(), near.index);
        let (mut found, mut bound) = (Vec::new(), f64::INFINITY);
        for (&distance, index) in all {
            if distance < bound || found.len() < count {
                found.push(Neighbor { distance, index });
            }
            if found.len() == 2 * count {
                bound = found.select_nth_unstable_by_key(count - 1, order).1.distance;
                found.truncate(count);
            }
        }
        found.sort_unstable_by_key(order);
        found.truncate(count);
        found
    }

    /// A hashable form of the rule, for the cache.
    pub(super) fn key(self) -> (usize, Option<u64>) {
        match self {
            Self::Nearest(count) => (count, None),
            Self::Within { radius, least } => (least, Some(radius.to_bits())),
        }
    }
}

/// Each point's nearest others, in order.
pub(crate) struct Neighbors {
    starts: Vec<usize>,
    all: Vec<Neighbor>,
    /// Tells the user if the neighbours are approximate, or lie beyond the radius.
    pub note: Option<String>,
}

impl Neighbors {
    pub(super) fn new(lists: Vec<Vec<Neighbor>>, note: Option<String>) -> Self {
        let mut starts = vec![0];
        lists.iter().enumerate().for_each(|(row, list)| starts.push(starts[row] + list.len()));
        Self { starts, all: lists.concat(), note }
    }

    pub fn of(&self, row: usize) -> &[Neighbor] {
        &self.all[self.starts[row]..self.starts[row + 1]]
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// The length of all the lists together.
    pub fn total(&self) -> usize {
        self.all.len()
    }
}

impl Space {
    /// The `count` nearest of each point; `count` is from 1 to n − 1.
    pub fn neighbors(&self, count: usize, run: &Run) -> Result<Arc<Neighbors>> {
        let bytes = self.len() * count * size_of::<Neighbor>();
        run.afford("the lists of neighbours", 2.0 * bytes as f64)?;
        self.cached((EXACT_NEIGHBORS, count), bytes, run, || {
            let rows: Vec<usize> = (0..self.len()).collect();
            let all = self.nearest_to(&rows, count, self.len(), run)?;
            let starts = (0..=rows.len()).map(|row| row * count).collect();
            Ok(Neighbors { starts, all, note: None })
        })
    }

    /// The `count` nearest of each of `rows` in turn, among the first `among` points.
    pub fn nearest_to(&self, rows: &[usize], count: usize, among: usize, run: &Run) -> Result<Vec<Neighbor>> {
        let scanner = if self.is_small(run) {
            NeighborScanner::Exact(self, self.cached_distance_rows(run)?)
        } else {
            NeighborScanner::new(self, run)
        };
        // A block's distances are held in both precisions, and a row's candidates with their places.
        let (per_entry, per_point) = (size_of::<f64>() + size_of::<f32>(), 2 * size_of::<Neighbor>());
        let Blocking { block, threads } = self.blocking(self.block(), per_entry, per_point, run);
        run.begin("neighbours", rows.len());
        let blocks =
            run.cores.map_with(rows.chunks(block), threads, ScannerScratch::default, |scratch, rows| {
                run.advance(rows.len());
                let views = scanner.views(among, rows, scratch);
                views.iter().flat_map(|view| view.nearest(count)).collect::<Vec<_>>()
            });
        Ok(blocks.concat())
    }

    /// The neighbours that a method works with. In a large table the nearest are approximate.
    pub fn neighborhoods(&self, rule: NeighborRule, run: &Run) -> Result<Arc<Neighbors>> {
        match rule {
            NeighborRule::Nearest(count) if self.has_approximate_neighbors() => {
                let bytes = self.len() * count * size_of::<Neighbor>();
                run.afford(
                    "the search for neighbours",
                    (2 * bytes + SEARCH_BYTES_PER_VALUE * self.values.values().len()) as f64,
                )?;
                self.cached((APPROXIMATE_NEIGHBORS, rule.key()), bytes, run, || {
                    self.approximate_neighbors(count, run)
                })
            }
            NeighborRule::Nearest(count) => self.neighbors(count, run),
            NeighborRule::Within { radius, least } => self.radius_neighbors(radius, least, run).map(Arc::new),
        }
    }

    pub(super) fn has_approximate_neighbors(&self) -> bool {
        self.len() > EXACT_UP_TO && self.width().is_some()
    }

    fn radius_neighbors(&self, radius: f64, least: usize, run: &Run) -> Result<Neighbors> {
        let (n, source, held) = (self.len(), self.cached_distance_rows(run)?, AtomicUsize::new(0));
        let (rows, buffer) = ((0..n).collect::<Vec<_>>(), || Aligned::zeros(BLOCK * padded(n)));
        let blocks = run.cores.map_with(rows.chunks(BLOCK), usize::MAX, buffer, |buffer, rows| {
            source.fill(rows, 0, buffer);
            let ball = |(&row, distances): (&usize, &[f64])| {
                let list = NeighborRule::Within { radius, least }.among(&distances[..n], Some(row));
                // Past the budget, neighbours are only counted, so that the refusal can name the size.
                let fits = held.fetch_add(BYTES_PER_EDGE * list.len(), Relaxed) as f64 <= run.free();
                if fits { list } else { Vec::new() }
            };
            rows.iter().zip(buffer.chunks(padded(n))).map(ball).collect::<Vec<_>>()
        });
        run.afford("the graph of this radius", held.into_inner() as f64)?;
        let lists: Vec<_> = blocks.into_iter().flatten().collect();
        let isolated = lists.iter().filter(|list| list.iter().any(|near| near.distance > radius)).count();
        let note = format!(
            "rows with too few others within the radius took their {least} nearest instead: {isolated}"
        );
        Ok(Neighbors::new(lists, (isolated > 0).then_some(note)))
    }
}
