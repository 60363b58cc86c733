//! The loss and gradient of one point against all the points of a layout: for losses that are normalised
//! row by row, and for placing a new row.

use super::gradient::{PairLoss, padded_len};
use crate::Run;
use crate::numeric::lbfgs::add_scaled;
use crate::numeric::simd::{Aligned, F32, GROUP, dispatch, vectorised};
use pulp::{Simd, WithSimd};

/// The rows of a sum are dealt to at most this many gradients.
const MAX_PARTS: usize = 16;

/// One thread's buffers for a point's gradient, each with a number for every point of the layout.
pub struct RowGradient<const N: usize> {
    /// The squared distances from the point that [`Self::set_point`] was last given.
    pub squares: Aligned<f32>,
    /// The factor of `y − y_j` in each term's gradient.
    pub forces: [Aligned<f32>; N],
}

impl<const N: usize> RowGradient<N> {
    pub fn new(n: usize) -> Self {
        let zeros = || Aligned::zeros(padded_len(n));
        Self { squares: zeros(), forces: std::array::from_fn(|_| zeros()) }
    }

    /// Measures the squared distance from `point` to every point of `layout`.
    pub fn set_point(&mut self, point: &[f32], layout: &[f32]) {
        let squares = &mut self.squares[..];
        vectorised(
            #[inline(always)]
            || {
                squares.fill(0.0);
                for (&own, axis) in point.iter().zip(layout.chunks_exact(squares.len())) {
                    for (square, other) in squares.iter_mut().zip(axis) {
                        *square += (own - other) * (own - other);
                    }
                }
            },
        );
    }

    /// The least squared distance among the points whose target is not negative.
    pub fn nearest(&self, targets: &[f32]) -> f32 {
        vectorised(
            #[inline(always)]
            || {
                let mut minima = [f32::INFINITY; GROUP];
                let groups = self.squares.as_chunks::<GROUP>().0.iter().zip(targets.as_chunks::<GROUP>().0);
                for (squares, targets) in groups {
                    for lane in 0..GROUP {
                        let nearer = (targets[lane] >= 0.0) & (squares[lane] < minima[lane]);
                        minima[lane] = if nearer { squares[lane] } else { minima[lane] };
                    }
                }
                minima.into_iter().fold(f32::INFINITY, f32::min)
            },
        )
    }

    /// Each term's loss at the distances of [`Self::set_point`]. It leaves the forces for
    /// [`Self::gradient`].
    pub fn evaluate(&mut self, loss: &impl PairLoss<N>, targets: &[f32]) -> [f64; N] {
        dispatch(RowLosses { loss, targets, row_gradient: self })
    }

    /// Writes the gradient at `point`, with the terms weighted, to `pull`. The gradient at the layout's
    /// points is added to `reaction`.
    pub fn gradient(
        &self,
        weights: [f64; N],
        (point, layout): (&[f32], &[f32]),
        pull: &mut [f32],
        reaction: Option<&mut [f32]>,
    ) {
        dispatch(ApplyRowForces { weights, forces: &self.forces, point, layout, pull, reaction });
    }
}

/// The mean of a loss that each of n rows has, with its gradient. `row_cost` gets a [`RowGradient`] set to
/// the row, leaves the forces in it, and returns the row's loss and the terms' weights.
pub fn mean_over_rows<const N: usize>(
    n: usize,
    (layout, gradient): (&[f32], &mut [f32]),
    run: &Run,
    row_cost: impl Fn(usize, &mut RowGradient<N>) -> (f64, [f64; N]) + Sync,
) -> f64 {
    let costs =
        sum_over_rows(n, (layout, gradient), run, || (), |(), row, row_gradient| row_cost(row, row_gradient));
    gradient.iter_mut().for_each(|slope| *slope /= n as f32);
    costs.iter().sum::<f64>() / n as f64
}

/// Sums the rows' gradients. `visit` gets a thread's `scratch` and a [`RowGradient`] set to the row, and
/// leaves the forces in that. It returns a value, which is collected, and the terms' weights.
pub fn sum_over_rows<const N: usize, S, T: Send>(
    n: usize,
    (layout, gradient): (&[f32], &mut [f32]),
    run: &Run,
    scratch: impl Fn() -> S + Sync,
    visit: impl Fn(&mut S, usize, &mut RowGradient<N>) -> (T, [f64; N]) + Sync,
) -> Vec<T> {
    let (len, buffers) = (padded_len(n), || (RowGradient::new(n), scratch()));
    sum_over_parts(n, gradient, run, buffers, |(row_gradient, scratch), rows, sums| {
        let (mut point, mut pull) = (vec![0.0; layout.len() / len], vec![0.0; layout.len() / len]);
        let each = |row: usize| {
            point.iter_mut().enumerate().for_each(|(axis, value)| *value = layout[axis * len + row]);
            row_gradient.set_point(&point, layout);
            let (found, weights) = visit(scratch, row, row_gradient);
            row_gradient.gradient(weights, (&point, layout), &mut pull, Some(sums));
            pull.iter().enumerate().for_each(|(axis, pull)| sums[axis * len + row] += pull);
            found
        };
        rows.map(each).collect()
    })
}

/// Deals n rows to fixed parts, each of which adds to a gradient of its own, and sums those in order.
pub fn sum_over_parts<S, T: Send>(
    n: usize,
    gradient: &mut [f32],
    run: &Run,
    scratch: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, std::ops::Range<usize>, &mut [f32]) -> Vec<T> + Sync,
) -> Vec<T> {
    let (count, len) = ((n / 32).clamp(1, MAX_PARTS).next_power_of_two(), gradient.len());
    let parts = run.cores.map_with(0..count, usize::MAX, scratch, |scratch, part| {
        let mut sums = Aligned::zeros(len);
        (work(scratch, part * n / count..(part + 1) * n / count, &mut sums), sums)
    });
    gradient.fill(0.0);
    parts.iter().for_each(|(_, sums)| add_scaled(gradient, 1.0, sums));
    parts.into_iter().flat_map(|part| part.0).collect()
}

struct RowLosses<'a, L, const N: usize> {
    loss: &'a L,
    targets: &'a [f32],
    row_gradient: &'a mut RowGradient<N>,
}

impl<L: PairLoss<N>, const N: usize> WithSimd for RowLosses<'_, L, N> {
    type Output = [f64; N];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> [f64; N] {
        let (lanes, mut totals) = (F32::<S>::LANES, [0.0; N]);
        let (squares, forces) =
            (&self.row_gradient.squares[..], self.row_gradient.forces.each_mut().map(|all| &mut all[..]));
        // Short runs keep the single-precision sums accurate.
        for first in (0..squares.len()).step_by(64 * lanes) {
            let mut costs = [F32::splat(simd, 0.0); N];
            for at in (first..squares.len().min(first + 64 * lanes)).step_by(lanes) {
                let (cost, force) =
                    self.loss.pair(F32::load(simd, &self.targets[at..]), F32::load(simd, &squares[at..]));
                for term in 0..N {
                    costs[term] += cost[term];
                    force[term].store(&mut forces[term][at..]);
                }
            }
            for term in 0..N {
                totals[term] += f64::from(costs[term].sum());
            }
        }
        totals
    }
}

struct ApplyRowForces<'a, const N: usize> {
    weights: [f64; N],
    forces: &'a [Aligned<f32>; N],
    point: &'a [f32],
    layout: &'a [f32],
    pull: &'a mut [f32],
    reaction: Option<&'a mut [f32]>,
}

impl<const N: usize> WithSimd for ApplyRowForces<'_, N> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (lanes, zero, len) = (F32::<S>::LANES, F32::splat(simd, 0.0), self.forces[0].len());
        let forces = self.forces.each_ref().map(|forces| &forces[..len]);
        let mut reactions = self.reaction.map(|reaction| reaction.chunks_exact_mut(len));
        for ((axis, &own), pull) in self.layout.chunks_exact(len).zip(self.point).zip(self.pull) {
            let (mut sum, mut reaction) = (zero, reactions.as_mut().and_then(Iterator::next));
            for at in (0..len).step_by(lanes) {
                let mut force = zero;
                for (forces, weight) in forces.iter().zip(self.weights) {
                    force = force.plus_product(zero.all(weight as f32), F32::load(simd, &forces[at..]));
                }
                let push = force * (zero.all(own) - F32::load(simd, &axis[at..]));
                sum += push;
                if let Some(reaction) = &mut reaction {
                    (F32::load(simd, &reaction[at..]) - push).store(&mut reaction[at..]);
                }
            }
            *pull = sum.sum();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Matrix;
    use crate::layout::gradient::{from_layout, to_layout};
    use crate::layout::losses::GaussianKl;
    use crate::numeric::linalg::squared_distance;

    #[test]
    fn the_two_divergences_match_a_plain_sum_and_its_slopes() {
        let (n, tradeoff, precision) = (150, 0.3, 0.75);
        let probabilities = |points: &Matrix, i: usize, precision: f64| {
            let weight =
                |j| f64::from(j != i) * (-precision * squared_distance(points.row(i), points.row(j))).exp();
            let total: f64 = (0..n).map(weight).sum();
            (0..n).map(|j| weight(j) / total).collect::<Vec<_>>()
        };
        let data = crate::testing::normal(n, 4, 1);
        let plain = |map: &Matrix| {
            let row = |i| {
                let pairs = probabilities(&data, i, 0.5).into_iter().zip(probabilities(map, i, precision));
                let mixed = |(p, q): (f64, f64)| (tradeoff * p - (1.0 - tradeoff) * q) * (p / q).ln();
                pairs.filter(|pair| pair.0 > 0.0).map(mixed).sum::<f64>()
            };
            (0..n).map(row).sum::<f64>() / n as f64
        };
        let layout = to_layout(&crate::testing::normal(n, 3, 2));
        crate::numeric::simd::on_each_width(|| {
            let mut gradient = vec![0.0; layout.len()];
            let cost =
                mean_over_rows(n, (&layout, &mut gradient), &Run::new().threads(1), |row, row_gradient| {
                    let neg_log = |p: f64| if p > 0.0 { -p.ln() as f32 } else { -1.0 };
                    let mut targets: Vec<f32> =
                        probabilities(&data, row, 0.5).into_iter().map(neg_log).collect();
                    targets.resize(padded_len(n), -1.0);
                    let loss =
                        GaussianKl { precision: precision as f32, nearest: row_gradient.nearest(&targets) };
                    loss.divergence(row_gradient.evaluate(&loss, &targets), tradeoff)
                });
            crate::testing::assert_gradient(
                plain,
                &from_layout(&layout, n),
                cost,
                &from_layout(&gradient, n),
            );
        });
    }
}
