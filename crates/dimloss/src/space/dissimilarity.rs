//! The dissimilarities of Bray & Curtis (1957), Jaccard (1912) and Gower (1971). All run from 0 to 1.
//!
//! Each has a plain form for one pair and a vector kernel for many, and the two give the same bits.
//! Bray-Curtis breaks the triangle inequality, and so does Gower where cells are missing. Under Gower, rows
//! that differ only in which cells they lack are 0 apart.

use super::panels::{PANEL, STRIP, for_each_point, panels, strips, sweep_panels};
use super::presence::{Presence, PresenceColumns};
use crate::numeric::simd::{Aligned, F64, dispatch};
use crate::{Matrix, Run};
use pulp::{Simd, WithSimd};
use std::ops::Range;

/// `Σ|x − y| / Σ(x + y)`, or 0 for two empty rows. It is computed from `Σ min(x, y)`, so that all rows with
/// nothing in common are exactly 1 apart, and tie.
pub(super) fn bray_curtis(x: &[f64], y: &[f64]) -> f64 {
    let (mut common, mut total_x, mut total_y) = (0.0, 0.0, 0.0);
    for (&x, &y) in x.iter().zip(y) {
        (common, total_x, total_y) = (common + if x < y { x } else { y }, total_x + x, total_y + y);
    }
    ((total_x - common) + (total_y - common)) / f64::max(total_x + total_y, f64::MIN_POSITIVE)
}

/// `1 − |both| / |either|`, or 0 for two empty rows. `total` is the sum of the two rows' counts.
#[inline(always)]
pub(super) fn jaccard(both: f64, total: f64) -> f64 {
    let either = total - both;
    (either - both) / if either > 1.0 { either } else { 1.0 }
}

/// The mean of `min(|x − y|, 1)` over the columns in which neither is NaN. Numbers must be in units of their
/// range, and categories whole numbers.
pub(super) fn gower(x: &[f64], y: &[f64]) -> f64 {
    let (mut sum, mut shared, mut total) = (0.0, 0, 0);
    for (x, y) in x.iter().zip(y) {
        let gap = (x - y).abs();
        sum += if gap.is_nan() { 0.0 } else { gap.min(1.0) };
        shared += u32::from(!gap.is_nan());
        total += u32::from(!x.is_nan()) + u32::from(!y.is_nan());
    }
    mean_gap(sum, shared.into(), total.into())
}

/// Rows that share no column are 1 apart, unless both lack every cell and so repeat one another.
#[inline(always)]
fn mean_gap(sum: f64, shared: f64, total: f64) -> f64 {
    if shared > 0.0 { sum / shared } else { f64::from(total > 0.0) }
}

pub(super) fn is_non_zero(cell: f64) -> bool {
    cell != 0.0
}

fn is_known(cell: f64) -> bool {
    !cell.is_nan()
}

fn total(row: &[f64]) -> f64 {
    row.iter().fold(0.0, |sum, value| sum + value)
}

/// Points laid out for the kernel of one dissimilarity.
pub(crate) enum DissimilarityPanels {
    BrayCurtis { values: Aligned<f64>, totals: Vec<f64> },
    Jaccard { non_zero: PresenceColumns },
    Gower { values: Aligned<f64>, known: PresenceColumns },
}

impl DissimilarityPanels {
    pub(super) fn bray_curtis(points: &Matrix, run: &Run) -> Self {
        let totals = for_each_point(points.rows(), |point| total(points.row(point)));
        Self::BrayCurtis { values: panels(points, run, |_, value| value), totals }
    }

    pub(super) fn jaccard(non_zero: &Presence) -> Self {
        Self::Jaccard { non_zero: PresenceColumns::new(non_zero) }
    }

    pub(super) fn gower(points: &Matrix, run: &Run) -> Self {
        let known = Presence::new((0..points.rows()).map(|row| points.row(row)), points.columns(), is_known);
        let known = PresenceColumns::new(&known);
        Self::Gower { values: panels(points, run, |_, value| value), known }
    }

    /// Writes the dissimilarities from each of `rows` of `points` to a `span` of whole panels, as a row of
    /// `out`. The first `from` of each row may be left out.
    pub(super) fn fill(
        &self,
        points: &Matrix,
        rows: &[usize],
        span: Range<usize>,
        from: usize,
        out: &mut [f64],
    ) {
        let (width, own) = (points.columns(), rows.iter().map(|&row| points.row(row)));
        let cells = span.start * width..span.end * width;
        match self {
            Self::BrayCurtis { values, totals } => {
                let (panels, totals) = (&values[cells], &totals[span]);
                dispatch(BrayCurtisKernel { points, panels, totals, rows, from, out });
            }
            Self::Jaccard { non_zero } => {
                let own = Presence::new(own, width, is_non_zero);
                non_zero.finish_pairs(&own, span, from, out, |_, both, total| jaccard(both, total));
            }
            Self::Gower { values, known } => {
                dispatch(GowerKernel { points, panels: &values[cells], rows, from, out });
                known.finish_pairs(&Presence::new(own, width, is_known), span, from, out, mean_gap);
            }
        }
    }
}

struct BrayCurtisKernel<'a> {
    points: &'a Matrix,
    panels: &'a [f64],
    totals: &'a [f64],
    rows: &'a [usize],
    from: usize,
    out: &'a mut [f64],
}

impl WithSimd for BrayCurtisKernel<'_> {
    type Output = ();

    #[inline(always)]
    #[rustfmt::skip]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { points, panels, totals, rows, from, out } = self;
        let (width, least) = (points.columns(), F64::splat(simd, f64::MIN_POSITIVE));
        let strips = strips(rows, width, |row, column| points[(row, column)]);
        let own_totals: Vec<f64> = rows.iter().map(|&row| total(points.row(row))).collect();
        sweep_panels!(
            F64, simd, strips, width, panels, from, rows.len(), out,
            |sum, own, other| sum + own.min(other),
            |common, at, point| {
                let (own, other) = (least.all(own_totals[at]), F64::load(simd, &totals[point..]));
                ((own - common) + (other - common)) / (own + other).max(least)
            }
        );
    }
}

/// Sums the gaps in the columns that both rows have.
struct GowerKernel<'a> {
    points: &'a Matrix,
    panels: &'a [f64],
    rows: &'a [usize],
    from: usize,
    out: &'a mut [f64],
}

impl WithSimd for GowerKernel<'_> {
    type Output = ();

    #[inline(always)]
    #[rustfmt::skip]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { points, panels, rows, from, out } = self;
        let (width, one) = (points.columns(), F64::splat(simd, 1.0));
        let strips = strips(rows, width, |row, column| points[(row, column)]);
        sweep_panels!(
            F64, simd, strips, width, panels, from, rows.len(), out,
            |sum, own, other| {
                // NaN is below nothing, whereas processors differ on its minimum with 1.
                let gap = (own - other).abs();
                sum + gap.if_below(one.all(f64::INFINITY), gap.min(one), one.all(0.0))
            },
            |total, _, _| total
        );
    }
}

#[cfg(test)]
mod tests {
    use crate::numeric::simd::on_each_width;
    use crate::space::{Geometry, Space};
    use crate::testing::{fixture, normal};
    use crate::{Matrix, Run};

    /// Each dissimilarity as its definition reads.
    fn defined(geometry: Geometry, x: &[f64], y: &[f64]) -> f64 {
        let pairs = || x.iter().zip(y).filter(|(x, y)| !x.is_nan() && !y.is_nan());
        let sum = |term: fn(f64, f64) -> f64| pairs().map(|(&x, &y)| term(x, y)).sum::<f64>();
        match geometry {
            Geometry::BrayCurtis => sum(|x, y| (x - y).abs()) / sum(|x, y| x + y),
            Geometry::Jaccard => {
                1.0 - sum(|x, y| f64::from(x != 0.0 && y != 0.0))
                    / sum(|x, y| f64::from(x != 0.0 || y != 0.0))
            }
            _ => sum(|x, y| (x - y).abs().min(1.0)) / pairs().count() as f64,
        }
    }

    #[test]
    fn the_values_are_those_of_scipy_and_of_the_gower_package() {
        let peers = fixture("distances.json");
        // The gower package works in single precision.
        for (geometry, table, tolerance) in [
            (Geometry::BrayCurtis, "counts", 1e-11),
            (Geometry::Jaccard, "counts", 1e-11),
            (Geometry::Gower, "encoded", 1e-6),
        ] {
            let cell = |name: &str, i: usize, j: usize| peers[name][i][j].as_f64().unwrap();
            let (n, width) =
                (peers[table].as_array().unwrap().len(), peers[table][0].as_array().unwrap().len());
            let space = Space::new(Matrix::from_fn(n, width, |i, j| cell(table, i, j)), geometry, None);
            let found = space.distances(&Run::new()).unwrap();
            for (i, j) in (0..n).flat_map(|i| (0..n).map(move |j| (i, j))) {
                assert!(
                    (found[(i, j)] - cell(geometry.name(), i, j)).abs() < tolerance,
                    "{geometry:?} {i} {j}"
                );
            }
        }
    }

    #[test]
    fn every_width_gives_the_bits_of_the_plain_form_which_follows_the_definition() {
        for (geometry, absent) in
            [(Geometry::BrayCurtis, 0.0), (Geometry::Jaccard, 0.0), (Geometry::Gower, f64::NAN)]
        {
            for width in [3, 70] {
                // Rows 0 and 1 are empty, and with three columns many others have nothing in common.
                let cloud = normal(69, width, 1);
                let cell = |i, j| if i > 1 && cloud[(i, j)] > 0.0 { cloud[(i, j)] } else { absent };
                let (values, run) = (Matrix::from_fn(69, width, cell), Run::new().threads(1));
                let space = Space::new(values.clone(), geometry, None);
                let plain = Matrix::from_fn(69, 69, |i, j| space.distance(i, j));
                let is_empty = |row: usize| !values.row(row).iter().any(|&value| value > 0.0);
                for (i, j) in (0..69).flat_map(|i| (0..69).map(move |j| (i, j))) {
                    let overlap = values.row(i).iter().zip(values.row(j)).any(|(&x, &y)| x > 0.0 && y > 0.0);
                    if overlap {
                        assert!(
                            (plain[(i, j)] - defined(geometry, values.row(i), values.row(j))).abs() < 1e-14
                        );
                    } else {
                        assert_eq!(plain[(i, j)], f64::from(!(is_empty(i) && is_empty(j))));
                    }
                    assert_eq!(plain[(i, j)].to_bits(), plain[(j, i)].to_bits());
                }
                on_each_width(|| {
                    let (source, mut part) = (space.distance_rows(&run), [0.0; 64]);
                    assert_eq!(source.table(&Vec::from_iter(0..69), 69, &run, |distance| distance), plain);
                    let later = (0..69).flat_map(|row| plain.row(row)[row + 1..].to_vec());
                    assert_eq!(space.pair_distances(&source, &run), Vec::from_iter(later));
                    source.fill_part(&[7, 40], 32..64, &mut part);
                    assert_eq!(part[..], [&plain.row(7)[32..64], &plain.row(40)[32..64]].concat());
                });
            }
        }
    }
}
