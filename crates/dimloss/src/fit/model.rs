//! A fitted map that can place new rows, and its stored form.

use super::embedding::Fitted;
use crate::Error;
use crate::data::checks;
use crate::data::scaling::Scaling;
use crate::error::{Because, Fault, Result, ensure};
use crate::exec::memory::Demand;
use crate::note;
use crate::note::{Action, Note, Setting, Spelling, first_few};
use crate::prepare::context::{Context, RowNames, row_number};
use crate::prepare::pipeline::Preparation;
use crate::space::projection::Centering;
use crate::space::size::{F64_BYTES, TableSize};
use crate::transform::Transform;
use crate::transform::parametric::{Mapping, ParametricMap};
use crate::{Dataset, Embedding, Matrix, MethodSpec, Metric, RawTable, Run, Scale};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

/// A stored model is these bytes, the format's version in four (little-endian), the BLAKE3 hash of
/// the rest in 32, and then the model in CBOR.
const MAGIC: &[u8] = b"dimloss model\n";
/// Format 1 has no preparation and no medians, and is read as a model that lacks them.
const FORMAT: u32 = 2;

/// A method fitted to a data set, with the preparation that the data had.
///
/// ```
/// use dimloss::{Dataset, Matrix, Model, Run};
///
/// let rows = Matrix::from_fn(40, 3, |row, column| (row as f64 / 9.0 + column as f64).sin());
/// let (model, map) = Model::fit(&Dataset::new(rows.clone())?, &"isomap".parse()?, 2, &Run::new())?;
/// let stored = model.to_bytes()?;
/// assert_eq!(Model::from_bytes(&stored)?.transform(rows, &Run::new())?, map.coordinates);
/// # Ok::<(), dimloss::Error>(())
/// ```
#[derive(Clone)]
pub struct Model {
    stored: StoredModel,
}

/// New rows on a map.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// One row for each new row.
    pub coordinates: Matrix,
    /// What preparation met in the rows, such as a category that training lacked.
    pub warnings: Vec<String>,
}

/// What a saved model holds. It is private, so that nothing can be stored without the format's version.
#[derive(Clone, Serialize, Deserialize)]
struct StoredModel {
    method: String,
    dims: usize,
    columns: Vec<String>,
    means: Vec<f64>,
    #[serde(default)]
    medians: Option<Vec<f64>>,
    #[serde(default)]
    preparation: Arc<Preparation>,
    scale: Scale,
    scaling: Scaling,
    metric: Metric,
    /// A row within this distance of a training row is that row.
    #[serde(default)]
    rounding: f64,
    #[serde(rename = "placer")]
    transform: Transform,
}

impl std::fmt::Debug for Model {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter
            .debug_struct("Model")
            .field("method", &self.stored.method)
            .field("dims", &self.stored.dims)
            .finish_non_exhaustive()
    }
}

/// Whether columns have real names, and not just their positions. Years and wavelengths are too large to
/// be positions, so they count as names.
fn are_names(columns: &[String]) -> bool {
    !columns.iter().all(|name| name.parse().is_ok_and(|place: usize| place <= columns.len() + 100))
}

impl Model {
    /// Makes the map that [`embed`](crate::embed) makes, and the model behind it.
    pub fn fit(
        data: &Dataset,
        method: &MethodSpec,
        dims: usize,
        run: &Run,
    ) -> Result<(Self, Embedding), Error> {
        let fitted = run.spelt(|| Fitted::alone(&data.space, method, dims, run))?;
        let map = fitted.described(data, run);
        Ok((Self::new(data, method.to_string(), dims, fitted.transform), map))
    }

    /// A model that only prepares rows as `data` was prepared: its map is the prepared table.
    pub fn of_preparation(data: &Dataset) -> Self {
        let dims = data.features();
        let whole =
            ParametricMap { centering: Centering::identity(dims), mapping: Mapping::Truncation(dims) };
        Self::new(data, "truncate".into(), dims, Transform::Parametric(whole))
    }

    fn new(data: &Dataset, method: String, dims: usize, transform: Transform) -> Self {
        let stored = StoredModel {
            method,
            dims,
            columns: data.columns.clone(),
            means: data.means.clone(),
            medians: data.medians.clone(),
            preparation: data.preparation.clone(),
            scale: data.scale,
            scaling: data.scaling.clone(),
            metric: data.metric,
            rounding: data.rounding,
            transform,
        };
        Self { stored }
    }

    /// The spec of its method.
    pub fn method(&self) -> &str {
        &self.stored.method
    }

    /// The number of columns of its maps.
    pub fn dims(&self) -> usize {
        self.stored.dims
    }

    /// The specs of the steps with which it prepares rows.
    pub fn preparation(&self) -> &[String] {
        &self.stored.preparation.specs
    }

    /// The names of the columns of categories that it needs beside its [numbers](Self::columns).
    pub fn categories(&self) -> &[String] {
        &self.stored.preparation.categories
    }

    /// Whether it reads a sparse table without making it dense.
    #[doc(hidden)]
    pub fn reads_sparse(&self) -> bool {
        self.stored.preparation.reads_sparse()
    }

    /// The median that each of its columns had, if it kept them.
    #[doc(hidden)]
    pub fn medians(&self) -> Option<&[f64]> {
        self.stored.medians.as_deref()
    }

    /// How it rescales the columns.
    pub fn scale(&self) -> Scale {
        self.stored.scale
    }

    /// How it measures distance between rows.
    pub fn metric(&self) -> Metric {
        self.stored.metric
    }

    /// The columns of numbers that it was fitted on: their names, or their positions from 1.
    pub fn columns(&self) -> &[String] {
        &self.stored.columns
    }

    /// The mean that each of those columns had, with which a missing cell can be filled.
    pub fn means(&self) -> &[f64] {
        &self.stored.means
    }

    /// Where each of its columns is among those of a new table: by name if both have names, else by
    /// position.
    pub fn find_columns(&self, columns: &[String]) -> Result<Vec<usize>, Error> {
        self.match_columns(columns).map_err(|fault| fault.spelt(Spelling::default()))
    }

    fn match_columns(&self, columns: &[String]) -> Result<Vec<usize>> {
        let named = are_names(&self.stored.columns) && are_names(columns);
        let reordered = || BTreeSet::from_iter(&self.stored.columns) == BTreeSet::from_iter(columns);
        if self.stored.columns == columns || !named && !reordered() {
            self.check_width(columns.len())?;
            return Ok((0..columns.len()).collect());
        }
        let key = |name: &str| name.trim().to_lowercase();
        let (mut exact, mut loose) =
            (HashMap::<&str, Vec<usize>>::new(), HashMap::<String, Vec<usize>>::new());
        for (at, name) in columns.iter().enumerate() {
            exact.entry(name).or_default().push(at);
            loose.entry(key(name)).or_default().push(at);
        }
        let (mut found, mut absent, mut taken) = (Vec::new(), Vec::new(), vec![false; columns.len()]);
        for name in &self.stored.columns {
            match exact.get(name.as_str()).or_else(|| loose.get(&key(name))).map(Vec::as_slice) {
                None => absent.push(name.as_str()),
                Some(&[at]) if !std::mem::replace(&mut taken[at], true) => found.push(at),
                Some(_) => {
                    return Err(Fault::Data(note!(
                        "more than one column is called \"{name}\", so the columns must be the model's, in its order"
                    )));
                }
            }
        }
        ensure!(
            absent.is_empty(),
            "the model needs columns of numbers that the data lacks: {}",
            first_few(&absent)
        );
        Ok(found)
    }

    /// Whether a new row is given as its distances to the training rows.
    fn takes_distances(&self) -> bool {
        self.stored.metric == Metric::Precomputed
    }

    fn check_width(&self, width: usize) -> Result<()> {
        let wanted = self.stored.columns.len();
        let what = if self.takes_distances() { "distances to its training rows" } else { "columns" };
        ensure!(width == wanted, "the model takes {wanted} {what}, and the data has {width}");
        Ok(())
    }

    /// Places `rows`, which are raw and have the model's columns. Each is placed alone, and a
    /// training row returns to its place.
    pub fn transform(&self, rows: Matrix, run: &Run) -> Result<Matrix, Error> {
        self.transform_raw(RawTable::new(rows), run).map(|placed| placed.coordinates)
    }

    /// Like [`Self::transform`], for rows that are sparse or have categories. The columns of numbers go by their
    /// order, and those of categories by their names.
    pub fn transform_raw(&self, rows: RawTable, run: &Run) -> Result<Placement, Error> {
        self.transform_naming(rows, run, &row_number)
    }

    /// Like [`Self::transform_raw`], with each row called as the user knows it.
    #[doc(hidden)]
    pub fn transform_naming(
        &self,
        mut rows: RawTable,
        run: &Run,
        name_row: RowNames,
    ) -> Result<Placement, Error> {
        run.spelt(|| {
            self.check_width(rows.width())?;
            rows.names.clone_from(&self.stored.columns);
            rows.check_shape()?;
            let mut context = Context::new(run, name_row);
            self.stored.preparation.apply(&mut rows, &mut context)?;
            Ok(Placement {
                coordinates: self.place(rows, run)?,
                warnings: run.spelling.all(&context.warnings),
            })
        })
    }

    /// The rows that the places on a `map` stand for, in the units of the raw table.
    ///
    /// It needs a method that has an [inverse](crate::MethodInfo::inverse), and data that was at most rescaled.
    pub fn inverse_transform(&self, map: &Matrix, run: &Run) -> Result<Matrix, Error> {
        run.spelt(|| {
            let StoredModel { method, dims, metric, scaling, means, transform, .. } = &self.stored;
            let no_inverse = || note!("{method} has no inverse; pca has one");
            let parametric = transform.parametric().because(no_inverse())?;
            ensure!(self.preparation().is_empty(), "the steps of {} cannot be undone", Setting::Prepare);
            ensure!(*metric == Metric::Euclidean, "rows can be rebuilt only under Euclidean distance");
            ensure!(
                map.columns() == *dims,
                "the model's maps have {dims} columns, and this has {}",
                map.columns()
            );
            checks::check_finite(map)?;
            run.afford("rebuilding the rows", 3.0 * F64_BYTES * (map.rows() * scaling.width()) as f64)?;
            let mut rows = parametric.inverse_transform(map, run).because(no_inverse())?;
            parametric.centering.undo(&mut rows);
            let rows = scaling.undo(rows, means);
            ensure!(
                rows.values().iter().all(|value| value.is_finite()),
                "a place is too far out to be rebuilt"
            );
            Ok(rows)
        })
    }

    /// Whether placing a row is one small formula.
    #[doc(hidden)]
    pub fn is_formula(&self) -> bool {
        self.stored.transform.parametric().is_some()
            && self.preparation().is_empty()
            && self.categories().is_empty()
    }

    /// The bytes of the model and of this many new `rows`, and the demand of placing them.
    pub(crate) fn memory(&self, rows: usize) -> (f64, Demand) {
        let (columns, geometry) = (self.stored.scaling.width(), self.stored.metric.geometry());
        let table = TableSize::new(rows, columns, geometry);
        let (own, demand) = self.stored.transform.memory(table, self.stored.dims);
        (own + table.bytes(), demand)
    }

    fn place(&self, prepared: RawTable, run: &Run) -> Result<Matrix> {
        let RawTable { values: mut rows, names, .. } = prepared;
        let (held, demand) = self.memory(rows.rows());
        let run = run.holding(held);
        run.afford("placing the rows", demand.total())?;
        let run = &run.leaving(demand);
        crate::data::metric::check_values(&rows, &names, self.stored.metric)?;
        if self.takes_distances() {
            ensure!(
                rows.values().iter().all(|&distance| distance >= -self.stored.rounding),
                "these are not distances: some are negative"
            );
            rows.update(|_, distance| distance.abs());
        }
        self.stored.scaling.apply(&mut rows);
        crate::data::metric::normalise_rows(&mut rows, self.stored.metric)?;
        checks::check_largest(&rows, &Note::default())?;
        let map = self
            .stored
            .transform
            .apply_within(self.stored.rounding, &rows, run)?
            .with_width(self.stored.dims);
        let lost = map.values().iter().position(|value| !value.is_finite());
        ensure!(
            lost.is_none(),
            "row {} is too far from the training rows to be placed",
            lost.unwrap_or(0) / self.stored.dims + 1
        );
        Ok(map)
    }

    /// The model's stored form, which every later version can read.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        // The hash is filled in afterwards, so that the body is never held twice.
        let mut bytes = [MAGIC, &FORMAT.to_le_bytes(), &[0; blake3::OUT_LEN]].concat();
        let start = bytes.len();
        ciborium::into_writer(&self.stored, &mut bytes).map_err(|error| Error::Storage(error.to_string()))?;
        let hash = blake3::hash(&bytes[start..]);
        bytes[start - blake3::OUT_LEN..start].copy_from_slice(hash.as_bytes());
        Ok(bytes)
    }

    /// Reads the stored form. It holds only numbers and names, so no code runs.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::decode(bytes).map_err(|fault| fault.spelt(Spelling::default()))
    }

    /// Like [`Self::from_bytes`], with a fault that the caller spells.
    #[doc(hidden)]
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let damaged = || note!("the model is cut short or damaged; save it again with {}", Action::SaveModel);
        let rest = bytes
            .strip_prefix(MAGIC)
            .because(note!("this is not a model; {} makes one", Action::SaveModel))?;
        let (format, rest) = rest.split_first_chunk().because(damaged())?;
        let format = u32::from_le_bytes(*format);
        ensure!(
            format <= FORMAT,
            "the model has format {format}, and this version reads up to {FORMAT}; upgrade dimloss"
        );
        let (hash, body) = rest.split_first_chunk::<32>().because(damaged())?;
        ensure!(format > 0 && blake3::hash(body) == *hash, "{}", damaged());
        ciborium::from_reader(body).ok().map(|stored| Self { stored }).because(damaged())
    }
}
