//! Finds the header and the rows among the records of a text file or a sheet.

use super::number::{Cell, Style, is_any_number, resembles_number};
use crate::error::{Result, fail};
use crate::formats::orange;
use crate::grid::{Column, Grid};
use crate::{Decimal, ReadOptions};
use std::collections::{BTreeMap, HashSet};

/// How many records are looked at before the rest stream past.
pub(crate) const HEAD_RECORDS: usize = 1000;

/// A line with at least one cell that is not empty.
#[derive(Clone)]
pub(crate) struct Record {
    pub line: u64,
    pub cells: Vec<String>,
}

impl Record {
    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// Its width without any empty cells at its end.
    fn extent(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    fn is_comment(&self) -> bool {
        self.cells[0].starts_with('#')
    }
}

/// The commonest width of the later records, which are past any title.
pub(crate) fn usual_width(records: &[Record]) -> usize {
    let mut counts = BTreeMap::<usize, usize>::new();
    let plain: Vec<&Record> = records
        .iter()
        .filter(|record| !record.is_comment() || record.cells.last().is_some_and(|cell| is_any_number(cell)))
        .collect();
    plain[plain.len() / 3..].iter().for_each(|record| *counts.entry(record.cells.len()).or_default() += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).map_or(0, |(width, _)| width)
}

/// A table whose rows are still arriving.
pub(crate) struct Layout {
    pub grid: Grid,
    style: Style,
    /// Empty columns to the left of the table.
    margin: usize,
    comments: usize,
    /// The number of rows that the file announces.
    pub promised: Option<usize>,
}

/// What the rows of the table look like.
struct Body<'a> {
    rows: Vec<&'a Record>,
    /// Without the separators that trail every row.
    width: usize,
    numeric: Vec<bool>,
}

fn is_word(cell: &str) -> bool {
    Style::POINT.read(cell) == Cell::Word && !is_any_number(cell)
}

impl<'a> Body<'a> {
    fn of(records: &'a [Record]) -> Self {
        let full = usual_width(records);
        let rows: Vec<&Record> =
            records[records.len().div_ceil(3)..].iter().filter(|record| record.cells.len() == full).collect();
        let width =
            records.iter().filter(|record| record.cells.len() == full).map(Record::extent).max().unwrap_or(0);
        let count =
            |at: usize, test: fn(&str) -> bool| rows.iter().filter(|row| test(&row.cells[at])).count();
        let numeric = (0..width)
            .map(|at| {
                count(at, |cell| is_any_number(cell) || resembles_number(cell)) > rows.len() / 2
                    || count(at, is_word) == 0
            })
            .collect();
        Self { rows, width, numeric }
    }

    /// The cells of `record` that stand above columns of numbers.
    fn over_numbers<'r>(&self, record: &'r Record) -> impl Iterator<Item = &'r String> + Clone {
        record.cells.iter().zip(&self.numeric).filter(|pair| *pair.1).map(|pair| pair.0)
    }

    /// Whether a record is a row, or a header made of numbers.
    fn is_numbers(&self, record: &Record) -> bool {
        let cells = self.over_numbers(record).filter(|cell| !cell.is_empty());
        let numbers = cells.clone().filter(|cell| resembles_number(cell)).count();
        let words = cells.clone().filter(|cell| is_word(cell) && !resembles_number(cell)).count();
        // A row may have an id such as #12.
        let could_be_id =
            !self.numeric[0] && record.extent() >= self.width && !record.cells[0].starts_with("# ");
        let is_comment = record.is_comment() && !could_be_id;
        let is_title = 2 * record.filled() <= self.width
            && (record.filled() == 1 || record.filled() == 2 && is_word(&record.cells[0]));
        let all_missing = words == 0 && cells.count() > 0;
        !is_comment && !is_title && (numbers > words || all_missing)
    }

    /// Whether the first column could be row names.
    fn has_row_names(&self) -> bool {
        let names: HashSet<&String> = self.rows.iter().map(|row| &row.cells[0]).collect();
        names.len() == self.rows.len()
            && names.iter().all(|name| !name.is_empty() && (name.parse::<u64>().is_ok() || !self.numeric[0]))
    }

    /// Whether a record of numbers at the top is a header, as pandas' `0,1,2` or a list of years is.
    fn is_numeric_header(&self, first: &Record) -> Result<bool> {
        let numbers = |record: &Record| -> Vec<f64> {
            self.over_numbers(record).filter_map(|cell| cell.replace(',', ".").parse().ok()).collect()
        };
        let ordered = |values: &[f64]| values.is_sorted_by(|a, b| a < b) || values.is_sorted_by(|a, b| a > b);
        let own = numbers(first);
        let counts = own.len() >= 2
            && self
                .over_numbers(first)
                .filter(|cell| !cell.is_empty())
                .skip_while(|cell| is_word(cell))
                .zip(0..)
                .all(|(cell, at)| *cell == at.to_string());
        let named = first.cells.iter().any(|cell| {
            ["id", "class", "label", "name", "sample", "gene"].contains(&cell.to_lowercase().as_str())
        });
        let words = self.over_numbers(first).any(|cell| is_word(cell));
        let fractions = self.rows.iter().any(|row| numbers(row).iter().any(|value| value.fract() != 0.0));
        let unlike_rows = own.len() >= 3
            && ordered(&own)
            && self.rows.iter().filter(|row| ordered(&numbers(row))).count() * 50 <= self.rows.len();
        let whole = own.iter().all(|value| value.fract() == 0.0);
        let nameless = first.cells[0].is_empty() && self.has_row_names();
        let only_whole_row =
            whole && self.rows.iter().all(|row| numbers(row).iter().any(|value| value.fract() != 0.0));
        let plainly =
            named && (!words || ordered(&own)) || nameless && ordered(&own) || words && whole && unlike_rows;
        if plainly || counts && (fractions || own.len() >= 5) {
            return Ok(true);
        }
        if words
            || unlike_rows && (own.len() >= 8 || counts)
            || only_whole_row && own.len() >= 2 && ordered(&own)
        {
            fail!("line {} could be a header or a row; say --header-rows 1 or --header-rows 0", first.line);
        }
        Ok(false)
    }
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
            fail!("no table of numbers was found; if the separator was misread, set --separator");
        }
        let (mut titles, mut headers) = split_top(&records, &body, options)?;
        let first_row = titles.len() + headers.len();
        // NumPy writes its header as a comment.
        if let Some(last) = titles
            .last()
            .filter(|last| headers.is_empty() && options.header_rows.is_none() && last.is_comment())
        {
            let mut cells = last.cells.clone();
            cells[0] = cells[0].trim_start_matches(['#', ' ']).into();
            cells.retain(|cell| !cell.is_empty());
            if cells.len() == body.width && cells.iter().all(|cell| !cell.contains(' ')) {
                headers.push(Record { line: last.line, cells });
                titles = &titles[..titles.len() - 1];
            }
        }
        let mut notes = Vec::from_iter(
            titles.last().map(|last| format!("skipped the title or comments down to line {}", last.line)),
        );
        for header in &mut headers {
            if header.extent() + 1 == body.width && header.cells.len() < body.width && body.has_row_names() {
                header.cells.insert(0, String::new());
            }
            if header.cells.len() < body.width || header.extent() > body.width {
                fail!(
                    "line {} has {} cells, and the rows below it have {}. If it is a title, use --skip {0}; if numbers were split at their commas, set --separator",
                    header.line,
                    header.extent(),
                    body.width
                );
            }
        }
        if headers.is_empty() && options.header_rows.is_none() {
            notes.push(
                "there is no header, so columns go by their position; --header-rows overrides this".into(),
            );
        }
        let name =
            |at: usize| headers.first().map(|header| crate::write::unguarded(&header.cells[at]).to_owned());
        let columns = (0..body.width).map(|at| Column { name: name(at), ..Column::default() }).collect();
        let mut layout = Self::with_columns(columns, records.split_off(first_row), options)?;
        layout.margin = margin;
        layout.grid.more_headers = headers.into_iter().skip(1).map(|header| header.cells).collect();
        layout.grid.notes.extend(notes);
        Ok(layout)
    }

    pub fn with_columns(columns: Vec<Column>, rows: Vec<Record>, options: &ReadOptions) -> Result<Self> {
        let style =
            Style::choose(options.decimal, rows.iter().flat_map(|row| &row.cells).map(String::as_str))?;
        let mut layout = Self {
            grid: Grid::with_columns(columns, options),
            style,
            margin: 0,
            comments: 0,
            promised: None,
        };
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
        if cells.peek().is_some_and(|first| first.starts_with('#') && self.style.read(first) == Cell::Word) {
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
                self.grid.push_text(count - self.margin, cell, self.style);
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
        self.grid.end_row(Some(line), options)
    }

    pub fn finish(mut self) -> Result<Grid> {
        if let Some(promised) = self.promised.filter(|&promised| promised != self.grid.rows) {
            fail!("the file announces {promised} rows and holds {}; it may be cut short", self.grid.rows);
        }
        self.grid.notes.extend(
            (self.comments > 0)
                .then(|| format!("skipped the comment lines among the rows: {}", self.comments)),
        );
        Ok(self.grid)
    }
}

/// The titles and the headers above the first row.
fn split_top<'a>(
    records: &'a [Record],
    body: &Body,
    options: &ReadOptions,
) -> Result<(&'a [Record], Vec<Record>)> {
    let first = records.iter().position(|record| body.is_numbers(record)).unwrap_or(0);
    let is_header = |record: &Record| {
        let wide = record.extent() + 1 >= body.width
            && (2 * record.filled() >= body.width && record.filled() > 1
                || body.width <= 2 && record.cells.len() == body.width && record.extent() == body.width);
        let short = body.width == 2 && record.cells.len() == 1 && !record.cells[0].contains(' ');
        (wide || short)
            && (!record.is_comment()
                || record.cells[0] == "#" && record.extent() == body.width && body.has_row_names())
    };
    let found = records[..first].iter().rev().take_while(|record| is_header(record)).count();
    // Of several, only those exactly as wide as the last can be headers; the rest are titles.
    let found = records[first - found..first]
        .iter()
        .rev()
        .take_while(|record| record.cells.len() == records[first - 1].cells.len())
        .count();
    let top = if options.skip.is_some() && options.header_rows.is_some() { 0 } else { first - found };
    let count = match options.header_rows {
        Some(0) if options.skip.is_none() => return Ok((&records[..first], Vec::new())),
        Some(count) => count.min(records.len() - top),
        None if found == 0 => usize::from(body.is_numeric_header(&records[first])?),
        None if found > 1 && !options.transpose => fail!(
            "lines {} to {} all look like headers. If the first names the columns, use --header-rows {found}; if the last does, --skip {}",
            records[top].line,
            records[first - 1].line,
            records[first - 1].line - 1
        ),
        None => found,
    };
    Ok((&records[..top], records[top..top + count].to_vec()))
}
