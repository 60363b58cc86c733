//! Which cells of each row are present, packed 64 to a word, and how many of them two rows share.

use super::panels::for_each_point;
use crate::numeric::simd::vectorised;
use std::ops::Range;

const WORD_BITS: usize = u64::BITS as usize;
/// The points whose counts are gathered at once.
const TILE: usize = 256;

/// One bit for each cell of some rows.
pub(crate) struct Presence {
    /// The words of one row.
    words: usize,
    bits: Vec<u64>,
}

impl Presence {
    pub fn new<'a>(
        rows: impl ExactSizeIterator<Item = &'a [f64]>,
        columns: usize,
        is_present: impl Fn(f64) -> bool,
    ) -> Self {
        let words = columns.div_ceil(WORD_BITS);
        let word = |cells: &[f64]| {
            cells.iter().enumerate().fold(0, |word, (bit, &cell)| word | u64::from(is_present(cell)) << bit)
        };
        let mut bits = Vec::with_capacity(rows.len() * words);
        rows.for_each(|row| bits.extend(row.chunks(WORD_BITS).map(word)));
        Self { words, bits }
    }

    /// The bytes that one row of this many columns takes.
    pub fn bytes_per_row(columns: usize) -> f64 {
        (size_of::<u64>() * columns.div_ceil(WORD_BITS)) as f64
    }

    fn row(&self, row: usize) -> &[u64] {
        &self.bits[row * self.words..][..self.words]
    }

    /// How many cells are present in both rows.
    pub fn shared(&self, i: usize, j: usize) -> u32 {
        self.row(i).iter().zip(self.row(j)).map(|(a, b)| (a & b).count_ones()).sum()
    }

    /// How many cells are present in the row.
    pub fn count(&self, row: usize) -> u32 {
        self.shared(row, row)
    }
}

/// The bits of some points, word by word, for counting the cells that many of them share with one row.
pub(crate) struct PresenceColumns {
    /// For each word of a row, that word of every point.
    columns: Vec<Vec<u64>>,
    counts: Vec<f64>,
}

impl PresenceColumns {
    pub(super) fn new(points: &Presence) -> Self {
        let n = points.bits.len() / points.words;
        let column = |word| for_each_point(n, |point| points.row(point)[word]);
        Self {
            columns: (0..points.words).map(column).collect(),
            counts: for_each_point(n, |point| points.count(point).into()),
        }
    }

    /// Replaces each value of `out`, which has a row for each of `rows` and a column for each point of the
    /// `span`, but for the first `from` columns. `finish` gets the value, the number of cells that the pair
    /// shares, and the sum of the two rows' own counts.
    pub(super) fn finish_pairs(
        &self,
        rows: &Presence,
        span: Range<usize>,
        from: usize,
        out: &mut [f64],
        finish: impl Fn(f64, f64, f64) -> f64,
    ) {
        let own_counts: Vec<f64> =
            (0..rows.bits.len() / rows.words).map(|row| rows.count(row).into()).collect();
        vectorised(
            #[inline(always)]
            || {
                let mut shared = [0u64; TILE];
                for first in (span.start + from..span.end).step_by(TILE) {
                    let shared = &mut shared[..TILE.min(span.end - first)];
                    for (row, own_count) in own_counts.iter().enumerate() {
                        shared.fill(0);
                        for (own, others) in rows.row(row).iter().zip(&self.columns) {
                            for (shared, other) in shared.iter_mut().zip(&others[first..]) {
                                *shared += u64::from((own & other).count_ones());
                            }
                        }
                        let out = &mut out[row * span.len() + (first - span.start)..];
                        for ((out, &shared), count) in out.iter_mut().zip(&*shared).zip(&self.counts[first..])
                        {
                            *out = finish(*out, f64::from(shared as i32), own_count + count);
                        }
                    }
                }
            },
        );
    }
}
