//! The HTML page. The verdict and the study are plain HTML. The rest is compressed, as one payload for
//! each data set. The script decodes the payload of the data set that the reader picks, and puts its HTML
//! into the elements that have a `data-slot` attribute.

mod gallery;
mod methods_paragraph;
mod plots;
mod provenance;
mod score_table;
mod study;
mod verdict;
mod widgets;

use crate::content::Content;
use crate::summary::DatasetSummary;
use crate::words::{counted, xml_safe};
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compression, write::GzEncoder};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde::Serialize;
use std::collections::BTreeMap;
use std::io::Write;

/// Makes the browser refuse to load anything from outside the page.
const CONTENT_SECURITY_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";
const STYLESHEET: &str = include_str!("../../assets/page.css");
/// The page's JavaScript modules, each after those that it imports.
const SCRIPTS: [&str; 5] = [
    include_str!("../../assets/payload.js"),
    include_str!("../../assets/controls.js"),
    include_str!("../../assets/scatter.js"),
    include_str!("../../assets/gallery.js"),
    include_str!("../../assets/main.js"),
];

/// The JavaScript modules joined into one, since a page in one file has nowhere to import them from.
fn script() -> String {
    let lines = SCRIPTS.iter().flat_map(|module| module.split_inclusive('\n'));
    lines.filter(|line| !line.starts_with("import ")).collect()
}

/// One data set's HTML for each `data-slot` element, and its maps' points, as gzipped JSON in base 64.
fn payload(content: &Content, summary: &DatasetSummary) -> String {
    #[derive(Serialize)]
    struct Payload<'a> {
        slots: BTreeMap<&'static str, String>,
        gallery: gallery::GalleryData<'a>,
    }
    let styles = &content.styles;
    let slots = [
        ("curves", plots::curves(summary, styles)),
        ("scores", score_table::scores(summary, styles)),
        ("maps", gallery::maps(summary)),
        ("faults", plots::map_details(summary, styles)),
        ("kept", study::kept_curves(content, summary)),
        ("record", provenance::of_data(summary)),
    ];
    let slots = slots.into_iter().map(|(slot, markup)| (slot, xml_safe(&markup.0))).collect();
    let json = serde_json::to_vec(&Payload { slots, gallery: gallery::GalleryData::of(summary) })
        .expect("its keys are text");
    let mut gzip = GzEncoder::new(Vec::new(), Compression::new(4));
    BASE64_STANDARD.encode(gzip.write_all(&json).and_then(|()| gzip.finish()).expect("it writes to memory"))
}

struct Section {
    id: &'static str,
    menu_name: &'static str,
    heading: &'static str,
    body: Markup,
}

/// The sections that have anything to show.
fn sections(content: &Content) -> Vec<Section> {
    let slot = |name: &str| html! { div data-slot=(name) {} };
    let has_maps = content.summaries.iter().any(|summary| !summary.maps().is_empty());
    let all = [
        ("verdict", "Verdict", "The verdict", Some(verdict::all(content))),
        ("curves", "Dimensions", "How many dimensions are enough?", content.results.map(|_| slot("curves"))),
        ("scores", "Scores", "The scores", Some(slot("scores"))),
        ("maps", "Maps", "Where do the maps lie?", has_maps.then(|| slot("maps"))),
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
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(CONTENT_SECURITY_POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { (subject) " · dimloss" }
                style { (PreEscaped(STYLESHEET)) }
            }
            body {
                header { p.aside { "What dimensionality reduction loses" } h1 { (subject) } }
                nav {
                    div { @for section in &sections { a href={ "#" (section.id) } { (section.menu_name) } } }
                    @if content.summaries.len() > 1 {
                        (widgets::select("dataset", "Data set", content.summaries.iter().map(|summary| summary.name)))
                    }
                }
                main aria-busy="true" {
                    noscript { p.warning { "The plots and the maps need JavaScript. Open this file in a browser." } }
                    p #failure .warning hidden {}
                    @for Section { id, heading, body, .. } in &sections { section id=(id) { h2 { (heading) } (body) } }
                }
                div #tip hidden {}
                @for summary in &content.summaries {
                    script.payload type="application/gzip" { (PreEscaped(payload(content, summary))) }
                }
                script type="module" { (PreEscaped(script())) }
            }
        }
    };
    xml_safe(&page.0) + "\n"
}
