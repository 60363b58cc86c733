//! k-means clustering. Distances come from matrix products, so the points should be centred.

use super::linalg::{dot, view};
use crate::{Matrix, Run};
use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, Par};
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
