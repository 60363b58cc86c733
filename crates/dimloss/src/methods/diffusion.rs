//! Diffusion maps: the slowest modes of a random walk on a Gaussian kernel.

use super::Fit;
use super::common::kernel_check::degenerate_kernel_note;
use super::common::neighbors::median_kth_distance;
use super::info::{Method, MethodInfo};
use super::range::SearchRange;
use crate::error::Result;
use crate::note::significant;
use crate::numeric::eigen::largest;
use crate::numeric::exponential::exp;
use crate::space::Space;
use crate::space::distances::DistanceRows;
use crate::spec::params::{NonNegative, Positive, Share};
use crate::transform::nonparametric::Extension;
use crate::{Matrix, Run};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "diffusion",
    summary: "Keeps the distances that a random walk on the data feels.",
    source: "Coifman & Lafon 2006",
    paper: Some(|space| {
        let (low, high) = space
            .values()
            .ranges()
            .into_iter()
            .fold((f64::MAX, f64::MIN), |all, one| (all.0.min(one.0), all.1.max(one.1)));
        format!(":sigma={}:t=0", high - low)
    }),
    preserves: "diffusion distances",
    default_up_to: 5_000,
    ranges: &[
        ("sigma", SearchRange::TimesDefault(0.2, 5.0)),
        ("alpha", SearchRange::Linear(0.0, 1.0)),
        ("t", SearchRange::Linear(0.0, 3.0)),
    ],
    ..MethodInfo::dense::<Diffusion>()
};

/// The kernel connects the data when no gap is wider than this many σ, where a weight is about 0.01.
const WIDEST_GAP: f64 = 3.0;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Diffusion {
    /// The width of the kernel exp(−δ²/2σ²), in the data's units; by default the median distance to
    /// the 12th neighbour, or more if that leaves the data in pieces.
    sigma: Option<Positive>,
    /// How far density is divided out, from 0 to 1.
    alpha: Share,
    /// The walk's length: each axis is scaled by its eigenvalue to this power.
    t: NonNegative,
}

impl Default for Diffusion {
    fn default() -> Self {
        Self { sigma: None, alpha: Share(1.0), t: NonNegative(1.0) }
    }
}

impl Method for Diffusion {
    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (n, distances) = (space.len(), space.distances(run)?);
        let gap = space.graph(1, run)?.edges.iter().fold(0.0, |widest, edge| edge.2.max(widest));
        let (sigma, note) = self.width(space, gap, run)?;
        let weight = |distance: f64| exp(-0.5 * (distance * (1.0 / sigma)).powi(2));
        let mut walk = distances.mapped(run, weight);
        let density: Vec<f64> =
            (0..n).map(|row| walk.row(row).iter().sum::<f64>().powf(-self.alpha.0)).collect();
        let degree =
            |row: usize| density[row] * walk.row(row).iter().zip(&density).map(|(a, b)| a * b).sum::<f64>();
        let roots: Vec<f64> = (0..n).map(|row| degree(row).sqrt()).collect();
        let volume = roots.iter().map(|root| root * root).sum::<f64>();
        // The symmetric form of the walk, less its stationary mode.
        run.cores.map(walk.values_mut().chunks_mut(n).enumerate(), |(i, row)| {
            for (j, value) in row.iter_mut().enumerate() {
                *value =
                    *value * (density[i] * density[j]) / (roots[i] * roots[j]) - roots[i] * roots[j] / volume;
            }
        });
        let mut spectrum = largest(&walk, dims, run)?;
        spectrum.keep_above(1e-14);
        let modes = spectrum.scaled(|value| value.min(1.0).powf(self.t.0) * volume.sqrt());
        // Placing a row divides by the eigenvalue, which would magnify any trace of the stationary mode.
        let trace =
            |axis| modes.column(axis).zip(&roots).map(|(value, root)| value * root).sum::<f64>() / volume;
        let traces: Vec<f64> = (0..modes.columns()).map(trace).collect();
        let map =
            Matrix::from_fn(n, modes.columns(), |row, axis| modes[(row, axis)] / roots[row] - traces[axis]);
        let extension = Extension::RandomWalk {
            neighbor_rule: None,
            sigma,
            weights: density,
            eigenvalues: spectrum.values.clone(),
        };
        Ok(Fit::new(map)
            .with_extension(extension)
            .with_axis_diagnostic("eigenvalue", spectrum.values)
            .with_param("sigma", sigma)
            .with_note(degenerate_kernel_note(&DistanceRows::Stored(distances), n, weight, run).or(note)))
    }
}

impl Diffusion {
    /// The kernel's σ, and a note if `gap`, the longest edge of the minimum spanning tree, is too wide for
    /// it.
    fn width(&self, space: &Space, gap: f64, run: &Run) -> Result<(f64, Option<String>)> {
        let least = gap / WIDEST_GAP;
        if let Some(Positive(sigma)) = self.sigma {
            let note = format!(
                "the kernel leaves the data in pieces, which the first axes only tell apart; a sigma of {} joins them",
                significant(least, 4)
            );
            return Ok((sigma, (2.0 * sigma < least).then_some(note)));
        }
        let usual = median_kth_distance(space, run)?;
        Ok((
            usual.max(least),
            (usual < least).then(|| {
                format!(
                    "sigma grew from {} to {}, so that the kernel connects the data",
                    significant(usual, 4),
                    significant(least, 4)
                )
            }),
        ))
    }
}
