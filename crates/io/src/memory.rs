//! How much memory a table needs, and the refusal when the budget has less.

use crate::error::{Error, Result};
use crate::options::{ReadOptions, Setting};
use dimloss::note;
use dimloss::note::Note;

/// Each column costs a name and some bookkeeping, whatever it holds.
const BYTES_PER_COLUMN: f64 = 200.0;
/// What the library holds for each row before any work.
const BYTES_PER_ROW: f64 = 100.0;
/// What a cell that is kept as text costs beyond its letters: a pointer, a length and the allocator's share.
pub(crate) const BYTES_PER_TEXT: u64 = 48;
/// Text and buffers up to this size count as part of the program, so that small budgets stay usable.
const UNCOUNTED: f64 = 16e6;

/// What reading a table holds in memory.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Footprint {
    pub rows: usize,
    pub columns: usize,
    /// The bytes of the cells that are kept as text.
    pub text: u64,
    /// The bytes that the reader itself holds.
    pub scratch: u64,
}

impl Footprint {
    /// The smallest budget that admits it. A table may take half, which leaves room for one copy.
    fn need(self, options: &ReadOptions) -> f64 {
        let (rows, columns) = (self.rows as f64, self.columns.max(1) as f64);
        let numbers = (8.0 * rows + BYTES_PER_COLUMN) * columns;
        // Transposing makes that copy at once, and a column of every row.
        let transposing = if options.transpose && self.columns > 1 {
            2.0 * BYTES_PER_COLUMN * rows + (numbers / 2.0).min(3.0 * UNCOUNTED)
        } else {
            0.0
        };
        // The library would refuse a narrow table for its rows, but only after it had indexed them.
        let indexed =
            if options.foresight.is_some() && !options.transpose { BYTES_PER_ROW * rows } else { 0.0 };
        numbers
            + numbers.max(indexed)
            + (2.0 * self.text as f64 + self.scratch as f64 + transposing - UNCOUNTED).max(0.0)
    }

    /// A budget that admits the table, and then the work that will be done with it.
    fn need_with_later_work(self, options: &ReadOptions) -> f64 {
        let (rows, columns) =
            if options.transpose { (self.columns, self.rows) } else { (self.rows, self.columns) };
        let reading = self.need(options);
        options.foresight.as_ref().map_or(reading, |later| later.budget(rows, columns, self.text, reading))
    }

    pub fn fits(self, options: &ReadOptions) -> bool {
        self.need(options) <= options.memory as f64
    }

    pub fn check(self, options: &ReadOptions) -> Result<()> {
        if self.fits(options) { Ok(()) } else { Err(self.refusal(options)) }
    }

    /// Whether it is so far past the budget that counting the rest of a stream is not worth the wait.
    pub fn is_hopeless(self, options: &ReadOptions) -> bool {
        self.need(options) > (4.0 * options.memory as f64).max(16e9)
    }

    pub fn refusal(self, options: &ReadOptions) -> Error {
        Error(note!("{} rows of {} columns need {}", self.rows, self.columns, self.shortfall(options)))
    }

    /// The end of a refusal: what is needed, and the ways out.
    pub fn shortfall(self, options: &ReadOptions) -> Note {
        note!(
            "a budget of at least {}, not {}; raise {}, or use a part of the table",
            size(self.need_with_later_work(options), f64::ceil),
            size(options.memory as f64, f64::floor),
            Setting::Memory
        )
    }
}

/// Bytes in decimal units, to a tenth. A need is rounded up, so that the budget it names is enough.
fn size(bytes: f64, round: fn(f64) -> f64) -> String {
    let units = [(1e15, "PB"), (1e12, "TB"), (1e9, "GB"), (1e6, "MB")];
    let (unit, name) = units.into_iter().find(|&(unit, _)| bytes >= unit).unwrap_or((1e3, "kB"));
    // Reading "1.1 GB" back can give a byte less, so a need never lies on the tenth itself.
    format!("{:.1} {name}", round((bytes + 0.5) / (unit / 10.0)) / 10.0)
}

impl Footprint {
    /// Refuses a sparse matrix of this shape if it does not fit, dense or as a stream.
    pub fn check_sparse(self, options: &ReadOptions) -> Result<()> {
        if !options.streams {
            let way_out = |error: Error| {
                Error(note!(
                    "{}. If these are raw counts, {} keeps them sparse",
                    error.0,
                    Setting::Prepare.word("counts")
                ))
            };
            return self
                .check(options)
                .map_err(|error| if options.distances { error } else { way_out(error) });
        }
        // A stream holds only the names of its columns, and transposing makes columns of its rows.
        let named = self.columns.saturating_add(if options.transpose { self.rows } else { 0 });
        let scratch = self.scratch.saturating_add((BYTES_PER_COLUMN * named as f64) as u64);
        let held = Self {
            rows: self.rows.max(if options.transpose { self.columns } else { 0 }),
            columns: 0,
            scratch,
            ..self
        };
        let reading = ReadOptions { transpose: false, foresight: None, ..options.clone() };
        if held.fits(&reading) {
            return Ok(());
        }
        Err(Error(note!("{} rows of {} columns need {}", self.rows, self.columns, held.shortfall(&reading))))
    }
}

impl ReadOptions {
    pub(crate) fn afford_sparse(&self, rows: usize, columns: usize) -> Result<()> {
        Footprint { rows, columns, ..Footprint::default() }.check_sparse(self)
    }

    /// Refuses a table of numbers of this shape if it does not fit.
    pub(crate) fn afford(&self, rows: usize, columns: usize) -> Result<()> {
        Footprint { rows, columns, ..Footprint::default() }.check(self)
    }
}
