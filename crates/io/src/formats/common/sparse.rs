//! Sparse matrices, spread into a grid.

use super::number::NumberStream;
use crate::error::{Error, Result};
use crate::grid::Grid;

fn misshapen() -> Error {
    Error::damaged("its sparse matrix does not fit its shape")
}

/// A matrix of zeros to which entries are added. As in SciPy, entries in one place add up.
pub(crate) struct Entries {
    rows: usize,
    columns: usize,
    values: Vec<f64>,
}

impl Entries {
    pub fn new(rows: usize, columns: usize) -> Self {
        Self { rows, columns, values: vec![0.0; rows * columns] }
    }

    #[inline]
    pub fn add(&mut self, row: usize, column: usize, value: f64) -> Result<()> {
        if row >= self.rows || column >= self.columns {
            return Err(misshapen());
        }
        self.values[row * self.columns + column] += value;
        Ok(())
    }

    pub fn into_grid(self) -> Grid {
        Grid { sparse: true, ..Grid::numbers(self.rows, self.columns, self.values) }
    }
}

/// The arrays of a CSR or CSC matrix, by SciPy's names.
pub(crate) struct Compressed<'a> {
    pub indptr: NumberStream<'a>,
    pub indices: NumberStream<'a>,
    pub data: NumberStream<'a>,
}

impl Compressed<'_> {
    /// Calls `add` with each entry's line (a row of CSR, a column of CSC), its place there, and its value.
    pub fn for_each(
        mut self,
        lines: usize,
        mut add: impl FnMut(usize, usize, f64) -> Result<()>,
    ) -> Result<()> {
        let is_whole = self.indptr.left() == lines + 1 && self.indices.left() == self.data.left();
        if !is_whole || self.indptr.take_index()? != 0 {
            return Err(misshapen());
        }
        let mut start = 0;
        for line in 0..lines {
            let end = self.indptr.take_index()?;
            for _ in 0..end.checked_sub(start).ok_or_else(misshapen)? {
                add(line, self.indices.take_index()?, self.data.take()?.value())?;
            }
            start = end;
        }
        Ok(())
    }

    pub fn into_grid(self, rows: usize, columns: usize, by_rows: bool) -> Result<Grid> {
        let mut entries = Entries::new(rows, columns);
        if by_rows {
            self.for_each(rows, |row, column, value| entries.add(row, column, value))?;
        } else {
            self.for_each(columns, |column, row, value| entries.add(row, column, value))?;
        }
        Ok(entries.into_grid())
    }
}
