//! Locally linear coordination: a mixture of probabilistic PCA models is fitted by EM, and their local
//! coordinates are then aligned so as to keep LLE's weights.

use super::Fit;
use super::info::{Method, MethodInfo};
use super::lle::Lle;
use super::range::{NEIGHBORS, REG, SearchRange};
use crate::error::{Result, ensure};
use crate::exec::random::Stream;
use crate::numeric::kmeans::kmeans;
use crate::numeric::linalg::{dot, eigen, product, to_matrix, view, weighted_sum};
use crate::space::Space;
use crate::space::principal::PrincipalAxes;
use crate::space::projection::Centering;
use crate::space::size::{F64_BYTES, FitSize};
use crate::transform::gtm::responsibilities;
use crate::{Matrix, Run};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::num::NonZeroUsize;

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "llc",
    summary: "Covers the data with flat local models, and lines them up.",
    source: "Teh & Roweis 2003",
    solver: "dense spectral",
    nested: false,
    random: true,
    cost: "n² D + n (n_models · d)²",
    max_landmarks: 0,
    time: |n, _| n * (4e5 + 4.0 * n.min(2e4)),
    ranges: &[("n_models", SearchRange::RowCount(2.0, 60.0)), NEIGHBORS, REG],
    ..MethodInfo::sparse::<Llc>()
};

const EM_ITERATIONS: usize = 15;
/// The mixture is fitted on at most this many principal coordinates more than the map has.
const SPARE_DIMS: usize = 30;
/// Every variance is raised by this share of its model's mean variance.
const RIDGE: f64 = 0.05;
/// For each row and local coordinate: its value in its model, as a feature, and whitened.
const BYTES_PER_FEATURE: f64 = 3.0 * F64_BYTES;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Llc {
    /// The number of local models; by default n/(8(d + 1)), from 1 to 60.
    n_models: Option<NonZeroUsize>,
    #[serde(flatten)]
    weights: Lle,
}

impl Llc {
    fn models(&self, rows: usize, dims: usize) -> usize {
        self.n_models.map_or((rows / (8 * (dims + 1))).clamp(1, 60), usize::from)
    }
}

impl Method for Llc {
    fn check(&self, space: &Space, dims: usize) -> Result<()> {
        let (n, models) = (space.len(), self.models(space.len(), dims));
        ensure!(models <= n, "n_models must be from 1 to {n} here, not {models}");
        self.weights.check(space, dims)
    }

    fn memory(&self, size: FitSize) -> f64 {
        let features = self.models(size.rows as usize, size.dims as usize) as f64 * (size.dims + 1.0);
        size.principal()
            + self.weights.weights_memory(size)
            + PrincipalAxes::memory(size.rows, features)
            + BYTES_PER_FEATURE * size.rows * features
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (n, count) = (space.len(), self.models(space.len(), dims));
        let points = space.principal_coordinates(dims + SPARE_DIMS, run)?;
        let points = Centering::standard(&points, run).apply(&points, run);
        let local = dims.min(points.columns());
        let owners = kmeans(&points, count, EM_ITERATIONS, &mut run.rng(Stream::Fit), run).1;
        let mut shares = Matrix::from_fn(n, count, |row, model| f64::from(owners[row] == model));
        let mut models = Vec::new();
        for _ in 0..EM_ITERATIONS {
            models = run
                .cores
                .map(0..count, |model| LocalModel::new(&points, shares.column(model).collect(), local))
                .into_iter()
                .collect::<Result<_>>()?;
            shares = Matrix::by_rows(
                n,
                count,
                run,
                || (),
                |(), row, out| {
                    out.iter_mut().zip(&models).for_each(|(out, model)| *out = model.neg_logs[row]);
                    responsibilities(out, 0.5);
                },
            );
        }

        let features = Matrix::from_fn(n, count * (local + 1), |row, feature| {
            let (model, axis) = (feature / (local + 1), feature % (local + 1));
            shares[(row, model)] * if axis == local { 1.0 } else { models[model].coordinates[(row, axis)] }
        });
        // Centring the features takes out the constant solution.
        let principal = PrincipalAxes::new(&features, Centering::centred(&features), n - 1, run)?;
        let rank =
            principal.singular.iter().take_while(|&&value| value > 1e-6 * principal.singular[0]).count();
        let white = principal.whitened(&features, rank, run);
        let (linked, directions) = self.weights.best_directions(&white, space, run)?;
        let map = product(view(&white), directions.subcols(0, dims.min(rank)), run);
        Ok(Fit::new(to_matrix(map.as_ref())).with_param("n_models", count).with_graph(&linked))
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
