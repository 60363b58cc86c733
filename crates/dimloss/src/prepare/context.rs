//! What the steps of one preparation share, and what they tell the user.

use super::named_columns::NamedColumns;
use super::table::RawTable;
use crate::Run;
use crate::error::{Fault, Result};
use crate::note;
use crate::note::Note;

/// Says what the user calls a row, given its place from 0.
pub(crate) type RowNames<'a> = &'a dyn Fn(usize) -> String;

/// A row as it is called where there are no ids.
pub(crate) fn row_number(row: usize) -> String {
    format!("row {}", row + 1)
}

pub(crate) struct Context<'a> {
    pub run: &'a Run,
    pub name_row: RowNames<'a>,
    /// What each step did, as a clause in the past tense.
    pub actions: Vec<String>,
    pub notes: Vec<Note>,
    /// What may spoil the result.
    pub warnings: Vec<Note>,
    /// Whether the values are `log1p` of others; unknown before the first step.
    pub is_logged: Option<bool>,
    pub named_columns: Option<NamedColumns>,
    /// The means of a sparse table's columns, from the step that read it.
    pub sparse_means: Vec<f64>,
    /// The bytes of what the steps have learnt, where that grows with the table.
    pub learnt_bytes: f64,
}

impl<'a> Context<'a> {
    pub fn new(run: &'a Run, name_row: RowNames<'a>) -> Self {
        let (actions, notes, warnings, sparse_means) = Default::default();
        Self {
            run,
            name_row,
            actions,
            notes,
            warnings,
            is_logged: None,
            named_columns: None,
            sparse_means,
            learnt_bytes: 0.0,
        }
    }

    /// The run of a step on `table`, whose bytes are in use throughout.
    pub fn beside(&self, table: &RawTable) -> Run {
        self.run.holding(table.dense_bytes() + self.kept_bytes())
    }

    /// The bytes that are kept beside the prepared numbers.
    pub fn kept_bytes(&self) -> f64 {
        self.learnt_bytes + self.named_columns.as_ref().map_or(0.0, NamedColumns::bytes)
    }

    /// Keeps a sample of the table's columns, unless an earlier step has. A step calls it before it makes others.
    pub fn remember_columns(&mut self, table: &RawTable) -> Result<()> {
        if self.named_columns.is_none() {
            self.beside(table).afford("preparing the table", NamedColumns::bytes_of(table))?;
            self.named_columns = Some(NamedColumns::of(table));
        }
        Ok(())
    }

    /// A cell, for a message.
    pub fn place(&self, row: usize, column: &str) -> String {
        format!("{}, column {column}", (self.name_row)(row))
    }

    /// Refuses a negative cell in the columns that `step` works on.
    pub fn check_non_negative(
        &self,
        step: &str,
        table: &RawTable,
        is_used: impl Fn(usize) -> bool,
    ) -> Result<()> {
        let width = table.width();
        let mut cells = table.values.values().iter().enumerate();
        match cells.find(|&(at, &value)| value < 0.0 && is_used(at % width)) {
            Some((at, value)) => Err(Fault::Data(note!(
                "{} is {value}, and {step} takes no negative number; correct it, or choose another step",
                self.place(at / width, &table.names[at % width])
            ))),
            None => Ok(()),
        }
    }
}
