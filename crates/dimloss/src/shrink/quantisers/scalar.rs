//! Scalar quantisation: even steps across each column's range, as FAISS takes them.

use super::quantiser::{CodecArray, Family, Quantiser, Symbols};
use crate::numeric::simd::{ROUNDER, vectorised};
use crate::shrink::panels::{LANES, Lanes, Panels};
use crate::shrink::plan::{Plan, at_parts};
use crate::shrink::projection::Axes;

pub(super) const FAMILY: Family = Family {
    id: "sq8, sq4",
    summary: "Scalar quantisation: each number in 8 or 4 bits, in even steps across its column's range.",
    plans: |columns| {
        let of_bits = |bits| {
            [
                at_parts(columns, Axes::Centred, bits, &[24]),
                at_parts(columns, Axes::Rotated, bits, &[16, 12, 6, 3]),
            ]
        };
        [of_bits(8).concat(), of_bits(4).concat(), at_parts(columns, Axes::Rotated, 4, &[24])].concat()
    },
    name: |plan, columns| format!("{}sq{}", plan.prefix(columns), plan.bits),
    train: |plan, sample, _| Some(Box::new(Scalar::fit(plan, sample))),
    faiss: Some(|plan| format!("SQ{}", plan.bits)),
    python: r#"
def quantise(z: Floats) -> Symbols:
    steps = (z - TABLES["low"]) / TABLES["step"]
    return steps.clip(0, 2 ** WIDTHS[0] - 1).astype(np.uint32)


def restore(symbols: Symbols) -> tuple[Floats, Floats | None]:
    return TABLES["low"] + (symbols.astype(np.float32) + 0.5) * TABLES["step"], None
"#,
    ..Family::TEMPLATE
};

struct Scalar {
    bits: usize,
    low: Vec<f32>,
    step: Vec<f32>,
}

impl Scalar {
    fn fit(plan: &Plan, sample: &Panels) -> Self {
        let of_column = |column| {
            let widen = |(low, high): (f32, f32), value: f32| (low.min(value), high.max(value));
            let (low, high) = sample.column(column).fold((f32::MAX, f32::MIN), widen);
            (low, ((high - low) / ((1 << plan.bits) - 1) as f32).max(f32::MIN_POSITIVE.sqrt()))
        };
        let (low, step) = (0..plan.size).map(of_column).unzip();
        Self { bits: plan.bits, low, step }
    }
}

impl Quantiser for Scalar {
    fn dims(&self) -> usize {
        self.low.len()
    }

    fn widths(&self) -> Vec<usize> {
        vec![self.bits; self.low.len()]
    }

    fn encode(&self, panel: &[Lanes], symbols: &mut [Symbols]) {
        let last = ((1 << self.bits) - 1) as f32;
        vectorised(
            #[inline(always)]
            || {
                for (column, (lanes, symbols)) in panel.iter().zip(symbols).enumerate() {
                    let (low, step) = (self.low[column], self.step[column]);
                    for lane in 0..LANES {
                        let steps = ((lanes[lane] - low) / step).clamp(0.0, last).floor();
                        symbols[lane] = (steps + ROUNDER).to_bits() & 0xff;
                    }
                }
            },
        );
    }

    fn decode(&self, symbols: &[Symbols], panel: &mut [Lanes]) -> Option<Lanes> {
        for (column, (lanes, symbols)) in panel.iter_mut().zip(symbols).enumerate() {
            let (low, step) = (self.low[column], self.step[column]);
            *lanes = symbols.map(|symbol| low + (symbol.cast_signed() as f32 + 0.5) * step);
        }
        None
    }

    fn arrays(&self) -> Vec<CodecArray> {
        vec![CodecArray::vector("low", self.low.clone()), CodecArray::vector("step", self.step.clone())]
    }
}
