//! The lengths of all shortest paths in a graph.
//!
//! A batch of nearby sources shares the lanes of a vector. Their lengths are relaxed together
//! (Bellman-Ford), in the order in which Dijkstra's algorithm settles the points from one of them, until
//! none changes. The bits are those that Dijkstra's algorithm gives for each source.

use super::Space;
use super::cache::CacheKey;
use super::graph::{Graph, NeighborGraph, ShortestPathTree};
use crate::error::Result;
use crate::numeric::simd::{Aligned, GROUP, vectorised};
use crate::{Matrix, Run};
use std::sync::Arc;

const GEODESICS: CacheKey<Matrix> = CacheKey::new();

impl Space {
    /// The n × n matrix of path lengths in the neighbour graph.
    pub fn geodesics(&self, graph: &NeighborGraph, run: &Run) -> Result<Arc<Matrix>> {
        let n = self.len();
        run.afford("the matrix of path lengths", 8.0 * (n * n) as f64)?;
        self.cached((GEODESICS, graph.rule.key()), 8 * n * n, run, || {
            Ok(all_paths(&Graph::of(n, graph.edges()), run))
        })
    }

    /// Like [`Self::geodesics`], if the cache can keep the matrix.
    pub fn geodesics_if_room(&self, graph: &NeighborGraph, run: &Run) -> Result<Option<Arc<Matrix>>> {
        let n = self.len();
        self.cached_if_room((GEODESICS, graph.rule.key()), 8 * n * n, run, || {
            Ok(all_paths(&Graph::of(n, graph.edges()), run))
        })
    }
}

fn all_paths(graph: &Graph, run: &Run) -> Matrix {
    let mut matrix = Matrix::zeros(graph.len(), graph.len());
    graph.paths_from_each(matrix.values_mut().chunks_mut(graph.len()), run, |_, lengths, row| {
        row.copy_from_slice(lengths);
    });
    matrix
}

impl Graph {
    /// Gives `visit` each point, the lengths of its shortest paths, and its own of the `outputs`.
    pub fn paths_from_each<T: Send>(
        &self,
        outputs: impl Iterator<Item = T>,
        run: &Run,
        visit: impl Fn(usize, &[f64], T) + Sync,
    ) {
        let (n, mut outputs) = (self.len(), Vec::from_iter(outputs.map(Some)));
        let batches: Vec<Vec<_>> =
            (0..n).map(|first| batch(self, first, &mut outputs)).filter(|batch| !batch.is_empty()).collect();
        run.begin("shortest paths", n);
        run.cores.map_with(
            batches,
            usize::MAX,
            || (ShortestPathTree::default(), Aligned::zeros(n * GROUP)),
            |(tree, lengths), batch| {
                let lengths = lengths.as_chunks_mut::<GROUP>().0;
                lengths.fill([f64::INFINITY; GROUP]);
                batch.iter().enumerate().for_each(|(lane, (source, _))| lengths[*source][lane] = 0.0);
                self.paths_from(batch[0].0, tree);
                relax(self, &mut tree.order, lengths);
                run.advance(batch.len());
                for (lane, (source, output)) in batch.into_iter().enumerate() {
                    tree.lengths.iter_mut().zip(&*lengths).for_each(|(out, lengths)| *out = lengths[lane]);
                    visit(source, &tree.lengths, output);
                }
            },
        );
    }
}

/// Claims the output rows of up to [`GROUP`] unclaimed sources, by breadth-first search from `first`.
/// The batch is empty if `first` is already claimed.
fn batch<T>(graph: &Graph, first: usize, rows: &mut [Option<T>]) -> Vec<(usize, T)> {
    let (mut batch, mut met, mut next) = (Vec::new(), indexmap::IndexSet::from([first]), 0);
    while let Some(&point) =
        met.get_index(next).filter(|_| batch.len() < GROUP && (next == 0 || !batch.is_empty()))
    {
        batch.extend(rows[point].take().map(|row| (point, row)));
        met.extend(graph.arcs(point).iter().map(|arc| arc.0).filter(|_| !batch.is_empty()));
        next += 1;
    }
    batch
}

fn relax(graph: &Graph, order: &mut [usize], lengths: &mut [[f64; GROUP]]) {
    let mut stale = vec![true; lengths.len()];
    while stale.contains(&true) {
        vectorised(
            #[inline(always)]
            || {
                for &point in &*order {
                    if !std::mem::take(&mut stale[point]) {
                        continue;
                    }
                    let mut best = lengths[point];
                    for &(other, step) in graph.arcs(point) {
                        for (best, length) in best.iter_mut().zip(lengths[other]) {
                            *best = if length + step < *best { length + step } else { *best };
                        }
                    }
                    if best.iter().zip(lengths[point]).fold(false, |any, (&new, old)| any | (new < old)) {
                        lengths[point] = best;
                        graph.arcs(point).iter().for_each(|arc| stale[arc.0] = true);
                    }
                }
            },
        );
        order.reverse();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_width_gives_dijkstras_lengths() {
        for columns in [1, 2, 20] {
            let run = Run::new().threads(1);
            let graph = Space::euclidean(crate::testing::normal(203, columns, 1)).graph(4, &run).unwrap();
            crate::numeric::simd::on_each_width(|| {
                let (all, mut tree) = (all_paths(&graph, &run), ShortestPathTree::default());
                for source in 0..203 {
                    graph.paths_from(source, &mut tree);
                    assert_eq!(all.row(source), tree.lengths);
                }
            });
        }
    }
}
