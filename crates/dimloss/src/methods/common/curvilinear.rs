//! The descent of curvilinear component analysis.
//!
//! Each point in turn is pinned, and those near it move toward their right distance from it. The
//! neighbourhood shrinks, so long distances are given up and closed surfaces can tear.

use super::neighbors::DEFAULT_NEIGHBORS;
use super::stress::mean_over_pairs;
use crate::exec::random::Stream;
use crate::layout::losses::Stress;
use crate::methods::Fit;
use crate::numeric::geometric_decay;
use crate::numeric::simd::{Aligned, F64, GROUP, dispatch};
use crate::transform::nonparametric::Extension;
use crate::transform::point_loss::PointLoss;
use crate::{Matrix, Run};
use pulp::{Simd, WithSimd};
use rand::seq::SliceRandom;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::num::NonZeroU16;

/// The share of its error that a distance loses in one step, at the start and at the end.
const LEARNING_RATES: [f64; 2] = [0.5, 0.02];

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CurvilinearDescent {
    /// How many times each point is pinned, up to 65,535.
    epochs: NonZeroU16,
}

impl Default for CurvilinearDescent {
    fn default() -> Self {
        Self { epochs: const { NonZeroU16::new(50).unwrap() } }
    }
}

impl CurvilinearDescent {
    /// Descends from `map`, as each point's neighbourhood shrinks to its `final_radius`. Being within the
    /// radius in the map has the weight `tradeoff`, and being within it in the data has the rest.
    pub fn descend(
        self,
        distances: &Matrix,
        map: &Matrix,
        final_radius: impl Fn(usize) -> f64,
        tradeoff: f64,
        run: &Run,
    ) -> Fit {
        let (n, widest) = (map.rows(), distances.max_abs());
        let (width, epochs) = (map.columns(), usize::from(self.epochs.get()));
        let place = |row: usize, axis: usize| (row / GROUP * width + axis) * GROUP + row % GROUP;
        let mut layout = Aligned::zeros(n.next_multiple_of(GROUP) * width);
        (0..n).for_each(|row| (0..width).for_each(|axis| layout[place(row, axis)] = map[(row, axis)]));
        let (mut order, mut rng) = ((0..n).collect::<Vec<_>>(), run.rng(Stream::Fit));
        let (mut pin, mut targets) = (vec![0.0; width], vec![0.0; n.next_multiple_of(GROUP)]);
        run.begin("pinning", epochs);
        for epoch in 0..epochs {
            order.shuffle(&mut rng);
            for (step, &pinned) in order.iter().enumerate() {
                let progress = (epoch * n + step) as f64 / (epochs * n - 1) as f64;
                let rates =
                    [tradeoff, 1.0 - tradeoff].map(|share| share * geometric_decay(LEARNING_RATES, progress));
                let radius = geometric_decay([widest, final_radius(pinned).max(1e-9 * widest)], progress);
                pin.iter_mut().enumerate().for_each(|(axis, value)| *value = layout[place(pinned, axis)]);
                targets[..n].copy_from_slice(distances.row(pinned));
                dispatch(PinStep { layout: &mut layout, pin: &pin, targets: &targets, rates, radius });
            }
            run.advance(1);
        }
        let (unit, n_local) =
            (mean_over_pairs(distances, |distance| distance), Some(DEFAULT_NEIGHBORS.max(3 * width)));
        Fit::new(Matrix::from_fn(n, width, |row, axis| layout[place(row, axis)]).centred()).with_extension(
            Extension::Optimization(PointLoss::Stress {
                loss: Stress::Raw,
                unit,
                disparities: Vec::new(),
                n_local,
            }),
        )
    }
}

/// Moves every point within `radius` of the pinned one toward its target distance from it.
struct PinStep<'a> {
    /// The points in groups of [`GROUP`], each group stored axis by axis.
    layout: &'a mut [f64],
    pin: &'a [f64],
    targets: &'a [f64],
    /// The learning rate for being within the radius in the map, and that for being within it in the data.
    rates: [f64; 2],
    radius: f64,
}

impl WithSimd for PinStep<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let zero = F64::splat(simd, 0.0);
        for (group, targets) in
            self.layout.chunks_exact_mut(GROUP * self.pin.len()).zip(self.targets.chunks_exact(GROUP))
        {
            let axes = group.as_chunks_mut::<GROUP>().0;
            for lane in (0..GROUP).step_by(F64::<S>::LANES) {
                // Separate sums hide the latency of a multiply-add.
                let mut sums = [zero; 4];
                let ((fours, rest), (pin_fours, pin_rest)) =
                    (axes.as_chunks::<4>(), self.pin.as_chunks::<4>());
                for (axes, pin) in fours.iter().zip(pin_fours) {
                    for at in 0..4 {
                        let offset = F64::load(simd, &axes[at][lane..]) - zero.all(pin[at]);
                        sums[at] = sums[at].plus_product(offset, offset);
                    }
                }
                let mut squared = (sums[0] + sums[1]) + (sums[2] + sums[3]);
                for (axis, &pin) in rest.iter().zip(pin_rest) {
                    let offset = F64::load(simd, &axis[lane..]) - zero.all(pin);
                    squared = squared.plus_product(offset, offset);
                }
                let (distance, target) = (squared.sqrt(), F64::load(simd, &targets[lane..]));
                let rate = distance.if_below(zero.all(self.radius), zero.all(self.rates[0]), zero)
                    + target.if_below(zero.all(self.radius), zero.all(self.rates[1]), zero);
                if self.pin.len() > 8 && !rate.any_above(zero) {
                    continue;
                }
                let stretch = rate * (target - distance) * distance.inverse_or_zero();
                for (axis, &pin) in axes.iter_mut().zip(self.pin) {
                    let at = F64::load(simd, &axis[lane..]);
                    at.plus_product(stretch, at - zero.all(pin)).store(&mut axis[lane..]);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_moves_only_the_points_within_the_radius() {
        crate::numeric::simd::on_each_width(|| {
            let mut layout: Vec<f64> =
                [3.0, 4.0].into_iter().flat_map(|unit| (0..GROUP).map(move |at| unit * at as f64)).collect();
            dispatch(PinStep {
                layout: &mut layout,
                pin: &[0.0, 0.0],
                targets: &[15.0; GROUP],
                rates: [0.5, 0.25],
                radius: 7.0,
            });
            assert_eq!(
                (&layout[..3], &layout[GROUP..GROUP + 3]),
                (&[0.0, 6.0, 6.0][..], &[0.0, 8.0, 8.0][..])
            );
        });
    }
}
