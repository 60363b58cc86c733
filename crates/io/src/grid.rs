//! The cells of a file, before any column has a role.

use crate::cell::{Cell, Style, unguarded};
use crate::error::{Result, quoted};
use crate::options::ReadOptions;
use dimloss::note::Note;
use serde::{Deserialize, Serialize};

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
    pub notes: Vec<Note>,
}

impl Grid {
    /// A table of numbers with no names.
    pub fn numbers(rows: usize, columns: usize, mut values: Vec<f64>) -> Self {
        values.iter_mut().filter(|value| value.is_infinite()).for_each(|value| *value = f64::NAN);
        Self { rows, columns: vec![Column::default(); columns], values, ..Self::default() }
    }

    /// An empty table, to which rows are pushed.
    pub fn with_columns(mut columns: Vec<Column>, options: &ReadOptions) -> Self {
        let chosen: Vec<&str> = options.label.iter().chain(&options.id).map(String::as_str).collect();
        for (at, column) in columns.iter_mut().enumerate() {
            let named = column.is_named(&chosen)
                || column.is_named(&["id", "class", "label"])
                || chosen.contains(&&*(at + 1).to_string());
            if at == 0 || named || column.declared != Declared::Nothing {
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
        let cell = style.read(text);
        if cell == Cell::Word {
            self.columns[at].words += 1;
            if self.columns[at].text.is_none() {
                self.columns[at].text =
                    Some(self.cells(at).into_iter().map(String::into_boxed_str).collect());
            }
        }
        let column = &mut self.columns[at];
        if let Some(texts) = &mut column.text {
            texts.push(unguarded(text).into());
        } else if cell == Cell::Missing && column.leading.len() == self.rows {
            column.leading.push(text.into());
        }
        self.values.push(if let Cell::Number(value) = cell { value } else { f64::NAN });
    }

    pub fn push_number(&mut self, at: usize, value: f64) {
        if let Some(texts) = &mut self.columns[at].text {
            texts.push(spelt(value).into());
        }
        self.values.push(if value.is_finite() { value } else { f64::NAN });
    }

    pub fn end_row(&mut self, line: Option<u64>, options: &ReadOptions) -> Result<()> {
        self.rows += 1;
        self.lines.extend(line);
        options.afford(self.rows, self.columns.len())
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
