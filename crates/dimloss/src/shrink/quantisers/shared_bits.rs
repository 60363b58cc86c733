//! Transform coding: each principal axis gets the bits that it is worth to a search.

use super::lloyd_max::{Levels, MAX_BITS};
use super::quantiser::{CodecArray, Family, Quantiser, Symbols, root_mean_squares};
use crate::numeric::simd::vectorised;
use crate::shrink::panels::{LANES, Lanes, Panels};
use crate::shrink::plan::Plan;
use crate::shrink::projection::Axes;

pub(super) const FAMILY: Family = Family {
    id: "pca+shared",
    summary: "Principal axes with the bits shared out: up to 6 for an axis of much variance, and none for one of little.",
    plans: |columns| {
        let in_96ths = [64, 48, 36, 30, 24, 20, 16, 12, 8, 6, 4, 3, 2];
        in_96ths.map(|part| Plan::new(Axes::Pca, (columns * part / 96).max(1), 8)).into()
    },
    name: |plan, _| format!("pca+shared{}", plan.size),
    train: |plan, sample, _| SharedBits::fit(8 * plan.size, sample).map(|shared| Box::new(shared) as _),
    is_sized_in_bytes: true,
    python: r#"
def quantise(z: Floats) -> Symbols:
    symbols = np.zeros(z.shape, np.uint32)
    for bits in np.unique(WIDTHS):
        levels, axes = TABLES["levels"][2**bits - 1 : 2 ** (bits + 1) - 1], WIDTHS == bits
        symbols[:, axes] = np.searchsorted((levels[1:] + levels[:-1]) / 2, z[:, axes] / TABLES["deviation"][axes])
    return symbols


def restore(symbols: Symbols) -> tuple[Floats, Floats | None]:
    return TABLES["levels"][2**WIDTHS - 1 + symbols] * TABLES["deviation"], None
"#,
    ..Family::TEMPLATE
};

struct SharedBits {
    bits: Vec<usize>,
    deviations: Vec<f32>,
}

impl SharedBits {
    /// `None` if the axes that vary cannot take that many bits.
    fn fit(total: usize, sample: &Panels) -> Option<Self> {
        let mut deviations = root_mean_squares(sample, sample.width);
        // Rounding can leave the variances a little out of order, and the axes with bits must come first.
        (1..deviations.len()).for_each(|axis| deviations[axis] = deviations[axis].min(deviations[axis - 1]));
        deviations.truncate(deviations.partition_point(|&deviation| deviation > 1e-6 * deviations[0]));
        // An error on an axis counts by the queries' variance there, so the variance enters twice.
        let gain = |axis: usize, bit: usize| {
            f64::from(deviations[axis]).powi(4) * (Levels::of(bit).error - Levels::of(bit + 1).error)
        };
        let mut offers =
            Vec::from_iter((0..deviations.len() * MAX_BITS).map(|at| (at / MAX_BITS, at % MAX_BITS)));
        offers.sort_by(|a, b| gain(b.0, b.1).total_cmp(&gain(a.0, a.1)));
        let mut bits = vec![0; deviations.len()];
        offers.get(..total)?.iter().for_each(|&(axis, _)| bits[axis] += 1);
        bits.retain(|&bits| bits > 0);
        deviations.truncate(bits.len());
        Some(Self { bits, deviations })
    }
}

impl Quantiser for SharedBits {
    fn dims(&self) -> usize {
        self.bits.len()
    }

    fn widths(&self) -> Vec<usize> {
        self.bits.clone()
    }

    fn encode(&self, panel: &[Lanes], symbols: &mut [Symbols]) {
        vectorised(
            #[inline(always)]
            || {
                for (axis, (lanes, symbols)) in panel.iter().zip(symbols).enumerate() {
                    *symbols =
                        Levels::of(self.bits[axis]).nearest(lanes, &[1.0 / self.deviations[axis]; LANES]);
                }
            },
        );
    }

    fn decode(&self, symbols: &[Symbols], panel: &mut [Lanes]) -> Option<Lanes> {
        vectorised(
            #[inline(always)]
            || {
                for (axis, (lanes, symbols)) in panel.iter_mut().zip(symbols).enumerate() {
                    *lanes = Levels::of(self.bits[axis]).restore(symbols, &[self.deviations[axis]; LANES]);
                }
            },
        );
        None
    }

    fn arrays(&self) -> Vec<CodecArray> {
        let levels = (0..=MAX_BITS).flat_map(|bits| Levels::of(bits).levels.clone()).collect();
        vec![CodecArray::vector("levels", levels), CodecArray::vector("deviation", self.deviations.clone())]
    }
}
