//! `variable`: the most variable genes.

use crate::error::{Result, ensure};
use crate::note::thousands;
use crate::prepare::context::Context;
use crate::prepare::dispersion::{Sums, most_variable};
use crate::prepare::step::{About, Apply, Step};
use crate::prepare::table::RawTable;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::num::NonZeroUsize;

/// No logarithm of a count is this large: e to this power is 500 million.
const LARGEST_LOGARITHM: f64 = 20.0;

#[derive(Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Variable {
    /// The number of columns to keep.
    n: NonZeroUsize,
    /// Whether the cells are ln(1 + x), so that variability is judged on x. By default they are after `log1p`, and
    /// as the first step if they have fractions and stay under 20.
    logged: Option<bool>,
}

impl Default for Variable {
    fn default() -> Self {
        Self { n: const { NonZeroUsize::new(2000).unwrap() }, logged: None }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct KeptColumns {
    is_kept: Vec<bool>,
}

impl Step for Variable {
    const ABOUT: About = About {
        id: "variable",
        summary: "Keeps the columns whose variance over their mean is highest among columns of a like mean \
                  (Satija et al. 2015). No cell may be negative.",
        suits: "gene expression that is already normalised",
        new_rows: "the same columns are kept",
        peers: Some("scanpy's `highly_variable_genes(flavor=\"seurat\")`"),
        learns: true,
        ..About::ROW_BY_ROW
    };
    type Fitted = KeptColumns;

    fn fit(self, table: &mut RawTable, context: &mut Context) -> Result<KeptColumns> {
        context.check_non_negative(Self::ABOUT.id, table, |_| true)?;
        let is_logged = self.logged.or(context.is_logged).unwrap_or_else(|| {
            let has_fractions = table.values.values().iter().any(|value| value.fract() != 0.0);
            let looks_logged = has_fractions && table.values.max_abs() < LARGEST_LOGARITHM;
            if looks_logged {
                let note =
                    "variable takes the cells to be ln(1 + x); if they are not, write variable:logged=false";
                context.notes.push(note.into());
            }
            looks_logged
        });
        let mut genes = vec![Sums::default(); table.width()];
        for row in 0..table.rows() {
            for (gene, &value) in genes.iter_mut().zip(table.values.row(row)).filter(|pair| *pair.1 != 0.0) {
                gene.add(if is_logged { value.exp_m1() } else { value });
            }
        }
        let is_kept = most_variable(&genes, table.rows(), self.n.get());
        let kept = is_kept.iter().filter(|&&kept| kept).count();
        ensure!(kept > 0, "variable finds no column that varies");
        let action =
            format!("kept the {} most variable of {} columns", thousands(kept), thousands(is_kept.len()));
        KeptColumns { is_kept }.applied(table, context, action)
    }
}

impl Apply for KeptColumns {
    fn apply(&self, table: &mut RawTable, _: &mut Context) -> Result<()> {
        table.retain_columns(&self.is_kept);
        Ok(())
    }
}
