//! A matrix of the one-sided tests between methods.

use super::widths::PANEL_WIDTH;
use crate::draw::{Drawing, TableCell, cell_table};
use dimloss::study::SIGNIFICANCE;

/// A p-value in three or four characters, never rounded across the significance level.
fn short(p: f64) -> String {
    match p {
        ..0.001 => "<.001".into(),
        ..=SIGNIFICANCE => format!("{p:.3}").replacen("0.", ".", 1),
        ..0.1 => format!("{:.3}", p.max(0.051)).replacen("0.", ".", 1),
        _ => format!("{p:.2}").replacen("0.", ".", 1),
    }
}

/// `p` is that of the test that its first method loses less than its second. The `note` says which test that is.
pub(super) fn p_values(methods: &[&str], p: impl Fn(&str, &str) -> Option<f64>, note: &str) -> Drawing {
    let mut table = cell_table(methods, methods, |row, column| {
        let p = p(methods[row], methods[column]);
        let is_win = p.is_some_and(|p| p <= SIGNIFICANCE);
        (row != column)
            .then(|| TableCell { text: p.map_or("–".into(), short), strength: f64::from(is_win) })
    });
    table.width = table.width.max(PANEL_WIDTH);
    table.with_note(&format!(
        "A small p-value says that the row's method loses less than the column's. Blue is {SIGNIFICANCE} or less. {note}"
    ))
}
