//! One line of a table, split into cells.

use crate::grid::cell::is_any_number;
use std::collections::BTreeMap;

/// How many records are looked at before the rest stream past.
pub(crate) const HEAD_RECORDS: usize = 1000;

/// What a cell of a [`Record`] costs beyond its letters, with the copies that the guesses make.
pub(crate) const BYTES_PER_CELL: u64 = 72;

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
    let plain = records
        .iter()
        .filter(|record| !record.is_comment() || record.cells.last().is_some_and(|cell| is_any_number(cell)));
    commonest_width(&plain.map(|record| record.cells.len()).collect::<Vec<_>>())
}

/// The commonest of the last two thirds of `widths`.
pub(super) fn commonest_width(widths: &[usize]) -> usize {
    let mut counts = BTreeMap::<usize, usize>::new();
    widths[widths.len() / 3..].iter().for_each(|&width| *counts.entry(width).or_default() += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).map_or(0, |(width, _)| width)
}

/// The size of a file's first records, which are held whole while its layout is guessed. Of a wide
/// table, fewer are held.
#[derive(Default)]
pub(crate) struct HeadSize {
    pub records: usize,
    /// How many of the records are very wide.
    wide: usize,
    pub bytes: u64,
}

impl HeadSize {
    const BYTES: u64 = 12_000_000;
    const FEWEST_RECORDS: usize = 12;
    const WIDE_CELLS: usize = 50_000;
    const FEWEST_WIDE: usize = 5;

    pub fn add(&mut self, cells: usize, bytes: u64) {
        self.records += 1;
        self.wide += usize::from(cells > Self::WIDE_CELLS);
        self.bytes += bytes;
    }

    pub fn is_enough(&self) -> bool {
        self.records >= HEAD_RECORDS
            || self.bytes >= Self::BYTES
                && (self.records >= Self::FEWEST_RECORDS || self.wide >= Self::FEWEST_WIDE)
    }

    /// The most bytes that it can take in a file of so many records, none with more cells or letters.
    pub fn largest(records: usize, cells: usize, letters: usize) -> u64 {
        let fewest = if cells > Self::WIDE_CELLS { Self::FEWEST_WIDE } else { Self::FEWEST_RECORDS };
        Self::BYTES + records.min(fewest) as u64 * (cells as u64 * BYTES_PER_CELL + letters as u64)
    }
}
