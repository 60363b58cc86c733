//! What several methods share: the choice of neighbours, kernel matrices and the start of a descent.

use crate::error::{Because, Result, ensure};
use crate::numeric::stats::median;
use crate::prepare::mean_squares;
use crate::space::Space;
use crate::{Matrix, Run};
use rand::RngExt;
use rand_distr::StandardNormal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::num::NonZeroUsize;

const DEFAULT_NEIGHBORS: usize = 12;

/// A number of neighbours, or the default for the data's size.
#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
pub(super) struct Neighbors(Option<NonZeroUsize>);

impl Neighbors {
    pub fn resolve(self, space: &Space) -> Result<usize> {
        let most = space.len() - 1;
        let count = self.0.map_or(DEFAULT_NEIGHBORS.min(most), usize::from);
        ensure!(
            count <= most,
            "n_neighbors must be from 1 to {most} for {} distinct rows, not {count}",
            most + 1
        );
        Ok(count)
    }

    /// The bytes of a graph, of a sparse factor of it, and of a basis for `dims` eigenvectors.
    pub fn sparse_memory(self, space: &Space, dims: usize) -> f64 {
        let (n, k) = (space.len() as f64, self.resolve(space).unwrap_or(1) as f64);
        // In many dimensions the factor fills in to about a quarter of the whole matrix.
        n * (3.0 * n + 48.0 * k * k + 64.0 * (dims as f64 + 30.0))
    }
}

/// The paper's setting for every graph method.
pub(super) fn seven_neighbors(space: &Space) -> String {
    format!(":n_neighbors={}", 7.min(space.distinct().len() - 1))
}

/// Refuses more dimensions than a linear map of the columns can have.
pub(super) fn check_linear(space: &Space, dims: usize) -> Result<()> {
    let width = space.coordinates()?.columns();
    ensure!(dims <= width, "a linear map of {width} columns has at most {width} dimensions, not {dims}");
    Ok(())
}

/// `kernel` of each distance.
pub(super) fn kernel_matrix(distances: &Matrix, run: &Run, kernel: impl Fn(f64) -> f64 + Sync) -> Matrix {
    let n = distances.rows();
    let mut matrix = Matrix::zeros(n, n);
    run.cores.map(matrix.values_mut().chunks_mut(n).enumerate(), |(row, out)| {
        out.iter_mut().zip(distances.row(row)).for_each(|(out, &distance)| *out = kernel(distance));
    });
    matrix
}

/// A warning if a Gaussian kernel, which is 1 at distance 0, tells next to nothing about the data.
pub(super) fn degenerate_kernel(distances: &Matrix, kernel: impl Fn(f64) -> f64) -> Option<String> {
    let nearest = |row: usize| {
        distances.row(row).iter().copied().filter(|&distance| distance > 0.0).fold(f64::INFINITY, f64::min)
    };
    let isolated = (0..distances.rows()).filter(|&row| kernel(nearest(row)) < 1e-3).count();
    if 2 * isolated > distances.rows() {
        return Some("the kernel is nearly the identity, so the map means little; raise sigma".into());
    }
    (kernel(distances.max_abs()) > 0.99)
        .then(|| "the kernel is nearly constant, so the map is close to PCA's; lower sigma".into())
}

/// The principal coordinates, from which a descent starts. Repeats after the first are shaken.
pub(super) fn start(space: &Space, dims: usize, run: &Run) -> Result<Matrix> {
    let mut map = space.principal_coordinates(dims, run)?;
    ensure!(map.columns() > 0, "the rows are too close together to give a starting map");
    if run.repeat > 0 {
        let sizes: Vec<f64> = mean_squares(&map).iter().map(|square| 0.1 * square.sqrt()).collect();
        shake(&mut map, &sizes, run);
    }
    Ok(map)
}

/// Adds seeded normal noise, with a standard deviation for each axis.
pub(super) fn shake(map: &mut Matrix, sizes: &[f64], run: &Run) {
    let mut rng = run.fit_rng();
    for (value, size) in map.values_mut().iter_mut().zip(sizes.iter().cycle()) {
        *value += size * rng.sample::<f64, _>(StandardNormal);
    }
}

/// The map with the standard deviation of its first axis set to 1.
pub(super) fn resized(mut map: Matrix) -> Matrix {
    map.scale(1.0 / mean_squares(&map)[0].sqrt());
    map
}

/// The median distance from a point to its twelfth neighbour, or to its last if it has fewer.
pub(super) fn usual_reach(space: &Space, run: &Run) -> Result<f64> {
    let k = DEFAULT_NEIGHBORS.min(space.len() - 1);
    let neighbors = space.neighbors(k, run)?;
    let mut reaches: Vec<f64> = (0..space.len()).map(|row| neighbors.of(row)[k - 1].distance).collect();
    median(&mut reaches).because("there are no rows")
}
