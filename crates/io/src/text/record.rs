//! One line of a table, split into cells.

use crate::cell::is_any_number;
use std::collections::BTreeMap;

/// How many records are looked at before the rest stream past.
pub(crate) const HEAD_RECORDS: usize = 1000;

/// A line with at least one cell that is not empty.
#[derive(Clone)]
pub(crate) struct Record {
    pub line: u64,
    pub cells: Vec<String>,
}

impl Record {
    /// How many cells are not empty.
    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// The number of cells up to the last that is not empty.
    pub(super) fn extent(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    pub(super) fn is_comment(&self) -> bool {
        starts_comment(&self.cells[0])
    }
}

/// Whether a line with this first cell is a comment, or GEO's closing line. A spreadsheet's errors, such
/// as `#N/A` and `#DIV/0!`, are cells.
pub(super) fn starts_comment(cell: &str) -> bool {
    let is_error = cell.eq_ignore_ascii_case("#n/a")
        || cell.ends_with(['!', '?'])
            && !cell.contains(|letter: char| letter == ' ' || letter.is_lowercase());
    cell.starts_with('#') && !is_error || cell == "!series_matrix_table_end"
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
