//! A symmetric matrix of weights on a graph, stored for vector kernels.

use super::linalg::{eigen, to_matrix, view, weighted_sum};
use super::simd::GROUP;
use crate::error::Result;
use crate::{Matrix, Run};

/// The column indices and the weights of each row, padded with zero weights to a multiple of [`GROUP`].
pub struct SparseSymmetric {
    rows: Vec<(Vec<u32>, Vec<f32>)>,
}

impl SparseSymmetric {
    /// Symmetrises directed `arcs`: `join` combines a pair's two weights, and an absent arc counts as 0.
    pub fn symmetric<A: Iterator<Item = (usize, f32)>>(
        n: usize,
        arcs: impl Fn(usize) -> A + Sync,
        join: impl Fn(f32, f32) -> f32 + Sync,
        run: &Run,
    ) -> Self {
        let mut incoming = vec![Vec::new(); n];
        (0..n)
            .for_each(|row| arcs(row).for_each(|(other, weight)| incoming[other].push((row as u32, weight))));
        let rows = run.cores.map(incoming.into_iter().enumerate(), |(row, mut links)| {
            links.extend(arcs(row).map(|(other, weight)| (other as u32, weight)));
            links.sort_by_key(|link| link.0);
            let joined = links
                .chunk_by(|a, b| a.0 == b.0)
                .map(|pair| (pair[0].0, join(pair[0].1, pair.get(1).map_or(0.0, |back| back.1))));
            let count = joined.clone().count().next_multiple_of(GROUP);
            joined.chain(std::iter::repeat((row as u32, 0.0))).take(count).unzip()
        });
        Self { rows }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn row(&self, row: usize) -> (&[u32], &[f32]) {
        (&self.rows[row].0, &self.rows[row].1)
    }

    pub fn links(&self, row: usize) -> impl Iterator<Item = (usize, f32)> {
        let (others, weights) = self.row(row);
        others.iter().map(|&other| other as usize).zip(weights.iter().copied())
    }

    pub fn degree(&self, row: usize) -> f64 {
        self.links(row).map(|link| f64::from(link.1)).sum()
    }

    /// Approximates the leading eigenvectors of the random walk on the graph, by Chebyshev-filtered subspace
    /// iteration from the columns of `start` (Zhou & Saad 2007). Eigenvectors that share an eigenvalue, as
    /// those of a graph's connected components do, stay mixed as they were in `start`.
    pub fn spectral_modes(&self, start: &Matrix, run: &Run) -> Result<Matrix> {
        const ROUNDS: usize = 4;
        const DEGREE: usize = 20;
        let (n, width) = (self.len(), start.columns());
        let roots: Vec<f64> = (0..n).map(|row| self.degree(row).max(1e-12).sqrt()).collect();
        // Chebyshev's recurrence for the walk's matrix P: factor·(P + shift)·from − before.
        let step = |from: &Matrix, [factor, shift]: [f64; 2], before: Option<&Matrix>| {
            Matrix::by_rows(
                n,
                width,
                run,
                || (),
                |(), row, out| {
                    let links = self.links(row).filter(|link| link.1 > 0.0);
                    weighted_sum(from, links.map(|(other, weight)| (other, f64::from(weight))), out);
                    for (axis, out) in out.iter_mut().enumerate() {
                        *out = factor * (*out / roots[row].powi(2) + shift * from[(row, axis)])
                            - before.map_or(0.0, |before| before[(row, axis)]);
                    }
                },
            )
        };
        // Rayleigh-Ritz: the Ritz vectors of the span of `modes`, without the constant, and the least Ritz value.
        let rayleigh_ritz = |modes: &Matrix| -> Result<(Matrix, f64)> {
            let weighted = faer::Mat::from_fn(n, width + 1, |row, axis| {
                roots[row] * if axis == 0 { 1.0 } else { modes[(row, axis - 1)] }
            });
            let basis = weighted.qr().compute_thin_Q();
            let modes = Matrix::from_fn(n, width, |row, axis| basis[(row, axis + 1)] / roots[row]);
            let moved = step(&modes, [1.0, 0.0], None);
            let moved = faer::Mat::from_fn(n, width, |row, axis| roots[row] * moved[(row, axis)]);
            let (values, turn) = eigen((basis.subcols(1, width).transpose() * moved).as_ref())?;
            Ok((to_matrix((view(&modes) * turn).as_ref()), values[width - 1]))
        };
        let (mut modes, mut last) = rayleigh_ritz(start)?;
        for _ in 0..ROUNDS {
            // The polynomial stays within ±1 from −1 up to the cut, and grows past it.
            let cut = last.clamp(0.8, 0.9999);
            let (factor, shift) = (2.0 / (1.0 + cut), (1.0 - cut) / 2.0);
            let mut next = step(&modes, [factor, shift], None);
            for _ in 1..DEGREE {
                (next, modes) = (step(&next, [2.0 * factor, shift], Some(&modes)), next);
            }
            (modes, last) = rayleigh_ritz(&next)?;
        }
        Ok(modes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slowest_mode_of_a_path_is_a_cosine() {
        let (n, run) = (40, Run::new());
        let path = SparseSymmetric::symmetric(
            n,
            |row| (row + 1..n).take(1).map(|next| (next, 1.0)),
            |a, b| a + b,
            &run,
        );
        let modes = path.spectral_modes(&crate::testing::normal(n, 3, 1), &run).unwrap();
        let cosine: Vec<f64> = (0..n).map(|row| (std::f64::consts::PI * row as f64 / 39.0).cos()).collect();
        let likeness = crate::numeric::stats::pearson(&modes.column(0).collect::<Vec<_>>(), &cosine);
        assert!(likeness.unwrap().abs() > 0.9999, "{likeness:?}");
    }
}
