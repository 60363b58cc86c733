//! The rows of a table that is mostly zero, in single precision, and their inner products.

use crate::numeric::simd::{Aligned, F32, dispatch};
use crate::{Matrix, Run};
use pulp::{Simd, WithSimd};

/// The rows that are multiplied at once fill this many vectors.
const VECTORS: usize = 4;
/// Columns and points are taken this many at a time, so that a block's values and sums stay in the cache.
const TILE: usize = 1024;

/// A cell that is not zero.
#[derive(Clone, Copy)]
pub(super) struct SparseCell {
    column: u32,
    pub value: f32,
}

pub(super) struct SparseRows {
    rows: Vec<Box<[SparseCell]>>,
    width: usize,
}

impl SparseRows {
    /// The points, each value passed through `convert` with its column.
    pub fn new(points: &Matrix, run: &Run, convert: impl Fn(usize, f64) -> f32 + Sync) -> Self {
        let rows = run.cores.map(0..points.rows(), |row| {
            let cell = |(column, &value)| SparseCell { column: column as u32, value: convert(column, value) };
            points.row(row).iter().enumerate().map(cell).filter(|cell| cell.value != 0.0).collect()
        });
        Self { rows, width: points.columns() }
    }

    pub fn row(&self, row: usize) -> &[SparseCell] {
        &self.rows[row]
    }

    /// Writes the inner products of each of `rows` with every point to a row of `out`, which is `stride` long.
    pub fn products(&self, rows: &[usize], stride: usize, out: &mut [f32]) {
        dispatch(ProductKernel { points: self, rows, stride, out });
    }
}

/// A block of rows is written out in full, so that each cell of a point meets all of them in a few vectors.
struct ProductKernel<'a> {
    points: &'a SparseRows,
    rows: &'a [usize],
    stride: usize,
    out: &'a mut [f32],
}

impl WithSimd for ProductKernel<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { points, rows, stride, out } = self;
        let (lanes, block) = (F32::<S>::LANES, VECTORS * F32::<S>::LANES);
        let mut dense = Aligned::<f32>::zeros(TILE.min(points.width) * block);
        for (rows, out) in rows.chunks(block).zip(out.chunks_mut(block * stride)) {
            for (others, first) in points.rows.chunks(TILE).zip((0..).step_by(TILE)) {
                let mut sums = Aligned::<f32>::zeros(others.len() * block);
                let mut own: Vec<&[SparseCell]> = rows.iter().map(|&row| points.row(row)).collect();
                let mut others: Vec<&[SparseCell]> = others.iter().map(|cells| &cells[..]).collect();
                for end in (TILE..points.width + TILE).step_by(TILE) {
                    dense.fill(0.0);
                    for (lane, cells) in own.iter_mut().enumerate() {
                        while let Some((at, value)) = next_before(end, cells) {
                            dense[at * block + lane] = value;
                        }
                    }
                    let dense = &dense[..];
                    for (cells, sums) in others.iter_mut().zip(sums.chunks_exact_mut(block)) {
                        let (mut rest, mut totals) = (*cells, [F32::splat(simd, 0.0); VECTORS]);
                        for (vector, total) in totals.iter_mut().enumerate() {
                            *total = F32::load(simd, &sums[vector * lanes..]);
                        }
                        while let Some((at, value)) = next_before(end, &mut rest) {
                            let column = &dense[at * block..][..block];
                            for (vector, total) in totals.iter_mut().enumerate() {
                                *total = total.plus_product(
                                    total.all(value),
                                    F32::load(simd, &column[vector * lanes..]),
                                );
                            }
                        }
                        for (vector, total) in totals.iter().enumerate() {
                            total.store(&mut sums[vector * lanes..]);
                        }
                        *cells = rest;
                    }
                }
                for (point, sums) in sums.chunks_exact(block).enumerate() {
                    for (lane, &sum) in sums[..rows.len()].iter().enumerate() {
                        out[lane * stride + first + point] = sum;
                    }
                }
            }
        }
    }
}

/// Takes the first of `cells` if its column is before `end`, and gives its place in the tile and its value.
#[inline(always)]
fn next_before(end: usize, cells: &mut &[SparseCell]) -> Option<(usize, f32)> {
    let (cell, rest) = cells.split_first().filter(|(cell, _)| (cell.column as usize) < end)?;
    *cells = rest;
    Some((cell.column as usize % TILE, cell.value))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::linalg::dot;

    #[test]
    fn every_width_gives_the_plain_products_across_tiles() {
        for (n, width) in [(TILE + 9, 20), (70, 2 * TILE + 5)] {
            // Small whole numbers multiply exactly in single precision.
            let points = Matrix::from_fn(n, width, |i, j| {
                ((i * 7 + j * j * 3 + i * j) % 41).saturating_sub(36) as f64
            });
            let sparse = SparseRows::new(&points, &Run::new(), |_, value| value as f32);
            let rows = Vec::from_iter((3..70).rev());
            let plain = rows.iter().flat_map(|&row| (0..n).map(move |point| (row, point)));
            let plain =
                Vec::from_iter(plain.map(|(row, point)| dot(points.row(row), points.row(point)) as f32));
            crate::numeric::simd::on_each_width(|| {
                let mut out = vec![0.0; rows.len() * n];
                sparse.products(&rows, n, &mut out);
                assert!(out == plain);
            });
        }
    }
}
