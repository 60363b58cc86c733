//! Reads a map made by any tool, and puts its rows in the data's order.

use crate::error::{Error, Result, fail, listed, quoted};
use crate::grid::{Annotation, Declared, Grid};
use crate::options::{ReadOptions, Setting};
use crate::source::Source;
use crate::table::rows::Rows;
use crate::table::{Table, roles};
use dimloss::note::{Note, Topic};
use dimloss::{Matrix, note};

/// How a map's rows are paired with the data's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Join {
    /// By id if both have ids, unless that is in doubt.
    Auto,
    Id,
    Order,
}

#[derive(Clone, Debug)]
pub struct MapOptions {
    /// The columns that hold coordinates; by default `dim1`, `dim2`, ... or else all the numbers.
    pub columns: Vec<String>,
    pub join: Join,
    pub memory: u64,
}

impl Default for MapOptions {
    fn default() -> Self {
        Self { columns: Vec::new(), join: Join::Auto, memory: ReadOptions::default().memory }
    }
}

/// The map's coordinates for each of `rows`, and how they were read.
pub fn read_map(source: &Source, rows: &Rows, options: &MapOptions) -> Result<(Matrix, Vec<Note>)> {
    read(source, rows, options).map_err(|error| error.within(source))
}

fn read(source: &Source, rows: &Rows, options: &MapOptions) -> Result<(Matrix, Vec<Note>)> {
    let [id, label] = [&rows.id, &rows.label].map(|column| column.as_ref().map(|column| column.name.clone()));
    let mut reading = ReadOptions { id, label, memory: options.memory, ..ReadOptions::default() };
    let mut grid = source.read(&reading)?;
    let is_array = grid.in_memory && grid.side.is_empty();
    let join = if is_array && options.join == Join::Auto { Join::Order } else { options.join };
    let chosen = options.columns.iter().map(|name| roles::find(&grid, name, Setting::MapColumns));
    let chosen = chosen.collect::<Result<Vec<_>>>()?;
    [reading.id, reading.label] = [&rows.id, &rows.label].map(|ours| {
        ours.as_ref().filter(|ours| is_repeated(&grid, ours, &chosen)).map(|ours| ours.name.clone())
    });
    keep_coordinates(&mut grid, chosen);
    let width = grid.columns.len();
    let is_gap = |(at, value): (usize, &f64)| value.is_nan() && grid.columns[at % width].text.is_none();
    if let Some(at) = grid.values.iter().enumerate().position(is_gap) {
        fail!("{} is missing or not finite; a map must place every row", grid.place(at / width, at % width));
    }
    let Table { values, columns, rows: own, mut notes, .. } = Table::new(grid, &reading)?;
    notes.retain(|note| note.topic != Topic::Guess);
    notes.extend(codes_as_axes(&values, &columns).filter(|_| options.columns.is_empty()));

    let order = pair_rows(rows, &own, join, &mut notes)?;
    if let (Some(ours), Some(theirs)) = (&rows.label, &own.label)
        && ours.name == theirs.name
    {
        let differing =
            order.iter().zip(&ours.cells).filter(|&(&row, label)| theirs.cells[row] != *label).count();
        notes.extend((differing > 0).then(|| note!("its labels differ from the data's in {differing} rows; check that the rows are in the same order, or use {} if {} is a coordinate", Setting::MapColumns, quoted(&ours.name))));
    }
    Ok((values.select_rows(&order), notes))
}

/// Whether the map repeats the data's id or label. An axis may have the same name, such as `y`.
fn is_repeated(grid: &Grid, ours: &Annotation, chosen: &[usize]) -> bool {
    let has_fractions = |cells: &[String]| {
        cells.iter().any(|cell| cell.parse().is_ok_and(|value: f64| value.fract().abs() > 0.0))
    };
    let namesake = grid.all().enumerate().find(|(_, column)| column.name.as_ref() == Some(&ours.name));
    namesake.is_some_and(|(at, column)| {
        if at >= grid.columns.len() {
            return column.text.is_some();
        }
        let measured = || (0..grid.rows).any(|row| grid.value(row, at).fract().abs() > 0.0);
        !chosen.contains(&at) && !is_axis_name(&ours.name) && (has_fractions(&ours.cells) || !measured())
    })
}

/// For each of the data's rows, its place in the map.
fn pair_rows(data: &Rows, map: &Rows, join: Join, notes: &mut Vec<Note>) -> Result<Vec<usize>> {
    fn named(rows: &Rows) -> impl Iterator<Item = &Annotation> {
        rows.id.iter().filter(|_| !rows.unnamed_id).chain(&rows.keys)
    }
    // A column that both files name says more than an index that was written along with it.
    let shared =
        named(data).find_map(|ours| Some((ours, named(map).find(|theirs| theirs.name == ours.name)?)));
    let Some((ours, theirs)) =
        shared.or(data.id.as_ref().zip(map.id.as_ref())).filter(|_| join != Join::Order)
    else {
        if join == Join::Id {
            fail!("{} needs ids in both the data and the map", Setting::ById.on());
        }
        let one_sided = join == Join::Auto && data.id.is_some() != map.id.is_some();
        notes.extend(
            one_sided.then(|| {
                "only one of the data and the map has ids, so rows are paired by their order".into()
            }),
        );
        return data.join_by_order(map.count);
    };
    let order = data.join_by_id(&ours.cells, &theirs.cells);
    let order = order.map_err(|error| {
        Error(note!("{}. If its rows are in the data's order, use {}", error.0, Setting::ByOrder.on()))
    })?;
    if !order.is_sorted() {
        let numbers: Vec<f64> = theirs.cells.iter().map(|id| id.parse().unwrap_or(f64::NAN)).collect();
        if join == Join::Auto && shared.is_none() && map.unnamed_id && counts_rows(&numbers) {
            fail!(
                "its ids only count its rows, and the data's are in another order. Use {} if it follows the data's file, or {}",
                Setting::ByOrder.on(),
                Setting::ById.on()
            );
        }
        notes.push("its rows are in another order, and were joined to the data's by id".into());
    }
    Ok(order)
}

/// Whether the values run 0, 1, 2, ... or 1, 2, 3, ...
fn counts_rows(values: &[f64]) -> bool {
    (0..=1).any(|first| values.iter().zip(first..).all(|(&value, count)| value == f64::from(count)))
}

pub(crate) fn is_axis_name(name: &str) -> bool {
    name.strip_prefix("dim").is_some_and(|rest| rest.parse::<u32>().is_ok())
}

/// A warning if some columns, but not all, hold only whole numbers.
fn codes_as_axes(values: &Matrix, names: &[String]) -> Option<Note> {
    let column = |at: usize| (0..values.rows()).map(move |row| values[(row, at)]);
    let whole: Vec<usize> =
        (0..names.len()).filter(|&at| column(at).all(|value| value.fract() == 0.0)).collect();
    let codes: Vec<&String> =
        whole.iter().filter(|&&at| column(at).any(|value| value != 0.0)).map(|&at| &names[at]).collect();
    (!codes.is_empty() && whole.len() < names.len()).then(|| {
        note!("columns of whole numbers are being scored as coordinates: {}. If they are ids or cluster codes, use {}", listed(codes), Setting::MapColumns)
    })
}

/// Marks the columns of numbers that are not coordinates.
fn keep_coordinates(grid: &mut Grid, mut kept: Vec<usize>) {
    let width = grid.columns.len();
    if kept.is_empty() {
        kept = (0..width).filter(|&at| grid.columns[at].name.as_deref().is_some_and(is_axis_name)).collect();
    }
    // pandas writes its index even when told to write no header.
    let headerless_text = width > 1 && !grid.lines.is_empty() && grid.columns[0].name.is_none();
    if kept.is_empty()
        && headerless_text
        && grid.values.iter().any(|value| value.fract().abs() > 0.0)
        && counts_rows(&(0..grid.rows).map(|row| grid.value(row, 0)).collect::<Vec<_>>())
    {
        kept = (1..width).collect();
    }
    for at in (0..width).filter(|at| !kept.is_empty() && !kept.contains(at)) {
        if grid.columns[at].words == 0 {
            let text = Some(grid.cells(at).into_iter().map(String::into_boxed_str).collect());
            (grid.columns[at].declared, grid.columns[at].text) = (Declared::Ignored, text);
        }
    }
}
