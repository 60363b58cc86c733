//! The spelling of classes and categories.

use super::ids::without_point_zero;
use crate::error::{listed, quoted};
use crate::grid::Annotation;
use crate::grid::cell::{Cell, Style, boolean};
use crate::options::Setting;
use dimloss::note;
use dimloss::note::Note;
use indexmap::IndexSet;
use std::collections::HashMap;

/// The spellings of "no label". `None`, `-` and `missing` are often classes of their own.
const UNLABELLED: [&str; 11] = ["", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "null", "NULL"];

/// A label as classes are compared: empty if there is none, and `7` for `7.0`.
pub(crate) fn class_of(label: &str) -> &str {
    if UNLABELLED.contains(&label.trim()) { "" } else { without_point_zero(label) }
}

/// Gives each class one spelling, which is empty for "no label", and warns of what may not be meant.
pub(super) fn tidy(Annotation { name, cells: labels }: &mut Annotation) -> Vec<Note> {
    let (mut spellings, mut blanks) = (HashMap::new(), IndexSet::new());
    for label in labels.iter_mut() {
        if class_of(label).is_empty() {
            blanks.insert(std::mem::take(label));
        } else if class_of(label).parse::<i64>().is_ok() {
            label.clone_from(spellings.entry(class_of(label).to_owned()).or_insert_with(|| label.clone()));
        }
    }
    let mut warnings = Vec::new();
    let unlabelled = labels.iter().filter(|label| label.is_empty()).count();
    if unlabelled > 0 {
        blanks.retain(|blank| !blank.trim().is_empty());
        let spelt =
            if blanks.is_empty() { String::new() } else { format!(" ({} counts as none)", listed(blanks)) };
        warnings.push(note!(
            "{unlabelled} of {} rows have no label{spelt}; they are mapped, but the measures that use labels leave them out",
            labels.len()
        ));
    }
    let distinct: IndexSet<&String> = labels.iter().filter(|label| !label.is_empty()).collect();
    let mut folded = HashMap::new();
    if let Some((first, second)) =
        distinct.iter().find_map(|label| Some((folded.insert(label.to_lowercase(), label)?, label)))
    {
        warnings.push(note!(
            "the labels {} differ only in letter case, and count as different classes",
            listed([first, second])
        ));
    }
    if are_amounts(&distinct, labels.len() - unlabelled) {
        warnings.push(note!(
            "the label {} looks like amounts, and each of its {} values counts as a class; cut it into a few classes, or name another column with {}",
 quoted(name), distinct.len(), Setting::Label
        ));
    }
    warnings
}

/// Whether the classes of so many `rows` are numbers that measure something, and not codes.
fn are_amounts(classes: &IndexSet<&String>, rows: usize) -> bool {
    let number = |label: &&String| match Style::POINT.read(&label.replace(',', ".")) {
        Cell::Number(value) => Some(value),
        _ => None,
    };
    let Some(values) = classes.iter().map(number).collect::<Option<Vec<f64>>>() else { return false };
    let count = values.len();
    let span =
        values.iter().copied().fold(f64::MIN, f64::max) - values.iter().copied().fold(f64::MAX, f64::min);
    let has_fractions = values.iter().any(|value| value.fract() != 0.0);
    // Codes are whole, and each has several rows or they run without wide gaps.
    count > 5 && 2 * count > rows
        || count > 10 && has_fractions
        || count > 30 && span > 2.0 * count as f64 && 10 * count > rows
}

/// Gives the cells of a column of categories the spelling that any other format would: empty for a blank,
/// and `True` or `False` for booleans.
pub(super) fn tidy_categories(cells: &mut [String], missing_codes: &[String]) {
    for cell in cells.iter_mut() {
        let is_code = missing_codes.iter().any(|code| code.trim() == cell.trim());
        let level = if is_code { "" } else { class_of(cell.trim()) };
        if level.len() < cell.len() {
            *cell = level.into();
        }
    }
    let is_truth = |cell: &String| ["", "true", "false"].iter().any(|word| cell.eq_ignore_ascii_case(word));
    if cells.iter().all(is_truth) {
        for cell in cells {
            *cell = boolean(cell).map_or("", |truth| if truth { "True" } else { "False" }).into();
        }
    }
}
