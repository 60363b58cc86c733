//! Refuses numbers that cannot be analysed.

use crate::Matrix;
use crate::error::{Fault, Result, ensure};
use crate::note;
use crate::note::Note;

/// Within these limits, fourth powers of distances neither overflow nor vanish.
const LARGEST: f64 = 1e60;
const SMALLEST_SPREAD: f64 = 1e-60;
/// A distance matrix may be asymmetric by this share of its largest entry, as single precision and
/// printing leave it.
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
    let spread = values.spread();
    ensure!(
        spread == 0.0 || spread >= SMALLEST_SPREAD,
        "the rows differ by at most {spread:e}, under the limit of {SMALLEST_SPREAD:e}{}",
        way_out
    );
    Ok(())
}

/// Checks that a matrix holds distances, and tells if rounding in it had to be mended.
pub(crate) fn check_distances(values: &mut Matrix) -> Result<Option<String>> {
    let (n, width) = (values.rows(), values.columns());
    ensure!(n == width, "precomputed distances must be square, and this table is {n} x {width}");
    let tolerance = ROUNDING * values.max_abs();
    let mut mended = false;
    for i in 0..n {
        ensure!(
            values[(i, i)].abs() <= tolerance,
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
                below.min(above) >= -tolerance,
                "these are not distances: rows {row} and {column} are a negative {} apart",
                below.min(above)
            );
            ensure!(
                (below - above).abs() <= tolerance,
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
