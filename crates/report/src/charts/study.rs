//! Charts that set a study's data sets side by side.

use super::widths::PANEL_WIDTH;
use crate::draw::{Bar, Colour, Drawing, TableCell, bars, cell_table};
use crate::summary::DatasetSummary;
use crate::words::{counted, listed, measure_title, number, title};
use dimloss::MeanScore;
use dimloss::study::{DatasetResult, Results};
use std::collections::BTreeSet;

pub(super) const NEUTRAL_COLOUR: Colour = Colour(0x8795a8);

/// Each data set's intrinsic dimension, with the dimensions at which its losses are read.
pub(crate) fn intrinsic_dimensions(results: &Results, width: f64) -> Drawing {
    let bar = |dataset: &DatasetResult| {
        let estimate = dataset.intrinsic_dimension.map_or("unknown".into(), |dims| dims.to_string());
        let keys = listed(BTreeSet::from(dataset.key_dims).iter().map(ToString::to_string));
        let text = format!("{estimate} of {} ({keys})", dataset.features);
        Bar::new(&title(&dataset.name), dataset.intrinsic_dimension.unwrap_or(0) as f64, text, NEUTRAL_COLOUR)
    };
    let method = if results.settings.paper {
        "the mean of a likelihood estimate and a count of large eigenvalues, as in Gracia et al. (2014)"
    } else {
        "the likelihood estimate of Levina & Bickel (2004)"
    };
    bars(width, &Vec::from_iter(results.datasets.iter().map(bar)), 1.0).with_note(&format!(
        "The intrinsic dimension, out of the number of features: {method}. In brackets, the dimensions at which losses are compared."
    ))
}

/// Every method's score on every data set, by the deciding measure in the lowest dimension.
pub(crate) fn lowest_scores(results: &Results, summaries: &[DatasetSummary]) -> Drawing {
    let by = results.settings.by.as_str();
    let score = |method: &str, summary: &DatasetSummary| {
        summary.entry(method, summary.result?.verdict.dims)?.mean_score(by)
    };
    let quality = |score: &MeanScore| score.quality.unwrap_or(0.0);
    let total = |method: &str| {
        summaries
            .iter()
            .filter_map(|summary| score(method, summary))
            .map(|score| quality(&score))
            .sum::<f64>()
    };
    let mut methods: Vec<&str> = results.settings.methods.iter().map(String::as_str).collect();
    methods.sort_by(|a, b| total(b).total_cmp(&total(a)));
    let names: Vec<String> = summaries.iter().map(|summary| title(summary.name)).collect();
    let mut table = cell_table(&methods, &Vec::from_iter(names.iter().map(String::as_str)), |row, column| {
        let score = score(methods[row], &summaries[column]);
        let text = score
            .as_ref()
            .map_or("–".into(), |score| number(score.value, if score.value.abs() < 10.0 { 2 } else { 0 }));
        Some(TableCell { text, strength: score.as_ref().map_or(0.0, quality).max(0.0).powi(2) })
    });
    let dims = match Vec::from_iter(BTreeSet::from_iter(
        results.datasets.iter().map(|dataset| dataset.verdict.dims),
    ))[..]
    {
        [only] => counted(only, "dimension"),
        _ => "each data set's lowest dimension".into(),
    };
    table.width = table.width.max(PANEL_WIDTH);
    table.with_note(&format!(
        "The score by {} in {dims}. Darker is better; a dash means no map.",
        measure_title(by)
    ))
}
