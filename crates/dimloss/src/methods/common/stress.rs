//! Minimises a weighted stress by L-BFGS.

use super::max_iter::MaxIter;
use crate::layout::gradient::{PairTargets, PairwiseGradient, from_layout, to_layout};
use crate::layout::losses::{MIN_DISTANCE, Stress};
use crate::methods::Fit;
use crate::numeric::lbfgs::{StoppingRule, minimise};
use crate::transform::nonparametric::Extension;
use crate::transform::point_loss::PointLoss;
use crate::{Matrix, Run};

/// The mean of `term` over the pairs' distances.
pub fn mean_over_pairs(distances: &Matrix, term: impl Fn(f64) -> f64) -> f64 {
    let n = distances.rows();
    let row = |i: usize| distances.row(i)[i + 1..].iter().map(|&distance| term(distance)).sum::<f64>();
    (0..n).map(row).sum::<f64>() / (n * (n - 1) / 2) as f64
}

/// Descends from `map`. The stress is reported as a share of that of a map shrunk to a point.
pub fn descend(loss: Stress, distances: &Matrix, mut map: Matrix, limit: MaxIter, run: &Run) -> Fit {
    let (n, unit) = (distances.rows(), mean_over_pairs(distances, |distance| distance));
    let power = match loss {
        Stress::Sammon => 1,
        Stress::Raw => 2,
        Stress::Squared => 4,
    };
    let whole =
        (n * (n - 1) / 2) as f64 * mean_over_pairs(distances, |distance| (distance / unit).powi(power));
    let targets = PairTargets::new(n, |i, j| ((distances[(i, j)] / unit) as f32).max(MIN_DISTANCE));
    map.scale(1.0 / unit);
    let (mut pairwise, mut layout) = (PairwiseGradient::new(&targets, map.columns()), to_layout(&map));
    let before = from_layout(&layout, n);

    // A start that is exact but for rounding is left as it is.
    let exact = pairwise.evaluate(&loss, &layout, run)[0] / whole < 1e-12;
    let absolute = if exact { f64::INFINITY } else { 1e-9 };
    let stop = StoppingRule { max_iterations: limit.max_iter, relative: 1e-5, absolute };
    run.begin("stress", 0);
    let descent = minimise(&mut layout, 0.01 * (n as f64).sqrt(), stop, |layout, gradient| {
        let [cost] = pairwise.evaluate(&loss, layout, run);
        pairwise.gradient([2.0 / whole], layout, gradient, run);
        run.advance(1);
        cost / whole
    });
    // Only the displacement passed through single precision.
    let after = from_layout(&layout, n);
    let map = Matrix::from_fn(n, map.columns(), |i, axis| {
        unit * (map[(i, axis)] + (after[(i, axis)] - before[(i, axis)]))
    });
    Fit::new(map)
        .with_extension(Extension::Optimization(PointLoss::Stress {
            loss,
            unit,
            disparities: Vec::new(),
            n_local: None,
        }))
        .with_diagnostic("stress", descent.cost)
        .with_descent(&descent)
}
