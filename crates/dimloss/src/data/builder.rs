//! Makes a [`Dataset`] of a raw table: its checks, the preparation steps, the scaling and the metric.

use super::dataset::Dataset;
use super::metric::{self, Metric, SAME_DIRECTION, normalise_and_merge};
use super::scaling::{Scale, Scaling};
use super::suggestions::Suggestions;
use super::{checks, inspection};
use crate::error::{Result, ensure};
use crate::note::{Setting, Spelling};
use crate::numeric::stats::median;
use crate::prepare::context::{Context, RowNames, row_number};
use crate::prepare::pipeline::Preparation;
use crate::space::{Labels, Space};
use crate::{Error, Matrix, RawTable, Run, StepSpec, note};
use std::sync::Arc;

/// Up to this many cells, the columns' medians are found unasked, in case new rows have gaps.
const CHEAP_MEDIANS: usize = 250_000;

/// Describes a [`Dataset`] before it is checked.
#[derive(Clone, Debug, Default)]
pub struct DatasetBuilder {
    table: RawTable,
    name: String,
    labels: Option<Vec<String>>,
    steps: Vec<StepSpec>,
    scale: Scale,
    metric: Metric,
    spelling: Spelling,
    needs_medians: bool,
    is_prepared: bool,
}

impl Dataset {
    /// Unscaled, unlabelled data under Euclidean distance.
    pub fn new(values: Matrix) -> Result<Self, Error> {
        Self::builder(values).build()
    }

    /// Starts a data set with one row for each item.
    pub fn builder(values: Matrix) -> DatasetBuilder {
        Self::from_raw(RawTable::new(values))
    }

    /// Starts a data set from a table that is sparse, or has categories.
    pub fn from_raw(table: RawTable) -> DatasetBuilder {
        DatasetBuilder { table, name: "data".into(), ..DatasetBuilder::default() }
    }
}

impl DatasetBuilder {
    /// Names the data set.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Names the columns, for messages and so that a model can find them in new data.
    pub fn columns(self, names: Vec<String>) -> Self {
        Self { table: self.table.columns(names), ..self }
    }

    /// Gives each row a class. A row whose label is empty has none: it is mapped, but left out of whatever
    /// uses the classes.
    pub fn labels(self, labels: Vec<String>) -> Self {
        Self { labels: Some(labels), ..self }
    }

    /// Runs these steps in order, before any rescaling. [`steps`](crate::steps) lists them.
    pub fn prepare(self, steps: Vec<StepSpec>) -> Self {
        Self { steps, ..self }
    }

    /// Rescales the columns. Constant ones are then left out, with a note.
    pub fn scale(self, scale: Scale) -> Self {
        Self { scale, ..self }
    }

    /// Chooses the distance.
    pub fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// Sets how warnings and errors write the options that they name.
    #[doc(hidden)]
    pub fn spelling(self, spelling: Spelling) -> Self {
        Self { spelling, ..self }
    }

    /// Has its models keep the columns' medians, however large the table is.
    #[doc(hidden)]
    pub fn keeping_medians(self, needs_medians: bool) -> Self {
        Self { needs_medians, ..self }
    }

    /// Says that the numbers are another data set's, so that they need no encoding and no advice.
    pub(crate) fn already_prepared(self) -> Self {
        Self { is_prepared: true, ..self }
    }

    /// Checks and prepares the data. Steps get every core and the default memory budget.
    pub fn build(self) -> Result<Dataset, Error> {
        self.build_in(&Run::new())
    }

    /// Like [`Self::build`], with the threads and the memory budget of `run`.
    pub fn build_in(self, run: &Run) -> Result<Dataset, Error> {
        self.build_naming(run, &row_number)
    }

    /// Like [`Self::build_in`], with each row called as the user knows it.
    #[doc(hidden)]
    pub fn build_naming(self, run: &Run, name_row: RowNames) -> Result<Dataset, Error> {
        let spelling = self.spelling;
        self.assemble(&mut Context::new(run, name_row)).map_err(|fault| fault.spelt(spelling))
    }

    fn check(&self) -> Result<()> {
        let (table, rows) = (&self.table, self.table.rows());
        ensure!(rows >= 3, "at least 3 rows are needed, and there are {rows}");
        ensure!(table.width() + table.categories.len() > 0, "there is no column of numbers");
        table.check_shape()?;
        let labelled = self.labels.as_ref().map_or(rows, Vec::len);
        ensure!(labelled == rows, "{labelled} labels were given for {rows} rows");
        metric::check_scale(self.metric, self.scale)?;
        if self.metric == Metric::Precomputed {
            ensure!(
                self.scale == Scale::None,
                "precomputed distances cannot be rescaled; leave out {}",
                Setting::Scale
            );
            let takes_none = self.steps.iter().all(StepSpec::is_auto);
            ensure!(takes_none, "precomputed distances cannot be prepared; leave out {}", Setting::Prepare);
        }
        Ok(())
    }

    fn assemble(self, context: &mut Context) -> Result<Dataset> {
        self.check()?;
        let Self {
            mut table,
            name,
            labels,
            mut steps,
            mut scale,
            metric,
            spelling,
            needs_medians,
            is_prepared,
        } = self;
        if !steps.first().is_some_and(StepSpec::reads_sparse) {
            table.make_dense(context.run)?;
        }
        let suggestions = match is_prepared {
            true => Suggestions::default(),
            false => Suggestions::settle(&mut table, &mut steps, &mut scale, metric, context)?,
        };
        if steps.is_empty() {
            metric::check_values(&table.values, &table.names, metric)?;
        }

        let (columns, is_dense) = (table.names.clone(), table.sparse.is_none());
        let (constant, mut suspects) = match is_dense && metric != Metric::Precomputed {
            true => inspection::examine(&table.values, &columns, labels.is_some()),
            false => Default::default(),
        };
        let means = is_dense.then(|| known_means(&table.values));
        let wants_medians = needs_medians || !is_prepared && table.values.values().len() <= CHEAP_MEDIANS;
        let medians = (is_dense && wants_medians).then(|| known_medians(&table.values));

        let preparation =
            Preparation::fit(&steps, metric == Metric::Gower && !is_prepared, &mut table, context)?;
        let RawTable { mut values, names, .. } = table;
        ensure!(
            values.columns() > 0,
            "there is no column of numbers{}",
            if steps.is_empty() {
                note!("; {} uses categories", Setting::Prepare.word("mixed"))
            } else {
                " left".into()
            }
        );
        if !steps.is_empty() {
            metric::check_values(&values, &names, metric)?;
        }
        let description = (!context.actions.is_empty()).then(|| context.actions.join("; then "));
        let mut notes = Vec::from_iter(description.iter().map(|done| format!("preparation {done}")));
        notes.extend(spelling.all(&context.notes));
        let (scaling, rounding) = fit_to_metric(&mut values, &names, scale, metric, spelling, &mut notes)?;

        let mut labels = labels.as_deref().map(Labels::from_names);
        if labels.take_if(|labels| labels.labelled() == 0).is_some() {
            notes.push("every label is empty, so the data counts as unlabelled".into());
        }
        suspects.append(&mut context.warnings);
        Ok(Dataset {
            name,
            notes,
            prepared_columns: (names != columns).then_some(names),
            columns,
            constant,
            suspects,
            suggestions,
            spelling,
            means: means.unwrap_or_else(|| std::mem::take(&mut context.sparse_means)),
            medians,
            preparation: Arc::new(preparation),
            description,
            preparation_bytes: context.kept_bytes(),
            named_columns: context.named_columns.take().map(Arc::new),
            scaling,
            scale,
            metric,
            rounding,
            space: Arc::new(Space::new(values, metric.geometry(), labels)),
        })
    }
}

/// Rescales the columns, and normalises the rows as the metric needs. Returns the scaling, and the greatest
/// distance that was taken for rounding.
fn fit_to_metric(
    values: &mut Matrix,
    names: &[String],
    scale: Scale,
    metric: Metric,
    spelling: Spelling,
    notes: &mut Vec<String>,
) -> Result<(Scaling, f64)> {
    let mut rounding = if metric.is_angular() { SAME_DIRECTION } else { 0.0 };
    if metric == Metric::Precomputed {
        let diagonal = 0..values.rows().min(values.columns());
        rounding = diagonal.fold(0.0, |most, row| values[(row, row)].abs().max(most));
        notes.extend(checks::check_distances(values)?);
    }
    ensure!(values.spread() > 0.0, "all rows are identical, so there is nothing to keep or lose");
    notes.extend(spelling.all(&metric::check_presence(values, metric)?));
    let scaling = Scaling::fit(values, scale);
    notes.extend(scaling.notes(names));
    ensure!(values.columns() > 0, "all rows are identical but for rounding");
    normalise_and_merge(values, metric)?;
    ensure!(
        !metric.is_angular() || values.spread() > 1e-14,
        "all rows point the same way, so this metric finds them identical; try {}",
        Setting::Metric.word("euclidean")
    );
    checks::check_magnitude(values, &note!("; try {}", Setting::Scale.word("standard")))?;
    Ok((scaling, rounding))
}

fn known_cells(values: &Matrix, column: usize) -> Vec<f64> {
    values.column(column).filter(|cell| !cell.is_nan()).collect()
}

/// The columns' means, without their missing cells.
fn known_means(values: &Matrix) -> Vec<f64> {
    let mut means = values.means();
    for (column, mean) in means.iter_mut().enumerate().filter(|(_, mean)| mean.is_nan()) {
        *mean = crate::numeric::stats::mean(&known_cells(values, column)).unwrap_or(0.0);
    }
    means
}

/// The columns' medians, without their missing cells.
fn known_medians(values: &Matrix) -> Vec<f64> {
    (0..values.columns()).map(|column| median(&mut known_cells(values, column)).unwrap_or(0.0)).collect()
}
