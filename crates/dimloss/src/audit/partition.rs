//! Rows divided into parts: islands, groups or classes.

use std::cmp::Reverse;

/// Parts that share no row. Some rows may be in none.
pub(super) struct Partition {
    /// Each part's rows.
    pub parts: Vec<Vec<usize>>,
    /// Each row's part.
    pub of: Vec<Option<usize>>,
}

impl Partition {
    /// The given `parts` of this many `rows`.
    pub fn new(rows: usize, parts: Vec<Vec<usize>>) -> Self {
        let mut of = vec![None; rows];
        for (part, members) in parts.iter().enumerate() {
            members.iter().for_each(|&row| of[row] = Some(part));
        }
        Self { parts, of }
    }

    /// The parts that each row's key gives, in order of their keys. A key that no row has is an empty part.
    pub fn by_key(keys: impl IntoIterator<Item = Option<usize>>) -> Self {
        let (of, mut parts) = (Vec::from_iter(keys), Vec::new());
        for (row, key) in of.iter().enumerate().filter_map(|(row, &key)| Some((row, key?))) {
            parts.resize(parts.len().max(key + 1), Vec::new());
            parts[key].push(row);
        }
        Self { parts, of }
    }

    /// The parts that have rows, by falling `size`.
    pub fn largest_first(self, size: impl Fn(usize, &[usize]) -> usize) -> Self {
        let mut parts: Vec<_> =
            self.parts.into_iter().enumerate().filter(|part| !part.1.is_empty()).collect();
        parts.sort_by_cached_key(|(part, rows)| (Reverse(size(*part, rows)), rows.iter().min().copied()));
        Self::new(self.of.len(), parts.into_iter().map(|part| part.1).collect())
    }

    pub fn len(&self) -> usize {
        self.parts.len()
    }
}

/// The commonest of some keys.
#[derive(Clone, Copy)]
pub(super) struct Plurality {
    pub key: usize,
    /// The share of all the keys that equal it.
    pub share: f64,
}

impl Plurality {
    pub fn of(keys: impl Iterator<Item = usize>) -> Option<Self> {
        let mut keys: Vec<usize> = keys.collect();
        keys.sort_unstable();
        let longest = keys.chunk_by(|a, b| a == b).min_by_key(|run| Reverse(run.len()))?;
        Some(Self { key: longest[0], share: longest.len() as f64 / keys.len() as f64 })
    }
}

/// At most `most` of the `rows`, evenly spaced.
pub(super) fn thinned(rows: &[usize], most: usize) -> Vec<usize> {
    let count = rows.len().min(most);
    (0..count).map(|at| rows[at * rows.len() / count]).collect()
}
