//! What looks wrong about a table that was read without error.

use super::rows::Rows;
use crate::error::quoted;
use crate::grid::Annotation;
use crate::options::Setting;
use dimloss::note::Note;
use dimloss::{Matrix, note};

fn is_summary(name: &str) -> bool {
    ["total", "totals", "grand total", "sum", "mean", "average"].contains(&name.to_lowercase().as_str())
}

/// A warning if the last row is called a total or a mean, or is the sum of the others.
pub(super) fn summary_row(values: &Matrix, rows: &Rows) -> Option<Note> {
    let last = values.rows().checked_sub(1)?;
    let is_named = |&row: &usize| {
        rows.id.iter().chain(&rows.label).any(|Annotation { cells, .. }| {
            // A class may be called "average".
            is_summary(&cells[row]) && cells.iter().filter(|&cell| *cell == cells[row]).count() == 1
        })
    };
    // Other statistics may follow a mean.
    if let Some(row) = (last.saturating_sub(5)..last).find(is_named) {
        return Some(note!(
            "row {} looks like a total or a mean, not an item; remove it, and any such rows below",
            row + 1
        ));
    }
    let adds_up = |at: usize| {
        ((0..last).map(|row| values[(row, at)]).sum::<f64>() - values[(last, at)]).abs()
            < 1e-6 * values[(last, at)].abs()
    };
    (is_named(&last) || last > 2 && (0..values.columns()).all(adds_up))
        .then(|| "the last row looks like a total or a mean, not an item; remove it".into())
}

/// A warning if the last feature of a transposed table is called a total or a mean.
pub(super) fn summary_feature(columns: &[String]) -> Option<Note> {
    let name = columns.last().filter(|name| is_summary(name))?;
    Some(note!(
        "the file's last row looks like a total or a mean, not a feature; use {} {}",
        Setting::Drop,
        quoted(name)
    ))
}

/// A warning if the rows look like features and the columns like items.
pub(super) fn features_in_rows(values: &Matrix, rows: &Rows) -> Option<Note> {
    let (id, unlabelled) = (rows.id.as_ref()?, rows.label.is_none());
    let name = id.name.to_lowercase();
    let by_name = ["gene", "probe", "feature", "variable", "transcript", "protein", "id_ref"]
        .iter()
        .any(|word| name.starts_with(word));
    let by_ids = id.cells.iter().take(20).all(|id| id.starts_with("ENS") || id.ends_with("_at"));

    // Features differ in level and items do not, so it is the columns' means that should vary.
    let (rows, columns) = (values.rows().min(2000), values.columns());
    let mean = values.values()[..rows * columns].iter().sum::<f64>() / (rows * columns) as f64;
    let total: f64 = values.values()[..rows * columns].iter().map(|value| (value - mean).powi(2)).sum();
    let explained = |sum: f64, count: usize| count as f64 * (sum / count as f64 - mean).powi(2) / total;
    let by_rows: f64 = (0..rows).map(|row| explained(values.row(row).iter().sum(), columns)).sum();
    let by_columns: f64 =
        (0..columns).map(|at| explained((0..rows).map(|row| values[(row, at)]).sum(), rows)).sum();
    let by_levels = columns >= 8 && by_rows > 0.6 && by_columns < 0.05;

    (unlabelled && (by_name || by_ids || by_levels)).then(|| {
        note!(
            "the rows look like features, such as genes; if the columns are the items, use {}",
            Setting::Transpose.on()
        )
    })
}
