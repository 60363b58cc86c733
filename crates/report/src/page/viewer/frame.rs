//! The viewer's HTML, which the script fills.

use super::colourings::PointColouring;
use super::sampling::ShownMap;
use crate::page::widgets::{map_title, select};
use crate::summary::DatasetSummary;
use crate::words::{percent, with_commas};
use maud::{Markup, html};

const CONTROLS: [(&str, &str); 7] = [
    ("Zoom", "Wheel or pinch. Keys: + and −, and 0 to reset"),
    ("Move", "Drag, or the arrow keys"),
    ("A 3-D map", "A drag turns it. Alt-drag, two fingers or Shift with an arrow key moves it"),
    ("Follow a row", "Click its dot, or search for its id. Enter takes the dot in the middle"),
    ("Select", "Lasso, Shift-drag, or click the legend (Shift adds). S takes all in view"),
    ("Compare", "Shift-click a small map"),
    ("Clear", "Escape"),
];

/// The cards that tell of a search, a followed row and a selection.
pub(in crate::page) fn cards() -> Markup {
    html! {
        p #status .unseen role="status" {}
        @for (id, name) in [("row", "Followed row"), ("matches", "Search results"), ("selection", "Selection")] {
            section.card id=(id) aria-label=(name) tabindex="-1" hidden {
                button.close type="button" aria-label={ "Clear: " (name) } { "×" }
                h2 {}
                div.content {}
            }
        }
    }
}

fn toolbar(maps: &[ShownMap], colourings: &[PointColouring]) -> Markup {
    let titles = || maps.iter().map(|shown| map_title(shown.map));
    html! {
        div.toolbar {
            span hidden[maps.len() < 2] { (select("map", "Map", titles())) }
            span hidden[maps.len() < 2] { (select("beside", "Beside", ["none".into()].into_iter().chain(titles()))) }
            span { (select("colour", "Colour", colourings.iter().map(|colouring| &colouring.title))) }
            div.tools {
                input #search type="search" aria-label="Find a row" placeholder="Find a row" autocomplete="off";
                button #lasso type="button" { "Lasso" }
                button #names type="button" { "Names" }
                details.help {
                    summary aria-label="How to use the map" { "?" }
                    dl #controls { @for (aim, means) in CONTROLS { dt { (aim) } dd { (means) "." } } }
                }
            }
        }
    }
}

fn pane() -> Markup {
    html! {
        figure {
            figcaption {}
            div.zoom {
                button type="button" data-zoom="in" aria-label="Zoom in" { "+" }
                button type="button" data-zoom="out" aria-label="Zoom out" { "−" }
                button type="button" data-zoom="reset" { "Reset" }
            }
            div.surface role="application" aria-roledescription="map" aria-describedby="controls" tabindex="0" {
                canvas aria-hidden="true" {}
                svg aria-hidden="true" { g.marks {} g.hovered {} polygon.lasso {} }
            }
        }
    }
}

fn caveats(summary: &DatasetSummary) -> Markup {
    let examined = summary.details.diagnosis.examined;
    html! {
        @if examined < summary.rows {
            p.aside { "Neighbours were examined for a seeded sample of " (with_commas(examined)) " rows." }
        }
        @if summary.held_out {
            p.aside { "The maps hold both the fitted and the held-out rows, so their figures differ from the scores." }
        }
    }
}

pub(super) fn frame(summary: &DatasetSummary, maps: &[ShownMap], colourings: &[PointColouring]) -> Markup {
    if maps.is_empty() {
        return html! {
            @if !summary.maps().is_empty() { p { "Only maps of up to three dimensions can be drawn, and there is none." } }
        };
    }
    html! {
        (toolbar(maps, colourings))
        div #panes { (pane()) (pane()) }
        div #legend role="group" aria-label="Legend" {}
        div #legends hidden { @for colouring in colourings { template { (colouring.legend) } } }
        (caveats(summary))
        div #thumbnails role="group" aria-label="All the maps" hidden[maps.len() < 2] {
            @for ShownMap { map, .. } in maps {
                button type="button" title=(map_title(map)) aria-label=(map_title(map)) {
                    canvas aria-hidden="true" {}
                    b { (map.name) }
                    small data-share={ (map.dims) "-D · " (percent(summary.kept_share(map).share)) } {}
                }
            }
        }
    }
}
