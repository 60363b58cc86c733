//! Rows in panels, and the one kernel that both projects and scans them.

use crate::Run;
use crate::numeric::simd::{Aligned, F32, dispatch};
use pulp::{Simd, WithSimd};

/// The rows of a panel.
pub(super) const LANES: usize = 32;
/// The vectors of a strip. With two registers for each, their sums fit the sixteen registers of AVX2.
pub(super) const STRIP: usize = 6;
/// So many panels stay in the second-level cache while every strip passes over them.
pub(super) const PANELS_PER_BLOCK: usize = 8;

/// One coordinate of each of a panel's rows.
pub(super) type Lanes = [f32; LANES];

/// Rows in panels of [`LANES`], coordinate by coordinate. The last panel is padded with zeros.
pub(super) struct Panels {
    pub rows: usize,
    pub width: usize,
    values: Aligned<f32>,
}

impl Panels {
    pub fn zeros(rows: usize, width: usize) -> Self {
        Self { rows, width, values: Aligned::zeros(rows.next_multiple_of(LANES) * width) }
    }

    /// The `rows`, which lie one after another.
    pub fn of_rows(rows: &[f32], width: usize) -> Self {
        let mut panels = Self::zeros(rows.len() / width, width);
        for (panel, rows) in panels.iter_mut().zip(rows.chunks(LANES * width)) {
            for (lane, row) in rows.chunks(width).enumerate() {
                panel.iter_mut().zip(row).for_each(|(lanes, &value)| lanes[lane] = value);
            }
        }
        panels
    }

    pub fn lanes(&self) -> &[Lanes] {
        self.values.as_chunks().0
    }

    pub fn lanes_mut(&mut self) -> &mut [Lanes] {
        self.values.as_chunks_mut().0
    }

    pub fn iter(&self) -> std::slice::Chunks<'_, Lanes> {
        self.lanes().chunks(self.width)
    }

    pub fn iter_mut(&mut self) -> std::slice::ChunksMut<'_, Lanes> {
        let width = self.width;
        self.lanes_mut().chunks_mut(width)
    }

    pub fn get(&self, row: usize, column: usize) -> f32 {
        self.lanes()[row / LANES * self.width + column][row % LANES]
    }

    pub fn column(&self, column: usize) -> impl Iterator<Item = f32> {
        self.iter().flat_map(move |panel| panel[column]).take(self.rows)
    }

    /// Each row's inner product with each vector of `strips`.
    pub fn times(&self, strips: &Strips, run: &Run) -> Self {
        let mut out = Self::zeros(self.rows, strips.count);
        let blocks = self.lanes().chunks(PANELS_PER_BLOCK * self.width);
        let pairs = blocks.zip(out.lanes_mut().chunks_mut(PANELS_PER_BLOCK * strips.count));
        run.cores.map(pairs, |(panels, out)| {
            products(
                strips,
                panels,
                self.width,
                #[inline(always)]
                |vector, panel, sums| out[panel * strips.count + vector] = *sums,
            );
        });
        out
    }
}

/// Vectors in strips of [`STRIP`], coordinate by coordinate.
pub(super) struct Strips {
    pub count: usize,
    pub width: usize,
    values: Vec<[f32; STRIP]>,
}

impl Strips {
    pub fn from_fn(count: usize, width: usize, coordinate: impl Fn(usize, usize) -> f32) -> Self {
        let strip = |at: usize| {
            std::array::from_fn(|place| coordinate((at / width * STRIP + place).min(count - 1), at % width))
        };
        Self { count, width, values: (0..count.div_ceil(STRIP) * width).map(strip).collect() }
    }

    pub fn get(&self, vector: usize, column: usize) -> f32 {
        self.values[vector / STRIP * self.width + column][vector % STRIP]
    }
}

/// Calls `visit` with each vector of `strips`, each of the `panels`, and the inner products of their first `width`
/// coordinates. A vector meets the panels in order.
#[inline(always)]
pub(super) fn products(
    strips: &Strips,
    panels: &[Lanes],
    width: usize,
    visit: impl FnMut(usize, usize, &Lanes),
) {
    dispatch(Products { strips, panels, width, visit });
}

struct Products<'a, V> {
    strips: &'a Strips,
    panels: &'a [Lanes],
    width: usize,
    visit: V,
}

impl<V: FnMut(usize, usize, &Lanes)> WithSimd for Products<'_, V> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let (lanes, zero) = (F32::<S>::LANES, F32::splat(simd, 0.0));
        for (strip, own) in self.strips.values.chunks(self.strips.width).enumerate() {
            for (index, panel) in self.panels.chunks(self.width).enumerate() {
                let mut tile = [[0.0; LANES]; STRIP];
                for lane in (0..LANES).step_by(2 * lanes) {
                    let mut sums = [[zero; 2]; STRIP];
                    for (own, others) in own.iter().zip(panel) {
                        let others =
                            [F32::load(simd, &others[lane..]), F32::load(simd, &others[lane + lanes..])];
                        for (sums, &own) in sums.iter_mut().zip(own) {
                            *sums = [
                                sums[0].plus_product(zero.all(own), others[0]),
                                sums[1].plus_product(zero.all(own), others[1]),
                            ];
                        }
                    }
                    for (out, sums) in tile.iter_mut().zip(sums) {
                        sums[0].store(&mut out[lane..]);
                        sums[1].store(&mut out[lane + lanes..]);
                    }
                }
                for (sums, vector) in tile.iter().zip(strip * STRIP..self.strips.count) {
                    (self.visit)(vector, index, sums);
                }
            }
        }
    }
}

/// `sums += factor · values`, lane by lane.
#[inline(always)]
pub(super) fn add_scaled(sums: &mut Lanes, factor: f32, values: &Lanes) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

/// Each row's inner product with the same row of another panel.
#[inline(always)]
pub(super) fn row_dots(a: &[Lanes], b: &[Lanes]) -> Lanes {
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::simd::on_each_width;

    #[test]
    fn products_match_plain_loops() {
        let value = |row: usize, column: usize| ((row * 31 + column * 17) % 13) as f32 - 6.0;
        let (rows, width, count) = (300, 19, 13);
        let values = Vec::from_iter((0..rows * width).map(|at| value(at / width, at % width)));
        let strips = Strips::from_fn(count, width, |vector, column| value(column, vector));
        on_each_width(|| {
            let found = Panels::of_rows(&values, width).times(&strips, &Run::new().threads(1));
            for (row, vector) in (0..rows * count).map(|at| (at / count, at % count)) {
                let expected: f32 = (0..width).map(|column| value(row, column) * value(column, vector)).sum();
                assert_eq!(found.get(row, vector), expected);
            }
        });
    }
}
