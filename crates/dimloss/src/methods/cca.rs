//! Curvilinear component analysis.
//!
//! Each point in turn is pinned, and those near it *in the map* move toward their right distance from
//! it. The neighbourhood shrinks, so long distances are given up and closed surfaces can tear.

use super::Fit;
use super::info::{Method, MethodInfo};
use super::parts::{start, usual_reach};
use crate::numeric::simd::{Aligned, F64, GROUP, dispatch};

use crate::space::Space;
use crate::{Matrix, Result, Run};
use pulp::{Simd, WithSimd};
use rand::seq::SliceRandom;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::num::NonZeroU16;

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "cca",
    summary: "Keeps the distances that are short in the map, and tears what cannot lie flat.",
    source: "Demartines & Hérault 1997",
    nested: false,
    random: true,
    default_up_to: 3_000,
    cost: |n, d| n * n * (30.0 + 8.0 * d),
    paper: Some(|_| ":epochs=10".into()),
    ..MethodInfo::of::<Cca>()
};

/// The share of its error that a distance loses in one step, at the start and at the end.
const RATES: [f64; 2] = [0.5, 0.02];

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Cca {
    /// How many times each point is pinned, up to 65,535.
    epochs: NonZeroU16,
}

impl Default for Cca {
    fn default() -> Self {
        Self { epochs: const { NonZeroU16::new(50).unwrap() } }
    }
}

impl Method for Cca {
    fn check(&self, _: &Space, _: usize) -> Result<()> {
        Ok(())
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let (n, distances, map) = (space.len(), space.distances(run)?, start(space, dims, run)?);
        let widest = distances.max_abs();
        let radii = [widest, usual_reach(space, run)?.max(1e-9 * widest)];

        let (width, epochs) = (map.columns(), usize::from(self.epochs.get()));
        let place = |row: usize, axis: usize| (row / GROUP * width + axis) * GROUP + row % GROUP;
        let mut layout = Aligned::zeros(n.next_multiple_of(GROUP) * width);
        (0..n).for_each(|row| (0..width).for_each(|axis| layout[place(row, axis)] = map[(row, axis)]));
        let (mut order, mut rng) = ((0..n).collect::<Vec<_>>(), run.fit_rng());
        let (mut pin, mut targets) = (vec![0.0; width], vec![0.0; n.next_multiple_of(GROUP)]);
        run.begin("cca", epochs);
        for epoch in 0..epochs {
            order.shuffle(&mut rng);
            for (step, &pinned) in order.iter().enumerate() {
                let progress = (epoch * n + step) as f64 / (epochs * n - 1) as f64;
                let [rate, radius] =
                    [RATES, radii].map(|[first, last]| first * (last / first).powf(progress));
                pin.iter_mut().enumerate().for_each(|(axis, value)| *value = layout[place(pinned, axis)]);
                targets[..n].copy_from_slice(distances.row(pinned));
                dispatch(Step { layout: &mut layout, pin: &pin, targets: &targets, rate, radius });
            }
            run.advance(1);
        }
        Ok(Fit::new(Matrix::from_fn(n, width, |row, axis| layout[place(row, axis)]).centred()))
    }
}

/// Moves every point within `radius` of the pin.
struct Step<'a> {
    /// Groups of points, axis by axis.
    layout: &'a mut [f64],
    pin: &'a [f64],
    targets: &'a [f64],
    rate: f64,
    radius: f64,
}

impl WithSimd for Step<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let zero = F64::splat(simd, 0.0);
        for (group, targets) in
            self.layout.chunks_exact_mut(GROUP * self.pin.len()).zip(self.targets.chunks_exact(GROUP))
        {
            let axes = group.as_chunks_mut::<GROUP>().0;
            for lane in (0..GROUP).step_by(F64::<S>::LANES) {
                let mut squared = zero;
                for (axis, &pin) in axes.iter().zip(self.pin) {
                    let offset = F64::load(simd, &axis[lane..]) - zero.all(pin);
                    squared = squared.plus_product(offset, offset);
                }
                let distance = squared.sqrt();
                let stretch = zero.all(self.rate)
                    * (F64::load(simd, &targets[lane..]) - distance)
                    * distance.inverse_or_zero();
                let stretch = distance.if_below(zero.all(self.radius), stretch, zero);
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
            dispatch(Step {
                layout: &mut layout,
                pin: &[0.0, 0.0],
                targets: &[15.0; GROUP],
                rate: 0.5,
                radius: 7.0,
            });
            assert_eq!(
                (&layout[..3], &layout[GROUP..GROUP + 3]),
                (&[0.0, 6.0, 6.0][..], &[0.0, 8.0, 8.0][..])
            );
        });
    }
}
