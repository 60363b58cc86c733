//! The sections of plots about one data set, with how to read each.

use super::parts::{fitted, switch};
use crate::charts::{PANEL, curves, diagnostics};
use crate::draw::Looks;
use crate::sheet::Sheet;
use crate::words::{grouped, sentence, titled};
use dimloss::MeasureSpec;
use dimloss::diagnosis::MapDiagnosis;
use maud::{Markup, html};

pub(super) fn curves(sheet: &Sheet, looks: &Looks) -> Markup {
    let view = |measure: &MeasureSpec| {
        let title = titled(measure.as_str());
        let chart = fitted(&format!("{title} against dimension"), |width| {
            curves::quality(sheet, measure, looks, width)
        })?;
        Some((
            title,
            html! { p.aside { code { (measure) } ": " (sentence(measure.info().meaning)) } (chart) },
        ))
    };
    let views: Vec<(String, Markup)> = sheet.measures.iter().filter_map(view).collect();
    html! {
        @if views.is_empty() { p { "Nothing was scored." } } @else {
            p {
                "Each line is a method. Where it rises above the loss budget, its map is good enough. "
                "Point at a name, or tap it, to pick out its line."
            }
            (switch("measure", "Measure", &views))
        }
    }
}

pub(super) fn faults(sheet: &Sheet, looks: &Looks) -> Markup {
    let maps = sheet.maps();
    let view = |&map: &&MapDiagnosis| {
        let others: Vec<_> =
            maps.iter().copied().filter(|other| other.dims == map.dims && other.name != map.name).collect();
        let panels = [
            (
                "At what scale can it be trusted?",
                "The left is each row's closest neighbours, and the right is the overall layout. 1 is perfect, and 0 is chance.",
                Some(diagnostics::r_nx(sheet, &[map], &others, looks, PANEL)),
            ),
            (
                "Which way does it err?",
                "The co-ranking matrix. Each row ranks the others by nearness, 1 being the nearest. A perfect map fills only the diagonal.",
                Some(diagnostics::coranking(sheet, map)),
            ),
            (
                "Do its distances mean anything?",
                "The Shepard diagram, of pairs of rows. The thinner the cloud, the more a distance in the map tells of the true one.",
                Some(diagnostics::shepard(sheet, map)),
            ),
            (
                "Which classes suffer?",
                "A class with a short bar is drawn less faithfully than the others.",
                diagnostics::classes(sheet, map, looks),
            ),
        ];
        let markup = html! {
            div.panels { @for (question, reading, drawing) in panels { @if let Some(drawing) = drawing {
                figure { figcaption { h3 { (question) } p.aside { (reading) } } (drawing.svg(question, 2.0)) }
            } } }
        };
        (format!("{} in {}-D", map.name, map.dims), markup)
    };
    let examined = sheet.details.diagnosis.examined;
    html! {
        @if maps.is_empty() { p { "This data set has no map to show." } } @else {
            (switch("map", "Map", &maps.iter().map(view).collect::<Vec<_>>()))
            @if examined < sheet.rows {
                p.aside { "The ranks are those of a seeded sample of " (grouped(examined)) " rows, each ranked against all " (grouped(sheet.rows)) "." }
            }
        }
    }
}
