//! What identifies the rows of a table, and how another file's rows are joined to them.

use crate::error::{Result, fail, listed};
use crate::grid::Annotation;
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};

/// What identifies the rows of a table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rows {
    pub count: usize,
    pub id: Option<Annotation>,
    pub label: Option<Annotation>,
    /// Whether the id is only an index with no name, as pandas and R write one.
    pub(crate) unnamed_id: bool,
    /// Other columns of text without repeats, by which a map may be joined.
    pub(crate) keys: Vec<Annotation>,
    /// The file's rows that were dropped for their missing cells: each one's place, and its id.
    pub dropped: Vec<(usize, Option<String>)>,
}

impl Rows {
    /// Each row's id, or else its number in the file, from 1.
    pub fn names(&self) -> Result<Vec<String>> {
        let numbers = self.join_by_order(self.count + self.dropped.len())?;
        let numbered = || numbers.iter().map(|number| (number + 1).to_string()).collect();
        Ok(self.id.as_ref().map_or_else(numbered, |id| id.cells.clone()))
    }

    /// A row as a message calls it: by its number among the file's rows, and by its id if it has one.
    pub fn describe(&self, row: usize) -> String {
        let number =
            self.dropped.iter().fold(row, |place, dropped| place + usize::from(dropped.0 <= place)) + 1;
        let id = self.id.as_ref().map(|id| format!(" ({})", listed([&id.cells[row]])));
        format!("row {number}{}", id.unwrap_or_default())
    }

    /// For each row, its place among `count` others that carry no ids.
    pub(crate) fn join_by_order(&self, count: usize) -> Result<Vec<usize>> {
        if count != self.count && count != self.count + self.dropped.len() {
            fail!("it has {count} rows, and the data has {}", self.count);
        }
        Ok((0..count)
            .filter(|row| {
                count == self.count || self.dropped.binary_search_by_key(row, |dropped| dropped.0).is_err()
            })
            .collect())
    }

    /// For each row, the place of its id among `theirs`, which must hold no others.
    pub(crate) fn join_by_id(&self, ours: &[String], theirs: &[String]) -> Result<Vec<usize>> {
        let [ours, theirs] =
            [ours, theirs].map(|ids| ids.iter().map(|id| without_point_zero(id)).collect::<Vec<_>>());
        if ours == theirs {
            return Ok((0..ours.len()).collect());
        }
        let places: HashMap<&str, usize> = theirs.iter().copied().zip(0..).collect();
        let absent: Vec<_> = ours.iter().filter(|&id| !places.contains_key(id)).collect();
        if !absent.is_empty() {
            fail!(
                "it lacks these ids of the data: {}. Its own start with {}",
                listed(absent),
                listed(theirs.iter().take(3))
            );
        }
        for (ids, whose) in [(&ours, "the data"), (&theirs, "it")] {
            let mut seen = HashSet::new();
            if let Some(twice) = ids.iter().find(|&id| !seen.insert(id)) {
                fail!("{whose} has the id {} twice, so rows cannot be joined by id", listed([twice]));
            }
        }
        let dropped = self.dropped.iter().flat_map(|dropped| &dropped.1).map(|id| without_point_zero(id));
        let known: HashSet<&str> = ours.iter().copied().chain(dropped).collect();
        let extra: Vec<_> = theirs.iter().filter(|&id| !known.contains(id)).collect();
        if !extra.is_empty() {
            fail!("it has ids that the data lacks: {}", listed(extra));
        }
        Ok(ours.iter().map(|id| places[id]).collect())
    }
}

/// `7` for `7.0`: a column of whole numbers often passes through floating point.
pub(crate) fn without_point_zero(text: &str) -> &str {
    text.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok()).unwrap_or(text)
}
