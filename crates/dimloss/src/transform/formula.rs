//! Maps that are a function of a row's own numbers, some with an inverse.

use super::curve::Curve;
use super::lattice::Lattice;
use super::mixture::Mixture;
use super::network::Network;
use super::parts::Parts;
use crate::numeric::linalg::{dot, product, view};
use crate::{Matrix, Run};
use faer::MatRef;
use serde::{Deserialize, Serialize};

/// A shift and a change of unit. The shift has two steps, since a mean near a large offset is rounded.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Frame {
    origin: Vec<f64>,
    mean: Vec<f64>,
    pub unit: f64,
}

impl Frame {
    pub fn identity(columns: usize) -> Self {
        Self { origin: vec![0.0; columns], mean: vec![0.0; columns], unit: 1.0 }
    }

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

    /// Centred, with a total variance of 1.
    pub fn standard(points: &Matrix, run: &Run) -> Self {
        let frame = Self::centred(points);
        Self { unit: (frame.view(points, run).squared_norm() / points.rows() as f64).sqrt(), ..frame }
    }

    fn enter(&self, row: &[f64], out: &mut [f64]) {
        let factor = 1.0 / self.unit;
        for ((out, value), (origin, mean)) in out.iter_mut().zip(row).zip(self.origin.iter().zip(&self.mean))
        {
            *out = (value - origin - mean) * factor;
        }
    }

    /// The points as this frame sees them.
    pub fn view(&self, points: &Matrix, run: &Run) -> Matrix {
        self.view_of(points, 0..points.rows(), run)
    }

    pub fn view_of(&self, points: &Matrix, rows: std::ops::Range<usize>, run: &Run) -> Matrix {
        let enter = |(): &mut (), at, out: &mut [f64]| self.enter(points.row(rows.start + at), out);
        Matrix::by_rows(rows.len(), points.columns(), run, || (), enter)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Function {
    /// One axis in each row.
    Projection {
        axes: Matrix,
        inverse: Inverse,
    },
    /// This many of the first columns.
    Truncation(usize),
    Parts(Parts),
    Lattice(Lattice),
    Mixture(Mixture),
    Curve(Curve),
    Network(Network),
}

/// What undoes a projection.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Inverse {
    None,
    /// The axes are orthonormal, so they do themselves.
    Axes,
    /// One row for each axis.
    Mixing(Matrix),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Formula {
    pub frame: Frame,
    pub function: Function,
}

impl Formula {
    /// The projection on the columns of `axes`.
    pub fn projection(frame: Frame, axes: MatRef<f64>, inverse: Inverse) -> Self {
        let axes = Matrix::from_fn(axes.ncols(), axes.nrows(), |axis, at| axes[(at, axis)]);
        Self { frame, function: Function::Projection { axes, inverse } }
    }

    fn dims(&self) -> usize {
        match &self.function {
            Function::Projection { axes, .. } => axes.rows(),
            Function::Truncation(dims) => *dims,
            Function::Parts(parts) => parts.dims(),
            Function::Lattice(lattice) => lattice.grid.sides.len(),
            Function::Mixture(mixture) => mixture.grid.sides.len(),
            Function::Curve(_) => 1,
            Function::Network(network) => network.dims(),
        }
    }

    pub fn place(&self, rows: &Matrix, run: &Run) -> Matrix {
        let buffer = || vec![0.0; rows.columns()];
        Matrix::by_rows(rows.rows(), self.dims(), run, buffer, |seen, row, out| {
            self.frame.enter(rows.row(row), seen);
            match &self.function {
                Function::Projection { axes, .. } => {
                    out.iter_mut().enumerate().for_each(|(axis, out)| *out = dot(axes.row(axis), seen) + 0.0)
                }
                Function::Truncation(dims) => out.copy_from_slice(&seen[..*dims]),
                Function::Parts(parts) => parts.place(seen, out),
                Function::Lattice(lattice) => lattice.place(seen, out),
                Function::Mixture(mixture) => mixture.place(seen, out),
                Function::Curve(curve) => out[0] = curve.place(seen) * self.frame.unit,
                Function::Network(network) => network.place(seen, out),
            }
        })
    }

    /// The rows that a map, or its first columns, stands for, as the frame sees them.
    pub fn rebuild(&self, map: &Matrix, run: &Run) -> Option<Matrix> {
        let mix = |rows: &Matrix| {
            let used = map.columns().min(rows.rows());
            let mixed = product(view(map).subcols(0, used), view(rows).subrows(0, used), run);
            Matrix::from_fn(map.rows(), rows.columns(), |row, at| mixed[(row, at)])
        };
        let each = |rebuild: &(dyn Fn(&[f64], &mut [f64]) + Sync)| {
            let own = |_: &mut (), row, out: &mut [f64]| rebuild(&map.row(row)[..self.dims()], out);
            Matrix::by_rows(map.rows(), self.frame.mean.len(), run, || (), own)
        };
        Some(match &self.function {
            Function::Projection { axes, inverse: Inverse::Axes } => mix(axes),
            Function::Projection { inverse: Inverse::Mixing(rows), .. } => mix(rows),
            Function::Parts(parts) => mix(&parts.parts),
            Function::Mixture(mixture) => each(&|place, out| mixture.rebuild(place, out)),
            Function::Curve(curve) => each(&|place, out| curve.rebuild(place[0] / self.frame.unit, out)),
            Function::Network(network) => each(&|place, out| network.rebuild(place, out)),
            Function::Projection { .. } | Function::Truncation(_) | Function::Lattice(_) => return None,
        })
    }

    /// Multiplies each axis of a projection by its sign.
    pub fn flip(&mut self, signs: &[f64]) {
        let Function::Projection { axes, inverse } = &mut self.function else { return };
        let mixing = if let Inverse::Mixing(rows) = inverse { Some(rows) } else { None };
        for rows in mixing.into_iter().chain([axes]) {
            for (axis, sign) in signs.iter().enumerate() {
                rows.row_mut(axis).iter_mut().for_each(|value| *value *= sign);
            }
        }
    }
}
