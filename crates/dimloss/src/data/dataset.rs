//! A table checked and prepared for analysis.

use super::metric::Metric;
use super::scaling::{Scale, Scaling};
use super::suggestions::Suggestions;
use super::{empty_rows, inspection, outliers};
use crate::Matrix;
use crate::note::{Argument, Hint, Note, Setting, Spelling};
use crate::prepare::context::row_number;
use crate::prepare::named_columns::NamedColumns;
use crate::prepare::pipeline::Preparation;
use crate::space::Space;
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
    pub(super) name: String,
    pub(super) notes: Vec<String>,
    /// The names of the raw table's columns of numbers.
    pub(crate) columns: Vec<String>,
    /// The names of the columns that preparation made, if they are others. Scaling may leave some out.
    pub(super) prepared_columns: Option<Vec<String>>,
    /// The names of the columns that never vary.
    pub(crate) constant: Vec<String>,
    /// Warnings on columns that look like ids, counters or class codes, or hold codes for missing cells.
    pub(crate) suspects: Vec<Note>,
    pub(super) suggestions: Suggestions,
    pub(crate) spelling: Spelling,
    /// The raw columns' means.
    pub(crate) means: Vec<f64>,
    pub(crate) medians: Option<Vec<f64>>,
    pub(crate) preparation: Arc<Preparation>,
    /// What the steps did, as clauses in the past tense.
    pub(crate) description: Option<String>,
    pub(super) preparation_bytes: f64,
    pub(crate) named_columns: Option<Arc<NamedColumns>>,
    pub(crate) scaling: Scaling,
    pub(crate) scale: Scale,
    pub(crate) metric: Metric,
    /// The greatest distance that preparation took for rounding, and made 0.
    pub(crate) rounding: f64,
    pub(crate) space: Arc<Space>,
}

impl Dataset {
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

    /// The name of each column of [`Self::values`].
    pub fn feature_names(&self) -> Vec<String> {
        self.scaling.kept(self.prepared_columns.as_ref().unwrap_or(&self.columns))
    }

    /// The names of the raw table's columns that it was made from, numbers and categories alike.
    #[doc(hidden)]
    pub fn raw_columns(&self) -> std::collections::HashSet<&str> {
        self.columns.iter().chain(&self.preparation.categories).map(String::as_str).collect()
    }

    /// The specs of the steps that prepared it, with `auto` replaced by those that it chose.
    pub fn preparation(&self) -> &[String] {
        &self.preparation.specs
    }

    /// What those steps did, as clauses in the past tense.
    #[doc(hidden)]
    pub fn description(&self) -> Option<&str> {
        self.description.as_deref()
    }

    /// How its columns were rescaled, which `auto` may have chosen.
    pub fn scale(&self) -> Scale {
        self.scale
    }

    /// The bytes that preparation keeps beside the numbers.
    #[doc(hidden)]
    pub fn preparation_bytes(&self) -> f64 {
        self.preparation_bytes
    }

    /// The numbers after the steps, the scaling, and the metric's normalisation of the rows.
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
    /// a missing cell, a table that needs a preparation step, and rows far outside the rest, which are numbered from 1.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings_naming(&row_number)
    }

    /// The [warnings](Self::warnings), with each row called as the user knows it.
    #[doc(hidden)]
    pub fn warnings_naming(&self, name_row: &dyn Fn(usize) -> String) -> Vec<String> {
        let mut outlying = empty_rows::undefined_distances(&self.space, name_row);
        outlying.extend(outliers::outlying_rows(&self.space, name_row));
        self.spelling.all(
            self.suspects.iter().chain(&outlying).chain(&self.swamping()).chain(&self.suggestions.warnings),
        )
    }

    fn swamping(&self) -> Option<Note> {
        let keeps_units = self.metric == Metric::Euclidean && self.scale == Scale::None;
        let names = self.prepared_columns.as_ref().unwrap_or(&self.columns);
        (keeps_units && self.suggestions.may_scale && self.features() > 2)
            .then(|| inspection::swamping(self.values(), names))?
    }

    /// The options that the [warnings](Self::warnings) advise, which can be given together.
    #[doc(hidden)]
    pub fn advice(&self) -> Vec<Hint> {
        let swamping = self.swamping().filter(|_| self.suggestions.options.is_empty());
        let is_stated =
            |hint: &&Hint| matches!(hint, Hint::Setting(_, argument) if *argument != Argument::Unstated);
        let named =
            self.suspects.iter().chain(&swamping).filter_map(|warning| warning.hints().find(is_stated));
        // Naming a column as the label would take the place of the one that there is.
        let names_label =
            |hint: &Hint| matches!(hint, Hint::Setting(name, _) if name == Setting::Label.name());
        named
            .filter(|hint| !(self.has_labels() && names_label(hint)))
            .chain(&self.suggestions.options)
            .cloned()
            .collect()
    }

    /// Says which of its steps, and whether its scaling, depend on all the rows.
    pub(crate) fn learnt_from_all_rows(&self) -> Option<Note> {
        let steps = self.preparation.abouts().filter(|step| step.learns).map(|step| step.id);
        let scaling = (self.scale != Scale::None || self.metric == Metric::Gower).then_some("the scaling");
        let learners: Vec<&str> = steps.chain(scaling).collect();
        (!learners.is_empty()).then(|| {
            let learners = learners.join(" and ");
            format!("{learners} learnt from all the rows, the held-out ones included; the methods did not")
                .into()
        })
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
