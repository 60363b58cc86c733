//! Factorisations of many small matrices at once, one matrix in each vector lane.

use super::simd::F64;
use pulp::Simd;

const MAX_SWEEPS: usize = 30;

#[inline(always)]
pub fn dot<S: Simd>(a: &[F64<S>], b: &[F64<S>]) -> F64<S> {
    // Separate sums hide the latency of a multiply-add.
    let mut sums = [a[0].all(0.0); 4];
    let ((a_fours, a_rest), (b_fours, b_rest)) = (a.as_chunks::<4>(), b[..a.len()].as_chunks::<4>());
    for (a, b) in a_fours.iter().zip(b_fours) {
        for at in 0..4 {
            sums[at] = sums[at].plus_product(a[at], b[at]);
        }
    }
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        sums[0] = sums[0].plus_product(a, b);
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}

/// Rotates the rows, each `width` long, until they are orthogonal to within the given cosine
/// (one-sided Jacobi). Their squared lengths, left in `squares`, are the squared singular values.
#[inline(always)]
pub fn orthogonalise<S: Simd>(rows: &mut [F64<S>], width: usize, squares: &mut [F64<S>], cosine: f64) {
    if width > 3 * squares.len() {
        precondition(rows, width, squares, cosine);
    }
    jacobi_sweeps(rows, width, width, squares, cosine);
}

/// QR preconditioning: finds the rotations on the rows' small triangular factor, and applies their
/// product to the long rows once.
#[inline(always)]
fn precondition<S: Simd>(rows: &mut [F64<S>], width: usize, squares: &mut [F64<S>], cosine: f64) {
    let (count, zero, mut before) = (squares.len(), rows[0].all(0.0), rows.to_vec());
    let factor = triangular_factor(&mut before, width);
    // Beside each row of the factor stands one of the identity, which records the rotations.
    let mut small = vec![zero; 2 * count * count];
    for (at, row) in small.chunks_exact_mut(2 * count).enumerate() {
        for axis in 0..=at {
            row[axis] = factor[axis * count + at];
        }
        row[count + at] = zero.all(1.0);
    }
    jacobi_sweeps(&mut small, 2 * count, count, squares, 0.1 * cosine);
    for (column, values) in before.chunks_exact_mut(count).enumerate() {
        for (at, value) in values.iter_mut().enumerate() {
            *value = rows[at * width + column];
        }
    }
    for (row, turn) in rows.chunks_exact_mut(width).zip(small.chunks_exact(2 * count)) {
        for (value, column) in row.iter_mut().zip(before.chunks_exact(count)) {
            *value = dot(&turn[count..], column);
        }
    }
}

/// Jacobi sweeps over all pairs of rows. Only the first `counted` entries of a row decide the rotations.
#[inline(always)]
fn jacobi_sweeps<S: Simd>(
    rows: &mut [F64<S>],
    width: usize,
    counted: usize,
    squares: &mut [F64<S>],
    cosine: f64,
) {
    let (zero, one) = (rows[0].all(0.0), rows[0].all(1.0));
    let mut total = zero;
    for (square, row) in squares.iter_mut().zip(rows.chunks_exact(width)) {
        *square = dot(&row[..counted], row);
        total += *square;
    }
    // A row of pure rounding error never converges, so overlaps this small count as zero.
    let negligible = total * total * zero.all(1e-60);
    for _ in 0..MAX_SWEEPS {
        let mut settled = true;
        for second in 1..squares.len() {
            let (earlier, later) = rows.split_at_mut(second * width);
            let b = &mut later[..width];
            for (first, a) in earlier.chunks_exact_mut(width).enumerate() {
                let overlap = dot(&a[..counted], b);
                let allowed =
                    negligible.plus_product(squares[first] * squares[second], zero.all(cosine * cosine));
                if !(overlap * overlap).any_above(allowed) {
                    continue;
                }
                settled = false;
                let gap = (squares[second] - squares[first]) * zero.all(0.5);
                let denominator = gap.abs() + (gap * gap).plus_product(overlap, overlap).sqrt();
                let tangent = gap.if_below(zero, zero - overlap, overlap) * denominator.inverse_or_zero();
                let cos = one / one.plus_product(tangent, tangent).sqrt();
                let sin = cos * tangent;
                for (a, b) in a.iter_mut().zip(b.iter_mut()) {
                    (*a, *b) = ((cos * *a).minus_product(sin, *b), (cos * *b).plus_product(sin, *a));
                }
                (squares[first], squares[second]) = (dot(&a[..counted], a), dot(&b[..counted], b));
            }
        }
        if settled {
            return;
        }
    }
}

/// The square triangular factor R of a tall matrix given by its columns, each `height` long, which
/// it overwrites (modified Gram-Schmidt). R comes row by row.
#[inline(always)]
pub fn triangular_factor<S: Simd>(columns: &mut [F64<S>], height: usize) -> Vec<F64<S>> {
    let width = columns.len() / height;
    let mut factor = vec![columns[0].all(0.0); width * width];
    for step in 0..width {
        let (pivot, later) = columns[step * height..].split_at_mut(height);
        let length = dot(pivot, pivot).sqrt();
        let inverse = length.inverse_or_zero();
        factor[step * width + step] = length;
        for (offset, column) in later.chunks_exact_mut(height).enumerate() {
            let along = dot(pivot, column) * inverse;
            factor[step * width + step + 1 + offset] = along;
            for (value, &direction) in column.iter_mut().zip(pivot.iter()) {
                *value = value.minus_product(along * inverse, direction);
            }
        }
    }
    factor
}

/// Replaces the lower triangle of a positive definite matrix by its Cholesky factor, with the diagonal
/// inverted. A lane whose matrix is not positive definite gets NaN.
#[inline(always)]
pub fn cholesky_factor<S: Simd>(matrix: &mut [F64<S>], size: usize) {
    let one = matrix[0].all(1.0);
    for column in 0..size {
        let (pivot, below) = matrix[column * size..size * size].split_at_mut(size);
        let known = column > 0;
        let inverse =
            one / if known { pivot[column] - dot(&pivot[..column], pivot) } else { pivot[0] }.sqrt();
        pivot[column] = inverse;
        for row in below.chunks_exact_mut(size) {
            row[column] = if known { row[column] - dot(&pivot[..column], row) } else { row[0] } * inverse;
        }
    }
}

/// Solves a system in place, given the `matrix` that [`cholesky_factor`] left.
#[inline(always)]
pub fn cholesky_solve<S: Simd>(matrix: &[F64<S>], right: &mut [F64<S>]) {
    let size = right.len();
    for (at, row) in matrix.chunks_exact(size).enumerate() {
        right[at] = if at > 0 { right[at] - dot(&row[..at], right) } else { right[0] } * row[at];
    }
    for row in (0..size).rev() {
        let solved = right[row] * matrix[row * size + row];
        right[row] = solved;
        for (value, &entry) in right[..row].iter_mut().zip(&matrix[row * size..]) {
            *value = value.minus_product(solved, entry);
        }
    }
}
