//! A measure's entry in the registry.

use super::engine::needs::Needs;
use super::facts::{Direction, Facts, Surrogate};
use super::input::{MeasureInput, MeasureOutput, ScoredRows};
use super::memory::Workspace;
use crate::error::Result;
use crate::spec::params::{self, Parameter, Params};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::sync::Arc;

/// What a measure is, and how to read it.
#[derive(Clone, Serialize)]
#[non_exhaustive]
pub struct MeasureInfo {
    /// The name in a spec.
    pub id: &'static str,
    /// Other names that a spec may use.
    pub aliases: &'static [&'static str],
    /// What it tells, in a sentence.
    pub meaning: &'static str,
    /// The values it can take.
    pub range: &'static str,
    /// The value for a map that knows nothing of the data, in words.
    pub chance: Option<&'static str>,
    /// How its time grows with the number of rows n.
    pub cost: &'static str,
    /// Where it was published.
    pub source: &'static str,
    /// Whether the source leaves gaps, so that its authors' own numbers may differ.
    pub our_reading: bool,
    /// How other tools' conventions differ.
    pub peers: Option<&'static str>,
    /// The measure to use instead, if this one changes when the map is multiplied by a constant.
    pub scale_free: Option<&'static str>,
    /// Whether it needs class labels.
    pub needs_labels: bool,
    /// Whether it depends on the neighbourhood size k.
    pub uses_k: bool,
    /// Whether it needs only each row's ranks, and so can judge held-out rows.
    pub on_ranks: bool,
    #[doc(hidden)]
    #[serde(skip)]
    pub facts: Facts,
    #[serde(skip)]
    pub(crate) kind: ValueKind,
    /// The chance level, given the scored rows and k.
    #[serde(skip)]
    pub(crate) chance_level: fn(&ScoredRows, f64) -> Option<f64>,
    /// Whether the chance level has no formula, and is the score of a map of noise.
    #[serde(skip)]
    pub(crate) has_simulated_chance: bool,
    #[serde(skip)]
    pub(crate) needs: Needs,
    #[serde(skip)]
    pub(crate) workspace: Workspace,
    #[serde(skip)]
    pub(crate) definition: Definition,
}

/// What kind of value a measure gives, and so how that becomes a quality, for which 1 is best.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ValueKind {
    Quality,
    Loss,
    /// A loss, where a negative value is no better than 0.
    Excess,
    Correlation,
    /// Lower is better, but there is no scale on which to call it a share.
    Unbounded,
    /// Higher is better, on no known scale.
    Gain,
    /// It describes the map without judging it.
    Descriptive,
    Table,
}

/// A measure with its parameters set.
pub(crate) trait Measure: Send + Sync {
    fn score(&self, input: &MeasureInput, k: usize) -> Result<MeasureOutput>;

    /// How many neighbours the measure looks at, whatever k is.
    fn depth(&self) -> usize {
        0
    }

    /// The chance level, where that depends on the parameters.
    fn chance(&self, _scored: &ScoredRows, _k: f64) -> Option<f64> {
        None
    }

    /// What is descended to improve it, where that depends on its parameters.
    fn surrogate(&self) -> Option<Surrogate> {
        None
    }

    /// What is wrong with the parameters, taken together.
    fn fault(&self) -> Option<&'static str> {
        None
    }
}

type Plain = fn(&MeasureInput, usize) -> Result<MeasureOutput>;
type Parser = fn(&str, &Params) -> Result<Arc<dyn Measure>>;

impl Measure for Plain {
    fn score(&self, input: &MeasureInput, k: usize) -> Result<MeasureOutput> {
        self(input, k)
    }
}

/// How a measure is computed.
#[derive(Clone, Copy)]
pub(crate) enum Definition {
    /// It has no parameter but k.
    Plain(Plain),
    Parameterized {
        parse: Parser,
        describe: fn() -> Vec<Parameter>,
    },
}

/// The definition of a measure whose parameters are the fields of `F`.
pub(crate) const fn parameterized<F: Measure + DeserializeOwned + JsonSchema + 'static>() -> Definition {
    Definition::Parameterized {
        parse: |id, params| Ok(Arc::new(params::parse::<F>(id, params)?)),
        describe: params::describe::<F>,
    }
}

/// The start of an entry for a measure of each point's k nearest neighbours.
pub(crate) const LOCAL: MeasureInfo = MeasureInfo {
    id: "",
    aliases: &[],
    meaning: "",
    range: "0 to 1",
    chance: None,
    cost: "n²",
    source: "",
    our_reading: false,
    peers: None,
    scale_free: None,
    needs_labels: false,
    uses_k: true,
    on_ranks: true,
    facts: Facts::NONE,
    kind: ValueKind::Quality,
    chance_level: |_, _| None,
    has_simulated_chance: false,
    needs: Needs::NOTHING,
    workspace: Workspace::Rows,
    definition: Definition::Plain(|_, _| Ok(MeasureOutput::default())),
};

/// The start of an entry for a measure that has no k.
pub(crate) const GLOBAL: MeasureInfo = MeasureInfo { uses_k: false, on_ranks: false, ..LOCAL };

/// The start of an entry for a measure that has no k, and is built on ranks.
pub(crate) const RANKED: MeasureInfo = MeasureInfo { uses_k: false, ..LOCAL };

/// The start of an entry for a measure that has no k, and no formula for its chance level.
pub(crate) const SIMULATED: MeasureInfo = MeasureInfo {
    chance: Some("what a seeded Gaussian cloud in two dimensions scores"),
    has_simulated_chance: true,
    ..GLOBAL
};

impl MeasureInfo {
    /// The measure's parameters, `k` among them if it has one.
    pub fn parameters(&self) -> Vec<Parameter> {
        let mut parameters = match self.definition {
            Definition::Plain(_) => Vec::new(),
            Definition::Parameterized { describe, .. } => describe(),
        };
        let help = "The neighbourhood size, from 1 to n − 1; by default that of the run.".into();
        parameters.extend(self.uses_k.then(|| Parameter {
            name: "k".into(),
            kind: "integer",
            default: None,
            help,
        }));
        parameters
    }

    /// "higher" or "lower", if one direction is better.
    pub fn better(&self) -> Option<&'static str> {
        self.direction().map(|direction| match direction {
            Direction::Higher => "higher",
            Direction::Lower => "lower",
        })
    }

    /// Which way its value improves, if it judges the map.
    #[doc(hidden)]
    pub fn direction(&self) -> Option<Direction> {
        match self.kind {
            ValueKind::Quality | ValueKind::Correlation | ValueKind::Gain => Some(Direction::Higher),
            ValueKind::Loss | ValueKind::Excess | ValueKind::Unbounded => Some(Direction::Lower),
            ValueKind::Descriptive | ValueKind::Table => None,
        }
    }

    /// Whether it gives a curve or a table instead of a number.
    pub fn is_table(&self) -> bool {
        self.kind == ValueKind::Table
    }

    /// The quality, which goes past 1 for a map that does better than the data, so that such maps differ.
    pub(crate) fn uncapped_quality(&self, value: f64) -> Option<f64> {
        if self.kind == ValueKind::Excess { Some(1.0 - value) } else { self.quality(value) }
    }

    /// The part of an interval that the measure's values can take.
    pub(crate) fn clip(&self, [low, high]: [f64; 2]) -> [f64; 2] {
        match self.kind {
            ValueKind::Quality => [low, high.min(1.0)],
            ValueKind::Loss | ValueKind::Unbounded => [low.max(0.0), high],
            ValueKind::Excess | ValueKind::Correlation => [low.max(-1.0), high.min(1.0)],
            ValueKind::Gain | ValueKind::Descriptive | ValueKind::Table => [low, high],
        }
    }

    /// Whether its values lie on the common scale of [`Self::quality`].
    #[doc(hidden)]
    pub fn has_quality(&self) -> bool {
        self.quality(0.0).is_some()
    }

    /// `value` on the common scale where 1 is best and loss is 1 − quality. It is not clamped.
    pub fn quality(&self, value: f64) -> Option<f64> {
        match self.kind {
            ValueKind::Quality => Some(value),
            ValueKind::Loss => Some(1.0 - value),
            ValueKind::Excess => Some(1.0 - value.max(0.0)),
            ValueKind::Correlation => Some(1f64.midpoint(value)),
            ValueKind::Unbounded | ValueKind::Gain | ValueKind::Descriptive | ValueKind::Table => None,
        }
    }
}
