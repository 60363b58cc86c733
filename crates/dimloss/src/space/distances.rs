//! Exact distances from a few rows to all.
//!
//! The exact kernel adds one coordinate after another and never fuses a multiply-add, so every
//! vector width gives the bits of [`Space::distance`], and equal distances stay equal.

use super::dissimilarity::{self, DissimilarityPanels};
use super::panels::{PANEL, panels, strips, sweep_panels};
use super::presence::Presence;
use super::{Geometry, Space};
use crate::numeric::simd::{Aligned, F64, dispatch, vectorised};

use super::cache::CacheKey;
use crate::error::Result;
use crate::{Matrix, Run};
use pulp::{Simd, WithSimd};
use std::ops::Range;
use std::sync::Arc;

pub(crate) use super::panels::{STRIP, padded};

const DISTANCES: CacheKey<Matrix> = CacheKey::new();
const PAIRS: CacheKey<Vec<f64>> = CacheKey::new();

/// Rows whose distances are computed together.
pub(crate) const BLOCK: usize = 16;
/// From this many columns, blocks are longer.
const WIDE: usize = 128;

/// How a pass over the rows is cut up.
pub(crate) struct Blocking {
    /// The rows that a thread takes at once.
    pub block: usize,
    pub threads: usize,
}

/// A source of exact distances.
pub(crate) enum DistanceRows<'a> {
    Stored(Arc<Matrix>),
    /// The number of points, and their [`Space::pair_distances`].
    Pairs(usize, Arc<Vec<f64>>),
    Computed(&'a Space, Box<Panels>),
}

/// A space's points, laid out for the kernel of its distance.
pub(crate) enum Panels {
    Euclidean(Aligned<f64>),
    Manhattan(Aligned<f64>),
    Dissimilarity(DissimilarityPanels),
}

impl DistanceRows<'_> {
    /// Writes each of `rows`' distances to a [`padded`] row of `out`. Those to points before `from`
    /// may be left out.
    pub fn fill(&self, rows: &[usize], from: usize, out: &mut [f64]) {
        match self {
            Self::Stored(matrix) => {
                for (&row, out) in rows.iter().zip(out.chunks_mut(padded(matrix.rows()))) {
                    out[from..matrix.rows()].copy_from_slice(&matrix.row(row)[from..]);
                }
            }
            Self::Pairs(n, pairs) => unfold(*n, pairs, rows, out),
            Self::Computed(space, _) => self.compute(&space.values, rows, None, from, out),
        }
    }

    /// Writes the distances from `rows` of other `points` to this space's. Stored distances write nothing.
    pub fn fill_from(&self, points: &Matrix, rows: &[usize], out: &mut [f64]) {
        self.compute(points, rows, None, 0, out);
    }

    /// Writes each of `rows`' distances to a `span` of whole panels, as a row of `out`. Stored distances
    /// write nothing.
    pub(super) fn fill_part(&self, rows: &[usize], span: Range<usize>, out: &mut [f64]) {
        if let Self::Computed(space, _) = self {
            self.compute(&space.values, rows, Some(span), 0, out);
        }
    }

    /// The matrix of `change(distance)`, from each of `rows` to each of the `first` points.
    pub fn table(
        &self,
        rows: &[usize],
        first: usize,
        run: &Run,
        change: impl Fn(f64) -> f64 + Sync,
    ) -> Matrix {
        let (stride, Blocking { block, threads }) = match self {
            Self::Stored(matrix) => (padded(matrix.rows()), Blocking { block: BLOCK, threads: usize::MAX }),
            Self::Pairs(n, _) => (padded(*n), Blocking { block: BLOCK, threads: usize::MAX }),
            Self::Computed(space, _) => {
                (padded(space.len()), space.blocking(space.block(), size_of::<f64>(), 0, run))
            }
        };
        let mut table = Matrix::zeros(rows.len(), first);
        let blocks = table.values_mut().chunks_mut(block * first).zip(rows.chunks(block));
        let buffer = || Aligned::zeros(block.min(rows.len()) * stride);
        run.cores.map_with(blocks, threads, buffer, |buffer, (out, rows)| {
            self.fill(rows, 0, buffer);
            for (out, distances) in out.chunks_mut(first).zip(buffer.chunks(stride)) {
                vectorised(
                    #[inline(always)]
                    || out.iter_mut().zip(distances).for_each(|(out, &distance)| *out = change(distance)),
                );
            }
        });
        table
    }

    fn compute(
        &self,
        points: &Matrix,
        rows: &[usize],
        span: Option<Range<usize>>,
        from: usize,
        out: &mut [f64],
    ) {
        let Self::Computed(space, panels) = self else { return };
        let span = span.unwrap_or(0..padded(space.len()));
        let cells = span.start * points.columns()..span.end * points.columns();
        match &**panels {
            Panels::Euclidean(all) => {
                dispatch(ExactKernel::<false> { points, panels: &all[cells], rows, from, out })
            }
            Panels::Manhattan(all) => {
                dispatch(ExactKernel::<true> { points, panels: &all[cells], rows, from, out })
            }
            Panels::Dissimilarity(panels) => panels.fill(points, rows, span, from, out),
        }
    }
}

impl Space {
    pub fn distance(&self, i: usize, j: usize) -> f64 {
        let differences = || self.values.row(i).iter().zip(self.values.row(j)).map(|(a, b)| a - b);
        match self.geometry {
            Geometry::Euclidean => differences().fold(0.0, |sum, step| sum + step * step).sqrt(),
            Geometry::Manhattan => differences().fold(0.0, |sum, step| sum + step.abs()),
            Geometry::Precomputed => self.values[(i, j)],
            Geometry::BrayCurtis => dissimilarity::bray_curtis(self.values.row(i), self.values.row(j)),
            Geometry::Jaccard => {
                let cells = self.non_zero();
                dissimilarity::jaccard(cells.shared(i, j).into(), (cells.count(i) + cells.count(j)).into())
            }
            Geometry::Gower => dissimilarity::gower(self.values.row(i), self.values.row(j)),
        }
    }

    fn non_zero(&self) -> &Presence {
        self.non_zero.get_or_init(|| {
            let rows = (0..self.len()).map(|row| self.values.row(row));
            Presence::new(rows, self.values.columns(), dissimilarity::is_non_zero)
        })
    }

    /// The distances of some pairs, with the bits of [`Self::distance`]. Euclidean sums go side by side,
    /// since each alone is a chain of dependent additions.
    pub fn distances_of<T>(&self, items: &[T], pair: impl Fn(&T) -> (usize, usize)) -> Vec<f64> {
        if !self.is_euclidean() {
            return items.iter().map(pair).map(|(i, j)| self.distance(i, j)).collect();
        }
        let (width, mut distances) = (self.values.columns(), Vec::with_capacity(items.len()));
        for items in items.chunks(STRIP) {
            let ends: [[&[f64]; 2]; STRIP] = std::array::from_fn(|at| {
                let (i, j) = pair(&items[at.min(items.len() - 1)]);
                [&self.values.row(i)[..width], &self.values.row(j)[..width]]
            });
            let sums = squared_distances(ends, width);
            distances.extend(sums[..items.len()].iter().map(|sum| sum.sqrt()));
        }
        distances
    }

    /// Loads some rows into the processor's cache, so that the misses overlap.
    pub(super) fn prefetch(&self, rows: &[usize]) {
        let lines = rows.iter().flat_map(|&row| self.values.row(row).iter().step_by(8).take(16));
        std::hint::black_box(lines.fold(0, |bits, value| bits ^ value.to_bits()));
    }

    /// How many rows a block should have. A wide table is slow to read, so each reading serves more rows.
    pub fn block(&self) -> usize {
        if self.width().is_some_and(|width| width >= WIDE) { 4 * BLOCK } else { BLOCK }
    }

    /// Blocks of at most `longest` rows, whose buffers keep to the run's share. For each point, a thread
    /// holds `per_entry` bytes for each row of its block, and `per_point` more. No result depends on this.
    pub fn blocking(&self, longest: usize, per_entry: usize, per_point: usize, run: &Run) -> Blocking {
        let (n, width) = (padded(self.len()), self.width().unwrap_or(0));
        let bytes =
            |block: usize| ((per_entry * block + per_point) * n + size_of::<f64>() * block * width) as f64;
        let mut block = longest;
        // Blocks shrink until two threads fit.
        while block > STRIP && 2.0 * bytes(block) > run.scratch {
            block /= 2;
        }
        Blocking { block, threads: ((run.scratch / bytes(block)) as usize).max(1) }
    }

    /// Distances computed as they are needed.
    pub fn distance_rows(&self, run: &Run) -> DistanceRows<'_> {
        let coordinates = || panels(&self.values, run, |_, value| value);
        let panels = match self.geometry {
            Geometry::Precomputed => return DistanceRows::Stored(self.values.clone()),
            Geometry::Euclidean => Panels::Euclidean(coordinates()),
            Geometry::Manhattan => Panels::Manhattan(coordinates()),
            Geometry::BrayCurtis => {
                Panels::Dissimilarity(DissimilarityPanels::bray_curtis(&self.values, run))
            }
            Geometry::Jaccard => Panels::Dissimilarity(DissimilarityPanels::jaccard(self.non_zero())),
            Geometry::Gower => Panels::Dissimilarity(DissimilarityPanels::gower(&self.values, run)),
        };
        DistanceRows::Computed(self, Box::new(panels))
    }

    /// Distances read from the whole matrix if that is small enough to keep, else computed.
    pub fn cached_distance_rows(&self, run: &Run) -> Result<DistanceRows<'_>> {
        let (n, worth_keeping) = (self.len(), self.is_small(run) && self.width().is_some());
        let kept = worth_keeping
            .then(|| self.cached_if_room((DISTANCES, ()), 8 * n * n, run, || Ok(self.all_distances(run))));
        Ok(kept.transpose()?.flatten().map_or_else(|| self.distance_rows(run), DistanceRows::Stored))
    }

    /// For one of several passes over all the rows: a wide table's pairs are computed once, if the cache has room.
    pub fn reusable_distance_rows(&self, run: &Run) -> Result<DistanceRows<'_>> {
        let n = self.len();
        if self.is_small(run) || !self.is_euclidean() || self.values.columns() < WIDE {
            return self.cached_distance_rows(run);
        }
        let compute = || Ok(self.pair_distances(&self.distance_rows(run), run));
        let kept = self.cached_if_room((PAIRS, ()), size_of::<f64>() * n * n / 2, run, compute)?;
        Ok(kept.map_or_else(|| self.distance_rows(run), |pairs| DistanceRows::Pairs(n, pairs)))
    }

    fn all_distances(&self, run: &Run) -> Matrix {
        let n = self.len();
        self.distance_rows(run).table(&(0..n).collect::<Vec<_>>(), n, run, |distance| distance)
    }

    /// Whether n × n tables of the space are worth keeping. This changes speed, never a result.
    pub fn is_small(&self, run: &Run) -> bool {
        self.len() <= 2048 && (32 * self.len().pow(2)) as u64 <= run.cache
    }

    /// The n × n matrix of distances.
    pub fn distances(&self, run: &Run) -> Result<Arc<Matrix>> {
        let n = self.len();
        if self.geometry == Geometry::Precomputed {
            return Ok(self.values.clone());
        }
        run.afford("the matrix of all distances", 8.0 * (n * n) as f64)?;
        self.cached((DISTANCES, ()), 8 * n * n, run, || Ok(self.all_distances(run)))
    }

    /// The distances of all pairs i < j, row after row.
    pub fn pair_distances(&self, source: &DistanceRows, run: &Run) -> Vec<f64> {
        let n = self.len();
        let mut pairs = vec![0.0; n * (n - 1) / 2];
        let mut rest = &mut pairs[..];
        let rows: Vec<usize> = (0..n).collect();
        let blocks = rows.chunks(BLOCK).map(|rows| {
            let count: usize = rows.iter().map(|row| n - 1 - row).sum();
            (rows, rest.split_off_mut(..count).unwrap_or_default())
        });
        run.cores.map_with(
            blocks,
            usize::MAX,
            || Aligned::zeros(BLOCK * padded(n)),
            |buffer, (rows, mut out)| {
                source.fill(rows, rows[0], buffer);
                for (row, distances) in rows.iter().zip(buffer.chunks(padded(n))) {
                    out.split_off_mut(..n - 1 - row)
                        .unwrap_or_default()
                        .copy_from_slice(&distances[row + 1..n]);
                }
            },
        );
        pairs
    }
}

/// Writes whole `rows` of the symmetric matrix whose upper triangle is `pairs`.
fn unfold(n: usize, pairs: &[f64], rows: &[usize], out: &mut [f64]) {
    let (start, stride) = (|row: usize| row * (2 * n - row - 1) / 2, padded(n));
    for (&row, out) in rows.iter().zip(out.chunks_mut(stride)) {
        out[row] = 0.0;
        out[row + 1..n].copy_from_slice(&pairs[start(row)..start(row + 1)]);
    }
    // One earlier point at a time, since its pairs with a block's rows lie side by side.
    for earlier in 0..rows.iter().copied().max().unwrap_or(0) {
        let own = &pairs[start(earlier)..];
        for (at, &row) in rows.iter().enumerate().filter(|(_, row)| **row > earlier) {
            out[at * stride + earlier] = own[row - earlier - 1];
        }
    }
}

/// The squared distances of four pairs of rows. It is not inlined, so that the eight pointers stay in
/// registers.
#[inline(never)]
fn squared_distances(ends: [[&[f64]; 2]; STRIP], width: usize) -> [f64; STRIP] {
    let [[a, b], [c, d], [e, f], [g, h]] = ends;
    assert!([a, b, c, d, e, f, g, h].iter().all(|row| row.len() == width));
    let mut sums = [0.0; STRIP];
    for column in 0..width {
        let steps =
            [a[column] - b[column], c[column] - d[column], e[column] - f[column], g[column] - h[column]];
        sums.iter_mut().zip(steps).for_each(|(sum, step)| *sum += step * step);
    }
    sums
}

struct ExactKernel<'a, const MANHATTAN: bool> {
    points: &'a Matrix,
    panels: &'a [f64],
    rows: &'a [usize],
    from: usize,
    out: &'a mut [f64],
}

impl<const MANHATTAN: bool> WithSimd for ExactKernel<'_, MANHATTAN> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let width = self.points.columns();
        let strips = strips(self.rows, width, |row, column| self.points[(row, column)]);
        sweep_panels!(
            F64,
            simd,
            strips,
            width,
            self.panels,
            self.from,
            self.rows.len(),
            self.out,
            |sum, own, other| sum
                + if MANHATTAN { (own - other).abs() } else { (own - other) * (own - other) },
            |total, _, _| if MANHATTAN { total } else { total.sqrt() }
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::simd::on_each_width;
    use crate::testing::normal;

    #[test]
    fn rows_from_stored_pairs_are_the_computed_ones() {
        // This budget leaves the cache room for the pairs, but the table is not small for it.
        let (space, run) = (Space::euclidean(normal(71, WIDE, 1)), Run::new().threads(1).memory(200_000));
        let (source, rows) = (space.reusable_distance_rows(&run).unwrap(), [70, 0, 33, 34, 5]);
        assert!(matches!(source, DistanceRows::Pairs(..)));
        let expected = Matrix::from_fn(rows.len(), 71, |at, other| space.distance(rows[at], other));
        assert_eq!(source.table(&rows, 71, &run, |distance| distance), expected);
    }

    #[test]
    fn every_width_gives_the_plain_distance_bit_for_bit() {
        on_each_width(|| {
            for geometry in [Geometry::Euclidean, Geometry::Manhattan] {
                let space = Space::new(normal(71, 13, 1), geometry, None);
                let all = space.distances(&Run::new().threads(1)).unwrap();
                assert_eq!(*all, Matrix::from_fn(71, 71, |i, j| space.distance(i, j)));
            }
        });
    }
}
