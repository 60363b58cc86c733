//! Covers the data with flat local models: a mixture of probabilistic PCA, fitted by EM.

use crate::error::{Result, ensure};
use crate::exec::random::Stream;
use crate::numeric::kmeans::kmeans;
use crate::numeric::linalg::{dot, eigen, to_matrix, view, weighted_sum};
use crate::space::Space;
use crate::space::principal::PrincipalAxes;
use crate::space::projection::Centering;
use crate::space::size::{F64_BYTES, FitSize};
use crate::transform::gtm::responsibilities;
use crate::{Matrix, Run};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::num::NonZeroUsize;

const EM_ITERATIONS: usize = 15;
/// The mixture is fitted on at most this many principal coordinates more than the map has.
const SPARE_DIMS: usize = 30;
/// Every variance is raised by this share of its model's mean variance.
const RIDGE: f64 = 0.05;
/// For each row and local coordinate: its value in its model, as a feature, and whitened.
const BYTES_PER_FEATURE: f64 = 3.0 * F64_BYTES;

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct MixtureParams {
    /// The number of local models; by default n/(8(d + 1)), from 1 to 60.
    n_models: Option<NonZeroUsize>,
}

impl MixtureParams {
    fn count(self, rows: usize, dims: usize) -> usize {
        self.n_models.map_or((rows / (8 * (dims + 1))).clamp(1, 60), usize::from)
    }

    pub fn check(self, space: &Space, dims: usize) -> Result<()> {
        let (n, models) = (space.len(), self.count(space.len(), dims));
        ensure!(models <= n, "n_models must be from 1 to {n} here, not {models}");
        Ok(())
    }

    /// The bytes of the mixture, and of the principal axes of its features.
    pub fn memory(self, size: FitSize) -> f64 {
        let features = self.count(size.rows as usize, size.dims as usize) as f64 * (size.dims + 1.0);
        size.principal()
            + PrincipalAxes::memory(size.rows, features)
            + BYTES_PER_FEATURE * size.rows * features
    }

    pub fn fit(self, space: &Space, dims: usize, run: &Run) -> Result<Mixture> {
        let (n, count) = (space.len(), self.count(space.len(), dims));
        let points = space.principal_coordinates(dims + SPARE_DIMS, run)?;
        let points = Centering::standard(&points, run).apply(&points, run);
        let owners = kmeans(&points, count, EM_ITERATIONS, &mut run.rng(Stream::Fit), run).1;
        let fitted_to = |shares: &Matrix| {
            let model =
                |model| LocalModel::new(&points, shares.column(model).collect(), dims.min(points.columns()));
            run.cores.map(0..count, model).into_iter().collect::<Result<_>>().map(Mixture)
        };
        let first = fitted_to(&Matrix::from_fn(n, count, |row, model| f64::from(owners[row] == model)))?;
        (1..EM_ITERATIONS).try_fold(first, |mixture, _| fitted_to(&mixture.responsibilities(1.0, run)))
    }
}

pub struct Mixture(Vec<LocalModel>);

impl Mixture {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The models that hold this many `rows`, or else those that hold the most.
    pub fn holding(self, rows: f64, run: &Run) -> Self {
        let shares = self.responsibilities(1.0, run);
        let held = Vec::from_iter((0..self.len()).map(|model| shares.column(model).sum::<f64>()));
        let least = held.iter().copied().fold(0.0, f64::max).min(rows);
        Self(self.0.into_iter().zip(held).filter(|(_, held)| *held >= least).map(|pair| pair.0).collect())
    }

    /// Each model's share of each row. A `temperature` above 1 makes the models overlap more.
    pub fn responsibilities(&self, temperature: f64, run: &Run) -> Matrix {
        Matrix::by_rows(
            self.0[0].neg_logs.len(),
            self.len(),
            run,
            || (),
            |(), row, out| {
                out.iter_mut().zip(&self.0).for_each(|(out, model)| *out = model.neg_logs[row] / temperature);
                responsibilities(out, 0.5);
            },
        )
    }

    /// For each model in turn, a row's local coordinates and a 1, all times the model's share of the row.
    pub fn features(&self, shares: &Matrix) -> Matrix {
        let local = self.0[0].coordinates.columns();
        Matrix::from_fn(shares.rows(), self.len() * (local + 1), |row, feature| {
            let (model, axis) = (feature / (local + 1), feature % (local + 1));
            shares[(row, model)] * if axis == local { 1.0 } else { self.0[model].coordinates[(row, axis)] }
        })
    }
}

/// One probabilistic PCA model of the mixture, applied to all the rows.
struct LocalModel {
    coordinates: Matrix,
    /// For each row, `−ln` of the model's weight times its density, up to a constant.
    neg_logs: Vec<f64>,
}

impl LocalModel {
    fn new(points: &Matrix, shares: Vec<f64>, dims: usize) -> Result<Self> {
        let (width, total) = (points.columns(), shares.iter().sum::<f64>().max(1e-100));
        let (held, mut mean) =
            ((0..shares.len()).filter(|&row| shares[row] > 0.0).collect::<Vec<_>>(), vec![0.0; width]);
        weighted_sum(points, held.iter().map(|&row| (row, shares[row] / total)), &mut mean);
        let offsets = Matrix::from_fn(points.rows(), width, |row, axis| points[(row, axis)] - mean[axis]);
        let weighted = Matrix::from_fn(held.len(), width, |at, axis| {
            offsets[(held[at], axis)] * (shares[held[at]] / total).sqrt()
        });
        let (variances, axes) = eigen((view(&weighted).transpose() * view(&weighted)).as_ref())?;
        let ridge = (RIDGE * variances.iter().sum::<f64>() / width as f64).max(1e-9);
        let noise = variances[dims..].iter().sum::<f64>().max(0.0) / (width - dims).max(1) as f64 + ridge;
        let variances: Vec<f64> =
            variances[..dims].iter().map(|variance| variance.max(0.0) + ridge).collect();

        let coordinates = to_matrix((view(&offsets) * axes.subcols(0, dims)).as_ref());
        let volume =
            variances.iter().map(|variance| variance.ln()).sum::<f64>() + (width - dims) as f64 * noise.ln();
        let neg_log = |row: usize| {
            let (own, offset) = (coordinates.row(row), offsets.row(row));
            let within: f64 =
                own.iter().zip(&variances).map(|(value, variance)| value * value / variance).sum();
            0.5 * (within + (dot(offset, offset) - dot(own, own)) / noise + volume) - total.ln()
        };
        Ok(Self { neg_logs: (0..points.rows()).map(neg_log).collect(), coordinates })
    }
}
