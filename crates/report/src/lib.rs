//! Results as one HTML page and as figures. Internal to dimloss: nothing here is stable.
//!
//! `charts` draws each plot once, as SVG, with the parts in `draw`. `page` and `figures` arrange the
//! same drawings. No score is computed here, and no file is read or written.

mod charts;
mod details;
mod draw;
mod export;
mod figures;
mod page;
mod sheet;
pub mod words;

pub use details::Details;
pub use export::{Error, Exporter, Format};
pub use figures::Figure;

use dimloss::study::Results;
use dimloss::{Metric, Scale, Scores};
use draw::Looks;
use serde_json::{Map, Value};
use sheet::Sheet;

/// The scores of given maps, and the data that they were scored against.
pub struct Assessment<'a> {
    pub data: &'a dimloss::Dataset,
    pub scale: Scale,
    pub metric: Metric,
    /// How the data was read.
    pub notes: &'a [String],
    /// The specs of the measures, in order.
    pub measures: &'a [String],
    pub scores: &'a Scores,
    /// The options, under the names that a study's settings give them.
    pub settings: Map<String, Value>,
}

/// Everything that the page and the figures show.
pub struct Report<'a> {
    sheets: Vec<Sheet<'a>>,
    results: Option<&'a Results>,
    settings: Map<String, Value>,
    looks: Looks,
}

impl<'a> Report<'a> {
    /// `details` go with the data sets, in order.
    pub fn of_comparison(results: &'a Results, details: &'a [Details]) -> Self {
        let sheets = results.datasets.iter().zip(details);
        let Ok(Value::Object(settings)) = serde_json::to_value(&results.settings) else {
            unreachable!("settings are a plain struct")
        };
        Self {
            sheets: sheets.map(|(dataset, details)| Sheet::of_dataset(results, dataset, details)).collect(),
            results: Some(results),
            settings,
            looks: Looks::new(results.settings.methods.iter().map(String::as_str)),
        }
    }

    pub fn of_assessment(assessment: &'a Assessment, details: &'a Details) -> Self {
        Self {
            sheets: vec![Sheet::of_assessment(assessment, details)],
            results: None,
            settings: assessment.settings.clone(),
            looks: Looks::new(assessment.scores.maps.iter().map(|map| map.name.as_str())),
        }
    }

    /// One page that needs no other file.
    pub fn html(&self) -> String {
        page::render(self)
    }

    pub fn figures(&self) -> Vec<Figure> {
        figures::all(self)
    }

    /// The results, if they are of several data sets or of the published procedure.
    fn study(&self) -> Option<&'a Results> {
        self.results.filter(|results| results.datasets.len() > 1 || results.settings.paper)
    }
}
