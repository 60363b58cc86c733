//! The metrics, and the normalisation of rows that turns cosine and correlation into Euclidean distance.

use crate::Matrix;
use crate::error::{Result, ensure};
use crate::numeric::linalg::{dot, squared_distance};
use crate::space::Geometry;
use serde::{Deserialize, Serialize};

/// How the distance between two rows is measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Metric {
    /// The straight line.
    #[default]
    Euclidean,
    /// Euclidean, between rows scaled to unit length.
    Cosine,
    /// Euclidean, between rows centred and then scaled to unit length.
    Correlation,
    /// The sum of absolute differences.
    Manhattan,
    /// The table is itself a square matrix of distances.
    Precomputed,
}

/// Rows of unit length that are this close differ only by rounding.
pub(crate) const SAME_DIRECTION: f64 = 1e-12;

impl Metric {
    /// Whether only a row's direction counts, so that rows are scaled to unit length.
    pub(crate) fn is_angular(self) -> bool {
        match self {
            Self::Cosine | Self::Correlation => true,
            Self::Euclidean | Self::Manhattan | Self::Precomputed => false,
        }
    }

    /// How distances are computed once the rows are normalised.
    pub(crate) fn geometry(self) -> Geometry {
        match self {
            Self::Euclidean | Self::Cosine | Self::Correlation => Geometry::Euclidean,
            Self::Manhattan => Geometry::Manhattan,
            Self::Precomputed => Geometry::Precomputed,
        }
    }
}

/// Normalises the rows so that Euclidean distance between them orders pairs as `metric` does.
pub(crate) fn normalise_rows(values: &mut Matrix, metric: Metric) -> Result<()> {
    let (centre, fault) = match metric {
        Metric::Cosine => (false, "all zeros"),
        Metric::Correlation => (true, "constant"),
        Metric::Euclidean | Metric::Manhattan | Metric::Precomputed => return Ok(()),
    };
    for index in 0..values.rows() {
        let row = values.row_mut(index);
        if centre {
            let first = row[0];
            let mean = row.iter().map(|value| value - first).sum::<f64>() / row.len() as f64;
            row.iter_mut().for_each(|value| *value = *value - first - mean);
        }
        // Dividing by the largest entry first makes exact multiples of a row identical.
        let largest = row.iter().fold(0.0, |most, value| value.abs().max(most));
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

/// Normalises the rows, and makes those of one direction exact duplicates. A measure that divides by
/// distances would otherwise be swamped by their rounding.
pub(crate) fn normalise_and_merge(values: &mut Matrix, metric: Metric) -> Result<()> {
    if !metric.is_angular() {
        return Ok(());
    }
    normalise_rows(values, metric)?;
    // Rows that nearly coincide also do so when projected on one axis, so sorting finds them.
    let width = values.columns();
    let axis: Vec<f64> = (1..=width).map(|column| (column as f64).sin() / (width as f64).sqrt()).collect();
    let mut along: Vec<(f64, usize)> =
        (0..values.rows()).map(|row| (dot(values.row(row), &axis), row)).collect();
    along.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut distinct: Vec<(f64, usize)> = Vec::new();
    for (place, row) in along {
        let mut near = distinct.iter().rev().take_while(|other| place - other.0 <= SAME_DIRECTION);
        match near.find(|other| {
            squared_distance(values.row(row), values.row(other.1)) <= SAME_DIRECTION * SAME_DIRECTION
        }) {
            Some(&(_, same)) => {
                values.values_mut().copy_within(same * width..(same + 1) * width, row * width)
            }
            None => distinct.push((place, row)),
        }
    }
    Ok(())
}
