//! Reads a table of delimited text.

use super::layout::Layout;
use super::record::{HeadSize, Record};
use super::splitter::Records;
use super::{dialect, gct};
use crate::error::Result;
use crate::grid::cell::check_thousands_points;
use crate::grid::{Grid, is_axis_name};
use crate::memory::Footprint;
use crate::options::ReadOptions;
use dimloss::note;
use dimloss::note::Topic;
use std::io::Read;

/// `head` is the start of `text`, from which the separator is guessed.
pub(crate) fn read(head: &str, text: impl Read, is_gct: bool, options: &ReadOptions) -> Result<Grid> {
    let options = &ReadOptions { transpose: options.transpose || is_gct, ..options.clone() };
    let (skip, is_own) = (options.skip.unwrap_or(0), is_own_map(head, options));
    let separator = match options.separator {
        Some(separator) => separator,
        None if is_gct => b'\t',
        None if is_own => b',',
        None => dialect::separator(head, skip),
    };
    let mut records = Records::new(text, separator, skip, options)?;
    let (first, scratch) = first_records(&mut records, options)?;
    if options.decimal.is_none() && b";\t".contains(&separator) {
        check_thousands_points(first.iter().map(|record| &record.cells[..]))?;
    }
    let mut layout = match () {
        () if is_gct => gct::layout(first, options)?,
        () if is_own && first.len() > 1 && first[0].cells.len() == first[1].cells.len() => {
            Layout::of_own_map(first, options)?
        }
        () => Layout::new(first, options)?,
    };
    layout.grid.tally.scratch = scratch;
    let topic = if separator == b',' { Topic::UsualFormat } else { Topic::General };
    layout.grid.notes.insert(0, note!("read as text separated by {}", dialect::name(separator)).about(topic));
    while records.advance()? {
        layout.push(records.line(), records.cells(), options)?;
    }
    layout.finish(&records.empty, options)
}

/// The records from which the layout is guessed, and the bytes that they take.
fn first_records(records: &mut Records<impl Read>, options: &ReadOptions) -> Result<(Vec<Record>, u64)> {
    let (mut first, mut size) = (Vec::new(), HeadSize::default());
    while !size.is_enough() && records.advance()? {
        let (cells, bytes) = records.size();
        size.add(cells, bytes);
        // A table that is merely long is measured more exactly by the grid.
        let buffers = Footprint { rows: 1, columns: cells, text: 0, scratch: size.bytes };
        if size.bytes > 1 << 20 && !buffers.fits(options) {
            drop(first);
            return Err(records.refusal()?);
        }
        first.push(records.owned());
    }
    Ok((first, size.bytes))
}

/// Whether the text starts as a map that dimloss wrote. No id, however it is spelt, then sways a guess.
fn is_own_map(head: &str, options: &ReadOptions) -> bool {
    let header = head.lines().next().unwrap_or_default();
    let told = options.skip.is_some() || options.header_rows.is_some() || options.separator.is_some();
    !told
        && !header.starts_with("# ")
        && header.split(',').any(|name| name == "dim1")
        && header.rsplit(',').next().is_some_and(is_axis_name)
}
