//! Reads a map made by any tool, and puts its rows in the data's order.

use crate::error::{Result, fail, listed};
use crate::grid::Grid;
use crate::{Error, ReadOptions, Rows, Source, Table, roles};
use dimloss::Matrix;

#[derive(Clone, Debug, Default)]
pub struct MapOptions {
    /// The columns that hold coordinates; by default `dim1`, `dim2`, ... or else all the numbers.
    pub columns: Vec<String>,
    /// Whether to pair rows by their order even if both files have ids.
    pub by_order: bool,
    pub memory: u64,
}

/// The map's coordinates for each of `rows`, and how they were read.
pub fn read_map(source: &Source, rows: &Rows, options: &MapOptions) -> Result<(Matrix, Vec<String>)> {
    read(source, rows, options).map_err(|error| error.within(source))
}

fn read(source: &Source, rows: &Rows, options: &MapOptions) -> Result<(Matrix, Vec<String>)> {
    let [id, label] = [&rows.id, &rows.label].map(|column| column.as_ref().map(|column| column.name.clone()));
    let mut reading = ReadOptions { id, label, memory: options.memory, ..ReadOptions::default() };
    let mut grid = source.read(&reading)?;
    let has =
        |name: &str| grid.all().any(|column| column.name.as_deref() == Some(name) && column.text.is_some());
    reading.id.take_if(|name| !has(name));
    reading.label.take_if(|name| !has(name));
    keep_coordinates(&mut grid, &options.columns)?;
    if let Some(at) = grid
        .values
        .iter()
        .enumerate()
        .position(|(at, value)| value.is_nan() && grid.columns[at % grid.columns.len()].text.is_none())
    {
        fail!(
            "{} is missing or not finite; a map must place every row",
            grid.place(at / grid.columns.len(), at % grid.columns.len())
        );
    }
    let Table { values, columns, rows: own, mut notes, .. } = Table::new(grid, &reading)?;
    notes.retain(|note| !note.ends_with("overrides this"));

    let whole = |at: &usize| (0..values.rows()).all(|row| values[(row, *at)].fract() == 0.0);
    let counted: Vec<&String> = (0..columns.len())
        .filter(whole)
        .filter(|&at| values[(0, at)] != 0.0 || (0..values.rows()).any(|row| values[(row, at)] != 0.0))
        .map(|at| &columns[at])
        .collect();
    if options.columns.is_empty() && !counted.is_empty() && counted.len() < columns.len() {
        notes.push(format!("whole numbers, such as cluster codes, are being scored as coordinates: {}. --map-columns picks the right columns", listed(counted)));
    }
    let order = match (&rows.id, &own.id) {
        (Some(ours), Some(theirs)) if !options.by_order => {
            let order = rows.join_by_id(&ours.cells, &theirs.cells);
            let order = order.map_err(|error| {
                Error(format!("{error}. If its rows are in the data's order, use --by-order"))
            })?;
            notes.extend(
                (!order.is_sorted())
                    .then(|| "its rows are in another order, and were joined to the data's by id".into()),
            );
            order
        }
        (ours, theirs) => {
            notes.extend((ours.is_some() != theirs.is_some()).then(|| {
                "only one of the data and the map has ids, so rows are paired by their order".into()
            }));
            rows.join_by_order(own.count)?
        }
    };
    if let (Some(ours), Some(theirs)) = (&rows.label, &own.label)
        && ours.name == theirs.name
    {
        let differing =
            order.iter().zip(&ours.cells).filter(|&(&row, label)| theirs.cells[row] != *label).count();
        notes.extend((differing > 0).then(|| format!("its labels differ from the data's in {differing} rows; check that the rows are in the same order")));
    }
    Ok((values.select_rows(&order), notes))
}

/// Marks the columns of numbers that are not coordinates.
fn keep_coordinates(grid: &mut Grid, chosen: &[String]) -> Result<()> {
    let is_dim = |at: &usize| {
        grid.columns[*at]
            .name
            .as_deref()
            .and_then(|name| name.strip_prefix("dim"))
            .is_some_and(|rest| rest.parse::<u32>().is_ok())
    };
    let mut kept =
        chosen.iter().map(|name| roles::find(grid, name, "--map-columns")).collect::<Result<Vec<_>>>()?;
    if kept.is_empty() {
        kept = (0..grid.columns.len()).filter(is_dim).collect();
    }
    for at in (0..grid.columns.len()).filter(|at| !kept.is_empty() && !kept.contains(at)) {
        if grid.columns[at].words == 0 {
            let text = Some(grid.cells(at).into_iter().map(String::into_boxed_str).collect());
            (grid.columns[at].declared, grid.columns[at].text) = (crate::grid::Declared::Ignored, text);
        }
    }
    Ok(())
}
