//! Centres rows, and projects them on axes.

use crate::numeric::linalg::dot;
use crate::{Matrix, Run};
use faer::MatRef;
use serde::{Deserialize, Serialize};

/// Turns a row into `(row − origin − mean)/unit`. The shift has two steps, since a mean near a large
/// offset would be rounded. Saved models store these fields by name.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Centering {
    origin: Vec<f64>,
    mean: Vec<f64>,
    pub unit: f64,
}

impl Centering {
    pub fn identity(columns: usize) -> Self {
        Self { origin: vec![0.0; columns], mean: vec![0.0; columns], unit: 1.0 }
    }

    /// Moves the mean of `points` to 0.
    pub fn centred(points: &Matrix) -> Self {
        let (origin, mut sums) = (points.row(0).to_vec(), vec![0.0; points.columns()]);
        for row in 0..points.rows() {
            sums.iter_mut()
                .zip(points.row(row))
                .zip(&origin)
                .for_each(|((sum, value), origin)| *sum += value - origin);
        }
        Self { origin, mean: sums.iter().map(|sum| sum / points.rows() as f64).collect(), unit: 1.0 }
    }

    /// Moves the mean of `points` to 0, and scales their total variance to 1.
    pub fn standard(points: &Matrix, run: &Run) -> Self {
        let centering = Self::centred(points);
        Self {
            unit: (centering.apply(points, run).squared_norm() / points.rows() as f64).sqrt(),
            ..centering
        }
    }

    pub fn columns(&self) -> usize {
        self.mean.len()
    }

    pub fn apply_to_row(&self, row: &[f64], out: &mut [f64]) {
        let factor = 1.0 / self.unit;
        for ((out, value), (origin, mean)) in out.iter_mut().zip(row).zip(self.origin.iter().zip(&self.mean))
        {
            *out = (value - origin - mean) * factor;
        }
    }

    pub fn undo(&self, points: &mut Matrix) {
        points.update(|column, value| value * self.unit + self.mean[column] + self.origin[column]);
    }

    /// A centred and scaled copy of the points.
    pub fn apply(&self, points: &Matrix, run: &Run) -> Matrix {
        self.apply_to_rows(points, 0..points.rows(), run)
    }

    pub fn apply_to_rows(&self, points: &Matrix, rows: std::ops::Range<usize>, run: &Run) -> Matrix {
        let centre = |(): &mut (), at, out: &mut [f64]| self.apply_to_row(points.row(rows.start + at), out);
        Matrix::by_rows(rows.len(), points.columns(), run, || (), centre)
    }
}

/// A linear map of centred rows.
pub(crate) struct Projection {
    pub centering: Centering,
    /// One axis in each row.
    pub axes: Matrix,
}

impl Projection {
    /// The projection on the columns of `axes`.
    pub fn new(centering: Centering, axes: MatRef<f64>) -> Self {
        Self { centering, axes: Matrix::from_fn(axes.ncols(), axes.nrows(), |axis, at| axes[(at, axis)]) }
    }

    pub fn transform(&self, rows: &Matrix, run: &Run) -> Matrix {
        let buffer = || vec![0.0; rows.columns()];
        Matrix::by_rows(rows.rows(), self.axes.rows(), run, buffer, |centred, row, out| {
            self.centering.apply_to_row(rows.row(row), centred);
            project_row(&self.axes, centred, out);
        })
    }
}

/// Writes a centred row's coordinate along each row of `axes`. Adding 0 turns −0 into 0.
pub(crate) fn project_row(axes: &Matrix, centred: &[f64], out: &mut [f64]) {
    out.iter_mut().enumerate().for_each(|(axis, out)| *out = dot(axes.row(axis), centred) + 0.0);
}
