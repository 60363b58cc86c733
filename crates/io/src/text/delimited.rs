//! Reads a table of delimited text.

use super::dialect::{self, Records};
use super::gct;
use super::layout::Layout;
use super::record::HEAD_RECORDS;
use crate::cell::check_thousands_points;
use crate::error::Result;
use crate::grid::Grid;
use crate::options::ReadOptions;
use dimloss::note;
use dimloss::note::Topic;
use std::io::Read;

/// `head` is the start of `text`, from which the separator is guessed.
pub(crate) fn read(head: &str, text: impl Read, is_gct: bool, options: &ReadOptions) -> Result<Grid> {
    let separator = options
        .separator
        .unwrap_or_else(|| if is_gct { b'\t' } else { dialect::separator(head, options.skip.unwrap_or(0)) });
    let mut records = Records::new(text, separator, options.skip.unwrap_or(0))?;
    let mut first = Vec::new();
    let mut cells = 0;
    while first.len() < HEAD_RECORDS && (cells < 200_000 || first.len() < 12) && records.advance()? {
        first.push(records.owned());
        cells += first[first.len() - 1].cells.len();
    }
    if options.decimal.is_none() && b";\t".contains(&separator) {
        check_thousands_points(first.iter().map(|record| &record.cells[..]))?;
    }
    let mut layout = if is_gct { gct::layout(first, options)? } else { Layout::new(first, options)? };
    let topic = if separator == b',' { Topic::UsualFormat } else { Topic::General };
    layout.grid.notes.insert(0, note!("read as text separated by {}", dialect::name(separator)).about(topic));
    while records.advance()? {
        layout.push(records.line(), records.cells(), options)?;
    }
    layout.finish(&records.empty)
}
