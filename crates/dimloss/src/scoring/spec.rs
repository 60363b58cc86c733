//! The settings of a plan, in the form that is stored and sent to workers.

use crate::exec::executor::AsText;
use crate::{MeasureSpec, Metric};
use serde::{Deserialize, Serialize};

/// A [`Scoring`](crate::Scoring) with every default resolved. With the data and the seed, it determines
/// a [`Plan`](super::plan::Plan).
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct PlanSpec {
    pub measures: Vec<AsText<MeasureSpec>>,
    pub k: usize,
    /// Whether k is under its default only because the table is tiny.
    pub shrunk_k: bool,
    /// How many rows are scored.
    pub sample_size: usize,
    /// The share of the rows that is held out.
    pub holdout: Option<f64>,
    pub map_metric: Metric,
    /// Whether an estimate is refused where the exact value needs too much memory.
    pub exact: bool,
    /// The proven accuracy of the patch measures that iterate.
    pub patch_tolerance: f64,
    /// Whether many maps will be scored one after another, so that the data's ranks are worth caching.
    pub repeated: bool,
}
