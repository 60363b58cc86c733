//! What a user can say about a file.

use crate::error::{Result, fail};
use bytesize::ByteSize;

dimloss::settings! {
    /// The options that this crate's messages name.
    Setting {
        ById = "by_id",
        ByOrder = "by_order",
        Decimal = "decimal",
        Drop = "drop",
        Encoding = "encoding",
        Format = "format",
        HeaderRows = "header_rows",
        Id = "id",
        Label = "label",
        MapColumns = "map_columns",
        Memory = "memory",
        Missing = "missing",
        Output = "output",
        Separator = "separator",
        Skip = "skip",
        Transpose = "transpose",
    }
}

/// Whatever is not set is guessed, and the guess is reported.
#[derive(Clone, Debug)]
pub struct ReadOptions {
    /// Columns go by name, or by position from 1; `none` means that there is no such column.
    pub label: Option<String>,
    pub id: Option<String>,
    pub drop: Vec<String>,
    pub label_file: Option<String>,
    pub transpose: bool,
    pub missing: Missing,
    /// The extension by which to read the file, whatever its own.
    pub format: Option<String>,
    /// A space stands for any run of spaces and tabs.
    pub separator: Option<u8>,
    pub decimal: Option<Decimal>,
    pub encoding: Option<String>,
    /// The lines above the header, or above the first row if there is none.
    pub skip: Option<usize>,
    pub header_rows: Option<usize>,
    /// The memory budget, of which a table's numbers may take half.
    pub memory: u64,
    /// The model to which the rows are new. It picks the columns, and has the means for missing cells.
    pub model: Option<std::sync::Arc<dimloss::Model>>,
}

impl Default for ReadOptions {
    fn default() -> Self {
        let (label, id, drop, label_file, format, separator, decimal, encoding, skip, header_rows) =
            Default::default();
        let (transpose, missing, memory) = (false, Missing::Error, 2_000_000_000);
        Self {
            label,
            id,
            drop,
            label_file,
            transpose,
            missing,
            format,
            separator,
            decimal,
            encoding,
            skip,
            header_rows,
            memory,
            model: None,
        }
    }
}

/// What to do about a missing cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Missing {
    Error,
    DropRows,
    DropColumns,
    Mean,
    /// Counts them, and fills them in only so that the table can be looked at.
    Count,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decimal {
    Point,
    Comma,
}

/// Each column costs a name and some bookkeeping, whatever it holds.
const BYTES_PER_COLUMN: f64 = 200.0;

impl ReadOptions {
    /// Refuses a table of this shape if it does not fit.
    pub(crate) fn afford(&self, rows: usize, columns: usize) -> Result<()> {
        let bytes = (8.0 * rows as f64 + BYTES_PER_COLUMN) * columns.max(1) as f64;
        if 2.0 * bytes > self.memory as f64 {
            let [needed, budget] =
                [(2.0 * bytes) as u64, self.memory].map(|bytes| ByteSize(bytes).display().si());
            fail!(
                "{rows} rows of {columns} columns need a budget of at least {needed}, not {budget}; raise {}, or use a part of the table",
                Setting::Memory
            );
        }
        Ok(())
    }
}
