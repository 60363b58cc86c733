//! Exact nearest neighbours and ranks, without sorting whole rows.
//!
//! Single-precision distances settle nearly every comparison. The few that fall inside their error bound
//! are made again from exact distances, so no rank is ever wrong.

use super::Space;
use super::distances::{DistanceRows, padded};
use super::f32_distances::{ErrorBound, F32Distances};
use crate::Run;
use crate::numeric::selection::{CHUNK, Selection};
use crate::numeric::simd::{Aligned, F32, dispatch, vectorised};
use pulp::{Simd, WithSimd};
use std::cell::RefCell;

/// A point and its distance, ordered by distance and then by index.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) struct Neighbor {
    pub distance: f64,
    pub index: usize,
}

/// Gives each point's distances to all the others, in single precision and, on demand, exactly.
pub(crate) enum NeighborScanner<'a> {
    Filtered(&'a Space, F32Distances),
    Exact(&'a Space, DistanceRows<'a>),
}

/// The buffers that one thread lends to a scanner.
#[derive(Default)]
pub(crate) struct ScannerScratch {
    single: Option<Aligned<f32>>,
    exact: Option<Aligned<f64>>,
    selection: RefCell<Selection>,
}

/// One point's distances to all the others.
pub(crate) struct RowDistances<'a> {
    space: &'a Space,
    row: usize,
    /// The distances in single precision. They are NaN for the point itself and for padding, which
    /// then fail every comparison.
    single: &'a [f32],
    exact: Option<&'a [f64]>,
    error_bound: ErrorBound,
    selection: &'a RefCell<Selection>,
}

impl<'a> NeighborScanner<'a> {
    pub fn new(space: &'a Space, run: &Run) -> Self {
        F32Distances::sparse(space, run).or_else(|| F32Distances::new(space, run)).map_or_else(
            || Self::Exact(space, space.distance_rows(run)),
            |single| Self::Filtered(space, single),
        )
    }

    /// The distances from `rows` to the first `count` points. The first call sizes `scratch`, so no later
    /// call may have more rows.
    pub fn views<'s>(
        &'s self,
        count: usize,
        rows: &[usize],
        scratch: &'s mut ScannerScratch,
    ) -> Vec<RowDistances<'s>> {
        let (Self::Filtered(space, _) | Self::Exact(space, _)) = *self;
        let (n, stride) = (space.len(), padded(space.len()));
        let single = scratch.single.get_or_insert_with(|| Aligned::zeros(rows.len() * stride));
        let exact = match self {
            Self::Filtered(_, source) => {
                source.fill(rows, single);
                None
            }
            Self::Exact(_, source) => {
                let exact = scratch.exact.get_or_insert_with(|| Aligned::zeros(rows.len() * stride));
                source.fill(rows, 0, exact);
                single.iter_mut().zip(exact.iter()).for_each(|(single, &exact)| *single = exact as f32);
                Some(&exact[..])
            }
        };
        let selection = &scratch.selection;
        let views = rows.iter().zip(single.chunks_mut(stride)).enumerate().map(|(at, (&row, single))| {
            single[row] = f32::NAN;
            single[n.min(count)..].fill(f32::NAN);
            let error_bound = if let Self::Filtered(_, source) = self {
                source.error_bound(row)
            } else {
                ErrorBound::Rounded
            };
            RowDistances {
                space,
                row,
                single,
                exact: exact.map(|exact| &exact[at * stride..][..n]),
                error_bound,
                selection,
            }
        });
        views.collect()
    }
}

impl RowDistances<'_> {
    /// The given points, with their exact distances.
    pub fn with_exact_distances(&self, points: &[usize]) -> Vec<Neighbor> {
        let distances = match self.exact {
            Some(row) => points.iter().map(|&point| row[point]).collect(),
            None => {
                self.space.prefetch(points);
                self.space.distances_of(points, |&point| (self.row, point))
            }
        };
        points.iter().zip(distances).map(|(&index, distance)| Neighbor { distance, index }).collect()
    }

    /// The `count` nearest other points, in order.
    pub fn nearest(&self, count: usize) -> Vec<Neighbor> {
        // The minima of disjoint groups are distinct points, so the count-th least of them is at least
        // the count-th least value of all.
        let pieces = (4 * count).div_ceil(CHUNK);
        let piece = (self.single.len() / pieces).max(1).next_multiple_of(CHUNK);
        let mut minima: Vec<f32> = self.single.chunks(piece).flat_map(lane_minima).collect();
        let bound = *minima.select_nth_unstable_by_key(count - 1, |value| value.to_bits()).1;
        let mut near = self.selection.borrow_mut();
        near.choose(self.single, self.error_bound.widen(bound));
        let mut found =
            self.with_exact_distances(&near.places().iter().map(|&point| point as usize).collect::<Vec<_>>());
        let order = |a: &Neighbor| (a.distance.to_bits(), a.index);
        found.select_nth_unstable_by_key(count - 1, order);
        found.truncate(count);
        found.sort_unstable_by_key(order);
        found
    }

    /// The ranks of `others` among this point's neighbours, from 1.
    pub fn ranks(&self, others: &[Neighbor]) -> Vec<usize> {
        let Some(farthest) = others.iter().map(|other| other.distance).reduce(f64::max) else {
            return Vec::new();
        };
        let mut candidates = self.selection.borrow_mut();
        candidates.choose(self.single, self.error_bound.band(farthest).1);
        let rank = |other: &Neighbor| {
            let (low, high) = self.error_bound.band(other.distance);
            let [surely, perhaps] = dispatch(CountBelow(candidates.values(), [low, high.next_up()]));
            // An infinite value is below no limit, so a band that reaches that far cannot be counted.
            if perhaps <= surely + 1 && high < f32::MAX {
                return 1 + surely;
            }
            1 + surely
                + self
                    .with_exact_distances(&within(&candidates, low, high))
                    .iter()
                    .filter(|&candidate| candidate < other)
                    .count()
        };
        others.iter().map(rank).collect()
    }
}

/// The chosen points whose `f32` value is from `low` to `high`.
fn within(chosen: &Selection, low: f32, high: f32) -> Vec<usize> {
    let mut found = Vec::new();
    vectorised(
        #[inline(always)]
        || {
            for (values, places) in
                chosen.values().as_chunks::<CHUNK>().0.iter().zip(chosen.places().chunks(CHUNK))
            {
                if values.iter().fold(false, |any, &value| any | ((low <= value) & (value <= high))) {
                    let inside = values.iter().zip(places).filter(|point| (low..=high).contains(point.0));
                    found.extend(inside.map(|point| *point.1 as usize));
                }
            }
        },
    );
    found
}

/// For each offset within a [`CHUNK`], the least value at that offset in any chunk.
fn lane_minima(values: &[f32]) -> [f32; CHUNK] {
    vectorised(
        #[inline(always)]
        || {
            let mut minima = [f32::INFINITY; CHUNK];
            for chunk in values.as_chunks::<CHUNK>().0 {
                for (least, &value) in minima.iter_mut().zip(chunk) {
                    *least = if value < *least { value } else { *least };
                }
            }
            minima
        },
    )
}

/// Counts the values below each of two limits.
struct CountBelow<'a>(&'a [f32], [f32; 2]);

impl WithSimd for CountBelow<'_> {
    type Output = [usize; 2];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> [usize; 2] {
        let (lanes, one, mut totals) = (F32::<S>::LANES, F32::splat(simd, 1.0), [0; 2]);
        // Single precision counts exactly within a piece this long.
        for piece in self.0.chunks(1 << 20) {
            let mut counts = [[one.all(0.0); 2]; 2];
            for vectors in piece.chunks_exact(2 * lanes) {
                for (half, counts) in counts.iter_mut().enumerate() {
                    let values = F32::load(simd, &vectors[half * lanes..]);
                    for (count, limit) in counts.iter_mut().zip(self.1) {
                        *count = values.if_below(one.all(limit), *count + one, *count);
                    }
                }
            }
            for (limit, total) in totals.iter_mut().enumerate() {
                *total += (counts[0][limit] + counts[1][limit]).sum() as usize;
            }
        }
        totals
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Matrix;
    use crate::space::Geometry;

    #[test]
    fn every_width_gives_the_order_of_a_full_sort() {
        let cloud = crate::testing::normal(150, 5, 1);
        let tied = Matrix::from_fn(150, 5, |i, j| (2.0 * cloud[(i, j)]).round());
        let past_single_precision = Matrix::from_fn(150, 5, |i, j| 1e38 * cloud[(i, j)]);
        let wide = crate::testing::normal(150, 130, 2);
        let sparse =
            Space::euclidean(Matrix::from_fn(150, 130, |i, j| (3.0 * (wide[(i, j)] - 1.2)).max(0.0).ceil()));
        assert!(F32Distances::sparse(&sparse, &Run::new()).is_some());
        let spaces =
            [Space::euclidean(tied), sparse, Space::new(past_single_precision, Geometry::Manhattan, None)];
        crate::numeric::simd::on_each_width(|| {
            for space in &spaces {
                let (scanner, mut scratch) =
                    (NeighborScanner::new(space, &Run::new()), ScannerScratch::default());
                let view = scanner.views(150, &[70], &mut scratch).remove(0);
                let others = (0..150).filter(|&index| index != 70);
                let mut sorted: Vec<_> =
                    others.map(|index| Neighbor { distance: space.distance(70, index), index }).collect();
                sorted.sort_by(|a, b| a.partial_cmp(b).unwrap());
                assert!((1..150).all(|count| view.nearest(count) == sorted[..count]));
                assert!(sorted.iter().zip(1..).all(|(&other, rank)| view.ranks(&[other]) == [rank]));
                assert!(view.ranks(&sorted[..60]).into_iter().eq(1..=60));
            }
        });
    }
}
