//! AnnData's `.h5ad`: one matrix, with the ids and labels of `obs`.

use super::common::budget::{Budget, LONGEST_NAME, is_dropped, is_wanted};
use super::common::hdf5::Hdf5;
use super::foreign;
use crate::error::{Error, Result, fail, listed, quoted};
use crate::grid::stream::Stream;
use crate::grid::{Column, Declared, Grid};
use crate::options::ReadOptions;
use dimloss::note;
use hdf5_pure::AttrValue;

/// What the index of `obs` is called when one of its columns is called `id`.
const INDEX_NAME: &str = "obs_names";

/// Where scanpy keeps the principal components from which it makes its maps.
const COMPONENTS: &str = "obsm/X_pca";
/// Columns of `obs` that nobody named are read up to one cell for this many bytes of the memory budget.
const BUDGET_PER_UNNAMED_CELL: u64 = 500;

/// How a matrix is stored.
#[derive(Clone, Copy, PartialEq)]
enum Storage {
    Dense,
    Csr,
    Csc,
    DataFrame,
}

pub(super) fn read(file: &Hdf5, part: Option<&str>, options: &ReadOptions) -> Result<Grid> {
    if file.has_array("obs") {
        return Err(foreign::OLD_ANNDATA.refusal(file.path));
    }
    let (picked, part) = (part.is_some(), part.unwrap_or("X").trim_matches('/'));
    let other_parts = other_parts(file);
    let suggesting = |error: Error| match &other_parts {
        Some(parts) => Error(note!("{}. {parts}", error.0)),
        None => error,
    };
    let Some((storage, [rows, columns])) = shape_of(file, part)? else {
        return Err(suggesting(Error(note!("there is no matrix {}", quoted(part)))));
    };
    let mut budget = Budget::new(rows, columns, options);
    let (row_frame, column_frame) = axes(part);
    let mut side = match row_frame {
        Some(frame) => annotations(file, frame, frame != part, &mut budget)?,
        None => Vec::new(),
    };
    let names = column_frame.map(|frame| texts(file, &index_path(file, frame)?, &mut budget)).transpose()?;
    let mut grid = match storage {
        Storage::DataFrame => data_frame(file, part, &mut budget)?,
        Storage::Dense => {
            let array = file.array(part)?;
            budget.borrow(array.buffer_bytes()).and_then(|()| budget.check()).map_err(suggesting)?;
            Grid::numbers(rows, columns, array.numbers()?.into_values()?)
        }
        Storage::Csr | Storage::Csc => {
            let (entries, open) = (file.reserve_compressed(part, &mut budget)?, file.compressed(part));
            budget.check_sparse().map_err(suggesting)?;
            let stream = Stream::new(rows, columns, move |sink| {
                let add = |row, column, value| sink.add(row, column, value);
                open()?.for_each_cell((rows, columns), storage == Storage::Csr, add)
            })?;
            Grid::of_stream(stream, entries, options)?
        }
    };
    if side.iter().flat_map(|column| &column.text).any(|cells| cells.len() != rows) {
        fail!("{} does not have one row for each entry of {}", quoted(part), row_frame.unwrap_or_default());
    }
    if let Some(names) = names.filter(|names| names.len() == columns) {
        grid.columns.iter_mut().zip(names).for_each(|(column, name)| column.name = Some(name));
    }
    // A data frame in `obsm` may repeat a column of `obs`.
    let is_own = |name: &Option<String>| grid.columns.iter().any(|own| own.name == *name);
    side.retain(|column| {
        storage != Storage::DataFrame || column.declared == Declared::Id || !is_own(&column.name)
    });
    grid.side = side;
    let holds_components = column_frame.is_some() && file.has_array(COMPONENTS);
    grid.components = holds_components.then(|| format!("{}:{COMPONENTS}", file.path.display()));
    grid.notes.extend(other_parts.filter(|_| !picked).map(|parts| note!("X was read; {parts}")));
    Ok(grid)
}

/// The data frames that describe a part's rows and its columns.
fn axes(part: &str) -> (Option<&'static str>, Option<&'static str>) {
    match part.split('/').collect::<Vec<_>>()[..] {
        ["X"] | ["layers", _] => (Some("obs"), Some("var")),
        ["raw", "X"] => (Some("obs"), Some("raw/var")),
        ["obs" | "obsm" | "obsp", ..] => (Some("obs"), None),
        ["var" | "varm" | "varp", ..] => (Some("var"), None),
        _ => (None, None),
    }
}

/// How to pick the matrices other than `X`, if there are any.
fn other_parts(file: &Hdf5) -> Option<String> {
    let inside =
        |group: &'static str| file.members(group).into_iter().map(move |name| format!("{group}/{name}"));
    let raw = inside("raw").filter(|part| part == "raw/X");
    let parts: Vec<String> = inside("obsm").chain(inside("layers")).chain(raw).collect();
    (!parts.is_empty()).then(|| format!("FILE:NAME picks one of {}", listed(parts)))
}

fn shape_of(file: &Hdf5, part: &str) -> Result<Option<(Storage, [usize; 2])>> {
    if file.has_array(part) {
        return Ok(file.array(part)?.shape.try_into().ok().map(|shape| (Storage::Dense, shape)));
    }
    let storage = match file.attribute(part, "encoding-type").as_ref().and_then(AttrValue::as_str) {
        Some("csr_matrix") => Storage::Csr,
        Some("csc_matrix") => Storage::Csc,
        Some("dataframe") => {
            let rows = StoredColumn::at(file, &index_path(file, part)?).rows(file)?;
            return Ok(Some((Storage::DataFrame, [rows, column_names(file, part).len()])));
        }
        _ => return Ok(None),
    };
    match file.attribute(part, "shape").and_then(|shape| shape.to_u64s()).as_deref() {
        Some(&[rows, columns]) => Ok(Some((storage, [rows as usize, columns as usize]))),
        _ => Err(Error::damaged("its sparse matrix has no shape")),
    }
}

fn index_name(file: &Hdf5, frame: &str) -> Result<String> {
    let name = file.attribute(frame, "_index").and_then(|name| name.as_str().map(String::from));
    name.ok_or_else(|| Error::damaged(format!("{frame} has no index")))
}

fn index_path(file: &Hdf5, frame: &str) -> Result<String> {
    Ok(format!("{frame}/{}", index_name(file, frame)?))
}

fn column_names(file: &Hdf5, frame: &str) -> Vec<String> {
    file.attribute(frame, "column-order").as_ref().and_then(AttrValue::as_strings).unwrap_or_default().into()
}

fn text_column(name: &str, declared: Declared, cells: Option<Vec<String>>) -> Column {
    let text = cells.map(|cells| cells.into_iter().map(String::into_boxed_str).collect());
    Column { name: Some(name.into()), declared, text, ..Column::default() }
}

/// The index of `obs` or `var`, and its columns if `with_columns`. A column that no option asks for is
/// only named, for the message about a misspelt option.
fn annotations(file: &Hdf5, frame: &str, with_columns: bool, budget: &mut Budget) -> Result<Vec<Column>> {
    let (options, own_name) = (budget.options, index_name(file, frame)?);
    let mut names = column_names(file, frame);
    names.retain(|name| *name != own_name);
    let is_id = |name: &String| name.eq_ignore_ascii_case("id");
    let label_is_id = options.label.as_ref().is_some_and(is_id);
    let name = if options.id.as_ref() == Some(&own_name) {
        own_name.as_str()
    } else if names.iter().any(|name| name == "id" || is_id(name) && label_is_id) {
        INDEX_NAME
    } else {
        "id"
    };
    let mut side =
        vec![text_column(name, Declared::Id, Some(texts(file, &index_path(file, frame)?, budget)?))];
    for name in names.iter().filter(|_| with_columns) {
        // A column called "id" is often a donor's or a batch's, and must not be guessed to name the rows.
        if is_id(name) && !label_is_id && options.id.as_ref() != Some(name) {
            continue;
        }
        let has_room = (side.len() * budget.rows) as u64 <= options.memory / BUDGET_PER_UNNAMED_CELL;
        let is_kept = options.keep.insists_on(name) || has_room && options.keep.wants(name);
        let cells = (is_kept || is_wanted(name, None, options))
            .then(|| texts(file, &format!("{frame}/{name}"), budget));
        side.push(text_column(name, Declared::Text, cells.transpose()?));
    }
    Ok(side)
}

/// The arrays that hold one column of a data frame.
struct StoredColumn {
    /// The values, or the codes of a categorical.
    values: String,
    categories: Option<String>,
    /// True where a nullable column has no value.
    mask: Option<String>,
}

impl StoredColumn {
    fn at(file: &Hdf5, path: &str) -> Self {
        let inside = |name: &str| format!("{path}/{name}");
        if file.has_array(&inside("codes")) {
            return Self { values: inside("codes"), categories: Some(inside("categories")), mask: None };
        }
        if file.has_array(&inside("mask")) {
            return Self { values: inside("values"), categories: None, mask: Some(inside("mask")) };
        }
        // anndata 0.7 kept the categories in a group of their own.
        let apart = path.rsplit_once('/').map(|(frame, name)| format!("{frame}/__categories/{name}"));
        Self { values: path.into(), categories: apart.filter(|apart| file.has_array(apart)), mask: None }
    }

    fn rows(&self, file: &Hdf5) -> Result<usize> {
        Ok(file.array(&self.values)?.rows())
    }

    fn holds_numbers(&self, file: &Hdf5) -> Result<bool> {
        Ok(self.categories.is_none() && file.array(&self.values)?.holds_numbers())
    }

    /// Says for one row after another whether it has no value.
    fn absences(&self, file: &Hdf5) -> Result<impl FnMut() -> Result<bool> + use<>> {
        let mut mask = self.mask.as_ref().map(|mask| file.array(mask)?.numbers()).transpose()?;
        Ok(move || mask.as_mut().map_or(Ok(false), |mask| Ok(mask.take()?.value() != 0.0)))
    }

    /// The cells as text, or `None` if one is longer than `longest`.
    fn texts(&self, file: &Hdf5, longest: usize, budget: &mut Budget) -> Result<Option<Vec<String>>> {
        let categories = self.categories.as_ref().map(|path| texts(file, path, budget)).transpose()?;
        let (array, mut is_absent) = (file.array(&self.values)?, self.absences(file)?);
        budget.borrow(array.buffer_bytes().saturating_mul(2))?;
        let (mut cells, length, mut too_long) = (budget.texts(), array.rows(), false);
        array.for_each_text(&mut |mut cell| {
            if let Some(categories) = &categories {
                cell = cell
                    .parse()
                    .ok()
                    .and_then(|code: usize| categories.get(code))
                    .cloned()
                    .unwrap_or_default();
            }
            too_long = cell.len() > longest;
            Ok(!too_long && cells.push(if is_absent()? { String::new() } else { cell }))
        })?;
        Ok((!too_long).then(|| budget.keep(cells, length)))
    }
}

fn texts(file: &Hdf5, path: &str, budget: &mut Budget) -> Result<Vec<String>> {
    Ok(StoredColumn::at(file, path).texts(file, usize::MAX, budget)?.unwrap_or_default())
}

/// A data frame as the table: its numbers are features, and its categories and strings are text.
fn data_frame(file: &Hdf5, part: &str, budget: &mut Budget) -> Result<Grid> {
    let (options, rows, width) = (budget.options, budget.rows, budget.columns);
    let (mut columns, mut numeric) = (Vec::new(), Vec::new());
    for (at, name) in column_names(file, part).iter().enumerate() {
        let stored = StoredColumn::at(file, &format!("{part}/{name}"));
        if stored.rows(file)? != rows {
            return Err(Error::damaged("the columns of its data frame differ in length"));
        }
        let (wanted, is_number) = (is_wanted(name, Some(at), options), stored.holds_numbers(file)?);
        let cells = if wanted || !is_number && !is_dropped(name, Some(at), options) {
            stored.texts(file, if wanted { usize::MAX } else { LONGEST_NAME }, budget)?
        } else {
            None
        };
        let column = match (is_number, &cells) {
            (true, _) => text_column(name, Declared::Nothing, cells),
            (false, Some(_)) => Column { words: rows, ..text_column(name, Declared::Text, cells) },
            (false, None) => Column { words: rows, ..text_column(name, Declared::Ignored, None) },
        };
        columns.push(column);
        if is_number {
            budget.borrow(file.array(&stored.values)?.buffer_bytes().saturating_mul(2))?;
            numeric.push((at, stored));
        }
    }
    budget.check()?;
    let mut values = vec![f64::NAN; rows * width];
    for (at, stored) in numeric {
        let (mut numbers, mut is_absent) = (file.array(&stored.values)?.numbers()?, stored.absences(file)?);
        for row in 0..rows {
            let value = numbers.take()?.value();
            values[row * width + at] = if is_absent()? { f64::NAN } else { value };
        }
    }
    Ok(Grid { columns, ..Grid::numbers(rows, width, values) })
}
