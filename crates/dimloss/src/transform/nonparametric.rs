//! Places a new row by its distances to the reference rows: those that a map was fitted on.

use super::point_loss::{PointLoss, PointOptimizer};
use crate::error::Result;
use crate::exec::memory::Demand;
use crate::numeric::linalg::{barycentre_weights, dot, weighted_sum};
use crate::numeric::simd::Aligned;
use crate::space::distances::{BLOCK, padded};
use crate::space::exact_search::Neighbor;
use crate::space::graph::{Edge, Graph, ShortestPathTree};
use crate::space::neighbors::NeighborRule;
use crate::space::principal::scaling_kernel;
use crate::space::size::{F64_BYTES, TableSize};
use crate::space::{Geometry, Space, is_same_row};
use crate::{Matrix, Run};
use serde::{Deserialize, Serialize};
use std::sync::{Arc, OnceLock};

/// Dividing by a smaller eigenvalue of a walk would throw new rows off the map.
const MIN_EIGENVALUE: f64 = 0.05;
/// For each reference row: its path lengths' place, and what an optimiser knows of it.
const BYTES_PER_REFERENCE_ROW: f64 = 100.0;
/// For each edge of the graph: its copy, and its two arcs while they are sorted.
const BYTES_PER_EDGE: f64 = 130.0;
/// For each column: a thread's steps to a row's neighbours, from which it interpolates.
const THREAD_BYTES_PER_COLUMN: f64 = 300.0;

/// The demand of placing `rows` rows in `dims` dimensions, beside the model and those rows.
pub(crate) fn placing_demand(reference: TableSize, rows: usize, dims: usize) -> Demand {
    let maps = F64_BYTES * dims as f64 * 2.0 * (reference.rows + rows) as f64;
    let demand =
        reference.demand(reference.panels() + maps + BYTES_PER_REFERENCE_ROW * reference.rows as f64);
    Demand { per_thread: demand.per_thread + THREAD_BYTES_PER_COLUMN * reference.width(), ..demand }
}

/// The rows that a map was fitted on, and their coordinates in it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Reference {
    pub source: ReferenceRows,
    pub map: Matrix,
}

/// Where a new row's distances to the reference rows come from.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum ReferenceRows {
    Points(Arc<Matrix>, Geometry),
    /// The reference rows' columns in a row of precomputed distances.
    Columns(Vec<usize>),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct NonparametricMap {
    /// If distances are path lengths in a graph: how a new row chooses its neighbours, and the graph's
    /// edges.
    #[serde(rename = "paths")]
    pub geodesics: Option<(NeighborRule, Vec<Edge>)>,
    #[serde(rename = "way")]
    pub extension: Extension,
}

/// The out-of-sample extension, which turns a row's distances into coordinates.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Extension {
    /// LLE's barycentric weights: the mix of its neighbours that best rebuilds the row. Without
    /// coordinates, the weights are inverse squared distances.
    Interpolation {
        #[serde(rename = "locality")]
        neighbor_rule: NeighborRule,
        ridge: f64,
    },
    /// Nyström's formula for a centred kernel, given the kernel's mean at each reference row.
    Nystrom { kernel: Kernel, means: Vec<f64> },
    /// Nyström's formula for a random walk: the mean position after one step, divided by the axis's
    /// eigenvalue.
    #[serde(rename = "Walk")]
    RandomWalk {
        #[serde(rename = "locality")]
        neighbor_rule: Option<NeighborRule>,
        sigma: f64,
        weights: Vec<f64>,
        eigenvalues: Vec<f64>,
    },
    #[serde(rename = "Descent")]
    Optimization(PointLoss),
}

impl Default for Extension {
    fn default() -> Self {
        Self::Interpolation { neighbor_rule: NeighborRule::Nearest(12), ridge: 1e-3 }
    }
}

/// A kernel of kernel PCA.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Kernel {
    /// `−δ²/2`
    #[serde(rename = "Scaling")]
    ClassicalScaling,
    /// `exp(−δ²/σ²) − 1`. Centring removes the 1, and leaving it out keeps a wide kernel's digits.
    Gaussian {
        sigma: f64,
    },
    Polynomial {
        degree: i32,
        constant: f64,
    },
}

impl Kernel {
    /// The kernel's value at a distance or, for the polynomial, at an inner product.
    #[inline(always)]
    pub fn at(self, argument: f64) -> f64 {
        match self {
            Self::ClassicalScaling => scaling_kernel(argument),
            Self::Gaussian { sigma } => {
                crate::numeric::exponential::exp_m1(-(argument * (1.0 / sigma)).powi(2))
            }
            Self::Polynomial { degree, constant } => (argument + constant).powi(degree),
        }
    }
}

/// Places rows one at a time, and holds what all the rows of one call share.
struct Extender<'a> {
    reference: &'a Reference,
    rounding: f64,
    points: Option<&'a Matrix>,
    /// The reference map with one axis in each row.
    axes: Matrix,
    /// Each axis's sum of squares.
    squares: Vec<f64>,
    graph: Option<(NeighborRule, Graph)>,
    /// The path lengths from each reference row, found when they are first needed.
    lengths: Vec<OnceLock<Vec<f64>>>,
    optimizer: Option<PointOptimizer<'a>>,
}

impl Reference {
    fn size(&self) -> TableSize {
        let rows = self.map.rows();
        let (columns, geometry) = match &self.source {
            ReferenceRows::Points(points, geometry) => (points.columns(), *geometry),
            ReferenceRows::Columns(_) => (0, Geometry::Precomputed),
        };
        TableSize::new(rows, columns, geometry)
    }
}

impl NonparametricMap {
    /// The bytes of this map and of its `reference`.
    pub fn bytes(&self, reference: &Reference) -> f64 {
        let edges = self.geodesics.as_ref().map_or(0, |(_, edges)| size_of_val(&edges[..]));
        reference.size().bytes() + (edges + size_of_val(reference.map.values())) as f64
    }

    /// The demand of placing this many `rows`.
    pub fn demand(&self, reference: &Reference, rows: usize) -> Demand {
        let paths = self.geodesics.as_ref().map_or(0.0, |(_, edges)| {
            F64_BYTES * (reference.map.rows() as f64).powi(2) + BYTES_PER_EDGE * edges.len() as f64
        });
        placing_demand(reference.size(), rows, reference.map.columns()).plus(paths)
    }

    pub fn transform(
        &self,
        reference: &Reference,
        rounding: f64,
        rows: &Matrix,
        run: &Run,
    ) -> Result<Matrix> {
        let (count, dims) = (reference.map.rows(), reference.map.columns());
        let space = match &reference.source {
            ReferenceRows::Points(points, geometry) => Some(Space::shared(points.clone(), *geometry)),
            ReferenceRows::Columns(_) => None,
        };
        let demand = self.demand(reference, rows.rows());
        run.afford("placing the rows", demand.total())?;
        let run = &run.leaving(demand);
        let source = space.as_ref().map(|space| space.distance_rows(run));
        let axes = reference.map.transposed();
        let extender = Extender {
            reference,
            rounding,
            points: space.as_ref().and_then(|space| space.coordinates().ok()),
            squares: (0..dims).map(|axis| dot(axes.row(axis), axes.row(axis))).collect(),
            axes,
            graph: self
                .geodesics
                .as_ref()
                .map(|(neighbor_rule, edges)| (*neighbor_rule, Graph::of(count, edges.clone()))),
            lengths: (0..count).map(|_| OnceLock::new()).collect(),
            optimizer: if let Extension::Optimization(cost) = &self.extension {
                Some(PointOptimizer::new(cost, &reference.map))
            } else {
                None
            },
        };

        let mut map = Matrix::zeros(rows.rows(), dims);
        run.begin("placing rows", rows.rows());
        let blocks = map.values_mut().chunks_mut((BLOCK * dims).max(1)).zip((0..).step_by(BLOCK));
        run.cores.map_with(
            blocks,
            usize::MAX,
            || Aligned::zeros(BLOCK * padded(count)),
            |buffer, (out, first)| {
                let block: Vec<usize> = (first..rows.rows()).take(BLOCK).collect();
                source.iter().for_each(|source| source.fill_from(rows, &block, buffer));
                for ((&row, out), distances) in
                    block.iter().zip(out.chunks_mut(dims)).zip(buffer.chunks_mut(padded(count)))
                {
                    if let ReferenceRows::Columns(columns) = &reference.source {
                        distances
                            .iter_mut()
                            .zip(columns)
                            .for_each(|(distance, &at)| *distance = rows[(row, at)]);
                    }
                    extender.transform(&self.extension, rows.row(row), &mut distances[..count], out);
                }
                run.advance(block.len());
            },
        );
        Ok(map)
    }
}

impl Extender<'_> {
    fn transform(&self, extension: &Extension, row: &[f64], distances: &mut [f64], out: &mut [f64]) {
        let map = &self.reference.map;
        let copies = distances.iter().enumerate().filter(|(_, distance)| **distance <= self.rounding);
        // A row with missing cells can be 0 away from others than its own copy.
        let differs = |at: usize| match &self.reference.source {
            ReferenceRows::Points(points, _) => !is_same_row(row, points.row(at)),
            ReferenceRows::Columns(_) => false,
        };
        if let Some((same, _)) = copies.min_by_key(|&(at, distance)| (distance.to_bits(), differs(at))) {
            return out.copy_from_slice(map.row(same));
        }
        self.extend_geodesics(distances);
        match extension {
            Extension::Interpolation { neighbor_rule, ridge } => {
                let near = neighbor_rule.among(distances, None);
                let weights = self.interpolation(row, &near, *ridge);
                weighted_sum(map, near.iter().map(|near| near.index).zip(weights), out);
            }
            Extension::Nystrom { kernel, means } => {
                if let (Kernel::Polynomial { .. }, Some(points)) = (kernel, self.points) {
                    distances
                        .iter_mut()
                        .enumerate()
                        .for_each(|(at, value)| *value = dot(row, points.row(at)));
                }
                distances.iter_mut().zip(means).for_each(|(value, mean)| *value = kernel.at(*value) - mean);
                let own = distances.iter().sum::<f64>() / distances.len() as f64;
                distances.iter_mut().for_each(|value| *value -= own);
                for (axis, out) in out.iter_mut().enumerate() {
                    *out = dot(distances, self.axes.row(axis)) / self.squares[axis];
                }
            }
            Extension::RandomWalk { neighbor_rule, sigma, weights, eigenvalues } => {
                let near = neighbor_rule.map(|neighbor_rule| neighbor_rule.among(distances, None));
                let nearest = distances.iter().copied().fold(f64::MAX, f64::min);
                let step = |distance: f64| {
                    (0.5 * (nearest - distance) / sigma * ((nearest + distance) / sigma)).exp()
                };
                match near {
                    Some(near) => {
                        distances.fill(0.0);
                        near.iter().for_each(|near| distances[near.index] = step(near.distance));
                    }
                    None => distances
                        .iter_mut()
                        .zip(weights)
                        .for_each(|(value, weight)| *value = step(*value) * weight),
                }
                let total: f64 = distances.iter().sum();
                let least = if neighbor_rule.is_some() { MIN_EIGENVALUE } else { 0.0 };
                for (axis, (out, &eigenvalue)) in out.iter_mut().zip(eigenvalues).enumerate() {
                    *out = dot(distances, self.axes.row(axis))
                        / total
                        / if eigenvalue > least { eigenvalue } else { 1.0 };
                }
            }
            Extension::Optimization(_) => {
                self.optimizer.iter().for_each(|optimizer| optimizer.transform(distances, out))
            }
        }
    }

    /// Replaces straight distances by the shortest paths through the row's neighbours.
    fn extend_geodesics(&self, distances: &mut [f64]) {
        let Some((neighbor_rule, graph)) = &self.graph else { return };
        let near = neighbor_rule.among(distances, None);
        distances.fill(f64::INFINITY);
        for Neighbor { index, distance: step } in near {
            let lengths = self.lengths[index].get_or_init(|| {
                let mut tree = ShortestPathTree::default();
                graph.paths_from(index, &mut tree);
                tree.lengths
            });
            for (shortest, length) in distances.iter_mut().zip(lengths) {
                *shortest = if step + length < *shortest { step + length } else { *shortest };
            }
        }
    }

    fn interpolation(&self, row: &[f64], near: &[Neighbor], ridge: f64) -> Vec<f64> {
        let others: Vec<usize> = near.iter().map(|near| near.index).collect();
        self.points.and_then(|points| barycentre_weights(row, points, &others, ridge)).unwrap_or_else(|| {
            let weights = near.iter().map(|other| (near[0].distance / other.distance).powi(2));
            let total: f64 = weights.clone().sum();
            weights.map(|weight| weight / total).collect()
        })
    }
}
