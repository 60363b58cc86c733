//! k-means clustering. Distances come from matrix products, so the points should be centred.

use super::linalg::{dot, view};
use super::simd::vectorised;
use crate::{Matrix, Run};
use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, Par};
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use rand_chacha::ChaCha8Rng;

const ROWS_PER_TASK: usize = 128;

/// Calls `visit` with each point's squared distances to the `centres`, and collects the results.
pub fn map_squared_distances<T: Send>(
    points: &Matrix,
    centres: &Matrix,
    run: &Run,
    visit: impl Fn(&mut [f64]) -> T + Sync,
) -> Vec<T> {
    let count = centres.rows();
    let norms: Vec<f64> = (0..count).map(|centre| dot(centres.row(centre), centres.row(centre))).collect();
    let firsts = (0..points.rows()).step_by(ROWS_PER_TASK);
    let tasks = run.cores.map_with(
        firsts,
        usize::MAX,
        || vec![0.0; ROWS_PER_TASK * count],
        |squares, first| {
            let rows = ROWS_PER_TASK.min(points.rows() - first);
            let squares = &mut squares[..rows * count];
            let out = MatMut::from_row_major_slice_mut(squares, rows, count);
            matmul(
                out,
                Accum::Replace,
                view(points).subrows(first, rows),
                view(centres).transpose(),
                -2.0,
                Par::Seq,
            );
            let finish = |(squares, row): (&mut [f64], usize)| {
                let own = dot(points.row(row), points.row(row));
                squares.iter_mut().zip(&norms).for_each(|(square, norm)| *square += own + norm);
                visit(squares)
            };
            squares.chunks_mut(count).zip(first..).map(finish).collect::<Vec<_>>()
        },
    );
    tasks.into_iter().flatten().collect()
}

/// The index of the least value, or of the first of several.
pub fn argmin(values: &[f64]) -> usize {
    let mut best = (0, values[0]);
    for (at, &value) in values.iter().enumerate() {
        if value < best.1 {
            best = (at, value);
        }
    }
    best.0
}

/// The sum and the number of the points in each of `count` clusters.
pub fn cluster_sums(points: &Matrix, assignments: &[usize], count: usize) -> (Matrix, Vec<f64>) {
    let (mut sums, mut sizes) = (Matrix::zeros(count, points.columns()), vec![0.0; count]);
    for (row, &cluster) in assignments.iter().enumerate() {
        sums.row_mut(cluster).iter_mut().zip(points.row(row)).for_each(|(sum, value)| *sum += value);
        sizes[cluster] += 1.0;
    }
    (sums, sizes)
}

/// Lloyd's algorithm for a fixed number of `rounds`, from random rows: the centres, and each point's cluster.
pub fn kmeans(
    points: &Matrix,
    count: usize,
    rounds: usize,
    rng: &mut ChaCha8Rng,
    run: &Run,
) -> (Matrix, Vec<usize>) {
    let mut centres = points.select_rows(&rand::seq::index::sample(rng, points.rows(), count).into_vec());
    let mut assignments = map_squared_distances(points, &centres, run, |squares| argmin(squares));
    for _ in 0..rounds {
        let (sums, sizes) = cluster_sums(points, &assignments, count);
        centres = Matrix::from_fn(count, points.columns(), |centre, at| {
            if sizes[centre] > 0.0 { sums[(centre, at)] / sizes[centre] } else { centres[(centre, at)] }
        });
        assignments = map_squared_distances(points, &centres, run, |squares| argmin(squares));
    }
    (centres, assignments)
}

/// Lloyd's algorithm from the seeds of k-means++, until no point moves: the sum of the squared distances to the
/// centres, and each point's cluster. It suits points of few columns.
pub fn converged_kmeans(points: &Matrix, count: usize, rng: &mut ChaCha8Rng) -> (f64, Vec<usize>) {
    const MAX_ROUNDS: usize = 100;
    let (n, axes) = (points.rows(), points.transposed());
    let (mut least, mut clusters, mut squares) = (vec![f64::MAX; n], vec![0; n], vec![0.0; n]);
    let mut offer = |centre: &[f64], cluster: usize, least: &mut [f64], clusters: &mut [usize]| {
        vectorised(
            #[inline(always)]
            || {
                squares.fill(0.0);
                for (axis, own) in centre.iter().enumerate() {
                    squares
                        .iter_mut()
                        .zip(axes.row(axis))
                        .for_each(|(square, value)| *square += (value - own) * (value - own));
                }
                for ((least, nearest), &square) in least.iter_mut().zip(clusters).zip(&squares) {
                    (*least, *nearest) = if square < *least { (square, cluster) } else { (*least, *nearest) };
                }
            },
        );
    };
    for cluster in 0..count {
        let far = (cluster > 0).then(|| WeightedIndex::new(&least).ok()).flatten();
        let seed = match far {
            Some(far) => rng.sample(far),
            None => rng.random_range(0..n),
        };
        offer(points.row(seed), cluster, &mut least, &mut clusters);
    }
    for _ in 0..MAX_ROUNDS {
        let ((mut centres, sizes), before) = (cluster_sums(points, &clusters, count), clusters.clone());
        least.fill(f64::MAX);
        for cluster in (0..count).filter(|&cluster| sizes[cluster] > 0.0) {
            centres.row_mut(cluster).iter_mut().for_each(|sum| *sum /= sizes[cluster]);
            offer(centres.row(cluster), cluster, &mut least, &mut clusters);
        }
        if clusters == before {
            break;
        }
    }
    (least.iter().sum(), clusters)
}
