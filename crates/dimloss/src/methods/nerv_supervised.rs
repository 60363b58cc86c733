//! NeRV on the learning metric, in which a step is as long as it changes the classes' probabilities.
//!
//! The probabilities come from Gaussian kernels on some labelled rows. Venna et al. take the Fisher information at a
//! few points of the straight line between two rows. Here each piece of the line has the length of the chord between
//! the probabilities at its ends, which is the same in the limit, and cannot step over a sharp boundary.

use super::Fit;
use super::common::classes::check_classes;
use super::common::stress::mean_over_pairs;
use super::info::{Method, MethodInfo};
use super::sne::{NERV, Nerv};
use crate::error::{Result, ensure};
use crate::exec::random::Stream;
use crate::numeric::exponential::exp;
use crate::numeric::simd::vectorised;
use crate::numeric::stats::{argmax, median};
use crate::space::Labels;
use crate::space::Space;
use crate::space::size::{DENSE_BYTES_PER_PAIR, F64_BYTES, FitSize};
use crate::{Matrix, Run};
use rand::seq::SliceRandom;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const INFO: MethodInfo = MethodInfo {
    id: "nerv_supervised",
    summary: "NeRV on a distance that grows where the classes change, and little elsewhere.",
    source: "Venna, Peltonen, Nybo, Aidos & Kaski 2010",
    preserves: "neighbourhoods in the learning metric",
    supervised: true,
    new_rows: super::info::BY_INTERPOLATION,
    limits: "Needs labels, of up to 200 classes. Up to n − 1 dimensions.",
    time: |n, d| n * n * (900.0 + 100.0 * d),
    ranges: NERV.ranges,
    ..MethodInfo::descent::<SupervisedNerv>()
};

const MAX_KERNELS: usize = 200;
/// The pieces of the line between two rows.
const PIECES: usize = 4;
/// The mean of the data's own distances is added at this length. That of two sure, different classes is 2√2.
const PLAIN_LENGTH: f64 = 1.0;
/// No kernel's weight falls below e to this power, so that a product of two never vanishes.
const LEAST_EXPONENT: f64 = -250.0;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct SupervisedNerv {
    #[serde(flatten)]
    nerv: Nerv,
}

impl Method for SupervisedNerv {
    fn check(&self, space: &Space, dims: usize) -> Result<()> {
        let classes = check_classes(space)?;
        ensure!(classes <= MAX_KERNELS, "it takes up to {MAX_KERNELS} classes, and there are {classes}");
        self.nerv.check(space, dims)
    }

    fn memory(&self, size: FitSize) -> f64 {
        size.per_pair(DENSE_BYTES_PER_PAIR + 2.0 * F64_BYTES)
            + F64_BYTES * size.rows * ((PIECES + 6) * MAX_KERNELS) as f64
    }

    fn fit(&self, space: &Space, dims: usize, run: &Run) -> Result<Fit> {
        let learnt = learning_metric(&*space.distances(run)?, space.labels()?, run);
        // A new row has no learnt distances to the fitted ones.
        Ok(self.nerv.fit(&space.with_distances(learnt), dims, run)?.with_extension(Default::default()))
    }
}

/// The row on which a Gaussian kernel sits.
struct Centre {
    row: usize,
    class: usize,
    /// How many rows of its class it stands for.
    weight: f64,
}

/// Up to [`MAX_KERNELS`] labelled rows, shared evenly between the classes and in their order.
fn centres(labels: &Labels, run: &Run) -> Vec<Centre> {
    let mut members = vec![Vec::new(); labels.sizes.len()];
    labels
        .of
        .iter()
        .enumerate()
        .for_each(|(row, class)| class.iter().for_each(|&class| members[class].push(row)));
    let (each, mut rng, mut centres) = (MAX_KERNELS / members.len(), run.rng(Stream::Sample), Vec::new());
    for (class, mut rows) in members.into_iter().enumerate() {
        rows.shuffle(&mut rng);
        let weight = rows.len() as f64 / rows.len().min(each) as f64;
        centres.extend(rows.into_iter().take(each).map(|row| Centre { row, class, weight }));
    }
    centres
}

/// The kernels' width under which the labelled rows' classes are likeliest, each row being left out of its own.
fn likeliest_width(distances: &Matrix, labels: &Labels, centres: &[Centre], run: &Run) -> f64 {
    let others = |row: usize| centres.iter().filter(move |centre| centre.row != row);
    let nearest = Vec::from_iter(
        (0..distances.rows())
            .map(|row| others(row).map(|centre| distances[(row, centre.row)]).fold(f64::MAX, f64::min)),
    );
    let unit = median(&mut nearest.clone()).unwrap_or(1.0).max(1e-100);
    let widths = [0.18, 0.25, 0.35, 0.5, 0.7, 1.0, 1.4, 2.0, 4.0].map(|factor| factor * unit);
    let likelihoods = run.cores.map(widths, |width| {
        let of_row = |(row, class): (usize, &Option<usize>)| {
            let (class, mut own, mut all) = ((*class)?, 0.0, 0.0);
            for centre in others(row) {
                let weight = centre.weight
                    * exp(0.5
                        * ((nearest[row] / width).powi(2) - (distances[(row, centre.row)] / width).powi(2)));
                (own, all) = (own + weight * f64::from(centre.class == class), all + weight);
            }
            // The floor keeps one stray row from deciding.
            Some((own / all + 1e-3).ln())
        };
        labels.of.iter().enumerate().filter_map(of_row).sum::<f64>()
    });
    widths[argmax(likelihoods).unwrap_or(0)]
}

fn learning_metric(distances: &Matrix, labels: &Labels, run: &Run) -> Matrix {
    let (n, classes, centres) = (distances.rows(), labels.sizes.len(), centres(labels, run));
    let width = likeliest_width(distances, labels, &centres, run);
    let squares =
        Matrix::from_fn(centres.len(), n, |at, row| (distances[(centres[at].row, row)] / width).powi(2));
    let least = Vec::from_iter(squares.ranges().iter().map(|range| range.0));
    // At the share t of the way from row i to row j, a kernel's weight is in proportion to its weight at i to the
    // power 1 − t, times that at j to the power t. These are the weights to each power.
    let powers = Vec::from_iter((0..=PIECES).map(|piece| {
        let mut power = squares.clone();
        power.update(|row, square| {
            exp((0.5 * (least[row] - square) * piece as f64 / PIECES as f64).max(LEAST_EXPONENT))
        });
        power
    }));
    let plain = PLAIN_LENGTH / mean_over_pairs(distances, |distance| distance);
    let buffers = || (Matrix::zeros(classes, n), Matrix::zeros(classes, n), vec![0.0; n], vec![0.0; n]);
    run.begin("learning a metric", n);
    let lower = Matrix::by_rows(n, n, run, buffers, |(roots, earlier, totals, steps), i, out| {
        vectorised(
            #[inline(always)]
            || {
                for piece in 0..=PIECES {
                    (0..classes).for_each(|class| roots.row_mut(class)[..i].fill(0.0));
                    for (at, centre) in centres.iter().enumerate() {
                        let own = centre.weight * powers[PIECES - piece][(at, i)];
                        for (sum, other) in
                            roots.row_mut(centre.class)[..i].iter_mut().zip(powers[piece].row(at))
                        {
                            *sum += own * other;
                        }
                    }
                    totals.fill(0.0);
                    steps.fill(0.0);
                    for class in 0..classes {
                        totals[..i].iter_mut().zip(roots.row(class)).for_each(|(total, sum)| *total += sum);
                    }
                    for class in 0..classes {
                        let pairs = roots.row_mut(class)[..i].iter_mut().zip(earlier.row(class));
                        for ((root, before), (step, total)) in pairs.zip(steps.iter_mut().zip(&*totals)) {
                            *root = (*root / total).sqrt();
                            *step += (*root - before) * (*root - before);
                        }
                    }
                    for ((length, step), distance) in
                        out[..i].iter_mut().zip(&*steps).zip(distances.row(i)).filter(|_| piece > 0)
                    {
                        *length += (4.0 * step + (plain * distance / PIECES as f64).powi(2)).sqrt();
                    }
                    std::mem::swap(roots, earlier);
                }
            },
        );
        run.advance(1);
    });
    Matrix::from_fn(n, n, |i, j| lower[(i.max(j), i.min(j))])
}
