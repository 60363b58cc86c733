//! Exact principal components of standardised, clipped expression, without making it dense.
//!
//! Let z be the standardised value, and z₀ the value that a zero takes in each gene. S = z − z₀ is as sparse as
//! the counts, and differs from z by a constant in each column, so the two have the same components. With s̄
//! the column means of S, the scatter matrix is SᵀS − n·s̄s̄ᵀ, and the scores are SV − s̄ᵀV.

use super::blocks::Blocks;
use crate::error::{Result, ensure};
use crate::numeric::linalg::dot;
use crate::numeric::{eigen, lanczos, simd};
use crate::prepare::dispersion::Sums;
use crate::prepare::sparse::Block;
use crate::prepare::steps::pca::fix_signs;
use crate::space::size::F64_BYTES;
use crate::{Matrix, Run};
use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

/// Standardised values are held within this many deviations of the mean.
pub(super) const CLIP: f64 = 10.0;
/// Past this many genes the scatter matrix is not formed, only multiplied by.
const MAX_SCATTER: usize = 4000;
/// A task adds to this many rows of the scatter matrix, which then stay in the cache.
const STRIP: usize = 48;
const CELLS_PER_TASK: usize = 128;

/// Saved models store these fields by name.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Standardisation {
    means: Vec<f64>,
    /// 1 over each gene's sample standard deviation, or 0 if it is constant.
    weights: Vec<f64>,
}

#[inline]
fn expression(count: f64, factor: f64) -> f64 {
    (1.0 + count * factor).ln()
}

impl Standardisation {
    pub fn fit(blocks: &Blocks, genes: usize, factors: &[f64]) -> Result<Self> {
        let mut sums = vec![Sums::default(); genes];
        blocks.for_each(&mut |block| {
            for cell in block.rows.clone() {
                let (columns, counts) = block.row(cell);
                for (&gene, &count) in columns.iter().zip(counts) {
                    sums[gene as usize].add(expression(count, factors[cell]));
                }
            }
        })?;
        let weight = |variance: f64| if variance > 0.0 { variance.sqrt().recip() } else { 0.0 };
        Ok(Self {
            means: sums.iter().map(|gene| gene.mean(factors.len())).collect(),
            weights: sums.iter().map(|gene| weight(gene.variance(factors.len()))).collect(),
        })
    }

    /// The entry of S for a count.
    #[inline]
    fn shifted(&self, gene: usize, count: f64, factor: f64) -> f64 {
        let standard = |value: f64| ((value - self.means[gene]) * self.weights[gene]).clamp(-CLIP, CLIP);
        standard(expression(count, factor)) - standard(0.0)
    }

    fn shifted_block(&self, block: &Block, factors: &[f64]) -> Block {
        block.mapped(|cell, gene, count| self.shifted(gene, count, factors[cell]))
    }
}

/// Saved models store these fields by name.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct GeneComponents {
    pub standardisation: Standardisation,
    /// One row for each gene, and one column for each component.
    loadings: Matrix,
    /// The scores of a cell without counts, negated.
    offsets: Vec<f64>,
}

/// The column means of S, and the trace of the scatter matrix.
struct Moments {
    sums: Vec<f64>,
    squares: f64,
    cells: f64,
}

impl Moments {
    fn add(&mut self, shifted: &Block) {
        for (&gene, &value) in shifted.columns.iter().zip(&shifted.values) {
            self.sums[gene as usize] += value;
            self.squares += value * value;
        }
    }

    fn trace(&self) -> f64 {
        self.squares - dot(&self.sums, &self.sums) / self.cells
    }
}

impl GeneComponents {
    /// The bytes of fitting, with this many entries in all the blocks.
    pub fn memory(genes: usize, dims: usize, entries: usize) -> f64 {
        // Lanczos' basis, and the matrices that are as large as its square.
        let basis = (genes as f64 / 2.0).min(40.0 * dims as f64 + 500.0);
        let solver = F64_BYTES * (2.0 * genes as f64 * basis + 6.0 * basis * basis);
        let square = (genes * genes) as f64;
        if genes <= eigen::DENSE_UP_TO {
            return (F64_BYTES + eigen::DENSE_BYTES) * square;
        }
        solver
            + if genes <= MAX_SCATTER { F64_BYTES * square } else { Block::BYTES_PER_ENTRY * entries as f64 }
    }

    pub fn dims(&self) -> usize {
        self.loadings.columns()
    }

    /// Up to `dims` components, and the share of the variance that they hold.
    pub fn fit(
        blocks: &Blocks,
        genes: usize,
        factors: &[f64],
        dims: usize,
        run: &Run,
    ) -> Result<(Self, f64)> {
        let standardisation = Standardisation::fit(blocks, genes, factors)?;
        let mut moments = Moments { sums: vec![0.0; genes], squares: 0.0, cells: factors.len() as f64 };
        let mut scatter = (genes <= MAX_SCATTER).then(|| Matrix::zeros(genes, genes));
        let mut held = Vec::new();
        blocks.for_each(&mut |block| {
            let shifted = standardisation.shifted_block(block, factors);
            moments.add(&shifted);
            match &mut scatter {
                Some(scatter) => add_cross_product(&shifted, scatter, run),
                None => held.push(shifted),
            }
        })?;
        let (variances, mut axes) = match scatter {
            Some(scatter) => leading_of_matrix(scatter, &moments, dims, run)?,
            None => leading_of_operator(&held, &moments, dims, run)?,
        };
        ensure!(
            !variances.is_empty(),
            "every cell has the same shares of the genes, so there is nothing to map"
        );
        fix_signs(&mut axes);
        let offsets =
            (0..axes.rows()).map(|axis| dot(axes.row(axis), &moments.sums) / moments.cells).collect();
        let share = variances.iter().sum::<f64>() / moments.trace();
        Ok((Self { standardisation, loadings: axes.transposed(), offsets }, share))
    }

    /// Writes the components of a block's cells into their rows of `scores`.
    pub fn project(&self, block: &Block, factors: &[f64], scores: &mut Matrix, run: &Run) {
        let dims = self.dims();
        let rows = &mut scores.values_mut()[block.rows.start * dims..block.rows.end * dims];
        let tasks = rows.chunks_mut(CELLS_PER_TASK * dims).zip(block.rows.clone().step_by(CELLS_PER_TASK));
        run.cores.map(tasks, |(rows, first)| {
            simd::vectorised(
                #[inline(always)]
                || {
                    for (out, cell) in rows.chunks_mut(dims).zip(first..) {
                        out.iter_mut().zip(&self.offsets).for_each(|(out, offset)| *out = -offset);
                        let (columns, counts) = block.row(cell);
                        for (&gene, &count) in columns.iter().zip(counts) {
                            let value = self.standardisation.shifted(gene as usize, count, factors[cell]);
                            for (out, loading) in out.iter_mut().zip(self.loadings.row(gene as usize)) {
                                *out += value * loading;
                            }
                        }
                    }
                },
            );
        });
    }
}

/// Adds a block's SᵀS to the lower triangle of `scatter`.
fn add_cross_product(shifted: &Block, scatter: &mut Matrix, run: &Run) {
    let genes = scatter.columns();
    let strips = scatter.values_mut().chunks_mut(STRIP * genes).enumerate();
    // The last strips are the longest, so they start first.
    run.cores.map(strips.rev(), |(strip, sums)| {
        let first = strip * STRIP;
        for cell in shifted.rows.clone() {
            let (columns, values) = shifted.row(cell);
            let start = columns.partition_point(|&gene| (gene as usize) < first);
            for at in (start..columns.len()).take_while(|&at| (columns[at] as usize) < first + STRIP) {
                let (sums, own) = (&mut sums[(columns[at] as usize - first) * genes..][..genes], values[at]);
                for (&other, value) in columns[..at + 1].iter().zip(values) {
                    sums[other as usize] += own * value;
                }
            }
        }
    });
}

/// The leading eigenvalues of the scatter matrix, and an eigenvector in each row, from the lower triangle of SᵀS.
fn leading_of_matrix(
    mut scatter: Matrix,
    moments: &Moments,
    dims: usize,
    run: &Run,
) -> Result<(Vec<f64>, Matrix)> {
    for gene in 0..scatter.rows() {
        for other in 0..=gene {
            let centred = scatter[(gene, other)] - moments.sums[gene] * moments.sums[other] / moments.cells;
            (scatter[(gene, other)], scatter[(other, gene)]) = (centred, centred);
        }
    }
    let spectrum = eigen::largest(&scatter, dims, run)?;
    Ok((spectrum.values, spectrum.vectors.transposed()))
}

/// Like [`leading_of_matrix`], from the blocks of S.
fn leading_of_operator(
    shifted: &[Block],
    moments: &Moments,
    dims: usize,
    run: &Run,
) -> Result<(Vec<f64>, Matrix)> {
    let genes = moments.sums.len();
    let times_scatter = |vector: Vec<f64>| {
        let centre = dot(&moments.sums, &vector) / moments.cells;
        let mut image = vec![0.0; genes];
        for (columns, values) in
            shifted.iter().flat_map(|block| block.rows.clone().map(|cell| block.row(cell)))
        {
            let entries = || columns.iter().map(|&gene| gene as usize).zip(values);
            let score = entries().map(|(gene, value)| vector[gene] * value).sum::<f64>() - centre;
            entries().for_each(|(gene, value)| image[gene] += score * value);
        }
        image
    };
    let apply = |vectors: MatRef<f64>| {
        let images =
            run.cores.map(vectors.col_iter().map(|vector| vector.iter().copied().collect()), times_scatter);
        Mat::from_fn(genes, images.len(), |gene, vector| images[vector][gene])
    };
    let mut pairs = lanczos::leading(genes, dims, apply, run)?;
    ensure!(
        pairs.values.len() >= dims || pairs.exhausted,
        "{dims} components of {genes} genes were not found; ask for fewer, or for at most {MAX_SCATTER} genes"
    );
    pairs.values.truncate(dims);
    let axes = Matrix::from_fn(pairs.values.len(), genes, |axis, gene| pairs.vectors[axis][gene]);
    Ok((pairs.values, axes))
}
