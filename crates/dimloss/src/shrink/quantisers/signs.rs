//! One bit for each number: its sign.

use super::quantiser::{CodecArray, Family, Quantiser, Symbols};
use crate::shrink::panels::Lanes;
use crate::shrink::plan::at_parts;
use crate::shrink::projection::Axes;

pub(super) const FAMILY: Family = Family {
    id: "signs",
    summary: "The sign of each centred number. The query stays in floats.",
    plans: |columns| {
        [at_parts(columns, Axes::Centred, 1, &[24]), at_parts(columns, Axes::Rotated, 1, &[12])].concat()
    },
    name: |plan, columns| format!("{}signs", plan.prefix(columns)),
    train: |plan, sample, _| {
        let size = |column| sample.column(column).map(|value| f64::from(value.abs())).sum::<f64>();
        let sizes = (0..plan.size).map(|column| (size(column) / sample.rows as f64) as f32);
        Some(Box::new(Signs(sizes.collect())))
    },
    python: r#"
def quantise(z: Floats) -> Symbols:
    return (z > 0).astype(np.uint32)


def restore(symbols: Symbols) -> tuple[Floats, Floats | None]:
    return np.where(symbols > 0, TABLES["size"], -TABLES["size"]), None
"#,
    ..Family::TEMPLATE
};

pub(super) const HAMMING: Family = Family {
    id: "hamming",
    summary: "The sign of each number, in the query too. Rows are ranked by how many signs agree.",
    plans: |columns| {
        [at_parts(columns, Axes::Raw, 1, &[24, 12]), at_parts(columns, Axes::Rotated, 1, &[24, 12])].concat()
    },
    name: |plan, columns| format!("{}hamming", plan.prefix(columns)),
    train: |plan, _, _| Some(Box::new(Signs(vec![1.0; plan.size]))),
    is_hamming: true,
    pgvector: Some(|_| "bit"),
    ..FAMILY
};

/// The size that each column's sign stands for.
struct Signs(Vec<f32>);

impl Quantiser for Signs {
    fn dims(&self) -> usize {
        self.0.len()
    }

    fn widths(&self) -> Vec<usize> {
        vec![1; self.0.len()]
    }

    fn encode(&self, panel: &[Lanes], symbols: &mut [Symbols]) {
        panel
            .iter()
            .zip(symbols)
            .for_each(|(lanes, symbols)| *symbols = lanes.map(|value| (value > 0.0).into()));
    }

    fn decode(&self, symbols: &[Symbols], panel: &mut [Lanes]) -> Option<Lanes> {
        for ((lanes, symbols), &size) in panel.iter_mut().zip(symbols).zip(&self.0) {
            *lanes = symbols.map(|symbol| (2 * symbol.cast_signed() - 1) as f32 * size);
        }
        None
    }

    fn arrays(&self) -> Vec<CodecArray> {
        vec![CodecArray::vector("size", self.0.clone())]
    }
}
