//! One row's Gaussian affinities `p(j|i)` at a given perplexity, in single precision.

use super::gradient::padded_len;
use crate::numeric::simd::{F32, GROUP, dispatch};
use crate::numeric::softmax::search_beta;
use crate::numeric::sort::bounds;
use pulp::{Simd, WithSimd};

/// Stands in for the excess of a point that cannot be a neighbour: the row itself, or padding.
const ABSENT: f32 = 1e30;
/// A precision at which only the points that tie as the nearest keep any weight.
const MAX_PRECISION: f32 = 1e34;
/// The cap on `−ln p`, which is about where double precision underflows.
const MAX_NEG_LOG: f32 = 700.0;

/// One row's distances to the other points, ready for the search for its precision.
pub struct AffinityRow {
    /// The squared distances less the least of them, divided by `unit`.
    excesses: Vec<f32>,
    /// The greatest squared distance less the least.
    unit: f64,
    /// How many points tie as the nearest.
    ties: usize,
}

/// The Gaussian that gives a row its perplexity: `p = exp(−β·excess)/total`.
#[derive(Clone, Copy)]
pub struct Calibration {
    beta: f32,
    total: f32,
    /// Whether so many points tie as the nearest that no width gives the perplexity.
    pub tied: bool,
}

impl AffinityRow {
    /// `own` is the row's own place among the `distances`, if it is one of them.
    pub fn new(distances: &[f64], own: Option<usize>) -> Self {
        let (before, after) =
            own.map_or((distances, &[][..]), |own| (&distances[..own], &distances[own + 1..]));
        let [(near, far), (near_after, far_after)] = [before, after].map(bounds);
        let (near, far) = (near.min(near_after), far.max(far_after));
        let unit = (far * far - near * near).max(f64::MIN_POSITIVE);
        let excess = |distance: &f64| ((distance * distance - near * near) / unit) as f32;
        let mut excesses: Vec<f32> =
            distances.iter().map(excess).map(|excess| if excess < 1e-30 { 0.0 } else { excess }).collect();
        excesses.resize(padded_len(distances.len()), ABSENT);
        own.into_iter().for_each(|own| excesses[own] = ABSENT);
        Self { ties: excesses.iter().filter(|&&excess| excess == 0.0).count(), excesses, unit }
    }

    /// Searches for the precision at which the row has this perplexity.
    pub fn calibrate(&self, perplexity: f64) -> Calibration {
        if self.ties as f64 >= perplexity {
            return Calibration { beta: MAX_PRECISION, total: self.ties as f32, tied: true };
        }
        let mut last = Calibration { beta: 0.0, total: 0.0, tied: false };
        search_beta(2.0, perplexity, 1e-5, |beta| {
            let beta = (beta as f32).clamp(1e-20, MAX_PRECISION);
            let moments = dispatch(Moments { excesses: &self.excesses, beta });
            (last.beta, last.total) = (beta, moments[0] as f32);
            moments
        });
        last
    }

    /// The Gaussian's precision in the data's units: the factor of a squared distance in its exponent.
    pub fn precision(&self, calibration: Calibration) -> f64 {
        f64::from(calibration.beta) / self.unit
    }

    /// Adds `share` times each point's probability to `out`, which has a padded length.
    pub fn add_probabilities(&self, calibration: Calibration, share: f32, out: &mut [f32]) {
        dispatch(AddProbabilities {
            excesses: &self.excesses,
            beta: calibration.beta,
            scale: share / calibration.total,
            out,
        });
    }

    /// Writes `−ln p` of each point, and −1 for padding and the row itself.
    pub fn write_neg_logs(&self, Calibration { beta, total, .. }: Calibration, out: &mut [f32]) {
        let base = total.ln().max(0.0);
        for (out, &excess) in out.iter_mut().zip(&self.excesses) {
            *out = if excess == ABSENT { -1.0 } else { (base + beta * excess).min(MAX_NEG_LOG) };
        }
    }
}

/// Sums `e^−x`, `x·e^−x` and `x²·e^−x` over a row, where x is β times an excess.
struct Moments<'a> {
    excesses: &'a [f32],
    beta: f32,
}

impl WithSimd for Moments<'_> {
    type Output = [f64; 3];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> [f64; 3] {
        let (zero, mut totals) = (F32::splat(simd, 0.0), [0.0; 3]);
        for run in self.excesses.chunks(16 * GROUP) {
            let mut sums = [zero; 3];
            for excesses in run.chunks_exact(F32::<S>::LANES) {
                let exponent = (F32::load(simd, excesses) * zero.all(self.beta)).min(zero.all(100.0));
                let weight = exponent.exp_negated();
                sums =
                    [sums[0] + weight, sums[1] + weight * exponent, sums[2] + weight * exponent * exponent];
            }
            for power in 0..3 {
                totals[power] += f64::from(sums[power].sum());
            }
        }
        totals
    }
}

/// Adds `scale·exp(−β·excess)` to `out`.
struct AddProbabilities<'a> {
    excesses: &'a [f32],
    beta: f32,
    scale: f32,
    out: &'a mut [f32],
}

impl WithSimd for AddProbabilities<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (lanes, scale) = (F32::<S>::LANES, F32::splat(simd, self.scale));
        for (out, excesses) in self.out.chunks_exact_mut(lanes).zip(self.excesses.chunks_exact(lanes)) {
            let weight = (F32::load(simd, excesses) * scale.all(self.beta)).exp_negated();
            F32::load(simd, out).plus_product(weight, scale).store(out);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_probabilities_are_gaussian_and_have_the_perplexity() {
        let mut distances: Vec<f64> =
            crate::testing::normal(300, 1, 1).values().iter().map(|x| x.exp()).collect();
        (distances[7], distances[8]) = (0.0, 1e9);
        crate::numeric::simd::on_each_width(|| {
            for perplexity in [1.5, 30.0, 250.0] {
                let (affinity_row, mut probabilities) = (AffinityRow::new(&distances, Some(7)), [0.0; 304]);
                let calibration = affinity_row.calibrate(perplexity);
                affinity_row.add_probabilities(calibration, 1.0, &mut probabilities);
                let entropy: f32 = probabilities.iter().filter(|&&p| p > 0.0).map(|p| -p * p.ln()).sum();
                assert!((f64::from(entropy) - perplexity.ln()).abs() < 1e-4 && probabilities[7] == 0.0);
                let weight = |at: usize| (-affinity_row.precision(calibration) * distances[at].powi(2)).exp();
                let total: f64 = (0..300).filter(|&at| at != 7).map(weight).sum();
                assert!((8..300).all(|at| (f64::from(probabilities[at]) - weight(at) / total).abs() < 1e-5));
            }
        });
    }
}
