//! Rotate and round: EDEN (Vargaftik et al. 2022), of one family with RaBitQ and TurboQuant.
//!
//! After a random rotation a row's numbers are nearly Gaussian, so fixed levels suit them. One factor for each
//! row makes the estimate of an inner product unbiased.

use super::lloyd_max::Levels;
use super::quantiser::{CodecArray, Family, Quantiser, Symbols};
use crate::numeric::simd::vectorised;
use crate::shrink::panels::{LANES, Lanes, row_dots};
use crate::shrink::plan::at_parts;
use crate::shrink::projection::Axes;

pub(super) const FAMILY: Family = Family {
    id: "round1 to round4",
    summary: "Rotate and round, as EDEN, RaBitQ and TurboQuant do: each number in 1 to 4 bits, and two floats for the row.",
    plans: |columns| {
        let parts: [&[usize]; 4] = [&[24, 16, 12, 6], &[24, 16, 12, 6], &[24, 16, 12], &[24, 16]];
        (1..).zip(parts).flat_map(|(bits, parts)| at_parts(columns, Axes::Rotated, bits, parts)).collect()
    },
    name: |plan, columns| format!("{}round{}", plan.prefix(columns), plan.bits),
    train: |plan, _, _| Some(Box::new(Rounding { dims: plan.size, bits: plan.bits })),
    faiss: Some(|plan| format!("EDEN{}", plan.bits)),
    python: r#"
def quantise(z: Floats) -> Symbols:
    levels, squares = TABLES["levels"], (z * z).sum(axis=1, keepdims=True)
    symbols = np.searchsorted((levels[1:] + levels[:-1]) / 2, z / np.sqrt(np.maximum(squares / DIMS, TINY)))
    factors = squares / np.maximum((levels[symbols] * z).sum(axis=1, keepdims=True), TINY)
    return np.hstack([symbols.astype(np.uint32), factors.view(np.uint32), squares.view(np.uint32)])


def restore(symbols: Symbols) -> tuple[Floats, Floats | None]:
    factors, squares = symbols[:, DIMS:].view(np.float32).T
    return TABLES["levels"][symbols[:, :DIMS]] * factors[:, None], squares
"#,
    ..Family::TEMPLATE
};

struct Rounding {
    dims: usize,
    bits: usize,
}

impl Quantiser for Rounding {
    fn dims(&self) -> usize {
        self.dims
    }

    fn widths(&self) -> Vec<usize> {
        [vec![self.bits; self.dims], vec![32; 2]].concat()
    }

    fn encode(&self, panel: &[Lanes], symbols: &mut [Symbols]) {
        let (levels, panel) = (Levels::of(self.bits), &panel[..self.dims]);
        vectorised(
            #[inline(always)]
            || {
                let squares = row_dots(panel, panel);
                let scale =
                    squares.map(|square| 1.0 / (square / self.dims as f32).max(f32::MIN_POSITIVE).sqrt());
                let mut overlap = [0.0; LANES];
                for (lanes, symbols) in panel.iter().zip(&mut *symbols) {
                    *symbols = levels.nearest(lanes, &scale);
                    let terms = levels.restore(symbols, lanes);
                    (0..LANES).for_each(|lane| overlap[lane] += terms[lane]);
                }
                let factor = |lane: usize| (squares[lane] / overlap[lane].max(f32::MIN_POSITIVE)).to_bits();
                symbols[self.dims] = std::array::from_fn(factor);
                symbols[self.dims + 1] = squares.map(f32::to_bits);
            },
        );
    }

    fn decode(&self, symbols: &[Symbols], panel: &mut [Lanes]) -> Option<Lanes> {
        let (levels, factors) = (Levels::of(self.bits), symbols[self.dims].map(f32::from_bits));
        vectorised(
            #[inline(always)]
            || {
                for (lanes, symbols) in panel.iter_mut().zip(symbols) {
                    *lanes = levels.restore(symbols, &factors);
                }
            },
        );
        Some(symbols[self.dims + 1].map(f32::from_bits))
    }

    fn arrays(&self) -> Vec<CodecArray> {
        vec![CodecArray::vector("levels", Levels::of(self.bits).levels.clone())]
    }
}
