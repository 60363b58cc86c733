//! Finds the axes that have no more variance than noise, but whose values are clustered or flat. Long tails
//! and skew do not count, since noise often has them.

use super::whitening::Whitened;
use crate::Run;
use crate::exec::random::seeded_rng;
use crate::numeric::linalg::{dot, mean, product};
use crate::numeric::stats::quantile;
use faer::{Mat, MatRef};
use rand::RngExt;
use statrs::distribution::{ContinuousCDF, Normal};

/// How many of the principal axes under the floor are tested.
const AXES_TESTED: usize = 20;
/// Up to this many dimensions, a table has no crowd of other axes to show what shape its noise has.
const NARROW: usize = 4;
/// How many directions between a narrow table's axes are tested.
const DIRECTIONS_TESTED: usize = 60;
/// Rows with less than this share of the median weight are outliers, which would hide any shape.
const OUTLIER_WEIGHT: f64 = 0.25;
/// The least Anderson-Darling statistic for each row that is plain to see. A flat shape has about 0.011.
const PLAIN_DEPARTURE: f64 = 0.003;
/// An axis stands out if its statistic is this many times that of the lower quartile of the axes.
const ABOVE_CROWD: f64 = 8.0;
/// Bounds on [`Shape::tails`]: for two peaks, for a shape flatter than a bell, and for no long tail.
const TWO_PEAKS: f64 = 1.6;
const FLAT: f64 = 2.7;
const NO_LONG_TAIL: f64 = 3.5;
/// An axis is a new one if this share of its variance is not that of the axes already counted.
const NEW_VARIANCE: f64 = 0.2;

struct Shape {
    /// The Anderson-Darling statistic against the Gaussian of the same mean and variance.
    departure: f64,
    /// Kurtosis less squared skewness: 1 for two points, 1.8 for a flat shape and 3 for a Gaussian.
    tails: f64,
}

impl Shape {
    fn of(centred: &[f64]) -> Self {
        let count = centred.len() as f64;
        let deviation = (dot(centred, centred) / count).sqrt();
        let mut values: Vec<f64> = centred.iter().map(|value| value / deviation).collect();
        let moment = |power: i32| values.iter().map(|value| value.powi(power)).sum::<f64>() / count;
        let tails = moment(4) - moment(3).powi(2);
        if !tails.is_finite() {
            return Self { departure: 0.0, tails: f64::INFINITY };
        }
        values.sort_unstable_by(f64::total_cmp);
        let term = |(at, &value): (usize, &f64)| {
            let below = Normal::standard().cdf(value).clamp(1e-15, 1.0 - 1e-15);
            let weight = (2 * at + 1) as f64 / count;
            weight * below.ln() + (2.0 - weight) * (1.0 - below).ln()
        };
        Self { departure: -count - values.iter().enumerate().map(term).sum::<f64>(), tails }
    }
}

/// How many more axes of a table count for their shape, beside those above its floor.
pub(super) fn count_in_residuals(table: &Whitened, continuous: &[usize], run: &Run) -> usize {
    let (kept, rank) = (table.count_above(table.floor()), table.variances.len());
    let least = OUTLIER_WEIGHT * quantile(&mut table.row_weights.clone(), 0.5).unwrap_or(0.0);
    let rows: Vec<usize> = (0..table.values.nrows()).filter(|&row| table.row_weights[row] >= least).collect();
    let (_, all) = table.split(table.centred(|_| 1.0), kept, run);
    let residuals = Mat::from_fn(rows.len(), all.ncols(), |row, column| all[(rows[row], column)]);
    drop(all);

    let axes = table.axes.subcols(kept, AXES_TESTED.min(rank - kept));
    let mut rng = seeded_rng(0, 0);
    let between = if rank <= NARROW && axes.ncols() > 1 { DIRECTIONS_TESTED } else { 0 };
    let mixes = Mat::from_fn(axes.ncols(), axes.ncols() + between, |axis, mix| match mix < axes.ncols() {
        true => f64::from(axis == mix),
        false => rng.sample(rand_distr::StandardNormal),
    });
    let scores = product(residuals.as_ref(), product(axes, mixes.as_ref(), run).as_ref(), run);
    // Columns of noise in equal units mix at random in the principal axes, which hides a few clustered ones.
    let in_columns = count(residuals.as_ref(), continuous, rank);
    in_columns.max(count(scores.as_ref(), &Vec::from_iter(0..scores.ncols()), rank))
}

/// How many separate axes among the `tested` columns of `scores` are plainly not Gaussian. `rank` is the
/// number of dimensions that the table spans.
pub(super) fn count(scores: MatRef<f64>, tested: &[usize], rank: usize) -> usize {
    let centred = |column: usize| {
        let values: Vec<f64> = scores.col(column).iter().copied().collect();
        let centre = mean(&values);
        values.into_iter().map(|value| value - centre).collect::<Vec<f64>>()
    };
    let mut shapes: Vec<(usize, Shape)> = tested.iter().map(|&at| (at, Shape::of(&centred(at)))).collect();
    let mut departures: Vec<f64> = shapes.iter().map(|(_, shape)| shape.departure).collect();
    let Some(crowd) = quantile(&mut departures, 0.25) else { return 0 };
    // The statistic's tail falls by e for each 0.19, so chance passes this in about one table in 5,000.
    let significant = 1.3 + 0.19 * (10.0 * tested.len() as f64).ln();
    let is_signal = |shape: &Shape| {
        let stands_out = shape.tails < NO_LONG_TAIL && shape.departure > ABOVE_CROWD * crowd;
        shape.departure > significant.max(PLAIN_DEPARTURE * scores.nrows() as f64)
            && (shape.tails < TWO_PEAKS || rank <= NARROW && shape.tails < FLAT || stands_out)
    };
    shapes.retain(|(_, shape)| is_signal(shape));
    shapes.sort_by(|a, b| b.1.departure.total_cmp(&a.1.departure));

    let mut counted: Vec<Vec<f64>> = Vec::new();
    for (column, _) in shapes {
        let mut rest = centred(column);
        let whole = dot(&rest, &rest);
        for earlier in &counted {
            let slope = dot(earlier, &rest) / dot(earlier, earlier);
            rest.iter_mut().zip(earlier).for_each(|(value, earlier)| *value -= slope * earlier);
        }
        if dot(&rest, &rest) > NEW_VARIANCE * whole && is_signal(&Shape::of(&rest)) {
            counted.push(rest);
        }
    }
    counted.len()
}

#[cfg(test)]
mod tests {
    use super::Shape;

    #[test]
    fn a_shape_matches_scipy() {
        // The values are those of `goodness_of_fit(statistic="ad")`, `kurtosis` and `skew`.
        let shape = Shape::of(&[-3.0, -2.5, -2.0, 0.5, 3.0, 4.0]);
        assert!((shape.departure - 0.4353260).abs() < 1e-6 && (shape.tails - 1.3218496).abs() < 1e-6);
    }
}
