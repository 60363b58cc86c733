//! The memory that a reader needs when it knows the table's shape beforehand.
//!
//! A reader adds up its buffers and texts, calls [`Budget::check`], and only then allocates the numbers.
//! So a refusal comes early, and names the whole need rather than the part met so far.

use crate::error::{Error, Result};
use crate::memory::{BYTES_PER_TEXT, Footprint};
use crate::options::ReadOptions;
use dimloss::note;

/// Text longer than this is a document, not an id or a label, unless an option says so.
pub(crate) const LONGEST_NAME: usize = 500;
/// Once texts no longer fit, their size is estimated from this many.
const TEXTS_TO_MEASURE: usize = 1_000_000;
/// What a row's id and label are taken to need when they cannot be measured.
const UNMEASURED_BYTES_PER_ROW: u64 = 300;
/// What a table is taken to need for each byte of a file that cannot even be opened.
const UNMEASURED_GROWTH: u64 = 8;

pub(crate) struct Budget<'a> {
    pub options: &'a ReadOptions,
    pub rows: usize,
    pub columns: usize,
    text: u64,
    /// What the open file holds.
    opened: u64,
    /// The largest buffer, which is freed before the table is copied.
    buffer: u64,
}

impl<'a> Budget<'a> {
    pub fn new(rows: usize, columns: usize, options: &'a ReadOptions) -> Self {
        Self { options, rows, columns, text: 0, opened: 0, buffer: 0 }
    }

    /// What is held before there are any numbers.
    fn without_table(&self) -> Footprint {
        Footprint {
            text: self.text,
            scratch: self.opened.saturating_add(self.buffer),
            ..Footprint::default()
        }
    }

    /// Counts what a library holds of a file of `file_bytes`, and refuses if even that does not fit.
    pub fn open(&mut self, bytes: usize, file_bytes: u64) -> Result<()> {
        self.opened = bytes as u64;
        if self.without_table().fits(self.options) {
            return Ok(());
        }
        let table = file_bytes.saturating_mul(UNMEASURED_GROWTH);
        let need = Footprint { text: table, ..self.without_table() }.shortfall(self.options);
        Err(Error(note!("opening it needs {}", need)))
    }

    /// Counts a buffer that is about to be used, and refuses if there is no room for it.
    pub fn borrow(&mut self, bytes: usize) -> Result<()> {
        self.buffer = self.buffer.max(bytes as u64);
        let texts_fit = Footprint { text: self.text, ..Footprint::default() }.fits(self.options);
        // Texts that did not fit were only measured, and take no room.
        let held = Footprint { text: if texts_fit { self.text } else { 0 }, ..self.without_table() };
        if held.fits(self.options) {
            return Ok(());
        }
        let unmeasured = (self.rows as u64).saturating_mul(UNMEASURED_BYTES_PER_ROW);
        Err(Footprint {
            rows: self.rows,
            columns: self.columns,
            text: self.text.saturating_add(unmeasured),
            ..held
        }
        .refusal(self.options))
    }

    pub fn check(&self) -> Result<()> {
        self.footprint().check(self.options)
    }

    /// Like [`Self::check`], for a sparse matrix.
    pub fn check_sparse(&self) -> Result<()> {
        self.footprint().check_sparse(self.options)
    }

    fn footprint(&self) -> Footprint {
        let table = self.rows.saturating_mul(self.columns).saturating_mul(size_of::<f64>()) as u64;
        let scratch = self.opened.saturating_add(self.buffer).saturating_sub(table);
        Footprint { rows: self.rows, columns: self.columns, text: self.text, scratch }
    }

    /// An empty column of text, to be filled and handed to [`Self::keep`].
    pub fn texts(&self) -> Texts<'a> {
        Texts { options: self.options, cells: Vec::new(), count: 0, bytes: 0, others: self.text, fit: true }
    }

    /// The cells of a column that should have `length`. There are none if they did not fit, and then
    /// [`Self::check`] fails.
    pub fn keep(&mut self, texts: Texts, length: usize) -> Vec<String> {
        let Texts { mut cells, count, bytes, fit, .. } = texts;
        let unmeasured = if fit { 0 } else { length.saturating_sub(count) as u64 };
        // Later ids are often a digit or two longer.
        let each = bytes.div_ceil(count.max(1) as u64) + 2;
        self.text = self.text.saturating_add(bytes).saturating_add(unmeasured.saturating_mul(each));
        cells.shrink_to_fit();
        cells
    }
}

/// A column of text that is held while it fits, and after that only measured.
pub(crate) struct Texts<'a> {
    options: &'a ReadOptions,
    cells: Vec<String>,
    count: usize,
    bytes: u64,
    /// The bytes of the columns before it.
    others: u64,
    fit: bool,
}

impl Texts<'_> {
    /// Adds a cell, and says whether more are of any use.
    pub fn push(&mut self, cell: String) -> bool {
        self.count += 1;
        self.bytes += cell.len() as u64 + BYTES_PER_TEXT;
        self.fit = Footprint { text: self.others.saturating_add(self.bytes), ..Footprint::default() }
            .fits(self.options);
        if self.fit {
            self.cells.push(cell);
        } else {
            self.cells = Vec::new();
        }
        self.fit || self.count < TEXTS_TO_MEASURE
    }
}

/// Whether an option, or its own name, may make a column the id or the label. `at` is its place.
pub(crate) fn is_wanted(name: &str, at: Option<usize>, options: &ReadOptions) -> bool {
    let chosen = options.label.iter().chain(&options.id).map(String::as_str);
    chosen.chain(["id", "class", "label", "Unnamed: 0"]).any(|option| picks(option, name, at))
}

pub(crate) fn is_dropped(name: &str, at: Option<usize>, options: &ReadOptions) -> bool {
    // In a transposed table, a position counts the file's rows.
    let position = at.filter(|_| !options.transpose).map(|at| (at + 1).to_string());
    options.drop.iter().any(|option| option == name || Some(option) == position.as_ref())
}

fn picks(option: &str, name: &str, at: Option<usize>) -> bool {
    option.to_lowercase() == name.to_lowercase() || at.is_some_and(|at| option.parse() == Ok(at + 1))
}
