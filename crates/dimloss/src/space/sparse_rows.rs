//! The rows of a table that is mostly zero, in single precision, and their inner products.

use crate::numeric::simd::{Aligned, GROUP, vectorised};
use crate::{Matrix, Run};

/// The rows that are multiplied at once, when there are enough of them.
const WIDE_BLOCK: usize = 4 * GROUP;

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
        if rows.len() > WIDE_BLOCK / 2 {
            self.products_in_blocks::<WIDE_BLOCK>(rows, stride, out);
        } else {
            self.products_in_blocks::<GROUP>(rows, stride, out);
        }
    }

    /// A block of rows is written out in full, column by column, so that each cell of a point meets all of
    /// them in a few vectors.
    fn products_in_blocks<const LANES: usize>(&self, rows: &[usize], stride: usize, out: &mut [f32]) {
        for (rows, out) in rows.chunks(LANES).zip(out.chunks_mut(LANES * stride)) {
            let mut block = Aligned::<f32>::zeros(self.width * LANES);
            let columns = block.as_chunks_mut::<LANES>().0;
            for (lane, &row) in rows.iter().enumerate() {
                self.row(row).iter().for_each(|cell| columns[cell.column as usize][lane] = cell.value);
            }
            vectorised(
                #[inline(always)]
                || {
                    for (point, cells) in self.rows.iter().enumerate() {
                        let mut sums = [0.0; LANES];
                        for cell in cells {
                            for (sum, own) in sums.iter_mut().zip(&columns[cell.column as usize]) {
                                *sum += cell.value * own;
                            }
                        }
                        for (out, sum) in out.chunks_mut(stride).zip(sums).take(rows.len()) {
                            out[point] = sum;
                        }
                    }
                },
            );
        }
    }
}
