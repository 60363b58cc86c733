//! Near neighbours in a large table, from an inverted file (Jégou, Douze & Schmid 2011).
//!
//! k-means splits the rows into cells, and each row probes the cells whose centres are nearest. Exact
//! searches from a sample of rows say how many cells that must be; a second sample gives the recall.
//!
//! Under a distance other than the Euclidean, the cells are drawn on axes of landmark MDS. Those only choose
//! where to look: the rows in a cell are ranked by the true distance, and no triangle inequality is assumed.

use super::Space;
use super::distances::{BLOCK, DistanceRows};
use super::exact_search::Neighbor;
use super::f32_distances::F32Distances;
use super::neighbors::Neighbors;
use super::panels::PANEL;
use super::size::{EXACT_UP_TO, SEARCH_AXES};
use crate::error::{Because, Result};
use crate::numeric::kmeans::{kmeans, map_squared_distances};
use crate::numeric::simd::{GROUP, vectorised};
use crate::{Matrix, Run};
use std::ops::Range;

const WANTED_RECALL: f64 = 0.98;
/// A row is compared with no more others than this, whatever the recall, so that the time grows no faster than the rows.
const MAX_CANDIDATES: usize = 100_000;
const SAMPLE: usize = 256;
const ROWS_PER_TASK: usize = 256;

/// The rows, grouped by their k-means cell.
struct InvertedFile {
    centred: Matrix,
    centres: Matrix,
    assignments: Vec<usize>,
    /// The rows sorted by cell, and each cell's range among them.
    order: Vec<usize>,
    spans: Vec<Range<usize>>,
}

impl InvertedFile {
    fn new(points: &Matrix, run: &Run) -> Self {
        let (n, centred) = (points.rows(), points.centred());
        let count = (n as f64).sqrt() as usize;
        let (centres, assignments) =
            kmeans(&centred, count, 3, &mut crate::exec::random::seeded_rng(0, 0), run);
        let mut order: Vec<usize> = (0..n).collect();
        order.sort_by_key(|&row| assignments[row]);
        let border = |cell: usize| order.partition_point(|&row| assignments[row] < cell);
        let spans = (0..count).map(|cell| border(cell)..border(cell + 1)).collect();
        Self { centred, centres, assignments, order, spans }
    }

    /// For each of `rows`, every cell, the nearest first.
    fn cells_by_distance(&self, rows: &[usize], run: &Run) -> Vec<Vec<usize>> {
        map_squared_distances(&self.centred.select_rows(rows), &self.centres, run, |squares| {
            let mut cells: Vec<usize> = (0..squares.len()).collect();
            cells.sort_unstable_by_key(|&cell| (squares[cell].max(0.0).to_bits(), cell));
            cells
        })
    }

    /// How many cells must be probed to find [`WANTED_RECALL`] of the exact neighbours, `truth`, of `rows`.
    fn probes(&self, rows: &[usize], truth: &[&[Neighbor]], run: &Run) -> usize {
        let mut needed = Vec::new();
        for (cells, truth) in self.cells_by_distance(rows, run).iter().zip(truth) {
            needed.extend(
                truth
                    .iter()
                    .filter_map(|near| cells.iter().position(|&cell| cell == self.assignments[near.index])),
            );
        }
        needed.sort_unstable();
        needed[(WANTED_RECALL * needed.len() as f64) as usize] + 1
    }
}

/// Values in single precision that order the points by their distance from a row.
enum SearchKeys<'a> {
    Squared(F32Distances),
    /// Exact distances, times a factor that brings those of neighbours within the range of `f32`.
    Scaled(DistanceRows<'a>, f64),
}

impl SearchKeys<'_> {
    /// Writes each of `rows`' values for a `span` of whole panels to a row of `out`.
    fn fill(&self, rows: &[usize], span: Range<usize>, scratch: &mut Vec<f64>, out: &mut [f32]) {
        match self {
            Self::Squared(distances) => distances.fill_part(rows, span, out),
            Self::Scaled(distances, factor) => {
                scratch.resize(rows.len() * span.len(), 0.0);
                distances.fill_part(rows, span, scratch);
                let key = |distance: f64| ((distance * factor) as f32).min(f32::MAX);
                vectorised(
                    #[inline(always)]
                    || out.iter_mut().zip(&*scratch).for_each(|(out, &distance)| *out = key(distance)),
                );
            }
        }
    }
}

/// The nearest points that one row has met so far, as keys that order by `f32` distance and then by index.
struct Shortlist {
    keys: Vec<u64>,
    bound: f32,
}

impl Shortlist {
    fn offer(&mut self, values: &[f32], first: usize, count: usize) {
        vectorised(
            #[inline(always)]
            || {
                for (chunk, values) in values.chunks(GROUP).enumerate() {
                    if !values.iter().fold(false, |any, &value| any | (value < self.bound)) {
                        continue;
                    }
                    for (at, value) in values.iter().enumerate().filter(|(_, value)| **value < self.bound) {
                        self.keys
                            .push(u64::from(value.to_bits()) << 32 | (first + chunk * GROUP + at) as u64);
                    }
                    if self.keys.len() >= 2 * count {
                        self.trim(count);
                    }
                }
            },
        );
    }

    fn trim(&mut self, count: usize) {
        self.bound = f32::from_bits((*self.keys.select_nth_unstable(count - 1).1 >> 32) as u32);
        self.keys.truncate(count);
    }
}

impl Space {
    /// The approximate `count` nearest of each row, with their exact distances, and the measured recall.
    pub(super) fn approximate_neighbors(&self, count: usize, run: &Run) -> Result<Neighbors> {
        let cells = match self.coordinates() {
            Ok(points) => InvertedFile::new(points, run),
            Err(_) => {
                InvertedFile::new(&self.landmark_coordinates(SEARCH_AXES, run)?.with_width(SEARCH_AXES), run)
            }
        };
        let n = self.len();
        let sample =
            rand::seq::index::sample(&mut crate::exec::random::seeded_rng(0, 1), n, 2 * SAMPLE).into_vec();
        let truth = self.nearest_to(&sample, count, n, run)?;
        let truth: Vec<&[Neighbor]> = truth.chunks(count).collect();
        let probes = cells
            .probes(&sample[..SAMPLE], &truth[..SAMPLE], run)
            .min(cells.spans.len() * MAX_CANDIDATES / n);
        let mut places = vec![0; n];
        cells.order.iter().enumerate().for_each(|(place, &row)| places[row] = place);
        let radii = sample.iter().zip(&truth).map(|(&row, truth)| (places[row], truth[count - 1].distance));
        let sorted = self.subset(&cells.order);
        let keys = if self.is_euclidean() {
            let distances =
                F32Distances::new(&sorted, run).because("there are too many columns to search")?;
            drop(sorted);
            SearchKeys::Squared(distances.precise_enough_for(radii))
        } else {
            let widest = radii.map(|(_, radius)| radius).fold(0.0, f64::max);
            SearchKeys::Scaled(sorted.distance_rows(run), if widest > 0.0 { 1.0 / widest } else { 1.0 })
        };

        run.begin("neighbours", n);
        let tasks = run.cores.map((0..n).step_by(ROWS_PER_TASK), |first| {
            let rows = &cells.order[first..n.min(first + ROWS_PER_TASK)];
            let shortlists = search(&cells, &keys, (first, rows), probes, count + 1, run);
            run.advance(rows.len());
            let finish = |(&row, mut shortlist): (&usize, Shortlist)| {
                shortlist.trim(count + 1);
                let found = shortlist.keys.iter().map(|&key| cells.order[key as u32 as usize]);
                let others: Vec<usize> = found.filter(|&other| other != row).collect();
                let distances = self.distances_of(&others, |&other| (row, other)).into_iter();
                let mut list: Vec<_> =
                    distances.zip(others).map(|(distance, index)| Neighbor { distance, index }).collect();
                list.sort_unstable_by_key(|near| (near.distance.to_bits(), near.index));
                list.truncate(count);
                list
            };
            rows.iter().zip(shortlists).map(finish).collect::<Vec<_>>()
        });
        let mut lists = vec![Vec::new(); n];
        cells.order.iter().zip(tasks.into_iter().flatten()).for_each(|(&row, list)| lists[row] = list);

        let as_near = |(&row, truth): (&usize, &&[Neighbor])| {
            lists[row].iter().filter(|near| near.distance <= truth[count - 1].distance).count()
        };
        let found: usize = sample.iter().zip(&truth).skip(SAMPLE).map(as_near).sum();
        let recall = 100.0 * found as f64 / (SAMPLE * count) as f64;
        let note = format!(
            "neighbours are approximate past {EXACT_UP_TO} rows: {recall:.1}% of the true ones were found, on {SAMPLE} rows searched exactly"
        );
        Ok(Neighbors::new(lists, Some(note)))
    }
}

/// At least `count` candidates for each of `rows`, which start at place `first` in the cells' order.
fn search(
    cells: &InvertedFile,
    keys: &SearchKeys,
    (first, rows): (usize, &[usize]),
    probes: usize,
    count: usize,
    run: &Run,
) -> Vec<Shortlist> {
    let mut visitors = vec![Vec::new(); cells.spans.len()];
    let cells_by_distance = cells.cells_by_distance(rows, run);
    for (preferred, place) in cells_by_distance.iter().zip(first..) {
        let mut seen = 0;
        for (rank, &cell) in preferred.iter().enumerate() {
            if rank >= probes && seen >= count {
                break;
            }
            visitors[cell].push(place);
            seen += cells.spans[cell].len();
        }
    }
    let mut shortlists: Vec<_> =
        rows.iter().map(|_| Shortlist { keys: Vec::new(), bound: f32::INFINITY }).collect();
    let (mut values, mut scratch) = (Vec::new(), Vec::new());
    // The nearest cells go first, which tightens the bounds early.
    for &cell in cells_by_distance[0].iter().filter(|&&cell| !cells.spans[cell].is_empty()) {
        let span = &cells.spans[cell];
        let panels = span.start / PANEL * PANEL..span.end.next_multiple_of(PANEL);
        values.resize(BLOCK * panels.len(), 0.0);
        for places in visitors[cell].chunks(BLOCK) {
            keys.fill(places, panels.clone(), &mut scratch, &mut values);
            for (place, values) in places.iter().zip(values.chunks(panels.len())) {
                shortlists[place - first].offer(
                    &values[span.start - panels.start..][..span.len()],
                    span.start,
                    count,
                );
            }
        }
    }
    shortlists
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::space::Geometry;

    #[test]
    fn nearly_all_true_neighbours_are_found_and_the_note_says_how_many() {
        let (cloud, run) = (crate::testing::normal(4000, 12, 1), Run::new());
        let space =
            Space::euclidean(Matrix::from_fn(4000, 12, |i, j| cloud[(i, j)] + 3.0 * f64::from(i % 12 == j)));
        let (found, exact) =
            (space.approximate_neighbors(10, &run).unwrap(), space.neighbors(10, &run).unwrap());
        let shared = |row: usize| found.of(row).iter().filter(|near| exact.of(row).contains(near)).count();
        let recall = (0..4000).map(shared).sum::<usize>() as f64 / 400.0;
        let note = found.note.unwrap();
        let told: f64 = note.split([':', '%']).nth(1).unwrap().trim().parse().unwrap();
        assert!((96.0..100.0).contains(&recall) && (told - recall).abs() < 1.5, "{recall}; {note}");
    }

    #[test]
    fn nearly_all_true_neighbours_are_found_under_other_distances() {
        let (cloud, run, n) = (crate::testing::normal(1200, 16, 1), Run::new(), 1200);
        for geometry in [Geometry::Manhattan, Geometry::BrayCurtis, Geometry::Jaccard, Geometry::Gower] {
            let cell = |i: usize, j: usize| match cloud[(i, j)] + 2.0 * f64::from(i % 4 == j % 4) {
                value if geometry == Geometry::Gower && value < -1.5 => f64::NAN,
                value if geometry == Geometry::Manhattan => 1e50 * value,
                value => value.max(0.0) / 4.0,
            };
            let space = Space::new(Matrix::from_fn(n, 16, cell), geometry, None);
            let (found, exact) =
                (space.approximate_neighbors(10, &run).unwrap(), space.neighbors(10, &run).unwrap());
            let as_near = |row: usize| {
                let is_true = |near: &&Neighbor| space.distance(row, near.index) <= exact.of(row)[9].distance;
                found.of(row).iter().filter(is_true).count()
            };
            let recall = (0..n).map(as_near).sum::<usize>() as f64 / (10 * n) as f64;
            assert!(recall > 0.96, "{geometry:?}: {recall}");
        }
    }

    #[test]
    fn neighbours_are_found_within_many_tight_clusters() {
        let (cloud, run) = (crate::testing::normal(6000, 12, 1), Run::new());
        let space =
            Space::euclidean(Matrix::from_fn(6000, 12, |i, j| cloud[(i % 200, j)] + 1e-4 * cloud[(i, j)]));
        let (found, exact) =
            (space.approximate_neighbors(5, &run).unwrap(), space.neighbors(5, &run).unwrap());
        assert!((0..6000).filter(|&row| found.of(row) == exact.of(row)).count() > 5700);
    }
}
