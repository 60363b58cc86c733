//! How a finished map places new rows. Each row is placed alone, so its bytes never depend on others.
//!
//! Saved models store these types by the names of their fields and variants. Where a name has changed,
//! `serde(rename)` keeps the stored one.

pub(crate) mod autoencoder;
pub(crate) mod grid;
pub(crate) mod gtm;
pub(crate) mod nmf;
pub(crate) mod nonparametric;
pub(crate) mod parametric;
pub(crate) mod point_loss;
pub(crate) mod polyline;
pub(crate) mod som;

use crate::error::Result;
use crate::exec::memory::Demand;
use crate::space::size::{F64_BYTES, TableSize};
use crate::{Matrix, Run};
use nonparametric::{NonparametricMap, Reference};
use parametric::ParametricMap;
use serde::{Deserialize, Serialize};

/// How a method places new rows, before it is given the training rows to refer to.
#[derive(Clone)]
pub(crate) enum OutOfSample {
    /// By a function of the row's own values.
    Parametric(ParametricMap),
    /// By its distances to the rows that were fitted.
    Nonparametric(NonparametricMap),
}

impl Default for OutOfSample {
    fn default() -> Self {
        Self::Nonparametric(NonparametricMap::default())
    }
}

/// An [`OutOfSample`] rule with all that it needs to place rows.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Transform {
    #[serde(rename = "Formula")]
    Parametric(ParametricMap),
    #[serde(rename = "Relative")]
    Nonparametric(NonparametricMap, Reference),
}

impl Transform {
    /// Places `rows`. Under precomputed distances, a row holds its distances to all the training rows.
    pub fn apply(&self, rows: &Matrix, run: &Run) -> Result<Matrix> {
        self.apply_within(0.0, rows, run)
    }

    /// Like [`Self::apply`], but a row within `rounding` of a training row gets that row's coordinates.
    pub fn apply_within(&self, rounding: f64, rows: &Matrix, run: &Run) -> Result<Matrix> {
        match self {
            Self::Parametric(parametric) => Ok(parametric.transform(rows, run)),
            Self::Nonparametric(nonparametric, reference) => {
                nonparametric.transform(reference, rounding, rows, run)
            }
        }
    }

    /// The bytes that it holds, and the demand of placing a `table` of new rows in `dims` dimensions.
    pub fn memory(&self, table: TableSize, dims: usize) -> (f64, Demand) {
        match self {
            Self::Parametric(parametric) => {
                let per_thread = 2.0 * F64_BYTES * table.columns as f64;
                (parametric.bytes(), Demand { shared: table.fit(dims).maps(), per_thread })
            }
            Self::Nonparametric(nonparametric, reference) => {
                let demand = nonparametric.demand(reference, table.rows);
                (nonparametric.bytes(reference), demand.plus(table.fit(dims).maps()))
            }
        }
    }

    pub fn parametric(&self) -> Option<&ParametricMap> {
        if let Self::Parametric(parametric) = self { Some(parametric) } else { None }
    }

    /// Multiplies each axis by its sign.
    pub fn flip(&mut self, signs: &[f64]) {
        match self {
            Self::Parametric(parametric) => parametric.flip(signs),
            Self::Nonparametric(_, reference) => {
                reference.map.update(|axis, value| value * signs[axis] + 0.0)
            }
        }
    }
}
