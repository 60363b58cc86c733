//! Factor analysis by maximum likelihood: the loadings follow from the noise by an eigenproblem, and the noise from
//! the loadings, in turn (Barber 2012, section 21.2). The map holds the factors' posterior means.

use super::Fit;
use super::common::linear::check_linear;
use super::info::{Method, MethodInfo};
use crate::error::Result;
use crate::numeric::linalg::{eigen, product, svd, to_matrix};
use crate::numeric::stats::is_constant;
use crate::space::Space;
use crate::space::principal::PrincipalAxes;
use crate::space::projection::{Centering, Projection};
use crate::space::size::{F64_BYTES, FitSize};
use crate::transform::parametric::Inverse;
use crate::{Matrix, Run};
use faer::{Mat, MatRef};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "factor_analysis",
    summary: "Finds the factors that the columns share, and leaves each column its own noise.",
    source: "Spearman 1904; Lawley 1940; Kaiser 1958",
    preserves: "the correlations of the columns",
    nested: false,
    is_quick: false,
    time: |n, d| n * (1000.0 + 40.0 * d) + 2e6 * d,
    ..MethodInfo::projection::<FactorAnalysis>()
};

/// The least share of a column's variance that is noise, as in R's `factanal`. A column that reaches it is a
/// Heywood case.
const LEAST_NOISE: f64 = 0.005;
/// The eigenvectors converge faster with this many more beside them.
const SPARE_AXES: usize = 6;
/// The iteration ends when no column's share of noise moves by more.
const TOLERANCE: f64 = 1e-6;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Rotation {
    None,
    Varimax,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct FactorAnalysis {
    /// none, or varimax, which turns the factors so that each has few large loadings.
    rotation: Rotation,
    /// The most iterations.
    max_iter: usize,
}

impl Default for FactorAnalysis {
    fn default() -> Self {
        Self { rotation: Rotation::None, max_iter: 3000 }
    }
}

impl Method for FactorAnalysis {
    fn check(&self, space: &Space, dims: usize) -> Result<()> {
        check_linear(space, dims)
    }

    fn memory(&self, size: FitSize) -> f64 {
        let table = F64_BYTES * size.rows * size.columns;
        PrincipalAxes::memory(size.rows, size.columns)
            + table
            + 10.0 * F64_BYTES * size.columns * (size.dims + SPARE_AXES as f64)
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (values, centering) = (space.values(), Centering::centred(space.values()));
        let (n, columns, mut standard) = (values.rows(), values.columns(), centering.apply(values, run));
        let varying =
            |(square, range): (f64, (f64, f64))| if is_constant(range) { 0.0 } else { square.sqrt() };
        let deviations =
            Vec::from_iter(standard.mean_squares().into_iter().zip(values.ranges()).map(varying));
        let per_deviation =
            |column: usize| if deviations[column] > 0.0 { 1.0 / deviations[column] } else { 0.0 };
        standard.update(|column, value| value * per_deviation(column) / (n as f64).sqrt());
        // The correlation matrix is root · rootᵀ, however wide the table.
        let PrincipalAxes { singular, axes: mut root, .. } =
            PrincipalAxes::new(&standard, Centering::identity(columns), n - 1, run)?;
        root.col_iter_mut().zip(&singular).for_each(|(mut axis, &length)| axis *= length);

        let mut basis = root.subcols(0, singular.len().min(dims + SPARE_AXES)).to_owned();
        let (mut noise, mut strengths, mut iterations, mut change) =
            (vec![0.5f64; columns], Vec::new(), 0, f64::INFINITY);
        let mut used = noise.clone();
        while change > TOLERANCE && iterations < self.max_iter.max(1) {
            used.clone_from(&noise);
            let whitened = |block: MatRef<f64>| {
                Mat::from_fn(columns, block.ncols(), |at, axis| block[(at, axis)] / used[at].sqrt())
            };
            // One step of subspace iteration on the correlations in units of the noise.
            let inward = |basis: &Mat<f64>| product(root.transpose(), whitened(basis.as_ref()).as_ref(), run);
            basis =
                whitened(product(root.as_ref(), inward(&basis).as_ref(), run).as_ref()).qr().compute_thin_Q();
            let reduced = inward(&basis);
            let (values, turn) = eigen((reduced.transpose() * &reduced).as_ref())?;
            basis = &basis * turn;
            strengths = Vec::from_iter(
                values.iter().take(dims).map(|value| value - 1.0).take_while(|&over| over > 1e-9),
            );
            change = 0.0;
            for column in 0..columns {
                let shared: f64 = strengths
                    .iter()
                    .enumerate()
                    .map(|(axis, over)| over * basis[(column, axis)].powi(2))
                    .sum();
                noise[column] = (1.0 - shared * used[column]).max(LEAST_NOISE);
                change = change.max((noise[column] - used[column]).abs());
            }
            iterations += 1;
        }
        let scaled = |factor: &dyn Fn(usize, f64) -> f64| {
            Mat::from_fn(columns, strengths.len(), |at, axis| {
                basis[(at, axis)] * strengths[axis].sqrt() * factor(at, strengths[axis])
            })
        };
        let mut loadings = scaled(&|at, _| used[at].sqrt() * deviations[at]);
        let mut weights = scaled(&|at, over| per_deviation(at) / used[at].sqrt() / (1.0 + over));
        if self.rotation == Rotation::Varimax {
            let turn = varimax(loadings.as_ref())?;
            (loadings, weights) = (&loadings * &turn, &weights * &turn);
        }
        let heywood = noise.iter().filter(|&&share| share <= LEAST_NOISE).count();
        let heywood = (heywood > 0).then(|| {
            format!("the factors leave next to no noise in {heywood} of the columns (a Heywood case), so a factor may be one column alone")
        });
        let loadings: Matrix = to_matrix(loadings.transpose());
        Ok(Fit::linear(Projection::new(centering, weights.as_ref()), Inverse::Loadings(loadings), space, run)
            .with_note(heywood)
            .with_iterations(iterations, change <= TOLERANCE))
    }
}

/// The rotation that makes the variance of the squared loadings greatest, with the strongest factor first. As in
/// scikit-learn, the rows are not normalised.
fn varimax(loadings: MatRef<f64>) -> Result<Mat<f64>> {
    const MAX_ITERATIONS: usize = 1000;
    let ((rows, factors), loadings) =
        (loadings.shape(), loadings / loadings.norm_max().max(f64::MIN_POSITIVE));
    let mut turn = Mat::<f64>::identity(factors, factors);
    for _ in (0..MAX_ITERATIONS).take_while(|_| factors > 1) {
        let turned = &loadings * &turn;
        let means = Vec::from_iter(turned.col_iter().map(|factor| factor.squared_norm_l2() / rows as f64));
        let slope = Mat::from_fn(rows, factors, |row, at| {
            turned[(row, at)] * (turned[(row, at)].powi(2) - means[at])
        });
        let (_, left, right) = svd((loadings.transpose() * slope).as_ref())?;
        let before = std::mem::replace(&mut turn, left * right.transpose());
        if (&turn - before).norm_max() < 1e-10 {
            break;
        }
    }
    let (turned, mut order) = (&loadings * &turn, Vec::from_iter(0..factors));
    order.sort_by(|&a, &b| turned.col(b).norm_l2().total_cmp(&turned.col(a).norm_l2()));
    Ok(Mat::from_fn(factors, factors, |row, at| turn[(row, order[at])]))
}
