//! How thin the data is where two sets of rows meet, from the neighbour graph alone.
//!
//! The links that cross a cut, each divided by its row's reach, add up in proportion to the density of rows
//! along that cut. So the cut between two sets can be set beside cuts through their middles, however the sets
//! are bent.

use crate::space::graph::Graph;
use crate::space::neighbors::Neighbors;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The most neighbours of a row that count towards [`Seam::leak`].
const LEAK_NEIGHBORS: usize = 10;

/// Where two sets of rows meet.
pub(super) struct Seam {
    /// The flux between the sets, over the flux through the middle of the thinner one. About 1 or more where
    /// nothing parts them.
    pub ratio: f64,
    /// The share of a set's very nearest neighbours that are in the other set, for the set where it is higher.
    pub leak: f64,
    /// Each set's rows, from the seam outwards.
    pub sides: [Vec<usize>; 2],
    /// Each of those rows' distance from the middle of the seam along the graph, negative for the first set.
    pub places: [Vec<f64>; 2],
}

/// The rows of one side, by the length of their shortest paths to the other. Those with no path count as farthest.
struct Sweep {
    rows: Vec<usize>,
    lengths: Vec<f64>,
}

/// The neighbour graph, with what each row's links weigh.
pub(super) struct Flux {
    graph: Graph,
    weights: Vec<f64>,
}

/// For each of n rows that is in one of the `sets`, whether that is the second.
pub(super) fn sides_of(n: usize, sets: [&[usize]; 2]) -> Vec<Option<bool>> {
    let mut side_of = vec![None; n];
    for (side, rows) in [false, true].into_iter().zip(sets) {
        rows.iter().for_each(|&row| side_of[row] = Some(side));
    }
    side_of
}

impl Flux {
    pub fn new(neighbors: &Neighbors, masses: &[f64]) -> Self {
        let rows = 0..neighbors.len();
        let edges_of =
            |i: usize| neighbors.of(i).iter().map(move |to| (i.min(to.index), i.max(to.index), to.distance));
        let mut edges: Vec<_> = rows.clone().flat_map(edges_of).collect();
        edges.sort_unstable_by_key(|&(i, j, _)| (i, j));
        edges.dedup_by_key(|&mut (i, j, _)| (i, j));
        let reach = |row: usize| neighbors.of(row).last().map_or(0.0, |far| far.distance);
        // Given distances can be 0 between rows that differ.
        let least = rows.clone().map(reach).filter(|&reach| reach > 0.0).reduce(f64::min).unwrap_or(1.0);
        let weights = rows.map(|row| masses[row] / reach(row).max(least)).collect();
        Self { graph: Graph::of(neighbors.len(), edges), weights }
    }

    pub fn seam(&self, neighbors: &Neighbors, sets: [&[usize]; 2]) -> Seam {
        let side_of = sides_of(neighbors.len(), sets);
        let crossing = |row: usize, most: usize| {
            let other = side_of[row].map(|side| !side);
            neighbors.of(row).iter().take(most).filter(|near| side_of[near.index] == other).count() as f64
        };
        let across: f64 =
            sets.concat().iter().map(|&row| self.weights[row] * crossing(row, usize::MAX)).sum();
        let nearest = (sets[0].len().min(sets[1].len()) / 3).clamp(3, LEAK_NEIGHBORS);
        let leaks = sets.map(|rows| {
            rows.iter().map(|&row| crossing(row, nearest)).sum::<f64>() / (nearest * rows.len()) as f64
        });
        let [first, second] = sets.map(|rows| self.outwards(rows, &side_of));
        let half_gap = first.lengths[0] / 2.0;
        let places = [
            first.lengths.iter().map(|length| half_gap - length).collect(),
            second.lengths.iter().map(|length| length - half_gap).collect(),
        ];
        let sides = [first.rows, second.rows];
        let within = self.through_middle(neighbors, &sides[0]).min(self.through_middle(neighbors, &sides[1]));
        Seam {
            ratio: if across > 0.0 { across / within } else { 0.0 },
            leak: leaks[0].max(leaks[1]),
            sides,
            places,
        }
    }

    /// Orders the `rows` of one side by Dijkstra's algorithm, started from the whole of the other side.
    fn outwards(&self, rows: &[usize], side_of: &[Option<bool>]) -> Sweep {
        let (own, mut lengths) = (side_of[rows[0]], vec![f64::INFINITY; side_of.len()]);
        let mut frontier = BinaryHeap::new();
        for &row in rows {
            let exits =
                self.graph.arcs(row).iter().filter(|arc| side_of[arc.0].is_some() && side_of[arc.0] != own);
            lengths[row] = exits.map(|arc| arc.1).fold(f64::INFINITY, f64::min);
            frontier.push(Reverse((lengths[row].to_bits(), row)));
        }
        let mut order = Vec::with_capacity(rows.len());
        while let Some(Reverse((bits, row))) = frontier.pop() {
            if bits != lengths[row].to_bits() {
                continue;
            }
            order.push(row);
            for &(to, step) in self.graph.arcs(row) {
                if side_of[to] == own && lengths[row] + step < lengths[to] {
                    lengths[to] = lengths[row] + step;
                    frontier.push(Reverse((lengths[to].to_bits(), to)));
                }
            }
        }
        let farthest =
            order.iter().map(|&row| lengths[row]).rfind(|length| length.is_finite()).unwrap_or(0.0);
        Sweep { lengths: order.iter().map(|&row| lengths[row].min(farthest)).collect(), rows: order }
    }

    /// The mean flux across the cuts that divide the middle half of `order`.
    fn through_middle(&self, neighbors: &Neighbors, order: &[usize]) -> f64 {
        let (count, mut places) = (order.len() as f64, vec![None; neighbors.len()]);
        for (place, &row) in order.iter().enumerate() {
            places[row] = Some((place as f32).clamp(0.25 * count as f32, 0.75 * count as f32));
        }
        let cuts_crossed = |row: usize| -> f64 {
            let spans = neighbors.of(row).iter().filter_map(|near| Some(places[near.index]? - places[row]?));
            spans.map(|span| f64::from(span.abs())).sum()
        };
        order.iter().map(|&row| self.weights[row] * cuts_crossed(row)).sum::<f64>() / (count / 2.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::space::Space;
    use crate::{Matrix, Run};

    /// The seam between the two halves of 80 evenly spaced rows, with `gap` more between the halves.
    fn ratio_across(gap: f64) -> f64 {
        let line = Matrix::from_fn(80, 1, |row, _| row as f64 + if row < 40 { 0.0 } else { gap });
        let neighbors = Space::euclidean(line).neighbors(6, &Run::new()).unwrap();
        let rows: Vec<usize> = (0..80).collect();
        Flux::new(&neighbors, &[1.0; 80]).seam(&neighbors, [&rows[..40], &rows[40..]]).ratio
    }

    #[test]
    fn a_seam_is_1_on_an_even_line_and_falls_to_0_as_a_gap_opens() {
        assert!((ratio_across(0.0) - 1.0).abs() < 1e-12);
        assert!((0.1..0.5).contains(&ratio_across(2.5)));
        assert_eq!(ratio_across(7.0), 0.0);
    }
}
