//! The maps side by side: their frames and controls, and the points that the script draws in them.

use super::widgets::{responsive, select, view_slot};
use crate::charts::maps::{self, Colouring, INITIAL_VIEW, UNEXAMINED_COLOUR, caption, dot_radius};
use crate::summary::DatasetSummary;
use crate::words::with_commas;
use base64::prelude::{BASE64_STANDARD, Engine};
use dimloss::diagnosis::MapDiagnosis;
use maud::{Markup, html};
use serde::Serialize;

/// What `gallery.js` draws. Fields named as in `Diagnosis` mean what they mean there.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct GalleryData<'a> {
    k: usize,
    rows: usize,
    drawn: usize,
    examined: usize,
    ids: &'a [String],
    classes: Vec<&'a str>,
    class_of: &'a [usize],
    neighbors: &'a [u32],
    radius: f64,
    view: [f64; 2],
    unexamined_colour: u32,
    colourings: Vec<Palette>,
    maps: Vec<GalleryMap<'a>>,
}

#[derive(Serialize)]
struct Palette {
    id: &'static str,
    background: u32,
    palette: Vec<u32>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct GalleryMap<'a> {
    /// Each axis's coordinates as little-endian 16-bit numbers, in base 64.
    axes: Vec<String>,
    neighbors: &'a [u32],
    data_ranks: &'a [u32],
    map_ranks: &'a [u32],
    kept: Vec<usize>,
    checkviz: Vec<usize>,
}

fn drawable<'a>(summary: &DatasetSummary<'a>) -> Vec<&'a MapDiagnosis> {
    summary.maps().into_iter().filter(|map| !map.axes.is_empty()).collect()
}

impl<'a> GalleryData<'a> {
    pub fn of(summary: &DatasetSummary<'a>) -> Self {
        let (diagnosis, label) = (&summary.details.diagnosis, summary.details.label.as_ref());
        let encoded = |axis: Vec<u16>| {
            BASE64_STANDARD.encode(axis.into_iter().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
        };
        let map = |map: &'a MapDiagnosis| GalleryMap {
            axes: maps::axes(map).into_iter().map(encoded).collect(),
            neighbors: &map.neighbors,
            data_ranks: &map.data_ranks,
            map_ranks: &map.map_ranks,
            kept: Colouring::Kept.palette_indices(summary, map),
            checkviz: Colouring::CheckViz.palette_indices(summary, map),
        };
        let palette = |colouring: Colouring| Palette {
            id: colouring.id(),
            background: colouring.background().0,
            palette: colouring.palette(summary).into_iter().map(|colour| colour.0).collect(),
        };
        Self {
            k: diagnosis.k,
            rows: summary.rows,
            drawn: diagnosis.drawn,
            examined: diagnosis.examined,
            ids: &summary.details.ids,
            classes: label.map_or(Vec::new(), |label| {
                (0..label.classes.len()).map(|class| label.name(class)).collect()
            }),
            class_of: label.map_or(&[], |label| &label.class_of),
            neighbors: &diagnosis.neighbors,
            radius: dot_radius(diagnosis.drawn),
            view: INITIAL_VIEW,
            unexamined_colour: UNEXAMINED_COLOUR.0,
            colourings: Colouring::all(summary).into_iter().map(palette).collect(),
            maps: drawable(summary).into_iter().map(map).collect(),
        }
    }
}

fn sampling_warning(summary: &DatasetSummary) -> Markup {
    let (diagnosis, rows) = (&summary.details.diagnosis, with_commas(summary.rows));
    html! {
        @if diagnosis.examined < summary.rows {
            p.warning {
                @if diagnosis.drawn < summary.rows { "A seeded sample of " (with_commas(diagnosis.drawn)) " of the " (rows) " rows is drawn. " }
                @else { "All " (rows) " rows are drawn. " }
                "Neighbours were examined for a seeded sample of " (with_commas(diagnosis.examined))
                ", so a click picks the nearest of those, and the others are grey when coloured by quality."
            }
        }
    }
}

pub(super) fn maps(summary: &DatasetSummary) -> Markup {
    let (maps, colourings) = (drawable(summary), Colouring::all(summary));
    if maps.is_empty() {
        return html! { p { "Only maps of up to three dimensions can be drawn, and there is none." } };
    }
    let groups: Vec<&[&MapDiagnosis]> = maps.chunk_by(|a, b| a.dims == b.dims).collect();
    let legend = |colouring: &Colouring| {
        responsive("The key to the colours", |width| Some(colouring.legend(summary, width)))
    };
    let legends: Vec<Markup> = colourings.iter().filter_map(legend).collect();
    let shown =
        ["all maps".into()].into_iter().chain(groups.iter().map(|group| format!("{}-D maps", group[0].dims)));
    html! {
        p {
            "Each dot is a row, and a map's axes share one scale. Click a dot, or search for its id, to follow that "
            "row's " (summary.k) " nearest neighbours through every map. Zoom then closes in on that row."
        }
        (sampling_warning(summary))
        @if summary.held_out {
            p.warning {
                "The maps hold both the fitted and the held-out rows. From here on all of them count, so the "
                "figures differ from the scores above."
            }
        }
        div.controls {
            (select("colouring", "Colour by", colourings.iter().map(|colouring| colouring.title())))
            span hidden[groups.len() < 2] { (select("shown", "Show", shown)) }
            (select("size", "Size", ["small", "large"].into_iter()))
            label { span { "Zoom" } input #zoom type="range" min="0" max="6" step="0.25" value="0"; }
            label { span { "Find a row" } input #search type="search" list="ids" placeholder="its id" autocomplete="off"; }
            datalist #ids {}
        }
        (view_slot("colouring", legends.iter()))
        div #gallery {
            div #chosen hidden aria-live="polite" {
                p { span {} " " button #clear type="button" { "Clear" } }
                p.marks {
                    span.kept { "● kept: near in both" }
                    span.lost { "■ lost: near in the data only" }
                    span.impostor { "▲ impostor: near in the map only" }
                    span.aside { "In brackets: a lost row's rank in the map, or an impostor's in the data." }
                }
            }
            @for group in groups { div.group {
                h3 {
                    (group[0].dims) "-D maps "
                    span.aside { @match group[0].dims { 1 => "(spread upward, to show every dot)", 3 => "(drag to turn)", _ => "" } }
                }
                div.maps { @for map in group { figure {
                    figcaption { b title=(map.name) { (map.name) } span.aside { (caption(summary, map)) } }
                    canvas.rotatable[map.dims == 3] role="img" aria-label={ (map.name) " in " (map.dims) "-D" } {}
                    div.neighbours {}
                } } }
            } }
        }
    }
}
