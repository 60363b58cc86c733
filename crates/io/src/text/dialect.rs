//! Splits delimited text into cells, and guesses its separator.

use super::record::{HEAD_RECORDS, Record, usual_width};
use crate::cell::is_any_number;
use crate::error::{Result, fail};
use std::io::{BufRead, BufReader, Read};

/// The records that hold anything, with their cells trimmed.
pub(crate) struct Records<R> {
    reader: csv::Reader<BufReader<R>>,
    record: csv::StringRecord,
    separator: u8,
    skipped: u64,
    /// The lines that held separators and nothing else.
    pub empty: Vec<u64>,
}

impl<R: Read> Records<R> {
    pub fn new(text: R, separator: u8, skip: usize) -> Result<Self> {
        let mut text = BufReader::new(text);
        for _ in 0..skip {
            if text.skip_until(b'\n')? == 0 {
                break;
            }
        }
        let reader = csv::ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(1 << 16)
            .from_reader(text);
        Ok(Self {
            reader,
            record: csv::StringRecord::new(),
            separator,
            skipped: skip as u64,
            empty: Vec::new(),
        })
    }

    pub fn advance(&mut self) -> Result<bool> {
        while self.reader.read_record(&mut self.record)? {
            let all = self.record.as_slice().as_bytes();
            if memchr::memchr(b'\n', all).is_some() {
                let swallowed = |cell: &str| {
                    cell.lines().skip(1).any(|line| {
                        line.split(char::from(self.separator))
                            .filter(|cell| is_any_number(cell.trim()))
                            .count()
                            > 1
                    })
                };
                if self.record.iter().any(swallowed) {
                    fail!(
                        "a quote that opens on line {} runs on through the rows below it; close it",
                        self.line()
                    );
                }
            }
            if self.cells().any(|cell| !cell.is_empty()) {
                return Ok(true);
            }
            if self.record.len() > 1 && self.separator != b' ' && self.empty.len() < 1 << 20 {
                self.empty.push(self.line());
            }
        }
        Ok(false)
    }

    /// The line on which the record starts. The reader's own position for it lies before any empty
    /// lines, so this counts back from its end.
    pub fn line(&self) -> u64 {
        let inside = memchr::memchr_iter(b'\n', self.record.as_slice().as_bytes()).count() as u64;
        let earliest = self.record.position().map_or(1, csv::Position::line);
        self.skipped + self.reader.position().line().saturating_sub(inside + 1).max(earliest)
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        let spaced = self.separator == b' ';
        let pieces =
            self.record.iter().flat_map(move |cell| cell.splitn(if spaced { usize::MAX } else { 1 }, '\t'));
        pieces.map(unquoted).filter(move |cell| !spaced || !cell.is_empty())
    }

    pub fn owned(&self) -> Record {
        Record { line: self.line(), cells: self.cells().map(String::from).collect() }
    }
}

/// A cell without the space around it, or the quotes that such space hid from the reader.
#[inline]
fn unquoted(cell: &str) -> &str {
    let trimmed = cell.trim();
    if trimmed.len() == cell.len() {
        cell
    } else {
        trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(trimmed)
    }
}

/// The share of cells that are numbers, if `separator` gives rows of one width above 1.
fn fit(head: &str, separator: u8, skip: usize) -> Option<f64> {
    let (mut reader, mut records, mut cells) =
        (Records::new(head.as_bytes(), separator, skip).ok()?, Vec::new(), 0);
    while records.len() < HEAD_RECORDS
        && (cells < 20_000 || records.len() < 8)
        && reader.advance().unwrap_or(false)
    {
        records.push(reader.owned());
        cells += reader.record.len();
    }
    let width = Some(usual_width(&records)).filter(|&width| width > 1)?;
    let cells: Vec<&String> = records
        .iter()
        .filter(|record| record.filled() > 1 || record.cells.len() == width)
        .flat_map(|record| &record.cells)
        .collect();
    Some(cells.iter().filter(|cell| is_any_number(cell)).count() as f64 / cells.len() as f64)
        .filter(|&share| share > 0.0)
}

/// The separator that makes a table of numbers of the text. Tabs and semicolons come before commas,
/// which may be decimal ones.
pub(super) fn separator(head: &str, skip: usize) -> u8 {
    let plain = b"\t;|".iter().copied().find(|&separator| fit(head, separator, skip).is_some());
    plain.unwrap_or_else(|| if fit(head, b' ', skip) > fit(head, b',', skip) { b' ' } else { b',' })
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
