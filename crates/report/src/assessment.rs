//! The input of a report on maps that were only scored.

use dimloss::{Metric, Scale, Scores};
use serde_json::{Map, Value};

/// The scores of given maps, and the data that they were scored against.
pub struct Assessment<'a> {
    pub data: &'a dimloss::Dataset,
    pub scale: Scale,
    pub metric: Metric,
    /// Notes on how the data was read.
    pub notes: &'a [String],
    /// The specs of the measures, in order.
    pub measures: &'a [dimloss::MeasureSpec],
    pub scores: &'a Scores,
    /// The options, under the names that a study's settings give them.
    pub settings: Map<String, Value>,
}
