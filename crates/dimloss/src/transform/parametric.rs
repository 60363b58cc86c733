//! Maps that are a function of a row's own values, some with an inverse.

use super::autoencoder::EncoderDecoder;
use super::gtm::GtmMixture;
use super::nmf::NmfComponents;
use super::polyline::Polyline;
use super::som::Codebook;
use crate::numeric::linalg::{product, view};
use crate::numeric::perceptron::Perceptron;
use crate::space::projection::{Centering, Projection, project_row};
use crate::{Matrix, Run};
use serde::{Deserialize, Serialize};

/// A curve has about this many nodes at most.
const MAX_CURVE_NODES: usize = 128;

/// A function of a centred row.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Mapping {
    /// A linear map, with one axis in each row of `axes`.
    Projection { axes: Matrix, inverse: Inverse },
    /// Keeps this many of the first columns.
    Truncation(usize),
    #[serde(rename = "Parts")]
    Nmf(NmfComponents),
    #[serde(rename = "Lattice")]
    Som(Codebook),
    #[serde(rename = "Mixture")]
    Gtm(GtmMixture),
    #[serde(rename = "Curve")]
    PrincipalCurve(Polyline),
    #[serde(rename = "Network")]
    Autoencoder(EncoderDecoder),
    /// A network alone, whose outputs are in the centred rows' unit.
    Encoder { axes: Matrix, network: Perceptron },
    /// A linear map of a row's profile: its shares of its own sum.
    Profiles { axes: Matrix },
}

/// What undoes a projection.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Inverse {
    None,
    /// The axes are orthonormal, so their transpose is the inverse.
    Axes,
    /// A mixing matrix, with one row for each axis.
    Mixing(Matrix),
    /// None, but these loadings describe the axes better than their weights do.
    Loadings(Matrix),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ParametricMap {
    #[serde(rename = "frame")]
    pub centering: Centering,
    #[serde(rename = "function")]
    pub mapping: Mapping,
}

impl ParametricMap {
    pub fn linear(Projection { centering, axes }: Projection, inverse: Inverse) -> Self {
        Self { centering, mapping: Mapping::Projection { axes, inverse } }
    }

    fn dims(&self) -> usize {
        match &self.mapping {
            Mapping::Projection { axes, .. } | Mapping::Profiles { axes } => axes.rows(),
            Mapping::Encoder { network, .. } => network.outputs(),
            Mapping::Truncation(dims) => *dims,
            Mapping::Nmf(nmf) => nmf.dims(),
            Mapping::Som(som) => som.grid.sides.len(),
            Mapping::Gtm(gtm) => gtm.grid.sides.len(),
            Mapping::PrincipalCurve(_) => 1,
            Mapping::Autoencoder(network) => network.dims(),
        }
    }

    /// The weights of the columns, in a row for each of `dims` axes. `None` unless the map is linear.
    pub fn loadings(&self, dims: usize) -> Option<Matrix> {
        let columns = self.centering.columns();
        match &self.mapping {
            Mapping::Projection { inverse: Inverse::Loadings(loadings), .. } => {
                Some(loadings.transposed().with_width(dims).transposed())
            }
            Mapping::Projection { axes, .. } => Some(Matrix::from_fn(dims, columns, |axis, column| {
                if axis < axes.rows() { axes[(axis, column)] / self.centering.unit } else { 0.0 }
            })),
            Mapping::Truncation(_) => {
                Some(Matrix::from_fn(dims, columns, |axis, column| f64::from(axis == column)))
            }
            Mapping::Nmf(_)
            | Mapping::Som(_)
            | Mapping::Gtm(_)
            | Mapping::PrincipalCurve(_)
            | Mapping::Autoencoder(_)
            | Mapping::Encoder { .. }
            | Mapping::Profiles { .. } => None,
        }
    }

    /// The bytes of its numbers.
    pub fn bytes(&self) -> f64 {
        let (columns, dims) = (self.centering.columns(), self.dims());
        let rows = match &self.mapping {
            Mapping::Projection { .. }
            | Mapping::Truncation(_)
            | Mapping::Nmf(_)
            | Mapping::Profiles { .. } => 2 * dims,
            Mapping::Encoder { axes, network } => axes.rows() + network.weights.len().div_ceil(columns),
            Mapping::Som(som) => som.grid.len(),
            Mapping::Gtm(gtm) => 2 * gtm.grid.len(),
            Mapping::PrincipalCurve(_) => MAX_CURVE_NODES,
            Mapping::Autoencoder(network) => {
                network.axes.rows()
                    + (network.encoder.weights.len() + network.decoder.weights.len()).div_ceil(columns)
            }
        };
        (size_of::<f64>() * rows * columns) as f64
    }

    pub fn transform(&self, rows: &Matrix, run: &Run) -> Matrix {
        let buffer = || vec![0.0; rows.columns()];
        Matrix::by_rows(rows.rows(), self.dims(), run, buffer, |centred, row, out| {
            self.centering.apply_to_row(rows.row(row), centred);
            match &self.mapping {
                Mapping::Projection { axes, .. } => project_row(axes, centred, out),
                Mapping::Truncation(dims) => out.copy_from_slice(&centred[..*dims]),
                Mapping::Nmf(nmf) => nmf.transform(centred, out),
                Mapping::Som(som) => som.transform(centred, out),
                Mapping::Gtm(gtm) => gtm.transform(centred, out),
                Mapping::PrincipalCurve(curve) => out[0] = curve.transform(centred) * self.centering.unit,
                Mapping::Autoencoder(network) => network.transform(centred, out),
                Mapping::Encoder { axes, network } => {
                    let mut inputs = vec![0.0; axes.rows()];
                    project_row(axes, centred, &mut inputs);
                    out.iter_mut()
                        .zip(network.apply(&inputs))
                        .for_each(|(out, value)| *out = value * self.centering.unit);
                }
                Mapping::Profiles { axes } => {
                    let total: f64 = centred.iter().map(|value| value.abs()).sum();
                    centred.iter_mut().filter(|_| total > 0.0).for_each(|value| *value /= total);
                    project_row(axes, centred, out);
                }
            }
        })
    }

    /// Rebuilds the centred rows from a map, or from its first columns. `None` if there is no inverse.
    pub fn inverse_transform(&self, map: &Matrix, run: &Run) -> Option<Matrix> {
        let mix = |rows: &Matrix| {
            let used = map.columns().min(rows.rows());
            let mixed = product(view(map).subcols(0, used), view(rows).subrows(0, used), run);
            Matrix::from_fn(map.rows(), rows.columns(), |row, at| mixed[(row, at)])
        };
        let each = |rebuild: &(dyn Fn(&[f64], &mut [f64]) + Sync)| {
            let own = |_: &mut (), row, out: &mut [f64]| rebuild(&map.row(row)[..self.dims()], out);
            Matrix::by_rows(map.rows(), self.centering.columns(), run, || (), own)
        };
        Some(match &self.mapping {
            Mapping::Projection { axes, inverse: Inverse::Axes } => mix(axes),
            Mapping::Projection { inverse: Inverse::Mixing(rows), .. } => mix(rows),
            Mapping::Nmf(nmf) => mix(&nmf.components),
            Mapping::Gtm(gtm) => each(&|place, out| gtm.inverse_transform(place, out)),
            Mapping::PrincipalCurve(curve) => {
                each(&|place, out| curve.inverse_transform(place[0] / self.centering.unit, out))
            }
            Mapping::Autoencoder(network) => each(&|place, out| network.inverse_transform(place, out)),
            Mapping::Projection { .. }
            | Mapping::Truncation(_)
            | Mapping::Som(_)
            | Mapping::Encoder { .. }
            | Mapping::Profiles { .. } => return None,
        })
    }

    /// Multiplies each axis of a projection by its sign.
    pub fn flip(&mut self, signs: &[f64]) {
        let (axes, mixing) = match &mut self.mapping {
            Mapping::Projection { axes, inverse: Inverse::Mixing(rows) | Inverse::Loadings(rows) } => {
                (axes, Some(rows))
            }
            Mapping::Projection { axes, .. } | Mapping::Profiles { axes } => (axes, None),
            _ => return,
        };
        for rows in mixing.into_iter().chain([axes]) {
            for (axis, sign) in signs.iter().enumerate() {
                rows.row_mut(axis).iter_mut().for_each(|value| *value *= sign);
            }
        }
    }
}
