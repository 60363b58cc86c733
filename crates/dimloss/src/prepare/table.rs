//! A table before preparation: numbers, dense or sparse, beside columns of categories.

use super::sparse::{NonZeros, SparseEntry, SparseSource, Triplets, for_each_entry};
use crate::error::{Result, ensure};
use crate::space::size::F64_BYTES;
use crate::{Matrix, Run};
use std::sync::Arc;

/// A table as a file has it, for [`Dataset::from_raw`](crate::Dataset::from_raw) and
/// [`Model::transform_raw`](crate::Model::transform_raw).
///
/// ```
/// use dimloss::{Dataset, Matrix, RawTable};
///
/// let table = RawTable::new(Matrix::new(4, 1, vec![3750.0, 3800.0, 5000.0, 5700.0])?)
///     .columns(vec!["mass".into()])
///     .category("sex", ["male", "female", "female", "male"]);
/// let data = Dataset::from_raw(table).prepare(vec!["mixed".parse()?]).build()?;
/// assert_eq!(data.feature_names(), ["mass", "sex=female", "sex=male"]);
/// # Ok::<(), dimloss::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct RawTable {
    /// The numbers. Where they are `sparse`, this has their rows and no columns.
    pub(crate) values: Matrix,
    pub(crate) sparse: Option<Arc<dyn SparseSource>>,
    /// The names of the columns of numbers.
    pub(crate) names: Vec<String>,
    pub(crate) categories: Vec<Category>,
}

// A sparse source is only read, so a panic cannot leave it half changed.
impl std::panic::UnwindSafe for RawTable {}
impl std::panic::RefUnwindSafe for RawTable {}

impl std::fmt::Debug for RawTable {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut table = formatter.debug_struct("RawTable");
        table.field("rows", &self.rows()).field("columns", &self.names).finish_non_exhaustive()
    }
}

/// A column of text. An empty cell is blank.
#[derive(Clone)]
pub(crate) struct Category {
    pub name: String,
    pub cells: Vec<String>,
}

/// Any column of a file, whether it is a feature or not.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// Its name in the file.
    pub name: String,
    /// One cell for each row of the data.
    pub cells: Cells,
}

/// What a [`Column`] holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Cells {
    /// Numbers, with NaN for a missing one.
    Numbers(Vec<f64>),
    /// Names of categories, with an empty one for a blank.
    Categories(Vec<String>),
}

/// The names of columns that have none: their positions, from 1.
pub(crate) fn positions(count: usize) -> Vec<String> {
    (1..=count).map(|place| place.to_string()).collect()
}

impl RawTable {
    /// A dense table, with one row for each item. It may have no columns, if categories follow.
    pub fn new(values: Matrix) -> Self {
        Self { names: positions(values.columns()), values, ..Self::default() }
    }

    /// A sparse table. The step `counts` reads it in passes, and any other makes it dense.
    pub fn sparse(source: impl SparseSource + 'static) -> Self {
        let (rows, columns) = source.shape();
        let sparse = Some(Arc::new(source) as _);
        Self { values: Matrix::zeros(rows, 0), sparse, names: positions(columns), categories: Vec::new() }
    }

    /// A sparse table that is held in memory.
    pub fn from_entries(rows: usize, columns: usize, entries: Vec<SparseEntry>) -> Self {
        Self::sparse(Triplets { shape: (rows, columns), entries })
    }

    /// Names the columns of numbers.
    pub fn columns(self, names: Vec<String>) -> Self {
        Self { names, ..self }
    }

    /// Adds a column of categories, for `onehot`, `mixed` or Gower's distance. An empty cell is blank.
    pub fn category(mut self, name: impl Into<String>, cells: impl IntoIterator<Item: Into<String>>) -> Self {
        self.categories
            .push(Category { name: name.into(), cells: cells.into_iter().map(Into::into).collect() });
        self
    }

    pub(crate) fn rows(&self) -> usize {
        self.values.rows()
    }

    /// The number of columns of numbers.
    pub(crate) fn width(&self) -> usize {
        self.sparse.as_ref().map_or(self.values.columns(), |source| source.shape().1)
    }

    pub(crate) fn dense_bytes(&self) -> f64 {
        size_of_val(self.values.values()) as f64
    }

    pub(crate) fn check_shape(&self) -> Result<()> {
        let (rows, width) = (self.rows(), self.width());
        ensure!(rows < u32::MAX as usize, "{rows} rows are more than can be indexed");
        ensure!(self.names.len() == width, "{} names were given for {width} columns", self.names.len());
        for Category { name, cells } in &self.categories {
            ensure!(cells.len() == rows, "{} cells of {name} were given for {rows} rows", cells.len());
        }
        Ok(())
    }

    /// Lets `work` read the numbers as entries, however they are stored.
    pub(crate) fn with_entries<T>(&self, work: impl FnOnce(&dyn SparseSource) -> T) -> T {
        match &self.sparse {
            Some(source) => work(&**source),
            None => work(&NonZeros(&self.values)),
        }
    }

    pub(crate) fn make_dense(&mut self, run: &Run) -> Result<()> {
        let Some(source) = self.sparse.take() else { return Ok(()) };
        let (rows, columns) = source.shape();
        // As with any table, there must be room for one copy.
        run.afford("making the sparse table dense", 2.0 * F64_BYTES * rows as f64 * columns as f64)?;
        self.values = Matrix::zeros(rows, columns);
        for_each_entry(&*source, run, |row, column, value| self.values[(row, column)] += value)
    }

    /// Puts other numbers in the place of its own.
    pub(crate) fn replace(&mut self, values: Matrix, names: Vec<String>) {
        (self.values, self.sparse, self.names) = (values, None, names);
    }

    pub(crate) fn retain_columns(&mut self, is_kept: &[bool]) {
        self.values.retain_columns(|column| is_kept[column]);
        let mut flags = is_kept.iter();
        self.names.retain(|_| flags.next() == Some(&true));
    }
}
