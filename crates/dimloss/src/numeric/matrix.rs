//! A dense table of numbers.

use crate::Error;
use crate::Run;
use serde::{Deserialize, Serialize};
use std::ops::{Index, IndexMut};

/// A row-major matrix of `f64`, one row for each item.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Matrix {
    rows: usize,
    columns: usize,
    values: Vec<f64>,
}

#[derive(Deserialize)]
struct Unchecked {
    rows: usize,
    columns: usize,
    values: Vec<f64>,
}

impl TryFrom<Unchecked> for Matrix {
    type Error = Error;

    fn try_from(Unchecked { rows, columns, values }: Unchecked) -> Result<Self, Error> {
        Self::new(rows, columns, values)
    }
}

impl Matrix {
    /// Wraps `values`, which hold the rows one after another.
    pub fn new(rows: usize, columns: usize, values: Vec<f64>) -> Result<Self, Error> {
        if rows.checked_mul(columns) != Some(values.len()) {
            return Err(Error::Data(format!(
                "{} values do not fill {rows} rows of {columns} columns",
                values.len()
            )));
        }
        Ok(Self { rows, columns, values })
    }

    /// Builds a matrix from a function of (row, column).
    pub fn from_fn(rows: usize, columns: usize, mut cell: impl FnMut(usize, usize) -> f64) -> Self {
        let mut values = Vec::with_capacity(rows * columns);
        for row in 0..rows {
            values.extend((0..columns).map(|column| cell(row, column)));
        }
        Self { rows, columns, values }
    }

    pub(crate) fn zeros(rows: usize, columns: usize) -> Self {
        Self { rows, columns, values: vec![0.0; rows * columns] }
    }

    /// Fills the rows on every core. `fill` gets a thread's scratch space, a row's index and the row.
    pub(crate) fn by_rows<S>(
        rows: usize,
        columns: usize,
        run: &Run,
        scratch: impl Fn() -> S + Sync,
        fill: impl Fn(&mut S, usize, &mut [f64]) + Sync,
    ) -> Self {
        const TASK: usize = 64;
        let mut matrix = Self::zeros(rows, columns);
        let tasks = matrix.values.chunks_mut((TASK * columns).max(1)).zip((0..).step_by(TASK));
        run.cores.map_with(tasks, usize::MAX, scratch, |scratch, (values, first)| {
            values.chunks_mut(columns).zip(first..).for_each(|(out, row)| fill(scratch, row, out));
        });
        matrix
    }

    /// Applies `change` to every value, on every core.
    pub(crate) fn mapped(&self, run: &Run, change: impl Fn(f64) -> f64 + Sync) -> Self {
        Self::by_rows(
            self.rows,
            self.columns,
            run,
            || (),
            |(), row, out| {
                crate::numeric::simd::vectorised(
                    #[inline(always)]
                    || {
                        for (out, &value) in out.iter_mut().zip(self.row(row)) {
                            *out = change(value);
                        }
                    },
                );
            },
        )
    }

    pub(crate) fn transposed(&self) -> Self {
        Self::from_fn(self.columns, self.rows, |row, column| self[(column, row)])
    }

    /// The number of rows.
    #[inline]
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    #[inline]
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// One row. Panics if it is out of range.
    #[inline]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.columns..][..self.columns]
    }

    /// All the values, row after row.
    #[inline]
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Gives up the values, row after row.
    pub fn into_values(self) -> Vec<f64> {
        self.values
    }

    /// A copy of the given rows, in the given order. Panics if one is out of range.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        let mut values = Vec::with_capacity(rows.len() * self.columns);
        rows.iter().for_each(|&row| values.extend_from_slice(self.row(row)));
        Self { rows: rows.len(), columns: self.columns, values }
    }

    /// Keeps the columns for which `keep` is true, without making a copy.
    pub fn retain_columns(&mut self, keep: impl Fn(usize) -> bool) {
        let kept: Vec<bool> = (0..self.columns).map(keep).collect();
        if kept.contains(&false) {
            let mut flags = kept.iter().cycle();
            self.values.retain(|_| flags.next() == Some(&true));
            self.columns = kept.iter().filter(|&&kept| kept).count();
        }
    }

    #[inline]
    pub(crate) fn row_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.values[row * self.columns..][..self.columns]
    }

    #[inline]
    pub(crate) fn values_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    pub(crate) fn column(&self, column: usize) -> impl Iterator<Item = f64> + Clone {
        self.values.iter().skip(column).step_by(self.columns).copied()
    }

    /// The first `columns` columns, padded with zeros.
    pub(crate) fn with_width(&self, columns: usize) -> Self {
        Self::from_fn(self.rows, columns, |row, column| self.row(row).get(column).copied().unwrap_or(0.0))
    }

    pub(crate) fn max_abs(&self) -> f64 {
        self.values.iter().fold(0.0, |most, value| value.abs().max(most))
    }

    /// Column means, summed about the first row so that a large offset costs no precision.
    pub(crate) fn means(&self) -> Vec<f64> {
        let origin = self.row(0);
        let mut sums = vec![0.0; self.columns];
        for row in 0..self.rows {
            for ((sum, value), origin) in sums.iter_mut().zip(self.row(row)).zip(origin) {
                *sum += value - origin;
            }
        }
        sums.iter().zip(origin).map(|(sum, origin)| origin + sum / self.rows as f64).collect()
    }

    /// The matrix less its column means. The first row is subtracted first, since a mean near a large offset
    /// is rounded.
    pub(crate) fn centred(&self) -> Self {
        let origin = self.row(0);
        let mut centred = Self::from_fn(self.rows, self.columns, |i, j| self[(i, j)] - origin[j]);
        let means = centred.means();
        for row in 0..self.rows {
            centred.row_mut(row).iter_mut().zip(&means).for_each(|(value, mean)| *value -= mean);
        }
        centred
    }

    /// The matrix less its column medians, which no outlier can move far.
    pub(crate) fn about_median(&self) -> Self {
        let median = |column| crate::numeric::stats::median(&mut self.column(column).collect::<Vec<_>>());
        let middles: Vec<f64> = (0..self.columns).filter_map(median).collect();
        Self::from_fn(self.rows, self.columns, |row, column| self[(row, column)] - middles[column])
    }

    /// The least and greatest value of each column.
    pub(crate) fn ranges(&self) -> Vec<(f64, f64)> {
        let mut ranges = vec![(f64::INFINITY, f64::NEG_INFINITY); self.columns];
        for row in 0..self.rows {
            for ((low, high), &value) in ranges.iter_mut().zip(self.row(row)) {
                (*low, *high) =
                    (if value < *low { value } else { *low }, if value > *high { value } else { *high });
            }
        }
        ranges
    }

    /// The widest range of any column.
    pub(crate) fn spread(&self) -> f64 {
        self.ranges().iter().fold(0.0, |widest, (low, high)| (high - low).max(widest))
    }

    /// Each column's mean square: its population variance, if it is centred.
    pub(crate) fn mean_squares(&self) -> Vec<f64> {
        let mut sums = vec![0.0; self.columns];
        for row in 0..self.rows {
            sums.iter_mut().zip(self.row(row)).for_each(|(sum, value)| *sum += value * value);
        }
        sums.into_iter().map(|sum| sum / self.rows as f64).collect()
    }

    /// Replaces each value by a function of its column and itself.
    pub(crate) fn update(&mut self, change: impl Fn(usize, f64) -> f64) {
        for row in 0..self.rows {
            for (column, value) in self.row_mut(row).iter_mut().enumerate() {
                *value = change(column, *value);
            }
        }
    }

    pub(crate) fn scale(&mut self, factor: f64) {
        self.values.iter_mut().for_each(|value| *value *= factor);
    }

    pub(crate) fn squared_norm(&self) -> f64 {
        self.values.iter().map(|value| value * value).sum()
    }
}

impl Index<(usize, usize)> for Matrix {
    type Output = f64;

    #[inline]
    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.row(row)[column]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    #[inline]
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
        &mut self.row_mut(row)[column]
    }
}
