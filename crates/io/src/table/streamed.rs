//! Tables whose numbers stay in a sparse file.

use super::roles::{self, Roles};
use super::{Table, kept, model_columns, take_rows};
use crate::error::{Result, fail};
use crate::grid::stream::Stream;
use crate::grid::{Column, Declared, Grid, spelt};
use crate::options::ReadOptions;
use dimloss::{Matrix, note};

/// Turns the columns into rows. Names to drop that are the file's own columns are dropped here, and used up.
pub(super) fn transpose(grid: &mut Grid, stream: &mut Stream, options: &mut ReadOptions) {
    let is_own = |name: &mut String| grid.columns.iter().any(|column| column.is_named(&[name]));
    let dropped: Vec<String> = options.drop.extract_if(.., is_own).collect();
    let dropped: Vec<&str> = dropped.iter().map(String::as_str).collect();
    let items: Vec<usize> =
        (0..grid.columns.len()).filter(|&at| !grid.columns[at].is_named(&dropped)).collect();
    stream.select_columns(&items);
    stream.transpose();

    let ids: Option<Vec<String>> = items.iter().map(|&at| grid.columns[at].name.take()).collect();
    let names = std::mem::take(&mut grid.side).into_iter().find(|column| column.declared == Declared::Id);
    grid.columns = vec![Column::default(); grid.rows];
    for (column, name) in
        grid.columns.iter_mut().zip(names.and_then(|names| names.text).into_iter().flatten())
    {
        column.name = Some(name.into_string()).filter(|name| !name.is_empty());
    }
    grid.rows = items.len();
    if let Some(ids) = ids {
        grid.add_side("id", Declared::Id, ids);
    }
    grid.notes.push(note!("transposed: the file's {} columns of numbers are the rows", items.len()));
}

pub(super) fn table(mut grid: Grid, mut stream: Stream, options: &ReadOptions) -> Result<Table> {
    if grid.rows == 0 || grid.columns.is_empty() {
        fail!("there are no rows of numbers");
    }
    let mut roles = roles::assign(&grid, options)?;
    let wanted = kept::choose(&mut grid, &roles, options);
    spell_out(&mut grid, &stream, &roles, &wanted)?;
    let others = kept::columns(&grid, &wanted, &roles);
    if let Some(model) = &options.model {
        model_columns::keep_known(&mut grid, &mut roles.features, model)?;
    }
    stream.select_columns(&roles.features);
    let rows = take_rows(&mut grid, &roles);
    Ok(Table {
        values: Matrix::new(rows.count, 0, Vec::new())?,
        stream: Some(stream),
        columns: roles.features.iter().map(|&at| grid.name_of(at)).collect(),
        categories: Vec::new(),
        others,
        components: grid.components,
        rows,
        missing_cells: 0,
        notes: grid.notes.into_iter().chain(roles.notes).collect(),
        warnings: grid.warnings,
    })
}

/// Reads, as text, those of the matrix's columns that are the id, the label or `wanted`.
fn spell_out(grid: &mut Grid, stream: &Stream, roles: &Roles, wanted: &[usize]) -> Result<()> {
    let needed = roles.id.iter().chain(&roles.label).chain(wanted).copied();
    let needed =
        Vec::from_iter(indexmap::IndexSet::<usize>::from_iter(needed.filter(|&at| at < grid.columns.len())));
    if needed.is_empty() {
        return Ok(());
    }
    let mut narrow = stream.clone();
    narrow.select_columns(&needed);
    let values = narrow.dense()?;
    for (place, &at) in needed.iter().enumerate() {
        let cells = values.iter().skip(place).step_by(needed.len());
        grid.columns[at].text = Some(cells.map(|&value| spelt(value).into()).collect());
    }
    Ok(())
}
