//! The cells of a file, before any column has a role.

pub(crate) mod cell;
pub(crate) mod stream;
pub(crate) mod vector;

use crate::error::{Error, Result, quoted};
use crate::grid::cell::{Cell, Style};
use crate::grid::stream::Stream;
use crate::grid::vector::Vectors;
use crate::memory::{BYTES_PER_TEXT, Footprint};
use crate::options::{ReadOptions, Setting};
use dimloss::note::Note;
use dimloss::{SparseSource, note};
use serde::{Deserialize, Serialize};

/// Shorter vectors are also kept as text, since `[0, 10]` may be the name of a class.
const LONG_VECTOR: usize = 8;

/// A column of text beside the features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Annotation {
    pub name: String,
    pub cells: Vec<String>,
}

/// What a file itself says about a column.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Declared {
    #[default]
    Nothing,
    Label,
    Id,
    /// Categories or names, even if they are spelt as numbers.
    Text,
    Ignored,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Column {
    /// `None` without a header; empty under an empty header cell.
    pub name: Option<String>,
    pub declared: Declared,
    /// The cells as they were typed. Kept only where they hold words or may name rows.
    pub text: Option<Vec<Box<str>>>,
    /// How many cells are neither numbers nor missing.
    pub words: usize,
    /// The missing cells above the first number or word, as typed: in a column of text, `None` is a word.
    pub leading: Vec<Box<str>>,
    /// Whether the file declares its cells to be booleans. They are held as 1 and 0.
    pub boolean: bool,
    /// Whether an option makes it the label, the id or a model's categories, so that it stays text whatever it holds.
    pub chosen: bool,
    /// Whether its cells were passed over. It has no role.
    pub dropped: bool,
    /// The cells, if each lists numbers.
    pub vectors: Option<Box<Vectors>>,
}

impl Column {
    pub fn is_named(&self, names: &[&str]) -> bool {
        self.name.as_ref().is_some_and(|own| names.iter().any(|name| name.eq_ignore_ascii_case(own)))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Grid {
    pub rows: usize,
    pub columns: Vec<Column>,
    /// Row after row, with NaN for a word or a missing cell.
    pub values: Vec<f64>,
    /// The numbers, in the place of `values`, if they stay in a sparse file.
    pub stream: Option<Stream>,
    /// How to name the principal components that are stored beside these numbers.
    pub components: Option<String>,
    /// Columns that the format keeps apart from the numbers; never features.
    pub side: Vec<Column>,
    /// Each row's line, in a text file or a sheet.
    pub lines: Vec<u64>,
    /// Header rows after the first, which describe the columns.
    pub more_headers: Vec<Vec<String>>,
    /// Whether the format holds its items in columns.
    pub items_in_columns: bool,
    /// Whether it came from an array or a data frame, whose index needs no note to say that it is the id.
    pub in_memory: bool,
    /// Whether the source was sparse, so that an entry which it left out is 0 here.
    pub sparse: bool,
    /// Whether the rows have pandas' default index, 0, 1, 2, ..., which is too plain to be their id.
    pub has_default_index: bool,
    /// The column of vectors that holds the features, if the reader knows it.
    pub picked_vectors: Option<String>,
    /// How many lines were taken as the header, where that was the reader's choice.
    pub header_rows: Option<usize>,
    pub notes: Vec<Note>,
    /// What would spoil a comparison.
    pub warnings: Vec<Note>,
    pub tally: Tally,
}

/// The memory that a grid takes beside its numbers.
#[derive(Debug, Default)]
pub(crate) struct Tally {
    text: u64,
    /// The total length of a row's vectors.
    vector_width: usize,
    /// What the reader holds while it fills the grid.
    pub scratch: u64,
    /// Whether the budget is spent, so that rows are only counted.
    over_budget: bool,
    /// The column with the most text when the budget ran out.
    wordiest: Option<usize>,
}

/// The columns that `wanted` names: exactly, or else in any letter case.
pub(crate) fn named<'a>(columns: impl Iterator<Item = &'a Column> + Clone, wanted: &str) -> Vec<usize> {
    let those = |same: &dyn Fn(&str) -> bool| -> Vec<usize> {
        let found =
            columns.clone().enumerate().filter(|(_, column)| column.name.as_deref().is_some_and(same));
        found.map(|(at, _)| at).collect()
    };
    let lower = wanted.to_lowercase();
    Some(those(&|name| name == wanted))
        .filter(|exact| !exact.is_empty())
        .unwrap_or_else(|| those(&|name| name.to_lowercase() == lower))
}

/// Whether a name is one that dimloss gives a map's axes: `dim1`, `dim2`, ...
pub(crate) fn is_axis_name(name: &str) -> bool {
    name.strip_prefix("dim").is_some_and(|rest| rest.parse::<u32>().is_ok())
}

impl Grid {
    /// A table of numbers with no names.
    pub fn numbers(rows: usize, columns: usize, mut values: Vec<f64>) -> Self {
        values.iter_mut().filter(|value| value.is_infinite()).for_each(|value| *value = f64::NAN);
        Self { rows, columns: vec![Column::default(); columns], values, ..Self::default() }
    }

    /// A sparse matrix with no names and this many `entries`. It is made dense, unless it is wanted as a stream.
    pub fn of_stream(stream: Stream, entries: usize, options: &ReadOptions) -> Result<Self> {
        let (rows, columns) = stream.shape();
        let (values, stream) = match options.streams {
            true => (Vec::new(), Some(stream.held_if_small(entries, options.memory))),
            false => (stream.dense()?, None),
        };
        Ok(Self { sparse: true, stream, ..Self::numbers(rows, columns, values) })
    }

    /// An empty table, to which rows are pushed.
    pub fn with_columns(mut columns: Vec<Column>, options: &ReadOptions) -> Self {
        let categories = options.model.iter().flat_map(|model| model.categories());
        let chosen: Vec<&str> =
            options.label.iter().chain(&options.id).chain(categories).map(String::as_str).collect();
        for wanted in &options.drop {
            // In a transposed table, a position counts the file's rows.
            let position = wanted.parse::<usize>().ok().filter(|_| !options.transpose);
            let at = named(columns.iter(), wanted).first().copied().or_else(|| position?.checked_sub(1));
            if let Some(column) = at.and_then(|at| columns.get_mut(at)) {
                column.dropped = true;
            }
        }
        for (at, column) in columns.iter_mut().enumerate().filter(|(_, column)| !column.dropped) {
            column.chosen = column.is_named(&chosen) || chosen.contains(&&*(at + 1).to_string());
            let has_role = column.is_named(&["id", "class", "label"]) || column.declared != Declared::Nothing;
            if at == 0 || column.chosen || has_role {
                column.text = Some(Vec::new());
            }
        }
        Self { columns, ..Self::default() }
    }

    pub fn add_side(&mut self, name: &str, declared: Declared, cells: Vec<String>) {
        let text = Some(cells.into_iter().map(String::into_boxed_str).collect());
        self.side.push(Column { name: Some(name.into()), declared, text, ..Column::default() });
    }

    /// Adds the next cell of the row that is being read.
    #[inline]
    pub fn push_text(&mut self, at: usize, text: &str, style: Style) {
        let column = &self.columns[at];
        if column.dropped {
            self.values.push(f64::NAN);
        } else if column.text.is_none()
            && column.words == 0
            && let Cell::Number(value) = style.read(text)
        {
            self.values.push(value);
        } else {
            self.push_other(at, text, style.read(text));
        }
    }

    /// Adds a cell that is not a number in a column of numbers.
    fn push_other(&mut self, at: usize, text: &str, cell: Cell) {
        if cell == Cell::Word && self.columns[at].words == 0 {
            self.meet_first_word(at, text);
        }
        let column = &mut self.columns[at];
        column.words += usize::from(cell == Cell::Word);
        if let Some(vectors) = &mut column.vectors {
            vectors.push(self.rows, text, cell == Cell::Missing);
        }
        if let Some(texts) = &mut column.text {
            texts.push(text.into());
            self.tally.text += text.len() as u64 + BYTES_PER_TEXT;
        } else if cell == Cell::Missing && column.words == 0 && column.leading.len() == self.rows {
            column.leading.push(text.into());
            self.tally.text += if text.is_empty() { size_of::<Box<str>>() as u64 } else { BYTES_PER_TEXT };
        }
        self.values.push(if let Cell::Number(value) = cell { value } else { f64::NAN });
    }

    /// Turns a column of numbers, or of missing cells, into one of text or of vectors.
    fn meet_first_word(&mut self, at: usize, word: &str) {
        let column = &self.columns[at];
        let may_be_vectors = !column.chosen
            && !self.tally.over_budget
            && matches!(column.declared, Declared::Nothing | Declared::Text)
            && (0..self.rows).all(|row| self.value(row, at).is_nan());
        if let Some(length) = may_be_vectors.then(|| vector::length(word)).flatten() {
            self.columns[at].vectors = Some(Box::new(Vectors::after(self.rows, length)));
            self.tally.vector_width += length;
            if length >= LONG_VECTOR {
                self.columns[at].text = None;
                return;
            }
        }
        if self.columns[at].text.is_none() {
            self.keep_text(at);
            self.tally.text += self.rows as u64 * BYTES_PER_TEXT;
        }
    }

    /// Spells out a column of numbers, so that it can serve as text.
    pub fn keep_text(&mut self, at: usize) {
        let cells = self.take_cells(at).into_iter().map(String::into_boxed_str).collect();
        self.columns[at].text = Some(cells);
    }

    pub fn push_number(&mut self, at: usize, value: f64) {
        let column = &mut self.columns[at];
        if let Some(vectors) = &mut column.vectors {
            vectors.push(self.rows, "", value.is_nan());
        }
        if let Some(texts) = &mut column.text {
            texts.push(spelt(value).into());
            self.tally.text += BYTES_PER_TEXT;
        }
        self.values.push(if value.is_finite() { value } else { f64::NAN });
    }

    fn footprint(&self) -> Footprint {
        let Tally { text, vector_width, scratch, .. } = self.tally;
        let line_numbers = (size_of::<u64>() * self.rows) as u64;
        Footprint {
            rows: self.rows,
            columns: self.columns.len() + vector_width,
            text: text + line_numbers,
            scratch,
        }
    }

    /// Ends a row, and fails at once if the budget is spent.
    pub fn end_row(&mut self, line: Option<u64>, options: &ReadOptions) -> Result<()> {
        self.end_streamed_row(line, options)?;
        self.end_stream(options)
    }

    /// Ends a row of a file of unknown length. Once the budget is spent, rows are counted and forgotten,
    /// so that [`Self::end_stream`] can name the budget for all of them.
    #[inline]
    pub fn end_streamed_row(&mut self, line: Option<u64>, options: &ReadOptions) -> Result<()> {
        self.rows += 1;
        if self.footprint().fits(options) {
            self.lines.extend(line);
            return Ok(());
        }
        self.forget_rows();
        if self.footprint().is_hopeless(options) {
            return Err(Error(note!("the first {}", self.footprint().refusal(options).0)));
        }
        Ok(())
    }

    fn forget_rows(&mut self) {
        if !std::mem::replace(&mut self.tally.over_budget, true) {
            let letters =
                |column: &Column| column.text.iter().flatten().map(|cell| cell.len()).sum::<usize>();
            self.tally.wordiest = (0..self.columns.len())
                .max_by_key(|&at| letters(&self.columns[at]))
                .filter(|&at| letters(&self.columns[at]) > 8 * self.values.len() + 64 * self.rows);
        }
        self.values.clear();
        for column in &mut self.columns {
            column.dropped = column.text.is_none();
            column.text.iter_mut().for_each(Vec::clear);
            column.vectors = None;
        }
    }

    /// Fails if the rows did not all fit in the budget.
    pub fn end_stream(&self, options: &ReadOptions) -> Result<()> {
        if !self.tally.over_budget {
            return Ok(());
        }
        let refusal = self.footprint().refusal(options);
        let Some(at) = self.tally.wordiest else { return Err(refusal) };
        let drop = Setting::Drop.items([self.name_of(at)]);
        Err(Error(note!(
            "{}. Most of it is the text of {}, which {} leaves out",
            refusal.0,
            self.describe(at),
            drop
        )))
    }

    pub fn value(&self, row: usize, at: usize) -> f64 {
        self.values[row * self.columns.len() + at]
    }

    /// The columns, and then the side columns.
    pub fn all(&self) -> impl Iterator<Item = &Column> + Clone {
        self.columns.iter().chain(&self.side)
    }

    pub fn column(&self, at: usize) -> &Column {
        self.columns.get(at).unwrap_or_else(|| &self.side[at - self.columns.len()])
    }

    /// A column's cells as text.
    pub fn cells(&self, at: usize) -> Vec<String> {
        match &self.column(at).text {
            Some(texts) => texts.iter().map(ToString::to_string).collect(),
            None => {
                let leading = self.column(at).leading.iter().map(ToString::to_string);
                let rest = (leading.len()..self.rows).map(|row| spelt(self.value(row, at)));
                leading.chain(rest).collect()
            }
        }
    }

    /// A column's cells as text, moved out of the grid.
    pub fn take_cells(&mut self, at: usize) -> Vec<String> {
        let width = self.columns.len();
        let column = if at < width { &mut self.columns[at] } else { &mut self.side[at - width] };
        match column.text.take() {
            Some(texts) => texts.into_iter().map(String::from).collect(),
            None => self.cells(at),
        }
    }

    /// How an option would name a column.
    pub fn name_of(&self, at: usize) -> String {
        self.column(at).name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| (at + 1).to_string())
    }

    /// A column, for a message.
    pub fn describe(&self, at: usize) -> String {
        let name = self.column(at).name.as_deref().filter(|name| !name.is_empty());
        match name {
            Some(name) if at >= self.columns.len() => quoted(name),
            Some(name) => format!("column {} ({})", at + 1, quoted(name)),
            None => format!("column {}", at + 1),
        }
    }

    /// A cell, for a message.
    pub fn place(&self, row: usize, at: usize) -> String {
        let line = self.lines.get(row).map(|line| format!(" (line {line})")).unwrap_or_default();
        format!("row {}{line}, {}", row + 1, self.describe(at))
    }
}

/// A number as the text of an id or a label.
pub(crate) fn spelt(value: f64) -> String {
    if value.is_nan() { String::new() } else { value.to_string() }
}
