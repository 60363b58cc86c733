//! What becomes of missing cells.

use crate::error::{Result, fail, listed};
use crate::grid::cell::{Cell, Style};
use crate::grid::{Declared, Grid};
use crate::options::{Missing, Setting};
use dimloss::note::Note;
use dimloss::{Model, note};

/// The missing cells among the features, counted.
pub(crate) struct Gaps {
    pub total: usize,
    /// The rows that were dropped, by their place in the file.
    pub dropped_rows: Vec<usize>,
    pub note: Option<Note>,
}

/// A model, and for each column of the grid its place among the model's.
#[derive(Clone, Copy)]
pub(crate) struct Known<'a> {
    pub model: &'a Model,
    pub places: &'a [Option<usize>],
}

/// The mean or the median of a column's numbers.
fn middle(grid: &Grid, at: usize, is_median: bool) -> f64 {
    let mut cells: Vec<f64> =
        (0..grid.rows).map(|row| grid.value(row, at)).filter(|value| !value.is_nan()).collect();
    let Some(&origin) = cells.first() else { return 0.0 };
    if is_median {
        cells.sort_unstable_by(f64::total_cmp);
        return cells[(cells.len() - 1) / 2].midpoint(cells[cells.len() / 2]);
    }
    // Summed about the column's first value, so that a constant column stays constant.
    origin + cells.iter().map(|value| value - origin).sum::<f64>() / cells.len() as f64
}

/// Applies `policy`: it fills cells in `grid`, removes columns from `features`, or names rows to drop.
/// Rows that are new to a model are filled with its means or medians, so that no row depends on another.
pub(crate) fn resolve(
    grid: &mut Grid,
    features: &mut Vec<usize>,
    policy: Missing,
    known: Option<Known>,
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
        Missing::DropColumns | Missing::Error if known.is_some() => fail!(
            "{} is missing or not finite, and the model needs it (missing cells in all: {total}). Use {}",
            grid.place(row, at),
            Setting::Missing.one_of(&["drop-rows", "mean", "median"])
        ),
        Missing::DropColumns => {
            features.retain(|&at| by_column[at] == 0);
            note!("dropped the columns with missing cells: {}", names(&|count| count > 0))
        }
        _ if !empty.is_empty() && policy != Missing::Count && known.is_none() => {
            fail!(
                "these columns hold no number at all: {empty}. Use {}, or {}",
                Setting::Drop,
                Setting::Missing.word("drop-columns")
            )
        }
        Missing::Error => fail!(
            "{} is missing or not finite (missing cells in all: {total}). Use {}",
            grid.place(row, at),
            Setting::Missing.one_of(&["drop-rows", "drop-columns", "mean", "median"])
        ),
        Missing::DropRows => note!("dropped the rows with missing cells: {} of {}", rows.len(), grid.rows),
        Missing::Keep => {
            note!("each distance passes over the cells that are missing in either row: {total} in all")
        }
        Missing::Mean | Missing::Median | Missing::Count => {
            let (first, width, is_median) =
                (grid.place(row, at), grid.columns.len(), policy == Missing::Median);
            let trained = match known
                .map(|known| if is_median { known.model.medians() } else { Some(known.model.means()) })
            {
                Some(None) => fail!(
                    "{first} is missing, and the model holds no medians. Fit it with {}, or use {}",
                    Setting::Missing.word("median"),
                    Setting::Missing.word("mean")
                ),
                trained => trained.flatten(),
            };
            for at in (0..width).filter(|&at| by_column[at] > 0) {
                let fill = known.and_then(|known| trained?.get(known.places[at]?).copied());
                let fill = fill.unwrap_or_else(|| middle(grid, at, is_median));
                let cells = grid.values.iter_mut().skip(at).step_by(width);
                cells.filter(|value| value.is_nan()).for_each(|value| *value = fill);
            }
            let (middle, training) =
                (if is_median { "median" } else { "mean" }, known.map_or("", |_| " in training"));
            match policy {
                Missing::Count => note!(
                    "the first missing cell is at {first}. These figures take a column's mean for each; other commands need {}",
                    Setting::Missing
                ),
                _ => note!("filled the missing cells with their column's {middle}{training}: {total}"),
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
