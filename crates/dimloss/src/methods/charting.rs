//! Manifold charting: each local model gets an affine map, such that the models agree on where the rows that they
//! share belong.
//!
//! Brand fits his mixture with a prior that makes neighbouring charts overlap. Here it is that of `llc`, whose
//! responsibilities are softened until the charts overlap enough.

use super::Fit;
use super::common::mixture::{Mixture, MixtureParams};
use super::info::{Method, MethodInfo};
use super::range::SearchRange;
use crate::error::Result;
use crate::numeric::linalg::{eigen, view};
use crate::space::Space;
use crate::space::principal::PrincipalAxes;
use crate::space::projection::Centering;
use crate::space::size::FitSize;
use crate::{Matrix, Run};
use faer::Mat;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "charting",
    summary: "Covers the data with flat charts, and joins them where they overlap.",
    source: "Brand 2002",
    solver: "dense spectral",
    nested: false,
    random: true,
    cost: "n D min(n, D) + n (n_models · d)²",
    max_landmarks: 0,
    time: |n, _| n * 4e5,
    ranges: &[("n_models", SearchRange::RowCount(2.0, 60.0))],
    ..MethodInfo::sparse::<Charting>()
};

/// Charts overlap enough when a row's likeliest has on average no more than this share of it.
const MAX_OWN_SHARE: f64 = 0.85;
/// No chart may have more than this share of its own rows, or it could be placed anywhere at no cost.
const MAX_CHART_SHARE: f64 = 0.7;
/// A chart on a few outliers is too narrow ever to overlap, so each needs this many rows for each local coordinate.
const LEAST_ROWS_PER_COORDINATE: usize = 3;
/// Added to a chart's scatter, as a share of its diagonal.
const RIDGE: f64 = 1e-7;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Charting {
    #[serde(flatten)]
    mixture: MixtureParams,
}

impl Method for Charting {
    fn check(&self, space: &Space, dims: usize) -> Result<()> {
        self.mixture.check(space, dims)
    }

    fn memory(&self, size: FitSize) -> f64 {
        self.mixture.memory(size)
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (n, mixture) = (space.len(), self.mixture.fit(space, dims, run)?);
        let models = mixture.len();
        let mixture = mixture.holding((LEAST_ROWS_PER_COORDINATE * (dims + 1)) as f64, run);
        let dropped = models - mixture.len();
        let shares = overlapping_shares(&mixture, run);
        let mut features = mixture.features(&shares);
        // The disagreement is vᵀ(B − UᵀU)v, with U the features and B the charts' own scatters. Once each chart is
        // whitened by its scatter, the least for a map of unit variance is along the leading principal axes.
        let width = features.columns() / mixture.len();
        for chart in 0..mixture.len() {
            let own = view(&features).subcols(chart * width, width);
            let weighted =
                Mat::from_fn(n, width, |row, at| own[(row, at)] / shares[(row, chart)].max(1e-200).sqrt());
            let mut scatter = weighted.transpose() * &weighted;
            (0..width).for_each(|at| scatter[(at, at)] *= 1.0 + RIDGE);
            let (sizes, axes) = eigen(scatter.as_ref())?;
            let scale =
                |axis: usize| if sizes[axis] > 1e-14 * sizes[0] { 1.0 / sizes[axis].sqrt() } else { 0.0 };
            let white = own * Mat::from_fn(width, width, |at, axis| axes[(at, axis)] * scale(axis));
            (0..n * width).for_each(|at| {
                features[(at / width, chart * width + at % width)] = white[(at / width, at % width)]
            });
        }
        // Centring takes out the constant solution.
        let principal = PrincipalAxes::new(&features, Centering::centred(&features), n - 1, run)?;
        let usable = principal.singular.iter().take(dims).take_while(|&&value| value > 1e-6).count();
        Ok(Fit::new(principal.whitened(&features, usable, run)).with_param("n_models", models).with_note(
            (dropped > 0)
                .then(|| format!("charts that held too few rows were left out: {dropped} of {models}")),
        ))
    }
}

fn overlapping_shares(mixture: &Mixture, run: &Run) -> Matrix {
    const MAX_WARMINGS: i32 = 20;
    let own_share = |shares: &Matrix| {
        (0..shares.rows()).map(|row| shares.row(row).iter().copied().fold(0.0, f64::max)).sum::<f64>()
            / shares.rows() as f64
    };
    let is_shared = |shares: &Matrix, chart: usize| {
        shares.column(chart).map(|share| share * (share - MAX_CHART_SHARE)).sum::<f64>() <= 0.0
    };
    let mut warmer = (0..MAX_WARMINGS).map(|step| mixture.responsibilities(1.5f64.powi(step), run));
    warmer
        .find(|shares| {
            own_share(shares) <= MAX_OWN_SHARE && (0..mixture.len()).all(|chart| is_shared(shares, chart))
        })
        .unwrap_or_else(|| mixture.responsibilities(1.0, run))
}
