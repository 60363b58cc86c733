//! What one pair of points adds to the loss of a map. Fitting a map and placing new rows share these.

use super::gradient::PairLoss;
use crate::numeric::simd::F32;
use pulp::Simd;
use serde::{Deserialize, Serialize};

/// UMAP's bound on what one pair adds to a coordinate's gradient.
pub const CLIP: f32 = 4.0;

/// In units of the mean distance, single precision cannot place points closer than this.
pub const MIN_DISTANCE: f32 = 1e-6;

/// The error in a pair's distance. The gradient is twice the force. Saved models store these names.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Stress {
    /// `(ζ − δ)²`
    Raw,
    /// `(ζ − δ)²/δ`
    Sammon,
    /// `(ζ² − δ²)²`
    Squared,
}

impl PairLoss<1> for Stress {
    #[inline(always)]
    fn pair<S: Simd>(&self, target: F32<S>, squared: F32<S>) -> ([F32<S>; 1], [F32<S>; 1]) {
        let zero = target.all(0.0);
        if let Self::Squared = self {
            let error = target.if_below(zero, zero, squared.minus_product(target, target));
            return ([error * error], [error + error]);
        }
        let distance = squared.max(target.all(MIN_DISTANCE * MIN_DISTANCE * 1e-2)).sqrt();
        let error = target.if_below(zero, zero, distance - target);
        let force = error / if let Self::Sammon = self { target * distance } else { distance };
        ([force * error * distance], [force])
    }
}

/// t-SNE's loss, with the kernel `(1 + ζ²/ν)^−(ν+1)/2` of ν degrees of freedom. The terms are the
/// attraction and the kernel's sum Z.
#[derive(Clone, Copy)]
pub struct StudentT {
    pub dof: f32,
}

impl StudentT {
    /// The KL divergence plus the affinities' entropy, and the weights of the terms' gradients. `strength`
    /// multiplies the attraction.
    pub fn divergence(self, [pull, push]: [f64; 2], strength: f64) -> (f64, [f64; 2]) {
        let (dof, power) = (f64::from(self.dof), f64::from(self.dof + 1.0) / 2.0);
        (
            strength * power * pull + push.ln(),
            [strength, -1.0 / push].map(|weight| weight * 2.0 * power / dof),
        )
    }
}

impl PairLoss<2> for StudentT {
    #[inline(always)]
    fn pair<S: Simd>(&self, target: F32<S>, squared: F32<S>) -> ([F32<S>; 2], [F32<S>; 2]) {
        let (zero, one) = (target.all(0.0), target.all(1.0));
        let base = one.plus_product(squared, target.all(1.0 / self.dof));
        let (inverse, affinity) = (one / base, target.max(zero));
        let kernel =
            if self.dof == 1.0 { inverse } else { (base.ln() * target.all(-(self.dof + 1.0) / 2.0)).exp() };
        let kernel = target.if_below(zero, zero, kernel);
        ([affinity * base.ln(), kernel], [affinity * inverse, kernel * inverse])
    }
}

/// The loss of SNE and NeRV: one row's Gaussian affinities q in the map, against its p in the data. A
/// target is `−ln p`.
pub struct GaussianKl {
    pub precision: f32,
    /// The row's least squared distance in the map. Subtracting it keeps the kernel's sum from
    /// underflowing.
    pub nearest: f32,
}

impl GaussianKl {
    /// Clamps a precision to what single-precision sums can bear, for a map in units of a typical
    /// neighbourhood.
    pub fn bounded(precision: f64) -> f32 {
        precision.clamp(1e-12, 1e4) as f32
    }

    /// `tradeoff·KL(p‖q) + (1 − tradeoff)·KL(q‖p)`, and the weights of the terms' gradients.
    pub fn divergence(&self, [missed, total, intruding]: [f64; 3], tradeoff: f64) -> (f64, [f64; 3]) {
        let (other, mean) = (1.0 - tradeoff, intruding / total);
        let weights = [tradeoff, (other * mean - tradeoff) / total, -other / total];
        (
            tradeoff * (missed + total.ln()) + other * (mean - total.ln()),
            weights.map(|weight| 2.0 * f64::from(self.precision) * weight),
        )
    }
}

impl PairLoss<3> for GaussianKl {
    #[inline(always)]
    fn pair<S: Simd>(&self, target: F32<S>, squared: F32<S>) -> ([F32<S>; 3], [F32<S>; 3]) {
        let zero = target.all(0.0);
        let exponent = (squared - target.all(self.nearest)) * target.all(self.precision);
        let p = target.if_below(zero, zero, target.exp_negated());
        let kernel = target.if_below(zero, zero, exponent.exp_negated());
        let gap = target - exponent;
        ([zero - p * gap, kernel, kernel * gap], [p, kernel, kernel * gap])
    }
}

/// UMAP's cross-entropy, with the kernel `1/(1 + a·ζ^2b)`. The terms are attraction and repulsion.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct UmapLoss {
    pub a: f32,
    pub b: f32,
}

impl UmapLoss {
    /// Keeps the repulsion of coinciding points finite.
    pub const SOFTENING: f32 = 1e-3;

    /// `a·ζ^2b`, for a positive squared distance.
    #[inline(always)]
    pub fn odds<S: Simd>(self, squared: F32<S>) -> F32<S> {
        squared.all(self.a) * (squared.ln() * squared.all(self.b)).exp()
    }
}

impl PairLoss<2> for UmapLoss {
    #[inline(always)]
    fn pair<S: Simd>(&self, target: F32<S>, squared: F32<S>) -> ([F32<S>; 2], [F32<S>; 2]) {
        let (zero, one) = (target.all(0.0), target.all(1.0));
        let squared = squared + target.all(Self::SOFTENING);
        let (odds, weight, present) =
            (self.odds(squared), target.max(zero), target.if_below(zero, zero, one));
        let slope = target.all(2.0 * self.b) / (squared * (one + odds));
        (
            [weight * (one + odds).ln(), present * (one + one / odds).ln()],
            [weight * slope * odds, zero - present * slope],
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::gradient::{MAX_DIMS_PER_TERM, check_against_plain};

    #[test]
    fn each_stress_has_its_cost_and_gradient() {
        check_against_plain(&Stress::Raw, [2.0], |target, distance| [(distance - target).powi(2)], 3);
        check_against_plain(&Stress::Sammon, [2.0], |target, found| [(found - target).powi(2) / target], 3);
        let squared = |target: f64, distance: f64| [(distance * distance - target * target).powi(2)];
        check_against_plain(&Stress::Squared, [2.0], squared, 3);
    }

    #[test]
    fn each_kernel_has_its_cost_and_gradient() {
        let plain = |dof: f64| {
            move |target: f64, distance: f64| {
                let base = 1.0 + distance * distance / dof;
                [target * base.ln(), base.powf(-(dof + 1.0) / 2.0)]
            }
        };
        check_against_plain(&StudentT { dof: 1.0 }, [2.0, -2.0], plain(1.0), 3);
        check_against_plain(&StudentT { dof: 4.0 }, [0.5, -1.25], plain(4.0), MAX_DIMS_PER_TERM + 1);
        let fuzzy = |weight: f64, distance: f64| {
            let edge = 1.0 / (1.0 + 1.5 * (distance * distance + 1e-3).powf(0.875));
            [-weight * edge.ln(), -(1.0 - edge).ln()]
        };
        check_against_plain(&UmapLoss { a: 1.5, b: 0.875 }, [1.0, 1.0], fuzzy, 3);
    }
}
