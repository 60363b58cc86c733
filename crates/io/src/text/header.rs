//! Tells a table's titles and headers from its rows.

use super::record::{Record, usual_width};
use crate::error::{Result, fail};
use crate::grid::cell::{Cell, Style, is_any_number, resembles_number};
use crate::grid::vector;
use crate::options::{ReadOptions, Setting};
use std::collections::HashSet;

/// What the rows of the table look like.
pub(super) struct Body<'a> {
    pub(super) rows: Vec<&'a Record>,
    /// The number of columns, not counting separators that trail every row.
    pub(super) width: usize,
    /// For each column, whether it holds numbers.
    numeric: Vec<bool>,
}

fn is_word(cell: &str) -> bool {
    Style::POINT.read(cell) == Cell::Word && !is_any_number(cell) && !is_vector(cell)
}

fn is_vector(cell: &str) -> bool {
    !is_any_number(cell) && (vector::length(cell).is_some() || vector::is_abridged(cell))
}

/// Whether a cell holds a number, in any dress, or a list of them.
fn is_numeric(cell: &str) -> bool {
    is_any_number(cell) || resembles_number(cell) || is_vector(cell)
}

impl<'a> Body<'a> {
    pub(super) fn of(records: &'a [Record]) -> Self {
        let full = usual_width(records);
        let rows: Vec<&Record> = records[records.len().div_ceil(3).min(records.len().saturating_sub(1))..]
            .iter()
            .filter(|record| record.cells.len() == full)
            .collect();
        let width =
            records.iter().filter(|record| record.cells.len() == full).map(Record::extent).max().unwrap_or(0);
        let count =
            |at: usize, test: fn(&str) -> bool| rows.iter().filter(|row| test(&row.cells[at])).count();
        let numeric =
            (0..width).map(|at| count(at, is_numeric) > rows.len() / 2 || count(at, is_word) == 0).collect();
        Self { rows, width, numeric }
    }

    /// The cells of `record` that stand above columns of numbers.
    fn over_numbers<'r>(&self, record: &'r Record) -> impl Iterator<Item = &'r String> + Clone {
        record.cells.iter().zip(&self.numeric).filter(|pair| *pair.1).map(|pair| pair.0)
    }

    /// Whether a record is a row, or a header made of numbers.
    pub(super) fn is_numbers(&self, record: &Record) -> bool {
        let cells = self.over_numbers(record).filter(|cell| !cell.is_empty());
        let numbers = cells.clone().filter(|cell| is_numeric(cell)).count();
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
    pub(super) fn has_row_names(&self) -> bool {
        let names: HashSet<&String> = self.rows.iter().map(|row| &row.cells[0]).collect();
        names.len() == self.rows.len()
            && names.iter().all(|name| !name.is_empty() && (name.parse::<u64>().is_ok() || !self.numeric[0]))
    }

    /// Whether a record lists the rows' names after a corner cell, as above a matrix of distances.
    fn is_list_of_ids(&self, record: &Record) -> bool {
        let [corner, ids @ ..] = &record.cells[..] else { return false };
        let ids: HashSet<&String> = ids.iter().collect();
        (corner.is_empty() || is_word(corner))
            && self.has_row_names()
            && self.rows.iter().all(|row| ids.contains(&row.cells[0]))
    }

    /// The header in a comment, as NumPy and QIIME write it.
    fn header_in(&self, comment: &Record, expected: bool) -> Option<Record> {
        let mut cells = comment.cells.clone();
        cells[0] = cells[0].trim_start_matches(['#', ' ']).into();
        cells.retain(|cell| !cell.is_empty());
        // A sentence with commas may happen to be as wide as the table.
        let is_prose = !expected
            && (self.width <= 2 || comment.cells[0].starts_with("# "))
            && cells.iter().any(|cell| cell.contains(' '));
        (comment.is_comment() && cells.len() == self.width && !is_prose)
            .then_some(Record { line: comment.line, cells })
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
        let even = |values: &[f64]| {
            values.len() >= 3
                && ordered(values)
                && values
                    .windows(3)
                    .all(|run| (run[0] + run[2] - 2.0 * run[1]).abs() < 1e-9 * run[1].abs().max(1.0))
        };
        let only_even_row = even(&own) && !self.rows.iter().any(|row| even(&numbers(row)));
        let are_years = |values: &[f64]| values.iter().all(|value| (1900.0..=2100.0).contains(value));
        let only_years = whole
            && own.len() >= 2
            && ordered(&own)
            && are_years(&own)
            && !self.rows.iter().any(|row| are_years(&numbers(row)));
        let distinct = own.iter().map(|value| value.to_bits()).collect::<HashSet<_>>().len() == own.len();
        if words
            || counts
            || only_years
            || only_even_row
            || unlike_rows && own.len() >= 8
            || only_whole_row && own.len() >= 2 && (ordered(&own) || own.len() >= 3 && distinct)
        {
            fail!(
                "line {} could be a header or a row; say {} or {}",
                first.line,
                Setting::HeaderRows.number(1),
                Setting::HeaderRows.number(0)
            );
        }
        Ok(false)
    }
}

/// The titles and the headers above the first row.
pub(super) fn split_top<'a>(
    records: &'a [Record],
    body: &Body,
    options: &ReadOptions,
) -> Result<(&'a [Record], Vec<Record>)> {
    let mut first = records.iter().position(|record| body.is_numbers(record)).unwrap_or(0);
    let is_header = |record: &Record| {
        let wide = record.extent() + 1 >= body.width
            && (2 * record.filled() >= body.width && record.filled() > 1
                || body.width <= 2 && record.cells.len() == body.width && record.extent() == body.width);
        let short = body.width == 2 && record.cells.len() == 1 && !record.cells[0].contains(' ');
        (wide || short)
            && (!record.is_comment()
                || record.cells[0] == "#" && record.extent() == body.width && body.has_row_names())
    };
    // Whatever lies between a header and the first full row is a row too, however little it holds.
    let names = |record: &Record| is_header(record) && body.over_numbers(record).any(|cell| is_word(cell));
    let is_gappy_row = |record: &&Record| {
        record.cells.len() >= body.width
            && !record.is_comment()
            && !record.cells.iter().any(|cell| is_word(cell))
    };
    let gappy = |record: &&Record| {
        record.cells.len() >= body.width && !body.over_numbers(record).any(|cell| is_word(cell))
    };
    let above = first - records[..first].iter().rev().take_while(gappy).count();
    first = match records[..above].iter().rposition(names) {
        Some(header) if header + 1 == above || records[header].extent() >= body.width => header + 1,
        _ => first - records[..first].iter().rev().take_while(is_gappy_row).count(),
    };
    let found = records[..first].iter().rev().take_while(|record| is_header(record)).count();
    // Of several, only those exactly as wide as the last can be headers; the rest are titles.
    let found = records[first - found..first]
        .iter()
        .rev()
        .take_while(|record| record.cells.len() == records[first - 1].cells.len())
        .count();
    let top = if options.skip.is_some() && options.header_rows.is_some() { 0 } else { first - found };
    if let Some((last, titles)) = records[..top].split_last()
        && found == 0
        && options.header_rows.is_none_or(|count| count == 1)
        && let Some(header) = body.header_in(last, options.header_rows.is_some())
        && matches!(body.is_numeric_header(&records[first]), Ok(false))
    {
        return Ok((titles, vec![header]));
    }
    let count = match options.header_rows {
        Some(0) if options.skip.is_none() => return Ok((&records[..first], Vec::new())),
        Some(count) => count.min(records.len() - top),
        None if found == 0 && options.distances && body.is_list_of_ids(&records[first]) => 1,
        None if found == 0 => usize::from(body.is_numeric_header(&records[first])?),
        None if found > 1 && !options.transpose => fail!(
            "lines {} to {} all look like headers. If the first names the columns, use {}; if the last does, {}",
            records[top].line,
            records[first - 1].line,
            Setting::HeaderRows.number(found),
            Setting::Skip.number(records[first - 1].line - 1)
        ),
        None => found,
    };
    Ok((&records[..top], records[top..top + count].to_vec()))
}
