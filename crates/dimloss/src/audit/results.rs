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
    /// How well each column of the file that varies can be read off the map, best first.
    #[serde(default)]
    pub features: Vec<Feature>,
    /// For each group that some columns set apart, those that do so most.
    #[serde(default)]
    pub markers: Vec<GroupMarkers>,
    /// How many of the audited rows are [dubious](RowAudit::dubious).
    pub dubious: usize,
    /// How the audit was made, and what limits it.
    pub notes: Vec<String>,
    /// How many rows are drawn far out though they are ordinary in the data.
    #[serde(skip)]
    pub(crate) made_up_strays: usize,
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

/// How well a column can be guessed for a row from its neighbours in a map.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Feature {
    /// The column's name.
    pub name: String,
    /// 1 if the guesses are exact, and 0 or less if they are no better than one guess for all rows. For numbers it
    /// is R², and for categories (accuracy − baseline)/(1 − baseline).
    pub r2: f64,
    /// Whether the column is among the data's features.
    pub used: bool,
    /// For categories, the share of the rows that are guessed rightly.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accuracy: Option<f64>,
    /// For categories, the share of the commonest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<f64>,
}

/// What sets one group of the data apart from the other rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GroupMarkers {
    /// The group's place by size, from 1.
    pub group: usize,
    /// Up to five columns, the strongest first.
    pub columns: Vec<Marker>,
}

/// A column in which a group differs from the other rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Marker {
    /// The column's name.
    pub name: String,
    /// In a column of categories, the one that the group has more of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub category: Option<String>,
    /// Cohen's d: the group's mean less the others', over the root of their mean variance. It is held within ±10.
    pub effect: f64,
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
