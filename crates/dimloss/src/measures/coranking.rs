//! The co-ranking matrix, binned when it is large.

use super::comparison::Finding;
use super::info::Definition::Plain;
use super::info::{MeasureInfo, RANKED, Reading};
use super::survey::Needs;
use serde_json::json;

/// Up to this many ranks each has a row and a column. Past it, bins widen with the rank.
const MAX_BINS: usize = 256;

pub(super) const CORANKING: MeasureInfo = MeasureInfo {
    id: "coranking",
    meaning: "How many pairs have each rank in the data (rows) and in the map (columns).",
    range: "a matrix",
    source: "Lee & Verleysen 2009",
    peers: Some("coRanking agrees unless distances tie."),
    reading: Reading::Table,
    needs: Needs { coranking: true, ..Needs::NOTHING },
    formula: Plain(|pair, _| {
        let Coranking { last_ranks, counts, .. } = &pair.survey.totals.coranking;
        let table =
            json!({"last_rank": last_ranks, "counts": counts.chunks(last_ranks.len()).collect::<Vec<_>>()});
        let binned = last_ranks.len() + 1 < pair.len();
        let note = binned.then(|| {
            format!("the co-ranking matrix is in {MAX_BINS} bins a side, which widen with the rank")
        });
        Ok(Finding::table("coranking", table).noting(note))
    }),
    ..RANKED
};

#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct Coranking {
    /// The highest rank in each bin.
    pub last_ranks: Vec<usize>,
    bin_of: Vec<u8>,
    pub counts: Vec<u64>,
}

impl Coranking {
    pub fn new(n: usize) -> Self {
        let (top, mut last_ranks, mut bin_of) = (n.saturating_sub(1), Vec::new(), vec![0]);
        let bins = top.min(MAX_BINS);
        for bin in 0..bins {
            // Equal ratios over what is left, but at least one rank each.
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
