//! Counts the co-ranking matrix, in bins when it is large.

/// Up to this many ranks each has a row and a column. Past it, bins widen with the rank.
pub(crate) const MAX_BINS: usize = 256;

#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Coranking {
    /// The highest rank in each bin.
    pub last_ranks: Vec<usize>,
    /// By rank.
    bin_of: Vec<u8>,
    /// Row after row: by bin in the data, and then by bin in the map.
    pub counts: Vec<u64>,
}

impl Coranking {
    pub fn new(n: usize) -> Self {
        let (top, mut last_ranks, mut bin_of) = (n.saturating_sub(1), Vec::new(), vec![0]);
        let bins = top.min(MAX_BINS);
        for bin in 0..bins {
            // The bins that are left grow by equal ratios, but each takes at least one rank.
            let (reached, left) = (bin_of.len() - 1, bins - bin);
            let even = reached as f64 * (top as f64 / reached.max(1) as f64).powf(1.0 / left as f64);
            let last = (even.round() as usize).clamp(reached + 1, top + 1 - left);
            bin_of.resize(last + 1, bin as u8);
            last_ranks.push(last);
        }
        Self { last_ranks, bin_of, counts: vec![0; bins * bins] }
    }

    /// Counts pairs given by their rank in the data and in the map.
    pub fn add(&mut self, pairs: impl Iterator<Item = (usize, usize)>) {
        for (data, map) in pairs {
            self.counts
                [usize::from(self.bin_of[data]) * self.last_ranks.len() + usize::from(self.bin_of[map])] += 1;
        }
    }
}
