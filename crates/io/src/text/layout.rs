//! Builds a grid from the records of a text file or a sheet.

use super::header::{Body, split_top};
use super::record::{Record, starts_comment};
use super::{orange, plink};
use crate::error::{Result, fail};
use crate::grid::cell::{Cell, Style, boolean, is_any_number, unguarded};
use crate::grid::{Column, Declared, Grid, is_axis_name};
use crate::options::{Decimal, ReadOptions, Setting};
use dimloss::note;
use dimloss::note::Topic;

/// A table whose rows are still arriving.
pub(crate) struct Layout {
    pub grid: Grid,
    style: Style,
    /// Empty columns to the left of the table.
    pub margin: usize,
    comments: usize,
    /// The number of rows that the file announces.
    pub promised: Option<usize>,
}

impl Layout {
    /// Lays out a table from its first records.
    pub fn new(mut records: Vec<Record>, options: &ReadOptions) -> Result<Self> {
        if let Some(columns) = orange::columns(&records).filter(|_| options.header_rows.is_none()) {
            return Self::with_columns(columns, records.split_off(orange::header_rows(&records)), options);
        }
        let indent = |record: &Record| record.cells.iter().take_while(|cell| cell.is_empty()).count();
        let margin = records.iter().map(indent).min().unwrap_or(0);
        records.iter_mut().for_each(|record| drop(record.cells.drain(..margin)));
        let body = Body::of(&records);
        if body.rows.is_empty() || !body.rows.iter().any(|row| body.is_numbers(row)) {
            if let Some(header_rows) = header_above_booleans(&records, options) {
                let names = records.first().filter(|_| header_rows > 0);
                let columns = named_columns(names, body.width);
                return Self::with_columns(columns, records.split_off(header_rows), options);
            }
            fail!("no table of numbers was found; if the separator was misread, set {}", Setting::Separator);
        }
        let (titles, mut headers) = split_top(&records, &body, options)?;
        let first_row = titles.len() + headers.len();
        let mut notes = Vec::from_iter(
            titles.last().map(|last| note!("skipped the title or comments down to line {}", last.line)),
        );
        for header in &mut headers {
            if header.extent() + 1 == body.width && header.cells.len() < body.width && body.has_row_names() {
                header.cells.insert(0, String::new());
            }
            if header.cells.len() < body.width || header.extent() > body.width {
                fail!(
                    "line {} has {} cells, and the rows below it have {}. If it is a title, use {}; if numbers were split at their commas, set {}",
                    header.line,
                    header.extent(),
                    body.width,
                    Setting::Skip.number(header.line),
                    Setting::Separator
                );
            }
        }
        if headers.is_empty() && options.header_rows.is_none() {
            notes.push(
                note!(
                    "there is no header, so columns go by their position; {} overrides this",
                    Setting::HeaderRows
                )
                .about(Topic::Guess),
            );
        }
        let mut columns = named_columns(headers.first(), body.width);
        notes.extend(orange::read_prefixes(&mut columns));
        notes.extend(plink::declare(&mut columns));
        let mut layout = Self::with_columns(columns, records.split_off(first_row), options)?;
        layout.margin = margin;
        layout.grid.header_rows = Some(headers.len());
        layout.grid.more_headers = headers.into_iter().skip(1).map(|header| header.cells).collect();
        layout.grid.notes.extend(notes);
        Ok(layout)
    }

    /// Lays out a map that dimloss wrote: one header, and text before the axes.
    pub fn of_own_map(mut records: Vec<Record>, options: &ReadOptions) -> Result<Self> {
        let rows = records.split_off(1);
        let columns = named_columns(records.first(), records[0].cells.len());
        let before_axes = records[0].cells.iter().take_while(|name| !is_axis_name(name)).count();
        let coordinates = rows.iter().flat_map(|row| row.cells.iter().skip(before_axes));
        let style = Style::choose(options.decimal, coordinates.map(String::as_str))?;
        Self::with_style(columns, rows, style, options)
    }

    pub fn with_columns(columns: Vec<Column>, rows: Vec<Record>, options: &ReadOptions) -> Result<Self> {
        let style =
            Style::choose(options.decimal, rows.iter().flat_map(|row| &row.cells).map(String::as_str))?;
        Self::with_style(columns, rows, style, options)
    }

    fn with_style(
        columns: Vec<Column>,
        rows: Vec<Record>,
        style: Style,
        options: &ReadOptions,
    ) -> Result<Self> {
        let mut grid = Grid::with_columns(columns, options);
        choose_text_columns(&mut grid, &rows, style, options);
        let mut layout = Self { grid, style, margin: 0, comments: 0, promised: None };
        layout
            .grid
            .notes
            .extend((style.decimal == Decimal::Comma).then(|| "the numbers have decimal commas".into()));
        rows.iter()
            .try_for_each(|row| layout.push(row.line, row.cells.iter().map(String::as_str), options))?;
        Ok(layout)
    }

    #[inline]
    pub fn push<'a>(
        &mut self,
        line: u64,
        cells: impl Iterator<Item = &'a str>,
        options: &ReadOptions,
    ) -> Result<()> {
        let (width, mut cells) = (self.grid.columns.len(), cells.peekable());
        if cells.peek().is_some_and(|first| starts_comment(first)) {
            // A row may have an id such as #12, but a comment is not as wide as the table.
            let all: Vec<&str> = cells.collect();
            let numbers_first = self.grid.rows > 0 && self.grid.columns[0].words == 0;
            if all.iter().skip(1).all(|cell| !is_any_number(cell))
                || all.len() < width
                || numbers_first && all[0].starts_with("# ")
            {
                self.comments += 1;
                return Ok(());
            }
            return self.push_row(line, all.into_iter(), options);
        }
        self.push_row(line, cells, options)
    }

    #[inline]
    fn push_row<'a>(
        &mut self,
        line: u64,
        cells: impl Iterator<Item = &'a str>,
        options: &ReadOptions,
    ) -> Result<()> {
        let (width, mut count) = (self.grid.columns.len(), 0);
        for cell in cells {
            if (self.margin..self.margin + width).contains(&count) {
                self.grid.push_text(count - self.margin, unguarded(cell), self.style);
            } else if !cell.is_empty() {
                fail!(
                    "line {line} has more cells than the table's {width} columns; if a cell holds the separator, put it in quotes"
                );
            }
            count += 1;
        }
        if count < self.margin + width {
            fail!(
                "line {line} has only {count} of the table's {width} cells; complete it, or remove it if it is no row"
            );
        }
        self.grid.end_streamed_row(Some(line), options)
    }

    /// `empty` are the lines that held separators and nothing else.
    pub fn finish(mut self, empty: &[u64], options: &ReadOptions) -> Result<Grid> {
        self.grid.end_stream(options)?;
        let inside =
            |line: &&u64| self.grid.lines.first() < Some(line) && Some(*line) < self.grid.lines.last();
        let count = empty.iter().filter(inside).count();
        self.grid
            .notes
            .extend((count > 0).then(|| note!("passed over the rows whose cells are all empty: {count}")));
        if let Some(promised) = self.promised.filter(|&promised| promised != self.grid.rows) {
            fail!("the file announces {promised} rows and holds {}; it may be cut short", self.grid.rows);
        }
        self.grid.notes.extend(
            (self.comments > 0).then(|| note!("skipped the comment lines among the rows: {}", self.comments)),
        );
        Ok(self.grid)
    }
}

fn named_columns(header: Option<&Record>, width: usize) -> Vec<Column> {
    let name = |at: usize| header.map(|header| unguarded(&header.cells[at]).to_owned());
    (0..width).map(|at| Column { name: name(at), ..Column::default() }).collect()
}

/// The number of header rows, if the table has no numbers but has booleans.
fn header_above_booleans(records: &[Record], options: &ReadOptions) -> Option<usize> {
    let has_booleans = |record: &Record| record.cells.iter().any(|cell| boolean(cell).is_some());
    let [first, rows @ ..] = records else { return None };
    let is_table =
        rows.iter().any(has_booleans) && rows.iter().all(|row| row.cells.len() == first.cells.len());
    is_table.then(|| options.header_rows.unwrap_or(usize::from(!has_booleans(first))).min(rows.len()))
}

/// Keeps as typed the columns in which the first rows show a word, so that an id such as `007` above it
/// keeps its zeros. A first column is kept in case it names the rows, unless it holds measurements.
fn choose_text_columns(grid: &mut Grid, rows: &[Record], style: Style, options: &ReadOptions) {
    let width = grid.columns.len();
    let rows = || rows.iter().filter(|row| row.cells.len() >= width && !row.is_comment());
    for row in rows() {
        for (column, cell) in grid.columns.iter_mut().zip(&row.cells) {
            if !column.dropped && style.read(cell) == Cell::Word {
                column.text.get_or_insert_default();
            }
        }
    }
    let cells = || rows().filter_map(|row| row.cells.first()).map(|cell| style.read(cell));
    let is_measured = cells().any(|cell| matches!(cell, Cell::Number(value) if value.fract() != 0.0))
        && cells().all(|cell| cell != Cell::Word);
    if let Some(first) = grid.columns.first_mut().filter(|_| is_measured && !options.transpose) {
        let may_have_role = first.is_named(&["", "Unnamed: 0", "id", "class", "label"]);
        first.text.take_if(|_| !first.chosen && !may_have_role && first.declared == Declared::Nothing);
    }
}
