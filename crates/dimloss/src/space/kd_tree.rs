//! Finds the nearest points in a map of up to three dimensions, by a k-d tree (Friedman, Bentley & Finkel 1977).

use super::exact_search::Neighbor;
use crate::Matrix;

pub(crate) const MAX_DIMS: usize = 3;
const LEAF: usize = 16;

#[derive(Clone, Copy)]
struct Point {
    place: [f32; MAX_DIMS],
    row: u32,
}

/// Some rows of a map, in single precision. The middle point of each range parts it, on the axis that `axes` has there.
pub(crate) struct KdTree {
    points: Vec<Point>,
    axes: Vec<u8>,
}

/// The nearest that a search has met, in order. Each is the bits of its squared distance, and then its row.
struct Nearest {
    of: Point,
    keys: Vec<u64>,
}

impl Point {
    fn new(map: &Matrix, row: usize) -> Self {
        let place = std::array::from_fn(|axis| map.row(row).get(axis).map_or(0.0, |&value| value as f32));
        Self { place, row: row as u32 }
    }
}

impl Nearest {
    fn meet(&mut self, other: &Point) {
        let square: f32 = self.of.place.iter().zip(other.place).map(|(a, b)| (a - b) * (a - b)).sum();
        let key = u64::from(square.to_bits()) << 32 | u64::from(other.row);
        let mut at = self.keys.len() - 1;
        if key < self.keys[at] && other.row != self.of.row {
            while at > 0 && key < self.keys[at - 1] {
                self.keys[at] = self.keys[at - 1];
                at -= 1;
            }
            self.keys[at] = key;
        }
    }

    fn reaches(&self, gap: f32) -> bool {
        u64::from((gap * gap).to_bits()) << 32 <= self.keys[self.keys.len() - 1]
    }
}

impl KdTree {
    pub fn new(map: &Matrix, rows: &[usize]) -> Self {
        let mut points: Vec<Point> = rows.iter().map(|&row| Point::new(map, row)).collect();
        let mut axes = vec![0; rows.len()];
        Self::build(&mut points, &mut axes);
        Self { points, axes }
    }

    fn build(points: &mut [Point], axes: &mut [u8]) {
        if points.len() <= LEAF {
            return;
        }
        let width = |axis: usize| {
            let places = points.iter().map(|point| point.place[axis]);
            places.clone().fold(f32::MIN, f32::max) - places.fold(f32::MAX, f32::min)
        };
        let widths: [f32; MAX_DIMS] = std::array::from_fn(width);
        let axis = (0..MAX_DIMS).max_by(|&a, &b| widths[a].total_cmp(&widths[b])).unwrap_or(0);
        let middle = points.len() / 2;
        let (below, _, above) =
            points.select_nth_unstable_by(middle, |a, b| a.place[axis].total_cmp(&b.place[axis]));
        axes[middle] = axis as u8;
        Self::build(below, &mut axes[..middle]);
        Self::build(above, &mut axes[middle + 1..]);
    }

    /// The `count` nearest others of a `row` of the `map`, in order. The tree must have that many others.
    pub fn nearest(&self, map: &Matrix, row: usize, count: usize) -> Vec<Neighbor> {
        let mut nearest = Nearest { of: Point::new(map, row), keys: vec![u64::MAX; count] };
        Self::search(&self.points, &self.axes, &mut nearest);
        let neighbor = |key: u64| Neighbor {
            distance: f32::from_bits((key >> 32) as u32).sqrt().into(),
            index: key as u32 as usize,
        };
        nearest.keys.into_iter().map(neighbor).collect()
    }

    fn search(points: &[Point], axes: &[u8], nearest: &mut Nearest) {
        if points.len() <= LEAF {
            return points.iter().for_each(|point| nearest.meet(point));
        }
        let middle = points.len() / 2;
        let axis = usize::from(axes[middle]);
        let gap = nearest.of.place[axis] - points[middle].place[axis];
        let (below, above) = (0..middle, middle + 1..points.len());
        let (near, far) = if gap < 0.0 { (below, above) } else { (above, below) };
        Self::search(&points[near.clone()], &axes[near], nearest);
        if nearest.reaches(gap) {
            nearest.meet(&points[middle]);
            Self::search(&points[far.clone()], &axes[far], nearest);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::linalg::squared_distance;
    use crate::testing::normal;

    #[test]
    fn the_nearest_are_those_of_a_plain_sort_even_among_ties() {
        for dims in 1..=MAX_DIMS {
            let mut map = normal(600, dims, dims as u64);
            map.update(|_, value| (8.0 * value).round());
            let rows = Vec::from_iter((0..600).step_by(2));
            let tree = KdTree::new(&map, &rows);
            for (&row, count) in rows.iter().zip([1, 20, 299].into_iter().cycle()) {
                let mut others: Vec<usize> = rows.iter().copied().filter(|&other| other != row).collect();
                others.sort_by_key(|&other| squared_distance(map.row(row), map.row(other)).to_bits());
                let found = tree.nearest(&map, row, count);
                assert_eq!(Vec::from_iter(found.iter().map(|near| near.index)), others[..count]);
            }
        }
    }
}
