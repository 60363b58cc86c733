//! Sammon's nonlinear mapping, by L-BFGS.

use super::Fit;
use super::info::{Method, MethodInfo};
use super::parts::start;
use crate::numeric::forces::{Field, Law, Targets, from_layout, to_layout};
use crate::numeric::lbfgs::{Stop, minimise};
use crate::numeric::simd::F32;
use crate::space::Space;
use crate::{Matrix, Result, Run};
use pulp::Simd;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "sammon",
    summary: "Keeps all distances, the short ones most.",
    source: "Sammon 1969",
    nested: false,
    random: true,
    default_up_to: 3_000,
    cost: |n, d| n * n * (30.0 + 3.0 * d),
    ..MethodInfo::of::<Sammon>()
};

/// In units of the mean distance, single precision cannot place points closer than this.
const CLOSEST: f32 = 1e-6;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Sammon {
    /// The most iterations; the descent usually converges well before.
    max_iter: usize,
}

impl Default for Sammon {
    fn default() -> Self {
        Self { max_iter: 3000 }
    }
}

struct Stress;

impl Law<1> for Stress {
    #[inline(always)]
    fn pair<S: Simd>(&self, target: F32<S>, squared: F32<S>) -> ([F32<S>; 1], [F32<S>; 1]) {
        let (zero, distance) = (target.all(0.0), squared.max(target.all(CLOSEST * CLOSEST * 1e-2)).sqrt());
        let error = target.if_below(zero, zero, distance - target);
        let force = error / (target * distance);
        ([force * error * distance], [force])
    }
}

impl Method for Sammon {
    fn check(&self, _: &Space, _: usize) -> Result<()> {
        Ok(())
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (n, distances, mut map) = (space.len(), space.distances(run)?, start(space, dims, run)?);
        let pairs = (n * (n - 1) / 2) as f64;
        let unit = distances.values().iter().sum::<f64>() / (2.0 * pairs);
        let targets = Targets::new(n, |i, j| ((distances[(i, j)] / unit) as f32).max(CLOSEST));
        map.scale(1.0 / unit);
        let (mut field, mut layout) = (Field::new(&targets, map.columns()), to_layout(&map));
        let before = from_layout(&layout, n);

        // A start that is exact but for rounding is left as it is.
        let exact = field.evaluate(&Stress, &layout, run)[0] / pairs < 1e-12;
        let stop = Stop {
            max_iterations: self.max_iter,
            relative: 1e-5,
            absolute: if exact { f64::INFINITY } else { 1e-12 },
        };
        run.begin("sammon", 0);
        let descent = minimise(&mut layout, 0.01 * (n as f64).sqrt(), stop, |layout, gradient| {
            let [cost] = field.evaluate(&Stress, layout, run);
            field.gradient([2.0 / pairs], layout, gradient, run);
            run.advance(1);
            cost / pairs
        });
        // Only the displacement passed through single precision.
        let after = from_layout(&layout, n);
        let map = Matrix::from_fn(n, map.columns(), |i, axis| {
            unit * (map[(i, axis)] + (after[(i, axis)] - before[(i, axis)]))
        });
        Ok(Fit::new(map).reporting("stress", descent.cost).after(&descent))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::forces::check_against_plain;

    #[test]
    fn the_kernel_gives_sammons_stress_and_its_gradient() {
        check_against_plain(&Stress, [2.0], |target, distance| [(distance - target).powi(2) / target], 3);
    }
}
