//! The maps side by side: their frames and controls, and the points that the script draws in them.

use super::parts::{fitted, select, stage};
use crate::charts::maps::{self, Colouring, UNKNOWN, VIEW, caption, dot_radius};
use crate::sheet::Sheet;
use crate::words::grouped;
use base64::prelude::{BASE64_STANDARD, Engine};
use dimloss::diagnosis::MapDiagnosis;
use maud::{Markup, html};
use serde::Serialize;

/// What `gallery.js` draws. The fields mean what they do in the diagnosis.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Scene<'a> {
    k: usize,
    rows: usize,
    drawn: usize,
    examined: usize,
    ids: &'a [String],
    classes: &'a [String],
    class_of: &'a [usize],
    neighbors: &'a [u32],
    radius: f64,
    view: [f64; 2],
    unknown: u32,
    colourings: Vec<Paint>,
    maps: Vec<Map<'a>>,
}

#[derive(Serialize)]
struct Paint {
    id: &'static str,
    ground: u32,
    palette: Vec<u32>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Map<'a> {
    /// Little-endian 16-bit numbers, in base 64.
    axes: Vec<String>,
    neighbors: &'a [u32],
    data_ranks: &'a [u32],
    map_ranks: &'a [u32],
    kept: Vec<usize>,
    checkviz: Vec<usize>,
}

fn drawable<'a>(sheet: &Sheet<'a>) -> Vec<&'a MapDiagnosis> {
    sheet.maps().into_iter().filter(|map| !map.axes.is_empty()).collect()
}

impl<'a> Scene<'a> {
    pub fn of(sheet: &Sheet<'a>) -> Self {
        let (diagnosis, label) = (&sheet.details.diagnosis, sheet.details.label.as_ref());
        let encoded = |axis: Vec<u16>| {
            BASE64_STANDARD.encode(axis.into_iter().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
        };
        let map = |map: &'a MapDiagnosis| Map {
            axes: maps::axes(map).into_iter().map(encoded).collect(),
            neighbors: &map.neighbors,
            data_ranks: &map.data_ranks,
            map_ranks: &map.map_ranks,
            kept: Colouring::Kept.shades(sheet, map),
            checkviz: Colouring::CheckViz.shades(sheet, map),
        };
        let paint = |colouring: Colouring| Paint {
            id: colouring.id(),
            ground: colouring.ground().0,
            palette: colouring.palette(sheet).into_iter().map(|colour| colour.0).collect(),
        };
        Self {
            k: diagnosis.k,
            rows: sheet.rows,
            drawn: diagnosis.drawn,
            examined: diagnosis.examined,
            ids: &sheet.details.ids,
            classes: label.map_or(&[], |label| &label.classes),
            class_of: label.map_or(&[], |label| &label.of),
            neighbors: &diagnosis.neighbors,
            radius: dot_radius(diagnosis.drawn),
            view: VIEW,
            unknown: UNKNOWN.0,
            colourings: Colouring::all(sheet).into_iter().map(paint).collect(),
            maps: drawable(sheet).into_iter().map(map).collect(),
        }
    }
}

fn samples(sheet: &Sheet) -> Markup {
    let (diagnosis, rows) = (&sheet.details.diagnosis, grouped(sheet.rows));
    html! {
        @if diagnosis.examined < sheet.rows {
            p.warning {
                @if diagnosis.drawn < sheet.rows { "A seeded sample of " (grouped(diagnosis.drawn)) " of the " (rows) " rows is drawn. " }
                @else { "All " (rows) " rows are drawn. " }
                "Neighbours were examined for a seeded sample of " (grouped(diagnosis.examined))
                ", so a click picks the nearest of those, and the others are grey when coloured by quality."
            }
        }
    }
}

pub(super) fn maps(sheet: &Sheet) -> Markup {
    let (maps, colourings) = (drawable(sheet), Colouring::all(sheet));
    if maps.is_empty() {
        return html! { p { "Only maps of up to three dimensions can be drawn, and there is none." } };
    }
    let groups: Vec<&[&MapDiagnosis]> = maps.chunk_by(|a, b| a.dims == b.dims).collect();
    let key =
        |colouring: &Colouring| fitted("The key to the colours", |width| Some(colouring.key(sheet, width)));
    let keys: Vec<Markup> = colourings.iter().filter_map(key).collect();
    let shown =
        ["all maps".into()].into_iter().chain(groups.iter().map(|group| format!("{}-D maps", group[0].dims)));
    html! {
        p {
            "Each dot is a row, and a map's axes share one scale. Click a dot, or search for its id, to follow that "
            "row's " (sheet.k) " nearest neighbours through every map. Zoom then closes in on that row."
        }
        (samples(sheet))
        @if sheet.held_out {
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
        (stage("colouring", keys.iter()))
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
                    figcaption { b title=(map.name) { (map.name) } span.aside { (caption(sheet, map)) } }
                    canvas.solid[map.dims == 3] role="img" aria-label={ (map.name) " in " (map.dims) "-D" } {}
                    div.account {}
                } } }
            } }
        }
    }
}
