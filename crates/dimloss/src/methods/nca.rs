//! Neighbourhood components analysis: the linear map under which a row most often picks a neighbour of its class.
//!
//! The descent starts from regularised discriminants and then principal axes, at a size that does not depend on the
//! data's units.

use super::Fit;
use super::common::classes::{check_classes, labelled_rows, partly_labelled_note};
use super::common::linear::check_linear;
use super::info::{Method, MethodInfo};
use crate::error::Result;
use crate::exec::random::Stream;
use crate::numeric::lbfgs::{StoppingRule, minimise};
use crate::numeric::linalg::{dot, product, svd, view};
use crate::numeric::simd::{F32, GROUP, dispatch};
use crate::space::Labels;
use crate::space::Space;
use crate::space::projection::Projection;
use crate::space::size::{F64_BYTES, FitSize};
use crate::transform::parametric::Inverse;
use crate::{Matrix, Run};
use faer::Mat;
use pulp::{Simd, WithSimd};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "nca",
    summary: "Projects so that near rows are of one class.",
    source: "Goldberger, Roweis, Hinton & Salakhutdinov 2005",
    supervised: true,
    limits: "Needs coordinates and labels. Up to min(D, n − 1) dimensions. It sees the first 200 + d principal axes of up to 5,000 rows.",
    preserves: "the classes of near neighbours",
    solver: "descent",
    nested: false,
    is_quick: false,
    cost: "n² d a step",
    time: |n, d| n.min(MAX_ROWS as f64).powi(2) * (40.0 + 6.0 * d),
    ..MethodInfo::projection::<Nca>()
};

const SPARE_AXES: usize = 200;
const MAX_ROWS: usize = 5000;
/// The ridge on the start's discriminants, as a share of the mean variance.
const RIDGE: f64 = 0.1;
/// The squared distance of a row from itself, or from padding.
const FAR: f32 = 1e30;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Nca {
    /// The most iterations. More fit the labelled rows better, and new rows often worse.
    max_iter: usize,
}

impl Default for Nca {
    fn default() -> Self {
        Self { max_iter: 50 }
    }
}

impl Method for Nca {
    fn check(&self, space: &Space, dims: usize) -> Result<()> {
        check_classes(space)?;
        check_linear(space, dims)
    }

    fn memory(&self, size: FitSize) -> f64 {
        let width = size.columns.min(SPARE_AXES as f64 + size.dims);
        size.principal() + F64_BYTES * (2.0 * size.rows * width + 30.0 * (size.rows + width) * size.dims)
    }

    fn fit(&self, all: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let space = labelled_rows(all)?;
        let principal = space.principal(run)?;
        let (n, width) = (space.len().min(MAX_ROWS), principal.rank().min(dims + SPARE_AXES));
        let mut rows = rand::seq::index::sample(&mut run.rng(Stream::Sample), space.len(), n).into_vec();
        rows.sort_unstable();
        let labels = space.labels()?.subset(rows.iter().copied());
        // The points have a total variance of 1.
        let unit = (dot(&principal.singular, &principal.singular) / space.len() as f64).sqrt();
        let mut points = principal.projection(width).transform(&space.values().select_rows(&rows), run);
        points.scale(1.0 / unit);

        let dims = dims.min(width);
        let (start, mut classes) = (start(&points, &labels, dims)?, vec![-1.0; n.next_multiple_of(GROUP)]);
        classes.iter_mut().zip(labels.of.iter().flatten()).for_each(|(out, &class)| *out = class as f32);
        let mut weights = Vec::from_iter((0..width * dims).map(|at| start[(at % width, at / width)] as f32));
        weights.resize(weights.len().next_multiple_of(GROUP), 0.0);
        let as_axes =
            |weights: &[f32]| Mat::from_fn(width, dims, |at, axis| f64::from(weights[axis * width + at]));
        run.begin("nca", 0);
        let stop = StoppingRule { max_iterations: self.max_iter, relative: 0.0, absolute: 1e-5 };
        let descent = minimise(&mut weights, 0.3 * start.norm_l2(), stop, |weights, gradient| {
            let (missed, slopes) =
                objective(&product(view(&points), as_axes(weights).as_ref(), run), &classes, run);
            let slopes = product(view(&points).transpose(), view(&slopes), run);
            (0..width * dims).for_each(|at| gradient[at] = slopes[(at % width, at / width)] as f32);
            run.advance(1);
            missed
        });
        let axes = product(principal.axes.subcols(0, width), as_axes(&weights).as_ref(), run) / unit;
        let sampled = format!("nca learnt from a seeded sample of {n} rows, and the others were projected");
        Ok(Fit::linear(Projection::new(principal.centering.clone(), axes.as_ref()), Inverse::None, all, run)
            .with_diagnostic("expected_accuracy", 1.0 - descent.cost)
            .with_diagnostic("iterations", descent.iterations as f64)
            .with_note((n < space.len()).then_some(sampled))
            .with_note(partly_labelled_note(INFO.id, space, all)))
    }
}

/// Axes of unit variance for uncorrelated `points`: those that part the classes' means, and then the points' own.
fn start(points: &Matrix, labels: &Labels, dims: usize) -> Result<Mat<f64>> {
    let (centroids, width, classes) = (labels.centroids(points), points.columns(), labels.sizes.len());
    let deviations =
        Vec::from_iter(points.mean_squares().iter().map(|square| (square + RIDGE / width as f64).sqrt()));
    let between = Mat::from_fn(width, classes, |axis, class| {
        centroids[(class, axis)] * (labels.sizes[class] as f64).sqrt() / deviations[axis]
    });
    let (directions, found) = (svd(between.as_ref())?.1, dims.min(classes - 1));
    let both = |at: usize, axis: usize| {
        if axis < found { directions[(at, axis)] } else { f64::from(at == axis - found) }
    };
    let basis = Mat::from_fn(width, dims, both).qr().compute_thin_Q();
    Ok(Mat::from_fn(width, dims, |at, axis| basis[(at, axis)] / deviations[at]))
}

/// The mean chance that a row picks a neighbour of another class, and its slopes in the `map`.
fn objective(map: &Mat<f64>, classes: &[f32], run: &Run) -> (f64, Matrix) {
    let ((n, dims), len) = (map.shape(), classes.len());
    let coordinate = |at: usize| if at % len < n { map[(at % len, at / len)] as f32 } else { 0.0 };
    let layout = Vec::from_iter((0..dims * len).map(coordinate));
    let pass = |row, picks, buffer: &mut Vec<f32>, out: &mut [f64]| {
        dispatch(RowPass { layout: &layout, classes, rows: n, row, picks, buffer, out });
    };
    let own = Matrix::by_rows(n, 3, run, || vec![0.0; len], |buffer, row, out| pass(row, None, buffer, out));
    let picks =
        [0, 1, 2].map(|part| Vec::from_iter(own.column(part).map(|value| value as f32).chain([0.0; GROUP])));
    let mut slopes = Matrix::by_rows(
        n,
        dims,
        run,
        || vec![0.0; len],
        |buffer, row, out| pass(row, Some(&picks), buffer, out),
    );
    slopes.scale(1.0 / n as f64);
    (1.0 - own.column(2).sum::<f64>() / n as f64, slopes)
}

/// Without `picks`, writes a row's least squared distance, 1 over the sum of its weights, and its chance of picking
/// its class. With those of all the rows, writes its slope.
struct RowPass<'a> {
    layout: &'a [f32],
    classes: &'a [f32],
    rows: usize,
    row: usize,
    picks: Option<&'a [Vec<f32>; 3]>,
    buffer: &'a mut [f32],
    out: &'a mut [f64],
}

impl WithSimd for RowPass<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { layout, classes, rows, row, picks, buffer, out } = self;
        let (zero, places) = (F32::splat(simd, 0.0), (0..classes.len()).step_by(F32::<S>::LANES));
        buffer.fill(0.0);
        for axis in layout.chunks(classes.len()) {
            for (square, other) in buffer.iter_mut().zip(axis) {
                *square += (axis[row] - other) * (axis[row] - other);
            }
        }
        buffer[rows..].fill(FAR);
        buffer[row] = FAR;
        let Some([nearest, scales, chances]) = picks else {
            let mut least = zero.all(FAR);
            for at in places.clone() {
                least = least.min(F32::load(simd, &buffer[at..]));
            }
            let (least, mut total, mut same) = (-(zero - least).reduce_max(), zero, zero);
            for at in places {
                let weight = (F32::load(simd, &buffer[at..]) - zero.all(least)).exp_negated();
                let step = F32::load(simd, &classes[at..]) - zero.all(classes[row]);
                (total, same) = (total + weight, same + (step * step).if_below(zero.all(0.5), weight, zero));
            }
            return out.copy_from_slice(&[least, 1.0 / total.sum(), same.sum() / total.sum()].map(f64::from));
        };
        for at in places.clone() {
            let (square, step) =
                (F32::load(simd, &buffer[at..]), F32::load(simd, &classes[at..]) - zero.all(classes[row]));
            let same = (step * step).if_below(zero.all(0.5), zero.all(1.0), zero);
            let outward = (square - zero.all(nearest[row])).exp_negated() * zero.all(scales[row]);
            let inward =
                (square - F32::load(simd, &nearest[at..])).exp_negated() * F32::load(simd, &scales[at..]);
            let force =
                outward * (same - zero.all(chances[row])) + inward * (same - F32::load(simd, &chances[at..]));
            force.store(&mut buffer[at..]);
        }
        for (out, axis) in out.iter_mut().zip(layout.chunks(classes.len())) {
            let mut sum = zero;
            for at in places.clone() {
                sum = sum.plus_product(
                    F32::load(simd, &buffer[at..]),
                    zero.all(axis[row]) - F32::load(simd, &axis[at..]),
                );
            }
            *out = 2.0 * f64::from(sum.sum());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_width_gives_the_plain_objective_and_its_slopes() {
        let (n, map) = (11, Mat::from_fn(11, 2, |row, axis| ((row * row * (axis + 2)) as f64).sin()));
        let classes = Vec::from_iter((0..GROUP).map(|row| if row < n { (row % 3) as f32 } else { -1.0 }));
        let plain = |map: &Mat<f64>| {
            let weight =
                |i: usize, j: usize| f64::from(i != j) * (-(map.row(i) - map.row(j)).squared_norm_l2()).exp();
            let sum = |i: usize, step| (i % step..n).step_by(step).map(|j| weight(i, j)).sum::<f64>();
            1.0 - (0..n).map(|i| sum(i, 3) / sum(i, 1)).sum::<f64>() / n as f64
        };
        crate::numeric::simd::on_each_width(|| {
            let (missed, slopes) = objective(&map, &classes, &Run::new().threads(1));
            assert!((missed - plain(&map)).abs() < 1e-6);
            for at in (0..2 * n).map(|at| (at / 2, at % 2)) {
                let mut moved = map.clone();
                moved[at] += 1e-7;
                assert!((slopes[at] - (plain(&moved) - plain(&map)) / 1e-7).abs() < 1e-5);
            }
        });
    }
}
