//! The anisotropic-scaling independent measure (Zhang, Ren & Zhang 2012), one problem in each lane.
//!
//! With `c_j` the columns of C, `1 − ASIM` is the greatest `2·trace √(Σ u_j c_j c_jᵀ) − Σ u_j` over
//! u ≥ 0. That is concave, and every u bounds the answer from both sides, so an interior-point
//! Newton iteration finds it with a proven accuracy. Its steps are those of Mehrotra's predictor and
//! corrector, which need half as many; should they stall, it starts again with plain path-following.

use crate::numeric::jacobi::{cholesky_factor, cholesky_solve, dot, orthogonalise};
use crate::numeric::simd::F64;
use pulp::Simd;

const PREDICTOR_CORRECTOR_STEPS: usize = 20;
const PATH_FOLLOWING_STEPS: usize = 50;
const SMALLEST_SINGULAR_VALUE: f64 = 1e-14;

/// ASIM, and the gap that bounds its error, for `c` with rows of length `d` and at most `d` rows.
#[inline(always)]
pub fn asim<S: Simd>(c: &[F64<S>], d: usize, gap: f64) -> (F64<S>, F64<S>) {
    let (zero, one, r) = (c[0].all(0.0), c[0].all(1.0), c.len() / d);
    let (mut low, mut high) = (zero, one);
    'attempts: for (predicts, steps) in [(true, PREDICTOR_CORRECTOR_STEPS), (false, PATH_FOLLOWING_STEPS)] {
        // Woodbury's identity is cheaper for many columns, but can stall near the end.
        let mut state = InteriorPoint::new(c, d, predicts && d > r * (r + 1) / 2);
        for step in 0..steps {
            let (lower, upper) = state.bounds(gap);
            (low, high) = (low.if_below(lower, lower, low), upper.if_below(high, upper, high));
            if !(high - low).any_above(zero.all(gap)) {
                break 'attempts;
            }
            let active = zero.all(gap).if_below(high - low, one, zero);
            match (predicts, step) {
                (true, 0) => state.alternate(),
                (true, 1) => {
                    state.z.fill((high - low).max(zero.all(gap)));
                    state.step(active, true);
                }
                _ => state.step(active, predicts),
            }
        }
    }
    ((one - low).max(zero), high - low)
}

struct InteriorPoint<S: Simd> {
    d: usize,
    /// The rotated C·diag(√u), row by row.
    w: Vec<F64<S>>,
    /// The singular values of `w`.
    sigma: Vec<F64<S>>,
    u: Vec<F64<S>>,
    /// The dual variables of u ≥ 0.
    z: Vec<F64<S>>,
    /// `u_j·q_j`, where `q_j − 1` is the gradient.
    uq: Vec<F64<S>>,
    /// The Hessian's factor F: by rows if `through_rows`, else by columns.
    f: Vec<F64<S>>,
    system: Vec<F64<S>>,
    /// The relative step of u, and what it aims to make of each `u_j·z_j`.
    x: Vec<F64<S>>,
    targets: Vec<F64<S>>,
    /// The square root of the inverse of the barrier's diagonal.
    damping: Vec<F64<S>>,
    /// The right-hand side of the smaller system.
    woodbury: Vec<F64<S>>,
    /// Whether Newton's system is solved in its smaller form, by Woodbury's identity.
    through_rows: bool,
}

impl<S: Simd> InteriorPoint<S> {
    #[inline(always)]
    fn new(c: &[F64<S>], d: usize, through_rows: bool) -> Self {
        let (zero, r) = (c[0].all(0.0), c.len() / d);
        let pairs = r * (r + 1) / 2;
        let (mut u, mut w) = (vec![zero.all(1e-12); d], c.to_vec());
        for j in 0..d {
            for a in 0..r {
                u[j] = u[j].plus_product(c[a * d + j], c[a * d + j] * zero.all(1.0 / d as f64));
            }
            for a in 0..r {
                w[a * d + j] = c[a * d + j] * u[j].sqrt();
            }
        }
        let side = if through_rows { pairs } else { d };
        let (sigma, z, uq) = (vec![zero; r], vec![zero.all(1.0); d], vec![zero; d]);
        let (f, system) = (vec![zero; pairs * d], vec![zero; side * side]);
        let (x, damping, woodbury) = (vec![zero; d], vec![zero.all(1.0); d], vec![zero; pairs]);
        Self { d, w, sigma, u, z, uq, f, system, targets: x.clone(), x, damping, woodbury, through_rows }
    }

    /// A lower and an upper bound on `1 − ASIM` from the current u.
    #[inline(always)]
    fn bounds(&mut self, gap: f64) -> (F64<S>, F64<S>) {
        let zero = self.u[0].all(0.0);
        orthogonalise(&mut self.w, self.d, &mut self.sigma, 0.01 * gap);
        self.uq.fill(zero);
        let mut trace = zero;
        for (sigma, row) in self.sigma.iter_mut().zip(self.w.chunks_exact(self.d)) {
            *sigma = sigma.sqrt().max(zero.all(SMALLEST_SINGULAR_VALUE));
            trace += *sigma;
            let inverse = zero.all(1.0) / *sigma;
            for (uq, &w) in self.uq.iter_mut().zip(row) {
                *uq = uq.plus_product(w * w, inverse);
            }
        }
        let (mut lower, mut steepest) = (zero, zero);
        for (&uq, &u) in self.uq.iter().zip(&self.u) {
            let q = uq / u;
            (lower, steepest) = (lower.plus_product(uq, q), steepest.max(q));
        }
        (lower, trace * steepest)
    }

    /// One round of the best rotation and then the best stretch, which is cheap and makes a good start.
    #[inline(always)]
    fn alternate(&mut self) {
        for j in 0..self.d {
            let q = (self.uq[j] / self.u[j]).max(self.u[j].all(0.01));
            self.grow(j, q * q);
        }
    }

    #[inline(always)]
    fn grow(&mut self, j: usize, growth: F64<S>) {
        self.u[j] = self.u[j] * growth;
        let root = growth.sqrt();
        for row in self.w.chunks_exact_mut(self.d) {
            row[j] = row[j] * root;
        }
    }

    /// One damped Newton step, in the lanes where `active` is 1.
    #[inline(always)]
    fn step(&mut self, active: F64<S>, predicts: bool) {
        let (zero, one, d) = (active.all(0.0), active.all(1.0), self.d);
        self.factor_newton();
        let total = dot(&self.u, &self.z);
        if predicts {
            self.predict(total);
        } else {
            self.targets.fill(total * zero.all(0.1 / d as f64));
        }
        self.solve_newton();
        let limit = zero.all(if predicts { 0.995 } else { 0.95 });
        let (mut u_fall, mut z_fall, mut check) = (limit, limit, zero);
        for j in 0..d {
            // The bounds are done with `uq`, so it takes the step of z.
            self.uq[j] = self.targets[j] / (self.u[j] * self.z[j]) - one - self.x[j];
            (u_fall, z_fall) = (u_fall.max(zero - self.x[j]), z_fall.max(zero - self.uq[j]));
            check += self.x[j].abs();
        }
        // A lane whose system failed holds NaN, and stays where it is.
        let moving = check.if_below(zero.all(f64::INFINITY), active, zero);
        let (u_rate, z_rate) = (limit / u_fall, limit / z_fall);
        for j in 0..d {
            self.grow(j, zero.if_below(moving, one.plus_product(self.x[j], u_rate), one));
            self.z[j] = self.z[j] * zero.if_below(moving, one.plus_product(self.uq[j], z_rate), one);
        }
    }

    /// Sets the targets by how much a step that aims at 0 would leave of the `total` of `u_j·z_j`.
    #[inline(always)]
    fn predict(&mut self, total: F64<S>) {
        let (zero, one) = (total.all(0.0), total.all(1.0));
        self.targets.fill(zero);
        self.solve_newton();
        let (mut u_fall, mut z_fall, mut left) = (one, one, zero);
        for &x in &self.x {
            (u_fall, z_fall) = (u_fall.max(zero - x), z_fall.max(one + x));
        }
        let (u_rate, z_rate) = (one / u_fall, one / z_fall);
        for j in 0..self.d {
            let (x, product) = (self.x[j], self.u[j] * self.z[j]);
            left += product * one.plus_product(x, u_rate) * one.minus_product(one + x, z_rate);
            self.targets[j] = product * x * (one + x);
        }
        let barrier = left * left / (total * one.all(self.d as f64));
        for target in &mut self.targets {
            *target += barrier;
        }
    }

    /// Factorises `FᵀF + diag(u·z)`, or its smaller form.
    #[inline(always)]
    fn factor_newton(&mut self) {
        let (one, d, pairs) = (self.u[0].all(1.0), self.d, self.woodbury.len());
        if self.through_rows {
            for j in 0..d {
                self.damping[j] = one / (self.u[j] * self.z[j]).sqrt();
            }
        }
        let (along_pairs, along_columns) = if self.through_rows { (d, 1) } else { (1, pairs) };
        for b in 0..self.sigma.len() {
            for a in 0..=b {
                let (sa, sb, pair) = (self.sigma[a], self.sigma[b], b * (b + 1) / 2 + a);
                let weight = (one.all(if a == b { 1.0 } else { 2.0 }) / (sa * sb * (sa + sb))).sqrt();
                let (first, second) = (&self.w[a * d..][..d], &self.w[b * d..][..d]);
                for j in 0..d {
                    self.f[pair * along_pairs + j * along_columns] =
                        first[j] * second[j] * (weight * self.damping[j]);
                }
            }
        }
        if self.through_rows {
            gram(&self.f, d, &mut self.system);
            for pair in 0..pairs {
                self.system[pair * pairs + pair] += one;
            }
        } else {
            gram(&self.f, pairs, &mut self.system);
            for j in 0..d {
                self.system[j * d + j] += self.u[j] * self.z[j];
            }
        }
        cholesky_factor(&mut self.system, if self.through_rows { pairs } else { d });
    }

    /// Sets `x` to the step toward the targets.
    #[inline(always)]
    fn solve_newton(&mut self) {
        for j in 0..self.d {
            self.x[j] = (self.uq[j] - self.u[j] + self.targets[j]) * self.damping[j];
        }
        if !self.through_rows {
            return cholesky_solve(&self.system, &mut self.x);
        }
        for (woodbury, row) in self.woodbury.iter_mut().zip(self.f.chunks_exact(self.d)) {
            *woodbury = dot(row, &self.x);
        }
        cholesky_solve(&self.system, &mut self.woodbury);
        for (row, &weight) in self.f.chunks_exact(self.d).zip(&self.woodbury) {
            for (x, &f) in self.x.iter_mut().zip(row) {
                *x = x.minus_product(weight, f);
            }
        }
        for (x, &damping) in self.x.iter_mut().zip(&self.damping) {
            *x = *x * damping;
        }
    }
}

/// The lower triangle of the inner products of `rows`, in blocks that stay in registers.
#[inline(always)]
fn gram<S: Simd>(rows: &[F64<S>], width: usize, out: &mut [F64<S>]) {
    const BLOCK: usize = 3;
    let (count, zero) = (rows.len() / width, rows[0].all(0.0));
    let row = |index: usize| &rows[index.min(count - 1) * width..][..width];
    for i in (0..count).step_by(BLOCK) {
        for j in (0..=i).step_by(BLOCK) {
            let (left, right) = ([row(i), row(i + 1), row(i + 2)], [row(j), row(j + 1), row(j + 2)]);
            let mut sums = [[zero; BLOCK]; BLOCK];
            for at in 0..width {
                for (sums, left) in sums.iter_mut().zip(left) {
                    for (sum, right) in sums.iter_mut().zip(right) {
                        *sum = sum.plus_product(left[at], right[at]);
                    }
                }
            }
            for (a, sums) in sums.iter().enumerate() {
                for (b, &sum) in sums.iter().enumerate() {
                    out[(i + a).min(count - 1) * count + (j + b).min(count - 1)] = sum;
                }
            }
        }
    }
}
