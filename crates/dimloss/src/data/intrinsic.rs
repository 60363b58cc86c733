//! How many dimensions the data really has.

use crate::Error;
use crate::error::Result;
use crate::exec::memory::Demand;
use crate::note;
use crate::numeric::stats::is_constant;
use crate::numeric::stats::{mean, median};
use crate::space::Space;
use crate::space::size::TableSize;
use crate::{Dataset, Run};
use serde::Serialize;

/// The neighbourhood sizes over which the likelihood estimate is averaged.
const SIZES: std::ops::RangeInclusive<usize> = 6..=12;
/// Past this many distinct rows, the average is over this many, evenly spaced.
const MAX_ROWS: usize = 20_000;

/// A row's own estimate is left out if it is this many times the median one. That is what a row gives
/// when it is about equally far from all its neighbours, as an outlier is.
const WILD: f64 = 10.0;
/// For each row that is averaged over: its neighbours, twice, and its terms.
const BYTES_PER_ROW: f64 = 500.0;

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
    /// Levina & Bickel's maximum likelihood estimate; it needs 13 distinct rows. Outlying rows are left
    /// out of it, and it never rounds to more than the number of columns.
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
    run.spelt(|| {
        let table = TableSize::counting_distinct(&data.space);
        both_estimates(data, scaling, &run.holding(table.bytes() + table.distinct_bytes()))
    })
}

/// The demand of the likelihood estimate, beside the table and its distinct rows.
pub(crate) fn likelihood_demand(table: TableSize) -> Demand {
    let distinct = table.subset(table.distinct);
    distinct.demand(distinct.panels() + BYTES_PER_ROW * distinct.rows.min(MAX_ROWS) as f64)
}

/// The demand of both estimates on rescaled columns, beside the table and its distinct rows.
pub(crate) fn full_demand(table: TableSize) -> Demand {
    likelihood_demand(table).or(eigenvalue_demand(table)).plus(table.subset(table.distinct).bytes())
}

fn eigenvalue_demand(table: TableSize) -> Demand {
    let size = table.subset(table.distinct).fit(1);
    table.demand(if size.euclidean { size.principal() } else { 0.0 })
}

pub(crate) fn both_estimates(data: &Dataset, scaling: DimensionScaling, run: &Run) -> Result<Dimension> {
    let table = TableSize::counting_distinct(&data.space);
    let is_rescaled = scaling != DimensionScaling::None && data.space.is_euclidean();
    let copy = if is_rescaled { table.subset(table.distinct).bytes() } else { 0.0 };
    // Any refusal names the budget for every estimate, so that the budget is raised only once.
    let step = |what: &str, demand: Demand| match demand.plus(copy) {
        demand if demand.total() <= run.free() => Ok(data.space.make_room(demand, run)),
        _ => Err(run.refusal(what, |_| full_demand(table).total())),
    };
    let search = || step("the intrinsic dimension", likelihood_demand(table));
    search()?;
    let distinct = data.space.distinct();
    let rescaled = match (scaling, distinct.coordinates()) {
        (DimensionScaling::None, _) => None,
        (_, Err(_)) => return Ok(Dimension { mle: None, eigenvalue: None, notes: Vec::new() }),
        (_, Ok(points)) => {
            let mut centred = points.centred();
            let (variances, ranges) = (centred.mean_squares(), points.ranges());
            centred.update(|column, value| match scaling {
                DimensionScaling::Variance => value / (variances[column] + 1e-7),
                _ if is_constant(ranges[column]) => 0.0,
                _ => value / variances[column].sqrt(),
            });
            Some(data.space.sibling(centred))
        }
    };
    let space = rescaled.as_ref().unwrap_or(distinct);
    let mut notes = Vec::new();
    let eigenvalue =
        match step("the decomposition", eigenvalue_demand(table)).and_then(|run| space.principal(&run)) {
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
    let mle = likelihood(space, scaling, &mut notes, &search()?);
    Ok(Dimension { mle, eigenvalue, notes })
}

/// The rounded likelihood estimate alone, with its notes.
pub(crate) fn estimate(data: &Dataset, run: &Run) -> (Option<usize>, Vec<String>) {
    let run = &data.space.make_room(likelihood_demand(TableSize::counting_distinct(&data.space)), run);
    let mut notes = Vec::new();
    (likelihood(data.space.distinct(), DimensionScaling::None, &mut notes, run).map(whole), notes)
}

/// Levina & Bickel's estimate, averaged over the rows and over [`SIZES`].
fn likelihood(space: &Space, scaling: DimensionScaling, notes: &mut Vec<String>, run: &Run) -> Option<f64> {
    let rows = local_estimates(space, notes, run)?;
    if space.len() > MAX_ROWS {
        notes.push(format!("the intrinsic dimension is averaged over {MAX_ROWS} evenly spaced rows"));
    }
    let most = space.width().unwrap_or(space.len() - 1);
    let plain = mean(&rows.concat())?;
    // The paper's figures come from the plain mean, so that stands wherever it is possible.
    if scaling == DimensionScaling::Variance && whole(plain) <= most {
        return Some(plain);
    }
    let limit = WILD * median(&mut rows.iter().filter_map(|row| mean(row)).collect::<Vec<_>>())?;
    let (wild, kept): (Vec<_>, Vec<_>) = rows.into_iter().partition(|row| mean(row) > Some(limit));
    if !wild.is_empty() {
        notes.push(format!(
            "rows left out of the intrinsic dimension, as each is about equally far from all its neighbours: {}",
            wild.len()
        ));
    }
    let trimmed = mean(&kept.concat())?;
    if whole(trimmed) <= most {
        return Some(trimmed);
    }
    notes.push(format!(
        "the likelihood estimate of the dimension, {trimmed:.1}, is more than the data can have, and is given as {most}"
    ));
    Some(most as f64)
}

/// For each of up to [`MAX_ROWS`] rows, its estimates at those of the [`SIZES`] that give one.
fn local_estimates(space: &Space, notes: &mut Vec<String>, run: &Run) -> Option<Vec<Vec<f64>>> {
    let (n, count) = (space.len(), space.len().min(MAX_ROWS));
    if n <= *SIZES.end() {
        return None;
    }
    let rows: Vec<usize> = (0..count).map(|at| at * n / count).collect();
    let lists = space.nearest_to(&rows, *SIZES.end(), n, run).ok()?;
    // The likelihood takes distances to be continuous, which those between sets or categories are not.
    let ties = lists
        .chunks(*SIZES.end())
        .flat_map(|list| list.windows(2))
        .filter(|pair| pair[0].distance == pair[1].distance);
    if space.geometry().is_dissimilarity() && 2 * ties.count() > count * (SIZES.end() - 1) {
        notes.push(
            "most distances to near neighbours are tied, so the intrinsic dimension is unreliable".into(),
        );
    }
    let estimates = lists.chunks(*SIZES.end()).map(|list| {
        let logs: Vec<f64> = list.iter().map(|near| near.distance.ln()).collect();
        let at_size = |k: usize| {
            let sum: f64 = logs[..k - 1].iter().map(|log| logs[k - 1] - log).sum();
            (sum > 1e-12 && sum.is_finite()).then(|| (k - 2) as f64 / sum)
        };
        SIZES.filter_map(at_size).collect()
    });
    Some(estimates.collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Matrix;
    use crate::testing::normal;

    fn mle(values: Matrix, scaling: DimensionScaling) -> Dimension {
        intrinsic_dimension(&Dataset::new(values).unwrap(), scaling, &Run::new()).unwrap()
    }

    #[test]
    fn an_outlier_at_any_distance_barely_moves_the_estimate() {
        for (seed, far) in (0..5).flat_map(|seed| [10.0, 100.0, -9999.0, 1e9].map(|far| (seed, far))) {
            let cloud = normal(90, 4, seed);
            let table = |far: Option<f64>| {
                Matrix::from_fn(90, 8, |row, column| {
                    far.filter(|_| row == 5).unwrap_or(cloud[(row, column % 4)])
                })
            };
            let [clean, spoilt] =
                [None, Some(far)].map(|far| mle(table(far), DimensionScaling::None).mle.unwrap());
            assert!((spoilt / clean - 1.0).abs() < 0.12, "seed {seed}, at {far}: {spoilt} for {clean}");
        }
    }

    #[test]
    fn the_estimate_from_a_few_presences_is_called_unreliable() {
        let cloud = normal(200, 9, 1);
        let amounts = Matrix::from_fn(200, 9, |row, column| cloud[(row, column)].max(0.0));
        let is_doubted = |metric| {
            let data = Dataset::builder(amounts.clone()).metric(metric).build().unwrap();
            estimate(&data, &Run::new()).1.iter().any(|note| note.ends_with("unreliable"))
        };
        assert_eq!([crate::Metric::BrayCurtis, crate::Metric::Jaccard].map(is_doubted), [false, true]);
    }

    #[test]
    fn the_estimate_is_never_above_the_width() {
        // The corners of a cube, slightly shaken: each row's neighbours are almost equally far.
        let noise = normal(256, 8, 1);
        let corners = Matrix::from_fn(256, 8, |row, bit| (row >> bit & 1) as f64 + 1e-3 * noise[(row, bit)]);
        for scaling in [DimensionScaling::None, DimensionScaling::Variance] {
            let found = mle(corners.clone(), scaling);
            assert_eq!(found.estimate(), Some(8));
            assert!(found.notes.last().unwrap().ends_with("given as 8"));
        }
    }
}
