//! What identifies the rows of a table, and how another file's rows are joined to them.

use super::ids::{Matches, find_ids, loose, without_point_zero};
use crate::error::{Result, fail, listed};
use crate::grid::Annotation;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;

/// What identifies the rows of a table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rows {
    pub count: usize,
    pub id: Option<Annotation>,
    pub label: Option<Annotation>,
    /// Whether the id is only an index with no name, as pandas and R write one.
    pub(crate) unnamed_id: bool,
    /// Whether they have pandas' default index, which a map that was sorted or filtered still bears.
    #[serde(skip)]
    pub(crate) has_default_index: bool,
    /// Other columns of text without repeats, by which a map may be joined.
    pub(crate) keys: Vec<Annotation>,
    /// The file's rows that were left out, for their missing cells or because a map lacks them:
    /// each one's place, and its id.
    pub dropped: Vec<(usize, Option<String>)>,
}

impl Rows {
    /// Each row's id, or else its number in the file, from 1.
    pub fn names(&self) -> Result<Vec<String>> {
        let numbers = self.join_by_order(self.count + self.dropped.len())?;
        let numbered = || numbers.iter().map(|number| (number + 1).to_string()).collect();
        Ok(self.id.as_ref().map_or_else(numbered, |id| id.cells.clone()))
    }

    /// Each row's place in the file, from 0.
    pub fn places(&self) -> Vec<usize> {
        self.join_by_order(self.count + self.dropped.len()).unwrap_or_default()
    }

    /// A row as a message calls it: by its number among the file's rows, and by its id if it has one.
    pub fn describe(&self, row: usize) -> String {
        let number =
            self.dropped.iter().fold(row, |place, dropped| place + usize::from(dropped.0 <= place)) + 1;
        let id = self.id.as_ref().map(|id| format!(" ({})", listed([&id.cells[row]])));
        format!("row {number}{}", id.unwrap_or_default())
    }

    /// The rows, with their default index for an id.
    pub(crate) fn with_default_index(&self) -> Result<Self> {
        let places = self.join_by_order(self.count + self.dropped.len())?;
        let id = Annotation { name: "id".into(), cells: places.iter().map(usize::to_string).collect() };
        let dropped = self.dropped.iter().map(|&(place, _)| (place, Some(place.to_string()))).collect();
        Ok(Self { count: self.count, id: Some(id), unnamed_id: true, dropped, ..Self::default() })
    }

    /// Leaves out the rows that are not `kept`, and remembers where they were.
    pub(crate) fn retain(&mut self, kept: impl Fn(usize) -> bool) -> Result<()> {
        let places = self.join_by_order(self.count + self.dropped.len())?;
        let id = |row: usize| self.id.as_ref().map(|id| id.cells[row].clone());
        let gone: Vec<_> =
            (0..self.count).filter(|&row| !kept(row)).map(|row| (places[row], id(row))).collect();
        self.count -= gone.len();
        self.dropped.extend(gone);
        self.dropped.sort();
        for column in self.id.iter_mut().chain(&mut self.label).chain(&mut self.keys) {
            let mut rows = 0..;
            column.cells.retain(|_| rows.next().is_some_and(&kept));
        }
        Ok(())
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

    /// For each row, the place of its id among `theirs`. Ids may repeat if both files list them alike.
    pub(crate) fn find(&self, ours: &[String], theirs: &[String]) -> Result<Matches> {
        let is_same = |(id, &place): (&String, &usize)| {
            without_point_zero(id.trim()) == without_point_zero(theirs[place].trim())
        };
        let by_order = self.join_by_order(theirs.len()).ok();
        match by_order.filter(|order| ours.iter().zip(order).all(is_same)) {
            Some(order) if !is_shuffle(ours, theirs, &order) => {
                Ok(Matches { places: order.into_iter().map(Some).collect(), note: None })
            }
            _ => find_ids(ours, theirs),
        }
    }

    /// The ids among `theirs` that are neither matched nor those of rows that were left out.
    pub(crate) fn unknown<'a>(&self, theirs: &'a [String], matches: &Matches) -> Vec<&'a String> {
        let mut is_matched = vec![false; theirs.len()];
        matches.places.iter().flatten().for_each(|&place| is_matched[place] = true);
        let dropped: HashSet<String> =
            self.dropped.iter().flat_map(|dropped| &dropped.1).map(|id| loose(id)).collect();
        let others = theirs
            .iter()
            .zip(is_matched)
            .filter(|(id, is_matched)| !is_matched && !dropped.contains(&loose(id)));
        others.map(|(id, _)| id).collect()
    }
}

/// Whether ids that agree in this `order` but for a `.0` are each spelt exactly somewhere else.
fn is_shuffle(ours: &[String], theirs: &[String], order: &[usize]) -> bool {
    ours.iter()
        .zip(order)
        .find(|&(id, &place)| *id != theirs[place])
        .is_some_and(|(id, _)| theirs.contains(id))
}

/// Each row's place in the other file, which must have them all.
pub(crate) fn all_found(ours: &[String], theirs: &[String], matches: &Matches) -> Result<Vec<usize>> {
    let absent: Vec<&String> =
        ours.iter().zip(&matches.places).filter(|(_, place)| place.is_none()).map(|(id, _)| id).collect();
    if !absent.is_empty() {
        fail!(
            "it lacks these ids of the data: {}. Its own start with {}",
            listed(absent),
            listed(theirs.iter().take(3))
        );
    }
    Ok(matches.places.iter().flatten().copied().collect())
}
