//! Encodes a table for Gower's distance, which is then the mean of min(|x − y|, 1) over the columns that both
//! rows have: a number becomes its place in the training range, a category a whole number, and a gap NaN.

use super::context::Context;
use super::levels::Levels;
use super::step::Apply;
use super::table::RawTable;
use crate::Matrix;
use crate::error::Result;
use crate::space::size::F64_BYTES;
use serde::{Deserialize, Serialize};

/// Saved models store these fields by name.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct GowerEncoding {
    /// Half of each column's least value, and half of its range. Halves keep the widest ranges finite.
    halves: Vec<[f64; 2]>,
    levels: Vec<Levels>,
}

impl GowerEncoding {
    pub(super) fn fit(table: &mut RawTable, context: &mut Context) -> Result<Self> {
        context.remember_columns(table)?;
        let halves = |(low, high): (f64, f64)| match high / 2.0 - low / 2.0 {
            range if range > 0.0 => [low / 2.0, range],
            0.0 => [low / 2.0, 0.5],
            // The column has no number at all.
            _ => [0.0, 0.5],
        };
        let encoding = Self {
            halves: table.values.ranges().into_iter().map(halves).collect(),
            levels: table.categories.iter().map(|category| Levels::fit(category, 0.0, context)).collect(),
        };
        encoding.apply(table, context)?;
        Ok(encoding)
    }
}

impl Apply for GowerEncoding {
    fn apply(&self, table: &mut RawTable, context: &mut Context) -> Result<()> {
        table.values.update(|column, value| (value / 2.0 - self.halves[column][0]) / self.halves[column][1]);
        if self.levels.is_empty() {
            return Ok(());
        }
        let (numbers, width) = (table.width(), table.width() + self.levels.len());
        context.beside(table).afford("encoding the categories", F64_BYTES * (table.rows() * width) as f64)?;
        let mut values: Matrix = table.values.with_width(width);
        for (at, (levels, category)) in
            self.levels.iter().zip(std::mem::take(&mut table.categories)).enumerate()
        {
            let codes = levels.encode(&category.cells, true, "differs from every training row's", context);
            for (row, (code, cell)) in codes.into_iter().zip(&category.cells).enumerate() {
                values[(row, numbers + at)] = if cell.trim().is_empty() {
                    f64::NAN
                } else {
                    code.unwrap_or(levels.shares.len()) as f64
                };
            }
            table.names.push(category.name);
        }
        table.values = values;
        Ok(())
    }
}
