//! The first half of a codec: which axes it keeps.

use super::panels::{Panels, Strips};
use crate::Run;
use crate::error::Result;
use crate::exec::random::Stream;
use crate::numeric::linalg::{add_outer, eigen, mirrored, product};
use faer::{Mat, MatRef};
use rand::RngExt;
use rand_distr::StandardNormal;

/// The axes of a codec. All are orthonormal, so a code stands for a point among the vectors themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Axes {
    /// The first columns.
    Raw,
    /// The first columns, less their means.
    Centred,
    /// The leading singular vectors, which keep the origin.
    Svd,
    /// The leading principal axes.
    Pca,
    /// The leading principal axes turned at random, which evens out their variances.
    Rotated,
}

/// The mean and the two sets of leading axes of a sample.
pub(super) struct Spectra {
    mean: Vec<f32>,
    principal: Mat<f64>,
    singular: Mat<f64>,
}

impl Spectra {
    pub fn of(sample: &Panels, run: &Run) -> Result<Self> {
        const ROWS_AT_ONCE: usize = 1024;
        let (rows, columns) = (sample.rows, sample.width);
        let mean_of = |column| sample.column(column).map(f64::from).sum::<f64>() / rows as f64;
        let mean = Vec::from_iter((0..columns).map(mean_of));
        let mut covariance = Mat::zeros(columns, columns);
        for first in (0..rows).step_by(ROWS_AT_ONCE) {
            let centred = |column, row| f64::from(sample.get(first + row, column)) - mean[column];
            let block = Mat::from_fn(columns, ROWS_AT_ONCE.min(rows - first), centred);
            add_outer(covariance.as_mut(), block.as_ref(), 1.0 / rows as f64, run);
        }
        let covariance = mirrored(covariance);
        let moments = Mat::from_fn(columns, columns, |i, j| covariance[(i, j)] + mean[i] * mean[j]);
        let mut axes = run.cores.map([covariance, moments], |matrix| eigen(matrix.as_ref())).into_iter();
        let mut next = || axes.next().transpose().map(|found| found.map_or_else(Mat::new, |pairs| pairs.1));
        let (principal, singular) = (next()?, next()?);
        Ok(Self { mean: mean.into_iter().map(|mean| mean as f32).collect(), principal, singular })
    }
}

/// An origin, and axes on which vectors are projected.
pub(super) struct Projection {
    pub mean: Vec<f32>,
    /// `None` keeps the columns.
    pub axes: Option<Strips>,
}

impl Projection {
    pub fn new(axes: Axes, dims: usize, spectra: &Spectra, run: &Run) -> Self {
        let columns = spectra.mean.len();
        let strips = |axes: MatRef<f64>| Strips::from_fn(dims, columns, |axis, at| axes[(at, axis)] as f32);
        let keeps_origin = matches!(axes, Axes::Raw | Axes::Svd);
        let axes = match axes {
            Axes::Raw | Axes::Centred => None,
            Axes::Svd => Some(strips(spectra.singular.as_ref())),
            Axes::Pca => Some(strips(spectra.principal.as_ref())),
            Axes::Rotated => {
                let mut rng = run.rng(Stream::Fit);
                let gaussian = Mat::<f64>::from_fn(dims, dims, |_, _| rng.sample(StandardNormal));
                let rotation = gaussian.qr().compute_thin_Q();
                Some(strips(product(spectra.principal.subcols(0, dims), rotation.as_ref(), run).as_ref()))
            }
        };
        Self { mean: if keeps_origin { vec![0.0; columns] } else { spectra.mean.clone() }, axes }
    }

    pub fn apply(&self, vectors: &Panels, run: &Run) -> Panels {
        let mut centred = Panels::zeros(vectors.rows, vectors.width);
        for (out, panel) in centred.iter_mut().zip(vectors.iter()) {
            for ((out, lanes), mean) in out.iter_mut().zip(panel).zip(&self.mean) {
                *out = lanes.map(|value| value - mean);
            }
        }
        self.axes.as_ref().map(|axes| centred.times(axes, run)).unwrap_or(centred)
    }

    /// The origin's coordinates on the first `dims` axes.
    pub fn projected_mean(&self, dims: usize) -> Vec<f32> {
        let Some(axes) = &self.axes else { return self.mean[..dims].to_vec() };
        let on = |axis| self.mean.iter().enumerate().map(|(at, mean)| mean * axes.get(axis, at)).sum();
        (0..dims).map(on).collect()
    }
}
