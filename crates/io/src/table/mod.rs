//! A table of features, with its rows' ids and labels.

mod labels;
mod missing;
mod model_columns;
pub(crate) mod roles;
pub(crate) mod rows;
mod transpose;
mod warnings;

use crate::error::{Error, Result, fail};
use crate::grid::{Annotation, Grid};
use crate::options::{ReadOptions, Setting};
use crate::source::Source;
use dimloss::note::Note;
use dimloss::{Matrix, note};
use labels::{read_labels, tidy_labels};
use rows::Rows;

#[derive(Debug)]
pub struct Table {
    pub values: Matrix,
    /// The features' names, or their positions in the file.
    pub columns: Vec<String>,
    pub rows: Rows,
    pub missing_cells: usize,
    /// How the file was read.
    pub notes: Vec<Note>,
    /// What would spoil a comparison.
    pub warnings: Vec<Note>,
}

pub fn read_table(source: &Source, options: &ReadOptions) -> Result<Table> {
    let read = || {
        let grid = source.read(options)?;
        let turn = options.transpose || grid.items_in_columns;
        let mut options = options.clone();
        let grid = if turn { transpose::transposed(grid, &mut options.drop)? } else { grid };
        let mut table = Table::new(grid, &options)?;
        let Table { values, columns, rows, warnings, .. } = &mut table;
        warnings.extend(warnings::summary_row(values, rows));
        if turn {
            warnings.extend(warnings::summary_feature(columns));
        } else if options.model.is_none() {
            warnings.extend(warnings::features_in_rows(values, rows));
        }
        Ok(table)
    };
    let mut table = read().map_err(|error: Error| error.within(source))?;
    if let Some(file) = &options.label_file {
        let source = Source::new(file);
        let labels = read_labels(&source, &table.rows, options).map_err(|error| error.within(&source))?;
        table.notes.push(note!("the labels come from {source}"));
        table.rows.label = Some(labels);
    }
    if let Some(label) = &mut table.rows.label {
        table.warnings.extend(tidy_labels(&mut label.cells));
    }
    Ok(table)
}

impl Table {
    pub(crate) fn new(mut grid: Grid, options: &ReadOptions) -> Result<Self> {
        if grid.rows == 0 || grid.columns.is_empty() {
            fail!("there are no rows of numbers");
        }
        let roles::Roles { label, id, mut features, keys, notes: guesses } = roles::assign(&grid, options)?;
        let means = options
            .model
            .as_ref()
            .map(|model| model_columns::keep_known(&mut grid, &mut features, model))
            .transpose()?;
        let gaps = missing::resolve(&mut grid, &mut features, options.missing, means.as_deref())?;
        if features.is_empty() {
            fail!(
                "no column of numbers is left; if the separator or the decimal mark was misread, set {} or {}",
                Setting::Separator,
                Setting::Decimal
            );
        }
        let kept = |row: &usize| gaps.dropped_rows.binary_search(row).is_err();
        let annotation = |at: usize, default: &str| {
            let name = grid.column(at).name.clone().filter(|name| !name.is_empty()).unwrap_or(default.into());
            Annotation {
                name,
                cells: grid
                    .cells(at)
                    .into_iter()
                    .enumerate()
                    .filter(|cell| kept(&cell.0))
                    .map(|cell| cell.1)
                    .collect(),
            }
        };
        let all_ids = id.filter(|_| !gaps.dropped_rows.is_empty()).map(|at| grid.cells(at));
        let rows = Rows {
            count: grid.rows - gaps.dropped_rows.len(),
            id: id.map(|at| annotation(at, "id")),
            label: label.map(|at| annotation(at, "label")),
            unnamed_id: id.is_some_and(|at| grid.column(at).is_named(&["", "Unnamed: 0"])),
            keys: keys
                .into_iter()
                .filter(|&at| grid.column(at).name.is_some())
                .map(|at| annotation(at, "key"))
                .collect(),
            dropped: gaps
                .dropped_rows
                .iter()
                .map(|&row| (row, all_ids.as_ref().map(|ids| ids[row].clone())))
                .collect(),
        };
        let columns = features.iter().map(|&at| grid.name_of(at)).collect();

        let width = grid.columns.len();
        for (to, from) in (0..grid.rows).filter(kept).enumerate().filter(|(to, from)| to != from) {
            grid.values.copy_within(from * width..(from + 1) * width, to * width);
        }
        grid.values.truncate(rows.count * width);
        let mut values = Matrix::new(rows.count, width, grid.values)?;
        values.retain_columns(|at| features.binary_search(&at).is_ok());
        let notes = grid.notes.into_iter().chain(guesses).chain(gaps.note).collect();
        Ok(Self { values, columns, rows, missing_cells: gaps.total, notes, warnings: Vec::new() })
    }
}
