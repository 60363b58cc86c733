//! The most variable genes, by the rule of Satija et al. (2015) as scanpy's `seurat` flavour has it.

use crate::numeric::stats::{deviation, mean};

const BINS: usize = 20;

/// A gene's sum and sum of squares over the cells, on the scale of counts.
#[derive(Clone, Copy, Default)]
pub(super) struct Sums {
    values: f64,
    squares: f64,
}

impl Sums {
    #[inline]
    pub fn add(&mut self, value: f64) {
        self.values += value;
        self.squares += value * value;
    }

    pub fn mean(self, cells: usize) -> f64 {
        self.values / cells as f64
    }

    /// The sample variance, or 0 where it is no more than rounding.
    pub fn variance(self, cells: usize) -> f64 {
        let about_mean = self.squares - self.values * self.mean(cells);
        if about_mean > 1e-13 * self.squares { about_mean / (cells - 1) as f64 } else { 0.0 }
    }
}

/// Which genes are among the `count` whose dispersion is highest for their mean. One that ties with the last is
/// kept too, and a constant one never is.
pub(super) fn most_variable(genes: &[Sums], cells: usize, count: usize) -> Vec<bool> {
    let levels: Vec<f64> = genes.iter().map(|gene| gene.mean(cells).ln_1p()).collect();
    let (low, high) =
        levels.iter().fold((f64::MAX, f64::MIN), |(low, high), &at| (low.min(at), high.max(at)));
    let mut bins = vec![Vec::new(); BINS];
    for (at, gene) in genes.iter().enumerate().filter(|(_, gene)| gene.variance(cells) > 0.0) {
        // A bin holds its upper edge.
        let bin = ((BINS as f64 * (levels[at] - low) / (high - low)).ceil() as usize).clamp(1, BINS) - 1;
        bins[bin].push((at, (gene.variance(cells) / gene.mean(cells)).ln()));
    }
    let mut scores = Vec::new();
    for bin in bins {
        let dispersions: Vec<f64> = bin.iter().map(|gene| gene.1).collect();
        let spread = mean(&dispersions).zip(deviation(&dispersions));
        let score = |dispersion: f64| match spread {
            Some((mean, deviation)) if deviation > 0.0 => (dispersion - mean) / deviation,
            Some(_) => 0.0,
            None => 1.0,
        };
        scores.extend(bin.iter().map(|&(at, dispersion)| (at, score(dispersion))));
    }
    scores.sort_by(|a, b| b.1.total_cmp(&a.1));
    let least = scores.get(count - 1).map_or(f64::MIN, |last| last.1);
    let mut is_kept = vec![false; genes.len()];
    scores.iter().take_while(|gene| gene.1 >= least).for_each(|gene| is_kept[gene.0] = true);
    is_kept
}
