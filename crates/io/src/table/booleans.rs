//! Columns of `True` and `False`: text in a file of text, and numbers where their type is declared.

use crate::error::listed;
use crate::grid::cell::{Cell, Style, boolean};
use crate::grid::{Column, Declared, Grid};
use crate::options::{Booleans, ReadOptions, Setting};
use dimloss::note;
use dimloss::note::Note;

fn spells_booleans(column: &Column) -> bool {
    let is_boolean = |cell: &str| boolean(cell).is_some() || Style::POINT.read(cell) == Cell::Missing;
    column.words > 0
        && matches!(column.declared, Declared::Nothing | Declared::Text)
        && column.text.as_ref().is_some_and(|cells| cells.iter().all(|cell| is_boolean(cell)))
}

/// Reads them all in the way that was asked for.
pub(super) fn convert(grid: &mut Grid, wanted: Booleans) {
    let width = grid.columns.len();
    for (at, column) in grid.columns.iter_mut().enumerate() {
        let values = grid.values.iter_mut().skip(at).step_by(width);
        if wanted == Booleans::Numbers && spells_booleans(column) {
            for (value, cell) in values.zip(column.text.iter().flatten()) {
                *value = boolean(cell).map_or(f64::NAN, f64::from);
            }
            (column.words, column.declared) = (0, Declared::Nothing);
        } else if wanted == Booleans::Text
            && column.boolean
            && column.words == 0
            && column.declared == Declared::Nothing
        {
            let spelt = |value: &mut f64| {
                if value.is_nan() {
                    ""
                } else if *value == 0.0 {
                    "False"
                } else {
                    "True"
                }
            };
            column.text = Some(values.map(|value| spelt(value).into()).collect());
            column.declared = Declared::Text;
        }
    }
}

/// Says how they were read, and names the option that reads them as the other kind of file does.
pub(super) fn note(grid: &Grid, features: &[usize], options: &ReadOptions) -> Option<Note> {
    if options.booleans.is_some() {
        return None;
    }
    let is_free = |column: &Column| !column.is_named(&["class", "label"]) && !column.chosen;
    let given: Vec<&str> = options.drop.iter().chain(&options.label).map(String::as_str).collect();
    let as_text: Vec<String> = (0..grid.columns.len())
        .filter(|&at| {
            spells_booleans(&grid.columns[at])
                && is_free(&grid.columns[at])
                && !grid.columns[at].is_named(&given)
        })
        .map(|at| grid.name_of(at))
        .collect();
    if !as_text.is_empty() {
        let hint = Setting::Booleans.word("numbers");
        return Some(note!(
            "these columns of booleans are read as text: {}; {} makes them features of 1 and 0",
            listed(as_text),
            hint
        ));
    }
    let as_numbers: Vec<String> =
        features.iter().filter(|&&at| grid.columns[at].boolean).map(|&at| grid.name_of(at)).collect();
    (!as_numbers.is_empty() && as_numbers.len() < features.len()).then(|| {
        let hint = Setting::Booleans.word("text");
        note!(
            "these columns of booleans are features of 1 and 0: {}; {} reads them as text, as in a CSV file",
            listed(as_numbers),
            hint
        )
    })
}
