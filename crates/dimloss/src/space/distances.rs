//! Distances from a few rows to all, exact in `f64` and rough in `f32`.
//!
//! The exact kernel adds one coordinate after another and never fuses a multiply-add, so every
//! vector width gives the bits of [`Space::distance`], and equal distances stay equal.

use super::{Geometry, Space};
use crate::numeric::simd::{Aligned, F32, F64, GROUP, dispatch};
use crate::numeric::stats::median;
use crate::{Matrix, Result, Run};
use pulp::{Simd, WithSimd};
use std::sync::Arc;

/// Rows whose distances are computed together.
pub(crate) const BLOCK: usize = 16;
/// Points are stored in panels of this many, coordinate by coordinate.
pub(super) const PANEL: usize = 2 * GROUP;
const STRIP: usize = 4;

/// The length of a row of distances in a buffer.
pub(crate) fn padded(n: usize) -> usize {
    n.next_multiple_of(PANEL)
}

fn panels<T: Copy + Default + Send>(
    points: &Matrix,
    run: &Run,
    convert: impl Fn(usize, f64) -> T + Sync,
) -> Aligned<T> {
    let mut panels = Aligned::zeros(padded(points.rows()) * points.columns());
    run.cores.map(panels.chunks_mut(64 * PANEL * points.columns()).enumerate(), |(chunk, panels)| {
        for (at, row) in (chunk * 64 * PANEL..points.rows()).take(64 * PANEL).enumerate() {
            let panel = &mut panels[at / PANEL * PANEL * points.columns()..];
            for (column, &value) in points.row(row).iter().enumerate() {
                panel[column * PANEL + at % PANEL] = convert(column, value);
            }
        }
    });
    panels
}

/// A source of exact distances.
pub(crate) enum Rows<'a> {
    Stored(Arc<Matrix>),
    Computed(&'a Space, Aligned<f64>),
}

impl Rows<'_> {
    /// Writes each of `rows`' distances to a [`padded`] row of `out`. Those to points before `from`
    /// may be left out.
    pub fn fill(&self, rows: &[usize], from: usize, out: &mut [f64]) {
        match self {
            Self::Stored(matrix) => {
                for (&row, out) in rows.iter().zip(out.chunks_mut(padded(matrix.rows()))) {
                    out[from..matrix.rows()].copy_from_slice(&matrix.row(row)[from..]);
                }
            }
            Self::Computed(space, _) => self.compute(&space.values, rows, from, out),
        }
    }

    /// The same for `rows` of other `points`, if the distances are computed.
    pub fn fill_from(&self, points: &Matrix, rows: &[usize], out: &mut [f64]) {
        self.compute(points, rows, 0, out);
    }

    fn compute(&self, points: &Matrix, rows: &[usize], from: usize, out: &mut [f64]) {
        match self {
            Self::Stored(_) => {}
            Self::Computed(space, panels) if space.is_euclidean() => {
                dispatch(Exact::<false> { points, panels, rows, from, out })
            }
            Self::Computed(_, panels) => dispatch(Exact::<true> { points, panels, rows, from, out }),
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
        }
    }

    /// The Euclidean distances from one point to a few, with the bits of [`Self::distance`]. Sums go
    /// side by side, since each alone is a chain of dependent additions.
    pub fn euclidean_distances(&self, from: usize, points: &[usize]) -> Vec<f64> {
        let (own, mut distances) = (self.values.row(from), Vec::with_capacity(points.len()));
        for points in points.chunks(STRIP) {
            let others: [&[f64]; STRIP] =
                std::array::from_fn(|at| &self.values.row(points[at % points.len()])[..own.len()]);
            let mut sums = [0.0; STRIP];
            for (column, own) in own.iter().enumerate() {
                for (sum, other) in sums.iter_mut().zip(others) {
                    *sum += (own - other[column]) * (own - other[column]);
                }
            }
            distances.extend(sums[..points.len()].iter().map(|sum| sum.sqrt()));
        }
        distances
    }

    /// Distances computed as they are needed.
    pub fn rows(&self, run: &Run) -> Rows<'_> {
        match self.geometry {
            Geometry::Precomputed => Rows::Stored(self.values.clone()),
            _ => Rows::Computed(self, panels(&self.values, run, |_, value| value)),
        }
    }

    /// Distances read from the whole matrix if that is small enough to keep, else computed.
    pub fn kept_rows(&self, run: &Run) -> Result<Rows<'_>> {
        Ok(if self.is_small(run) { Rows::Stored(self.distances(run)?) } else { self.rows(run) })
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
        self.cached(("distances", 0), 8 * n * n, run, || {
            let (source, mut matrix) = (self.rows(run), Matrix::zeros(n, n));
            let blocks = matrix.values_mut().chunks_mut(BLOCK * n).enumerate();
            run.cores.map_with(
                blocks,
                usize::MAX,
                || Aligned::zeros(BLOCK * padded(n)),
                |buffer, (block, out)| {
                    let rows: Vec<usize> = (block * BLOCK..n).take(BLOCK).collect();
                    source.fill(&rows, 0, buffer);
                    out.chunks_mut(n)
                        .zip(buffer.chunks(padded(n)))
                        .for_each(|(out, row)| out.copy_from_slice(&row[..n]));
                },
            );
            Ok(matrix)
        })
    }

    /// The distances of all pairs i < j, row after row.
    pub fn pair_distances(&self, source: &Rows, run: &Run) -> Vec<f64> {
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

/// The rows of a block in strips, coordinate by coordinate; a short strip repeats its last row.
fn strips<T>(rows: &[usize], width: usize, coordinate: impl Fn(usize, usize) -> T) -> Vec<[T; STRIP]> {
    let coordinate = &coordinate;
    let strip =
        |rows: &[usize], column| std::array::from_fn(|at| coordinate(rows[at.min(rows.len() - 1)], column));
    rows.chunks(STRIP).flat_map(|rows| (0..width).map(move |column| strip(rows, column))).collect()
}

/// Runs every strip of a block past every panel, two vectors of points at a time.
macro_rules! sweep_panels {
    ($vector:ident, $simd:ident, $strips:expr, $width:expr, $panels:expr, $from:expr, $rows:expr, $out:expr,
     |$sum:ident, $step:ident| $add:expr, |$total:ident| $finish:expr) => {{
        let (lanes, zero, stride) = ($vector::<S>::LANES, $vector::splat($simd, 0.0), $panels.len() / $width);
        for (index, panel) in $panels.chunks_exact(PANEL * $width).enumerate().skip($from / PANEL) {
            for (strip, own) in $strips.chunks_exact($width).enumerate() {
                for lane in (0..PANEL).step_by(2 * lanes) {
                    let mut sums = [[zero; 2]; STRIP];
                    for (own, others) in own.iter().zip(panel.as_chunks::<PANEL>().0) {
                        let others = &others[lane..][..2 * lanes];
                        let others = [$vector::load($simd, others), $vector::load($simd, &others[lanes..])];
                        for (sums, &own) in sums.iter_mut().zip(own) {
                            for (sum, others) in sums.iter_mut().zip(others) {
                                let ($sum, $step) = (*sum, zero.all(own) - others);
                                *sum = $add;
                            }
                        }
                    }
                    for (at, sums) in sums.into_iter().enumerate() {
                        if strip * STRIP + at < $rows {
                            let out = &mut $out[(strip * STRIP + at) * stride + index * PANEL + lane..]
                                [..2 * lanes];
                            for (half, $total) in sums.into_iter().enumerate() {
                                $finish.store(&mut out[half * lanes..]);
                            }
                        }
                    }
                }
            }
        }
    }};
}

struct Exact<'a, const MANHATTAN: bool> {
    points: &'a Matrix,
    panels: &'a [f64],
    rows: &'a [usize],
    from: usize,
    out: &'a mut [f64],
}

impl<const MANHATTAN: bool> WithSimd for Exact<'_, MANHATTAN> {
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
            |sum, step| sum + if MANHATTAN { step.abs() } else { step * step },
            |total| if MANHATTAN { total } else { total.sqrt() }
        );
    }
}

/// Squared Euclidean distances in single precision, on centred data, with a bound on their error.
pub(crate) struct Rough {
    panels: Aligned<f32>,
    width: usize,
    /// The power of two that brings the coordinates within ±1.
    scale: f64,
}

/// How far the rough values in one row can lie from the exact ones.
#[derive(Clone, Copy)]
pub(crate) enum Slack {
    /// The values are exact distances rounded to `f32`.
    Rounded,
    /// The root of a value is within `absolute + relative·scale·δ` of `scale·δ`.
    Squared { scale: f64, absolute: f64, relative: f64 },
}

impl Slack {
    /// A point whose value is below this range is nearer than `distance`; one above it is farther.
    pub fn band(self, distance: f64) -> (f32, f32) {
        let Self::Squared { scale, absolute, relative } = self else {
            return (distance as f32, distance as f32);
        };
        let (centre, error) = (scale * distance, absolute + relative * scale * distance);
        (((centre - error).max(0.0).powi(2) as f32).next_down(), ((centre + error).powi(2) as f32).next_up())
    }

    /// The greatest value of a point that may be no farther than one whose value is `value`.
    pub fn widen(self, value: f32) -> f32 {
        let Self::Squared { scale, absolute, relative } = self else { return value };
        self.band((f64::from(value).sqrt() + absolute) / (1.0 - relative) / scale).1
    }
}

impl Rough {
    /// `None` where the bound would be useless: no Euclidean coordinates, or millions of them.
    pub fn new(space: &Space, run: &Run) -> Option<Self> {
        let points = space.coordinates().ok().filter(|points| points.columns() <= 1 << 18)?;
        // A median centre keeps one wild row from loosening the bound of all the others.
        let some_rows = (0..points.rows()).step_by(points.rows().div_ceil(63));
        let middle =
            |column| median(&mut some_rows.clone().map(|row| points[(row, column)]).collect::<Vec<_>>());
        let centre: Vec<f64> = (0..points.columns()).map(middle).collect::<Option<_>>()?;
        let ranges = crate::prepare::ranges(points);
        let reach = ranges.iter().fold(1e-100, |reach, (low, high)| (high - low).max(reach));
        let scale = (-reach.log2().ceil()).exp2();
        let panels = panels(points, run, |column, value| ((value - centre[column]) * scale) as f32);
        Some(Self { panels, width: points.columns(), scale })
    }

    fn coordinate(&self, row: usize, column: usize) -> f32 {
        self.panels[(row / PANEL * self.width + column) * PANEL + row % PANEL]
    }

    /// Rounding moves a point by at most u times its norm, and the other end's norm is at most this
    /// one's plus their distance. The sum of D squares then errs by (D + 2)u, and its root by half.
    pub fn slack(&self, row: usize) -> Slack {
        let unit = 1.05 * f64::from(f32::EPSILON) / 2.0;
        let norm =
            (0..self.width).map(|column| f64::from(self.coordinate(row, column)).powi(2)).sum::<f64>().sqrt();
        let underflow = (self.width as f64 * f64::from(f32::MIN_POSITIVE)).sqrt();
        let relative = unit * (self.width as f64 / 2.0 + 3.0);
        Slack::Squared { scale: self.scale, absolute: 2.0 * unit * norm + underflow, relative }
    }

    /// Writes each of `rows`' values to a [`padded`] row of `out`.
    pub fn fill(&self, rows: &[usize], out: &mut [f32]) {
        self.fill_part(rows, 0..self.panels.len() / self.width, out);
    }

    /// The same for only some whole panels of points, which make the rows of `out`.
    pub fn fill_part(&self, rows: &[usize], points: std::ops::Range<usize>, out: &mut [f32]) {
        let panels = &self.panels[points.start * self.width..points.end * self.width];
        dispatch(RoughKernel { rough: self, panels, rows, out });
    }
}

struct RoughKernel<'a> {
    rough: &'a Rough,
    panels: &'a [f32],
    rows: &'a [usize],
    out: &'a mut [f32],
}

impl WithSimd for RoughKernel<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (width, panels) = (self.rough.width, self.panels);
        let strips = strips(self.rows, width, |row, column| self.rough.coordinate(row, column));
        sweep_panels!(
            F32,
            simd,
            strips,
            width,
            panels,
            0,
            self.rows.len(),
            self.out,
            |sum, step| sum.plus_product(step, step),
            |total| total
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::simd::on_each_width;
    use crate::testing::normal;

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

    #[test]
    fn rough_values_lie_in_their_band() {
        let cloud = normal(90, 40, 2);
        // Two tight clusters far apart: the worst case for single precision.
        let space =
            Space::euclidean(Matrix::from_fn(90, 40, |i, j| cloud[(i, j)] + 1e9 + 3e5 * (i % 2) as f64));
        on_each_width(|| {
            let (rough, mut row) = (Rough::new(&space, &Run::new()).unwrap(), vec![0.0; padded(90)]);
            for i in 0..90 {
                rough.fill(&[i], &mut row);
                for (j, value) in row[..90].iter().enumerate() {
                    let (low, high) = rough.slack(i).band(space.distance(i, j));
                    assert!((low..=high).contains(value), "{i} {j}");
                }
            }
        });
    }
}
