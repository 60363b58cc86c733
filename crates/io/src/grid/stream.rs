//! A sparse matrix that stays in its file, and is read again for each pass over it.

use crate::error::{Error, Result};
use dimloss::note::Spelling;
use dimloss::{SparseEntry, SparseSource};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, OnceLock};

/// Entries are handed on in batches that fit the cache.
const BATCH: usize = 4096;
/// Entries are kept after the first pass if they take no more than the memory budget over this.
const HELD_DIVISOR: u64 = 8;

pub(crate) fn misshapen() -> Error {
    Error::damaged("its sparse matrix does not fit its shape")
}

/// Where a reader puts the entries of a matrix.
pub(crate) struct Sink<'a> {
    shape: (usize, usize),
    batch: Vec<SparseEntry>,
    visit: &'a mut dyn FnMut(&[SparseEntry]),
    is_visiting: bool,
}

impl Sink<'_> {
    #[inline]
    pub fn add(&mut self, row: usize, column: usize, value: f64) -> Result<()> {
        if row >= self.shape.0 || column >= self.shape.1 {
            return Err(misshapen());
        }
        self.batch.push(SparseEntry { row: row as u32, column: column as u32, value });
        if self.batch.len() == BATCH {
            self.flush();
        }
        Ok(())
    }

    fn flush(&mut self) {
        self.is_visiting = true;
        (self.visit)(&self.batch);
        self.is_visiting = false;
        self.batch.clear();
    }
}

type Read = dyn Fn(&mut Sink) -> Result<()> + Send + Sync;

/// One side of the matrix, from which lines can be left out.
#[derive(Clone)]
struct Side {
    stored: usize,
    count: usize,
    /// Each stored line's place, unless all have their own.
    places: Option<Vec<Option<u32>>>,
}

impl Side {
    fn place(&self, line: u32) -> Option<u32> {
        self.places.as_ref().map_or(Some(line), |places| places[line as usize])
    }

    /// Keeps these lines, in this order.
    fn select(&mut self, lines: &[usize]) {
        if lines.iter().copied().eq(0..self.count) {
            return;
        }
        let mut moved = vec![None; self.count];
        lines.iter().zip(0..).for_each(|(&line, place)| moved[line] = Some(place));
        self.places = Some((0..self.stored as u32).map(|line| moved[self.place(line)? as usize]).collect());
        self.count = lines.len();
    }
}

#[derive(Clone)]
pub struct Stream {
    read: Arc<Read>,
    /// The stored rows and columns.
    sides: [Side; 2],
    is_transposed: bool,
    /// The number of stored entries, if they are few enough to hold, and those once they have been read.
    held: Option<(usize, Arc<OnceLock<Vec<SparseEntry>>>)>,
}

impl std::fmt::Debug for Stream {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Stream").field("shape", &self.shape()).finish_non_exhaustive()
    }
}

impl Stream {
    /// `read` opens the file, and adds each of the matrix's entries.
    pub(crate) fn new(
        rows: usize,
        columns: usize,
        read: impl Fn(&mut Sink) -> Result<()> + Send + Sync + 'static,
    ) -> Result<Self> {
        if u32::try_from(rows.max(columns)).is_err() {
            return Err(misshapen());
        }
        let sides = [rows, columns].map(|count| Side { stored: count, count, places: None });
        Ok(Self { read: Arc::new(read), sides, is_transposed: false, held: None })
    }

    /// Reads the file only once, if its number of `entries` is small beside the memory `budget`.
    pub(crate) fn held_if_small(self, entries: usize, budget: u64) -> Self {
        let is_small = entries.saturating_mul(size_of::<SparseEntry>()) as u64 <= budget / HELD_DIVISOR;
        Self { held: is_small.then(|| (entries, Arc::default())), ..self }
    }

    /// The bytes that it holds once it has been read.
    pub fn bytes(&self) -> f64 {
        self.held.as_ref().map_or(0, |(entries, _)| entries * size_of::<SparseEntry>()) as f64
    }

    pub(crate) fn transpose(&mut self) {
        self.is_transposed = !self.is_transposed;
    }

    pub(crate) fn select_rows(&mut self, rows: &[usize]) {
        self.sides[usize::from(self.is_transposed)].select(rows);
    }

    pub(crate) fn select_columns(&mut self, columns: &[usize]) {
        self.sides[usize::from(!self.is_transposed)].select(columns);
    }

    fn read_stored(&self, visit: &mut dyn FnMut(&[SparseEntry])) -> Result<()> {
        let shape = (self.sides[0].stored, self.sides[1].stored);
        let mut sink = Sink { shape, batch: Vec::with_capacity(BATCH), visit, is_visiting: false };
        // The libraries for binary formats can panic on a damaged file. The visitor unwinds to stop the work.
        match catch_unwind(AssertUnwindSafe(|| (self.read)(&mut sink))) {
            Ok(read) => read.map(|()| sink.flush()),
            Err(stop) if sink.is_visiting => resume_unwind(stop),
            Err(_) => Err(Error::damaged("it could not be parsed")),
        }
    }

    fn pass(&self, visit: &mut dyn FnMut(&[SparseEntry])) -> Result<()> {
        let is_plain = !self.is_transposed && self.sides.iter().all(|side| side.places.is_none());
        let mut moved = Vec::new();
        let mut visit_moved = |entries: &[SparseEntry]| {
            if is_plain {
                return visit(entries);
            }
            moved.clear();
            moved.extend(entries.iter().filter_map(|entry| {
                let (row, column) = (self.sides[0].place(entry.row)?, self.sides[1].place(entry.column)?);
                let (row, column) = if self.is_transposed { (column, row) } else { (row, column) };
                Some(SparseEntry { row, column, value: entry.value })
            }));
            visit(&moved);
        };
        let Some((count, held)) = &self.held else { return self.read_stored(&mut visit_moved) };
        if held.get().is_none() {
            let mut entries = Vec::with_capacity(*count);
            self.read_stored(&mut |batch| entries.extend_from_slice(batch))?;
            held.get_or_init(|| entries);
        }
        held.get().into_iter().flat_map(|entries| entries.chunks(BATCH)).for_each(visit_moved);
        Ok(())
    }

    /// Every cell, row after row. As in SciPy, entries in one place add up.
    pub(crate) fn dense(&self) -> Result<Vec<f64>> {
        let (rows, columns) = self.shape();
        let mut values = Vec::new();
        if values.try_reserve_exact(rows * columns).is_err() {
            crate::error::fail!("this machine cannot hold {rows} rows of {columns} columns as a dense table");
        }
        values.resize(rows * columns, 0.0);
        self.pass(&mut |entries| {
            for entry in entries {
                values[entry.row as usize * columns + entry.column as usize] += entry.value;
            }
        })?;
        Ok(values)
    }
}

impl SparseSource for Stream {
    fn shape(&self) -> (usize, usize) {
        let [rows, columns] = [0, 1].map(|side| self.sides[side ^ usize::from(self.is_transposed)].count);
        (rows, columns)
    }

    fn scan(&self, visit: &mut dyn FnMut(&[SparseEntry])) -> Result<(), dimloss::Error> {
        self.pass(visit).map_err(|error| dimloss::Error::Data(error.0.spelt(Spelling::default())))
    }
}
