//! Decides which columns of a map's file are its coordinates.

use super::pairing::counts_rows;
use crate::error::{Result, fail, listed, quoted};
use crate::grid::cell::{Cell, Style};
use crate::grid::{Annotation, Declared, Grid, is_axis_name};
use crate::options::{ReadOptions, Setting};
use crate::table::ids::find_ids;
use crate::table::rows::Rows;
use crate::table::{roles, vectors};
use dimloss::note;
use dimloss::note::Note;
use indexmap::IndexMap;

/// What other tools call a map's axes, before their numbers: in lower case, and with only the letters.
const AXIS_STEMS: [&str; 24] = [
    "umap",
    "xumap",
    "tsne",
    "xtsne",
    "optsne",
    "pacmap",
    "trimap",
    "phate",
    "isomap",
    "lle",
    "pc",
    "pca",
    "xpca",
    "pcoa",
    "mds",
    "nmds",
    "dc",
    "ld",
    "dim",
    "dimension",
    "axis",
    "comp",
    "component",
    "coord",
];

pub(super) struct Found {
    /// Names the map's id and label, where it repeats the data's.
    pub roles: ReadOptions,
    /// Whether the id was known only by its values.
    pub id_is_guessed: bool,
}

/// Declares every column but the coordinates to be no feature.
pub(super) fn find(grid: &mut Grid, data: &Rows, wanted: &[String]) -> Result<Found> {
    let locate = |grid: &Grid| {
        wanted.iter().map(|name| roles::find(grid, name, Setting::MapColumns)).collect::<Result<Vec<_>>>()
    };
    let mut chosen = locate(grid)?;
    let has_own_axes = grid.columns.iter().any(|column| column.name.as_deref().is_some_and(is_axis_name));
    let in_one_cell = matches!(chosen[..], [only] if grid.column(only).vectors.is_some());
    let vectors = match () {
        () if in_one_cell => wanted.first().cloned(),
        () if has_own_axes || !chosen.is_empty() => Some("none".into()),
        () => None,
    };
    vectors::expand(grid, &ReadOptions { vectors, ..ReadOptions::default() })?;
    chosen.retain(|_| !in_one_cell);

    let [id, label] =
        [&data.id, &data.label].map(|ours| ours.as_ref().and_then(|ours| repeated(grid, ours, &chosen)));
    let width = grid.columns.len();
    let is_free = |&at: &usize| {
        let column = &grid.columns[at];
        let is_index = at == 0 && width > 1 && column.is_named(&["", "Unnamed: 0"]);
        let has_role =
            is_index || column.is_named(&["id", "class", "label"]) || [id, label].contains(&Some(at));
        column.declared == Declared::Nothing
            && !column.dropped
            && !has_role
            && !matches!(roles::is_text(grid, at), Ok(true))
    };
    let mut axes: Vec<usize> =
        if chosen.is_empty() { (0..width).filter(is_free).collect() } else { chosen.clone() };
    let mut guessed_id = None;
    if chosen.is_empty() {
        if axes.len() > 1 && axes[0] == 0 && is_whole(grid, 0) && !axes.iter().all(|&at| is_whole(grid, at)) {
            // pandas writes its index even when told to write no header.
            let is_headerless = !grid.lines.is_empty() && grid.columns[0].name.is_none();
            if is_headerless && counts_rows((0..grid.rows).map(|row| grid.value(row, 0))) {
                axes.remove(0);
            } else if id.is_none() && !grid.in_memory && holds_ids(grid, data) {
                guessed_id = Some(axes.remove(0));
            }
        }
        narrow(grid, &mut axes)?;
    }
    check_numbers(grid, &axes)?;
    axes.sort_unstable();
    for (at, column) in grid.columns.iter_mut().enumerate() {
        if axes.binary_search(&at).is_ok() {
            column.declared = Declared::Nothing;
        } else if column.declared == Declared::Nothing {
            column.declared = if column.words > 0 { Declared::Text } else { Declared::Ignored };
        }
    }
    let name = |at: Option<usize>| at.map(|at| grid.name_of(at));
    let id = id.or(guessed_id);
    let roles =
        ReadOptions { id: name(id), label: name(label.filter(|_| label != id)), ..ReadOptions::default() };
    Ok(Found { roles, id_is_guessed: guessed_id.is_some() })
}

fn is_whole(grid: &Grid, at: usize) -> bool {
    (0..grid.rows).all(|row| grid.value(row, at).fract() == 0.0)
}

/// Whether the first column holds exactly the data's ids.
fn holds_ids(grid: &Grid, data: &Rows) -> bool {
    let ids = data.id.as_ref().filter(|_| grid.rows == data.count);
    ids.is_some_and(|ids| {
        find_ids(&ids.cells, &grid.cells(0)).is_ok_and(|matches| matches.count() == data.count)
    })
}

/// The column in which the map repeats the data's id or label. An axis may have the same name, such as `y`.
fn repeated(grid: &Grid, ours: &Annotation, chosen: &[usize]) -> Option<usize> {
    let (at, column) = grid.all().enumerate().find(|(_, column)| column.name.as_ref() == Some(&ours.name))?;
    if at >= grid.columns.len() {
        return column.text.is_some().then_some(at);
    }
    let has_fractions =
        || ours.cells.iter().any(|cell| cell.parse().is_ok_and(|value: f64| value.fract().abs() > 0.0));
    let is_measured = || (0..grid.rows).any(|row| grid.value(row, at).fract().abs() > 0.0);
    let is_axis = chosen.contains(&at) || is_axis_name(&ours.name) || is_measured() && !has_fractions();
    (!is_axis && !column.dropped).then_some(at)
}

/// Refuses a coordinate that is text, or has a word among its numbers.
fn check_numbers(grid: &Grid, axes: &[usize]) -> Result<()> {
    for &at in axes {
        let column = grid.column(at);
        if at >= grid.columns.len() {
            fail!("{} names or describes the rows, and is no coordinate", grid.describe(at));
        }
        let is_word = |(row, cell): &(usize, &str)| {
            grid.value(*row, at).is_nan() && Style::POINT.read(cell) != Cell::Missing
        };
        if let Some((row, word)) = column
            .text
            .iter()
            .flatten()
            .map(|cell| &**cell)
            .enumerate()
            .find(is_word)
            .filter(|_| column.words > 0)
        {
            let mark = if word.contains([',', '.']) {
                note!(", say which mark is the decimal one with {}", Setting::Decimal)
            } else {
                Note::default()
            };
            fail!(
                "{} holds {}, which is not a plain number. Correct it{}, or name the coordinates with {}",
                grid.place(row, at),
                quoted(word),
                mark,
                Setting::MapColumns
            );
        }
    }
    Ok(())
}

/// The columns whose names differ only in a number at the end, as `UMAP_1` and `UMAP_2` do, by their stems.
fn families(grid: &Grid, columns: &[usize]) -> IndexMap<String, Vec<usize>> {
    let mut families = IndexMap::<String, Vec<usize>>::new();
    for &at in columns {
        let name = grid.columns[at].name.as_deref().unwrap_or_default().trim_end_matches(']').to_lowercase();
        let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        if ["x", "y", "z"].contains(&name.as_str()) {
            families.entry("xyz".into()).or_default().push(at);
        } else if stem.len() < name.len() {
            families.entry(stem.replace(|letter: char| !letter.is_alphabetic(), "")).or_default().push(at);
        }
    }
    families.retain(|_, members| members.len() > 1);
    families
}

/// Keeps the columns that are named as axes. Where the names do not settle it, all stay, with a warning.
fn narrow(grid: &mut Grid, axes: &mut Vec<usize>) -> Result<()> {
    let names = |columns: &[usize]| columns.iter().map(|&at| grid.name_of(at)).collect::<Vec<_>>();
    let own: Vec<usize> = axes.iter().copied().filter(|&at| is_axis_name(&grid.name_of(at))).collect();
    if !own.is_empty() {
        *axes = own;
        return Ok(());
    }
    let families = families(grid, axes);
    let known: Vec<&Vec<usize>> = families
        .iter()
        .filter(|(stem, _)| AXIS_STEMS.contains(&stem.as_str()))
        .map(|(_, members)| members)
        .collect();
    let (mut note, mut warning) = (None, None);
    match (&known[..], families.first()) {
        ([first, second, ..], _) => fail!(
            "it holds several maps, in {} and in {}; pick one, as with {}",
            listed(names(first)),
            listed(names(second)),
            Setting::MapColumns.items(names(first).into_iter().take(3))
        ),
        ([only], _) if only.len() < axes.len() => {
            note = Some(note!(
                "its coordinates are taken to be {}; {} overrides this",
                listed(names(only)),
                Setting::MapColumns
            ));
            *axes = only.to_vec();
        }
        ([], Some((_, family))) if families.len() == 1 && family.len() <= 3 && family.len() < axes.len() => {
            let hint = Setting::MapColumns.items(names(family));
            warning = Some(note!(
                "all its numbers are being scored as coordinates: {}. If only some are, use {}",
                listed(names(axes)),
                hint
            ));
        }
        _ => {
            let is_named = axes.iter().all(|&at| grid.columns[at].name.is_some());
            warning = codes_as_axes(grid, axes);
            note = (warning.is_none() && is_named && families.is_empty() && axes.len() > 2).then(|| {
                note!(
                    "its coordinates are taken to be {}; {} overrides this",
                    listed(names(axes)),
                    Setting::MapColumns
                )
            });
        }
    }
    grid.notes.extend(note);
    grid.warnings.extend(warning);
    Ok(())
}

/// A warning if some columns, but not all, hold only whole numbers.
fn codes_as_axes(grid: &Grid, axes: &[usize]) -> Option<Note> {
    let whole: Vec<usize> = axes.iter().copied().filter(|&at| is_whole(grid, at)).collect();
    let varies = |&&at: &&usize| (0..grid.rows).any(|row| grid.value(row, at) != 0.0);
    let codes: Vec<String> = whole.iter().filter(varies).map(|&at| grid.name_of(at)).collect();
    (!codes.is_empty() && whole.len() < axes.len()).then(|| {
        note!(
            "columns of whole numbers are being scored as coordinates: {}. If they are ids or cluster codes, use {}",
            listed(codes),
            Setting::MapColumns
        )
    })
}
