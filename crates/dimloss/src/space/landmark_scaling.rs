//! Coordinates for all the rows from their distances to a few: landmark MDS (de Silva & Tenenbaum 2003).

use super::Space;
use super::distances::{BLOCK, padded};
use super::principal::{KernelAxes, kernel_axes, scaling_kernel};
use super::projection::project_row;
use crate::error::Result;
use crate::exec::random::seeded_rng;
use crate::numeric::eigen;
use crate::numeric::simd::Aligned;
use crate::{Matrix, Run};

/// Past this many rows, a method that needs no n × n matrix of its own starts from landmarks.
pub(crate) const EXACT_START_UP_TO: usize = 5000;
const MIN_LANDMARKS: usize = 400;
const LANDMARKS_PER_AXIS: usize = 3;
/// Nyström's formula divides by the eigenvalues, so those under this share of the first are left out.
const MIN_EIGENVALUE: f64 = 1e-6;

/// How many of `rows` are landmarks for `dims` axes.
pub(crate) fn landmark_count(rows: usize, dims: usize) -> usize {
    MIN_LANDMARKS.max(LANDMARKS_PER_AXIS * dims).min(rows)
}

/// The most bytes that [`Space::landmark_coordinates`] holds.
pub(crate) fn memory(rows: f64, columns: f64, dims: f64) -> f64 {
    let count = landmark_count(rows as usize, dims as usize) as f64;
    // The landmarks and their panels, the kernel and its copy, and the map.
    let values = 2.0 * count * (columns + count) + rows * dims;
    size_of::<f64>() as f64 * values + eigen::DENSE_BYTES * count * count
}

impl Space {
    /// Up to `dims` axes of classical scaling on a fixed sample of the rows, with every row placed by
    /// Nyström's formula.
    pub fn landmark_coordinates(&self, dims: usize, run: &Run) -> Result<Matrix> {
        let (n, count) = (self.len(), landmark_count(self.len(), dims));
        let chosen = rand::seq::index::sample(&mut seeded_rng(0, 2), n, count).into_vec();
        let landmarks = self.subset(&chosen);
        let source = landmarks.distance_rows(run);
        let kernel = source.table(&Vec::from_iter(0..count), count, run, scaling_kernel);
        let KernelAxes { mut spectrum, row_means, .. } = kernel_axes(kernel, dims, run)?;
        spectrum.keep_above(MIN_EIGENVALUE * spectrum.values.first().unwrap_or(&0.0));
        let axes = spectrum.scaled(|value| 1.0 / value.sqrt()).transposed();

        let mut map = Matrix::zeros(n, axes.rows());
        let blocks = map.values_mut().chunks_mut((BLOCK * axes.rows()).max(1)).zip((0..).step_by(BLOCK));
        let buffer = || Aligned::zeros(BLOCK * padded(count));
        run.cores.map_with(blocks, usize::MAX, buffer, |buffer, (out, first)| {
            let rows = Vec::from_iter((first..n).take(BLOCK));
            if self.width().is_some() {
                source.fill_from(&self.values, &rows, buffer);
            } else {
                for (&row, out) in rows.iter().zip(buffer.chunks_mut(padded(count))) {
                    out.iter_mut()
                        .zip(&chosen)
                        .for_each(|(out, &landmark)| *out = self.distance(row, landmark));
                }
            }
            for (out, distances) in out.chunks_mut(axes.rows()).zip(buffer.chunks_mut(padded(count))) {
                // Every axis sums to 0 over the landmarks, so the row's own mean need not be subtracted.
                let centred = &mut distances[..count];
                centred
                    .iter_mut()
                    .zip(&row_means)
                    .for_each(|(value, mean)| *value = scaling_kernel(*value) - mean);
                project_row(&axes, centred, out);
            }
        });
        Ok(map)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::space::Geometry;

    #[test]
    fn points_on_a_line_get_their_places_back() {
        let places = crate::testing::normal(500, 1, 1);
        let map = Space::new(places.clone(), Geometry::Manhattan, None)
            .landmark_coordinates(3, &Run::new())
            .unwrap();
        let from_first = |points: &Matrix, row| (points[(row, 0)] - points[(0, 0)]).abs();
        assert_eq!(map.columns(), 1);
        assert!((0..500).all(|row| (from_first(&map, row) - from_first(&places, row)).abs() < 1e-9));
    }
}
