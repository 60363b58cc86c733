//! One thing that a reader must know before relying on a map or a verdict.

use serde::{Deserialize, Serialize};

/// Something about the data, or about a map of it, that bears on what may be concluded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// What it is about.
    pub kind: FindingKind,
    /// The finding, in words.
    pub text: String,
    /// The [ids](crate::Island::id) of the islands that it is about.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub islands: Vec<usize>,
    /// The rows that it is about, from 0.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rows: Vec<usize>,
    /// The classes that it is about.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub classes: Vec<String>,
}

impl Finding {
    pub(crate) fn new(kind: FindingKind, text: String) -> Self {
        Self { kind, text, islands: Vec::new(), rows: Vec::new(), classes: Vec::new() }
    }
}

/// What a [`Finding`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FindingKind {
    /// So many distances in the data are tied that another order of the rows could change the verdict.
    Ties,
    /// Islands of the map are one group in the data.
    FalseGap,
    /// The map runs together groups or classes that are apart in the data.
    HiddenGap,
    /// The islands' widths do not follow their spreads in the data.
    Size,
    /// The distances between islands are not in the order that they have in the data.
    Distance,
    /// Rows are drawn far out and are ordinary in the data, or the reverse.
    Outlier,
    /// The data thins between islands, but has no clear gap there.
    Touching,
    /// There are too few rows to tell a gap from chance.
    TooFewRows,
    /// The data cannot be told from noise.
    NoStructure,
    /// Only the whole width of the data, or nearly, keeps the neighbours.
    NoReduction,
}
