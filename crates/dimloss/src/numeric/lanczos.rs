//! The leading eigenpairs of a large symmetric operator, by block Lanczos with full
//! reorthogonalisation.
//!
//! Eigenpairs are fixed at the first checkpoint at which they have converged. The checkpoints do not
//! depend on how many pairs are wanted, so asking for fewer gives a prefix of the same bytes.

use super::linalg::{eigen, product};
use crate::Run;
use crate::error::Result;
use faer::{Col, Mat, MatRef};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

const BLOCK: usize = 6;
/// An eigenpair has converged once its residual is this share of its eigenvalue.
const TOLERANCE: f64 = 1e-10;
/// An eigenvalue under this share of the largest is zero but for rounding.
const ROUNDING_FLOOR: f64 = 1e-13;

/// Eigenvalues in descending order, with their eigenvectors.
#[derive(Default)]
pub struct Eigenpairs {
    pub values: Vec<f64>,
    pub vectors: Vec<Vec<f64>>,
    /// No positive eigenvalue follows these.
    pub exhausted: bool,
}

/// Finds at least `count` pairs, unless the positive ones run out or a dense solver must finish:
/// when the basis grows too large, or an eigenvalue repeats more often than a block can show.
pub fn leading(
    n: usize,
    count: usize,
    apply: impl Fn(MatRef<f64>) -> Mat<f64>,
    run: &Run,
) -> Result<Eigenpairs> {
    let mut basis = KrylovBasis { vectors: Mat::zeros(n, 0), rng: crate::exec::random::seeded_rng(0, 0) };
    basis.extend(Mat::zeros(n, BLOCK), 0.0, run);
    let (mut projected, mut found) = (Mat::<f64>::zeros(0, 0), Eigenpairs::default());
    let (mut checkpoint, mut norm) = (4 * BLOCK, 0f64);
    while basis.vectors.ncols() + BLOCK <= n / 2 {
        let size = basis.vectors.ncols();
        let image = apply(basis.vectors.subcols(size - BLOCK, BLOCK));
        norm = norm.max(image.norm_l2());
        basis.extend(image.clone(), ROUNDING_FLOOR * norm, run);
        let overlap = product(basis.vectors.transpose(), image.as_ref(), run);
        projected.resize_with(size, size, |_, _| 0.0);
        projected.subrows_mut(size - BLOCK, BLOCK).copy_from(overlap.subrows(0, size).transpose());
        if size < checkpoint {
            continue;
        }
        checkpoint = size + size / 5;

        let (values, ritz) = eigen(projected.as_ref())?;
        let residuals = overlap.subrows(size, BLOCK) * ritz.subrows(size - BLOCK, BLOCK);
        let noise = ROUNDING_FLOOR * values[0].abs().max(values[size - 1].abs());
        let allowed_residual = |pair: usize| TOLERANCE * values[pair].abs() + noise;
        let converged = |pair: usize| residuals.col(pair).norm_l2() <= allowed_residual(pair);
        while found.values.len() < count {
            let first = found.values.len();
            if first == size || !converged(first) {
                break;
            }
            if values[first] <= 10.0 * noise {
                return Ok(Eigenpairs { exhausted: true, ..found });
            }
            // Eigenvalues too close to tell apart are fixed together, or a vector could come twice.
            let apart = |&end: &usize| {
                values[end - 1] - values[end] > 1e3 * TOLERANCE * values[end - 1] + 5.0 * noise
            };
            let Some(end) = (first + 1..size).find(apart).filter(|&end| (first..end).all(converged)) else {
                break;
            };
            if end - first >= BLOCK {
                return Ok(found);
            }
            for (pair, &value) in values.iter().enumerate().take(end).skip(first) {
                found.values.push(value);
                found
                    .vectors
                    .push((basis.vectors.subcols(0, size) * ritz.col(pair)).iter().copied().collect());
            }
        }
        if found.values.len() >= count {
            break;
        }
    }
    Ok(found)
}

struct KrylovBasis {
    vectors: Mat<f64>,
    rng: ChaCha8Rng,
}

impl KrylovBasis {
    /// Orthonormalises each column of `block` against the basis and appends it. A column whose remainder is
    /// shorter than `floor` is replaced by a random direction.
    fn extend(&mut self, mut block: Mat<f64>, floor: f64, run: &Run) {
        let (n, old) = self.vectors.shape();
        for _ in 0..if old > 0 { 2 } else { 0 } {
            let overlap = product(self.vectors.transpose(), block.as_ref(), run);
            block -= product(self.vectors.as_ref(), overlap.as_ref(), run);
        }
        if old % (16 * BLOCK) == 0 {
            self.vectors.reserve(n, old + 16 * BLOCK);
        }
        for column in block.col_iter() {
            let mut fresh = self.orthogonalised(column.to_owned(), old);
            if fresh.norm_l2() <= floor {
                fresh = Col::from_fn(n, |_| self.rng.random::<f64>() - 0.5);
            }
            // Heavy cancellation brings back rounding along the old vectors.
            if fresh.norm_l2() < 1e-3 * column.norm_l2() || fresh.norm_l2() > column.norm_l2() {
                fresh = self.orthogonalised(fresh, 0);
            }
            let length = fresh.norm_l2();
            self.vectors.resize_with(n, self.vectors.ncols() + 1, |row, _| fresh[row] / length);
        }
    }

    /// Orthogonalises `vector` against the basis vectors from `first` on, twice for stability.
    fn orthogonalised(&self, mut vector: Col<f64>, first: usize) -> Col<f64> {
        let others = self.vectors.subcols(first, self.vectors.ncols() - first);
        for _ in 0..2 {
            vector = &vector - others * (others.transpose() * &vector);
        }
        vector
    }
}
