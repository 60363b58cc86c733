//! Runs the steps in order, and keeps what they learnt for new rows.

use super::context::Context;
use super::gower::GowerEncoding;
use super::registry::FittedStep;
use super::spec::StepSpec;
use super::step::{About, Apply};
use super::table::RawTable;
use crate::error::{Because, Fault, Result, ensure};
use crate::note;
use serde::{Deserialize, Serialize};

/// Sums of squares stay finite under this size.
const LARGEST: f64 = 1e100;

/// All that turns raw rows into the numbers that are then scaled. Saved models store these fields by name.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Preparation {
    /// The steps as they could be typed.
    pub specs: Vec<String>,
    /// The names of the columns of categories that become features.
    pub categories: Vec<String>,
    steps: Vec<FittedStep>,
    gower: Option<GowerEncoding>,
}

impl Preparation {
    /// Prepares `table`, which ends dense. Categories that nothing encoded stay in it. `auto` must have been
    /// replaced by what it stands for.
    pub fn fit(
        specs: &[StepSpec],
        for_gower: bool,
        table: &mut RawTable,
        context: &mut Context,
    ) -> Result<Self> {
        let mut categories: Vec<String> =
            table.categories.iter().map(|category| category.name.clone()).collect();
        let mut steps = Vec::new();
        for spec in specs {
            let about = spec.info().about;
            let fit = spec
                .info()
                .fit
                .because("auto stands for all the steps, so it cannot be joined with others")?;
            ready(table, about, context)?;
            ensure!(
                table.width() > 0 || about.encodes_categories,
                "{} needs columns of numbers, and there are none; put onehot or mixed before it",
                about.id
            );
            steps.push(fit(&spec.given, table, context)?);
            context.is_logged.get_or_insert(false);
        }
        table.make_dense(context.run)?;
        let gower = for_gower.then(|| GowerEncoding::fit(table, context)).transpose()?;
        if !table.categories.is_empty() {
            categories.clear();
        }
        Ok(Self { specs: specs.iter().map(ToString::to_string).collect(), categories, steps, gower })
    }

    /// Prepares new rows, which have the training table's columns of numbers. They end dense.
    pub fn apply(&self, table: &mut RawTable, context: &mut Context) -> Result<()> {
        let mut given = std::mem::take(&mut table.categories);
        for name in &self.categories {
            let found = given.iter().position(|category| category.name == *name);
            let found = found
                .because(format!("the model needs a column of categories that the data lacks: {name}"))?;
            table.categories.push(given.remove(found));
        }
        for step in &self.steps {
            ready(table, step.about(), context)?;
            step.apply(table, context)?;
        }
        table.make_dense(context.run)?;
        self.gower.iter().try_for_each(|gower| gower.apply(table, context))
    }

    pub fn abouts(&self) -> impl DoubleEndedIterator<Item = About> {
        self.steps.iter().map(FittedStep::about)
    }

    pub fn reads_sparse(&self) -> bool {
        self.abouts().next().is_some_and(|first| first.reads_sparse)
    }
}

/// Gives a step the table in the form that it takes: dense unless it reads entries, and with no missing number.
fn ready(table: &mut RawTable, step: About, context: &Context) -> Result<()> {
    if !step.reads_sparse {
        table.make_dense(context.run)?;
    }
    let (values, width) = (table.values.values(), table.values.columns());
    let largest = if step.learns { LARGEST } else { f64::MAX };
    if let Some(at) = values.iter().position(|value| value.is_nan() || value.abs() > largest) {
        let place = context.place(at / width, &table.names[at % width]);
        let (value, id) = (values[at], step.id);
        return Err(Fault::Data(match value.is_finite() {
            true => {
                note!("{place} is {value:e}, past the limit of {LARGEST:e} for {id}; put log1p before it")
            }
            false => note!("{place} is {value}, and {id} needs a number"),
        }));
    }
    Ok(())
}
