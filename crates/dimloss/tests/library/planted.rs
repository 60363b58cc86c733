//! Tables whose signal is known, because it was put there.

use crate::support::{changed, normal};
use dimloss::Matrix;
use rand::{RngExt, SeedableRng};

pub fn uniform(rows: usize, columns: usize, seed: u64) -> Matrix {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream(1);
    Matrix::from_fn(rows, columns, |_, _| rng.random())
}

/// Each column in a unit of its own, from 0.01 to 100.
pub fn in_mixed_units(values: &Matrix, seed: u64) -> Matrix {
    let powers = uniform(1, values.columns(), seed);
    changed(values, |_, column, value| value * 10f64.powf(4.0 * powers[(0, column)] - 2.0))
}

/// The `factors` mixed at random into this many `columns`, with noise of this `deviation`.
pub fn mixed_into(factors: &Matrix, columns: usize, deviation: f64, seed: u64) -> Matrix {
    let loadings = normal(factors.columns(), columns, seed + 1000);
    changed(&normal(factors.rows(), columns, seed + 2000), |row, column, noise| {
        deviation * noise
            + (0..factors.columns()).map(|at| factors[(row, at)] * loadings[(at, column)]).sum::<f64>()
    })
}

/// Eight clusters at the corners of a cube in the first three columns of noise.
pub fn cube_of_clusters(rows: usize, columns: usize, gap: f64, seed: u64) -> Matrix {
    let corner = uniform(rows, 3, seed);
    changed(&normal(rows, columns, seed), |row, column, noise| {
        noise + if column < 3 { gap * corner[(row, column)].round() } else { 0.0 }
    })
}

pub fn swiss_roll(rows: usize, seed: u64) -> Matrix {
    let drawn = uniform(rows, 2, seed);
    Matrix::from_fn(rows, 3, |row, column| {
        let turn = 1.5 * std::f64::consts::PI * (1.0 + 2.0 * drawn[(row, 0)]);
        [turn * turn.cos(), 21.0 * drawn[(row, 1)], turn * turn.sin()][column]
    })
}
