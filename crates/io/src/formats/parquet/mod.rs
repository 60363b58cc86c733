//! Parquet tables, with columns of numbers or of vectors. They are read column by column, so that a
//! column which is not needed is never unpacked.

mod pandas;
mod plan;
mod values;

use super::common::budget::{Budget, LONGEST_NAME};
use super::common::dates;
use crate::error::{Result, fail, quoted};
use crate::grid::cell::{Cell, Style};
use crate::grid::vector::Vectors;
use crate::grid::{Column, Declared, Grid};
use crate::options::{ReadOptions, Setting};
use pandas::{Pandas, is_unnamed_index};
use parquet::file::reader::FileReader;
use plan::{Content, Field, Plan};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use values::{Kind, Reader, Value};

/// The footer, which describes every column of every row group, grows this many times when it is parsed.
const FOOTER_GROWTH: usize = 10;

pub(super) fn read(mut file: File, part: Option<&str>, options: &ReadOptions) -> Result<Grid> {
    let mut budget = Budget::new(0, 0, options);
    budget.open(footer_bytes(&mut file)?.saturating_mul(FOOTER_GROWTH), file.metadata()?.len())?;
    let reader = Reader::new(file)?;
    let about = reader.metadata().file_metadata();
    let (rows, width) = (about.num_rows().max(0) as usize, about.schema().get_fields().len());
    if rows == 0 {
        fail!("there are no rows");
    }
    (budget.rows, budget.columns) = (rows, width);
    let pandas = Pandas::of(about);
    let Plan { fields, vectors, notes } = Plan::new(&reader, &pandas, part, &mut budget)?;

    let columns = fields.iter().map(|field| column(&reader, field, &mut budget)).collect::<Result<_>>()?;
    let mut grid = Grid { rows, columns, picked_vectors: vectors, notes, ..Grid::default() };
    grid.has_default_index =
        pandas.range.as_ref().is_some_and(|range| range.is_default() && range.has_length(rows));
    name_rows(&mut grid, &fields, &pandas, &mut budget);
    budget.check()?;

    grid.values = vec![f64::NAN; rows * width];
    for (at, field) in fields.iter().enumerate() {
        match (field.leaf, field.content) {
            (Some(leaf), Content::Numbers) => values::visit(&reader, leaf, rows, &mut |row, value| {
                grid.values[row * width + at] = finite(field.kind.number(value));
                true
            })?,
            (Some(leaf), Content::Numerals { .. }) => read_numerals(&reader, leaf, at, &mut grid)?,
            (Some(leaf), Content::Vectors { length }) => {
                grid.columns[at].vectors = Some(Box::new(read_vectors(&reader, leaf, field, length, &grid)?));
            }
            _ => {}
        }
    }
    Ok(grid)
}

fn finite(value: f64) -> f64 {
    if value.is_finite() { value } else { f64::NAN }
}

/// The length of the footer; 0 if the file does not end as Parquet does.
fn footer_bytes(file: &mut File) -> Result<usize> {
    let (mut end, size) = ([0; 8], file.metadata()?.len());
    file.seek(SeekFrom::Start(size.saturating_sub(8)))?;
    file.read_exact(&mut end)?;
    let length = u32::from_le_bytes(end.as_chunks::<4>().0[0]);
    Ok(if end.ends_with(b"PAR1") && u64::from(length) < size { length as usize } else { 0 })
}

/// A field's column of the grid, with its text if that may be needed.
fn column(reader: &Reader, field: &Field, budget: &mut Budget) -> Result<Column> {
    let mut column = Column { name: Some(field.name.clone()), ..Column::default() };
    if field.content == Content::Dropped {
        return Ok(Column { dropped: true, ..column });
    }
    let is_text = field.content == Content::Text || field.is_wanted && !field.is_list;
    if let Some(leaf) = field.leaf.filter(|_| is_text) {
        column.text = texts(reader, leaf, field, budget)?
            .map(|cells| cells.into_iter().map(String::into_boxed_str).collect());
    }
    column.boolean = field.kind == Kind::Boolean && field.content == Content::Numbers;
    (column.declared, column.words) = match field.content {
        Content::Numbers | Content::Numerals { .. } => (Declared::Nothing, 0),
        Content::Text if column.text.is_some() => (Declared::Text, budget.rows),
        Content::Vectors { .. } => (Declared::Nothing, budget.rows),
        _ => (Declared::Ignored, budget.rows),
    };
    Ok(column)
}

/// A column's cells as text, or `None` if it turns out to hold documents that nobody asked for.
fn texts(reader: &Reader, leaf: usize, field: &Field, budget: &mut Budget) -> Result<Option<Vec<String>>> {
    let (mut texts, mut letters, mut is_prose) = (budget.texts(), 0, false);
    values::visit(reader, leaf, budget.rows, &mut |row, value| {
        let text = field.kind.text(value);
        letters += text.len();
        // One long name among short ones does not make a column of documents.
        is_prose = !field.is_wanted && !field.is_index && letters > LONGEST_NAME * (row + 100);
        !is_prose && texts.push(text)
    })?;
    if is_prose {
        return Ok(None);
    }
    let mut cells = budget.keep(texts, budget.rows);
    if matches!(field.kind, Kind::Timestamp { .. }) {
        dates::trim_midnights(&mut cells);
    }
    Ok(Some(cells))
}

/// Makes the id of pandas' index: a column, several columns together, or a range that has no column.
fn name_rows(grid: &mut Grid, fields: &[Field], pandas: &Pandas, budget: &mut Budget) {
    let levels: Vec<usize> =
        (0..fields.len()).filter(|&at| fields[at].is_index && grid.columns[at].text.is_some()).collect();
    let range = pandas.range.as_ref().filter(|range| !range.is_default() && range.has_length(grid.rows));
    let mut ids = budget.texts();
    let name = match (&levels[..], range) {
        (&[at], _) => {
            grid.columns[at].declared = Declared::Id;
            if is_unnamed_index(&fields[at].name) && !fields[at].is_wanted {
                grid.columns[at].name = Some(String::new());
            }
            return;
        }
        ([], None) => return,
        ([], Some(range)) => {
            let id =
                |row: usize| (i128::from(range.start) + row as i128 * i128::from(range.step)).to_string();
            (0..grid.rows).all(|row| ids.push(id(row)));
            range.name.clone().unwrap_or_default()
        }
        _ => {
            let cell = |row: usize, at: usize| grid.columns[at].text.as_ref()?.get(row).map(|cell| &**cell);
            (0..grid.rows).all(|row| {
                ids.push(levels.iter().filter_map(|&at| cell(row, at)).collect::<Vec<_>>().join("/"))
            });
            let names = levels.iter().map(|&at| fields[at].name.as_str());
            if names.clone().any(is_unnamed_index) {
                String::new()
            } else {
                names.collect::<Vec<_>>().join("/")
            }
        }
    };
    // `set_index(drop=False)` leaves a column of the same name and values.
    match grid.columns.iter_mut().find(|column| column.name.as_ref() == Some(&name)) {
        Some(twin) => twin.declared = Declared::Id,
        None => grid.add_side(&name, Declared::Id, budget.keep(ids, grid.rows)),
    }
}

fn read_numerals(reader: &Reader, leaf: usize, at: usize, grid: &mut Grid) -> Result<()> {
    let (width, mut stray) = (grid.columns.len(), None);
    values::visit(reader, leaf, grid.rows, &mut |row, value| {
        let text = Kind::String.text(value);
        match Style::POINT.read(text.trim()) {
            Cell::Number(number) => grid.values[row * width + at] = number,
            Cell::Word => stray = Some((row, text)),
            Cell::Missing => {}
        }
        stray.is_none()
    })?;
    let Some((row, word)) = stray else { return Ok(()) };
    fail!(
        "{} holds {}, which is not a plain number. Correct it, or use {}",
        grid.place(row, at),
        quoted(&word),
        Setting::Drop.items([grid.name_of(at)])
    )
}

/// A null or empty list is a row of missing cells.
fn read_vectors(reader: &Reader, leaf: usize, field: &Field, length: usize, grid: &Grid) -> Result<Vectors> {
    // The grid's other columns are later put in among the vectors, which then need not move.
    let values = Vec::with_capacity(grid.rows * (length + grid.columns.len()));
    let mut vectors = Vectors { length, values, ..Vectors::default() };
    if !field.is_list {
        values::visit(reader, leaf, grid.rows, &mut |row, value| {
            let text = field.kind.text(value);
            vectors.push(row, &text, Style::POINT.read(&text) == Cell::Missing);
            true
        })?;
        return Ok(vectors);
    }
    let end_row = |vectors: &mut Vectors, row: usize, count: usize| {
        vectors.values.resize((row + 1) * length, f64::NAN);
        if count != 0 && count != length {
            vectors.misfits += 1;
            vectors.first_misfit.get_or_insert(row);
        }
    };
    let (mut current, mut count) = (0, 0);
    values::visit(reader, leaf, grid.rows, &mut |row, value| {
        if row != current {
            end_row(&mut vectors, current, count);
            (current, count) = (row, 0);
        }
        if !matches!(value, Value::NoList) {
            count += 1;
            if count <= length {
                vectors.values.push(finite(field.kind.number(value)));
            }
        }
        true
    })?;
    end_row(&mut vectors, current, count);
    Ok(vectors)
}
