//! What becomes of missing cells.

use crate::error::{Result, fail, listed};
use crate::grid::cell::{Cell, Style};
use crate::grid::{Declared, Grid};
use crate::options::{Missing, Setting};
use dimloss::note;
use dimloss::note::Note;

/// The missing cells among the features, counted.
pub(crate) struct Gaps {
    pub total: usize,
    /// The rows that were dropped, by their place in the file.
    pub dropped_rows: Vec<usize>,
    pub note: Option<Note>,
}

/// Applies `policy`: it fills cells in `grid`, removes columns from `features`, or names rows to drop.
/// Rows that are new to a model come with its `means`, so that no row depends on another.
pub(crate) fn resolve(
    grid: &mut Grid,
    features: &mut Vec<usize>,
    policy: Missing,
    means: Option<&[Option<f64>]>,
) -> Result<Gaps> {
    let (mut by_column, mut rows, mut first) = (vec![0; grid.columns.len()], Vec::new(), None);
    for (row, values) in grid.values.chunks_exact(grid.columns.len()).enumerate() {
        for &at in features.iter().filter(|&&at| values[at].is_nan()) {
            by_column[at] += 1;
            rows.extend((rows.last() != Some(&row)).then_some(row));
            first.get_or_insert((row, at));
        }
    }
    let total: usize = by_column.iter().sum();
    let Some((row, at)) = first else { return Ok(Gaps { total, dropped_rows: Vec::new(), note: None }) };
    let names = |those: &dyn Fn(usize) -> bool| {
        listed((0..by_column.len()).filter(|&at| those(by_column[at])).map(|at| grid.name_of(at)))
    };
    let empty = names(&|count| count == grid.rows);
    let note = match policy {
        Missing::DropColumns | Missing::Error if means.is_some() => fail!(
            "{} is missing or not finite, and the model needs it (missing cells in all: {total}). Use {}",
            grid.place(row, at),
            Setting::Missing.one_of(&["drop-rows", "mean"])
        ),
        Missing::DropColumns => {
            features.retain(|&at| by_column[at] == 0);
            note!("dropped the columns with missing cells: {}", names(&|count| count > 0))
        }
        _ if !empty.is_empty() && policy != Missing::Count && means.is_none() => {
            fail!(
                "these columns hold no number at all: {empty}. Use {}, or {}",
                Setting::Drop,
                Setting::Missing.word("drop-columns")
            )
        }
        Missing::Error => fail!(
            "{} is missing or not finite (missing cells in all: {total}). Use {}",
            grid.place(row, at),
            Setting::Missing.one_of(&["drop-rows", "drop-columns", "mean"])
        ),
        Missing::DropRows => note!("dropped the rows with missing cells: {} of {}", rows.len(), grid.rows),
        Missing::Mean | Missing::Count => {
            let first = grid.place(row, at);
            let width = grid.columns.len();
            for at in (0..width).filter(|&at| by_column[at] > 0) {
                let known = (0..grid.rows).map(|row| grid.value(row, at)).filter(|value| !value.is_nan());
                // Summed about the column's first value, so that a constant column stays constant.
                let origin = known.clone().next().unwrap_or(0.0);
                let mean = origin
                    + known.map(|value| value - origin).sum::<f64>()
                        / (grid.rows - by_column[at]).max(1) as f64;
                grid.values
                    .iter_mut()
                    .skip(at)
                    .step_by(width)
                    .filter(|value| value.is_nan())
                    .for_each(|value| *value = means.and_then(|means| means[at]).unwrap_or(mean));
            }
            match policy {
                Missing::Mean if means.is_some() => {
                    note!("filled the missing cells with their column's mean in training: {total}")
                }
                Missing::Mean => note!("filled the missing cells with their column's mean: {total}"),
                _ => note!(
                    "the first missing cell is at {first}. These figures take a column's mean for each; other commands need {}",
                    Setting::Missing
                ),
            }
        }
    };
    Ok(Gaps {
        total,
        dropped_rows: if policy == Missing::DropRows { rows } else { Vec::new() },
        note: Some(note),
    })
}

/// Blanks the cells that hold one of the `codes` that are words, in columns that also hold numbers.
/// Returns how many there were.
pub(super) fn blank_words(grid: &mut Grid, codes: &[String]) -> usize {
    let words: Vec<&str> =
        codes.iter().map(|code| code.trim()).filter(|code| Style::POINT.read(code) == Cell::Word).collect();
    let mut total = 0;
    for at in (0..grid.columns.len()).filter(|_| !words.is_empty()) {
        let column = &grid.columns[at];
        let is_code = |cell: &str| words.contains(&cell);
        let count = column.text.iter().flatten().filter(|cell| is_code(cell)).count();
        let has_numbers = || (0..grid.rows).any(|row| !grid.value(row, at).is_nan());
        if count > 0 && column.declared == Declared::Nothing && (count == column.words || has_numbers()) {
            let column = &mut grid.columns[at];
            column.text.iter_mut().flatten().filter(|cell| is_code(cell)).for_each(|cell| *cell = "".into());
            column.words = column.words.saturating_sub(count);
            total += count;
        }
    }
    total
}

/// Blanks the features' cells that hold one of the `codes` that are numbers. Returns how many there were.
pub(super) fn blank_numbers(grid: &mut Grid, features: &[usize], codes: &[String]) -> usize {
    let numbers = codes.iter().filter_map(|code| code.trim().parse::<f64>().ok());
    // A code such as -999.9 may have been stored in single precision.
    let numbers: Vec<f64> = numbers
        .flat_map(|code| [code, if code.fract() == 0.0 { code } else { f64::from(code as f32) }])
        .collect();
    let mut total = 0;
    for row in grid.values.chunks_exact_mut(grid.columns.len()).filter(|_| !numbers.is_empty()) {
        for &at in features {
            if numbers.contains(&row[at]) {
                (row[at], total) = (f64::NAN, total + 1);
            }
        }
    }
    total
}
