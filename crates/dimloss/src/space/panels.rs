//! The layout of points that all distance kernels share, and their tiled loop.

use crate::numeric::simd::{Aligned, GROUP};
use crate::{Matrix, Run};

/// Points are stored in panels of this many, coordinate by coordinate.
pub(super) const PANEL: usize = 2 * GROUP;
/// The rows whose sums a kernel keeps in registers at once.
pub(crate) const STRIP: usize = 4;

/// The length of a row of distances in a buffer.
pub(crate) fn padded(n: usize) -> usize {
    n.next_multiple_of(PANEL)
}

/// A value for each of `n` points, [`padded`] with zeros.
pub(super) fn for_each_point<T: Default>(n: usize, value: impl Fn(usize) -> T) -> Vec<T> {
    (0..padded(n)).map(|point| if point < n { value(point) } else { T::default() }).collect()
}

/// The points in panels of [`PANEL`], each value passed through `convert` with its column.
pub(super) fn panels<T: Copy + Default + Send>(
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

/// The rows of a block in strips, coordinate by coordinate; a short strip repeats its last row.
pub(super) fn strips<T>(
    rows: &[usize],
    width: usize,
    coordinate: impl Fn(usize, usize) -> T,
) -> Vec<[T; STRIP]> {
    let coordinate = &coordinate;
    let strip =
        |rows: &[usize], column| std::array::from_fn(|at| coordinate(rows[at.min(rows.len() - 1)], column));
    let mut strips = Vec::with_capacity(rows.len().div_ceil(STRIP) * width);
    rows.chunks(STRIP).for_each(|rows| strips.extend((0..width).map(|column| strip(rows, column))));
    strips
}

/// The tiled loop of the distance kernels: every strip of rows against every panel, two vectors of points
/// at a time. The first closure adds a coordinate to a sum, and the second turns a sum into a distance.
macro_rules! sweep_panels {
    ($vector:ident, $simd:ident, $strips:expr, $width:expr, $panels:expr, $from:expr, $rows:expr, $out:expr,
     |$sum:ident, $own:ident, $other:ident| $add:expr, |$total:ident, $row:pat_param, $point:pat_param| $finish:expr) => {{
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
                                let ($sum, $own, $other) = (*sum, zero.all(own), others);
                                *sum = $add;
                            }
                        }
                    }
                    for (at, sums) in sums.into_iter().enumerate() {
                        if strip * STRIP + at < $rows {
                            let out = &mut $out[(strip * STRIP + at) * stride + index * PANEL + lane..]
                                [..2 * lanes];
                            for (half, $total) in sums.into_iter().enumerate() {
                                let ($row, $point) =
                                    (strip * STRIP + at, index * PANEL + lane + half * lanes);
                                $finish.store(&mut out[half * lanes..]);
                            }
                        }
                    }
                }
            }
        }
    }};
}

pub(super) use sweep_panels;
