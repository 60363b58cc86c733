//! Squared Euclidean distances in single precision, on centred data, with a bound on their error.

use super::Space;
use super::panels::{PANEL, STRIP, padded, panels, strips, sweep_panels};
use super::sparse_rows::SparseRows;
use crate::numeric::simd::{Aligned, F32, dispatch};
use crate::numeric::stats::median;
use crate::{Matrix, Run};
use pulp::{Simd, WithSimd};
use std::ops::Range;

/// The unit roundoff of `f32`, with 5% to spare for second-order terms.
const UNIT_ROUNDOFF: f64 = 1.05 * f32::EPSILON as f64 / 2.0;
/// With fewer columns, inner products are no quicker than differences.
const MIN_COLUMNS_FOR_PRODUCTS: usize = 8;
/// The rows on which the precision of inner products is tried.
const PROBES: usize = 8;
/// A table is held sparse if it has this many columns, and at most this share of its cells is off centre.
const MIN_COLUMNS_FOR_SPARSE: usize = 128;
const MAX_SPARSE_SHARE: f64 = 0.15;

pub(crate) struct F32Distances {
    /// The points, unless they are `sparse`.
    panels: Aligned<f32>,
    sparse: Option<Box<SparseRows>>,
    /// The number of points, with the padding.
    len: usize,
    width: usize,
    /// The power of two that brings the coordinates within ±1.
    scale: f64,
    /// The points' squared norms, if values come from inner products. That is half the work of
    /// differences, but errs in proportion to the norms.
    norms: Option<Vec<f32>>,
}

/// How far the `f32` values in one row can lie from the exact ones.
#[derive(Clone, Copy)]
pub(crate) enum ErrorBound {
    /// The values are exact distances rounded to `f32`.
    Rounded,
    /// For an exact distance δ, the value is within `additive` of r², where r is within
    /// `absolute + relative·scale·δ` of `scale·δ`.
    Squared { scale: f64, absolute: f64, relative: f64, additive: f64 },
}

impl ErrorBound {
    /// A point whose value is below this range is nearer than `distance`; one above it is farther.
    pub fn band(self, distance: f64) -> (f32, f32) {
        let Self::Squared { scale, absolute, relative, additive } = self else {
            return (distance as f32, distance as f32);
        };
        let (centre, error) = (scale * distance, absolute + relative * scale * distance);
        let (low, high) = ((centre - error).max(0.0).powi(2) - additive, (centre + error).powi(2) + additive);
        ((low as f32).next_down(), (high as f32).next_up())
    }

    /// A limit on the values of all points that may be as near as the point whose value is `value`.
    pub fn widen(self, value: f32) -> f32 {
        let Self::Squared { scale, absolute, relative, additive } = self else { return value };
        self.band(((f64::from(value) + additive).sqrt() + absolute) / (1.0 - relative) / scale).1
    }
}

/// The points, unless the bound would be useless: no Euclidean coordinates, or millions of them.
fn bounded_points(space: &Space) -> Option<&Matrix> {
    space.coordinates().ok().filter(|points| points.columns() <= 1 << 18)
}

fn some_rows(points: &Matrix) -> impl Iterator<Item = &[f64]> {
    (0..points.rows()).step_by(points.rows().div_ceil(63)).map(|row| points.row(row))
}

/// A median centre keeps one wild row from loosening the bound of all the others.
fn median_centre(points: &Matrix) -> Option<Vec<f64>> {
    let middle = |column: usize| median(&mut some_rows(points).map(|row| row[column]).collect::<Vec<_>>());
    (0..points.columns()).map(middle).collect()
}

fn unit_scale(points: &Matrix) -> f64 {
    (-points.spread().max(1e-100).log2().ceil()).exp2()
}

impl F32Distances {
    /// `None` where the bound would be useless.
    pub fn new(space: &Space, run: &Run) -> Option<Self> {
        let points = bounded_points(space)?;
        let (centre, scale) = (median_centre(points)?, unit_scale(points));
        let panels = panels(points, run, |column, value| ((value - centre[column]) * scale) as f32);
        let (len, width) = (padded(points.rows()), points.columns());
        let mut source = Self { panels, sparse: None, len, width, scale, norms: None };
        if source.width >= MIN_COLUMNS_FOR_PRODUCTS {
            source.norms = Some(source.squared_norms());
            if source.is_too_coarse(points.rows()) {
                source.norms = None;
            }
        }
        Some(source)
    }

    /// The form for a wide table that is mostly zero, which serves [`Self::fill`] alone. Centring on the
    /// median restores the zeros of columns that were standardised.
    pub fn sparse(space: &Space, run: &Run) -> Option<Self> {
        let points = bounded_points(space).filter(|points| points.columns() >= MIN_COLUMNS_FOR_SPARSE)?;
        let (n, width, centre) = (points.rows(), points.columns(), median_centre(points)?);
        let off_centre =
            some_rows(points).flat_map(|row| row.iter().zip(&centre)).filter(|(a, b)| a != b).count();
        if off_centre as f64 > MAX_SPARSE_SHARE * (some_rows(points).count() * width) as f64 {
            return None;
        }
        let scale = unit_scale(points);
        let sparse = Some(Box::new(SparseRows::new(points, run, |column, value| {
            ((value - centre[column]) * scale) as f32
        })));
        let mut source =
            Self { panels: Aligned::zeros(0), sparse, len: padded(n), width, scale, norms: None };
        source.norms = Some((0..n).map(|row| source.squared_norm(row) as f32).collect());
        (!source.is_too_coarse(n)).then_some(source)
    }

    fn squared_norms(&self) -> Vec<f32> {
        let of_panel = |panel: &[f32]| {
            let mut sums = [0.0; PANEL];
            for axis in panel.as_chunks::<PANEL>().0 {
                sums.iter_mut().zip(axis).for_each(|(sum, &value)| *sum += f64::from(value).powi(2));
            }
            sums.map(|sum| sum as f32)
        };
        self.panels.chunks(PANEL * self.width).flat_map(of_panel).collect()
    }

    /// Whether many pairs are too close for inner products to order, as in tight clusters far apart.
    /// Each such pair would need its exact distance.
    fn is_too_coarse(&self, n: usize) -> bool {
        let (probes, stride) = (std::array::from_fn::<_, PROBES, _>(|at| at * n / PROBES), self.len);
        let mut values = vec![0.0; PROBES * stride];
        self.fill(&probes, &mut values);
        let close = |(&row, values): (&usize, &[f32])| {
            let limit = 300.0 * self.cancellation(row, self.squared_norm(row)) as f32;
            values[..n].iter().filter(|&&value| value <= limit).count()
        };
        probes.iter().zip(values.chunks(stride)).map(close).sum::<usize>() > PROBES * (1 + n / 100)
    }

    /// Falls back from inner products to differences, unless the error is far below the k-th neighbour's
    /// distance for 99% of some rows. `radii` pairs each row with that distance. The approximate search
    /// needs this, since it trusts the order of the `f32` values.
    pub fn precise_enough_for(mut self, radii: impl ExactSizeIterator<Item = (usize, f64)>) -> Self {
        let allowed = radii.len() / 100;
        let is_too_coarse = |&(row, radius): &(usize, f64)| {
            100.0 * self.cancellation(row, self.squared_norm(row)) > (self.scale * radius).powi(2)
        };
        if radii.filter(is_too_coarse).count() > allowed {
            self.norms = None;
        }
        self
    }

    fn coordinate(&self, row: usize, column: usize) -> f32 {
        self.panels[(row / PANEL * self.width + column) * PANEL + row % PANEL]
    }

    fn squared_norm(&self, row: usize) -> f64 {
        let square = |value: f32| f64::from(value).powi(2);
        match &self.sparse {
            Some(sparse) => sparse.row(row).iter().map(|cell| square(cell.value)).sum(),
            None => (0..self.width).map(|column| square(self.coordinate(row, column))).sum(),
        }
    }

    /// The part of the error of inner products that does not grow with the distance δ.
    ///
    /// With D columns and unit roundoff u, `|a|² + |b|² − 2a·b` errs
    /// by at most `2Du|a||b| + 5u(|a| + δ)²`. As `|b| ≤ |a| + δ`, that is under
    /// `(3D + 10)u|a|² + (D + 10)uδ²`. This returns the first term, plus what underflow can lose.
    /// Adding a zero is exact, so for a sparse `row` D counts only its other cells.
    fn cancellation(&self, row: usize, squared_norm: f64) -> f64 {
        let terms = self.sparse.as_ref().map_or(self.width, |sparse| sparse.row(row).len());
        (3.0 * terms as f64 + 10.0) * UNIT_ROUNDOFF * squared_norm + self.underflow()
    }

    fn underflow(&self) -> f64 {
        self.width as f64 * f64::from(f32::MIN_POSITIVE)
    }

    /// The bound for the distances from `row`.
    ///
    /// Rounding moves a point by at most u times its norm, and the other end's norm is at most this
    /// one's plus their distance. The sum of D terms then errs by (D + 10)u, and its root by half.
    pub fn error_bound(&self, row: usize) -> ErrorBound {
        let squared_norm = self.squared_norm(row);
        ErrorBound::Squared {
            scale: self.scale,
            absolute: 2.0 * UNIT_ROUNDOFF * squared_norm.sqrt() + self.underflow().sqrt(),
            relative: UNIT_ROUNDOFF * (self.width as f64 / 2.0 + 7.0),
            additive: if self.norms.is_some() { self.cancellation(row, squared_norm) } else { 0.0 },
        }
    }

    /// Writes each of `rows`' values to a padded row of `out`.
    pub fn fill(&self, rows: &[usize], out: &mut [f32]) {
        let (Some(sparse), Some(norms)) = (&self.sparse, &self.norms) else {
            return self.fill_part(rows, 0..self.len, out);
        };
        sparse.products(rows, self.len, out);
        for (&row, out) in rows.iter().zip(out.chunks_mut(self.len)) {
            out.iter_mut()
                .zip(norms)
                .for_each(|(out, norm)| *out = ((norms[row] + norm) - 2.0 * *out).max(0.0));
        }
    }

    /// Writes each of `rows`' values for a range of `points`, in whole panels, to a row of `out`.
    pub fn fill_part(&self, rows: &[usize], points: Range<usize>, out: &mut [f32]) {
        dispatch(F32Kernel { source: self, points, rows, out });
    }
}

struct F32Kernel<'a> {
    source: &'a F32Distances,
    points: Range<usize>,
    rows: &'a [usize],
    out: &'a mut [f32],
}

impl WithSimd for F32Kernel<'_> {
    type Output = ();

    #[inline(always)]
    #[rustfmt::skip]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { source, points, rows, out } = self;
        let (width, zero) = (source.width, F32::splat(simd, 0.0));
        let panels = &source.panels[points.start * width..points.end * width];
        let Some(norms) = &source.norms else {
            let strips = strips(rows, width, |row, column| source.coordinate(row, column));
            return sweep_panels!(
                F32, simd, strips, width, panels, 0, rows.len(), out,
                |sum, own, other| sum.plus_product(own - other, own - other),
                |total, _, _| total
            );
        };
        let strips = strips(rows, width, |row, column| -2.0 * source.coordinate(row, column));
        let others = &norms[points];
        sweep_panels!(
            F32, simd, strips, width, panels, 0, rows.len(), out,
            |sum, own, other| sum.plus_product(own, other),
            |total, at, point| (total + (zero.all(norms[rows[at]]) + F32::load(simd, &others[point..]))).max(zero)
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::simd::on_each_width;
    use crate::testing::normal;

    /// Two clusters, far from the origin and this far apart on each axis.
    fn clusters(gap: f64) -> Space {
        let cloud = normal(90, 40, 2);
        Space::euclidean(Matrix::from_fn(90, 40, |i, j| cloud[(i, j)] + 1e9 + gap * (i % 2) as f64))
    }

    #[test]
    fn values_of_either_form_lie_in_their_band() {
        on_each_width(|| {
            for (gap, products) in [0.0, 30.0, 3e5].into_iter().flat_map(|gap| [(gap, false), (gap, true)]) {
                let space = clusters(gap);
                let mut source = F32Distances::new(&space, &Run::new()).unwrap();
                source.norms = products.then(|| source.squared_norms());
                let mut row = vec![0.0; source.len];
                for i in 0..90 {
                    source.fill(&[i], &mut row);
                    for (j, value) in row[..90].iter().enumerate() {
                        let (low, high) = source.error_bound(i).band(space.distance(i, j));
                        assert!((low..=high).contains(value), "{gap} {products} {i} {j}");
                    }
                }
            }
        });
    }

    #[test]
    fn a_mostly_constant_table_is_held_sparse_and_its_values_lie_in_their_band() {
        let (cloud, run) = (normal(50, 200, 3), Run::new());
        let shifted = |floor: f64| {
            Space::euclidean(Matrix::from_fn(50, 200, |i, j| cloud[(i, j)].max(floor) * (1 + j) as f64 - 7.3))
        };
        assert!(F32Distances::sparse(&shifted(0.0), &run).is_none());
        let space = shifted(1.4);
        on_each_width(|| {
            let source = F32Distances::sparse(&space, &run).unwrap();
            for count in [19, 50] {
                let mut out = vec![0.0; count * source.len];
                source.fill(&Vec::from_iter(0..count), &mut out);
                for (i, row) in out.chunks(source.len).enumerate() {
                    for (j, value) in row[..50].iter().enumerate() {
                        let (low, high) = source.error_bound(i).band(space.distance(i, j));
                        assert!((low..=high).contains(value), "{count} {i} {j}");
                    }
                }
            }
        });
    }

    #[test]
    fn products_are_used_unless_clusters_are_tight() {
        let by_products = |gap| F32Distances::new(&clusters(gap), &Run::new()).unwrap().norms.is_some();
        assert_eq!([0.0, 3e5].map(by_products), [true, false]);
    }
}
