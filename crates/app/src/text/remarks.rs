//! The cells' notes and reasons, each said once.

use super::parts::first_few;
use dimloss::study::{Cell, Outcome};
use indexmap::{IndexMap, IndexSet};

/// Why a cell has no map.
pub(crate) fn skipped(cell: &Cell) -> Option<&str> {
    if let Outcome::Skipped { skipped, .. } = &cell.outcome { Some(skipped) } else { None }
}

/// One line for each method of which every cell was skipped, with its first reason.
pub(crate) fn failures(cells: &[Cell]) -> Vec<String> {
    let mut reasons = IndexMap::<&str, Option<&str>>::new();
    for cell in cells {
        let first = reasons.entry(&cell.method).or_insert(skipped(cell));
        *first = first.filter(|_| skipped(cell).is_some());
    }
    reasons
        .into_iter()
        .filter_map(|(method, reason)| Some(format!("{method} made no map: {}", reason?)))
        .collect()
}

fn remarks(cell: &Cell) -> Vec<String> {
    let Some(scored) = cell.scored() else {
        return Vec::from_iter(skipped(cell).map(|reason| format!("skipped: {reason}")));
    };
    let undefined =
        scored.scores.iter().filter_map(|(id, score)| Some(format!("no {id}: {}", score.reason.as_ref()?)));
    scored.notes.iter().cloned().chain(undefined).collect()
}

/// Remarks that differ only in their figures, shown by the first of them.
struct Group<'a> {
    remark: String,
    first: &'a Cell,
    other_methods: IndexSet<String>,
}

/// One line for each kind of remark on `cells`, with the methods that it concerns.
pub(crate) fn of_cells(cells: &[Cell]) -> Vec<String> {
    let mut groups = IndexMap::<String, Group>::new();
    for cell in cells {
        for remark in remarks(cell) {
            let key = remark.replace(|letter: char| letter.is_ascii_digit(), "");
            let group =
                groups.entry(key).or_insert(Group { remark, first: cell, other_methods: IndexSet::new() });
            if cell.method != group.first.method {
                group.other_methods.insert(cell.method.clone());
            }
        }
    }
    let line = |Group { remark, first, other_methods }| {
        let others = Vec::from_iter(other_methods);
        let others =
            if others.is_empty() { String::new() } else { format!(" (likewise {})", first_few(&others)) };
        format!("{} in {}-D: {remark}{others}", first.method, first.dims)
    };
    groups.into_values().map(line).collect()
}
