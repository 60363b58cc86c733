//! The neighbour graph, with bridges between its connected components, and shortest paths in it.

use super::Space;
use super::cache::CacheKey;
use super::distances::{BLOCK, padded};
use super::neighbors::{BYTES_PER_EDGE, NeighborRule, Neighbors};
use crate::Run;
use crate::error::Result;
use crate::numeric::simd::Aligned;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

const GRAPH: CacheKey<Graph> = CacheKey::new();

/// In a large table, bridges are sought among about this many rows.
const BRIDGE_SAMPLE: usize = 4000;

/// Two points, the lower first, and their distance.
pub(crate) type Edge = (usize, usize, f64);

/// Each point's neighbours, and the bridges that make the graph connected.
pub(crate) struct NeighborGraph {
    pub rule: NeighborRule,
    pub neighbors: Arc<Neighbors>,
    pub bridges: Vec<Edge>,
    /// Whether the bridges were sought in a sample of rows.
    sampled: bool,
}

impl NeighborGraph {
    /// Every edge once, in order of its ends.
    pub fn edges(&self) -> Vec<Edge> {
        let mut edges = links(&self.neighbors);
        edges.extend(&self.bridges);
        edges.sort_unstable_by_key(|&(i, j, _)| (i, j));
        edges.dedup_by_key(|&mut (i, j, _)| (i, j));
        edges.shrink_to_fit();
        edges
    }

    /// What to tell the user of the search and of any bridges.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.neighbors.note.clone().into_iter().chain(bridging_note(&self.bridges, self.sampled))
    }
}

fn links(neighbors: &Neighbors) -> Vec<Edge> {
    let from =
        |i: usize| neighbors.of(i).iter().map(move |to| (i.min(to.index), i.max(to.index), to.distance));
    (0..neighbors.len()).flat_map(from).collect()
}

fn bridging_note(bridges: &[Edge], sampled: bool) -> Option<String> {
    let links = if sampled { "the shortest links in a sample of rows" } else { "their shortest links" };
    let pieces = bridges.len() + 1;
    (pieces > 1).then(|| format!("the neighbour graph was in {pieces} pieces, which were joined by {links}"))
}

/// A connected, undirected graph in compressed sparse rows.
pub(crate) struct Graph {
    /// Every edge once, in order of its ends.
    pub edges: Vec<Edge>,
    /// What to tell the user, if the graph had to be repaired.
    pub note: Option<String>,
    starts: Vec<usize>,
    arcs: Vec<(usize, f64)>,
}

/// The shortest paths from one point.
#[derive(Default)]
pub(crate) struct ShortestPathTree {
    pub lengths: Vec<f64>,
    pub parents: Vec<usize>,
    /// The points as they were settled, so each comes after its parent.
    pub order: Vec<usize>,
    frontier: BinaryHeap<Reverse<u128>>,
}

impl Graph {
    /// The graph of `edges`, which must already be connected.
    pub fn of(n: usize, edges: Vec<Edge>) -> Self {
        let mut arcs: Vec<Edge> =
            edges.iter().flat_map(|&(i, j, length)| [(i, j, length), (j, i, length)]).collect();
        arcs.sort_unstable_by_key(|&(i, j, _)| (i, j));
        let starts = (0..=n).map(|point| arcs.partition_point(|arc| arc.0 < point)).collect();
        Self { edges, note: None, starts, arcs: arcs.iter().map(|&(_, to, length)| (to, length)).collect() }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// The points that `point` is joined to, and their distances.
    #[inline(always)]
    pub fn arcs(&self, point: usize) -> &[(usize, f64)] {
        &self.arcs[self.starts[point]..self.starts[point + 1]]
    }

    /// Dijkstra's algorithm: the lowest (length, index) is settled first.
    pub fn paths_from(&self, source: usize, tree: &mut ShortestPathTree) {
        let ShortestPathTree { lengths, parents, order, frontier } = tree;
        lengths.clear();
        lengths.resize(self.len(), f64::INFINITY);
        parents.resize(self.len(), 0);
        order.clear();
        (lengths[source], parents[source]) = (0.0, source);
        frontier.push(Reverse(source as u128));
        while let Some(Reverse(key)) = frontier.pop() {
            let (length, point) = (f64::from_bits((key >> 64) as u64), key as usize);
            if length > lengths[point] {
                continue;
            }
            order.push(point);
            for &(next, step) in self.arcs(point) {
                if length + step < lengths[next] {
                    (lengths[next], parents[next]) = (length + step, point);
                    frontier.push(Reverse(u128::from((length + step).to_bits()) << 64 | next as u128));
                }
            }
        }
    }
}

/// The connected components, as a union-find forest.
struct UnionFind(Vec<usize>);

impl UnionFind {
    fn of(&mut self, mut point: usize) -> usize {
        while self.0[point] != point {
            self.0[point] = self.0[self.0[point]];
            point = self.0[point];
        }
        point
    }

    /// Adds an edge, and tells whether it joined two components.
    fn join(&mut self, &(i, j, _): &Edge) -> bool {
        let (a, b) = (self.of(i), self.of(j));
        self.0[a.max(b)] = a.min(b);
        a != b
    }
}

impl Space {
    /// Joins each point to its exact `k` nearest, and bridges any components.
    pub fn graph(&self, k: usize, run: &Run) -> Result<Arc<Graph>> {
        run.afford("the neighbour graph", (BYTES_PER_EDGE * self.len() * k) as f64)?;
        self.cached(
            (GRAPH, k),
            (size_of::<Edge>() + 2 * size_of::<(usize, f64)>()) * self.len() * k,
            run,
            || {
                let graph = self.link(NeighborRule::Nearest(k), self.neighbors(k, run)?, false, run)?;
                Ok(Graph {
                    note: bridging_note(&graph.bridges, false),
                    ..Graph::of(self.len(), graph.edges())
                })
            },
        )
    }

    /// The connected graph of [`Self::neighborhoods`], which are approximate in a large table.
    pub fn neighbor_graph(&self, rule: NeighborRule, run: &Run) -> Result<NeighborGraph> {
        self.link(rule, self.neighborhoods(rule, run)?, self.has_approximate_neighbors(), run)
    }

    fn link(
        &self,
        rule: NeighborRule,
        neighbors: Arc<Neighbors>,
        sampled: bool,
        run: &Run,
    ) -> Result<NeighborGraph> {
        let edges = links(&neighbors);
        let bridges = if sampled { self.sampled_bridges(&edges, run)? } else { self.bridges(&edges, run)? };
        Ok(NeighborGraph { rule, neighbors, bridges, sampled })
    }

    /// The bridges within a sample: evenly spaced rows, and the first row of each component.
    fn sampled_bridges(&self, edges: &[Edge], run: &Run) -> Result<Vec<Edge>> {
        let (n, mut pieces) = (self.len(), UnionFind((0..self.len()).collect()));
        edges.iter().for_each(|edge| _ = pieces.join(edge));
        let rows: Vec<usize> =
            (0..n).filter(|&row| row % n.div_ceil(BRIDGE_SAMPLE) == 0 || pieces.of(row) == row).collect();
        let place = |row: usize| rows.partition_point(|&other| other < row);
        let within: Vec<Edge> = rows.iter().map(|&row| (place(pieces.of(row)), place(row), 0.0)).collect();
        Ok(self
            .subset(&rows)
            .bridges(&within, run)?
            .into_iter()
            .map(|(i, j, length)| (rows[i], rows[j], length))
            .collect())
    }

    /// The shortest edges that make `edges` a connected graph, by Borůvka's algorithm.
    pub fn bridges(&self, edges: &[Edge], run: &Run) -> Result<Vec<Edge>> {
        let (n, mut bridges) = (self.len(), Vec::new());
        let mut pieces = UnionFind((0..n).collect());
        let count = n - edges.iter().filter(|edge| pieces.join(edge)).count();
        let (rows, order) = ((0..n).collect::<Vec<_>>(), |&(i, j, length): &Edge| (length.to_bits(), i, j));
        while bridges.len() + 1 < count {
            let (source, piece) =
                (self.cached_distance_rows(run)?, (0..n).map(|point| pieces.of(point)).collect::<Vec<_>>());
            let exits = run.cores.map_with(
                rows.chunks(BLOCK),
                usize::MAX,
                || Aligned::zeros(BLOCK * padded(n)),
                |buffer, rows| {
                    source.fill(rows, 0, buffer);
                    let exit = |(&i, distances): (&usize, &[f64])| {
                        let outside = (0..n).filter(|&j| piece[j] != piece[i]);
                        outside
                            .min_by_key(|&j| distances[j].to_bits())
                            .map(|j| (piece[i], (i.min(j), i.max(j), distances[j])))
                    };
                    rows.iter().zip(buffer.chunks(padded(n))).filter_map(exit).collect::<Vec<_>>()
                },
            );
            let mut exits = exits.concat();
            exits.sort_unstable_by_key(|(piece, edge)| (*piece, order(edge)));
            exits.dedup_by_key(|exit| exit.0);
            bridges.extend(exits.into_iter().map(|exit| exit.1).filter(|edge| pieces.join(edge)));
        }
        Ok(bridges)
    }
}
