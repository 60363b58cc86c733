//! A table of features, with its rows' ids and labels.

mod booleans;
pub(crate) mod classes;
mod distances;
pub(crate) mod ids;
pub(crate) mod kept;
mod labels;
mod missing;
mod model_columns;
pub(crate) mod roles;
pub(crate) mod rows;
mod streamed;
pub(crate) mod transpose;
pub(crate) mod vectors;
pub(crate) mod warnings;

use crate::error::{Result, fail};
use crate::grid::stream::Stream;
use crate::grid::{Annotation, Grid};
use crate::options::{Booleans, Keep, ReadOptions, Setting};
use crate::source::Source;
use dimloss::note::Note;
use dimloss::{Column, Matrix, RawTable, note};
use labels::LabelFile;
use roles::Roles;
use rows::Rows;

#[derive(Debug)]
pub struct Table {
    /// The numbers. Where they are a `stream`, this has their rows and no columns.
    pub values: Matrix,
    pub(crate) stream: Option<Stream>,
    /// The features' names, or their positions in the file.
    pub columns: Vec<String>,
    /// The columns of text whose values repeat, apart from the label.
    pub(crate) categories: Vec<Annotation>,
    /// The columns that [`ReadOptions::keep`] asks for.
    pub others: Vec<Column>,
    /// How to name the principal components that are stored beside the numbers.
    pub(crate) components: Option<String>,
    pub rows: Rows,
    pub missing_cells: usize,
    /// How the file was read.
    pub notes: Vec<Note>,
    /// What would spoil a comparison.
    pub warnings: Vec<Note>,
}

pub fn read_table(source: &Source, options: &ReadOptions) -> Result<Table> {
    let (mut table, origin) = read_unchecked(source, options)?;
    table.look_over(origin, options);
    Ok(table)
}

/// What the warnings need to know of how a table was read.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    is_transposed: bool,
    /// The line of the first row and the number of header lines, where the reader chose them.
    top: Option<(u64, usize)>,
}

/// Reads a table, but does not yet look for what would spoil a comparison.
pub(crate) fn read_unchecked(source: &Source, options: &ReadOptions) -> Result<(Table, Origin)> {
    // With a file of labels, `label` names a column of that file.
    let mut own = ReadOptions {
        label: options.label.clone().filter(|_| options.label_file.is_none()),
        ..options.clone()
    };
    let mut names = Vec::new();
    let mut read = || {
        let mut grid = read_grid(source, &own)?;
        if own.keep != Keep::Nothing {
            names.extend(grid.all().filter_map(|column| column.name.clone()));
        }
        let is_transposed = own.transpose || grid.items_in_columns;
        let top = grid.lines.first().copied().zip(grid.header_rows);
        if let Some(mut stream) = grid.stream.take() {
            if is_transposed {
                streamed::transpose(&mut grid, &mut stream, &mut own);
            }
            return Ok((streamed::table(grid, stream, &own)?, Origin { is_transposed, top }));
        }
        vectors::expand(&mut grid, &own)?;
        if let Some(wanted) = own.booleans.or(own.categories.then_some(Booleans::Text)) {
            booleans::convert(&mut grid, wanted);
        }
        let blanked = missing::blank_words(&mut grid, &own.missing_codes);
        if is_transposed {
            grid = transpose::transposed(grid, &mut own)?;
        }
        if own.distances && own.model.is_none() {
            grid = distances::unfold(grid, &mut own)?;
        }
        Ok((Table::new(grid, blanked, &own)?, Origin { is_transposed, top }))
    };
    let (mut table, origin) = read().map_err(|error: crate::error::Error| error.within(source))?;
    if let Some(file) = &options.label_file {
        let source = Source::new(file);
        let LabelFile { labels, kept, names: in_sheet, notes } =
            labels::read(&source, &table.rows, options).map_err(|error| error.within(&source))?;
        table.notes.push(note!("the labels come from {source}"));
        table.notes.extend(notes.iter().map(|note| note.prefixed(&source)));
        if options.keep.wants(&labels.name) {
            table.others.push(kept::of_labels(&labels));
        }
        table.others.extend(kept);
        names.extend(in_sheet);
        table.rows.label = Some(labels);
    }
    kept::settle(&mut table.others, &options.keep, &names).map_err(|error| error.within(source))?;
    Ok((table, origin))
}

/// Reads the file's cells, with those of the dropped columns that are to be kept.
fn read_grid(source: &Source, options: &ReadOptions) -> Result<Grid> {
    let reading = kept::reading(options);
    // A column that nobody asked for may have been dropped because it cannot be read.
    let is_optional =
        options.drop.iter().any(|name| options.keep.wants(name) && !options.keep.insists_on(name));
    let insisting = ReadOptions { keep: Keep::Named(options.keep.names().into()), ..options.clone() };
    let without_those =
        || source.read(&ReadOptions { keep: options.keep.clone(), ..kept::reading(&insisting) });
    match is_optional {
        true if source.path().is_file() => source.read(&reading).or_else(|_| without_those()),
        true => without_those(),
        false => source.read(&reading),
    }
}

impl Table {
    /// Tidies the labels, and warns of whatever suggests that the file was not read as it was meant.
    pub(crate) fn look_over(&mut self, origin: Origin, options: &ReadOptions) {
        let Self { values, columns, rows, warnings: found, .. } = self;
        let has_features = !options.distances && values.columns() > 0;
        if has_features {
            if origin.is_transposed {
                found.extend(warnings::summary_feature(columns));
                found.extend(
                    warnings::annotations_among_items(values, rows)
                        .or_else(|| warnings::summary_row(values, rows)),
                );
            } else {
                found.extend(warnings::summary_row(values, rows));
            }
            found.extend(warnings::nine_as_missing(values));
        }
        if has_features && options.model.is_none() {
            if !origin.is_transposed {
                let top = origin.top.filter(|_| rows.dropped.first().is_none_or(|(row, _)| *row > 0));
                let header =
                    top.and_then(|(line, headers)| warnings::header_among_rows(values, line, headers));
                // One such row is enough to make the rows differ in level, as features do.
                found.extend(header.or_else(|| warnings::features_in_rows(values, rows)));
            }
            found.extend(warnings::results_among_features(columns));
            found.extend(warnings::pairwise_matrix(values));
        }
        if let Some(label) = &mut rows.label {
            found.extend(classes::tidy(label));
        }
    }

    /// `blanked` counts the cells whose word was a code for a missing cell.
    fn new(mut grid: Grid, blanked: usize, options: &ReadOptions) -> Result<Self> {
        if grid.rows == 0 || grid.columns.is_empty() {
            fail!("there are no rows of numbers");
        }
        let mut roles = roles::assign(&grid, options)?;
        let of_booleans = booleans::note(&grid, &roles.features, options).filter(|_| !options.categories);
        let blanked = blanked + missing::blank_numbers(&mut grid, &roles.features, &options.missing_codes);
        if !options.missing_codes.is_empty() {
            roles.notes.push(note!("cells that {} marks as missing: {blanked}", Setting::MissingCode));
        }
        match (options.distances, &options.model) {
            (true, None) => distances::complete(&mut grid, &mut roles)?,
            (true, Some(_)) => distances::check_new_rows(&grid)?,
            (false, _) => grid.warnings.extend(warnings::long_form(&grid, &roles)),
        }
        let wanted = kept::choose(&mut grid, &roles, options);
        let others = kept::columns(&grid, &wanted, &roles);
        let model = options.model.as_deref();
        let places = model
            .map(|model| model_columns::keep_known(&mut grid, &mut roles.features, model))
            .transpose()?;
        let known = model.zip(places.as_deref()).map(|(model, places)| missing::Known { model, places });
        let gaps = missing::resolve(&mut grid, &mut roles.features, options.missing, known)?;
        match (&roles.features[..], &of_booleans) {
            ([], _) if options.categories && !roles.categories.is_empty() => {}
            ([], Some(note)) if roles.categories.len() > 1 => {
                fail!(
                    "there is no column of numbers, and {}. For categories, use {}",
                    note,
                    Setting::Prepare.word("mixed")
                )
            }
            ([], Some(note)) => fail!("there is no column of numbers, and {}", note),
            ([], None) if roles.categories.len() > 1 => fail!(
                "no column of numbers is left; to use the columns of categories, give {} or {}",
                Setting::Prepare.word("mixed"),
                Setting::Metric.word("gower")
            ),
            ([], None) if grid.lines.is_empty() => fail!("no column of numbers is left"),
            ([], None) => fail!(
                "no column of numbers is left; if the separator or the decimal mark was misread, set {} or {}",
                Setting::Separator,
                Setting::Decimal
            ),
            _ => {}
        }
        let rows = take_rows(&mut grid, &roles);
        let columns = roles.features.iter().map(|&at| grid.name_of(at)).collect();
        let category = |&at: &usize| {
            let mut cells = grid.take_cells(at);
            classes::tidy_categories(&mut cells, &options.missing_codes);
            Annotation { name: grid.name_of(at), cells }
        };
        let categories = roles.categories.iter().map(category).collect();
        let Grid { rows: count, columns: all, values, components, notes, warnings, .. } = grid;
        let mut values = Matrix::new(count, all.len(), values)?;
        values.retain_columns(|at| roles.features.binary_search(&at).is_ok());
        let notes = notes.into_iter().chain(roles.notes).chain(of_booleans).chain(gaps.note).collect();
        let mut table = Self {
            values,
            stream: None,
            columns,
            categories,
            others,
            components,
            rows,
            missing_cells: gaps.total,
            notes,
            warnings,
        };
        if !gaps.dropped_rows.is_empty() {
            table.retain_rows(|row| gaps.dropped_rows.binary_search(&row).is_err())?;
        }
        Ok(table)
    }

    /// Puts the columns of numbers in this order.
    pub fn select_columns(&mut self, order: &[usize]) {
        if let Some(stream) = &mut self.stream {
            stream.select_columns(order);
        } else if !order.iter().copied().eq(0..self.columns.len()) {
            self.values =
                Matrix::from_fn(self.rows.count, order.len(), |row, at| self.values[(row, order[at])]);
        }
        self.columns = order.iter().map(|&at| self.columns[at].clone()).collect();
    }

    pub fn has_categories(&self) -> bool {
        !self.categories.is_empty()
    }

    /// The bytes that a stream holds while it is read.
    pub fn stream_bytes(&self) -> f64 {
        self.stream.as_ref().map_or(0.0, Stream::bytes)
    }

    /// Moves the numbers and the categories out.
    pub fn take_raw(&mut self) -> RawTable {
        let numbers = self
            .stream
            .take()
            .map_or_else(|| RawTable::new(std::mem::take(&mut self.values)), RawTable::sparse);
        let categories = std::mem::take(&mut self.categories).into_iter();
        categories
            .fold(numbers.columns(std::mem::take(&mut self.columns)), |table, Annotation { name, cells }| {
                table.category(name, cells)
            })
    }

    /// Leaves out the rows that are not `kept`, in place.
    pub(crate) fn retain_rows(&mut self, kept: impl Fn(usize) -> bool) -> Result<()> {
        let width = self.values.columns();
        let mut values = std::mem::take(&mut self.values).into_values();
        for (to, from) in (0..self.rows.count).filter(|&row| kept(row)).enumerate() {
            values.copy_within(from * width..(from + 1) * width, to * width);
        }
        if let Some(stream) = &mut self.stream {
            stream.select_rows(&Vec::from_iter((0..self.rows.count).filter(|&row| kept(row))));
        }
        for Annotation { cells, .. } in &mut self.categories {
            let mut rows = 0..;
            cells.retain(|_| rows.next().is_some_and(&kept));
        }
        self.others.iter_mut().for_each(|column| kept::retain_rows(column, &kept));
        self.rows.retain(kept)?;
        values.truncate(self.rows.count * width);
        values.shrink_to_fit();
        self.values = Matrix::new(self.rows.count, width, values)?;
        Ok(())
    }
}

/// Moves the ids and the labels out of the grid.
pub(crate) fn take_rows(grid: &mut Grid, roles: &Roles) -> Rows {
    let unnamed_id = roles.id.is_some_and(|at| grid.column(at).is_named(&["", "Unnamed: 0"]));
    let keys: Vec<usize> = roles.keys.iter().copied().filter(|&at| grid.column(at).name.is_some()).collect();
    let (count, has_default_index) = (grid.rows, grid.has_default_index);
    let mut take = |at: usize, default: &str| {
        let name = grid.column(at).name.clone().filter(|name| !name.is_empty()).unwrap_or(default.into());
        Annotation { name, cells: grid.take_cells(at) }
    };
    Rows {
        count,
        id: roles.id.map(|at| take(at, "id")),
        label: roles.label.map(|at| take(at, "label")),
        unnamed_id,
        has_default_index,
        keys: keys.into_iter().map(|at| take(at, "key")).collect(),
        dropped: Vec::new(),
    }
}
