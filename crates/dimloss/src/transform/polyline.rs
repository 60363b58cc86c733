//! A principal curve as a polyline. A row's coordinate is the arc length of its nearest point on it.

use crate::Matrix;
use crate::numeric::linalg::{squared_distance, weighted_sum};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Polyline {
    vertices: Matrix,
    /// The arc length up to each vertex, strictly rising.
    lengths: Vec<f64>,
}

impl Polyline {
    /// Leaves out each vertex that repeats the one before. `None` if no segment is left.
    pub fn new(vertices: &Matrix) -> Option<Self> {
        let (mut kept, mut lengths) = (vec![0], vec![0.0]);
        for vertex in 1..vertices.rows() {
            let last = kept.len() - 1;
            let step = squared_distance(vertices.row(kept[last]), vertices.row(vertex)).sqrt();
            if step > 1e-12 * (1.0 + lengths[last]) {
                kept.push(vertex);
                lengths.push(lengths[last] + step);
            }
        }
        (kept.len() > 1).then(|| Self { vertices: vertices.select_rows(&kept), lengths })
    }

    /// The arc length at the row's nearest point, and the row's squared distance from there. A row past an
    /// end goes on along the last segment, so that such rows keep their order.
    pub fn project(&self, row: &[f64]) -> (f64, f64) {
        let (last, mut best) = (self.lengths.len() - 2, (0.0, f64::INFINITY));
        let mut from = squared_distance(row, self.vertices.row(0));
        for piece in 0..=last {
            let (to, length) = (
                squared_distance(row, self.vertices.row(piece + 1)),
                self.lengths[piece + 1] - self.lengths[piece],
            );
            let foot = (from - to + length * length) / (2.0 * length);
            let along = foot.clamp(0.0, length);
            let squared = from - along * (2.0 * foot - along);
            if squared < best.1 {
                let past = (piece == 0 && foot < 0.0) || (piece == last && foot > length);
                best = (self.lengths[piece] + if past { foot } else { along }, squared);
            }
            from = to;
        }
        best
    }

    pub fn transform(&self, row: &[f64]) -> f64 {
        self.project(row).0
    }

    pub fn inverse_transform(&self, length: f64, out: &mut [f64]) {
        let end = self.lengths.partition_point(|&at| at < length).clamp(1, self.lengths.len() - 1);
        let share = (length - self.lengths[end - 1]) / (self.lengths[end] - self.lengths[end - 1]);
        weighted_sum(&self.vertices, [(end - 1, 1.0 - share), (end, share)], out);
    }
}
