//! Makes the features of a column whose cells each hold a vector.

use super::roles::find;
use crate::error::{Result, fail, listed};
use crate::grid::vector::{is_abridged, is_opening};
use crate::grid::{Column, Declared, Grid};
use crate::options::{ReadOptions, Setting};
use dimloss::note;

/// Appends a column for each coordinate, and leaves the table's other numbers out. Short vectors among
/// many other numbers, such as places, are left out themselves unless they are asked for.
pub(crate) fn expand(grid: &mut Grid, options: &ReadOptions) -> Result<()> {
    let width = grid.columns.len();
    let given = options.drop.iter().chain(&options.label).chain(&options.id);
    let taken: Vec<usize> = given.filter_map(|name| find(grid, name, Setting::Drop).ok()).collect();
    let free = || (0..width).filter(|at| !taken.contains(at));
    let is_cut = |&at: &usize| grid.columns[at].text.iter().flatten().take(10).any(|cell| is_abridged(cell));
    if let Some(at) = free().find(is_cut) {
        fail!(
            "{} holds arrays that were printed with \"...\" for most of their numbers. Save them with .tolist(), or as Parquet or .npy; or use {}",
            grid.describe(at),
            Setting::Drop.items([grid.name_of(at)])
        );
    }
    let is_split = |&at: &usize| {
        grid.columns[at]
            .text
            .as_ref()
            .is_some_and(|cells| cells.len() > 1 && cells.iter().take(10).all(|cell| is_opening(cell)))
    };
    if let Some(at) = free().find(is_split) {
        fail!(
            "{} opens a list that was split at the separators in it; put each list in quotes",
            grid.place(0, at)
        );
    }
    let length = |at: usize| grid.columns[at].vectors.as_ref().map_or(0, |vectors| vectors.length);
    // Lists of many lengths, such as tags or tokens, are no vectors.
    let is_even = |&at: &usize| {
        grid.columns[at].vectors.as_ref().is_some_and(|vectors| 2 * vectors.misfits < grid.rows)
    };
    let mut found: Vec<usize> = free().filter(is_even).collect();
    let chosen = match options.vectors.as_deref().or(grid.picked_vectors.as_deref()) {
        Some("none") => None,
        Some(name) => match find(grid, name, Setting::Vectors)? {
            at if at < width && length(at) > 0 => Some(at),
            at => {
                fail!("{} does not hold lists of numbers, as {} needs", grid.describe(at), Setting::Vectors)
            }
        },
        None if found.is_empty() => None,
        None => {
            let numbers = free().filter(|&at| is_plain(&grid.columns[at])).count();
            let short: Vec<usize> = found.extract_if(.., |&mut at| length(at) <= numbers).collect();
            if found.len() > 1 {
                let names = listed(found.iter().map(|&at| grid.name_of(at)));
                fail!(
                    "several columns hold vectors: {names}. Pick one, as with {}",
                    Setting::Vectors.text(&grid.name_of(found[0]))
                );
            }
            let warning = short.first().filter(|_| found.is_empty()).map(|&at| {
                let (column, hint) = (grid.describe(at), Setting::Vectors.text(&grid.name_of(at)));
                note!("{column} holds vectors, which are left out; {} makes them the features", hint)
            });
            grid.warnings.extend(warning);
            found.pop()
        }
    };
    let vectors = chosen.and_then(|at| grid.columns[at].vectors.take());
    for column in &mut grid.columns {
        if column.vectors.take().is_some() && column.text.is_none() {
            column.declared = Declared::Ignored;
        }
    }
    let Some((at, vectors)) = chosen.zip(vectors) else { return Ok(()) };
    let (name, length) = (grid.name_of(at), vectors.length);
    if let Some(row) = vectors.first_misfit {
        fail!(
            "{} is not a vector of {length} numbers, as others are. Correct it, or leave the vectors out with {}",
            grid.place(row, at),
            Setting::Vectors.word("none")
        );
    }
    grid.notes.push(note!(
        "the features are the vectors in {}; {} overrides this",
        grid.describe(at),
        Setting::Vectors
    ));
    grid.columns[at] = Column { name: grid.columns[at].name.take(), dropped: true, ..Column::default() };
    for column in grid.columns.iter_mut().filter(|column| is_plain(column)) {
        column.declared = Declared::Ignored;
    }
    grid.columns.extend(
        (1..=length).map(|axis| Column { name: Some(format!("{name}[{axis}]")), ..Column::default() }),
    );
    // The rows are spread out in place, from the last, so that the numbers are never held twice.
    let (mut values, wider) = (vectors.values, width + length);
    values.reserve_exact(grid.rows * width);
    values.resize(grid.rows * wider, 0.0);
    for row in (0..grid.rows).rev() {
        values.copy_within(row * length..(row + 1) * length, row * wider + width);
        values[row * wider..][..width].copy_from_slice(&grid.values[row * width..][..width]);
    }
    grid.values = values;
    Ok(())
}

/// Whether a column holds numbers and has no role of its own.
fn is_plain(column: &Column) -> bool {
    let has_role = column.is_named(&["", "Unnamed: 0", "id", "class", "label"]);
    column.words == 0
        && column.declared == Declared::Nothing
        && column.vectors.is_none()
        && !column.dropped
        && !has_role
}
