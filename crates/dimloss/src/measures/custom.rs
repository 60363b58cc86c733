//! A measure that the user brings. A spec holds only its name, and the run holds the code.

use super::facts::Direction;
use super::info::{GLOBAL, Measure, MeasureInfo, ValueKind};
use super::input::{MeasureInput, MeasureOutput};
use super::memory::Workspace;
use crate::error::{Because, Result, ensure};

const HIGHER: MeasureInfo = MeasureInfo {
    id: "custom",
    meaning: "Your own measure.",
    range: "unknown",
    cost: "unknown",
    kind: ValueKind::Gain,
    workspace: Workspace::Copies(2),
    ..GLOBAL
};

/// By the word that stands for each in a spec's full text. One that decides a verdict needs a quality, for which 1, or
/// 0 if lower is better, is taken as perfect.
pub(super) static KINDS: [(&str, MeasureInfo); 4] = [
    ("higher", HIGHER),
    ("lower", MeasureInfo { kind: ValueKind::Unbounded, ..HIGHER }),
    ("quality", MeasureInfo { kind: ValueKind::Quality, ..HIGHER }),
    ("loss", MeasureInfo { kind: ValueKind::Loss, ..HIGHER }),
];

/// The word of [`KINDS`] for a measure that improves in this direction, and has a quality or not.
pub(super) fn kind(direction: Direction, has_quality: bool) -> &'static str {
    KINDS[usize::from(direction == Direction::Lower) + 2 * usize::from(has_quality)].0
}

pub(super) struct Custom(pub String);

impl Measure for Custom {
    fn score(&self, input: &MeasureInput, _: usize) -> Result<MeasureOutput> {
        let measures = input.run.custom_measures.as_ref().because("its code is not at hand")?;
        let labels = input.data.labels().ok().map(|labels| &labels.of[..]);
        let value = measures.score(
            &self.0,
            input.data.len(),
            input.data.values().values(),
            input.map.values().values(),
            labels,
        )?;
        ensure!(value.is_finite(), "it returned {value}");
        Ok(MeasureOutput::of(value))
    }
}
