//! Floating-point numbers of 32 or 16 bits.

use super::quantiser::{CodecArray, Family, Quantiser, Symbols};
use crate::shrink::panels::{LANES, Lanes};
use crate::shrink::plan::at_parts;
use crate::shrink::projection::Axes;
use half::f16;
use half::slice::HalfFloatSliceExt;

pub(super) const FAMILY: Family = Family {
    id: "float32, float16",
    summary: "Each number as a float of 32 or 16 bits.",
    plans: |columns| {
        let reduced =
            [Axes::Raw, Axes::Svd, Axes::Pca].map(|axes| at_parts(columns, axes, 16, &[16, 12, 6, 3]));
        [at_parts(columns, Axes::Raw, 32, &[24]), at_parts(columns, Axes::Raw, 16, &[24]), reduced.concat()]
            .concat()
    },
    name: |plan, columns| format!("{}float{}", plan.prefix(columns), plan.bits),
    train: |plan, sample, _| {
        // Rows outside the sample may hold larger numbers than it does.
        let is_safe = |column| sample.column(column).all(|value| 2.0 * value.abs() < f16::MAX.to_f32());
        (plan.bits == 32 || (0..plan.size).all(is_safe))
            .then(|| Box::new(Float { dims: plan.size, bits: plan.bits }) as _)
    },
    faiss: Some(|plan| if plan.bits == 32 { "Flat" } else { "SQfp16" }.into()),
    pgvector: Some(|plan| if plan.bits == 32 { "vector" } else { "halfvec" }),
    python: r#"
def quantise(z: Floats) -> Symbols:
    kind = np.finfo(f"f{WIDTHS[0] // 8}")
    return z.clip(kind.min, kind.max).astype(kind.dtype).view(f"u{WIDTHS[0] // 8}").astype(np.uint32)


def restore(symbols: Symbols) -> tuple[Floats, Floats | None]:
    return symbols.astype(f"u{WIDTHS[0] // 8}").view(f"f{WIDTHS[0] // 8}").astype(np.float32), None
"#,
    ..Family::TEMPLATE
};

struct Float {
    dims: usize,
    bits: usize,
}

impl Quantiser for Float {
    fn dims(&self) -> usize {
        self.dims
    }

    fn widths(&self) -> Vec<usize> {
        vec![self.bits; self.dims]
    }

    fn encode(&self, panel: &[Lanes], symbols: &mut [Symbols]) {
        let (mut halves, most) = ([f16::ZERO; LANES], f16::MAX.to_f32());
        for (lanes, symbols) in panel.iter().zip(symbols) {
            *symbols = if self.bits == 32 {
                lanes.map(f32::to_bits)
            } else {
                halves.convert_from_f32_slice(&lanes.map(|value| value.clamp(-most, most)));
                halves.map(|half| half.to_bits().into())
            };
        }
    }

    fn decode(&self, symbols: &[Symbols], panel: &mut [Lanes]) -> Option<Lanes> {
        for (lanes, symbols) in panel.iter_mut().zip(symbols) {
            if self.bits == 32 {
                *lanes = symbols.map(f32::from_bits);
            } else {
                symbols.map(|bits| f16::from_bits(bits as u16)).convert_to_f32_slice(lanes);
            }
        }
        None
    }

    fn arrays(&self) -> Vec<CodecArray> {
        Vec::new()
    }
}
