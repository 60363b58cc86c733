//! Rows as JSON objects or arrays: one on each line, or all in one array.

use crate::error::{Error, Result, fail, listed};
use crate::grid::cell::Style;
use crate::grid::{Column, Declared, Grid};
use crate::memory::Footprint;
use crate::options::ReadOptions;
use dimloss::note;
use indexmap::IndexMap;
use serde_json::Value;
use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read};

/// The first rows, up to this many or this many bytes, decide which columns there are.
const HEAD_ROWS: usize = 1000;
const HEAD_BYTES: usize = 1 << 18;
/// The most that a byte of JSON takes once it is parsed: a value for every digit and its comma, twice over.
const BYTES_PER_BYTE: u64 = 80;
const LONGEST_ROW: usize = 64 << 20;

/// A row's cells by their keys. The keys of nested objects are joined by points.
type Cells = IndexMap<String, Cell>;

enum Cell {
    /// A number, or a list, as JSON spells it.
    Spelt(String),
    Text(String),
    Boolean(bool),
}

/// The text from its first line that is neither blank nor a comment.
fn past_comments(head: &str) -> &str {
    let mut rest = head.trim_start();
    while rest.starts_with(['#', '/']) {
        rest = rest.split_once('\n').map_or("", |(_, rest)| rest.trim_start());
    }
    rest
}

/// Whether the text starts as JSON does, and not as a table whose first cell is in brackets.
pub(crate) fn recognise(head: &str) -> bool {
    let head = past_comments(head);
    let mut marks = head.chars().filter(|letter| !letter.is_whitespace());
    let first_line = head.trim_start().lines().next().unwrap_or_default().trim_end();
    match (marks.next(), marks.next()) {
        (Some('{'), Some('"')) | (Some('['), Some('{' | '[')) => true,
        (Some('['), _) => serde_json::from_str::<Vec<Option<f64>>>(first_line).is_ok(),
        _ => false,
    }
}

/// Cuts the text into rows, without parsing them.
struct Splitter<'a, R> {
    text: BufReader<R>,
    options: &'a ReadOptions,
    /// Whether the rows are the items of one array.
    is_enclosed: bool,
    depth: usize,
    line: u64,
}

impl<R: Read> Splitter<'_, R> {
    /// The next row and the line on which it starts. Python's `NaN` and `Infinity` become `null`.
    fn next(&mut self, row: &mut Vec<u8>) -> Result<Option<u64>> {
        let (floor, mut start) = (usize::from(self.is_enclosed), self.line);
        let (mut in_string, mut escaped, mut in_word, mut length) = (false, false, false, 0);
        let parsed =
            |bytes: usize| Footprint { rows: 1, columns: 1, text: 0, scratch: BYTES_PER_BYTE * bytes as u64 };
        let mut in_comment = false;
        row.clear();
        loop {
            let chunk = self.text.fill_buf()?;
            if chunk.is_empty() && self.depth == 0 {
                return Ok(None);
            } else if chunk.is_empty() {
                return Err(Error::damaged("a bracket is not closed"));
            }
            let (mut used, mut is_whole) = (0, false);
            while used < chunk.len() && !is_whole {
                let (byte, was_inside) = (chunk[used], self.depth > floor);
                used += 1;
                self.line += u64::from(byte == b'\n');
                match byte {
                    _ if in_comment => in_comment = byte != b'\n',
                    b'#' | b'/' if !was_inside => in_comment = true,
                    _ if in_string => {
                        (in_string, escaped) = (escaped || byte != b'"', !escaped && byte == b'\\')
                    }
                    b'a'..=b'z' | b'N' if in_word => continue,
                    b'N' | b'I' if was_inside => {
                        row.pop_if(|sign| *sign == b'-');
                        row.extend(b"null");
                        in_word = true;
                        continue;
                    }
                    b'"' if was_inside => in_string = true,
                    b'{' | b'[' => self.depth += 1,
                    b'}' | b']' if self.depth > 0 => self.depth -= 1,
                    _ if was_inside || byte == b',' || byte.is_ascii_whitespace() => {}
                    _ => fail!("line {} is not a JSON object or array; correct it, or remove it", self.line),
                }
                in_word = false;
                if was_inside || self.depth > floor {
                    start = if was_inside { start } else { self.line };
                    length += 1;
                    row.push(byte);
                    is_whole = self.depth == floor;
                }
            }
            self.text.consume(used);
            if length > LONGEST_ROW {
                fail!("the row that starts on line {start} is longer than 64 MB; {ONE_ROW_A_LINE}");
            }
            if !parsed(length).fits(self.options) {
                row.clear();
            }
            if is_whole {
                let refused = parsed(length).check(self.options);
                return refused
                    .map(|()| Some(start))
                    .map_err(|error| error.within(format_args!("line {start} is very long")));
            }
        }
    }
}

const ONE_ROW_A_LINE: &str =
    "save one row on each line, as pandas' to_json(orient=\"records\", lines=True) does";

fn flatten(key: String, value: Value, cells: &mut Cells) {
    let cell = match value {
        Value::Object(members) => {
            for (inner, value) in members {
                flatten(if key.is_empty() { inner } else { format!("{key}.{inner}") }, value, cells);
            }
            return;
        }
        Value::Null => Cell::Spelt(String::new()),
        Value::String(text) => Cell::Text(text),
        Value::Bool(value) => Cell::Boolean(value),
        other => Cell::Spelt(other.to_string()),
    };
    cells.insert(key, cell);
}

fn cells(row: &[u8], line: u64) -> Result<Cells> {
    let value = serde_json::from_slice(row).map_err(|cause| {
        Error(note!("the row that starts on line {line} is not valid JSON ({cause} of that row)"))
    })?;
    let mut cells = Cells::new();
    match value {
        Value::Array(items) => {
            items.into_iter().zip(1..).for_each(|(item, at)| flatten(format!("{at}"), item, &mut cells))
        }
        object => flatten(String::new(), object, &mut cells),
    }
    Ok(cells)
}

pub(crate) fn read(head: &str, text: impl Read, options: &ReadOptions) -> Result<Grid> {
    let head = past_comments(head);
    let is_enclosed =
        head.trim_start().strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['{', '[']));
    let mut splitter = Splitter { text: BufReader::new(text), options, is_enclosed, depth: 0, line: 1 };
    let (mut row, mut first, mut bytes) = (Vec::new(), Vec::new(), 0);
    while first.len() < HEAD_ROWS
        && (bytes < HEAD_BYTES || first.len() < 2)
        && let Some(line) = splitter.next(&mut row)?
    {
        first.push((cells(&row, line)?, line));
        bytes += row.len();
    }
    if first.len() == 1 && !is_enclosed {
        fail!("this is one JSON value, not a list of rows; {ONE_ROW_A_LINE}");
    }
    let are_arrays = head.trim_start_matches(['[', ' ', '\n', '\t']).starts_with(|letter| letter != '{');
    let mut columns = IndexMap::<String, Column>::new();
    for (key, cell) in first.iter().flat_map(|(cells, _)| cells) {
        let column = columns.entry(key.clone()).or_default();
        column.name = (!are_arrays).then(|| key.clone());
        match cell {
            // A number in quotes is an id or a category.
            Cell::Text(text) if Style::POINT.read(text) != crate::grid::cell::Cell::Missing => {
                column.declared = Declared::Text
            }
            Cell::Boolean(_) => column.boolean = true,
            _ => {}
        }
    }
    let (keys, columns): (Vec<String>, Vec<Column>) = columns.into_iter().unzip();
    let mut grid = Grid::with_columns(columns, options);
    let mut late_keys = BTreeSet::new();
    let mut push = |mut cells: Cells, line: u64| {
        if are_arrays && cells.len() != keys.len() {
            fail!("the row on line {line} has {} values, and another has {}", cells.len(), keys.len());
        }
        for (at, key) in keys.iter().enumerate() {
            match cells.swap_remove(key) {
                Some(Cell::Spelt(text) | Cell::Text(text)) => grid.push_text(at, &text, Style::POINT),
                Some(Cell::Boolean(value)) if grid.columns[at].chosen => {
                    grid.push_text(at, &value.to_string(), Style::POINT)
                }
                Some(Cell::Boolean(value)) => grid.push_number(at, value.into()),
                None => grid.push_text(at, "", Style::POINT),
            }
        }
        late_keys.extend(cells.into_keys().take(HEAD_ROWS.saturating_sub(late_keys.len())));
        grid.end_streamed_row(Some(line), options)
    };
    first.into_iter().try_for_each(|(cells, line)| push(cells, line))?;
    while let Some(line) = splitter.next(&mut row)? {
        push(cells(&row, line)?, line)?;
    }
    grid.end_stream(options)?;
    grid.notes.push("read as JSON, a row from each object or array".into());
    grid.warnings.extend(
        (!late_keys.is_empty())
            .then(|| note!("left out the keys that the first rows lack: {}", listed(late_keys))),
    );
    Ok(grid)
}
