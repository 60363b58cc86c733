//! Everything that the page and the figures show.

use crate::assessment::Assessment;
use crate::details::Details;
use crate::draw::MethodStyles;
use crate::summary::DatasetSummary;
use dimloss::study::Results;
use serde_json::{Map, Value};

pub(crate) struct Content<'a> {
    pub summaries: Vec<DatasetSummary<'a>>,
    /// The comparison that made the maps. `None` if the user gave the maps, to be scored only.
    pub results: Option<&'a Results>,
    pub settings: Map<String, Value>,
    pub styles: MethodStyles,
}

impl<'a> Content<'a> {
    pub fn of_comparison(results: &'a Results, details: &'a [Details]) -> Self {
        let summaries = results.datasets.iter().zip(details);
        let Ok(Value::Object(settings)) = serde_json::to_value(&results.settings) else {
            unreachable!("settings are a plain struct")
        };
        Self {
            summaries: summaries
                .map(|(dataset, details)| DatasetSummary::of_dataset(results, dataset, details))
                .collect(),
            results: Some(results),
            settings,
            styles: MethodStyles::new(results.settings.methods.iter().map(String::as_str)),
        }
    }

    pub fn of_assessment(assessment: &'a Assessment, details: &'a Details) -> Self {
        Self {
            summaries: vec![DatasetSummary::of_assessment(assessment, details)],
            results: None,
            settings: assessment.settings.clone(),
            styles: MethodStyles::new(assessment.scores.maps.iter().map(|map| map.name.as_str())),
        }
    }

    /// The results, if they are of several data sets or of the published procedure.
    pub fn study(&self) -> Option<&'a Results> {
        self.results.filter(|results| results.datasets.len() > 1 || results.settings.paper)
    }
}
