//! The metrics, the tables that each accepts, and how it normalises their rows.

use super::scaling::Scale;
use crate::Matrix;
use crate::error::{Fault, Result, ensure};
use crate::note;
use crate::note::{Note, Setting};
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
    /// `Σ|x − y| / Σ(x + y)`, for abundances. No cell may be negative.
    BrayCurtis,
    /// `1 − |both| / |either|`, on the cells that are not zero. No cell may be negative.
    Jaccard,
    /// The mean difference over the columns that both rows have, each column counting from 0 to 1. A
    /// missing cell is NaN.
    Gower,
}

/// Rows of unit length that are this close differ only by rounding.
pub(crate) const SAME_DIRECTION: f64 = 1e-12;

impl Metric {
    /// Whether only a row's direction counts, so that rows are scaled to unit length.
    pub(crate) fn is_angular(self) -> bool {
        match self {
            Self::Cosine | Self::Correlation => true,
            Self::Euclidean | Self::Manhattan | Self::Precomputed => false,
            Self::BrayCurtis | Self::Jaccard | Self::Gower => false,
        }
    }

    /// Whether it is Bray-Curtis, Jaccard or Gower.
    pub(crate) fn is_dissimilarity(self) -> bool {
        self.geometry().is_dissimilarity()
    }

    /// How distances are computed once the rows are normalised.
    pub(crate) fn geometry(self) -> Geometry {
        match self {
            Self::Euclidean | Self::Cosine | Self::Correlation => Geometry::Euclidean,
            Self::Manhattan => Geometry::Manhattan,
            Self::Precomputed => Geometry::Precomputed,
            Self::BrayCurtis => Geometry::BrayCurtis,
            Self::Jaccard => Geometry::Jaccard,
            Self::Gower => Geometry::Gower,
        }
    }
}

/// Refuses a cell that `metric` cannot take.
pub(crate) fn check_values(values: &Matrix, columns: &[String], metric: Metric) -> Result<()> {
    let first = |is_bad: fn(f64) -> bool| {
        let at = values.values().iter().position(|&value| is_bad(value))?;
        Some((at / values.columns() + 1, &columns[at % values.columns()], values.values()[at]))
    };
    if metric != Metric::Gower {
        super::checks::check_finite(values)?;
    } else if let Some((row, column, value)) = first(f64::is_infinite) {
        return Err(Fault::Data(note!("row {row}, column {column} is {value}, not a number")));
    }
    let takes_amounts = matches!(metric, Metric::BrayCurtis | Metric::Jaccard);
    if let Some((row, column, value)) = takes_amounts.then(|| first(|value| value < 0.0)).flatten() {
        return Err(Fault::Data(note!(
            "row {row}, column {column} is {value}, and {} takes no negative amounts; give it counts or \
             shares that were not centred, or use {}",
            metric.geometry().name(),
            Setting::Metric.word("manhattan")
        )));
    }
    Ok(())
}

/// Refuses a rescaling that would make nonsense of `metric`.
pub(crate) fn check_scale(metric: Metric, scale: Scale) -> Result<()> {
    let reason = match metric {
        _ if scale == Scale::None => return Ok(()),
        Metric::BrayCurtis if scale != Scale::MinMax => note!(
            "braycurtis takes no negative amounts, and centring the columns would make some; use {} or",
            Setting::Scale.word("minmax")
        ),
        Metric::Jaccard => {
            note!("jaccard asks only which cells are zero, and rescaling would move the zeros;")
        }
        Metric::Gower => note!("gower divides each column by its range itself;"),
        _ => return Ok(()),
    };
    Err(Fault::Data(note!("{} leave out {}", reason, Setting::Scale)))
}

/// Tells that Jaccard's distance ignores the amounts in a table that has some. A table with no zeros is
/// refused, since nothing would be left of it.
pub(crate) fn check_presence(values: &Matrix, metric: Metric) -> Result<Option<Note>> {
    if metric != Metric::Jaccard {
        return Ok(None);
    }
    let is_like_first =
        |row: usize| values.row(row).iter().zip(values.row(0)).all(|(&a, &b)| (a == 0.0) == (b == 0.0));
    let weighing = Setting::Metric.word("braycurtis");
    ensure!(
        !(1..values.rows()).all(is_like_first),
        "jaccard asks only which cells are zero, and in that all rows are alike; {} compares amounts",
        weighing
    );
    let has_amounts = values.values().iter().any(|&value| value != 0.0 && value != 1.0);
    Ok(has_amounts
        .then(|| note!("jaccard counts every amount above 0 as present; {} compares amounts", weighing)))
}

/// Normalises the rows so that the distance of the metric's geometry orders pairs as `metric` does.
pub(crate) fn normalise_rows(values: &mut Matrix, metric: Metric) -> Result<()> {
    let (centre, fault) = match metric {
        Metric::Cosine => (false, "all zeros"),
        Metric::Correlation => (true, "constant"),
        Metric::Jaccard => {
            values.update(|_, value| f64::from(value != 0.0));
            return Ok(());
        }
        // Rescaling takes a new row below 0 where it has less than any fitted row.
        Metric::BrayCurtis => {
            values.update(|_, value| value.max(0.0));
            return Ok(());
        }
        Metric::Euclidean | Metric::Manhattan | Metric::Precomputed | Metric::Gower => return Ok(()),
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
    normalise_rows(values, metric)?;
    if !metric.is_angular() {
        return Ok(());
    }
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
