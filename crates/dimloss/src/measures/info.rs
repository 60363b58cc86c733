//! A measure's entry in the registry.

use super::comparison::{Comparison, Finding};
use super::facts::{Direction, Facts, Surrogate};
use super::survey::Needs;
use crate::error::Result;
use crate::space::Space;
use crate::spec::params::{self, Parameter, Params};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::sync::Arc;

/// What a measure is, and how to read it.
#[derive(Clone, Serialize)]
#[non_exhaustive]
pub struct MeasureInfo {
    /// Its name in a spec.
    pub id: &'static str,
    /// Other names that a spec may use.
    pub aliases: &'static [&'static str],
    /// What it tells, in a sentence.
    pub meaning: &'static str,
    /// The values it can take.
    pub range: &'static str,
    /// Its value for a map whose rows are shuffled, in words.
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
    pub(crate) reading: Reading,
    /// The chance level, given the data and k.
    #[serde(skip)]
    pub(crate) expected: fn(&Space, f64) -> Option<f64>,
    #[serde(skip)]
    pub(crate) needs: Needs,
    #[serde(skip)]
    pub(crate) formula: Definition,
}

/// How a value becomes a quality, for which 1 is best.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reading {
    Quality,
    Loss,
    /// A loss, where a negative value is no better than 0.
    Excess,
    Correlation,
    /// Lower is better, but there is no scale on which to call it a share.
    Unbounded,
    /// It describes the map without judging it.
    Descriptive,
    Table,
}

/// A measure with its parameters set.
pub(crate) trait Formula: Send + Sync {
    fn score(&self, pair: &Comparison, k: usize) -> Result<Finding>;

    /// How many neighbours it looks at whatever k is.
    fn depth(&self) -> usize {
        0
    }

    /// Its chance level, where that depends on its parameters.
    fn chance(&self, _data: &Space, _k: f64) -> Option<f64> {
        None
    }

    /// What is descended to improve it, where that depends on its parameters.
    fn surrogate(&self) -> Option<Surrogate> {
        None
    }

    /// What is wrong with its parameters, taken together.
    fn fault(&self) -> Option<&'static str> {
        None
    }
}

type Plain = fn(&Comparison, usize) -> Result<Finding>;
type Parser = fn(&str, &Params) -> Result<Arc<dyn Formula>>;

impl Formula for Plain {
    fn score(&self, pair: &Comparison, k: usize) -> Result<Finding> {
        self(pair, k)
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Definition {
    Plain(Plain),
    Tunable(Parser, fn() -> Vec<Parameter>),
}

/// The definition of a measure whose parameters are the fields of `F`.
pub(crate) const fn tunable<F: Formula + DeserializeOwned + JsonSchema + 'static>() -> Definition {
    Definition::Tunable(|id, params| Ok(Arc::new(params::parse::<F>(id, params)?)), params::describe::<F>)
}

/// The entry of a measure of each point's k nearest neighbours; others start from it too.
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
    reading: Reading::Quality,
    expected: |_, _| None,
    needs: Needs::NOTHING,
    formula: Definition::Plain(|_, _| Ok(Finding::default())),
};

/// The start of an entry for a measure that has no k.
pub(crate) const GLOBAL: MeasureInfo = MeasureInfo { uses_k: false, on_ranks: false, ..LOCAL };

/// The same, for a measure of ranks.
pub(crate) const RANKED: MeasureInfo = MeasureInfo { uses_k: false, ..LOCAL };

impl MeasureInfo {
    /// Its parameters, `k` among them if it has one.
    pub fn parameters(&self) -> Vec<Parameter> {
        let mut parameters = match self.formula {
            Definition::Plain(_) => Vec::new(),
            Definition::Tunable(_, describe) => describe(),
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
        match self.reading {
            Reading::Quality | Reading::Correlation => Some(Direction::Higher),
            Reading::Loss | Reading::Excess | Reading::Unbounded => Some(Direction::Lower),
            Reading::Descriptive | Reading::Table => None,
        }
    }

    /// Whether it gives a curve or a table instead of a number.
    pub fn is_table(&self) -> bool {
        self.reading == Reading::Table
    }

    /// The quality, but for a map that does better than the data, which is then told from others.
    pub(crate) fn merit(&self, value: f64) -> Option<f64> {
        if self.reading == Reading::Excess { Some(1.0 - value) } else { self.quality(value) }
    }

    /// The part of an interval that its values can reach.
    pub(crate) fn clip(&self, [low, high]: [f64; 2]) -> [f64; 2] {
        match self.reading {
            Reading::Quality => [low, high.min(1.0)],
            Reading::Loss | Reading::Unbounded => [low.max(0.0), high],
            Reading::Excess | Reading::Correlation => [low.max(-1.0), high.min(1.0)],
            Reading::Descriptive | Reading::Table => [low, high],
        }
    }

    /// `value` on the common scale where 1 is best and loss is 1 − quality. It is not clamped.
    pub fn quality(&self, value: f64) -> Option<f64> {
        match self.reading {
            Reading::Quality => Some(value),
            Reading::Loss => Some(1.0 - value),
            Reading::Excess => Some(1.0 - value.max(0.0)),
            Reading::Correlation => Some(1f64.midpoint(value)),
            Reading::Unbounded | Reading::Descriptive | Reading::Table => None,
        }
    }
}
