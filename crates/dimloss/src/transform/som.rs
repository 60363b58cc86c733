//! A self-organising map: prototypes on a regular grid.

use super::grid::Grid;
use crate::Matrix;
use crate::numeric::kmeans::argmin;
use crate::numeric::linalg::squared_distance;
use serde::{Deserialize, Serialize};

/// One prototype for each unit of a grid.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Codebook {
    pub grid: Grid,
    pub prototypes: Matrix,
}

impl Codebook {
    /// The row's squared distance to each prototype.
    pub fn squares(&self, row: &[f64]) -> Vec<f64> {
        (0..self.grid.len()).map(|unit| squared_distance(row, self.prototypes.row(unit))).collect()
    }

    /// The best matching unit's position, moved along each axis to the lowest point of the parabola
    /// through the squared distances of its neighbours. At an edge of the grid, the row is projected on
    /// the line to the one neighbour instead.
    pub fn transform(&self, row: &[f64], out: &mut [f64]) {
        let squares = self.squares(row);
        let best = argmin(&squares);
        let toward = |other: usize| {
            let link = squared_distance(self.prototypes.row(best), self.prototypes.row(other));
            let share = 0.5 - (squares[other] - squares[best]) / (2.0 * link);
            // Past the edge the offset levels off, so that rows out there keep their order.
            share / (1.0 + 2.0 * (-share).max(0.0))
        };
        for (axis, out) in out.iter_mut().enumerate() {
            let offset = match self.grid.beside(best, axis) {
                [Some(before), Some(after)] => {
                    let [before, after] = [before, after].map(|unit| squares[unit] - squares[best]);
                    (before - after) / (2.0 * (before + after))
                }
                [None, Some(after)] => toward(after),
                [Some(before), None] => -toward(before),
                [None, None] => 0.0,
            };
            *out = self.grid.position(best, axis) as f64 + if offset.is_finite() { offset } else { 0.0 };
        }
    }
}
