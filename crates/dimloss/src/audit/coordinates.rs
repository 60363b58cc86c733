//! A few coordinates for the rows of any data, in which a straight axis can be fitted.

use crate::error::Result;
use crate::exec::random::Stream;
use crate::numeric::linalg::{product, to_matrix, view};
use crate::space::principal::{kernel_axes, scaling_kernel};
use crate::space::{Geometry, Space};
use crate::{Matrix, Run};

pub(super) const AXES: usize = 50;
/// A wider table is scaled from its distances to landmarks, which costs less than its principal axes.
pub(super) const NARROW: usize = 200;
pub(super) const LANDMARKS: usize = 400;
/// An axis with less than this share of the first one's variance is rounding.
const LEAST_VARIANCE: f64 = 1e-9;

/// The leading principal coordinates. Where there is no narrow table of columns to take them from, they come
/// from landmark MDS (de Silva & Tenenbaum 2004).
pub(super) fn leading(space: &Space, run: &Run) -> Result<Matrix> {
    match space.points() {
        Some((points, Geometry::Euclidean | Geometry::Manhattan)) if points.columns() <= NARROW => {
            Space::shared(points, Geometry::Euclidean).principal_coordinates(AXES, run)
        }
        _ => from_landmarks(space, run),
    }
}

fn from_landmarks(space: &Space, run: &Run) -> Result<Matrix> {
    let (n, count) = (space.len(), space.len().min(LANDMARKS));
    let landmarks = rand::seq::index::sample(&mut run.rng(Stream::Audit), n, count).into_vec();
    let mut kernel = space.distance_rows(run).table(&landmarks, n, run, scaling_kernel);
    let among = Matrix::from_fn(count, count, |i, j| kernel[(i, landmarks[j])]);
    let mut axes = kernel_axes(among, AXES.min(count - 1), run)?;
    axes.spectrum.keep_above(LEAST_VARIANCE * axes.spectrum.values.first().unwrap_or(&0.0));
    for (landmark, mean) in axes.row_means.iter().enumerate() {
        kernel.row_mut(landmark).iter_mut().for_each(|value| *value -= mean);
    }
    let weights = axes.spectrum.scaled(|variance| variance.sqrt().recip());
    Ok(to_matrix(product(view(&kernel).transpose(), view(&weights), run).as_ref()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::normal;

    #[test]
    fn coordinates_from_distances_have_those_distances() {
        let (space, run) = (Space::euclidean(normal(30, 4, 1)), Run::new());
        let found = Space::euclidean(from_landmarks(&space, &run).unwrap());
        assert_eq!(found.width(), Some(4));
        assert!((1..30).all(|row| (found.distance(0, row) - space.distance(0, row)).abs() < 1e-9));
    }
}
