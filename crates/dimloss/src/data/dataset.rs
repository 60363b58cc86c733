//! A table checked and prepared for analysis.

use super::metric::{self, Metric, SAME_DIRECTION, normalise_and_merge};
use super::scaling::{Scale, Scaling};
use super::{checks, empty_rows, inspection, outliers};
use crate::Error;
use crate::Matrix;
use crate::error::{Result, ensure};
use crate::note;
use crate::note::{Note, Setting, Spelling};
use crate::space::{Geometry, Labels, Space};
use std::sync::Arc;

/// Data ready for any method or measure. What depends on it alone is computed once and shared
/// between its clones.
///
/// ```
/// use dimloss::{Dataset, Matrix, Scale};
///
/// let values = Matrix::new(3, 2, vec![1.0, 5.0, 2.0, 5.0, 4.0, 5.0])?;
/// let data = Dataset::builder(values).scale(Scale::Standard).build()?;
/// assert_eq!((data.features(), data.constant_columns()), (1, &["2".to_owned()][..]));
/// # Ok::<(), dimloss::Error>(())
/// ```
#[derive(Clone)]
pub struct Dataset {
    name: String,
    notes: Vec<String>,
    /// The columns' names, those that scaling leaves out included.
    pub(crate) columns: Vec<String>,
    /// The names of the columns that never vary.
    pub(crate) constant: Vec<String>,
    /// Warnings on columns that look like ids, counters or class codes, or hold codes for missing cells.
    pub(crate) suspects: Vec<Note>,
    pub(crate) spelling: Spelling,
    /// The columns' means before any scaling.
    pub(crate) means: Vec<f64>,
    pub(crate) scaling: Scaling,
    pub(crate) scale: Scale,
    pub(crate) metric: Metric,
    /// The greatest distance that preparation took for rounding, and made 0.
    pub(crate) rounding: f64,
    pub(crate) space: Arc<Space>,
}

/// Describes a [`Dataset`] before it is checked.
#[derive(Clone, Debug, Default)]
pub struct DatasetBuilder {
    values: Matrix,
    name: String,
    columns: Option<Vec<String>>,
    labels: Option<Vec<String>>,
    scale: Scale,
    metric: Metric,
    spelling: Spelling,
}

impl Dataset {
    /// Unscaled, unlabelled data under Euclidean distance.
    pub fn new(values: Matrix) -> Result<Self, Error> {
        Self::builder(values).build()
    }

    /// Starts a data set with one row for each item.
    pub fn builder(values: Matrix) -> DatasetBuilder {
        DatasetBuilder { values, name: "data".into(), ..DatasetBuilder::default() }
    }

    /// The name that results give it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of items.
    pub fn rows(&self) -> usize {
        self.space.len()
    }

    /// The number of columns after preparation.
    pub fn features(&self) -> usize {
        self.space.values().columns()
    }

    /// The numbers after scaling and after the metric's preparation of the rows.
    pub fn values(&self) -> &Matrix {
        self.space.values()
    }

    /// The bytes that it holds, without its caches.
    #[doc(hidden)]
    pub fn bytes(&self) -> f64 {
        self.space.bytes()
    }

    /// Whether the rows have class labels.
    pub fn has_labels(&self) -> bool {
        self.space.labels().is_ok()
    }

    /// How many rows repeat an earlier one.
    pub fn duplicate_rows(&self) -> usize {
        self.rows() - self.space.duplicates().distinct.len()
    }

    /// What preparation changed.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Notes, each with a way out, on what would spoil a comparison: a feature that looks like a row
    /// counter, an id or a class code, one that swamps the distances, a value that looks like a code for
    /// a missing cell, and rows far outside the rest, which are numbered from 1.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings_naming(&|row| format!("row {}", row + 1))
    }

    /// The [warnings](Self::warnings), with each row called as the user knows it.
    #[doc(hidden)]
    pub fn warnings_naming(&self, name_row: &dyn Fn(usize) -> String) -> Vec<String> {
        let mut outlying = empty_rows::undefined_distances(&self.space, name_row);
        outlying.extend(outliers::outlying_rows(&self.space, name_row));
        let keeps_units = self.metric == Metric::Euclidean && self.scale == Scale::None;
        let swamping =
            (keeps_units && self.features() > 2).then(|| inspection::swamping(self.values(), &self.columns));
        self.spelling.all(self.suspects.iter().chain(&outlying).chain(&swamping.flatten()))
    }

    /// The rows that lie so far outside the rest that they would decide every map, the farthest first.
    pub fn outliers(&self) -> Vec<usize> {
        outliers::far_rows(&self.space).map(|(rows, _)| rows).unwrap_or_default()
    }

    /// The names of the columns that never vary.
    pub fn constant_columns(&self) -> &[String] {
        &self.constant
    }
}

impl DatasetBuilder {
    /// Names the data set.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Names the columns, for messages and so that a model can find them in new data.
    pub fn columns(self, names: Vec<String>) -> Self {
        Self { columns: Some(names), ..self }
    }

    /// Gives each row a class. A row whose label is empty has none: it is mapped, but left out of whatever
    /// uses the classes.
    pub fn labels(self, labels: Vec<String>) -> Self {
        Self { labels: Some(labels), ..self }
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

    /// Checks and prepares the data.
    pub fn build(self) -> Result<Dataset, Error> {
        let spelling = self.spelling;
        self.prepare().map_err(|fault| fault.spelt(spelling))
    }

    fn prepare(self) -> Result<Dataset> {
        let Self { mut values, name, columns, labels, scale, metric, spelling } = self;
        let (rows, width) = (values.rows(), values.columns());
        ensure!(rows >= 3, "at least 3 rows are needed, and there are {rows}");
        ensure!(rows < u32::MAX as usize, "{rows} rows are more than can be indexed");
        ensure!(width > 0, "there is no column of numbers");
        let columns = columns.unwrap_or_else(|| (1..=width).map(|place| place.to_string()).collect());
        ensure!(columns.len() == width, "{} names were given for {width} columns", columns.len());
        let labelled = labels.as_ref().map_or(rows, Vec::len);
        ensure!(labelled == rows, "{labelled} labels were given for {rows} rows");
        metric::check_scale(metric, scale)?;
        metric::check_values(&values, &columns, metric)?;

        let (mut notes, mut constant, mut suspects) = (Vec::new(), Vec::new(), Vec::new());
        let mut rounding = if metric.is_angular() { SAME_DIRECTION } else { 0.0 };
        match metric.geometry() {
            Geometry::Precomputed => {
                ensure!(
                    scale == Scale::None,
                    "precomputed distances cannot be rescaled; leave out {}",
                    Setting::Scale
                );
                rounding = (0..rows.min(width)).fold(0.0, |most, row| values[(row, row)].abs().max(most));
                notes.extend(checks::check_distances(&mut values)?);
            }
            _ => (constant, suspects) = inspection::examine(&values, &columns),
        }
        ensure!(values.spread() > 0.0, "all rows are identical, so there is nothing to keep or lose");
        notes.extend(spelling.all(&metric::check_presence(&values, metric)?));
        let (means, scaling) = (values.means(), Scaling::fit(&mut values, scale));
        notes.extend(scaling.note(&columns));
        ensure!(values.columns() > 0, "all rows are identical but for rounding");
        normalise_and_merge(&mut values, metric)?;
        ensure!(
            !metric.is_angular() || values.spread() > 1e-14,
            "all rows point the same way, so this metric finds them identical; try {}",
            Setting::Metric.word("euclidean")
        );
        checks::check_magnitude(&values, &note!("; try {}", Setting::Scale.word("standard")))?;

        let mut labels = labels.as_deref().map(Labels::from_names);
        if labels.take_if(|labels| labels.labelled() == 0).is_some() {
            notes.push("every label is empty, so the data counts as unlabelled".into());
        }
        let space = Space::new(values, metric.geometry(), labels);
        Ok(Dataset {
            name,
            notes,
            columns,
            constant,
            suspects,
            spelling,
            means,
            scaling,
            scale,
            metric,
            rounding,
            space: Arc::new(space),
        })
    }
}
