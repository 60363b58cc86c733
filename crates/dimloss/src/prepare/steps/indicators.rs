//! `onehot` and `mixed`, which turn categories into columns of numbers.

use crate::error::Result;
use crate::note::{first_few, plural};
use crate::numeric::stats::is_constant;
use crate::prepare::context::Context;
use crate::prepare::levels::Levels;
use crate::prepare::step::{About, Apply, Step};
use crate::prepare::table::RawTable;
use crate::space::size::F64_BYTES;
use crate::spec::params::Share;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const NEW_ROWS: &str =
    "a category that training lacked joins the rare ones, or else sets no indicator; a warning names it";

fn default_rare() -> Share {
    Share(0.01)
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Onehot {
    /// The categories that under this share of the rows have get one indicator between them; from 0 to 1.
    #[serde(default = "default_rare")]
    rare: Share,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Mixed {
    /// The categories that under this share of the rows have get one indicator between them; from 0 to 1.
    #[serde(default = "default_rare")]
    rare: Share,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Indicators {
    levels: Vec<Levels>,
}

impl Indicators {
    fn fit(rare: Share, table: &RawTable, context: &mut Context) -> Result<Self> {
        context.remember_columns(table)?;
        let levels: Vec<Levels> =
            table.categories.iter().map(|category| Levels::fit(category, rare.0, context)).collect();
        let lone =
            first_few(levels.iter().filter(|levels| levels.shares.len() < 2).map(|levels| &levels.column));
        if !lone.is_empty() {
            context.notes.push(format!("left out for having one category, or only rare ones: {lone}").into());
        }
        Ok(Self { levels })
    }

    fn used(&self) -> impl Iterator<Item = &Levels> {
        self.levels.iter().filter(|levels| levels.shares.len() > 1)
    }

    fn width(&self) -> usize {
        self.used().map(|levels| levels.shares.len()).sum()
    }

    fn action(&self, rare: Share) -> String {
        let columns = plural(self.used().count(), "column");
        let action = format!("turned {columns} of categories into {} indicators", self.width());
        match self.used().filter(|levels| levels.pool.is_some()).count() {
            0 => action,
            pooled => format!(
                "{action} (in {pooled}, categories under {}% of the rows share one)",
                (1e8 * rare.0).round() / 1e6
            ),
        }
    }

    /// Appends the indicators. `weigh` is given an indicator's 0 or 1, and its mean in training.
    fn append(
        &self,
        weigh: impl Fn(f64, f64) -> f64,
        table: &mut RawTable,
        context: &mut Context,
    ) -> Result<()> {
        let (mut first, width) = (table.width(), table.width() + self.width());
        context
            .beside(table)
            .afford("encoding the categories", F64_BYTES * table.rows() as f64 * width as f64)?;
        table.values = table.values.with_width(width);
        let categories = self.levels.iter().zip(std::mem::take(&mut table.categories));
        for (levels, category) in categories.filter(|(levels, _)| levels.shares.len() > 1) {
            let fate = if levels.pool.is_some() { "counts as a rare category" } else { "sets no indicator" };
            for (row, code) in levels.encode(&category.cells, false, fate, context).into_iter().enumerate() {
                for (at, &share) in levels.shares.iter().enumerate() {
                    table.values[(row, first + at)] =
                        weigh(f64::from(code.or(levels.pool) == Some(at)), share);
                }
            }
            first += levels.shares.len();
            table.names.extend(levels.names());
        }
        Ok(())
    }
}

impl Step for Onehot {
    const ABOUT: About = About {
        id: "onehot",
        summary: "Gives each category, and each boolean's two values, a column of 1 and 0. A blank is a category.",
        suits: "categories alone, or beside numbers that lie between 0 and 1",
        new_rows: NEW_ROWS,
        peers: Some("scikit-learn's `OneHotEncoder(min_frequency=0.01)`"),
        encodes_categories: true,
        learns: true,
        settles_units: false,
        ..About::ROW_BY_ROW
    };
    type Fitted = Indicators;

    fn fit(self, table: &mut RawTable, context: &mut Context) -> Result<Indicators> {
        let indicators = Indicators::fit(self.rare, table, context)?;
        let action = indicators.action(self.rare);
        indicators.applied(table, context, action)
    }
}

impl Apply for Indicators {
    fn apply(&self, table: &mut RawTable, context: &mut Context) -> Result<()> {
        self.append(|indicator, _| indicator, table, context)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct MixedWeights {
    varies: Vec<bool>,
    means: Vec<f64>,
    deviations: Vec<f64>,
    indicators: Indicators,
}

impl Step for Mixed {
    const ABOUT: About = About {
        id: "mixed",
        summary: "Weighs numbers and categories as factor analysis of mixed data does (Pagès 2004): each number is \
                  standardised, and each indicator z with mean p becomes (z − p)/√p. PCA of the result is FAMD.",
        suits: "surveys and records, with numbers in many units beside categories",
        new_rows: NEW_ROWS,
        peers: Some("`FAMD` in prince and FactoMineR, with `rare=0`"),
        encodes_categories: true,
        learns: true,
        ..About::ROW_BY_ROW
    };
    type Fitted = MixedWeights;

    fn fit(self, table: &mut RawTable, context: &mut Context) -> Result<MixedWeights> {
        let indicators = Indicators::fit(self.rare, table, context)?;
        let varies: Vec<bool> = table.values.ranges().into_iter().map(|range| !is_constant(range)).collect();
        let constant = first_few(table.names.iter().zip(&varies).filter(|pair| !pair.1).map(|pair| pair.0));
        if !constant.is_empty() {
            context
                .notes
                .push(format!("constant columns cannot be standardised and are left out: {constant}").into());
        }
        let means = table.values.means();
        let deviation = |(column, mean): (usize, &f64)| {
            let squares: f64 = table.values.column(column).map(|value| (value - mean).powi(2)).sum();
            (squares / table.rows() as f64).sqrt()
        };
        let deviations = means.iter().enumerate().map(deviation).collect();
        let numbers = varies.iter().filter(|&&varies| varies).count();
        let action = format!(
            "standardised {} of numbers, and {}, weighted as in factor analysis of mixed data",
            plural(numbers, "column"),
            indicators.action(self.rare)
        );
        MixedWeights { varies, means, deviations, indicators }.applied(table, context, action)
    }
}

impl Apply for MixedWeights {
    fn apply(&self, table: &mut RawTable, context: &mut Context) -> Result<()> {
        table.values.update(|column, value| (value - self.means[column]) / self.deviations[column]);
        table.retain_columns(&self.varies);
        self.indicators.append(|indicator, share| (indicator - share) / share.sqrt(), table, context)
    }
}
