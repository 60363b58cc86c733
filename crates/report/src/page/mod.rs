//! The page. The verdict and the study are plain HTML; the rest of each data set is packed, and the
//! script unpacks the one that the reader picks.

mod gallery;
mod paragraph;
mod parts;
mod plots;
mod record;
mod study;
mod table;
mod verdict;

use crate::Report;
use crate::sheet::Sheet;
use crate::words::{counted, legible};
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compression, write::GzEncoder};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde::Serialize;
use std::collections::BTreeMap;
use std::io::Write;

/// The browser itself then refuses to load anything.
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";
const STYLE: &str = include_str!("../../assets/page.css");
/// Each comes after those that it imports.
const MODULES: [&str; 5] = [
    include_str!("../../assets/packs.js"),
    include_str!("../../assets/controls.js"),
    include_str!("../../assets/picture.js"),
    include_str!("../../assets/gallery.js"),
    include_str!("../../assets/main.js"),
];

/// The modules as one, since a page in one file has nowhere to import them from.
fn script() -> String {
    let lines = MODULES.iter().flat_map(|module| module.split_inclusive('\n'));
    lines.filter(|line| !line.starts_with("import ")).collect()
}

/// One data set's HTML by slot, and its points, as gzipped JSON in base 64.
fn pack(report: &Report, sheet: &Sheet) -> String {
    #[derive(Serialize)]
    struct Pack<'a> {
        slots: BTreeMap<&'static str, String>,
        scene: gallery::Scene<'a>,
    }
    let looks = &report.looks;
    let slots = [
        ("curves", plots::curves(sheet, looks)),
        ("scores", table::scores(sheet, looks)),
        ("maps", gallery::maps(sheet)),
        ("faults", plots::faults(sheet, looks)),
        ("kept", study::kept_curves(report, sheet)),
        ("record", record::of_data(sheet)),
    ];
    let slots = slots.into_iter().map(|(slot, markup)| (slot, legible(&markup.0))).collect();
    let json =
        serde_json::to_vec(&Pack { slots, scene: gallery::Scene::of(sheet) }).expect("its keys are text");
    let mut gzip = GzEncoder::new(Vec::new(), Compression::new(4));
    BASE64_STANDARD.encode(gzip.write_all(&json).and_then(|()| gzip.finish()).expect("it writes to memory"))
}

/// The id, the name in the menu, the heading and the body of each section that has anything to show.
fn sections(report: &Report) -> Vec<(&'static str, &'static str, &'static str, Markup)> {
    let slot = |name: &str| html! { div data-slot=(name) {} };
    let has_maps = report.sheets.iter().any(|sheet| !sheet.maps().is_empty());
    let all = [
        ("verdict", "Verdict", "The verdict", Some(verdict::all(report))),
        ("curves", "Dimensions", "How many dimensions are enough?", report.results.map(|_| slot("curves"))),
        ("scores", "Scores", "The scores", Some(slot("scores"))),
        ("maps", "Maps", "Where do the maps lie?", has_maps.then(|| slot("maps"))),
        ("faults", "One map", "One map in detail", has_maps.then(|| slot("faults"))),
        ("study", "Study", "The study", report.study().map(|results| study::all(results, &report.looks))),
        ("record", "Record", "How this was made", Some(html! { (slot("record")) (record::of_run(report)) })),
    ];
    all.into_iter().filter_map(|(id, name, heading, body)| Some((id, name, heading, body?))).collect()
}

pub(crate) fn render(report: &Report) -> String {
    let subject = match &report.sheets[..] {
        [only] => only.name.to_owned(),
        sheets => format!("A study of {}", counted(sheets.len(), "data set")),
    };
    let sections = sections(report);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { (subject) " · dimloss" }
                style { (PreEscaped(STYLE)) }
            }
            body {
                header { p.aside { "What dimensionality reduction loses" } h1 { (subject) } }
                nav {
                    div { @for (id, name, ..) in &sections { a href={ "#" (id) } { (name) } } }
                    @if report.sheets.len() > 1 {
                        (parts::select("dataset", "Data set", report.sheets.iter().map(|sheet| sheet.name)))
                    }
                }
                main aria-busy="true" {
                    noscript { p.warning { "The plots and the maps need JavaScript. Open this file in a browser." } }
                    p #failure .warning hidden {}
                    @for (id, _, heading, body) in &sections { section id=(id) { h2 { (heading) } (body) } }
                }
                div #tip hidden {}
                @for sheet in &report.sheets {
                    script.pack type="application/gzip" { (PreEscaped(pack(report, sheet))) }
                }
                script type="module" { (PreEscaped(script())) }
            }
        }
    };
    legible(&page.0) + "\n"
}
