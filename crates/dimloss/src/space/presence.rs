//! Which cells of each row are present, packed 64 to a word, and how many of them two rows share.

use super::panels::{PANEL, padded};
use crate::numeric::simd::vectorised;

const WORD_BITS: usize = u64::BITS as usize;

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

    /// The rows in panels of [`PANEL`], word by word, as the distance kernels lay out coordinates.
    pub(super) fn panels(&self) -> Vec<[u64; PANEL]> {
        let rows = self.bits.len() / self.words;
        let mut panels = vec![[0; PANEL]; padded(rows) / PANEL * self.words];
        for row in 0..rows {
            let panel = &mut panels[row / PANEL * self.words..];
            panel.iter_mut().zip(self.row(row)).for_each(|(words, &word)| words[row % PANEL] = word);
        }
        panels
    }

    /// Replaces each value of `out`, which has a row for each of these rows and a column for each point of
    /// the `panels`. `finish` gets the value, the number of cells that the pair shares, and the sum of the
    /// two rows' own counts. `counts` are the points'. Panels before the point `from` are left out.
    pub(super) fn finish_pairs(
        &self,
        (panels, counts): (&[[u64; PANEL]], &[f64]),
        from: usize,
        out: &mut [f64],
        finish: impl Fn(f64, f64, f64) -> f64,
    ) {
        let own_counts: Vec<f64> =
            (0..self.bits.len() / self.words).map(|row| self.count(row).into()).collect();
        let (stride, counts) = (counts.len(), counts.as_chunks::<PANEL>().0);
        vectorised(
            #[inline(always)]
            || {
                for (index, panel) in panels.chunks_exact(self.words).enumerate().skip(from / PANEL) {
                    for (row, own_count) in own_counts.iter().enumerate() {
                        let mut shared = [0u64; PANEL];
                        for (own, others) in self.row(row).iter().zip(panel) {
                            add_shared(*own, others, &mut shared);
                        }
                        let out = &mut out[row * stride + index * PANEL..][..PANEL];
                        for ((out, shared), count) in out.iter_mut().zip(shared).zip(counts[index]) {
                            *out = finish(*out, f64::from(shared as i32), own_count + count);
                        }
                    }
                }
            },
        );
    }
}

#[inline(always)]
fn add_shared(own: u64, others: &[u64; PANEL], shared: &mut [u64; PANEL]) {
    for lane in 0..PANEL {
        shared[lane] += u64::from((own & others[lane]).count_ones());
    }
}
