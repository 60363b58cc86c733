//! The results of scoring, as plain data.

use super::topics::Topics;
use crate::Value;
use crate::note::{Note, Spelling};
use crate::numeric::stats::mean;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// One measure's result for one map.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Score {
    /// `None` if the measure is undefined here.
    pub value: Option<f64>,
    /// The value on the scale where 1 is best, if the measure has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quality: Option<f64>,
    /// The 95% interval of a value estimated from a sample.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub interval: Option<[f64; 2]>,
    /// Why there is no value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// One measure's scores over the repeats of a method.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeanScore {
    /// The mean of the values.
    pub value: f64,
    /// The mean of the qualities, if the measure has them.
    pub quality: Option<f64>,
    /// The least and the greatest value, over the repeats and their intervals.
    pub range: [f64; 2],
    /// How many repeats have a value.
    pub repeats: usize,
    /// Whether any value is an estimate from a sample.
    pub estimated: bool,
}

impl MeanScore {
    /// Averages the repeats that have a value; `None` if none has.
    pub fn over<'a>(repeats: impl IntoIterator<Item = &'a Score>) -> Option<Self> {
        let scores = Vec::from_iter(repeats);
        let values: Vec<f64> = scores.iter().filter_map(|score| score.value).collect();
        let qualities: Vec<f64> = scores.iter().filter_map(|score| score.quality).collect();
        let ends =
            || scores.iter().filter_map(|score| score.interval).flatten().chain(values.iter().copied());
        Some(Self {
            value: mean(&values)?,
            quality: mean(&qualities),
            range: [ends().reduce(f64::min)?, ends().reduce(f64::max)?],
            repeats: values.len(),
            estimated: scores.iter().any(|score| score.interval.is_some()),
        })
    }
}

/// The scores of one or more maps of the same data.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Scores {
    /// The neighbourhood size.
    pub k: usize,
    /// What a map that knows nothing of the data would score, for the measures where that is known.
    pub chance: BTreeMap<String, f64>,
    /// The maps, in the order given.
    pub maps: Vec<MapScores>,
    #[doc(hidden)]
    #[serde(skip)]
    pub leads: Vec<Lead>,
}

impl Scores {
    /// What the notes of the maps are about.
    #[doc(hidden)]
    pub fn topics(&self, spelling: Spelling) -> Topics {
        Topics::new(self.maps.iter().flat_map(|map| &map.typed_notes), spelling)
    }
}

/// The scores of one map.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MapScores {
    /// The name that the map was given.
    pub name: String,
    /// The map's number of columns.
    pub dims: usize,
    /// By measure spec.
    pub scores: BTreeMap<String, Score>,
    /// Curves and tables, by id; each is a table of equally long lists.
    pub curves: BTreeMap<String, Value>,
    /// Every approximation, and whatever changes how to read the scores.
    pub notes: Vec<String>,
    #[doc(hidden)]
    #[serde(skip)]
    pub typed_notes: Vec<Note>,
    /// The time of each measure and of the shared pass.
    #[serde(skip)]
    pub seconds: BTreeMap<String, f64>,
    /// Each scored row's own results, if they were asked for.
    #[serde(skip)]
    pub rows: Vec<RowScores>,
    #[serde(skip)]
    pub(crate) group_means: GroupMeans,
    /// The typed form of each [`Score::reason`], by measure spec.
    #[serde(skip)]
    pub(crate) reasons: BTreeMap<String, Note>,
}

/// By measure spec, the mean term in each of some disjoint groups of rows. The tie test pairs them.
pub(crate) type GroupMeans = BTreeMap<String, Vec<f32>>;

/// The best map by one measure, and those that are tied with it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Lead {
    /// The dimension of the maps that were compared; `None` if they were of any.
    pub dims: Option<usize>,
    /// The measure's spec.
    pub measure: String,
    /// The name of the best.
    pub best: String,
    /// The others for which a 95% interval of the difference holds 0.
    pub tied: Vec<String>,
    /// Whether the interval of a difference is paired over the rows. If not, it covers only sampling and repeats.
    pub paired: bool,
}

/// Where a map lies about one row.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RowScores {
    /// The row's index in the data.
    pub row: usize,
    /// The row's term in each measure, in the order asked for; `None` where it has none.
    pub terms: Vec<Option<f64>>,
    /// Those of the row's k nearest in the map that are not so in the data, nearest first.
    pub false_neighbors: Vec<usize>,
    /// Those of the row's k nearest in the data that are not so in the map, nearest first.
    pub missing_neighbors: Vec<usize>,
}
