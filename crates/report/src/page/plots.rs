//! The sections of plots about one data set, with how to read each.

use super::widgets::{map_title, responsive, view_picker};
use crate::charts::{PANEL_WIDTH, curves, diagnostics, spectrum};
use crate::draw::MethodStyles;
use crate::summary::DatasetSummary;
use crate::words::{measure_title, sentence, with_commas};
use dimloss::MeasureSpec;
use dimloss::diagnosis::MapDiagnosis;
use maud::{Markup, html};
use serde_json::json;

pub(super) fn curves(summary: &DatasetSummary, styles: &MethodStyles) -> Markup {
    let view = |measure: &MeasureSpec| {
        let title = measure_title(measure.as_str());
        let chart = responsive(&format!("{title} against dimension"), |width| {
            curves::quality(summary, measure, styles, width)
        })?;
        let markup = html! {
            p.aside { code { (measure) } ": " (sentence(measure.info().meaning)) }
            div data-readout=(json!(curves::readout(summary, measure))) { (chart) }
        };
        Some((title, markup))
    };
    let views: Vec<(String, Markup)> = summary.measures.iter().filter_map(view).collect();
    html! {
        @if views.is_empty() { p { "Nothing was scored." } } @else {
            p {
                "Each line is a method. Where it rises above the loss budget, its map is good enough. "
                "Point at the chart to read its values, or at a name to pick out its line."
            }
            (view_picker("measure", "Measure", &views))
        }
        @if let Some(signal) = summary.result.and_then(|result| result.signal.as_ref()) {
            h3 { "How many stand above noise?" }
            p { "Keeping the nearest neighbours means keeping the noise that orders them. For most other uses, the axes above the floor are enough." }
            (responsive("The spectrum and its noise floor", |width| spectrum::spectrum(signal, width)).unwrap_or_default())
        }
    }
}

pub(super) fn map_details(summary: &DatasetSummary, styles: &MethodStyles) -> Markup {
    let maps = summary.maps();
    let view = |&map: &&MapDiagnosis| {
        let others: Vec<_> =
            maps.iter().copied().filter(|other| other.dims == map.dims && other.name != map.name).collect();
        let panels = [
            (
                "At what scale can it be trusted?",
                "The left is each row's closest neighbours, and the right is the overall layout. 1 is perfect, and 0 is chance.",
                Some(diagnostics::r_nx(summary, &[map], &others, styles, PANEL_WIDTH)),
            ),
            (
                "Which way does it err?",
                "The co-ranking matrix. Each row ranks the others by nearness, 1 being the nearest. A perfect map fills only the diagonal.",
                Some(diagnostics::coranking(summary, map)),
            ),
            (
                "Do its distances mean anything?",
                "The Shepard diagram, of pairs of rows. The thinner the cloud, the more a distance in the map tells of the true one.",
                Some(diagnostics::shepard(summary, map)),
            ),
            (
                "Which classes suffer?",
                "A class with a short bar is drawn less faithfully than the others.",
                diagnostics::classes(summary, map, styles),
            ),
        ];
        let markup = html! {
            div.panels { @for (question, how_to_read, drawing) in panels { @if let Some(drawing) = drawing {
                figure { figcaption { h3 { (question) } p.aside { (how_to_read) } } (drawing.svg(question, 2.0)) }
            } } }
        };
        (map_title(map), markup)
    };
    let examined = summary.details.diagnosis.sorted.unwrap_or(summary.details.diagnosis.examined);
    html! {
        @if maps.is_empty() { p { "This data set has no map to show." } } @else {
            (view_picker("detail", "Map", &maps.iter().map(view).collect::<Vec<_>>()))
            @if examined < summary.rows {
                p.aside { "The ranks are those of a seeded sample of " (with_commas(examined)) " rows, each ranked against all " (with_commas(summary.rows)) "." }
            }
        }
    }
}
