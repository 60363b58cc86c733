//! Checks on a table of numbers, and the scalings of its columns and rows.

use crate::error::{Fault, Result, ensure};
use crate::note;
use crate::note::Note;
use crate::{Matrix, Scale};
use serde::{Deserialize, Serialize};

/// Fourth powers of distances must neither overflow nor vanish.
const LARGEST: f64 = 1e60;
const SMALLEST_SPREAD: f64 = 1e-60;
/// What single precision and printing leave of a distance matrix's symmetry, as a share of its top.
const ROUNDING: f64 = 1e-6;

pub(crate) fn check_finite(values: &Matrix) -> Result<()> {
    let Some(at) = values.values().iter().position(|value| !value.is_finite()) else { return Ok(()) };
    let (row, column) = (at / values.columns() + 1, at % values.columns() + 1);
    Err(Fault::Data(note!("row {row}, column {column} is {}, not a number", values.values()[at])))
}

pub(crate) fn check_largest(values: &Matrix, way_out: &Note) -> Result<()> {
    let largest = values.max_abs();
    ensure!(largest <= LARGEST, "a value of size {largest:e} is past the limit of {LARGEST:e}{}", way_out);
    Ok(())
}

pub(crate) fn check_magnitude(values: &Matrix, way_out: &Note) -> Result<()> {
    check_largest(values, way_out)?;
    let spread = spread(values);
    ensure!(
        spread == 0.0 || spread >= SMALLEST_SPREAD,
        "the rows differ by at most {spread:e}, under the limit of {SMALLEST_SPREAD:e}{}",
        way_out
    );
    Ok(())
}

/// The least and greatest value of each column.
pub(crate) fn ranges(values: &Matrix) -> Vec<(f64, f64)> {
    let mut ranges = vec![(f64::INFINITY, f64::NEG_INFINITY); values.columns()];
    for row in 0..values.rows() {
        for ((low, high), &value) in ranges.iter_mut().zip(values.row(row)) {
            (*low, *high) =
                (if value < *low { value } else { *low }, if value > *high { value } else { *high });
        }
    }
    ranges
}

/// The widest range of any column.
pub(crate) fn spread(values: &Matrix) -> f64 {
    ranges(values).iter().fold(0.0, |widest, (low, high)| (high - low).max(widest))
}

/// Whether a range is no more than the last digits of its values, as between 0.3 and 0.1 + 0.2.
pub(crate) fn is_constant((low, high): (f64, f64)) -> bool {
    high - low <= 4.0 * f64::EPSILON * low.abs().max(high.abs())
}

/// The rescaling of a table's columns, kept so that new rows can get the same.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Scaling {
    /// The columns that are left out.
    constant: Vec<bool>,
    /// Steps that take `value·before − shift` over `size`, with a shift and a size for each column.
    steps: Vec<(f64, Vec<[f64; 2]>)>,
}

impl Scaling {
    /// Rescales the columns.
    pub fn fit(values: &mut Matrix, scale: Scale) -> Self {
        if scale == Scale::None {
            return Self { constant: vec![false; values.columns()], steps: Vec::new() };
        }
        let mut scaling =
            Self { constant: ranges(values).into_iter().map(is_constant).collect(), steps: Vec::new() };
        scaling.apply(values);
        // Halving first keeps the widest ranges finite.
        let halves = ranges(values).into_iter().map(|(low, high)| [low / 2.0, high / 2.0 - low / 2.0]);
        scaling.add(values, (0.5, halves.collect()));
        if scale == Scale::Standard {
            scaling.add(values, (1.0, values.means().into_iter().map(|mean| [mean, 1.0]).collect()));
            scaling.add(
                values,
                (1.0, mean_squares(values).into_iter().map(|square| [0.0, square.sqrt()]).collect()),
            );
        }
        scaling
    }

    fn add(&mut self, values: &mut Matrix, step: (f64, Vec<[f64; 2]>)) {
        Self::step(values, &step);
        self.steps.push(step);
    }

    fn step(values: &mut Matrix, (before, columns): &(f64, Vec<[f64; 2]>)) {
        update(values, |column, value| (value * before - columns[column][0]) / columns[column][1]);
    }

    pub fn apply(&self, values: &mut Matrix) {
        values.retain_columns(|column| !self.constant[column]);
        self.steps.iter().for_each(|step| Self::step(values, step));
    }

    /// Names the columns that had to be left out.
    pub fn note(&self, names: &[String]) -> Option<String> {
        let dropped: Vec<&str> =
            names.iter().zip(&self.constant).filter(|pair| *pair.1).map(|pair| &**pair.0).collect();
        (!dropped.is_empty())
            .then(|| format!("constant columns cannot be scaled and are left out: {}", first_few(&dropped)))
    }
}

pub(crate) fn first_few(names: &[&str]) -> String {
    let more = names.len().checked_sub(8).filter(|&more| more > 0).map(|more| format!(" and {more} more"));
    names[..names.len().min(8)].join(", ") + &more.unwrap_or_default()
}

/// Each column's mean square: its population variance, if it is centred.
pub(crate) fn mean_squares(values: &Matrix) -> Vec<f64> {
    let mut sums = vec![0.0; values.columns()];
    for row in 0..values.rows() {
        sums.iter_mut().zip(values.row(row)).for_each(|(sum, value)| *sum += value * value);
    }
    sums.into_iter().map(|sum| sum / values.rows() as f64).collect()
}

/// Replaces each value by a function of its column and itself.
pub(crate) fn update(values: &mut Matrix, change: impl Fn(usize, f64) -> f64) {
    for row in 0..values.rows() {
        for (column, value) in values.row_mut(row).iter_mut().enumerate() {
            *value = change(column, *value);
        }
    }
}

/// Checks that a matrix holds distances, and tells if rounding in it had to be mended.
pub(crate) fn check_distances(values: &mut Matrix) -> Result<Option<String>> {
    let (n, width) = (values.rows(), values.columns());
    ensure!(n == width, "precomputed distances must be square, and this table is {n} x {width}");
    let slack = ROUNDING * values.max_abs();
    let mut mended = false;
    for i in 0..n {
        ensure!(
            values[(i, i)].abs() <= slack,
            "these are not distances: the diagonal holds {} in row {}, not 0. If they are similarities, \
             convert them first",
            values[(i, i)],
            i + 1
        );
    }
    for i in 0..n {
        for j in 0..=i {
            let (below, above, row, column) = (values[(i, j)], values[(j, i)], i + 1, j + 1);
            ensure!(
                below.min(above) >= -slack,
                "these are not distances: rows {row} and {column} are a negative {} apart",
                below.min(above)
            );
            ensure!(
                (below - above).abs() <= slack,
                "these distances are not symmetric: row {row}, column {column} holds {below}, but row \
                 {column}, column {row} holds {above}"
            );
            let distance = if i == j { 0.0 } else { below.midpoint(above).max(0.0).abs() };
            mended |= distance != below || distance != above;
            (values[(i, j)], values[(j, i)]) = (distance, distance);
        }
    }
    Ok(mended
        .then(|| "rounding in the distances was mended: they are now symmetric, with a zero diagonal".into()))
}
