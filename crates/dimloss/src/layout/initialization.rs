//! The initial layouts from which descents start.

use crate::error::{Result, ensure};
use crate::exec::random::Stream;
use crate::numeric::linalg::dot;
use crate::numeric::stats::median;
use crate::space::Space;
use crate::space::landmark_scaling::{EXACT_START_UP_TO, landmark_count};
use crate::space::principal::classical_scaling;
use crate::space::size::FitSize;
use crate::{Matrix, Run};
use rand::RngExt;
use rand_distr::StandardNormal;

/// The noise on an initial layout of unit size. It parts coinciding points, and fills the axes that the
/// data lacks.
const JITTER: f64 = 1e-3;

/// The space's own start or else its principal coordinates, perturbed in every repeat but the first.
pub fn pca(space: &Space, dims: usize, run: &Run) -> Result<Matrix> {
    perturb_repeat(space.start().cloned().map_or_else(|| space.principal_coordinates(dims, run), Ok)?, run)
}

/// Like [`pca`], for a method that holds no n × n matrix. A large table without coordinates gets those of
/// landmark MDS, and a note that says so.
pub fn scalable_pca(space: &Space, dims: usize, run: &Run) -> Result<(Matrix, Option<String>)> {
    if space.start().is_some() || !FitSize::of(space, dims).starts_from_landmarks() {
        return Ok((pca(space, dims, run)?, None));
    }
    let count = landmark_count(space.len(), dims);
    let note = format!(
        "past {EXACT_START_UP_TO} rows, the start is classical scaling on {count} landmarks; all rows are fitted"
    );
    Ok((perturb_repeat(space.landmark_coordinates(dims, run)?, run)?, Some(note)))
}

/// Like [`pca`], with classical MDS of other `distances` between the rows, such as path lengths.
pub fn classical_mds(space: &Space, distances: &Matrix, dims: usize, run: &Run) -> Result<Matrix> {
    perturb_repeat(space.start().cloned().map_or_else(|| classical_scaling(distances, dims, run), Ok)?, run)
}

/// Adds noise to an initial layout in every repeat but the first, so that the repeats differ.
pub fn perturb_repeat(mut map: Matrix, run: &Run) -> Result<Matrix> {
    ensure!(map.columns() > 0, "the rows are too close together to give a starting map");
    if run.repeat > 0 {
        let sizes: Vec<f64> = map.mean_squares().iter().map(|square| 0.1 * square.sqrt()).collect();
        jitter(&mut map, &sizes, run);
    }
    Ok(map)
}

/// The map scaled so that its first axis has a standard deviation of 1, padded to `dims` axes and
/// jittered.
pub fn rescale(mut map: Matrix, dims: usize, run: &Run) -> Matrix {
    let squares = map.mean_squares();
    // A start that the user gave may be flat along its first axis.
    let first =
        if squares[0] > 1e-12 * squares.iter().sum::<f64>() { squares[0] } else { squares.iter().sum() };
    map.scale(1.0 / first.sqrt());
    let mut map = map.with_width(dims);
    jitter(&mut map, &[JITTER], run);
    map
}

/// Clamps the coordinates to ten median radii. Under a Gaussian kernel, far outliers would flatten all the
/// rest.
pub fn clip_outliers(map: Matrix) -> Matrix {
    let mut map = map.about_median();
    let mut radii: Vec<f64> = (0..map.rows()).map(|row| dot(map.row(row), map.row(row)).sqrt()).collect();
    if let Some(usual) = median(&mut radii).filter(|&radius| radius > 0.0) {
        map.update(|_, value| value.clamp(-10.0 * usual, 10.0 * usual));
    }
    map
}

/// Adds seeded normal noise, with a standard deviation for each axis in turn.
pub fn jitter(map: &mut Matrix, sizes: &[f64], run: &Run) {
    let mut rng = run.rng(Stream::Fit);
    for (value, size) in map.values_mut().iter_mut().zip(sizes.iter().cycle()) {
        *value += size * rng.sample::<f64, _>(StandardNormal);
    }
}
