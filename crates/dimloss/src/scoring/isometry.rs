//! Recognises a map that keeps every distance to rounding, up to a scale.
//!
//! Rounding breaks such a map's ties at random, and the ranks would count that as a loss. It is given the
//! data's ranks instead. Any other map is ranked by its own distances, so that ties never favour it.

use crate::Run;
use crate::error::Result;
use crate::measures::engine::distance_rows::each_row;
use crate::numeric::linalg::dot;
use crate::numeric::stats::median;
use crate::space::Space;
use crate::space::cache::CacheKey;

const ROW_DISTANCES: CacheKey<Vec<f64>> = CacheKey::new();

/// The relative error of coordinates that were saved with six digits, doubled.
const SAVED_PRECISION: f64 = 1e-5;
/// The relative error of coordinates that were computed in double precision, with room for a solver's.
const COMPUTED_PRECISION: f64 = 1e-10;
/// However large its coordinates are, a map may not change a distance by more than this share.
const MAX_RELATIVE_ERROR: f64 = 1e-3;

/// Whether `map` keeps the distances from each of `rows` to each of the first `among` points.
pub(super) fn is_isometric(
    data: &Space,
    map: &Space,
    rows: &[usize],
    among: usize,
    run: &Run,
) -> Result<bool> {
    // One row gives the scale, and is enough to turn down nearly every map.
    let (first, points) = (rows[0], Vec::from_iter(0..among));
    let from_first = |space: &Space| space.distances_of(&points, |&other| (first, other));
    let bytes = size_of::<f64>() * among;
    let in_data = data.cached((ROW_DISTANCES, (first, among)), bytes, run, || Ok(from_first(data)))?;
    let in_map = from_first(map);
    let scale = dot(&in_data, &in_data) / dot(&in_data, &in_map);
    if !scale.is_finite() {
        return Ok(false);
    }
    let mut sizes: Vec<f64> = points.iter().map(|&row| length(map, row)).collect();
    let typical_size = median(&mut sizes).unwrap_or(0.0);
    let mut tolerance = Tolerance { data, map, scale, typical_size, precision: SAVED_PRECISION };
    if !tolerance.allows(first, &in_data, &in_map) {
        return Ok(false);
    }
    // Without ties, six digits cost a map next to nothing, and that little is a true loss.
    if !data.has_ties() && !map.has_ties() {
        tolerance.precision = COMPUTED_PRECISION;
        if !tolerance.allows(first, &in_data, &in_map) {
            return Ok(false);
        }
    }
    let allows = |row, data: &[f64], map: &[f64]| tolerance.allows(row, &data[..among], &map[..among]);
    Ok(!each_row(data, map, rows, run, "comparing distances", allows)?.contains(&false))
}

fn length(map: &Space, row: usize) -> f64 {
    dot(map.values().row(row), map.values().row(row)).sqrt()
}

/// How far rounding may have moved a map's distances.
struct Tolerance<'a> {
    data: &'a Space,
    map: &'a Space,
    /// Turns a distance in the map into one in the data.
    scale: f64,
    /// The median distance of the map's points from its origin.
    typical_size: f64,
    /// The relative error of the map's coordinates.
    precision: f64,
}

impl Tolerance<'_> {
    /// Whether the distances from `row` in the map differ from those in the data only by rounding.
    fn allows(&self, row: usize, in_data: &[f64], in_map: &[f64]) -> bool {
        let (rounding, size) =
            (self.data.rounding_at(row), self.scale * (length(self.map, row) + self.typical_size));
        // The distance to a copy is 0, so its error is judged against the nearest row that is no copy.
        let nearest =
            in_data.iter().copied().filter(|&distance| distance > rounding).fold(f64::MAX, f64::min);
        in_data.iter().zip(in_map).all(|(&data, &map)| {
            let allowed = (self.precision * (size + data)).min(MAX_RELATIVE_ERROR * data.max(nearest));
            (self.scale * map - data).abs() <= allowed + rounding
        })
    }
}
