//! A table checked and prepared for analysis.

use super::prepare::Scaling;
use super::{directions, inspection, prepare};
use crate::Error;
use crate::Matrix;
use crate::error::{Result, ensure};
use crate::note;
use crate::note::{Note, Setting, Spelling};
use crate::space::{Geometry, Labels, Space};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// How the distance between two rows is measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Metric {
    /// The straight line.
    #[default]
    Euclidean,
    /// Euclidean, between rows scaled to unit length.
    Cosine,
    /// Euclidean, between rows centred and then scaled to unit length.
    Correlation,
    /// The sum of absolute differences.
    Manhattan,
    /// The table is itself a square matrix of distances.
    Precomputed,
}

/// How columns are put on a common footing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Scale {
    /// Left as they are.
    #[default]
    None,
    /// Mean 0 and population standard deviation 1.
    Standard,
    /// From 0 to 1.
    MinMax,
}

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
    /// The columns' names before any scaling, those that never vary, and doubts about others.
    pub(crate) columns: Vec<String>,
    pub(crate) constant: Vec<String>,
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

    /// Whether the rows have class labels.
    pub fn has_labels(&self) -> bool {
        self.space.labels().is_ok()
    }

    /// How many rows repeat an earlier one.
    pub fn duplicate_rows(&self) -> usize {
        self.rows() - self.space.copies().distinct.len()
    }

    /// What preparation changed.
    pub fn notes(&self) -> &[String] {
        &self.notes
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

    /// Gives each row a class.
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
        prepare::check_finite(&values)?;

        let (mut notes, mut constant, mut suspects) = (Vec::new(), Vec::new(), Vec::new());
        let mut rounding = if metric.is_by_direction() { directions::SAME } else { 0.0 };
        if metric == Metric::Precomputed {
            ensure!(
                scale == Scale::None,
                "precomputed distances cannot be rescaled; leave out {}",
                Setting::Scale
            );
            rounding = (0..rows.min(width)).fold(0.0, |most, row| values[(row, row)].abs().max(most));
            notes.extend(prepare::check_distances(&mut values)?);
        } else {
            (constant, suspects) = inspection::examine(&values, &columns);
        }
        ensure!(
            prepare::spread(&values) > 0.0,
            "all rows are identical, so there is nothing to keep or lose"
        );
        let (means, scaling) = (values.means(), Scaling::fit(&mut values, scale));
        notes.extend(scaling.note(&columns));
        ensure!(values.columns() > 0, "all rows are identical but for rounding");
        directions::prepare_table(&mut values, metric)?;
        ensure!(
            !metric.is_by_direction() || prepare::spread(&values) > 1e-14,
            "all rows point the same way, so this metric finds them identical; try {}",
            Setting::Metric.word("euclidean")
        );
        prepare::check_magnitude(&values, &note!("; try {}", Setting::Scale.word("standard")))?;

        let geometry = match metric {
            Metric::Manhattan => Geometry::Manhattan,
            Metric::Precomputed => Geometry::Precomputed,
            _ => Geometry::Euclidean,
        };
        let space = Space::new(values, geometry, labels.as_deref().map(Labels::from_names));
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
