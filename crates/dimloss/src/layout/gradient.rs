//! The exact loss and gradient of any map whose loss is a sum over pairs of a function of their distance.
//!
//! Each pair is visited once, in single precision. The triangle of pairs is cut into strips of rows, and
//! each strip into tiles of [`GROUP`] columns.

use crate::numeric::simd::{Aligned, F32, GROUP, dispatch};
use crate::{Matrix, Run};
use pulp::{Simd, WithSimd};

/// The rows in a strip.
const STRIP: usize = 4;
const TILE: usize = STRIP * GROUP;
/// A strip is taken this many tiles at a time, so that their forces stay in the fastest cache.
const SPAN: usize = 32;
const PAIRS_PER_PART: usize = 70_000;
const MAX_PARTS: usize = 64;
/// Up to this many dimensions each term has a gradient of its own; past it, the forces are stored.
pub const MAX_DIMS_PER_TERM: usize = 5;

/// What a pair adds to the loss, in `N` terms that are summed apart, such as attraction and repulsion.
pub trait PairLoss<const N: usize>: Sync {
    /// From a pair's target and its squared distance in the map: each term's loss, and each term's force.
    /// A negative target marks padding, which gives zeros.
    fn pair<S: Simd>(&self, target: F32<S>, squared: F32<S>) -> ([F32<S>; N], [F32<S>; N]);
}

/// A number for each pair, such as its distance or affinity in the data, stored tile by tile.
pub struct PairTargets {
    pub n: usize,
    values: Aligned<f32>,
    /// Where each strip starts in `values`.
    starts: Vec<usize>,
}

/// The length of one axis of a layout of n points, which is padded to whole vectors.
pub fn padded_len(n: usize) -> usize {
    n.next_multiple_of(GROUP)
}

/// The map in single precision: all the points' first coordinates, then all their second, and so on.
pub fn to_layout(map: &Matrix) -> Aligned<f32> {
    let len = padded_len(map.rows());
    let mut layout = Aligned::zeros(len * map.columns());
    for (axis, coordinates) in layout.chunks_exact_mut(len).enumerate() {
        coordinates.iter_mut().zip(map.column(axis)).for_each(|(to, from)| *to = from as f32);
    }
    layout
}

/// The inverse of [`to_layout`], for n points.
pub fn from_layout(layout: &[f32], n: usize) -> Matrix {
    Matrix::from_fn(n, layout.len() / padded_len(n), |row, axis| {
        f64::from(layout[axis * padded_len(n) + row])
    })
}

impl PairTargets {
    /// Calls `target(i, j)` for each i < j.
    pub fn new(n: usize, target: impl Fn(usize, usize) -> f32) -> Self {
        let groups = |strip: usize| strip * STRIP / GROUP..n.div_ceil(GROUP);
        let mut starts = vec![0];
        (0..n.div_ceil(STRIP)).for_each(|strip| starts.push(starts[strip] + groups(strip).len() * TILE));
        let mut values = Aligned::zeros(starts[starts.len() - 1]);
        let places = (0..n.div_ceil(STRIP)).flat_map(|strip| groups(strip).map(move |group| (strip, group)));
        for (tile, (strip, group)) in values.chunks_exact_mut(TILE).zip(places) {
            for (at, value) in tile.iter_mut().enumerate() {
                let (i, j) = (strip * STRIP + at / GROUP, group * GROUP + at % GROUP);
                *value = if i < j && j < n { target(i, j) } else { -1.0 };
            }
        }
        Self { n, values, starts }
    }

    /// Every target, and the negative padding.
    pub fn values(&self) -> impl Iterator<Item = f32> {
        self.values.iter().copied()
    }
}

/// Evaluates a [`PairLoss`] again and again over the same targets.
///
/// The terms' weights are known only once all their losses are. In few dimensions each term gets its own
/// gradient meanwhile. In many, it is cheaper to store the forces and apply their weighted sum later.
pub struct PairwiseGradient<'a, const N: usize> {
    targets: &'a PairTargets,
    parts: Vec<StripRange<N>>,
}

/// One task's run of strips, with gradients of its own so that the order of summation is fixed.
struct StripRange<const N: usize> {
    strips: std::ops::Range<usize>,
    gradients: [Aligned<f32>; N],
    forces: Option<Aligned<f32>>,
}

impl<'a, const N: usize> PairwiseGradient<'a, N> {
    pub fn new(targets: &'a PairTargets, dims: usize) -> Self {
        let total = targets.values.len();
        let count = (total / PAIRS_PER_PART).clamp(1, MAX_PARTS).next_power_of_two();
        let border = |part: usize| targets.starts.partition_point(|&start| start < part * total / count);
        let part = |part: usize| {
            let strips = border(part)..border(part + 1);
            let pairs = targets.starts[strips.end] - targets.starts[strips.start];
            let forces = (N > 1 && dims > MAX_DIMS_PER_TERM).then(|| Aligned::zeros(N * pairs));
            StripRange {
                strips,
                gradients: std::array::from_fn(|_| Aligned::zeros(padded_len(targets.n) * dims)),
                forces,
            }
        };
        Self { targets, parts: (0..count).map(part).collect() }
    }

    /// Each term's loss at `layout`.
    pub fn evaluate(&mut self, loss: &impl PairLoss<N>, layout: &[f32], run: &Run) -> [f64; N] {
        let targets = self.targets;
        let costs =
            run.cores.map(&mut self.parts, |part| dispatch(StripLosses { loss, targets, layout, part }));
        std::array::from_fn(|term| costs.iter().map(|cost| cost[term]).sum())
    }

    /// The weighted sum of the terms' gradients at `layout`, which must be the last that was evaluated.
    pub fn gradient(&mut self, weights: [f64; N], layout: &[f32], out: &mut [f32], run: &Run) {
        let (targets, stored) = (self.targets, self.parts[0].forces.is_some());
        if stored {
            run.cores
                .map(&mut self.parts, |part| dispatch(ApplyStoredForces { weights, targets, layout, part }));
        }
        out.fill(0.0);
        let weights = if stored { &[1.0][..] } else { &weights };
        for (gradient, &weight) in self.parts.iter().flat_map(|part| part.gradients.iter().zip(weights)) {
            crate::numeric::lbfgs::add_scaled(out, weight, gradient);
        }
    }
}

impl PairTargets {
    /// Cuts strips into spans of up to [`SPAN`] tiles, and gives each span's first row, first column and
    /// targets.
    fn spans(&self, strips: std::ops::Range<usize>) -> impl Iterator<Item = (usize, usize, &[f32])> {
        strips.flat_map(move |strip| {
            let spans =
                self.values[self.starts[strip]..self.starts[strip + 1]].chunks(SPAN * TILE).enumerate();
            spans.map(move |(span, tiles)| {
                (strip * STRIP, (strip * STRIP / GROUP + span * SPAN) * GROUP, tiles)
            })
        })
    }
}

/// Sums one part's losses, and either stores its forces or applies them to its gradients.
struct StripLosses<'a, L, const N: usize> {
    loss: &'a L,
    targets: &'a PairTargets,
    layout: &'a [f32],
    part: &'a mut StripRange<N>,
}

impl<L: PairLoss<N>, const N: usize> WithSimd for StripLosses<'_, L, N> {
    type Output = [f64; N];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> [f64; N] {
        let (len, lanes, zero) = (padded_len(self.targets.n), F32::<S>::LANES, F32::splat(simd, 0.0));
        let mut gradients = self.part.gradients.each_mut().map(|gradient| &mut gradient[..]);
        let mut stored = self.part.forces.as_mut().map(|forces| forces.chunks_exact_mut(lanes));
        gradients.iter_mut().filter(|_| stored.is_none()).for_each(|gradient| gradient.fill(0.0));
        let (mut forces, mut totals) = (vec![[[zero; N]; STRIP]; SPAN * GROUP / lanes], [0.0; N]);
        for (first_row, first, tiles) in self.targets.spans(self.part.strips.clone()) {
            let forces = &mut forces[..tiles.len() / STRIP / lanes];
            let mut costs = [zero; N];
            for (vector, forces) in forces.iter_mut().enumerate() {
                let (at, mut squared) = (vector * lanes, [zero; STRIP]);
                for axis in self.layout.chunks_exact(len) {
                    let (own, others) = (&axis[first_row..][..STRIP], F32::load(simd, &axis[first + at..]));
                    for row in 0..STRIP {
                        let difference = zero.all(own[row]) - others;
                        squared[row] = squared[row].plus_product(difference, difference);
                    }
                }
                let tile = &tiles[at / GROUP * TILE..][..TILE];
                for row in 0..STRIP {
                    let (cost, force) =
                        self.loss.pair(F32::load(simd, &tile[row * GROUP + at % GROUP..]), squared[row]);
                    forces[row] = force;
                    for term in 0..N {
                        costs[term] += cost[term];
                    }
                }
            }
            for term in 0..N {
                totals[term] += f64::from(costs[term].sum());
            }
            let Some(stored) = &mut stored else {
                apply_forces(simd, forces, (first_row, first), self.layout, len, &mut gradients);
                continue;
            };
            for (force, place) in forces.as_flattened().as_flattened().iter().zip(stored) {
                force.store(place);
            }
        }
        totals
    }
}

/// Applies the weighted sum of a part's stored forces to that part's first gradient.
struct ApplyStoredForces<'a, const N: usize> {
    weights: [f64; N],
    targets: &'a PairTargets,
    layout: &'a [f32],
    part: &'a mut StripRange<N>,
}

impl<const N: usize> WithSimd for ApplyStoredForces<'_, N> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (len, lanes, zero) = (padded_len(self.targets.n), F32::<S>::LANES, F32::splat(simd, 0.0));
        let mut stored = self.part.forces.as_deref().unwrap_or_default().chunks_exact(N * lanes);
        let mut gradient = [&mut self.part.gradients[0][..]];
        gradient[0].fill(0.0);
        let mut forces = vec![[[zero]; STRIP]; SPAN * GROUP / lanes];
        for (first_row, first, tiles) in self.targets.spans(self.part.strips.clone()) {
            let forces = &mut forces[..tiles.len() / STRIP / lanes];
            for ([force], terms) in forces.as_flattened_mut().iter_mut().zip(&mut stored) {
                *force = zero;
                for (term, &weight) in self.weights.iter().enumerate() {
                    *force =
                        force.plus_product(zero.all(weight as f32), F32::load(simd, &terms[term * lanes..]));
                }
            }
            apply_forces(simd, forces, (first_row, first), self.layout, len, &mut gradient);
        }
    }
}

/// Adds the forces of one span to the gradients of its rows and of its columns.
#[inline(always)]
fn apply_forces<S: Simd, const N: usize>(
    simd: S,
    forces: &[[[F32<S>; N]; STRIP]],
    (first_row, first_column): (usize, usize),
    layout: &[f32],
    len: usize,
    gradients: &mut [&mut [f32]; N],
) {
    let (lanes, zero) = (F32::<S>::LANES, F32::splat(simd, 0.0));
    for axis in (0..layout.len()).step_by(len) {
        let own: [f32; STRIP] = std::array::from_fn(|row| layout[axis + first_row + row]);
        let columns = axis + first_column..axis + first_column + forces.len() * lanes;
        let mut places = gradients.each_mut().map(|gradient| &mut gradient[columns.clone()]);
        let mut pulls = [[zero; N]; STRIP];
        for (vector, (forces, others)) in
            forces.iter().zip(layout[columns.clone()].chunks_exact(lanes)).enumerate()
        {
            let (others, mut differences) = (F32::load(simd, others), [zero; STRIP]);
            for row in 0..STRIP {
                differences[row] = zero.all(own[row]) - others;
            }
            for (term, places) in places.iter_mut().enumerate() {
                let place = &mut places[vector * lanes..];
                let mut sum = F32::load(simd, place);
                for row in 0..STRIP {
                    pulls[row][term] = pulls[row][term].plus_product(forces[row][term], differences[row]);
                    sum = sum.minus_product(forces[row][term], differences[row]);
                }
                sum.store(place);
            }
        }
        for (term, gradient) in gradients.iter_mut().enumerate() {
            for (sum, pulls) in gradient[axis + first_row..][..STRIP].iter_mut().zip(&pulls) {
                *sum += pulls[term].sum();
            }
        }
    }
}

/// Checks a loss, at every vector width, against a plain sum of `cost(target, distance)` and its finite
/// differences. `factors` turn each term's forces into the gradient of that term.
#[cfg(test)]
pub fn check_against_plain<const N: usize>(
    loss: &impl PairLoss<N>,
    factors: [f64; N],
    cost: impl Fn(f64, f64) -> [f64; N],
    dims: usize,
) {
    let n = 601;
    let map = from_layout(&to_layout(&crate::testing::normal(n, dims, 4)), n);
    let target = |i: usize, j: usize| 0.25 + ((i + j) % 7) as f32;
    let pair = |map: &Matrix, i: usize, j: usize| {
        cost(
            target(i, j).into(),
            map.row(i).iter().zip(map.row(j)).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt(),
        )
    };
    let targets = PairTargets::new(n, target);
    crate::numeric::simd::on_each_width(|| {
        let mut pairwise = PairwiseGradient::new(&targets, dims);
        let costs = pairwise.evaluate(loss, &to_layout(&map), &Run::new().threads(1));
        for (term, found) in costs.into_iter().enumerate() {
            let plain: f64 =
                (0..n).flat_map(|i| (0..i).map(move |j| (i, j))).map(|(i, j)| pair(&map, i, j)[term]).sum();
            assert!((found / plain - 1.0).abs() < 1e-5, "{found} for {plain}");
            let mut gradient = to_layout(&map);
            let weights = std::array::from_fn(|at| if at == term { factors[at] } else { 0.0 });
            pairwise.gradient(weights, &to_layout(&map), &mut gradient, &Run::new().threads(1));
            for (row, axis) in [(0, 0), (3, 2), (300, 1), (515, 0), (600, 2)] {
                let [ahead, behind] = [1e-5, -1e-5].map(|step| {
                    let mut moved = map.clone();
                    moved[(row, axis)] += step;
                    (0..n).filter(|&j| j != row).map(|j| pair(&moved, row, j)[term]).sum::<f64>()
                });
                let (found, slope) = (from_layout(&gradient, n)[(row, axis)], (ahead - behind) / 2e-5);
                assert!((found - slope).abs() < 1e-3 * slope.abs().max(1.0), "{found} for {slope}");
            }
        }
    });
}
