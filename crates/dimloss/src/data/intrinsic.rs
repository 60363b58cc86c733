//! How many dimensions the data really has.

use super::scaling::is_constant;
use crate::Error;
use crate::error::Result;
use crate::note;
use crate::space::Space;
use crate::{Dataset, Run};
use serde::Serialize;

/// The neighbourhood sizes over which the likelihood estimate is averaged.
const SIZES: std::ops::RangeInclusive<usize> = 6..=12;
/// Past this many distinct rows, the average is over this many, evenly spaced.
const MAX_ROWS: usize = 20_000;

/// Rescaling takes a copy of the data, and the search for neighbours one in each precision.
const RESCALING_BYTES_PER_VALUE: f64 = 8.0 + 8.0 + 4.0;

/// What is done to the columns before the dimension is estimated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DimensionScaling {
    /// Nothing: the data as it will be analysed.
    #[default]
    None,
    /// Division by the standard deviation.
    Deviation,
    /// Division by the variance, as in the toolbox that Gracia et al. (2014) used.
    Variance,
}

/// Two estimates of the intrinsic dimension, on the distinct rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Dimension {
    /// Levina & Bickel's maximum likelihood estimate; it needs 13 distinct rows.
    pub mle: Option<f64>,
    /// The principal axes that each hold over 2.5% of the variance; it needs coordinates.
    pub eigenvalue: Option<usize>,
    /// Every approximation.
    pub notes: Vec<String>,
}

impl Dimension {
    /// The rounded likelihood estimate.
    pub fn estimate(&self) -> Option<usize> {
        self.mle.map(whole)
    }

    /// The rounded mean of both estimates.
    pub fn combined(&self) -> Option<usize> {
        Some(whole(self.mle?.midpoint(self.eigenvalue? as f64)))
    }
}

fn whole(dimension: f64) -> usize {
    (dimension.round() as usize).max(1)
}

/// Estimates the intrinsic dimension of `data`.
///
/// ```
/// use dimloss::{Dataset, DimensionScaling, Matrix, Run, intrinsic_dimension};
///
/// // A curve through three dimensions.
/// let data = Dataset::new(Matrix::from_fn(200, 3, |row, column| (row as f64 / 200.0).powi(column as i32 + 1)))?;
/// assert_eq!(intrinsic_dimension(&data, DimensionScaling::None, &Run::new())?.estimate(), Some(1));
/// # Ok::<(), dimloss::Error>(())
/// ```
pub fn intrinsic_dimension(data: &Dataset, scaling: DimensionScaling, run: &Run) -> Result<Dimension, Error> {
    run.spelt(|| both_estimates(data, scaling, run))
}

pub(crate) fn both_estimates(data: &Dataset, scaling: DimensionScaling, run: &Run) -> Result<Dimension> {
    let distinct = data.space.distinct();
    let rescaled = match (scaling, distinct.coordinates()) {
        (DimensionScaling::None, _) => None,
        (_, Err(_)) => return Ok(Dimension { mle: None, eigenvalue: None, notes: Vec::new() }),
        (_, Ok(points)) => {
            run.afford("the intrinsic dimension", RESCALING_BYTES_PER_VALUE * points.values().len() as f64)?;
            let mut centred = points.centred();
            let (variances, ranges) = (centred.mean_squares(), points.ranges());
            centred.update(|column, value| match scaling {
                DimensionScaling::Variance => value / (variances[column] + 1e-7),
                _ if is_constant(ranges[column]) => 0.0,
                _ => value / variances[column].sqrt(),
            });
            Some(Space::euclidean(centred))
        }
    };
    let space = rescaled.as_ref().unwrap_or(distinct);
    let mut notes = Vec::from_iter(sampling_note(space));
    let eigenvalue = match space.principal(run) {
        Ok(principal) => {
            let total: f64 = principal.singular.iter().map(|value| value * value).sum();
            let large = principal.singular.iter().filter(|&value| value * value > 0.025 * total).count();
            Some(large.min(space.values().columns() - 1))
        }
        Err(error) => {
            notes.push(
                note!("there is no eigenvalue estimate of the dimension: {}", error.note())
                    .spelt(run.spelling),
            );
            None
        }
    };
    let mle = likelihood(space, run);
    if rescaled.is_some() && mle.is_some_and(|mle| mle > 2.0 * space.values().columns() as f64) {
        notes.push("once the columns are rescaled, the likelihood estimate is far above their number and means nothing: some rows are then equally far from all their neighbours".into());
    }
    Ok(Dimension { mle, eigenvalue, notes })
}

/// The rounded likelihood estimate alone, with its note.
pub(crate) fn estimate(data: &Dataset, run: &Run) -> (Option<usize>, Option<String>) {
    let distinct = data.space.distinct();
    (likelihood(distinct, run).map(whole), sampling_note(distinct))
}

fn sampling_note(space: &Space) -> Option<String> {
    (space.len() > MAX_ROWS)
        .then(|| format!("the intrinsic dimension is averaged over {MAX_ROWS} evenly spaced rows"))
}

/// Levina & Bickel's estimate, averaged over the rows and over [`SIZES`].
fn likelihood(space: &Space, run: &Run) -> Option<f64> {
    let (n, count) = (space.len(), space.len().min(MAX_ROWS));
    if n <= *SIZES.end() {
        return None;
    }
    let rows: Vec<usize> = (0..count).map(|at| at * n / count).collect();
    let lists = space.nearest_to(&rows, *SIZES.end(), n, run).ok()?;
    let terms = lists.chunks(*SIZES.end()).flat_map(|list| {
        let logs: Vec<f64> = list.iter().map(|near| near.distance.ln()).collect();
        SIZES.filter_map(move |k| {
            let sum: f64 = logs[..k - 1].iter().map(|log| logs[k - 1] - log).sum();
            (sum > 1e-12 && sum.is_finite()).then(|| (k - 2) as f64 / sum)
        })
    });
    crate::numeric::stats::mean(&terms.collect::<Vec<_>>())
}
