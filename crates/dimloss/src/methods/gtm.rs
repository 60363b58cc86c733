//! Generative topographic mapping, by EM. A row lies at the mean of its posterior over the grid.

use super::Fit;
use super::common::grid::{InitialGrid, check_grid};
use super::info::{Method, MethodInfo};
use super::range::SearchRange;
use crate::error::{Result, ensure};
use crate::numeric::kmeans::map_squared_distances;
use crate::numeric::linalg::{cholesky, dot, outer, product, solve, to_matrix, view};
use crate::space::Space;
use crate::space::size::{F64_BYTES, FitSize};
use crate::spec::params::Positive;
use crate::transform::grid::Grid;
use crate::transform::gtm::{GtmMixture, RbfBasis, responsibilities};
use crate::transform::parametric::{Mapping, ParametricMap};
use crate::{Matrix, Run};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::num::NonZeroU16;

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "gtm",
    summary: "Fits a smooth sheet of Gaussians to the data, by likelihood.",
    source: "Bishop, Svensén & Williams 1998",
    new_rows: "its posterior mean",
    limits: "Needs coordinates. Up to 3 dimensions.",
    cost: "n D · units a step",
    time: |n, _| 6e5 * n,
    ranges: &[("units", SearchRange::Integer(30.0, 1600.0)), ("reg", SearchRange::Log(1e-3, 100.0))],
    ..MethodInfo::learnt::<Gtm>()
};

/// The steps of the grid between two basis functions, which is also their width.
const RBF_SPACING: f64 = 3.0;
/// The noise keeps at least this share of the data's variance, or a few rows would drive it to 0.
const MIN_NOISE: f64 = 1e-5;
const ROWS_AT_ONCE: usize = 2048;
/// For each unit and column: the centres, their sums, and copies of both.
const BYTES_PER_CENTRE_VALUE: f64 = 48.0;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Gtm {
    /// About how many Gaussians the grid has; by default n, from 27 to 900.
    units: Option<NonZeroU16>,
    /// The precision of the prior on the weights, for data of unit variance. More makes a flatter sheet.
    reg: Positive,
    /// The most iterations.
    max_iter: usize,
}

impl Default for Gtm {
    fn default() -> Self {
        Self { units: None, reg: Positive(0.1), max_iter: 300 }
    }
}

impl Gtm {
    fn units(&self, rows: usize) -> usize {
        self.units.map_or(rows.clamp(27, 900), |units| units.get().into())
    }

    /// The M step: the weights whose centres lie nearest to `sums / masses`, for a noise of this
    /// `variance`.
    fn weights(
        &self,
        bases: &Matrix,
        (masses, sums): (&[f64], &Matrix),
        variance: f64,
        run: &Run,
    ) -> Result<Matrix> {
        let weighted = Matrix::from_fn(bases.rows(), bases.columns(), |node, at| {
            bases[(node, at)] * masses[node].sqrt()
        });
        let (mut gram, mut weights) =
            (outer(view(&weighted).transpose(), run), product(view(bases).transpose(), view(sums), run));
        (0..gram.nrows()).for_each(|at| gram[(at, at)] += self.reg.0 * variance + 1e-11 * gram[(at, at)]);
        ensure!(cholesky(gram.as_mut(), run), "the sheet's weights are not determined; raise reg");
        solve(gram.as_ref(), weights.as_mut(), run);
        Ok(to_matrix(weights.as_ref()))
    }
}

impl Method for Gtm {
    fn check(&self, space: &Space, dims: usize) -> Result<()> {
        check_grid(space, dims, self.units(space.len()))
    }

    fn memory(&self, size: FitSize) -> f64 {
        let units = self.units(size.rows as usize) as f64;
        let responsibilities = 2.0 * F64_BYTES * size.rows.min(ROWS_AT_ONCE as f64);
        size.principal()
            + units * (BYTES_PER_CENTRE_VALUE * size.columns + responsibilities + F64_BYTES * units)
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let units = self.units(space.len());
        let InitialGrid { centering, points, grid, nodes, variances } =
            InitialGrid::new(space, dims, units, run)?;
        let (basis, places) = (basis(&grid), grid.places());
        let bases: Vec<Vec<f64>> = (0..grid.len()).map(|node| basis.at(places.row(node))).collect();
        let bases = Matrix::new(grid.len(), bases[0].len(), bases.concat())?;
        let centres_of = |weights: &Matrix| to_matrix(product(view(&bases), view(weights), run).as_ref());

        let (n, width) = (points.rows() as f64, points.columns() as f64);
        let spacing = 12.0 * variances[0] / (grid.sides[0] as f64).powi(2);
        let mut variance = variances.get(grid.sides.len()).map_or(spacing, |left| left.max(spacing));
        let mut weights = self.weights(&bases, (&vec![1.0; grid.len()], &nodes), variance, run)?;
        let (mut centres, mut best, mut iterations, mut converged) =
            (centres_of(&weights), f64::NEG_INFINITY, 0, false);
        run.begin("gtm", 0);
        while !converged && iterations < self.max_iter {
            let (masses, sums, kernels) = expectation(&points, &centres, variance, run)?;
            let likelihood =
                (kernels - 0.5 * self.reg.0 * weights.squared_norm()) / n - 0.5 * width * variance.ln();
            weights = self.weights(&bases, (&masses, &sums), variance, run)?;
            centres = centres_of(&weights);
            let gain = |node: usize| {
                2.0 * dot(centres.row(node), sums.row(node))
                    - masses[node] * dot(centres.row(node), centres.row(node))
            };
            variance = (1.0 - (0..grid.len()).map(gain).sum::<f64>() / n).max(MIN_NOISE) / width;
            (converged, best, iterations) = (likelihood - best < 1e-3, likelihood, iterations + 1);
            run.advance(1);
        }
        let noise = centering.unit * variance.sqrt();
        let parametric = ParametricMap {
            centering,
            mapping: Mapping::Gtm(GtmMixture { grid, basis, weights, centres, variance }),
        };
        Ok(Fit::parametric(parametric, space, run)
            .with_param("units", units)
            .with_diagnostic("noise", noise)
            .with_iterations(iterations, converged))
    }
}

fn basis(grid: &Grid) -> RbfBasis {
    let sides: Vec<usize> =
        grid.sides.iter().map(|&side| ((side as f64 / RBF_SPACING).round() as usize).max(2)).collect();
    RbfBasis {
        width: 2.0 / (sides.iter().sum::<usize>() as f64 / sides.len() as f64 - 1.0),
        rbf_centres: Grid { sides }.places(),
    }
}

/// The E step: each centre's total responsibility and weighted sum of rows, and the sum of the rows' log
/// kernels.
fn expectation(
    points: &Matrix,
    centres: &Matrix,
    variance: f64,
    run: &Run,
) -> Result<(Vec<f64>, Matrix, f64)> {
    let (count, mut kernels) = (centres.rows(), 0.0);
    let (mut masses, mut sums) = (vec![0.0; count], faer::Mat::zeros(count, points.columns()));
    for rows in (0..points.rows()).collect::<Vec<_>>().chunks(ROWS_AT_ONCE) {
        let (some, mut shares) = (points.select_rows(rows), Vec::with_capacity(rows.len() * count));
        for (kernel, own) in map_squared_distances(&some, centres, run, |squares| {
            (responsibilities(squares, variance), squares.to_vec())
        }) {
            kernels += kernel;
            masses.iter_mut().zip(&own).for_each(|(mass, share)| *mass += share);
            shares.extend(own);
        }
        sums += product(view(&Matrix::new(rows.len(), count, shares)?).transpose(), view(&some), run);
    }
    Ok((masses, to_matrix(sums.as_ref()), kernels))
}
