//! How thin the data is between two sets of rows, from the rows' places along a line that runs through both.

use crate::audit::coordinates::Coordinates;
use crate::audit::partition::thinned;
use crate::numeric::linalg::{self, dot, view};
use crate::numeric::stats::{median, quantile};
use crate::{Matrix, Run};
use faer::Mat;

const FOLDS: usize = 5;
/// An axis is fitted on at most this many rows of each set.
const FITTED_ROWS: usize = 500;
const LEAST_SHRINKAGE: f64 = 0.02;
/// Windows are a third as wide as the distance between the two medians, and this many steps make that distance.
const STEPS: i32 = 24;
const HALF_WINDOW: f64 = 1.0 / 6.0;

/// The emptiest window between the two sets' medians.
#[derive(Clone, Copy, Debug)]
pub(super) struct Valley {
    /// The rows in the window.
    floor: f64,
    /// The rows in the fullest window on the side where that is lower.
    peak: f64,
    /// How many rows the widest empty stretch would hold, at the density of the sparser set.
    pub missing: f64,
}

impl Valley {
    const NONE: Self = Self { floor: 1.0, peak: 1.0, missing: 0.0 };

    /// The valley along the straight axis that best tells the `sets` apart.
    pub fn on_axis(coordinates: &Coordinates, masses: &[f64], sets: [&[usize]; 2], run: &Run) -> Self {
        project(coordinates, sets, run).map_or(Self::NONE, |places| Self::among(places, masses, sets))
    }

    /// The valley among the `places` of the rows of two `sets`, the lower first. `masses` are what rows count for.
    pub fn among(mut places: [Vec<f64>; 2], masses: &[f64], sets: [&[usize]; 2]) -> Self {
        let mut rows: Vec<(f64, f64)> =
            places.concat().into_iter().zip(sets.concat().into_iter().map(|row| masses[row])).collect();
        rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let [low, high] = places.each_mut().map(|places| median(places).unwrap_or(0.0));
        if high <= low {
            return Self::NONE;
        }
        let count_at = |step: i32| -> f64 {
            let [from, to] = [-HALF_WINDOW, HALF_WINDOW].map(|edge| {
                let place = low + (high - low) * (f64::from(step) / f64::from(STEPS) + edge);
                rows.partition_point(|row| row.0 < place)
            });
            rows[from..to].iter().map(|row| row.1).sum()
        };
        let beyond = STEPS / 4;
        let counts: Vec<f64> = (-beyond..=STEPS + beyond).map(count_at).collect();
        let fullest = |counts: &[f64]| counts.iter().copied().fold(1.0, f64::max);
        let between = rows.windows(2).filter(|pair| pair[0].0 >= low && pair[1].0 <= high);
        let widest = between.map(|pair| pair[1].0 - pair[0].0).fold(0.0, f64::max);
        let [first, second] = places.each_mut().map(|places| {
            let [lower, upper] = [0.25, 0.75].map(|share| quantile(places, share).unwrap_or(0.0));
            places.len() as f64 / 2.0 / (upper - lower).max(f64::EPSILON * (high - low))
        });
        let missing = widest * first.min(second);
        (beyond as usize..=(STEPS + beyond) as usize)
            .map(|at| Self {
                floor: counts[at],
                peak: fullest(&counts[..=at]).min(fullest(&counts[at..])),
                missing,
            })
            .min_by(|a, b| a.bound().total_cmp(&b.bound()))
            .unwrap_or(Self::NONE)
    }

    /// The valley's density as a share of the lower peak's.
    pub fn depth(self) -> f64 {
        self.floor / self.peak
    }

    /// What [`Self::depth`] could well be, had chance put more rows in the valley.
    pub fn bound(self) -> f64 {
        (self.floor + 1.0 + (self.floor + 1.0).sqrt()) / self.peak
    }

    /// How many standard errors the valley's count is below the peak's, as two Poisson counts.
    pub fn significance(self) -> f64 {
        std::f64::consts::SQRT_2 * (self.peak.sqrt() - self.floor.sqrt())
    }
}

/// Each row's place on a discriminant axis that was fitted without it, since an axis flatters its own rows.
fn project(coordinates: &Coordinates, sets: [&[usize]; 2], run: &Run) -> Option<[Vec<f64>; 2]> {
    // Fisher's axis would add ripples up to a step, and so cut any curve. The line between the means cannot.
    let least_shrinkage = if coordinates.are_linear { LEAST_SHRINKAGE } else { 1.0 };
    let coordinates = &coordinates.values;
    let mut places = sets.map(|rows| vec![0.0; rows.len()]);
    for fold in 0..FOLDS {
        let training = sets.map(|rows| {
            let kept: Vec<usize> =
                (0..rows.len()).filter(|at| at % FOLDS != fold).map(|at| rows[at]).collect();
            coordinates.select_rows(&thinned(&kept, FITTED_ROWS))
        });
        let means = training.each_ref().map(Matrix::means);
        let axis = discriminant(&training, &means, least_shrinkage, run)?;
        let [from, to] = means.each_ref().map(|mean| dot(mean, &axis));
        if to <= from {
            return None;
        }
        for (rows, places) in sets.iter().zip(&mut places) {
            for at in (fold..rows.len()).step_by(FOLDS) {
                places[at] = (dot(coordinates.row(rows[at]), &axis) - from) / (to - from);
            }
        }
    }
    Some(places)
}

/// Fisher's axis, with the pooled covariance shrunk by the rule of Chen et al. (2010).
fn discriminant(
    sets: &[Matrix; 2],
    means: &[Vec<f64>; 2],
    least_shrinkage: f64,
    run: &Run,
) -> Option<Vec<f64>> {
    let (width, count) = (sets[0].columns(), (sets[0].rows() + sets[1].rows()) as f64);
    let mut scatter = Mat::zeros(width, width);
    for set in sets {
        linalg::add_outer(scatter.as_mut(), view(&set.centred()).transpose(), 1.0, run);
    }
    let trace: f64 = (0..width).map(|at| scatter[(at, at)]).sum();
    if trace <= 0.0 {
        return None;
    }
    let scatter = linalg::mirrored(scatter) / trace;
    let (squares, even) = (scatter.squared_norm_l2(), 1.0 / width as f64);
    let shrinkage =
        ((squares + 1.0) / ((count + 1.0) * (squares - even).max(0.0))).clamp(least_shrinkage, 1.0);
    let mut shrunk = Mat::from_fn(width, width, |i, j| {
        (1.0 - shrinkage) * scatter[(i, j)] + if i == j { shrinkage * even } else { 0.0 }
    });
    let mut axis = Mat::from_fn(width, 1, |at, _| means[1][at] - means[0][at]);
    linalg::cholesky(shrunk.as_mut(), run).then(|| {
        linalg::solve(shrunk.as_ref(), axis.as_mut(), run);
        axis.col(0).iter().copied().collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::normal;

    /// The valley between two unit Gaussians of 1,000 rows each.
    fn valley(apart: f64) -> Valley {
        let noise = normal(2000, 2, 3);
        let points = Matrix::from_fn(2000, 2, |row, at| noise[(row, at)] + (row / 1000 * at) as f64 * apart);
        let rows: Vec<usize> = (0..2000).collect();
        Valley::on_axis(
            &Coordinates { values: points, are_linear: true },
            &[1.0; 2000],
            [&rows[..1000], &rows[1000..]],
            &Run::new(),
        )
    }

    #[test]
    fn a_valley_has_the_depth_that_the_normal_distribution_gives() {
        // At 6 apart, a window reaches one deviation each way: 2 × (Φ(4) − Φ(2)) / (Φ(1) − Φ(−1)) = 0.067.
        assert!((valley(6.0).depth() - 0.067).abs() < 0.02);
        assert!(valley(1.0).depth() > 0.9);
    }
}
