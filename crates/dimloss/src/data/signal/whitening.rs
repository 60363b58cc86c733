//! Rescales a table until its noise is equally strong everywhere. The spectrum of such noise is known.

use crate::Run;
use crate::error::Result;
use crate::numeric::linalg::{eigen, outer, product};
use crate::numeric::stats::median;
use faer::{Mat, MatRef};

/// An axis with less than this share of the first one's variance is rounding.
const ROUNDING: f64 = 1e-10;
/// At first, no row counts for more than one that is this many times as far out as the median row.
const MAX_ROW_LENGTH: f64 = 2.0;
/// How often the centre and the weights of the rows are found from one another.
const CENTRING_ROUNDS: usize = 4;
/// How often a wide table's noise and axes are found from one another.
const NOISE_ROUNDS: usize = 4;
/// A row's own level of noise can be measured in this many columns.
const MIN_COLUMNS_FOR_ROW_NOISE: usize = 50;
/// A row's noise is drawn towards the mean level with the weight of this many columns.
const PRIOR_COLUMNS: f64 = 10.0;
/// No column or row is taken to have less than this share of the median noise. An axis that fits one of them
/// alone would otherwise leave it no noise, and grow without bound.
const LEAST_COLUMN_NOISE: f64 = 0.1;
const LEAST_ROW_NOISE: f64 = 0.25;
/// A last axis that is this many times weaker than the one before is a constraint, such as a fixed row sum.
const CONSTRAINT_GAP: f64 = 5.0;
/// The singular values of an n × p table of noise lie within √n ± √p, give or take this.
const EDGE_MARGIN: f64 = 2.5;

/// The least and the most variance that an axis of noise has, where the typical one has 1.
pub(super) fn noise_range(rows: usize, columns: usize) -> (f64, f64) {
    let (long, short) = ((rows - 1).max(columns) as f64, (rows - 1).min(columns) as f64);
    let spread = (short.sqrt() + EDGE_MARGIN) / long.sqrt();
    ((1.0 - spread).max(0.0).powi(2), (1.0 + spread).powi(2))
}

/// The variance past which keeping an axis brings a table nearer to its noiseless form (Gavish & Donoho 2014).
fn optimal_threshold(rows: usize, columns: usize) -> f64 {
    let aspect = (rows - 1).min(columns) as f64 / (rows - 1).max(columns) as f64;
    2.0 * (aspect + 1.0) + 8.0 * aspect / (aspect + 1.0 + (aspect * aspect + 14.0 * aspect + 1.0).sqrt())
}

/// A table, the factors that rescale its rows and columns, and its principal axes once rescaled.
pub(super) struct Whitened<'a> {
    pub values: MatRef<'a, f64>,
    pub row_weights: Vec<f64>,
    /// The variance by whose root each column is divided.
    pub column_noise: Vec<f64>,
    /// Each axis's sum of squares over the table's longer side, which is about 1 for noise.
    pub variances: Vec<f64>,
    /// A unit axis in each column, for each of `variances`.
    pub axes: Mat<f64>,
}

impl<'a> Whitened<'a> {
    /// The table with columns of unit variance, in which far rows count for less.
    pub fn standardised(values: MatRef<'a, f64>, run: &Run) -> Result<Self> {
        let (rows, columns) = values.shape();
        let mut table = Self {
            values,
            row_weights: vec![1.0; rows],
            column_noise: vec![1.0; columns],
            variances: Vec::new(),
            axes: Mat::new(),
        };
        for _ in 0..CENTRING_ROUNDS {
            let squares = row_squares(table.rescaled().as_ref(), |_| 1.0);
            let lengths =
                squares.iter().zip(&table.row_weights).map(|(square, weight)| square.sqrt() / weight);
            let lengths: Vec<f64> = lengths.collect();
            let longest = MAX_ROW_LENGTH * median(&mut lengths.clone()).unwrap_or(0.0);
            // Where most rows are the same, the others are no outliers.
            if longest < 1e-6 {
                break;
            }
            table.row_weights = lengths.iter().map(|length| (longest / length).min(1.0)).collect();
            let rescaled = table.rescaled();
            for (noise, column) in table.column_noise.iter_mut().zip(rescaled.col_iter()) {
                *noise *= column.squared_norm_l2() / (rows - 1) as f64;
            }
        }
        table.decompose(run)?;
        Ok(table)
    }

    /// The rescaled table. Its centre is the weighted one, so that weighing the rows adds no dimension.
    fn rescaled(&self) -> Mat<f64> {
        self.centred(|row| self.row_weights[row])
    }

    /// The table about its centre, with its columns rescaled and each row multiplied by its `factor`.
    pub fn centred(&self, factor: impl Fn(usize) -> f64) -> Mat<f64> {
        let total: f64 = self.row_weights.iter().map(|weight| weight * weight).sum();
        let mut table = self.values.to_owned();
        for (at, noise) in self.column_noise.iter().enumerate() {
            let (column, unit) = (table.col_as_slice_mut(at), noise.sqrt());
            let weighted =
                column.iter().zip(&self.row_weights).map(|(value, weight)| value * weight * weight);
            let centre = weighted.sum::<f64>() / total;
            column
                .iter_mut()
                .enumerate()
                .for_each(|(row, value)| *value = (*value - centre) * factor(row) / unit);
        }
        table
    }

    fn decompose(&mut self, run: &Run) -> Result<()> {
        let (table, (rows, columns)) = (self.rescaled(), self.values.shape());
        let short_side = if columns > rows { table.as_ref() } else { table.transpose() };
        self.axes = Mat::new();
        let (mut squares, vectors) = eigen(outer(short_side, run).as_ref())?;
        // Rescaling changes no rank, though it may put the first axis far above the others.
        let rank = match self.variances.len() {
            0 => squares.iter().take_while(|&&square| square > ROUNDING * squares[0]).count(),
            known => squares.iter().take(known).take_while(|&&square| square > 0.0).count(),
        };
        squares.truncate(rank);
        self.axes = vectors.subcols(0, rank).to_owned();
        if columns > rows {
            self.axes = product(table.transpose(), self.axes.as_ref(), run);
            self.axes.col_iter_mut().zip(&squares).for_each(|(mut axis, square)| axis /= square.sqrt());
        }
        self.variances = squares.iter().map(|square| square / self.long_side()).collect();
        Ok(())
    }

    fn long_side(&self) -> f64 {
        (self.values.nrows() - 1).max(self.values.ncols()) as f64
    }

    /// How many axes pass `variance`.
    pub fn count_above(&self, variance: f64) -> usize {
        self.variances.iter().take_while(|&&own| own > variance).count()
    }

    /// The variance past which an axis is signal. To say that there is none is a strong claim, so if no axis
    /// passes the optimal threshold, any counts that noise could not have made.
    pub fn floor(&self) -> f64 {
        let (rows, columns) = self.values.shape();
        let (optimal, (_, edge)) = (optimal_threshold(rows, columns), noise_range(rows, columns));
        if self.count_above(optimal.max(edge)) > 0 { optimal.max(edge) } else { edge }
    }

    /// Rescales the table until its noise has a variance of about 1 in every cell.
    pub fn equalise_noise(&mut self, run: &Run) -> Result<()> {
        let (rows, columns) = self.values.shape();
        let is_long = rows >= 3 * columns + 20;
        if is_long {
            self.measure_noise_by_regression();
            self.decompose(run)?;
        }
        let rounds = if is_long { usize::from(columns >= MIN_COLUMNS_FOR_ROW_NOISE) } else { NOISE_ROUNDS };
        for _ in 0..rounds {
            self.measure_noise_by_residuals(!is_long, run);
            self.decompose(run)?;
        }
        Ok(())
    }

    /// Takes for a column's noise what the other columns cannot predict of it. Exact relations among the
    /// columns say nothing of noise, so the inverse of their covariance leaves those out.
    fn measure_noise_by_regression(&mut self) {
        let (rank, rows) = (self.variances.len(), self.values.nrows());
        let is_gap = |&at: &usize| self.variances[at - 1] > CONSTRAINT_GAP * self.variances[at];
        let free = (rank - rank / 10..rank).find(is_gap).unwrap_or(rank);
        let unbiased = (rows - 1) as f64 / (rows - free) as f64;
        for (noise, loadings) in self.column_noise.iter_mut().zip(self.axes.subcols(0, free).row_iter()) {
            let squares = || loadings.iter().map(|loading| loading * loading);
            let precision: f64 =
                squares().zip(&self.variances).map(|(square, variance)| square / variance).sum();
            *noise *= unbiased * squares().sum::<f64>().powi(2) / precision;
        }
    }

    /// Takes for noise what the axes above the threshold leave of each row, and if asked of each column.
    fn measure_noise_by_residuals(&mut self, of_columns: bool, run: &Run) {
        let (rows, columns) = self.values.shape();
        let kept = self.count_above(optimal_threshold(rows, columns)).min(self.variances.len() - 1);
        let (scores, residuals) = self.split(self.rescaled(), kept, run);
        // The axes were fitted to the noise too, and most of all to that of the rows and columns that weigh most.
        let unfitted = |leverage: f64| (1.0 - leverage).max(1e-6);
        let before = self.column_noise.clone();
        if of_columns {
            let leverages = row_squares(self.axes.subcols(0, kept), |_| 1.0);
            for (at, noise) in self.column_noise.iter_mut().enumerate() {
                let variance = residuals.col(at).squared_norm_l2() / (rows - 1 - kept) as f64;
                *noise *= variance / unfitted(leverages[at]);
            }
            raise_to_share_of_median(&mut self.column_noise, LEAST_COLUMN_NOISE);
        }
        if columns >= MIN_COLUMNS_FOR_ROW_NOISE {
            let leverages =
                row_squares(scores.as_ref(), |axis| 1.0 / (self.variances[axis] * self.long_side()));
            let mut noise = row_squares(residuals.as_ref(), |at| before[at] / self.column_noise[at]);
            noise.iter_mut().zip(leverages).for_each(|(noise, leverage)| *noise /= unfitted(leverage));
            let mean = (noise.iter().sum::<f64>() / rows as f64).max(f64::MIN_POSITIVE);
            let trust = (columns - kept) as f64 / ((columns - kept) as f64 + PRIOR_COLUMNS);
            for (noise, weight) in noise.iter_mut().zip(&self.row_weights) {
                *noise = (trust * *noise / mean + 1.0 - trust) / (weight * weight);
            }
            raise_to_share_of_median(&mut noise, LEAST_ROW_NOISE);
            self.row_weights = noise.iter().map(|noise| 1.0 / noise.sqrt()).collect();
        }
    }

    /// The scores of a `table` on the first `kept` axes, and what those leave of it.
    pub fn split(&self, mut table: Mat<f64>, kept: usize, run: &Run) -> (Mat<f64>, Mat<f64>) {
        let axes = self.axes.subcols(0, kept);
        let scores = product(table.as_ref(), axes, run);
        table -= product(scores.as_ref(), axes.transpose(), run);
        (scores, table)
    }
}

/// Each row's sum of squares, in which each column has its `weight`.
fn row_squares(table: MatRef<f64>, weight: impl Fn(usize) -> f64) -> Vec<f64> {
    let mut sums = vec![0.0; table.nrows()];
    for (at, column) in table.col_iter().enumerate() {
        let weight = weight(at);
        sums.iter_mut().zip(column.iter()).for_each(|(sum, value)| *sum += weight * value * value);
    }
    sums
}

fn raise_to_share_of_median(values: &mut [f64], share: f64) {
    let least = (share * median(&mut values.to_vec()).unwrap_or(0.0)).max(1e-24);
    values.iter_mut().for_each(|value| *value = value.max(least));
}

#[cfg(test)]
mod tests {
    use super::optimal_threshold;

    #[test]
    fn the_threshold_has_the_published_ends() {
        assert!((optimal_threshold(101, 100).sqrt() - 4.0 / 3f64.sqrt()).abs() < 1e-12);
        assert!((optimal_threshold(1_000_000_000, 1).sqrt() - 2f64.sqrt()).abs() < 1e-6);
    }
}
