//! `shares`, `hellinger` and `clr`, for rows whose total says more about the sampling than about the item.

use crate::error::{Result, ensure};
use crate::note::{first_few, thousands};
use crate::numeric::linalg::mean;
use crate::prepare::context::Context;
use crate::prepare::step::{About, Apply, Step};
use crate::prepare::table::RawTable;
use crate::spec::params::{NonNegative, Positive};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Refuses negative cells and empty rows, and returns each row's sum.
fn row_sums(step: &str, table: &RawTable, context: &Context) -> Result<Vec<f64>> {
    context.check_non_negative(step, table, |_| true)?;
    let sums: Vec<f64> = (0..table.rows()).map(|row| table.values.row(row).iter().sum()).collect();
    let rows_where = |test: fn(f64) -> bool| {
        first_few((0..sums.len()).filter(|&row| test(sums[row])).map(context.name_row))
    };
    let (empty, vast) = (rows_where(|sum| sum == 0.0), rows_where(f64::is_infinite));
    ensure!(empty.is_empty(), "{step} has no meaning for a row that is all zeros; remove {empty}");
    ensure!(vast.is_empty(), "the cells of {vast} are too large to add up");
    Ok(sums)
}

fn divide_rows(step: &str, total: f64, table: &mut RawTable, context: &Context) -> Result<()> {
    for (row, sum) in row_sums(step, table, context)?.into_iter().enumerate() {
        table.values.row_mut(row).iter_mut().for_each(|value| *value = *value / sum * total);
    }
    Ok(())
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Shares {
    /// What each row then adds up to.
    total: Positive,
}

impl Default for Shares {
    fn default() -> Self {
        Self { total: Positive(1.0) }
    }
}

impl Step for Shares {
    const ABOUT: About = About {
        id: "shares",
        summary: "Divides each row by its sum. No cell may be negative, and no row all zeros.",
        suits: "counts from samples of unequal size",
        peers: Some("scanpy's `normalize_total`; vegan's `decostand(method = \"total\")`"),
        ..About::ROW_BY_ROW
    };
    type Fitted = Self;

    fn fit(self, table: &mut RawTable, context: &mut Context) -> Result<Self> {
        let action = format!("scaled each row to a total of {}", thousands(self.total.0));
        self.applied(table, context, action)
    }
}

impl Apply for Shares {
    fn apply(&self, table: &mut RawTable, context: &mut Context) -> Result<()> {
        divide_rows(Self::ABOUT.id, self.total.0, table, context)
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Hellinger {}

impl Step for Hellinger {
    const ABOUT: About = About {
        id: "hellinger",
        summary: "`shares`, and then `sqrt` (Legendre & Gallagher 2001).",
        suits: "abundances of species, for PCA and the other methods that need coordinates",
        peers: Some("vegan's `decostand(method = \"hellinger\")`"),
        ..About::ROW_BY_ROW
    };
    type Fitted = Self;

    fn fit(self, table: &mut RawTable, context: &mut Context) -> Result<Self> {
        self.applied(
            table,
            context,
            "took the square roots of each row's shares (the Hellinger transformation)",
        )
    }
}

impl Apply for Hellinger {
    fn apply(&self, table: &mut RawTable, context: &mut Context) -> Result<()> {
        divide_rows(Self::ABOUT.id, 1.0, table, context)?;
        table.values.update(|_, share| share.sqrt());
        Ok(())
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Clr {
    /// What is added to every cell first. 1 suits counts; shares need far less, or 0 if no cell is zero.
    pseudocount: NonNegative,
}

impl Default for Clr {
    fn default() -> Self {
        Self { pseudocount: NonNegative(1.0) }
    }
}

impl Step for Clr {
    const ABOUT: About = About {
        id: "clr",
        summary: "The centred log-ratio: logarithms, less each row's mean logarithm (Aitchison 1982).",
        suits: "compositions, such as microbiome counts or oxides, where only ratios have a meaning",
        peers: Some("scikit-bio's `clr`; vegan's `decostand(method = \"clr\")`"),
        ..About::ROW_BY_ROW
    };
    type Fitted = Self;

    fn fit(self, table: &mut RawTable, context: &mut Context) -> Result<Self> {
        let pseudocount = self.pseudocount.0;
        if pseudocount > 0.0 && table.values.max_abs() <= pseudocount {
            context.warnings.push(
                format!(
                    "no cell is above the pseudocount of {pseudocount}, which therefore hides the ratios; set a \
                     smaller one, as in clr:pseudocount=1e-6"
                )
                .into(),
            );
        }
        self.applied(table, context, format!("took centred log-ratios, with a pseudocount of {pseudocount}"))
    }
}

impl Apply for Clr {
    fn apply(&self, table: &mut RawTable, context: &mut Context) -> Result<()> {
        row_sums(Self::ABOUT.id, table, context)?;
        for row in 0..table.rows() {
            let cells = table.values.row_mut(row);
            cells.iter_mut().for_each(|cell| *cell = (*cell + self.pseudocount.0).ln());
            if let Some(zero) = cells.iter().position(|cell| cell.is_infinite()) {
                ensure!(
                    false,
                    "{} is 0, so clr needs a pseudocount above 0",
                    context.place(row, &table.names[zero])
                );
            }
            let centre = mean(cells);
            cells.iter_mut().for_each(|cell| *cell -= centre);
        }
        Ok(())
    }
}
