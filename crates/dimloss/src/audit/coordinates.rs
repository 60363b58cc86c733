//! A few coordinates for the rows of any data, in which a straight axis can be fitted.

use crate::error::Result;
use crate::space::principal::PrincipalAxes;
use crate::space::size::TableSize;
use crate::space::{Geometry, Space, landmark_scaling};
use crate::{Matrix, Run};

pub(super) const AXES: usize = 50;
/// A wider table is scaled from its distances to landmarks, which costs less than its principal axes.
const NARROW: usize = 200;

pub(super) struct Coordinates {
    pub values: Matrix,
    /// Whether they are linear in the data. If not, their small axes are ripples: classical scaling bends the rows
    /// to fit distances that are not Euclidean.
    pub are_linear: bool,
}

fn has_plain_columns(table: TableSize) -> bool {
    matches!(table.geometry, Geometry::Euclidean | Geometry::Manhattan) && table.columns <= NARROW
}

/// The leading principal coordinates, of the columns or else of the distances.
pub(super) fn leading(space: &Space, run: &Run) -> Result<Coordinates> {
    let are_plain = has_plain_columns(TableSize::of(space));
    let found = match space.points().filter(|_| are_plain) {
        Some((points, _)) => Space::shared(points, Geometry::Euclidean).principal_coordinates(AXES, run)?,
        None => space.landmark_coordinates(AXES.min(space.len() - 1), run)?,
    };
    // A sample of rows that differ can still be all 0 apart.
    let values = if found.columns() == 0 { found.with_width(1) } else { found };
    Ok(Coordinates { values, are_linear: are_plain || space.is_euclidean() })
}

/// The most bytes that [`leading`] holds.
pub(super) fn memory(table: TableSize) -> f64 {
    if has_plain_columns(table) {
        PrincipalAxes::memory(table.rows as f64, table.width())
    } else {
        landmark_scaling::memory(table.rows as f64, table.width(), AXES as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::normal;

    #[test]
    fn coordinates_from_given_distances_have_those_distances() {
        let (space, run) = (Space::euclidean(normal(30, 4, 1)), Run::new());
        let given =
            Space::new(Matrix::from_fn(30, 30, |i, j| space.distance(i, j)), Geometry::Precomputed, None);
        let found = Space::euclidean(leading(&given, &run).unwrap().values);
        assert_eq!(found.width(), Some(4));
        assert!((1..30).all(|row| (found.distance(0, row) - space.distance(0, row)).abs() < 1e-9));
    }
}
