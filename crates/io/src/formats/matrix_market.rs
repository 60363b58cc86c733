//! Matrix Market files, sparse or dense.

use super::common::bytes::{Bytes, read_short_line};
use crate::error::{Result, fail};
use crate::grid::Grid;
use crate::grid::stream::Stream;
use crate::options::{ReadOptions, Setting};
use dimloss::note;
use std::io::BufRead;
use std::path::Path;

pub(super) const BANNER: &str = "%%MatrixMarket";

pub(crate) fn read(text: impl BufRead, options: &ReadOptions) -> Result<Grid> {
    MatrixMarket::open(text)?.into_grid(None, options)
}

pub(super) fn open_file(path: &Path) -> Result<MatrixMarket<impl BufRead + use<>>> {
    MatrixMarket::open(Bytes::new(std::fs::File::open(path)?)?.reader)
}

/// A file whose header has been read.
pub(super) struct MatrixMarket<R> {
    lines: Lines<R>,
    pub rows: usize,
    pub columns: usize,
    is_dense: bool,
    /// Whether entries have no value, and stand for 1.
    is_pattern: bool,
    /// In a symmetric or skew-symmetric matrix, what an entry is multiplied by to give its mirror image.
    mirror: Option<f64>,
    /// The number of entries that a sparse file announces.
    promised: usize,
}

struct Lines<R> {
    text: R,
    line: Vec<u8>,
    number: u64,
    /// The current line's numbers; none if it holds anything else.
    values: Vec<f64>,
}

impl<R: BufRead> Lines<R> {
    /// Moves to the next line that is no comment.
    fn advance(&mut self) -> Result<bool> {
        self.values.clear();
        while read_short_line(&mut self.text, &mut self.line)? {
            self.number += 1;
            if self.line.starts_with(b"%") || self.line.trim_ascii().is_empty() {
                continue;
            }
            for word in self.line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()) {
                let Ok(value) = fast_float2::parse(word) else {
                    self.values.clear();
                    break;
                };
                self.values.push(value);
            }
            return Ok(true);
        }
        Ok(false)
    }
}

impl<R: BufRead> MatrixMarket<R> {
    pub fn open(mut text: R) -> Result<Self> {
        let mut line = Vec::new();
        read_short_line(&mut text, &mut line)?;
        let banner = String::from_utf8_lossy(&line).to_lowercase();
        let [
            "%%matrixmarket",
            "matrix",
            layout @ ("coordinate" | "array"),
            field @ ("real" | "double" | "integer" | "unsigned-integer" | "pattern"),
            symmetry,
        ] = banner.split_whitespace().collect::<Vec<_>>()[..]
        else {
            fail!("the first line does not announce a Matrix Market matrix of real numbers");
        };
        let mirror = match symmetry {
            "general" => None,
            "skew-symmetric" => Some(-1.0),
            _ => Some(1.0),
        };
        let mut lines = Lines { text, line, number: 1, values: Vec::new() };
        lines.advance()?;
        let (rows, columns, promised) = match (layout, &lines.values[..]) {
            ("coordinate", &[rows, columns, count]) => (rows as usize, columns as usize, count as usize),
            ("array", &[rows, columns]) => (rows as usize, columns as usize, 0),
            _ => fail!("the line of sizes is missing or damaged"),
        };
        if mirror.is_some() && rows != columns {
            fail!("a {symmetry} matrix must be square, and this one is {rows} x {columns}");
        }
        Ok(Self {
            lines,
            rows,
            columns,
            is_dense: layout == "array",
            is_pattern: field == "pattern",
            mirror,
            promised,
        })
    }

    /// The most entries that reading gives.
    pub fn entries(&self) -> usize {
        let stored = if self.is_dense { self.rows.saturating_mul(self.columns) } else { self.promised };
        stored.saturating_mul(if self.mirror.is_some() { 2 } else { 1 })
    }

    /// Reads the matrix. A sparse one can stay in its file, if that has a `path` at which to open it again.
    pub fn into_grid(self, path: Option<&Path>, options: &ReadOptions) -> Result<Grid> {
        let (rows, columns, is_dense) = (self.rows, self.columns, self.is_dense);
        let mut grid = if let Some(path) = path.filter(|_| !is_dense).map(Path::to_owned) {
            options.afford_sparse(rows, columns)?;
            let stream = Stream::new(rows, columns, move |sink| {
                open_file(&path)?.for_each(|row, column, value| sink.add(row, column, value))
            })?;
            Grid::of_stream(stream, self.entries(), options)?
        } else {
            options.afford(rows, columns)?;
            let mut values = vec![0.0; rows * columns];
            self.for_each(|row, column, value| {
                values[row * columns + column] += value;
                Ok(())
            })?;
            Grid { sparse: !is_dense, ..Grid::numbers(rows, columns, values) }
        };
        if !options.transpose && !options.distances {
            grid.notes.push(note!(
                "read as Matrix Market; if its columns are the items, as in 10x Genomics files, use {}",
                Setting::Transpose.on()
            ));
        }
        Ok(grid)
    }

    /// Calls `add` with each entry's row, column and value.
    pub fn for_each(self, mut add: impl FnMut(usize, usize, f64) -> Result<()>) -> Result<()> {
        let Self { mut lines, rows, columns, is_dense, is_pattern, mirror, mut promised } = self;
        // A dense file runs down the columns, and keeps only the lower triangle of a symmetric matrix.
        let top = |column: usize| mirror.map_or(0, |sign| column + usize::from(sign < 0.0));
        let mut places = (0..columns).flat_map(|column| (top(column)..rows).map(move |row| (row, column)));
        if is_dense {
            promised = (0..columns).map(|column| rows.saturating_sub(top(column))).sum();
        }
        let index = |place: f64, size: usize| {
            (place.fract() == 0.0 && (1.0..=size as f64).contains(&place)).then(|| place as usize - 1)
        };
        let mut count = 0;
        while lines.advance()? {
            let (place, value) = match lines.values[..] {
                [value] if is_dense => (places.next(), value),
                [row, column] if !is_dense && is_pattern => {
                    (index(row, rows).zip(index(column, columns)), 1.0)
                }
                [row, column, value] if !is_dense => (index(row, rows).zip(index(column, columns)), value),
                _ => (None, 0.0),
            };
            let Some((row, column)) = place else {
                fail!("line {} is not an entry of this {rows} x {columns} matrix", lines.number)
            };
            add(row, column, value)?;
            if let Some(sign) = mirror.filter(|_| row != column) {
                add(column, row, sign * value)?;
            }
            count += 1;
        }
        if count != promised {
            fail!("the file announces {promised} entries and holds {count}; it may be cut short");
        }
        Ok(())
    }
}
