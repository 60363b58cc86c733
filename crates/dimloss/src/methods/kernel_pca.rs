//! Principal components in the feature space of a Gaussian or a polynomial kernel.

use super::Fit;
use super::common::kernel_check::degenerate_kernel_note;
use super::info::{Method, MethodInfo};
use super::range::SearchRange;
use crate::error::{Because, Result, ensure};
use crate::note;
use crate::note::Setting;
use crate::numeric::linalg::{outer, view};
use crate::numeric::stats::median;
use crate::space::Space;
use crate::space::principal::kernel_axes;
use crate::spec::params::{NonNegative, Positive};
use crate::transform::nonparametric::Kernel;
use crate::{Matrix, Run};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::num::NonZeroU8;

pub(super) const GAUSSIAN: MethodInfo = MethodInfo {
    id: "kpca_gaussian",
    summary: "PCA with the kernel exp(−δ²/σ²).",
    source: "Schölkopf, Smola & Müller 1998",
    fits_copies: true,
    paper: Some(|_| ":sigma=1".into()),
    preserves: "variance in the kernel's space",
    default_up_to: 5_000,
    ranges: &[("sigma", SearchRange::TimesDefault(0.2, 10.0))],
    ..MethodInfo::dense::<GaussianKpca>()
};

pub(super) const POLYNOMIAL: MethodInfo = MethodInfo {
    id: "kpca_polynomial",
    summary: "PCA with the kernel (x·y + coef0)^degree, which depends on where the origin is.",
    source: GAUSSIAN.source,
    limits: "Needs coordinates. Up to n − 1 dimensions.",
    needs_coordinates: true,
    fits_copies: true,
    preserves: GAUSSIAN.preserves,
    paper: Some(|_| String::new()),
    ranges: &[("degree", SearchRange::Integer(1.0, 5.0)), ("coef0", SearchRange::Log(0.01, 1e3))],
    ..MethodInfo::dense::<PolynomialKpca>()
};

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct GaussianKpca {
    /// The kernel's width, in the data's units; by default the median distance.
    sigma: Option<Positive>,
}

impl Method for GaussianKpca {
    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (n, distances) = (space.len(), space.cached_distance_rows(run)?);
        let (sigma, grown) = match self.sigma {
            Some(Positive(sigma)) => (sigma, None),
            None => default_width(space.pair_distances(&distances, run))?,
        };
        let warning =
            degenerate_kernel_note(&distances, n, |distance| (-(distance / sigma).powi(2)).exp(), run);
        let values = distances.table(
            &(0..n).collect::<Vec<_>>(),
            n,
            run,
            #[inline(always)]
            move |distance| Kernel::Gaussian { sigma }.at(distance),
        );
        Ok(Fit::from_kernel(Kernel::Gaussian { sigma }, kernel_axes(values, dims, run)?)
            .with_param("sigma", sigma)
            .with_note(grown)
            .with_note(warning))
    }
}

/// The median distance, or that of the rows that differ if most pairs are copies.
fn default_width(mut pairs: Vec<f64>) -> Result<(f64, Option<String>)> {
    if let Some(middle) = median(&mut pairs).filter(|&middle| middle > 0.0) {
        return Ok((middle, None));
    }
    pairs.retain(|&distance| distance > 0.0);
    let note = "most pairs of rows are copies, so sigma is the median of the other distances";
    Ok((median(&mut pairs).because("all the distances are zero")?, Some(note.into())))
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct PolynomialKpca {
    /// The power, from 1 to 255.
    degree: NonZeroU8,
    /// The constant added to each inner product, from 0.
    coef0: NonNegative,
}

impl Default for PolynomialKpca {
    fn default() -> Self {
        Self { degree: const { NonZeroU8::new(2).unwrap() }, coef0: NonNegative(0.0) }
    }
}

impl Method for PolynomialKpca {
    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (n, products) = (space.len(), outer(view(space.coordinates()?), run));
        let kernel = Kernel::Polynomial { degree: self.degree.get().into(), constant: self.coef0.0 };
        let values = Matrix::from_fn(n, n, |i, j| kernel.at(products[(j, i)]));
        drop(products);
        let size = values.max_abs();
        ensure!(
            (1e-120..1e120).contains(&size),
            "the kernel is past the range of a number; lower degree, or use {}",
            Setting::Scale.word("standard")
        );
        let mut axes = kernel_axes(values, dims, run)?;
        // Centring a kernel far from the origin leaves rounding of this size.
        axes.spectrum.keep_above(n as f64 * f64::EPSILON * size);
        let faint = axes.spectrum.values.first().is_none_or(|&first| first < 1e-8 * n as f64 * size);
        Ok(Fit::from_kernel(kernel, axes).with_note(faint.then(|| {
            note!(
                "the kernel is nearly constant, so the map has few correct digits; use {}",
                Setting::Scale.word("standard")
            )
        })))
    }
}
