//! Stochastic neighbour embedding, and the neighbour retrieval visualiser.
//!
//! SNE's kernel in the map is `exp(−ζ²)`. NeRV gives each row the width that it has in the data. Both
//! start with wide neighbourhoods and narrow them, as NeRV's authors do, to pass by poor minima.

use super::Fit;
use super::common::max_iter::MaxIter;
use super::common::neighbor_embedding::{EARLY_STAGE, Perplexity, tied_note, until_converged};
use super::info::{Method, MethodInfo};
use super::range::{PERPLEXITY, TRADEOFF};
use crate::error::{Because, Result};
use crate::layout::affinity::AffinityRow;
use crate::layout::gradient::{from_layout, padded_len, to_layout};
use crate::layout::initialization;
use crate::layout::losses::GaussianKl;
use crate::layout::row_gradient::mean_over_rows;
use crate::numeric::lbfgs::{Minimum, StoppingRule, minimise};
use crate::numeric::stats::median;
use crate::space::Space;
use crate::spec::params::Share;
use crate::transform::nonparametric::Extension;
use crate::transform::point_loss::PointLoss;
use crate::{Matrix, Run};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "sne",
    summary: "Keeps each point's Gaussian neighbourhood, and minds lost neighbours most.",
    source: "Hinton & Roweis 2003",
    preserves: "neighbourhoods",
    time: |n, d| n * n * (600.0 + 100.0 * d),
    ranges: &[PERPLEXITY],
    ..MethodInfo::descent::<Sne>()
};

pub(super) const NERV: MethodInfo = MethodInfo {
    id: "nerv",
    summary: "SNE with a dial between lost neighbours and false ones.",
    source: "Venna, Peltonen, Nybo, Aidos & Kaski 2010",
    preserves: INFO.preserves,
    time: INFO.time,
    ranges: &[PERPLEXITY, TRADEOFF],
    ..MethodInfo::descent::<Nerv>()
};

/// Each stage has a perplexity this many times less than the one before.
const PERPLEXITY_RATIO: f64 = 3.0;
/// The largest coordinate at the start of a stage, in units of a neighbourhood. Single precision can hold
/// it.
const MAX_COORDINATE: f64 = 1e3;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Sne {
    #[serde(flatten)]
    perplexity: Perplexity,
    #[serde(flatten)]
    limit: MaxIter,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct Nerv {
    /// From 0, which avoids false neighbours (trustworthiness), to 1, which avoids lost ones (continuity).
    tradeoff: Share,
    #[serde(flatten)]
    sne: Sne,
}

impl Default for Nerv {
    fn default() -> Self {
        Self { tradeoff: Share(0.5), sne: Sne::default() }
    }
}

impl Method for Sne {
    fn check(&self, space: &Space, _: usize) -> Result<()> {
        self.perplexity.resolve(space).map(drop)
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        self.anneal(space, dims, None, run)
    }
}

impl Method for Nerv {
    fn check(&self, space: &Space, dims: usize) -> Result<()> {
        self.sne.check(space, dims)
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        self.sne.anneal(space, dims, Some(self.tradeoff.0), run)
    }
}

impl Sne {
    /// Descends through falling perplexities. With a `tradeoff` this is NeRV.
    fn anneal(&self, space: &Space, dims: usize, tradeoff: Option<f64>, run: &Run) -> Result<Fit> {
        let (n, distances, perplexity) =
            (space.len(), space.distances(run)?, self.perplexity.resolve(space)?);
        let mut map = initialization::clip_outliers(initialization::pca(space, dims, run)?);
        let wider =
            std::iter::successors(Some(PERPLEXITY_RATIO * perplexity), |last| Some(PERPLEXITY_RATIO * last));
        let wider: Vec<f64> = wider.take_while(|&wide| wide < n as f64 / 2.0).collect();
        run.begin("neighbourhoods", 0);
        for &wide in wider.iter().rev() {
            PerplexityStage::new(&distances, wide, run)?.descend(&mut map, tradeoff, EARLY_STAGE, run);
        }
        let last = PerplexityStage::new(&distances, perplexity, run)?;
        let descent = last.descend(&mut map, tradeoff, until_converged(self.limit.max_iter), run);
        map.scale(if tradeoff.is_some() { 1.0 } else { 1.0 / last.unit });
        let cost = PointLoss::Sne {
            perplexity,
            tradeoff: tradeoff.unwrap_or(1.0),
            unit: tradeoff.map(|_| last.unit),
        };
        Ok(Fit::new(map.centred())
            .with_extension(Extension::Optimization(cost))
            .with_param("perplexity", perplexity)
            .with_diagnostic("divergence", descent.cost)
            .with_note(tied_note(last.rows.iter().filter(|row| row.tied).count()))
            .with_descent(&descent))
    }
}

/// The affinities in the data at one perplexity.
struct PerplexityStage {
    rows: Vec<RowAffinities>,
    /// The median of the rows' radii.
    unit: f64,
}

struct RowAffinities {
    /// `−ln p(j|i)` of each point.
    neg_logs: Vec<f32>,
    precision: f64,
    /// The distance to the neighbour whose rank is the perplexity.
    radius: f64,
    tied: bool,
}

impl PerplexityStage {
    fn new(distances: &Matrix, perplexity: f64, run: &Run) -> Result<Self> {
        let rows = run.cores.map(0..distances.rows(), |row| {
            let (mut own, affinity_row) =
                (distances.row(row).to_vec(), AffinityRow::new(distances.row(row), Some(row)));
            let (calibration, mut neg_logs) =
                (affinity_row.calibrate(perplexity), vec![0.0; padded_len(own.len())]);
            affinity_row.write_neg_logs(calibration, &mut neg_logs);
            let radius = *own.select_nth_unstable_by(perplexity as usize, f64::total_cmp).1;
            RowAffinities {
                neg_logs,
                precision: affinity_row.precision(calibration),
                radius,
                tied: calibration.tied,
            }
        });
        let unit =
            median(&mut rows.iter().map(|row| row.radius).collect::<Vec<_>>()).filter(|&unit| unit > 0.0);
        Ok(Self {
            unit: unit.because("most rows are at distance 0 from their neighbours; raise perplexity")?,
            rows,
        })
    }

    /// Lowers the divergence of `map`, which is given and left in the data's units.
    fn descend(&self, map: &mut Matrix, tradeoff: Option<f64>, stop: StoppingRule, run: &Run) -> Minimum {
        let n = map.rows();
        *map = map.about_median();
        map.update(|_, value| (value / self.unit).clamp(-MAX_COORDINATE, MAX_COORDINATE));
        let mut layout = to_layout(map);
        let descent = minimise(&mut layout, 0.05 * (n as f64).sqrt(), stop, |layout, gradient| {
            run.advance(1);
            mean_over_rows(n, (layout, gradient), run, |row, row_gradient| {
                let RowAffinities { neg_logs, precision, .. } = &self.rows[row];
                let precision =
                    tradeoff.map_or(1.0, |_| GaussianKl::bounded(precision * self.unit * self.unit));
                let loss = GaussianKl { precision, nearest: row_gradient.nearest(neg_logs) };
                loss.divergence(row_gradient.evaluate(&loss, neg_logs), tradeoff.unwrap_or(1.0))
            })
        });
        *map = from_layout(&layout, n);
        map.scale(self.unit);
        descent
    }
}
