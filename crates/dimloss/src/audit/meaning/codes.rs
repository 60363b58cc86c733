//! A column of categories as numbers.

use indexmap::IndexSet;

pub(super) struct Codes<'a> {
    pub levels: IndexSet<&'a str>,
    /// Each row's place among the levels, or `None` for a blank.
    pub of: Vec<Option<usize>>,
}

impl<'a> Codes<'a> {
    pub fn new(cells: &'a [String]) -> Self {
        let mut levels = IndexSet::new();
        let cells = cells.iter().map(|cell| Some(cell.trim()).filter(|level| !level.is_empty()));
        let of = cells.map(|level| Some(levels.insert_full(level?).0)).collect();
        Self { levels, of }
    }
}
