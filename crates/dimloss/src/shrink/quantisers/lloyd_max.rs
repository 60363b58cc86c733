//! The levels that round a unit Gaussian with the least squared error (Lloyd 1982; Max 1960).

use super::quantiser::Symbols;
use crate::shrink::panels::{LANES, Lanes};
use statrs::distribution::{Continuous, ContinuousCDF, Normal};
use std::sync::LazyLock;

pub(super) const MAX_BITS: usize = 6;
const ITERATIONS: usize = 500;

pub(super) struct Levels {
    /// In rising order.
    pub levels: Vec<f32>,
    /// The points halfway between the levels.
    edges: Vec<f32>,
    /// The mean squared error.
    pub error: f64,
}

impl Levels {
    pub fn of(bits: usize) -> &'static Self {
        static ALL: LazyLock<Vec<Levels>> = LazyLock::new(|| (0..=MAX_BITS).map(Levels::fit).collect());
        &ALL[bits]
    }

    fn fit(bits: usize) -> Self {
        let (count, normal) = (1 << bits, Normal::standard());
        // With many levels, the best lie at the quantiles of a Gaussian of three times the variance.
        let start = |at: usize| 3f64.sqrt() * normal.inverse_cdf((at as f64 + 0.5) / count as f64);
        let (mut levels, mut error) = (Vec::from_iter((0..count).map(start)), 1.0);
        let edges = |levels: &[f64]| Vec::from_iter(levels.windows(2).map(|pair| pair[0].midpoint(pair[1])));
        for _ in 0..ITERATIONS {
            let ends = [vec![-40.0], edges(&levels), vec![40.0]].concat();
            error = 1.0;
            for (level, ends) in levels.iter_mut().zip(ends.windows(2)) {
                let mass = normal.cdf(ends[1]) - normal.cdf(ends[0]);
                *level = (normal.pdf(ends[0]) - normal.pdf(ends[1])) / mass;
                error -= mass * *level * *level;
            }
        }
        let single = |values: &[f64]| values.iter().map(|&value| value as f32).collect();
        Self { edges: single(&edges(&levels)), levels: single(&levels), error }
    }

    /// The place of the level that is nearest to each of `values` times its `scale`.
    #[inline(always)]
    pub fn nearest(&self, values: &Lanes, scale: &Lanes) -> Symbols {
        let mut symbols = [0; LANES];
        for &edge in &self.edges {
            for lane in 0..LANES {
                symbols[lane] += u32::from(values[lane] * scale[lane] > edge);
            }
        }
        symbols
    }

    /// The levels of `symbols`, each times its `scale`.
    #[inline(always)]
    pub fn restore(&self, symbols: &Symbols, scale: &Lanes) -> Lanes {
        let mut values = [0.0; LANES];
        for (&level, place) in self.levels.iter().zip(0..) {
            for lane in 0..LANES {
                values[lane] = if symbols[lane] == place { level } else { values[lane] };
            }
        }
        std::array::from_fn(|lane| values[lane] * scale[lane])
    }
}

#[cfg(test)]
mod tests {
    use super::Levels;

    #[test]
    fn the_levels_and_errors_are_those_of_max_1960() {
        for (bits, upper) in [(1, &[0.798][..]), (2, &[0.453, 1.510]), (3, &[0.245, 0.756, 1.344, 2.152])] {
            let levels = &Levels::of(bits).levels[upper.len()..];
            assert!(
                levels.iter().zip(upper).all(|(found, known)| (found - known).abs() < 1e-3),
                "{levels:?}"
            );
        }
        for (bits, error) in [1.0, 0.3634, 0.1175, 0.03454, 0.009497, 0.002499].into_iter().enumerate() {
            assert!((Levels::of(bits).error / error - 1.0).abs() < 0.01, "{bits} bits");
        }
    }
}
