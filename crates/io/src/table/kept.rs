//! Columns that are kept beside the features, to colour a map or to explain it.

use super::classes::class_of;
use super::roles::{Roles, is_category};
use crate::error::{Result, fail, listed, quoted};
use crate::grid::cell::{Cell, Style};
use crate::grid::{Annotation, Declared, Grid, named};
use crate::options::{Keep, ReadOptions};
use dimloss::{Cells, Column, note};
use std::collections::HashSet;

/// Of the columns that are no features, at most this many are kept unasked.
const MAX_COLUMNS: usize = 200;
/// A column that may hold categories does so if it has only whole numbers, and no more than this many.
const MAX_CODES: usize = 30;

/// The options by which the file's reader keeps the cells of a dropped column that is wanted.
pub(super) fn reading(options: &ReadOptions) -> ReadOptions {
    let drop = options.drop.iter().filter(|name| !options.keep.wants(name)).cloned().collect();
    ReadOptions { drop, ..options.clone() }
}

/// The places of the columns to keep.
pub(super) fn choose(grid: &mut Grid, roles: &Roles, options: &ReadOptions) -> Vec<usize> {
    // A column without a name is called by its position.
    let place = |name: &String| {
        let unnamed = || (0..grid.columns.len()).find(|&at| grid.name_of(at) == *name);
        named(grid.all(), name).first().copied().or_else(unnamed)
    };
    let mut chosen: Vec<usize> = options.keep.names().iter().filter_map(place).collect();
    if !matches!(options.keep, Keep::Others(_)) {
        return chosen;
    }
    let is_used = |at: &usize| {
        roles.id == Some(*at)
            || roles.features.binary_search(at).is_ok()
            || options.categories && roles.categories.contains(at)
    };
    let is_read = |&at: &usize| {
        let column = grid.column(at);
        !column.dropped && (column.text.is_some() || at < grid.columns.len() && column.words == 0)
    };
    let others = (0..grid.all().count()).filter(|at| !is_used(at) && !chosen.contains(at));
    let (mut read, mut unread): (Vec<usize>, Vec<usize>) = others.partition(is_read);
    unread.extend(read.split_off(read.len().min(MAX_COLUMNS)));
    if !unread.is_empty() {
        let names = listed(unread.into_iter().map(|at| grid.name_of(at)));
        grid.notes.push(note!("these columns were not read, so the map is not compared with them: {names}"));
    }
    chosen.extend(read);
    chosen
}

pub(super) fn columns(grid: &Grid, places: &[usize], roles: &Roles) -> Vec<Column> {
    let column = |&at: &usize| {
        let own = grid.column(at);
        let is_plain =
            own.declared == Declared::Nothing && own.words == 0 && !own.boolean && roles.label != Some(at);
        let cells = if is_plain && at < grid.columns.len() && !grid.values.is_empty() {
            Cells::Numbers((0..grid.rows).map(|row| grid.value(row, at)).collect())
        } else if roles.label == Some(at) || own.boolean {
            categories(&grid.cells(at))
        } else {
            of_text(grid.cells(at), !is_plain)
        };
        Column { name: grid.name_of(at), cells }
    };
    places.iter().map(column).collect()
}

pub(super) fn of_labels(labels: &Annotation) -> Column {
    Column { name: labels.name.clone(), cells: categories(&labels.cells) }
}

fn categories(cells: &[String]) -> Cells {
    Cells::Categories(cells.iter().map(|cell| class_of(cell.trim()).to_owned()).collect())
}

/// Numbers if every cell is one, unless they are few and whole in a column that `may_be_codes`.
pub(super) fn of_text(cells: Vec<String>, may_be_codes: bool) -> Cells {
    let number = |cell: &String| match Style::POINT.read(cell) {
        Cell::Number(value) => Some(value),
        Cell::Missing => Some(f64::NAN),
        Cell::Word => None,
    };
    let are_codes = |values: &Vec<f64>| {
        let known = || values.iter().filter(|value| !value.is_nan());
        may_be_codes
            && known().all(|value| value.fract() == 0.0)
            && known().map(|value| value.to_bits()).collect::<HashSet<_>>().len() <= MAX_CODES
    };
    match cells.iter().map(number).collect::<Option<Vec<f64>>>().filter(|values| !are_codes(values)) {
        Some(values) => Cells::Numbers(values),
        None => categories(&cells),
    }
}

/// Leaves out what can explain nothing, and refuses a name that no column has. `known` are the names that some do.
pub(super) fn settle(columns: &mut Vec<Column>, keep: &Keep, known: &[String]) -> Result<()> {
    let mut seen = HashSet::new();
    columns.retain(|column| match &column.cells {
        _ if !seen.insert(column.name.clone()) => false,
        Cells::Categories(cells) if !keep.insists_on(&column.name) => {
            is_category(HashSet::<_>::from_iter(cells).len(), cells.len())
        }
        _ => true,
    });
    let Some(name) = keep.names().iter().find(|name| find(columns, name).is_none()) else { return Ok(()) };
    let likeness = |known: &&String| (1e6 * strsim::jaro_winkler(known, name)) as u32;
    let tip = known.iter().max_by_key(likeness).map(|best| format!("; did you mean {}?", quoted(best)));
    fail!("no column is called {}{}", quoted(name), tip.unwrap_or_default())
}

/// The column of this name: exactly, or else in any letter case.
pub fn find<'a>(columns: &'a [Column], name: &str) -> Option<&'a Column> {
    let exact = columns.iter().find(|column| column.name == name);
    exact.or_else(|| columns.iter().find(|column| column.name.to_lowercase() == name.to_lowercase()))
}

/// Leaves out the rows that are not `kept`.
pub(super) fn retain_rows(column: &mut Column, kept: impl Fn(usize) -> bool) {
    let mut rows = 0..;
    match &mut column.cells {
        Cells::Numbers(cells) => cells.retain(|_| rows.next().is_some_and(&kept)),
        Cells::Categories(cells) => cells.retain(|_| rows.next().is_some_and(&kept)),
    }
}
