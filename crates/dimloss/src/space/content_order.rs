//! An order of the rows that says nothing of their order in the file.
//!
//! Tied distances are ranked by row. A table is often sorted, by class or by batch, and a method that was
//! given those ranks would draw that sorting as if it were in the data.

use super::{SelectedRows, Space, canonical_bits};

impl Space {
    /// All the rows, in an order that depends on their contents.
    pub fn in_content_order(&self) -> &SelectedRows {
        self.content_order.get_or_init(|| self.sorted_by_hash((0..self.len()).collect()))
    }

    /// The distinct rows, in an order that depends on their contents.
    pub fn distinct_in_content_order(&self) -> &SelectedRows {
        match &self.duplicates().distinct {
            rows if rows.len() == self.len() => self.in_content_order(),
            rows => self.distinct_content_order.get_or_init(|| self.sorted_by_hash(rows.clone())),
        }
    }

    /// Rows of equal hash are shuffled, since nothing but their place tells them apart.
    fn sorted_by_hash(&self, mut rows: Vec<usize>) -> Box<SelectedRows> {
        rows.sort_by_cached_key(|&row| (self.hash_of(row), scrambled(row as u64)));
        Box::new(self.select(rows))
    }

    fn hash_of(&self, row: usize) -> u64 {
        let bits = self.values.row(row).iter().copied().map(canonical_bits);
        match self.width() {
            Some(_) => bits.fold(0, |hash, bits| scrambled(hash ^ bits)),
            // The columns are in the order of the rows too, so the hash must ignore their order.
            None => bits.map(scrambled).fold(0, u64::wrapping_add),
        }
    }
}

/// One step of SplitMix64 (Steele, Lea & Flood 2014). Maps depend on it, so it cannot be the standard
/// library's hasher, which may change between releases.
fn scrambled(bits: u64) -> u64 {
    let bits = bits.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}
