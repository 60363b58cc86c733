//! A cell is one method on one data set, in one dimension, once: what determines it, and what it holds.

use crate::error::Result;
use crate::exec::executor::AsText;
use crate::note::{Note, Spelling, Topic};
use crate::scoring::scores::GroupMeans;
use crate::scoring::spec::PlanSpec;
use crate::{Matrix, MeanScore, MethodSpec, Score, Value};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The key of a fit's time in [`Scored::seconds`].
pub(super) const FIT_TIME: &str = "fit";
/// Maps of up to this many dimensions can be plotted, and are kept.
pub(super) const MAX_PLOTTED_DIMS: usize = 3;
/// The most coordinates in a map that is kept only because the verdict may recommend it.
pub(super) const MAX_KEPT_VALUES: usize = 1 << 17;

/// A hash that stands for the numbers of a data set or a map.
pub(super) type Fingerprint = [u8; 32];

/// All that a cell's scores depend on. A store's key is its hash, and a worker is sent it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct CellSpec {
    pub data: Fingerprint,
    pub source: MapSource,
    pub dims: usize,
    pub repeat: usize,
    pub seed: u64,
    pub memory: u64,
    pub plan: PlanSpec,
    /// The measures that were asked for. The plan's others are stand-ins.
    pub asked: Vec<String>,
    /// Whether the fit is left out for its cost.
    pub too_slow: bool,
    /// Whether the map is kept beside its scores, however good they are.
    pub keep_map: bool,
}

/// Where a cell's map comes from.
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum MapSource {
    Method(AsText<MethodSpec>),
    /// The user's own method, of this name.
    Custom(String),
    Given(Fingerprint),
}

impl CellSpec {
    pub fn method(&self) -> Option<&MethodSpec> {
        match &self.source {
            MapSource::Method(method) => Some(method),
            MapSource::Custom(_) | MapSource::Given(_) => None,
        }
    }

    pub fn custom_name(&self) -> Option<&str> {
        match &self.source {
            MapSource::Custom(name) => Some(name),
            MapSource::Method(_) | MapSource::Given(_) => None,
        }
    }

    pub fn is_given(&self) -> bool {
        matches!(self.source, MapSource::Given(_))
    }

    /// Whether one fit can be cut to every lower dimension.
    pub fn is_nested(&self) -> bool {
        self.method().is_some_and(|method| method.info().nested)
    }
}

/// A finished cell, as it is stored and as a worker returns it. Every sentence is still a [`Note`], so
/// that the front end which reads the cell spells it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum CellOutput {
    Scored(Box<ScoredOutput>),
    Skipped(Note),
}

#[derive(Serialize, Deserialize)]
pub(super) struct ScoredOutput {
    /// All but the notes and the reasons.
    pub numbers: Scored,
    pub notes: Vec<Note>,
    /// Why a measure has no value, by its spec.
    pub reasons: BTreeMap<String, Note>,
    /// The map, row after row, if it is kept.
    pub coordinates: Option<Vec<f64>>,
    pub group_means: GroupMeans,
}

/// A cell of the results, with what only the verdict needs of it.
pub(super) struct Record {
    pub cell: Cell,
    pub coordinates: Option<Matrix>,
    pub group_means: GroupMeans,
}

impl CellOutput {
    /// Whether any study would find the same. A refusal for memory depends on what else the study holds.
    pub fn is_lasting(&self) -> bool {
        match self {
            Self::Scored(scored) => scored.reasons.values().all(|reason| reason.topic != Topic::Memory),
            Self::Skipped(reason) => reason.topic != Topic::Memory,
        }
    }

    /// The cell of `spec`, under the names and in the spelling of this study.
    pub fn into_record(
        self,
        spec: &CellSpec,
        dataset: &str,
        method: &str,
        spelling: Spelling,
    ) -> Result<Record> {
        let (outcome, coordinates, group_means) = match self {
            Self::Skipped(reason) => {
                (Outcome::Skipped { skipped: reason.spelt(spelling) }, None, GroupMeans::new())
            }
            Self::Scored(output) => {
                let ScoredOutput { numbers, notes, reasons, coordinates, group_means } = *output;
                let mut scored = Scored { notes: spelling.all(&notes), typed_notes: notes, ..numbers };
                for (measure, score) in scored.scores.iter_mut().chain(&mut scored.stand_ins) {
                    score.reason = reasons.get(measure).map(|reason| reason.spelt(spelling));
                }
                (Outcome::Scored(scored), coordinates, group_means)
            }
        };
        let (dims, repeat) = (spec.dims, spec.repeat);
        Ok(Record {
            cell: Cell { dataset: dataset.into(), method: method.into(), dims, repeat, outcome },
            coordinates: coordinates
                .map(|values| Matrix::new(values.len() / dims, dims, values))
                .transpose()?,
            group_means,
        })
    }
}

/// One method on one data set, in one dimension, once.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cell {
    /// The data set's name.
    pub dataset: String,
    /// The method's spec, or a given map's name.
    pub method: String,
    /// The map's dimension.
    pub dims: usize,
    /// Which run this is, from 0.
    pub repeat: usize,
    /// The scores, or why there are none.
    #[serde(flatten)]
    pub outcome: Outcome,
}

/// What became of a cell.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Outcome {
    /// The map was made and scored.
    Scored(Scored),
    /// No map could be made.
    #[non_exhaustive]
    Skipped {
        /// The reason.
        skipped: String,
    },
}

/// A scored cell.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Scored {
    /// The method's parameters, with the defaults resolved.
    pub params: BTreeMap<String, Value>,
    /// By measure spec. A cell made only to find the smallest dimension has the deciding one alone.
    pub scores: BTreeMap<String, Score>,
    /// The scale-free measures that the guarded ranking takes in the place of others.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub stand_ins: BTreeMap<String, Score>,
    /// Curves and tables, by id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub curves: BTreeMap<String, Value>,
    /// What the solver reports.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub diagnostics: BTreeMap<String, f64>,
    /// The time of the `fit`, the `shared_pass` and each measure. A nested fit counts in one cell.
    pub seconds: BTreeMap<String, f64>,
    /// Every repair and approximation.
    pub notes: Vec<String>,
    #[doc(hidden)]
    #[serde(skip)]
    pub typed_notes: Vec<Note>,
}

impl Cell {
    /// The cell's results, unless it was skipped.
    pub fn scored(&self) -> Option<&Scored> {
        match &self.outcome {
            Outcome::Scored(scored) => Some(scored),
            Outcome::Skipped { .. } => None,
        }
    }

    /// The cell's score by `measure`.
    pub fn score(&self, measure: &str) -> Option<&Score> {
        self.scored().and_then(|scored| scored.scores.get(measure).or(scored.stand_ins.get(measure)))
    }
}

/// One point of a curve of quality against dimension.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct CurvePoint {
    pub dims: usize,
    pub quality: f64,
}

/// One method's mean quality over repeats at each dimension that has one, by rising dimension.
pub(super) fn quality_curve<'a>(cells: impl Iterator<Item = &'a Cell>, measure: &str) -> Vec<CurvePoint> {
    let mut by_dims = BTreeMap::<usize, Vec<&Score>>::new();
    for cell in cells {
        by_dims.entry(cell.dims).or_default().extend(cell.score(measure));
    }
    let point = |(dims, repeats)| Some(CurvePoint { dims, quality: MeanScore::over(repeats)?.quality? });
    by_dims.into_iter().filter_map(point).collect()
}

/// The [`quality_curve`] of the records of `method`.
pub(super) fn method_curve(records: &[Record], method: &str, measure: &str) -> Vec<CurvePoint> {
    quality_curve(records.iter().map(|record| &record.cell).filter(|cell| cell.method == method), measure)
}

/// Whether a quality meets the loss budget, allowing for the rounding in, say, 1 − 0.9.
pub(super) fn within_budget(quality: f64, max_loss: f64) -> bool {
    1.0 - quality <= max_loss + 1e-12
}
