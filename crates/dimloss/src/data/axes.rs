//! Whether a map is an affine function of the data's columns, and what each of its axes then holds.

use super::checks::check_finite;
use super::dataset::Dataset;
use crate::error::{Result, ensure};
use crate::numeric::linalg::{dot, eigen, product, svd, to_matrix, view};
use crate::space::projection::{Centering, Projection};
use crate::space::size::F64_BYTES;
use crate::{Error, Matrix, Run};
use faer::{Mat, MatRef};

/// An axis is linear if its residuals are within this share of its standard deviation. That allows for a
/// file's rounding, and is less than a dot's width in a figure.
const TOLERANCE: f64 = 0.003;
/// A fit proves nothing unless the distinct rows outnumber its parameters by this many.
const MIN_SPARE_ROWS: usize = 2;
/// Past this many columns a regression on them all is slow, so only principal axes are recognised.
const MAX_REGRESSED_COLUMNS: usize = 1024;
/// A direction with less than this share of the greatest one's variance is taken for rounding.
const ROUNDING: f64 = 1e-13;
/// Rows are centred in blocks of about this many values, so that the table is never copied.
const BLOCK_VALUES: usize = 1 << 15;

/// One axis of a linear map.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LinearAxis {
    /// The share of the data's variance that can be read off this axis and not off those before it. For PCA
    /// it is scikit-learn's `explained_variance_ratio_`.
    pub share: f64,
    /// The weight of each of the [data's features](Dataset::feature_names) in the axis. For PCA it is a row of
    /// scikit-learn's `components_`.
    pub loadings: Vec<f64>,
    /// Whether it is a principal axis of the standardised columns, and not of the columns as they are.
    #[doc(hidden)]
    pub suggests_standardising: bool,
}

/// The axes of anyone's `map` of `data`, or `None` unless it is an affine function of the data's features.
/// Given distances and dissimilarities have no such features.
///
/// A table with as many independent columns as rows fits any map exactly. There, and past 1,024 columns, only a
/// map of principal axes counts as linear, however it is shifted, turned or stretched.
///
/// ```
/// use dimloss::{Dataset, Matrix, Run, linear_axes};
///
/// let values = Matrix::from_fn(30, 3, |row, column| ((row * row * (column + 1)) as f64).sin());
/// let sum = Matrix::from_fn(30, 1, |row, _| values[(row, 0)] + 2.0 * values[(row, 2)]);
/// let square = Matrix::from_fn(30, 1, |row, _| values[(row, 0)].powi(2));
/// let data = Dataset::new(values)?;
/// assert!((linear_axes(&data, &sum, &Run::new())?.unwrap()[0].loadings[2] - 2.0).abs() < 1e-9);
/// assert_eq!(linear_axes(&data, &square, &Run::new())?, None);
/// # Ok::<(), dimloss::Error>(())
/// ```
pub fn linear_axes(data: &Dataset, map: &Matrix, run: &Run) -> Result<Option<Vec<LinearAxis>>, Error> {
    run.spelt(|| {
        ensure!(map.rows() == data.rows(), "the map has {} rows, and the data {}", map.rows(), data.rows());
        ensure!(map.columns() > 0, "a map needs at least one dimension");
        check_finite(map).map_err(|fault| fault.about("the map"))?;
        if data.space.geometry().is_ordinated() || map.spread() == 0.0 {
            return Ok(None);
        }
        run.holding(data.bytes()).afford("finding the map's axes", memory(data, map))?;
        Ok(find_loadings(data, map, run)?.map(|loadings| of_projection(data, map, &loadings, run)))
    })
}

fn memory(data: &Dataset, map: &Matrix) -> f64 {
    let (columns, dims) = (data.features(), map.columns());
    let regressed = if columns <= MAX_REGRESSED_COLUMNS { columns } else { 0 };
    F64_BYTES * 7.0 * (dims * (data.rows() + columns) + regressed * regressed) as f64
}

/// The axes of a `map` that is known to be linear, given a row of `loadings` for each.
pub(crate) fn of_projection(data: &Dataset, map: &Matrix, loadings: &Matrix, run: &Run) -> Vec<LinearAxis> {
    let (squares, map) = (sums_of_squares(data.values()), unit_columns(map).0);
    let covariances = to_matrix(cross_product(&map, data.values(), run).as_ref());
    let explained = added_variances(covariances.clone(), to_matrix(cross_product(&map, &map, run).as_ref()));
    let total: f64 = squares.iter().sum();
    let axis = |(at, explained): (usize, f64)| {
        let (loadings, covariances) = (loadings.row(at), covariances.row(at));
        let standardised: Vec<f64> =
            loadings.iter().zip(&squares).map(|(weight, square)| weight * square).collect();
        LinearAxis {
            share: (explained / total).min(1.0),
            loadings: loadings.into(),
            suggests_standardising: are_parallel(&standardised, covariances, &squares)
                && !are_parallel(loadings, covariances, &vec![1.0; squares.len()]),
        }
    };
    explained.into_iter().enumerate().map(axis).collect()
}

/// For each feature, a row with its slope along each axis of `map`: the direction in which it grows there. For
/// principal axes these are the loadings.
#[doc(hidden)]
pub fn feature_slopes(data: &Dataset, map: &Matrix, run: &Run) -> Result<Matrix, Error> {
    run.spelt(|| Ok(to_matrix(regression(map, data.values(), run)?.coefficients.transpose())))
}

/// A row of loadings for each axis, if the map is linear.
fn find_loadings(data: &Dataset, map: &Matrix, run: &Run) -> Result<Option<Matrix>> {
    let (values, (unit_map, lengths)) = (data.values(), unit_columns(map));
    let free = data.rows() - data.duplicate_rows() - 1;
    let confirmed = |fit: Regression| {
        let spare = free.checked_sub(fit.rank).filter(|&spare| spare >= MIN_SPARE_ROWS)?;
        let mut residuals = project(values, fit.coefficients.as_ref(), run);
        residuals.values_mut().iter_mut().zip(unit_map.values()).for_each(|(fitted, value)| *fitted -= value);
        let most = TOLERANCE.powi(2) * spare as f64 / free as f64;
        let loading = |axis: usize, column| fit.coefficients[(column, axis)] * lengths[axis] + 0.0;
        (sums_of_squares(&residuals).iter().all(|&square| square <= most))
            .then(|| Matrix::from_fn(map.columns(), values.columns(), loading))
    };

    // Principal axes lie along their own covariances with the columns, so one parameter an axis fits them.
    let (sizes, directions, _) = svd(cross_product(values, &unit_map, run).as_ref())?;
    let directions = directions.subcols(0, sizes.iter().filter(|&&size| size > ROUNDING * sizes[0]).count());
    if directions.ncols() == 0 {
        return Ok(None);
    }
    let mut fit = regression(&project(values, directions, run), &unit_map, run)?;
    fit.coefficients = product(directions, fit.coefficients.as_ref(), run);
    match confirmed(fit) {
        None if values.columns() <= MAX_REGRESSED_COLUMNS => {
            Ok(confirmed(regression(values, &unit_map, run)?))
        }
        found => Ok(found),
    }
}

struct Regression {
    /// A row for each predictor, and a column for each target.
    coefficients: Mat<f64>,
    /// How many of the predictors are independent.
    rank: usize,
}

/// Least squares with an intercept. The predictors are standardised, so their units do not decide the rank.
fn regression(predictors: &Matrix, targets: &Matrix, run: &Run) -> Result<Regression> {
    let (gram, width) = (cross_product(predictors, predictors, run), predictors.columns());
    let factors: Vec<f64> = (0..width).map(|at| reciprocal(gram[(at, at)].sqrt())).collect();
    let (values, vectors) =
        eigen(Mat::from_fn(width, width, |i, j| gram[(i, j)] * factors[i] * factors[j]).as_ref())?;
    let rank = values.iter().take_while(|&&value| value > ROUNDING * values[0]).count();
    let whitening =
        Mat::from_fn(width, rank, |row, at| vectors[(row, at)] * factors[row] / values[at].sqrt());
    let whitened = product(whitening.transpose(), cross_product(predictors, targets, run).as_ref(), run);
    Ok(Regression { coefficients: product(whitening.as_ref(), whitened.as_ref(), run), rank })
}

/// The data's sum of squares that each axis explains once those before it are partialled out (Zou, Hastie &
/// Tibshirani 2006). The axes have unit length, and a row each of `covariances` and of `correlations`.
fn added_variances(mut covariances: Matrix, mut correlations: Matrix) -> Vec<f64> {
    let dims = correlations.rows();
    let eliminate = |axis: usize| {
        let left = correlations[(axis, axis)];
        if left <= ROUNDING.sqrt() {
            return 0.0;
        }
        let (own, with_others) = (covariances.row(axis).to_vec(), correlations.row(axis).to_vec());
        for later in axis + 1..dims {
            let slope = with_others[later] / left;
            for (row, part) in
                [(covariances.row_mut(later), &own), (correlations.row_mut(later), &with_others)]
            {
                row.iter_mut().zip(part).for_each(|(value, part)| *value -= slope * part);
            }
        }
        dot(&own, &own) / left
    };
    (0..dims).map(eliminate).collect()
}

/// Whether two vectors point the same way, once each entry is divided by the root of its entry in `squares`.
fn are_parallel(a: &[f64], b: &[f64], squares: &[f64]) -> bool {
    let [a, b] = [a, b].map(|vector| {
        Vec::from_iter(vector.iter().zip(squares).map(|(value, square)| value * reciprocal(square.sqrt())))
    });
    dot(&a, &b) > 0.999 * dot(&a, &a).sqrt() * dot(&b, &b).sqrt()
}

fn reciprocal(value: f64) -> f64 {
    if value > 0.0 { 1.0 / value } else { 0.0 }
}

/// The centred map with each axis scaled to unit length, and the lengths that the axes had.
fn unit_columns(map: &Matrix) -> (Matrix, Vec<f64>) {
    let mut unit = map.centred();
    let lengths: Vec<f64> = view(&unit).col_iter().map(|axis| axis.norm_l2()).collect();
    unit.update(|axis, value| value * reciprocal(lengths[axis]));
    (unit, lengths)
}

/// Each column's sum of squares about its mean.
fn sums_of_squares(values: &Matrix) -> Vec<f64> {
    let (means, mut sums) = (values.means(), vec![0.0; values.columns()]);
    for row in 0..values.rows() {
        for ((sum, value), mean) in sums.iter_mut().zip(values.row(row)).zip(&means) {
            *sum += (value - mean).powi(2);
        }
    }
    sums
}

fn project(values: &Matrix, axes: MatRef<f64>, run: &Run) -> Matrix {
    Projection::new(Centering::centred(values), axes).transform(values, run)
}

/// `aᵀ·b`, of the centred columns.
fn cross_product(a: &Matrix, b: &Matrix, run: &Run) -> Mat<f64> {
    let (mut total, centerings) = (Mat::zeros(a.columns(), b.columns()), [a, b].map(Centering::centred));
    // A block has no fewer rows than the product's shorter side, or adding it up would cost more than making it.
    let block = (BLOCK_VALUES / a.columns().max(b.columns())).max(a.columns().min(b.columns()));
    for first in (0..a.rows()).step_by(block) {
        let rows = first..a.rows().min(first + block);
        let (a, b) =
            (centerings[0].apply_to_rows(a, rows.clone(), run), centerings[1].apply_to_rows(b, rows, run));
        total += product(view(&a).transpose(), view(&b), run);
    }
    total
}
