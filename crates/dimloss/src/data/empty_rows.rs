//! Rows between which a dissimilarity is not defined, so that a rule decides it.

use crate::note;
use crate::note::Note;
use crate::note::first_few;
use crate::space::presence::Presence;
use crate::space::{Geometry, Space};

/// Pairs that share no column are sought from this many rows: those with the fewest cells.
const SPARSEST_ROWS: usize = 256;

/// Names the rows that are empty, and a pair that shares no column. `name_row` says what the user calls a row.
pub(crate) fn undefined_distances(space: &Space, name_row: &dyn Fn(usize) -> String) -> Vec<Note> {
    let (is_present, lack): (fn(f64) -> bool, _) = match space.geometry() {
        Geometry::BrayCurtis | Geometry::Jaccard => (|cell| cell != 0.0, "only zeros"),
        Geometry::Gower => (|cell| !cell.is_nan(), "only missing cells"),
        Geometry::Euclidean | Geometry::Manhattan | Geometry::Precomputed => return Vec::new(),
    };
    let values = space.values();
    let presence = Presence::new((0..space.len()).map(|row| values.row(row)), values.columns(), is_present);
    let (empty, others): (Vec<_>, Vec<_>) = (0..space.len()).partition(|&row| presence.count(row) == 0);
    let mut notes = Vec::new();
    if !empty.is_empty() {
        let names: Vec<String> = empty.iter().map(|&row| name_row(row)).collect();
        let names = first_few(&names.iter().map(String::as_str).collect::<Vec<_>>());
        let (has, them) = if empty.len() == 1 { ("has", "it") } else { ("have", "them") };
        notes.push(note!(
            "{names} {has} {lack}; an empty row is put at the greatest distance, 1, from every row that is not \
             empty, which can distort a map, so consider removing {them}"
        ));
    }
    if space.geometry() == Geometry::Gower {
        notes.extend(disjoint_pair(&presence, others).map(|[first, second]| {
            note!(
                "{} and {} have no column in which both have a value; every such pair is put at the greatest \
                 distance, 1",
                name_row(first),
                name_row(second)
            )
        }));
    }
    notes
}

fn disjoint_pair(presence: &Presence, mut rows: Vec<usize>) -> Option<[usize; 2]> {
    rows.sort_by_cached_key(|&row| presence.count(row));
    rows.iter().take(SPARSEST_ROWS).find_map(|&row| {
        let &other = rows.iter().find(|&&other| presence.shared(row, other) == 0)?;
        Some([row.min(other), row.max(other)])
    })
}
