//! `log1p` and `sqrt`, which shorten a long tail.

use crate::error::Result;
use crate::note::first_few;
use crate::numeric::stats::skewness;
use crate::prepare::context::Context;
use crate::prepare::step::{About, Apply, Step};
use crate::prepare::table::RawTable;
use crate::spec::params::NonNegative;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Log1p {
    /// Changes only the columns whose skewness is above this and that have no negative cell; by default all.
    skew: Option<NonNegative>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Logarithms {
    is_changed: Vec<bool>,
}

impl Step for Log1p {
    const ABOUT: About = About {
        id: "log1p",
        summary: "Replaces each cell x by ln(1 + x). No cell may be negative.",
        suits: "amounts that span orders of magnitude, such as prices, areas or intensities",
        new_rows: "the same arithmetic, in the same columns",
        peers: Some("NumPy's and scanpy's `log1p`"),
        settles_units: false,
        ..About::ROW_BY_ROW
    };
    type Fitted = Logarithms;

    fn fit(self, table: &mut RawTable, context: &mut Context) -> Result<Logarithms> {
        let Some(NonNegative(least)) = self.skew else {
            context.is_logged = Some(true);
            return Logarithms { is_changed: vec![true; table.width()] }.applied(
                table,
                context,
                "took ln(1 + x)",
            );
        };
        let is_skewed = |column: usize| {
            let cells: Vec<f64> = table.values.column(column).collect();
            cells.iter().all(|&cell| cell >= 0.0) && skewness(&cells) > least
        };
        let is_changed: Vec<bool> = (0..table.width()).map(is_skewed).collect();
        let names: Vec<&String> =
            table.names.iter().zip(&is_changed).filter(|pair| *pair.1).map(|pair| pair.0).collect();
        let action = match names[..] {
            [] => format!("found no column to take ln(1 + x) of, for a skewness above {least}"),
            _ => {
                format!("took ln(1 + x) of the columns with a skewness above {least} ({})", first_few(names))
            }
        };
        Logarithms { is_changed }.applied(table, context, action)
    }
}

impl Apply for Logarithms {
    fn apply(&self, table: &mut RawTable, context: &mut Context) -> Result<()> {
        context.check_non_negative(Log1p::ABOUT.id, table, |column| self.is_changed[column])?;
        table.values.update(|column, value| if self.is_changed[column] { value.ln_1p() } else { value });
        Ok(())
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Sqrt {}

impl Step for Sqrt {
    const ABOUT: About = About {
        id: "sqrt",
        summary: "Replaces each cell by its square root. No cell may be negative.",
        suits: "counts whose totals matter, where the commonest columns should not decide alone",
        settles_units: false,
        ..About::ROW_BY_ROW
    };
    type Fitted = Self;

    fn fit(self, table: &mut RawTable, context: &mut Context) -> Result<Self> {
        self.applied(table, context, "took square roots")
    }
}

impl Apply for Sqrt {
    fn apply(&self, table: &mut RawTable, context: &mut Context) -> Result<()> {
        context.check_non_negative(Self::ABOUT.id, table, |_| true)?;
        table.values.update(|_, value| value.sqrt());
        Ok(())
    }
}
