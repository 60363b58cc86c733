//! Rows under the cosine and correlation metrics, for which only their directions count.

use crate::error::{Result, ensure};
use crate::numeric::linalg::{dot, squared_distance};
use crate::{Matrix, Metric};

/// Rows of unit length that are this close differ only by rounding.
pub(crate) const SAME: f64 = 1e-12;

impl Metric {
    pub(crate) fn is_by_direction(self) -> bool {
        matches!(self, Self::Cosine | Self::Correlation)
    }
}

/// Prepares the rows so that Euclidean distance between them orders pairs as `metric` does.
pub(crate) fn prepare_rows(values: &mut Matrix, metric: Metric) -> Result<()> {
    if !metric.is_by_direction() {
        return Ok(());
    }
    for index in 0..values.rows() {
        let row = values.row_mut(index);
        if metric == Metric::Correlation {
            let first = row[0];
            let mean = row.iter().map(|value| value - first).sum::<f64>() / row.len() as f64;
            row.iter_mut().for_each(|value| *value = *value - first - mean);
        }
        // Dividing by the largest entry first makes exact multiples of a row identical.
        let largest = row.iter().fold(0.0, |most, value| value.abs().max(most));
        let fault = if metric == Metric::Cosine { "all zeros" } else { "constant" };
        ensure!(
            largest > 0.0 && largest.is_finite(),
            "row {} is {fault}, so it has no direction; remove it or use Euclidean distance",
            index + 1
        );
        row.iter_mut().for_each(|value| *value /= largest);
        let length = row.iter().map(|value| value * value).sum::<f64>().sqrt();
        row.iter_mut().for_each(|value| *value /= length);
    }
    Ok(())
}

/// The same for a whole table, in which rows of one direction become exact copies. A measure that divides
/// by distances would otherwise be swamped by their rounding.
pub(crate) fn prepare_table(values: &mut Matrix, metric: Metric) -> Result<()> {
    if !metric.is_by_direction() {
        return Ok(());
    }
    prepare_rows(values, metric)?;
    // Rows that nearly coincide do so along any axis of at most unit length.
    let width = values.columns();
    let axis: Vec<f64> = (1..=width).map(|column| (column as f64).sin() / (width as f64).sqrt()).collect();
    let mut along: Vec<(f64, usize)> =
        (0..values.rows()).map(|row| (dot(values.row(row), &axis), row)).collect();
    along.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut distinct: Vec<(f64, usize)> = Vec::new();
    for (place, row) in along {
        let mut near = distinct.iter().rev().take_while(|other| place - other.0 <= SAME);
        match near.find(|other| squared_distance(values.row(row), values.row(other.1)) <= SAME * SAME) {
            Some(&(_, same)) => {
                values.values_mut().copy_within(same * width..(same + 1) * width, row * width)
            }
            None => distinct.push((place, row)),
        }
    }
    Ok(())
}
