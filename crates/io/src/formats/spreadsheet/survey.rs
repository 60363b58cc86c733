//! A first pass over a sheet, which learns its extent and what its columns hold.

use super::workbook::{SheetCell, Workbook};
use crate::error::{Error, Result};
use crate::grid::cell::{Cell, Style, is_any_number};
use crate::grid::vector;
use calamine::Data;
use std::collections::BTreeMap;

/// The last line on which a column has a cell of each sort, or 0. Where the header ends is not yet known.
#[derive(Clone, Copy, Default)]
pub(super) struct LastLines {
    pub number: u64,
    /// Digits that are stored as text, as a code or an id is.
    pub digits: u64,
    /// Any other text.
    pub word: u64,
    /// A date that is not at midnight.
    pub time: u64,
    pub formula: u64,
}

#[derive(Default)]
pub(super) struct Survey {
    pub columns: BTreeMap<usize, LastLines>,
    /// How many rows and cells are not empty.
    pub rows: usize,
    pub cells: usize,
    pub last_line: u64,
    has_numbers: bool,
    /// Whether the sheet has formulas, and only placeholders for their results.
    pub is_uncalculated: bool,
}

impl Survey {
    /// The lines down to `skip` are passed over.
    pub fn of(book: &mut Workbook, sheet: &str, skip: u64) -> Result<Self> {
        let (mut survey, asks_for_calculation) = (Self::default(), book.asks_for_calculation);
        let mut has_results = false;
        book.visit(sheet, &mut |SheetCell { line, column, value, is_formula }| {
            if line < survey.last_line {
                return Err(Error::damaged("its rows are out of order"));
            }
            if line <= skip {
                return Ok(());
            }
            survey.rows += usize::from(line > survey.last_line);
            (survey.cells, survey.last_line) = (survey.cells + 1, line);
            let last = survey.columns.entry(column).or_default();
            if is_formula {
                last.formula = line;
                // XlsxWriter stores 0 in the place of a result, and openpyxl nothing.
                has_results |= match &value {
                    Data::Empty => false,
                    Data::String(text) => !text.is_empty(),
                    Data::Float(0.0) | Data::Int(0) => !asks_for_calculation,
                    Data::DateTime(date) if date.as_f64() == 0.0 => !asks_for_calculation,
                    _ => true,
                };
            }
            match &value {
                Data::Float(_) | Data::Int(_) => (last.number, survey.has_numbers) = (line, true),
                Data::String(text) if Style::POINT.read(text.trim()) != Cell::Missing => {
                    survey.has_numbers |= is_any_number(text.trim()) || vector::length(text.trim()).is_some();
                    let is_digits = text.trim().bytes().all(|byte| byte.is_ascii_digit());
                    *(if is_digits { &mut last.digits } else { &mut last.word }) = line;
                }
                Data::DateTime(date) if date.as_f64().fract() != 0.0 => last.time = line,
                Data::DateTimeIso(date) if date.contains('T') && !date.ends_with("T00:00:00") => {
                    last.time = line
                }
                _ => {}
            }
            Ok(())
        })?;
        survey.is_uncalculated = !has_results && survey.columns.values().any(|last| last.formula > 0);
        Ok(survey)
    }

    pub fn has_table(&self) -> bool {
        self.rows > 1 && self.has_numbers
    }

    /// The columns from the first to the last that is not empty.
    pub fn span(&self) -> std::ops::Range<usize> {
        let mut filled = self.columns.keys();
        let first = filled.next().copied().unwrap_or(0);
        first..filled.next_back().copied().unwrap_or(first) + 1
    }
}
