//! What an audit returns.

use super::finding::Finding;
use serde::{Deserialize, Serialize};

/// The audits of some maps of one data set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Audit {
    /// How many of a row's neighbours decide whether it is dubious.
    pub k: usize,
    /// One audit for each map, in the order given.
    pub maps: Vec<MapAudit>,
}

/// What one map shows, and how much of that is in the data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MapAudit {
    /// The map's name.
    pub name: String,
    /// The islands that a reader sees, largest first. There is at least one.
    pub islands: Vec<Island>,
    /// How many groups with clear gaps between them the data has, those that the map hides included.
    pub groups: usize,
    /// The two counts, in a sentence.
    pub summary: String,
    /// What would mislead a reader, or could not be decided, the gravest first.
    pub findings: Vec<Finding>,
    /// Sentences on what the map shows and the data bears out.
    pub confirmed: Vec<String>,
    /// How many of the audited rows are [dubious](RowAudit::dubious).
    pub dubious: usize,
    /// How the audit was made, and what limits it.
    pub notes: Vec<String>,
    /// One entry for each row of the data. These are not serialised.
    #[serde(skip)]
    pub rows: Vec<RowAudit>,
}

/// Rows that a map draws together, with a visible gap around them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Island {
    /// The island's place by size, from 1.
    pub id: usize,
    /// How many rows it has.
    pub rows: usize,
    /// The group that has the most of its rows. Groups are numbered by size, from 1.
    pub group: usize,
    /// The class of more than half its labelled rows, if there is one.
    pub label: Option<String>,
    /// The median of its rows in the map.
    pub centre: Vec<f64>,
}

/// What an audit says of one row.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RowAudit {
    /// The [id](Island::id) of the island that it is drawn in or beside.
    pub island: usize,
    /// The row's group in the data, from 1. A row outside the sample has its island's group, or none if the
    /// island mixes groups.
    pub group: Option<usize>,
    /// Whether its neighbours are kept worse than nearly all rows' are in a map of structureless data. `None`
    /// for a row outside the sample.
    pub dubious: Option<bool>,
}
