//! A codec before it is fitted.

use super::projection::Axes;

/// A codec's axes and the settings of its quantiser.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Plan {
    pub axes: Axes,
    /// The axes that are kept. A quantiser that chooses how many to keep has its bytes here instead.
    pub size: usize,
    /// The bits of one symbol.
    pub bits: usize,
    /// The coordinates that share one symbol.
    pub block: usize,
}

impl Plan {
    pub const fn new(axes: Axes, size: usize, bits: usize) -> Self {
        Self { axes, size, bits, block: 1 }
    }

    /// This plan at `factor` times its size, in whole bytes.
    pub fn scaled(self, factor: f64) -> Self {
        let step = self.block * 8 / (1 << self.bits.trailing_zeros().min(3));
        let size = ((factor * self.size as f64 / step as f64).round() as usize).max(1) * step;
        Self { size, axes: if self.axes == Axes::Centred { Axes::Rotated } else { self.axes }, ..self }
    }

    /// What its name starts with, on vectors of this many `columns`.
    pub fn prefix(&self, columns: usize) -> String {
        let size = self.size;
        match (self.axes, size < columns) {
            (Axes::Raw | Axes::Centred, false) => String::new(),
            (Axes::Raw | Axes::Centred, true) => format!("first{size}+"),
            (Axes::Svd, _) => format!("svd{size}+"),
            (Axes::Pca, _) => format!("pca{size}+"),
            (Axes::Rotated, false) => "rotate+".into(),
            (Axes::Rotated, true) => format!("pca{size}+rotate+"),
        }
    }
}

/// Plans for each of some `parts` of the columns, in 24ths. Parts are rounded to multiples of 8 where that is a
/// small change, so that their codes fill whole bytes.
pub(super) fn at_parts(columns: usize, axes: Axes, bits: usize, parts: &[usize]) -> Vec<Plan> {
    let size = |&part: &usize| match columns * part / 24 {
        size if part == 24 || size < 16 => size.max(1),
        size => (size + 3) / 8 * 8,
    };
    parts.iter().map(|part| Plan::new(axes, size(part), bits)).collect()
}
