//! The HTML page. The verdict and the study are plain HTML. The rest is compressed, as one payload for
//! each data set. The script decodes the payload of the data set that the reader picks, and puts its HTML
//! into the elements that have a `data-slot` attribute.

pub(crate) mod frontier;
mod head;
mod methods_paragraph;
mod packing;
mod plots;
mod provenance;
mod score_table;
mod script;
mod study;
mod verdict;
mod viewer;
mod widgets;

use crate::content::Content;
use crate::summary::DatasetSummary;
use crate::words::{counted, xml_safe};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde::Serialize;
use std::collections::BTreeMap;

/// One data set's HTML for each `data-slot` element, and its maps' points, packed.
fn payload(content: &Content, summary: &DatasetSummary) -> String {
    #[derive(Serialize)]
    struct Payload<'a> {
        slots: BTreeMap<&'static str, String>,
        viewer: viewer::ViewerData<'a>,
    }
    let (styles, viewer) = (&content.styles, viewer::Viewer::of(summary));
    let slots = [
        ("curves", plots::curves(summary, styles)),
        ("scores", score_table::scores(content, summary)),
        ("maps", viewer.markup()),
        ("faults", plots::map_details(summary, styles)),
        ("kept", study::kept_curves(content, summary)),
        ("record", provenance::of_data(summary)),
    ];
    let slots = slots.into_iter().map(|(slot, markup)| (slot, xml_safe(&markup.0))).collect();
    let mut packer = packing::Packer::default();
    let viewer = viewer.data(&mut packer);
    packer.finish(&Payload { slots, viewer })
}

struct Section {
    id: &'static str,
    menu_name: &'static str,
    heading: &'static str,
    body: Markup,
}

/// The sections below the first screen that have anything to show.
fn sections(content: &Content) -> Vec<Section> {
    let slot = |name: &str| html! { div data-slot=(name) {} };
    let has_maps = content.summaries.iter().any(|summary| !summary.maps().is_empty());
    let all = [
        ("datasets", "Data sets", "The data sets", verdict::overview(content)),
        ("curves", "Dimensions", "How many dimensions are enough?", content.results.map(|_| slot("curves"))),
        ("scores", "Scores", "The scores", Some(slot("scores"))),
        ("faults", "One map", "One map in detail", has_maps.then(|| slot("faults"))),
        ("study", "Study", "The study", content.study().map(|results| study::all(content, results))),
        (
            "record",
            "Record",
            "How this was made",
            Some(html! { (slot("record")) (provenance::of_run(content)) }),
        ),
    ];
    all.into_iter()
        .filter_map(|(id, menu_name, heading, body)| Some(Section { id, menu_name, heading, body: body? }))
        .collect()
}

pub(crate) fn render(content: &Content) -> String {
    let subject = match &content.summaries[..] {
        [only] => only.name.to_owned(),
        summaries => format!("A study of {}", counted(summaries.len(), "data set")),
    };
    let sections = sections(content);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            (head::head(&subject))
            body {
                header {
                    h1 { (subject) }
                    nav aria-label="Sections" {
                        a href="#top" { "Map" }
                        @for section in &sections { a href={ "#" (section.id) } { (section.menu_name) } }
                    }
                    span hidden[content.summaries.len() < 2] {
                        (widgets::select("dataset", "Data set", content.summaries.iter().map(|summary| summary.name)))
                    }
                    button #theme type="button" aria-label="Dark theme" title="Dark theme" { "◐" }
                }
                main aria-busy="true" {
                    noscript { p.warning { "The plots and the maps need JavaScript. Open this file in a browser." } }
                    p #failure .warning role="alert" hidden {}
                    div #top {
                        section #maps aria-label="The maps" data-slot="maps" {}
                        div.side {
                            (viewer::cards())
                            section #verdict { h2 { "The verdict" } (verdict::all(content)) }
                        }
                    }
                    @for Section { id, heading, body, .. } in &sections { section id=(id) { h2 { (heading) } (body) } }
                }
                div #tip role="tooltip" hidden {}
                @for summary in &content.summaries {
                    script.payload type="application/gzip" { (PreEscaped(payload(content, summary))) }
                }
                script type="module" { (PreEscaped(script::script())) }
            }
        }
    };
    xml_safe(&page.0) + "\n"
}
