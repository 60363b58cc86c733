//! Sparse tables: a source that can be read again and again, and a block of rows in memory.

use crate::error::{Result, ensure};
use crate::{Error, Matrix};
use std::ops::Range;

/// A stored cell of a sparse table. Rows and columns count from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SparseEntry {
    /// The cell's row.
    pub row: u32,
    /// The cell's column.
    pub column: u32,
    /// The number in it.
    pub value: f64,
}

/// A sparse table that is read in passes, so that it need not fit in memory.
///
/// Entries may come in any order, and those in one place add up. A source that runs row by row or column by
/// column, with no place repeated, is never held whole.
pub trait SparseSource: Send + Sync {
    /// The numbers of rows and of columns.
    fn shape(&self) -> (usize, usize);

    /// Hands every entry to `visit`, some at a time, in the same order on each call.
    fn scan(&self, visit: &mut dyn FnMut(&[SparseEntry])) -> Result<(), Error>;
}

/// A sparse table in memory.
pub(crate) struct Triplets {
    pub shape: (usize, usize),
    pub entries: Vec<SparseEntry>,
}

impl SparseSource for Triplets {
    fn shape(&self) -> (usize, usize) {
        self.shape
    }

    fn scan(&self, visit: &mut dyn FnMut(&[SparseEntry])) -> Result<(), Error> {
        visit(&self.entries);
        Ok(())
    }
}

/// The cells of a dense table that are not zero.
pub(crate) struct NonZeros<'a>(pub &'a Matrix);

impl SparseSource for NonZeros<'_> {
    fn shape(&self) -> (usize, usize) {
        (self.0.rows(), self.0.columns())
    }

    fn scan(&self, visit: &mut dyn FnMut(&[SparseEntry])) -> Result<(), Error> {
        let mut entries = Vec::new();
        for row in 0..self.0.rows() {
            let cells = self.0.row(row).iter().zip(0..).filter(|(value, _)| **value != 0.0);
            entries.clear();
            entries.extend(cells.map(|(&value, column)| SparseEntry { row: row as u32, column, value }));
            visit(&entries);
        }
        Ok(())
    }
}

/// Calls `visit` with the row, column and value of each entry that is not zero.
pub(crate) fn for_each_entry(
    source: &dyn SparseSource,
    run: &crate::Run,
    mut visit: impl FnMut(usize, usize, f64),
) -> Result<()> {
    let ((rows, columns), mut is_inside) = (source.shape(), true);
    source.scan(&mut |entries| {
        run.cores.stop.unwind_if_requested();
        for &SparseEntry { row, column, value } in entries {
            if row as usize >= rows || column as usize >= columns {
                is_inside = false;
            } else if value != 0.0 {
                visit(row as usize, column as usize, value);
            }
        }
    })?;
    ensure!(is_inside, "an entry lies outside the sparse table's {rows} rows and {columns} columns");
    Ok(())
}

/// Consecutive rows of a sparse table, in CSR form. Each row's columns ascend.
#[derive(Clone)]
pub(crate) struct Block {
    pub rows: Range<usize>,
    starts: Vec<usize>,
    pub columns: Vec<u32>,
    pub values: Vec<f64>,
}

impl Block {
    pub const BYTES_PER_ENTRY: f64 = (size_of::<u32>() + size_of::<f64>()) as f64;

    /// The `entries` must lie within `rows`, and no place may repeat.
    pub fn new(rows: Range<usize>, mut entries: Vec<SparseEntry>) -> Self {
        entries.sort_unstable_by_key(|entry| u64::from(entry.row) << 32 | u64::from(entry.column));
        let start = |row| entries.partition_point(|entry| (entry.row as usize) < row);
        Self {
            starts: (rows.start..=rows.end).map(start).collect(),
            rows,
            columns: entries.iter().map(|entry| entry.column).collect(),
            values: entries.iter().map(|entry| entry.value).collect(),
        }
    }

    fn span(&self, row: usize) -> Range<usize> {
        self.starts[row - self.rows.start]..self.starts[row - self.rows.start + 1]
    }

    /// The columns and the values of a row, by its number in the whole table.
    pub fn row(&self, row: usize) -> (&[u32], &[f64]) {
        (&self.columns[self.span(row)], &self.values[self.span(row)])
    }

    /// The block with each value replaced by a function of its row, its column and itself.
    pub fn mapped(&self, mut change: impl FnMut(usize, usize, f64) -> f64) -> Self {
        let mut changed = self.clone();
        for row in self.rows.clone() {
            for at in self.span(row) {
                changed.values[at] = change(row, self.columns[at] as usize, self.values[at]);
            }
        }
        changed
    }

    pub fn bytes(&self) -> f64 {
        Self::BYTES_PER_ENTRY * self.values.len() as f64 + size_of_val(&self.starts[..]) as f64
    }
}
