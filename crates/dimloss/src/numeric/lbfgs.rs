//! Limited-memory BFGS (Liu & Nocedal 1989) in single precision, the precision of the pair kernels.

use super::simd::{Aligned, GROUP, vectorised};
use std::collections::VecDeque;

const HISTORY: usize = 8;
const MAX_BACKTRACKS: usize = 20;
/// Convergence is judged over this many iterations.
const WINDOW: usize = 10;

/// When L-BFGS stops. It has converged once [`WINDOW`] iterations lower the cost by less than
/// `relative · cost + absolute`.
#[derive(Clone, Copy)]
pub struct StoppingRule {
    pub max_iterations: usize,
    pub relative: f64,
    pub absolute: f64,
}

/// Where and how L-BFGS ended.
pub struct Minimum {
    pub cost: f64,
    pub iterations: usize,
    pub evaluations: usize,
    pub converged: bool,
}

/// One curvature pair: s, y and ρ in the paper.
struct Secant {
    step: Aligned<f32>,
    gradient_change: Aligned<f32>,
    inverse_curvature: f64,
}

/// Minimises `objective`, which returns the cost at its first argument and writes the gradient to
/// its second. The first step has the length `first_step`.
pub fn minimise(
    x: &mut [f32],
    first_step: f64,
    stop: StoppingRule,
    mut objective: impl FnMut(&[f32], &mut [f32]) -> f64,
) -> Minimum {
    let len = x.len();
    let [mut gradient, mut next_gradient, mut trial, mut direction] = [(); 4].map(|()| Aligned::zeros(len));
    let mut costs = vec![objective(x, &mut gradient)];
    let mut history = VecDeque::<Secant>::new();
    let (mut evaluations, mut scale) = (1, first_step / dot(&gradient, &gradient).sqrt());
    let converged = loop {
        let cost = costs[costs.len() - 1];
        let earlier = costs.len().checked_sub(WINDOW + 1).map_or(f64::MAX, |at| costs[at]);
        if !scale.is_finite() || earlier - cost <= stop.relative * cost.abs() + stop.absolute {
            break true;
        }
        if costs.len() > stop.max_iterations {
            break false;
        }
        newton_direction(&history, &gradient, scale, &mut direction);
        let slope = dot(&gradient, &direction);
        let mut step = 1.0;
        let accepted = (0..MAX_BACKTRACKS).take_while(|_| slope < 0.0).find_map(|_| {
            trial.copy_from_slice(x);
            add_scaled(&mut trial, step, &direction);
            let reached = objective(&trial, &mut next_gradient);
            evaluations += 1;
            if reached < cost + 1e-4 * step * slope {
                return Some(reached);
            }
            let parabola_low = -slope * step / (2.0 * (reached - cost - slope * step));
            step *= if reached.is_finite() { parabola_low.clamp(0.1, 0.5) } else { 0.1 };
            None
        });
        let Some(reached) = accepted else {
            // If even steepest descent finds no lower cost, the cost is at the limit of its precision.
            if history.is_empty() {
                break true;
            }
            history.clear();
            continue;
        };
        let recycled = if history.len() == HISTORY { history.pop_front() } else { None };
        let (mut moved, mut change) = recycled.map_or_else(
            || (Aligned::zeros(len), Aligned::zeros(len)),
            |old| (old.step, old.gradient_change),
        );
        subtract(&trial, x, &mut moved);
        subtract(&next_gradient, &gradient, &mut change);
        let curvature = dot(&moved, &change);
        if curvature > 0.0 {
            scale = curvature / dot(&change, &change);
            history.push_back(Secant {
                step: moved,
                gradient_change: change,
                inverse_curvature: 1.0 / curvature,
            });
        } else {
            // Negative curvature: the history is no guide, and a longer step would have done better.
            history.clear();
            scale *= 4.0;
        }
        x.copy_from_slice(&trial);
        std::mem::swap(&mut gradient, &mut next_gradient);
        costs.push(reached);
    };
    Minimum { cost: costs[costs.len() - 1], iterations: costs.len() - 1, evaluations, converged }
}

/// The quasi-Newton direction, by the two-loop recursion.
fn newton_direction(history: &VecDeque<Secant>, gradient: &[f32], scale: f64, direction: &mut [f32]) {
    direction.fill(0.0);
    add_scaled(direction, -scale, gradient);
    let mut weights = [0.0; HISTORY];
    for (Secant { step, gradient_change, inverse_curvature }, weight) in
        history.iter().zip(&mut weights).rev()
    {
        let scaled = inverse_curvature * dot(step, direction);
        add_scaled(direction, -scaled, gradient_change);
        *weight = scaled / scale;
    }
    for (Secant { step, gradient_change, inverse_curvature }, weight) in history.iter().zip(weights) {
        add_scaled(direction, weight - inverse_curvature * dot(gradient_change, direction), step);
    }
}

pub fn dot(a: &[f32], b: &[f32]) -> f64 {
    vectorised(
        #[inline(always)]
        || {
            let ((a_groups, a_rest), (b_groups, b_rest)) =
                (a.as_chunks::<{ 4 * GROUP }>(), b.as_chunks::<{ 4 * GROUP }>());
            let mut sums = [0f32; 4 * GROUP];
            for (a, b) in a_groups.iter().zip(b_groups) {
                (0..4 * GROUP).for_each(|lane| sums[lane] += a[lane] * b[lane]);
            }
            sums.iter_mut().zip(a_rest.iter().zip(b_rest)).for_each(|(sum, (a, b))| *sum += a * b);
            sums.into_iter().map(f64::from).sum()
        },
    )
}

pub fn add_scaled(to: &mut [f32], factor: f64, values: &[f32]) {
    vectorised(
        #[inline(always)]
        || to.iter_mut().zip(values).for_each(|(to, value)| *to += factor as f32 * value),
    );
}

fn subtract(a: &[f32], b: &[f32], out: &mut [f32]) {
    out.iter_mut().zip(a.iter().zip(b)).for_each(|(out, (a, b))| *out = a - b);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reaches_the_bottom_of_rosenbrocks_valley() {
        let mut x = [-1.2, 1.0];
        let stop = StoppingRule { max_iterations: 200, relative: 0.0, absolute: 1e-12 };
        let descent = minimise(&mut x, 0.1, stop, |x, gradient| {
            let (a, b) = (1.0 - x[0], x[1] - x[0] * x[0]);
            gradient.copy_from_slice(&[-2.0 * a - 400.0 * x[0] * b, 200.0 * b]);
            f64::from(a * a + 100.0 * b * b)
        });
        assert!(descent.converged && x.iter().all(|x| (x - 1.0).abs() < 1e-3), "{x:?}");
    }
}
