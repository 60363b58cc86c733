//! The few eigenpairs that a spectral method needs, by whichever solver suits the size.

use super::lanczos::{self, Eigenpairs};
use super::linalg::{self, product, view};
use crate::error::{Because, Result};
use crate::{Matrix, Run};
use faer::linalg::solvers::Solve;
use faer::sparse::{SparseColMat, Triplet};
use faer::{ColRef, Mat, MatRef, Side};

/// Up to this size a full decomposition is about as quick as a partial one.
pub const DENSE_UP_TO: usize = 400;
/// A full decomposition's working space, in bytes for each matrix entry.
pub const DENSE_BYTES: f64 = 48.0;

/// Eigenvalues, from the end of the spectrum that was asked for, and unit eigenvectors as columns.
pub struct Spectrum {
    pub values: Vec<f64>,
    pub vectors: Matrix,
    /// The share of all eigenvalues' magnitude that is negative, where it is known.
    pub negative_share: Option<f64>,
}

impl Spectrum {
    fn new(n: usize, count: usize, mut pairs: Eigenpairs, negative_share: Option<f64>) -> Self {
        pairs.values.truncate(count);
        let vectors = Matrix::from_fn(n, pairs.values.len(), |row, pair| pairs.vectors[pair][row]);
        Self { values: pairs.values, vectors, negative_share }
    }

    /// Drops the pairs from the first whose eigenvalue is at most `floor`.
    pub fn keep_above(&mut self, floor: f64) {
        self.values.truncate(self.values.iter().take_while(|&&value| value > floor).count());
        self.vectors = self.vectors.with_width(self.values.len());
    }

    /// The vectors, each multiplied by a function of its eigenvalue.
    pub fn scaled(&self, weight: impl Fn(f64) -> f64) -> Matrix {
        let weights: Vec<f64> = self.values.iter().map(|&value| weight(value)).collect();
        Matrix::from_fn(self.vectors.rows(), weights.len(), |row, axis| {
            self.vectors[(row, axis)] * weights[axis]
        })
    }
}

/// Appends the dense solver's eigenpairs to those `found`, until there are `usable` of them.
fn append_dense(found: &mut Eigenpairs, (values, vectors): &(Vec<f64>, Mat<f64>), usable: usize) {
    for (pair, &value) in values.iter().enumerate().take(usable).skip(found.values.len()) {
        found.values.push(value);
        found.vectors.push(vectors.col(pair).iter().copied().collect());
    }
}

/// Up to `count` of a symmetric matrix's largest eigenpairs. Those within rounding of zero, or
/// below it, are left out.
pub fn largest(matrix: &Matrix, count: usize, run: &Run) -> Result<Spectrum> {
    let n = matrix.rows();
    let mut found = Eigenpairs::default();
    if n > DENSE_UP_TO {
        // As the right factor, the large matrix is read in place instead of being packed.
        let apply = |block: MatRef<f64>| {
            product(block.transpose().to_owned().as_ref(), view(matrix).transpose(), run)
                .transpose()
                .to_owned()
        };
        found = lanczos::leading(n, count, apply, run)?;
    }
    if found.values.len() >= count || found.exhausted {
        return Ok(Spectrum::new(n, count, found, None));
    }
    // The matrix is held throughout, and as a rule so are the distances that it came from.
    let beside = 2.0 * size_of::<f64>() as f64;
    run.afford("this spectrum's full decomposition", (DENSE_BYTES + beside) * (n * n) as f64)?;
    let all = linalg::eigen(view(matrix))?;
    let floor = 1e-12 * all.0[0].max(-all.0[n - 1]);
    append_dense(&mut found, &all, all.0.iter().take(count).take_while(|&&value| value > floor).count());
    let negative: f64 = all.0.iter().filter(|&&value| value < -floor).map(|value| -value).sum();
    let share = (negative > 0.0).then(|| negative / all.0.iter().map(|value| value.abs()).sum::<f64>());
    Ok(Spectrum::new(n, count, found, share))
}

/// Up to `count` of the smallest eigenpairs of a sparse positive semidefinite matrix, less the known
/// unit vector `null`. `entries` hold its lower triangle; repeated places add up.
pub fn smallest(entries: &[(usize, usize, f64)], null: &[f64], count: usize, run: &Run) -> Result<Spectrum> {
    let (n, null) = (null.len(), ColRef::from_slice(null));
    let count = count.min(n - 1);
    let trace: f64 = entries.iter().filter(|entry| entry.0 == entry.1).map(|entry| entry.2).sum();
    let mut found = Eigenpairs::default();
    if n > DENSE_UP_TO {
        // The inverse turns the smallest eigenvalues into well separated largest ones.
        let shift = 1e-10 * trace / n as f64;
        let shifted = entries.iter().copied().chain((0..n).map(|row| (row, row, shift)));
        let triplets: Vec<_> = shifted.map(|(row, column, value)| Triplet::new(row, column, value)).collect();
        let factor = SparseColMat::try_new_from_triplets(n, n, &triplets)
            .ok()
            .and_then(|matrix| matrix.sp_cholesky(Side::Lower).ok())
            .because("the graph's matrix could not be factorised")?;
        let deflate = |block: MatRef<f64>| block - null * (null.transpose() * block);
        found = lanczos::leading(n, count, |block| deflate(factor.solve(deflate(block)).as_ref()), run)?;
        found.values.iter_mut().for_each(|value| *value = 1.0 / *value - shift);
    }
    if found.values.len() < count {
        run.afford("this graph's full decomposition", DENSE_BYTES * (n * n) as f64)?;
        // Negated so that the smallest lead, with the null vector moved past every other.
        let mut dense = Mat::zeros(n, n);
        entries.iter().for_each(|&(row, column, value)| dense[(row, column)] -= value);
        let past = 4.0 * dense.norm_l2();
        dense -= Mat::from_fn(n, n, |row, column| past * null[row] * null[column]);
        let mut all = linalg::eigen(dense.as_ref())?;
        all.0.iter_mut().for_each(|value| *value = -*value);
        append_dense(&mut found, &all, count);
    }
    Ok(Spectrum::new(n, count, found, None))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_finds(head: &[f64], tail: impl Fn(f64) -> f64, count: usize, expected: &[f64]) {
        let diagonal: Vec<f64> =
            (0..500).map(|at| tail(f64::from(at) / 500.0)).chain(head.iter().copied()).collect();
        let n = diagonal.len();
        let matrix = Matrix::from_fn(n, n, |i, j| if i == j { diagonal[i] } else { 0.0 });
        let found = largest(&matrix, count, &Run::new()).unwrap();
        assert_eq!(found.values.len(), expected.len());
        assert!(found.values.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9), "{:?}", found.values);
        let overlaps = view(&found.vectors).transpose() * view(&found.vectors);
        assert!((overlaps - Mat::<f64>::identity(expected.len(), expected.len())).norm_max() < 1e-6);
    }

    #[test]
    fn close_repeated_and_missing_eigenvalues_are_all_found() {
        let close = [1.0, 0.9999, 0.9998, 0.97];
        assert_finds(&close, |at| 0.5 * at, 4, &close);
        assert_finds(&close, |at| 0.9 * at, 4, &close);
        assert_finds(&[1.0, 1.0, 1.0, 0.97], |at| 0.1 * at, 3, &[1.0; 3]);
        assert_finds(&[1.0; 9], |at| 0.1 * at, 9, &[1.0; 9]);
        assert_finds(&[3.0, 2.0, -5.0], |_| 0.0, 6, &[3.0, 2.0]);
    }

    #[test]
    fn a_path_graph_has_its_known_spectrum() {
        for n in [50, 900] {
            let edges = (1..n).flat_map(|i| [(i, i, 1.0), (i - 1, i - 1, 1.0), (i, i - 1, -1.0)]);
            let null = vec![1.0 / (n as f64).sqrt(); n];
            let found = smallest(&edges.collect::<Vec<_>>(), &null, 5, &Run::new()).unwrap();
            for (at, value) in found.values.iter().enumerate() {
                let expected = 2.0 - 2.0 * (std::f64::consts::PI * (at + 1) as f64 / n as f64).cos();
                assert!((value / expected - 1.0).abs() < 1e-7, "{n}: {value} for {expected}");
            }
        }
    }
}
