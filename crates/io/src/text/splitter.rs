//! Splits delimited text into records, in buffers that the memory budget bounds.

use super::record::{BYTES_PER_CELL, HeadSize, Record};
use crate::error::{Error, Result};
use crate::grid::cell::is_any_number;
use crate::grid::vector;
use crate::memory::{BYTES_PER_TEXT, Footprint};
use crate::options::ReadOptions;
use csv_core::ReadRecordResult;
use dimloss::note;
use std::io::{BufRead, BufReader, Read};

/// The buffers for one record may take this part of the budget.
const BUFFER_SHARE: u64 = 4;
const SMALLEST_BUFFER_LIMIT: u64 = 8 << 20;

/// The records that hold anything, with their cells trimmed.
pub(crate) struct Records<'a, R> {
    text: BufReader<R>,
    parser: csv_core::Reader,
    options: &'a ReadOptions,
    separator: u8,
    skipped: u64,
    /// The parser writes a record's fields here, end to end, and in `ends` where each one ends.
    bytes: Vec<u8>,
    ends: Vec<usize>,
    /// The current record's part of `bytes`.
    record: String,
    fields: usize,
    line: u64,
    seen: Extent,
    /// The lines that held separators and nothing else.
    pub empty: Vec<u64>,
}

/// The size of all the records so far.
#[derive(Default)]
struct Extent {
    records: usize,
    most_fields: usize,
    most_bytes: usize,
    bytes: u64,
}

enum Parsed {
    /// A record, of this many bytes.
    Whole(usize),
    /// A record that was counted, but not held.
    TooLarge,
    End,
}

impl<'a, R: Read> Records<'a, R> {
    pub fn new(text: R, separator: u8, skip: usize, options: &'a ReadOptions) -> Result<Self> {
        let mut text = BufReader::with_capacity(1 << 16, text);
        for _ in 0..skip {
            if text.skip_until(b'\n')? == 0 {
                break;
            }
        }
        Ok(Self {
            text,
            parser: csv_core::ReaderBuilder::new().delimiter(separator).build(),
            options,
            separator,
            skipped: skip as u64,
            bytes: vec![0; 1 << 12],
            ends: vec![0; 1 << 8],
            record: String::new(),
            fields: 0,
            line: 0,
            seen: Extent::default(),
            empty: Vec::new(),
        })
    }

    fn parse(&mut self) -> Result<Parsed> {
        let limit = (self.options.memory / BUFFER_SHARE).max(SMALLEST_BUFFER_LIMIT);
        let (mut bytes, mut fields, mut lost_bytes, mut lost_fields) = (0, 0, 0, 0);
        loop {
            let input = self.text.fill_buf()?;
            let (result, read, written, ended) =
                self.parser.read_record(input, &mut self.bytes[bytes..], &mut self.ends[fields..]);
            self.text.consume(read);
            (bytes, fields) = (bytes + written, fields + ended);
            let may_grow = || 2 * (self.bytes.len() + size_of_val(&self.ends[..])) as u64 <= limit;
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull if may_grow() => self.bytes.resize(2 * bytes, 0),
                ReadRecordResult::OutputEndsFull if may_grow() => self.ends.resize(2 * fields, 0),
                ReadRecordResult::OutputFull => lost_bytes += std::mem::take(&mut bytes),
                ReadRecordResult::OutputEndsFull => lost_fields += std::mem::take(&mut fields),
                ReadRecordResult::End => return Ok(Parsed::End),
                ReadRecordResult::Record => break,
            }
        }
        self.fields = fields;
        self.seen.records += 1;
        self.seen.most_fields = self.seen.most_fields.max(fields + lost_fields);
        self.seen.most_bytes = self.seen.most_bytes.max(bytes + lost_bytes);
        self.seen.bytes += (bytes + lost_bytes) as u64;
        Ok(if lost_bytes + lost_fields > 0 { Parsed::TooLarge } else { Parsed::Whole(bytes) })
    }

    pub fn advance(&mut self) -> Result<bool> {
        loop {
            let earliest = self.parser.line();
            let length = match self.parse()? {
                Parsed::Whole(length) => length,
                Parsed::End => return Ok(false),
                Parsed::TooLarge if self.bytes.contains(&b'\n') => {
                    return Err(unclosed(self.skipped + earliest));
                }
                Parsed::TooLarge => return Err(self.refusal()?),
            };
            self.record.clear();
            self.record.push_str(std::str::from_utf8(&self.bytes[..length]).map_err(Error::damaged)?);
            // `earliest` lies before any empty lines, so the line is counted back from the record's end.
            let breaks = memchr::memchr_iter(b'\n', self.record.as_bytes()).count() as u64;
            self.line = self.skipped + self.parser.line().saturating_sub(breaks + 1).max(earliest);
            if breaks > 0 && self.raw_fields().any(|field| self.holds_rows(field)) {
                return Err(unclosed(self.line));
            }
            if self.cells().any(|cell| !cell.is_empty()) {
                return Ok(true);
            }
            if self.fields > 1 && self.separator != b' ' && self.empty.len() < 1 << 20 {
                self.empty.push(self.line);
            }
        }
    }

    /// Whether a field of several lines has swallowed rows of the table.
    fn holds_rows(&self, field: &str) -> bool {
        let numbers = |line: &str| {
            line.split(char::from(self.separator)).filter(|cell| is_any_number(cell.trim())).count()
        };
        field.lines().skip(1).any(|line| numbers(line) > 1) && vector::length(field).is_none()
    }

    /// Measures the rest of the file without holding it, and names a budget that is enough for all of it.
    pub fn refusal(&mut self) -> Result<Error> {
        let is_letter = |byte: &&u8| !byte.is_ascii_digit() && !b"+-.eE".contains(byte);
        // Of the records so far, nothing is known but their size.
        let mut text = if self.seen.most_fields > 1 << 16 { 0 } else { self.seen.bytes };
        loop {
            let Extent { records, most_fields, most_bytes, bytes } = self.seen;
            let head = HeadSize::largest(records, most_fields, most_bytes);
            let buffers = 4 * BUFFER_SHARE * most_bytes as u64;
            let footprint = Footprint {
                rows: records,
                columns: most_fields,
                text: text + 2 * BYTES_PER_TEXT * records as u64,
                scratch: head + buffers + 2 * SMALLEST_BUFFER_LIMIT,
            };
            if footprint.is_hopeless(self.options) && bytes > 1 << 30 {
                return Ok(Error(note!("the first {}", footprint.refusal(self.options).0)));
            }
            let held = match self.parse()? {
                Parsed::End => return Ok(footprint.refusal(self.options)),
                Parsed::Whole(length) => length,
                Parsed::TooLarge => self.bytes.len(),
            };
            // Cells of text have digits in them too, so each letter stands for several bytes.
            let letters = self.bytes[..held].iter().filter(is_letter).count() as f64;
            text += ((8.0 * letters / held.max(1) as f64).min(1.0) * (self.seen.bytes - bytes) as f64) as u64;
        }
    }

    /// The line on which the record starts.
    pub fn line(&self) -> u64 {
        self.line
    }

    #[inline]
    fn raw_fields(&self) -> impl Iterator<Item = &str> {
        let mut start = 0;
        self.ends[..self.fields].iter().map(move |&end| &self.record[std::mem::replace(&mut start, end)..end])
    }

    /// Where spaces separate the cells, so do tabs, and a run of them is one separator.
    #[inline]
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        let (spaced, mut fields, mut rest) = (self.separator == b' ', self.raw_fields(), None);
        std::iter::from_fn(move || {
            if !spaced {
                return fields.next().map(unquoted);
            }
            loop {
                let field: &str = rest.take().or_else(|| fields.next())?;
                let (cell, after) =
                    field.split_once('\t').map_or((field, None), |(cell, after)| (cell, Some(after)));
                rest = after;
                if !unquoted(cell).is_empty() {
                    return Some(unquoted(cell));
                }
            }
        })
    }

    /// The record's number of cells, and the memory that [`Self::owned`] takes.
    pub fn size(&mut self) -> (usize, u64) {
        let cells = self.cells().count();
        self.seen.most_fields = self.seen.most_fields.max(cells);
        (cells, cells as u64 * BYTES_PER_CELL + self.record.len() as u64)
    }

    pub fn owned(&self) -> Record {
        let mut cells = Vec::with_capacity(self.cells().count());
        cells.extend(self.cells().map(String::from));
        Record { line: self.line, cells }
    }
}

fn unclosed(line: u64) -> Error {
    Error(note!("a quote that opens on line {line} runs on through the rows below it; close it"))
}

/// A cell without the space around it, or the quotes that such space hid from the reader.
#[inline]
fn unquoted(cell: &str) -> &str {
    if let [first, .., last] = cell.as_bytes()
        && first.is_ascii_graphic()
        && last.is_ascii_graphic()
    {
        return cell;
    }
    let trimmed = cell.trim();
    if trimmed.len() == cell.len() {
        cell
    } else {
        trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(trimmed)
    }
}
