//! SciPy's compressed sparse matrices.

use super::number::NumberStream;
use crate::error::Result;
use crate::grid::stream::misshapen;

/// Entries are decoded this many at a time.
const BATCH: usize = 4096;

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
        let (mut start, mut places, mut values) = (0, Vec::new(), Vec::new());
        for line in 0..lines {
            let end = self.indptr.take_index()?;
            if end < start {
                return Err(misshapen());
            }
            while start < end {
                let count = BATCH.min(end - start);
                self.indices.take_many(count, &mut places, |number| number.index())?;
                self.data.take_many(count, &mut values, |number| number.value())?;
                places.iter().zip(&values).try_for_each(|(&place, &value)| add(line, place, value))?;
                start += count;
            }
        }
        Ok(())
    }

    /// Like [`Self::for_each`], with each entry's row and column.
    pub fn for_each_cell(
        self,
        (rows, columns): (usize, usize),
        by_rows: bool,
        mut add: impl FnMut(usize, usize, f64) -> Result<()>,
    ) -> Result<()> {
        if by_rows {
            self.for_each(rows, add)
        } else {
            self.for_each(columns, |column, row, value| add(row, column, value))
        }
    }
}
