//! Guesses the separator of delimited text.

use super::record::{HEAD_RECORDS, commonest_width, starts_comment};
use super::splitter::Records;
use crate::grid::cell::is_any_number;
use crate::grid::vector;
use crate::options::ReadOptions;

/// Of a longer line, only this many bytes are looked at.
const LINE_SAMPLE: usize = 1 << 18;

/// How well a separator makes a table of a text.
#[derive(Clone, Copy, Default)]
struct Fit {
    /// The share of cells that are numbers; 0 if rows are one cell wide.
    numbers: f64,
    /// Whether every line but the comments has the same number of cells, and more than one.
    even: bool,
}

/// What one record holds.
#[derive(Default)]
struct Census {
    width: usize,
    filled: usize,
    numbers: usize,
    /// The numbers in vectors, beyond one for each such cell.
    more_numbers: usize,
    is_comment: bool,
}

fn census<'a>(cells: impl Iterator<Item = &'a str>, separator: u8) -> Census {
    let (mut census, mut ends_in_number) = (Census::default(), false);
    for cell in cells {
        census.is_comment |= census.width == 0 && starts_comment(cell);
        census.width += 1;
        census.filled += usize::from(!cell.is_empty());
        ends_in_number = is_any_number(cell);
        // Numbers with spaces between them, after a tab, are columns of their own.
        let is_spaced = separator == b'\t' && !cell.contains([',', ';', '[', '(', '{']);
        if ends_in_number || vector::is_abridged(cell) {
            census.numbers += 1;
        } else if let Some(length) = vector::length(cell).filter(|_| !is_spaced) {
            census.numbers += 1;
            census.more_numbers += length - 1;
        }
    }
    Census { is_comment: census.is_comment && !ends_in_number, ..census }
}

fn fit(sample: &str, separator: u8) -> Fit {
    let options = ReadOptions::default();
    let Ok(mut reader) = Records::new(sample.as_bytes(), separator, 0, &options) else {
        return Fit::default();
    };
    let (mut records, mut cells) = (Vec::new(), 0);
    while records.len() < HEAD_RECORDS
        && (cells < 20_000 || records.len() < 8)
        && reader.advance().unwrap_or(false)
    {
        let record = census(reader.cells(), separator);
        cells += record.width + record.more_numbers;
        records.push(record);
    }
    let widths: Vec<usize> =
        records.iter().filter(|record| !record.is_comment).map(|record| record.width).collect();
    let width = commonest_width(&widths);
    if width < 2 {
        return Fit::default();
    }
    let rows = records.iter().filter(|record| record.filled > 1 || record.width == width);
    let numbers: usize = rows.clone().map(|row| row.numbers + row.more_numbers).sum();
    let cells: usize = rows.map(|row| row.width + row.more_numbers).sum();
    // The sample may end in the middle of a line.
    let even = widths[..widths.len() - 1].iter().all(|&other| other == width);
    Fit { numbers: numbers as f64 / cells as f64, even }
}

/// The separator that makes a table of numbers of the text. Tabs and semicolons come before commas,
/// which may be decimal ones, unless they lie inside the cells of a CSV file, as in `gi|123|ref`.
pub(super) fn separator(head: &str, skip: usize) -> u8 {
    let lines =
        head.lines().skip(skip).flat_map(|line| [&line[..line.floor_char_boundary(LINE_SAMPLE)], "\n"]);
    let sample: String = lines.collect();
    let comma = fit(&sample, b',');
    let mut plain = b"\t;|".iter().map(|&separator| (separator, fit(&sample, separator)));
    let is_inside_cells = |separator: u8, fit: Fit| {
        comma.even && comma.numbers > 0.0 && (!fit.even || separator == b'|' && comma.numbers > fit.numbers)
    };
    if let Some((separator, _)) =
        plain.clone().find(|&(separator, fit)| fit.numbers > 0.0 && !is_inside_cells(separator, fit))
    {
        return separator;
    }
    match fit(&sample, b' ') {
        space if space.numbers > comma.numbers && (space.even || !comma.even || comma.numbers == 0.0) => b' ',
        // A table of yes and no has no numbers to go by.
        _ if comma.numbers == 0.0 => plain.find(|(_, fit)| fit.even).map_or(b',', |(separator, _)| separator),
        _ => b',',
    }
}

/// Whether the lines below the first hold an id, a space and more. Labels such as `T cell` repeat instead.
pub(crate) fn has_spaced_ids(head: &str) -> bool {
    let mut ids = std::collections::HashSet::new();
    let mut lines = head.lines().map(str::trim).filter(|line| !line.is_empty()).skip(1).take(HEAD_RECORDS);
    lines.all(|line| line.split_once(' ').is_some_and(|(id, _)| ids.insert(id)))
}

pub(super) fn name(separator: u8) -> String {
    match separator {
        b',' => "commas".into(),
        b';' => "semicolons".into(),
        b'\t' => "tabs".into(),
        b' ' => "spaces".into(),
        other => format!("\"{}\"", char::from(other)),
    }
}
