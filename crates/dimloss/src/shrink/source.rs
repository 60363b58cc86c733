//! Vectors that are read in passes, and what makes two of them near.

use crate::numeric::simd::{GROUP, vectorised};
use crate::{Error, Matrix};
use serde::Serialize;

/// Vectors in single precision that are read in passes, so that they need not fit in memory.
pub trait VectorSource: Send + Sync {
    /// The number of vectors, and of numbers in each.
    fn shape(&self) -> (usize, usize);

    /// Hands every vector to `visit`, some whole ones at a time, in the same order on each call.
    fn scan(&self, visit: &mut dyn FnMut(&[f32])) -> Result<(), Error>;
}

impl VectorSource for Matrix {
    fn shape(&self) -> (usize, usize) {
        (self.rows(), self.columns())
    }

    fn scan(&self, visit: &mut dyn FnMut(&[f32])) -> Result<(), Error> {
        for rows in self.values().chunks(64 * self.columns().max(1)) {
            visit(&Vec::from_iter(rows.iter().map(|&value| value as f32)));
        }
        Ok(())
    }
}

/// What a search ranks by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Similarity {
    /// The cosine of the angle.
    #[default]
    Cosine,
    /// The inner product.
    Dot,
    /// Euclidean distance, negated.
    Euclidean,
}

impl Similarity {
    /// Scales `row` to unit length if only its direction counts. False if it has none.
    pub(super) fn prepare(self, row: &mut [f32]) -> bool {
        if self != Self::Cosine {
            return true;
        }
        let length = length(row);
        if length > 0.0 {
            row.iter_mut().for_each(|value| *value = (f64::from(*value) / length) as f32);
        }
        length > 0.0
    }

    /// A number that ranks prepared rows as the similarity does. Distances keep their precision near zero,
    /// which cosines near 1 do not.
    pub(super) fn exact(self, a: &[f32], b: &[f32]) -> f32 {
        match self {
            Self::Dot => sum_over(a, b, |a, b| a * b) as f32,
            Self::Cosine | Self::Euclidean => -sum_over(a, b, |a, b| (a - b) * (a - b)) as f32,
        }
    }

    /// How far from `value` a result of [`Self::exact`] may lie, and be a tie that rounding has split.
    pub(super) fn tolerance(self, value: f32) -> f32 {
        1e-6 * value.abs() + if self == Self::Cosine { 1e-12 } else { 0.0 }
    }
}

pub(super) fn length(row: &[f32]) -> f64 {
    sum_over(row, row, |a, b| a * b).sqrt()
}

#[inline(always)]
fn sum_over(a: &[f32], b: &[f32], term: impl Fn(f64, f64) -> f64 + Copy) -> f64 {
    let ((a_groups, a_rest), (b_groups, b_rest)) = (a.as_chunks::<GROUP>(), b.as_chunks::<GROUP>());
    let rest: f64 = a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a.into(), b.into())).sum();
    vectorised(
        #[inline(always)]
        || {
            let mut sums = [0.0; GROUP];
            for (a, b) in a_groups.iter().zip(b_groups) {
                (0..GROUP).for_each(|lane| sums[lane] += term(a[lane].into(), b[lane].into()));
            }
            rest + sums.iter().sum::<f64>()
        },
    )
}

/// Whether a table has the looks of a model's embeddings: many columns on one scale, with both signs in every
/// row and next to no zeros.
pub fn look_like_embeddings(values: &Matrix) -> bool {
    const LEAST_COLUMNS: usize = 96;
    const ROWS_SEEN: usize = 200;
    if values.columns() < LEAST_COLUMNS || values.rows() < 2 {
        return false;
    }
    let rows = Vec::from_iter((0..values.rows()).step_by(values.rows().div_ceil(ROWS_SEEN)));
    let sample = values.select_rows(&rows);
    let is_balanced = |row: usize| {
        let share = |test: fn(&&f64) -> bool| {
            sample.row(row).iter().filter(test).count() as f64 / sample.columns() as f64
        };
        (0.3..0.7).contains(&share(|value| **value < 0.0)) && share(|value| **value == 0.0) < 0.05
    };
    let mut variances = sample.centred().mean_squares();
    variances.sort_by(f64::total_cmp);
    let [low, high] = [1, 19].map(|twentieths| variances[variances.len() * twentieths / 20]);
    10 * (0..rows.len()).filter(|&row| is_balanced(row)).count() >= 9 * rows.len() && high < 10.0 * low
}
