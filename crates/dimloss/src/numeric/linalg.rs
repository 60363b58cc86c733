//! Dense algebra on faer, cut into fixed tiles so that any number of threads gives the same bytes.

use super::simd::{GROUP, vectorised};
use crate::error::{Because, Result};
use crate::{Matrix, Run};
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt;
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::solvers::Solve;
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::{Accum, Mat, MatMut, MatRef, Par};

const TILE: usize = 192;

pub fn view(matrix: &Matrix) -> MatRef<'_, f64> {
    MatRef::from_row_major_slice(matrix.values(), matrix.rows(), matrix.columns())
}

/// Cuts a matrix into strips of columns, each with the index of its first.
fn strips(mut rest: MatMut<'_, f64>) -> Vec<(usize, MatMut<'_, f64>)> {
    let mut strips = Vec::new();
    while rest.ncols() > 0 {
        let width = rest.ncols().min(TILE);
        let (strip, after) = rest.split_at_col_mut(width);
        strips.push((strips.len() * TILE, strip));
        rest = after;
    }
    strips
}

/// `a · b`
pub fn product(a: MatRef<f64>, b: MatRef<f64>, run: &Run) -> Mat<f64> {
    let mut out = Mat::zeros(a.nrows(), b.ncols());
    if a.nrows() > b.ncols() {
        run.cores.map(strips(out.as_mut().transpose_mut()), |(first, strip)| {
            let rows = a.subrows(first, strip.ncols());
            matmul(strip.transpose_mut(), Accum::Replace, rows, b, 1.0, Par::Seq);
        });
    } else {
        run.cores.map(strips(out.as_mut()), |(first, strip)| {
            let columns = b.subcols(first, strip.ncols());
            matmul(strip, Accum::Replace, a, columns, 1.0, Par::Seq);
        });
    }
    out
}

/// Adds `factor · a · aᵀ` to the lower triangle of `out`.
pub fn add_outer(out: MatMut<f64>, a: MatRef<f64>, factor: f64, run: &Run) {
    run.cores.map(strips(out), |(first, strip)| {
        let (width, height) = (strip.ncols(), a.nrows() - first);
        let (corner, rest) = strip.subrows_mut(first, height).split_at_row_mut(width);
        let (own, below) = a.subrows(first, height).split_at_row(width);
        let (lower, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
        triangular::matmul(corner, lower, Accum::Add, own, whole, own.transpose(), whole, factor, Par::Seq);
        matmul(rest, Accum::Add, below, own.transpose(), factor, Par::Seq);
    });
}

/// The symmetric matrix with this lower triangle.
pub fn mirrored(mut lower: Mat<f64>) -> Mat<f64> {
    for column in 0..lower.nrows() {
        (0..column).for_each(|row| lower[(row, column)] = lower[(column, row)]);
    }
    lower
}

/// `a · aᵀ`
pub fn outer(a: MatRef<f64>, run: &Run) -> Mat<f64> {
    let mut out = Mat::zeros(a.nrows(), a.nrows());
    add_outer(out.as_mut(), a, 1.0, run);
    mirrored(out)
}

/// Replaces the lower triangle by its Cholesky factor. False if it is not positive definite.
pub fn cholesky(mut rest: MatMut<f64>, run: &Run) -> bool {
    let mut scratch =
        MemBuffer::new(llt::factor::cholesky_in_place_scratch::<f64>(TILE, Par::Seq, Default::default()));
    while rest.nrows() > 0 {
        let width = rest.nrows().min(TILE);
        let (mut corner, _, mut panel, trailing) = rest.split_at_mut(width, width);
        let stack = MemStack::new(&mut scratch);
        if llt::factor::cholesky_in_place(
            corner.as_mut(),
            Default::default(),
            Par::Seq,
            stack,
            Default::default(),
        )
        .is_err()
        {
            return false;
        }
        let corner = corner.as_ref();
        run.cores.map(strips(panel.as_mut().transpose_mut()), |(_, strip)| {
            solve_lower_triangular_in_place(corner, strip, Par::Seq);
        });
        rest = trailing;
        add_outer(rest.as_mut(), panel.as_ref(), -1.0, run);
    }
    true
}

/// Solves `L·Lᵀ·x = right` in place, given the lower triangle `L`.
pub fn solve(factor: MatRef<f64>, right: MatMut<f64>, run: &Run) {
    run.cores.map(strips(right), |(_, mut strip)| {
        solve_lower_triangular_in_place(factor, strip.as_mut(), Par::Seq);
        solve_upper_triangular_in_place(factor.transpose(), strip, Par::Seq);
    });
}

/// The singular values of `a`, in descending order, with its left and right singular vectors.
pub fn svd(a: MatRef<f64>) -> Result<(Vec<f64>, Mat<f64>, Mat<f64>)> {
    let svd = a.thin_svd().ok().because("the singular value decomposition did not converge")?;
    Ok((svd.S().column_vector().iter().copied().collect(), svd.U().to_owned(), svd.V().to_owned()))
}

/// The eigenvalues of a symmetric matrix, in descending order, with its eigenvectors.
pub fn eigen(a: MatRef<f64>) -> Result<(Vec<f64>, Mat<f64>)> {
    // Unit scale keeps the solver's squares within range.
    let size = a.norm_max().max(f64::MIN_POSITIVE);
    let unit = Mat::from_fn(a.nrows(), a.ncols(), |row, column| a[(row, column)] / size);
    let parts =
        unit.self_adjoint_eigen(faer::Side::Lower).ok().because("the eigensolver did not converge")?;
    let values = parts.S().column_vector().iter().rev().map(|value| value * size).collect();
    Ok((values, parts.U().reverse_cols().to_owned()))
}

/// A symmetric matrix's eigenvalues alone, rising.
pub fn eigenvalues(mut a: Matrix) -> Result<Vec<f64>> {
    let size = a.max_abs().max(f64::MIN_POSITIVE);
    a.scale(1.0 / size);
    let values = view(&a)
        .self_adjoint_eigenvalues(faer::Side::Lower)
        .ok()
        .because("the eigensolver did not converge")?;
    Ok(values.into_iter().map(|value| value * size).collect())
}

/// The sum of `term` over pairs of entries, in an order that no vector width changes.
#[inline(always)]
fn sum_over(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64 + Copy) -> f64 {
    let ((a_groups, a_rest), (b_groups, b_rest)) = (a.as_chunks::<GROUP>(), b.as_chunks::<GROUP>());
    let rest = a_rest.iter().zip(b_rest).fold(0.0, |sum, (&a, &b)| sum + term(a, b));
    if a_groups.is_empty() {
        return rest;
    }
    vectorised(
        #[inline(always)]
        || {
            let mut sums = [0.0; GROUP];
            for (a, b) in a_groups.iter().zip(b_groups) {
                (0..GROUP).for_each(|lane| sums[lane] += term(a[lane], b[lane]));
            }
            let folded: [f64; 4] =
                std::array::from_fn(|at| (sums[at] + sums[at + 8]) + (sums[at + 4] + sums[at + 12]));
            rest + ((folded[0] + folded[2]) + (folded[1] + folded[3]))
        },
    )
}

#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    sum_over(a, b, |a, b| a * b)
}

#[inline]
pub fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    sum_over(a, b, |a, b| (a - b) * (a - b))
}

/// The mean, summed about the first value so that a large offset costs no precision.
pub fn mean(values: &[f64]) -> f64 {
    let first = values[0];
    first + sum_over(values, values, |value, _| value - first) / values.len() as f64
}

/// Writes a weighted sum of some of the `rows`.
pub fn weighted_sum(rows: &Matrix, weights: impl IntoIterator<Item = (usize, f64)>, out: &mut [f64]) {
    out.fill(0.0);
    for (row, weight) in weights {
        out.iter_mut().zip(rows.row(row)).for_each(|(sum, value)| *sum += weight * value);
    }
}

/// LLE's reconstruction weights: they sum to 1, and bring the weighted sum of `others` nearest to `point`.
/// The `ridge` is a share of the trace of the local Gram matrix.
pub fn barycentre_weights(point: &[f64], points: &Matrix, others: &[usize], ridge: f64) -> Option<Vec<f64>> {
    let steps = Mat::from_fn(point.len(), others.len(), |at, other| points[(others[other], at)] - point[at]);
    let unit = &steps / steps.norm_l2();
    let mut gram = unit.transpose() * &unit;
    (0..others.len()).for_each(|at| gram[(at, at)] += ridge);
    let weights = gram.llt(faer::Side::Lower).ok()?.solve(Mat::<f64>::ones(others.len(), 1));
    let total = weights.sum();
    (total.is_finite() && total > 0.0).then(|| weights.col(0).iter().map(|weight| weight / total).collect())
}

pub fn to_matrix(values: MatRef<f64>) -> Matrix {
    Matrix::from_fn(values.nrows(), values.ncols(), |row, column| values[(row, column)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiled_cholesky_solves_and_refuses() {
        let (run, a) = (Run::new(), crate::testing::normal(450, 500, 1));
        let mut square = outer(view(&a), &run);
        let x = crate::testing::normal(450, 3, 2);
        let mut right = &square * view(&x);
        let mut indefinite = square.clone();
        indefinite[(449, 449)] = -1.0;
        assert!(cholesky(square.as_mut(), &run) && !cholesky(indefinite.as_mut(), &run));
        solve(square.as_ref(), right.as_mut(), &run);
        assert!((right - view(&x)).norm_max() < 1e-10);
    }
}
