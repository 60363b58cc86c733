//! A principal curve: each of its points is the mean of the rows that project there. The smoother fits
//! local lines, over a span that narrows as the curve settles.

use super::Fit;
use super::info::{Method, MethodInfo};
use super::range::SearchRange;
use crate::error::{Because, Result, ensure};
use crate::layout::initialization;
use crate::numeric::linalg::weighted_sum;
use crate::space::Space;
use crate::space::projection::Centering;
use crate::space::size::FitSize;
use crate::spec::params::Share;
use crate::transform::parametric::{Mapping, ParametricMap};
use crate::transform::polyline::Polyline;
use crate::{Matrix, Run};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "principal_curve",
    summary: "Passes a smooth curve through the middle of the data; a row lies at its length along it.",
    source: "Hastie & Stuetzle 1989",
    new_rows: "projects on the curve",
    limits: "Needs coordinates. One dimension only.",
    cost: "n D a step",
    time: |n, _| 1e5 * n,
    ranges: &[("span", SearchRange::Log(0.03, 0.8))],
    ..MethodInfo::learnt::<PrincipalCurve>()
};

const VERTICES: usize = 100;
const INITIAL_SPAN: f64 = 0.6;
/// The span is multiplied by this whenever the curve has settled.
const SPAN_DECAY: f64 = 0.8;
const MIN_WINDOW: usize = 5;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct PrincipalCurve {
    /// The share of the rows that each point of the curve is fitted to, from 0 to 1. Less bends more.
    span: Share,
    /// The most iterations.
    max_iter: usize,
}

impl Default for PrincipalCurve {
    fn default() -> Self {
        Self { span: Share(0.2), max_iter: 200 }
    }
}

impl Method for PrincipalCurve {
    fn check(&self, _: &Space, dims: usize) -> Result<()> {
        ensure!(dims == 1, "a curve has 1 dimension, not {dims}");
        Ok(())
    }

    fn memory(&self, size: FitSize) -> f64 {
        size.principal()
    }

    fn fit(&self, space: &Space, _: usize, run: &Run) -> Result<Fit> {
        let centering = Centering::standard(space.values(), run);
        let (points, mut lengths) =
            (centering.apply(space.values(), run), initialization::pca(space, 1, run)?.into_values());
        let (mut span, mut error, mut iterations) = (INITIAL_SPAN.max(self.span.0), f64::INFINITY, 0);
        loop {
            let curve = Polyline::new(&smooth(&points, &lengths, span, run))
                .because("the curve has shrunk to a point; lower span")?;
            let projections = run.cores.map(0..points.rows(), |row| curve.project(points.row(row)));
            let left = projections.iter().map(|(_, squared)| squared).sum::<f64>() / projections.len() as f64;
            let settled = left >= 0.997 * error - 1e-12;
            (lengths, error, iterations) =
                (projections.iter().map(|&(length, _)| length).collect(), left, iterations + 1);
            let converged = settled && span <= self.span.0.max(0.01);
            if converged || iterations >= self.max_iter {
                let parametric = ParametricMap { centering, mapping: Mapping::PrincipalCurve(curve) };
                return Ok(Fit::parametric(parametric, space, run).with_iterations(iterations, converged));
            }
            span = if settled { (SPAN_DECAY * span).max(self.span.0) } else { span };
        }
    }
}

/// LOESS: the rows' local linear regression on their arc `lengths`, with tricube weights, at evenly spread
/// ranks.
fn smooth(points: &Matrix, lengths: &[f64], span: f64, run: &Run) -> Matrix {
    let (n, mut order) = (lengths.len(), (0..lengths.len()).collect::<Vec<_>>());
    order.sort_by(|&a, &b| lengths[a].total_cmp(&lengths[b]));
    let (count, window) = (VERTICES.min(n), ((span * n as f64) as usize).max(MIN_WINDOW).min(n));
    Matrix::by_rows(
        count,
        points.columns(),
        run,
        || (),
        |(), vertex, out| {
            let rank = vertex * (n - 1) / (count - 1);
            let rows = &order[rank.saturating_sub(window / 2).min(n - window)..][..window];
            let offsets: Vec<f64> = rows.iter().map(|&row| lengths[row] - lengths[order[rank]]).collect();
            let bandwidth = (1.05 * offsets[window - 1].max(-offsets[0])).max(1e-200);
            let terms: Vec<(f64, f64)> = offsets
                .iter()
                .map(|offset| (offset / bandwidth, (1.0 - (offset / bandwidth).abs().powi(3)).powi(3)))
                .collect();
            let total: f64 = terms.iter().map(|(_, weight)| weight).sum();
            let mean = terms.iter().map(|(at, weight)| at * weight).sum::<f64>() / total;
            let spread =
                terms.iter().map(|(at, weight)| (at - mean).powi(2) * weight).sum::<f64>().max(1e-12);
            let shares =
                terms.iter().map(|(at, weight)| weight * (1.0 / total - mean * (at - mean) / spread));
            weighted_sum(points, rows.iter().copied().zip(shares), out);
        },
    )
}
