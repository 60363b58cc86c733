//! How a finished map places new rows. Each row is placed alone, so its bytes never depend on others.

pub(crate) mod curve;
pub(crate) mod formula;
pub(crate) mod lattice;
pub(crate) mod mixture;
pub(crate) mod network;
pub(crate) mod own_cost;
pub(crate) mod parts;
pub(crate) mod relative;

use crate::error::Result;
use crate::{Matrix, Run};
use formula::Formula;
use relative::{Anchors, Relative};
use serde::{Deserialize, Serialize};

/// What a method says about new rows.
#[derive(Clone)]
pub(crate) enum Rule {
    /// A function of the row's own numbers.
    Formula(Formula),
    /// By its distances to the rows that were fitted.
    Relative(Relative),
}

impl Default for Rule {
    fn default() -> Self {
        Self::Relative(Relative::default())
    }
}

/// A rule with all that it needs. Its layout is part of the format of saved models.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Placer {
    Formula(Formula),
    Relative(Relative, Anchors),
}

impl Placer {
    /// Under precomputed distances, a row holds its distances to all the training rows.
    pub fn place(&self, rows: &Matrix, run: &Run) -> Result<Matrix> {
        self.place_within(0.0, rows, run)
    }

    /// The same, where a row within `rounding` of a training row takes its place.
    pub fn place_within(&self, rounding: f64, rows: &Matrix, run: &Run) -> Result<Matrix> {
        match self {
            Self::Formula(formula) => Ok(formula.place(rows, run)),
            Self::Relative(rule, anchors) => rule.place(anchors, rounding, rows, run),
        }
    }

    pub fn formula(&self) -> Option<&Formula> {
        if let Self::Formula(formula) = self { Some(formula) } else { None }
    }

    /// Multiplies each axis by its sign.
    pub fn flip(&mut self, signs: &[f64]) {
        match self {
            Self::Formula(formula) => formula.flip(signs),
            Self::Relative(_, anchors) => anchors.map.update(|axis, value| value * signs[axis] + 0.0),
        }
    }
}
