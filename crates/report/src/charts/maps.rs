//! How maps are coloured, and their scatter plots in SVG. The page's script draws the interactive ones.

use super::error_kinds::{self, KINDS, STRENGTHS};
use super::sheets::Sheets;
use crate::details::LabelColumn;
use crate::draw::{
    Colour, DARK_GREY, Drawing, LIGHT_GREY, MISSING_COLOUR, TextStyle, WHITE, class_colour, colour_bar, dots,
    swatches,
};
use crate::summary::{DatasetSummary, KeptShare};
use crate::words::{counted, percent, title, told_apart, with_commas};
use dimloss::diagnosis::MapDiagnosis;
use maud::html;

/// The side of a scatter plot for which [`dot_radius`] is meant, in pixels.
const USUAL_SIDE: f64 = 240.0;
/// The most points in one map of a figure.
const MAX_POINTS_PER_MAP: usize = 20_000;
/// The most points in all the maps of a figure.
const MAX_POINTS_PER_FIGURE: usize = 240_000;
/// Points are drawn in this many layers, so that no colour is always on top.
const DRAW_LAYERS: usize = 12;
/// The yaw and pitch from which a 3-D map is first seen.
pub(crate) const INITIAL_VIEW: [f64; 2] = [0.6, 0.4];
/// The colour of a row outside the sample whose neighbours were examined.
pub(crate) const UNEXAMINED_COLOUR: Colour = Colour(0xb4bac2);

const MAX_LEGEND_CLASSES: usize = 36;
/// A class's name fits a panel if it has up to this many letters.
pub(crate) const MAX_NAME_LETTERS: usize = 36;
/// The colour gradient for a row's kept neighbours, from none to all.
const KEPT_GRADIENT: [u32; 5] = [0xa50f26, 0xec7a35, 0xd8c47a, 0x62a5cf, 0x17478a];

/// What the colours of a map's points show.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Colouring {
    /// The row's class.
    Label,
    /// How many of its nearest neighbours the row keeps.
    Kept,
    /// The kind of error around the row: false neighbours, tears, or both.
    CheckViz,
}

impl Colouring {
    pub fn all(summary: &DatasetSummary) -> Vec<Self> {
        summary.details.label.iter().map(|_| Self::Label).chain([Self::Kept, Self::CheckViz]).collect()
    }

    pub fn id(self) -> &'static str {
        match self {
            Self::Label => "label",
            Self::Kept => "kept",
            Self::CheckViz => "checkviz",
        }
    }

    /// The colour behind the points. It is grey for CheckViz, whose faultless points are white.
    pub fn background(self) -> Colour {
        if self == Self::CheckViz { Colour(0xc5cad1) } else { WHITE }
    }

    pub fn palette(self, summary: &DatasetSummary) -> Vec<Colour> {
        match self {
            Self::Label => summary.details.label.as_ref().map(class_palette).unwrap_or_default(),
            Self::Kept => Colour::scale(&KEPT_GRADIENT, summary.details.diagnosis.k + 1),
            Self::CheckViz => error_kinds::palette(WHITE, false),
        }
    }

    /// An index into the palette for each point that has a colour. Those points come first in the map.
    pub fn palette_indices(self, summary: &DatasetSummary, map: &MapDiagnosis) -> Vec<usize> {
        match self {
            Self::Label => {
                summary.details.label.as_ref().map(|label| label.class_of.clone()).unwrap_or_default()
            }
            Self::Kept => map.kept.clone(),
            Self::CheckViz => error_kinds::codes(map, summary.details.diagnosis.k),
        }
    }

    pub fn legend(self, summary: &DatasetSummary, width: f64) -> Drawing {
        let (palette, k) = (self.palette(summary), summary.k);
        match (self, &summary.details.label) {
            (Self::Label, Some(label)) => {
                let is_named = |&(place, class): &(usize, usize)| {
                    place < MAX_LEGEND_CLASSES || label.is_unlabelled(class)
                };
                let named = label.order().into_iter().enumerate().filter(is_named);
                let (names, colours): (Vec<&str>, Vec<Colour>) =
                    named.map(|(_, class)| (label.name(class), palette[class])).unzip();
                let more = (palette.len() > names.len()).then(|| {
                    format!("And {} more classes; colours may repeat.", palette.len() - names.len())
                });
                let names = told_apart(&names, MAX_NAME_LETTERS);
                let names: Vec<&str> = names.iter().map(String::as_str).collect();
                swatches(width, &names, &colours).with_note(&more.unwrap_or_default())
            }
            (Self::CheckViz, _) => {
                let strongest = (0..KINDS.len()).map(|kind| error_kinds::code(kind, STRENGTHS - 1));
                let codes = [error_kinds::FAITHFUL].into_iter().chain(strongest);
                let names: Vec<&str> = ["faithful"].into_iter().chain(KINDS.map(|kind| kind.0)).collect();
                swatches(width, &names, &codes.map(|code| palette[code]).collect::<Vec<_>>()).with_note(&format!(
                    "A faithful row keeps all its {k} nearest neighbours. The colour deepens past a third of \
                     them lost, and past two thirds."
                ))
            }
            _ => {
                let steps = k.min(20) + 1;
                let place = |kept: usize| (0.5 + (steps - 1) as f64 * kept as f64 / k as f64) / steps as f64;
                let labels: Vec<_> = (0..=k)
                    .filter(|kept| k <= 10 || kept % k == 0)
                    .map(|kept| (place(kept), kept.to_string()))
                    .collect();
                colour_bar(
                    width,
                    &format!("how many of a row's {k} nearest neighbours are kept"),
                    &Colour::scale(&KEPT_GRADIENT, steps),
                    &labels,
                )
            }
        }
    }
}

/// The colour of each of a column's classes.
fn class_palette(label: &LabelColumn) -> Vec<Colour> {
    let mut colours = vec![MISSING_COLOUR; label.classes.len()];
    let classes = label.order().into_iter().filter(|&class| !label.is_unlabelled(class));
    classes.enumerate().for_each(|(place, class)| colours[class] = class_colour(place));
    colours
}

/// The line under a map: the share of neighbours that it keeps, with any caveat.
pub(crate) fn caption(summary: &DatasetSummary, map: &MapDiagnosis) -> String {
    let KeptShare { share, estimated } = summary.kept_share(map);
    let supervised = summary.entry(&map.name, map.dims).is_some_and(|entry| entry.is_supervised());
    let aimed = summary.entry(&map.name, map.dims).is_some_and(|entry| entry.optimises_neighbors());
    let unscored =
        summary.held_out && summary.entry(&map.name, map.dims).is_some_and(|entry| entry.scores.is_empty());
    let caveats = [
        (supervised, "; saw the labels"),
        (aimed, "; optimised for this"),
        (unscored, "; saw the held-out rows"),
    ];
    let caveats: String = caveats.into_iter().filter_map(|(holds, text)| holds.then_some(text)).collect();
    let about = if estimated { "about " } else { "" };
    format!("keeps {about}{} of {}{caveats}", percent(share), counted(summary.k, "neighbour"))
}

/// A map's coordinates on two or three axes. The points of a 1-D map are scattered upward, or they would hide one another.
pub(crate) fn axes(map: &MapDiagnosis) -> Vec<Vec<u16>> {
    let mut axes = map.axes.clone();
    if let [only] = &map.axes[..] {
        axes.push((0..only.len()).map(|point| (28_768 + point * 4_943 % 8_000) as u16).collect());
    }
    axes
}

pub(crate) fn dot_radius(points: usize) -> f64 {
    (14.0 / (points.max(1) as f64).powf(0.3)).clamp(0.55, 3.2)
}

/// Projects a 3-D point onto the screen, as seen from `INITIAL_VIEW`.
fn project([x, y, z]: [f64; 3]) -> [f64; 2] {
    let [(yaw_sin, yaw_cos), (pitch_sin, pitch_cos)] = INITIAL_VIEW.map(f64::sin_cos);
    [x * yaw_cos + z * yaw_sin, y * pitch_cos + (x * yaw_sin - z * yaw_cos) * pitch_sin]
}

fn scatter_plot(
    summary: &DatasetSummary,
    map: &MapDiagnosis,
    colouring: Colouring,
    count: usize,
    side: f64,
) -> Drawing {
    let axes = axes(map);
    let position = |point: usize| {
        [0, 1, 2].map(|axis| axes.get(axis).map_or(0.0, |axis| f64::from(axis[point]) / 65_535.0 - 0.5))
    };
    let flat = |[x, y, z]: [f64; 3]| if axes.len() == 3 { project([x, y, z]) } else { [x, y] };
    let extent = (0..count).flat_map(|point| flat(position(point))).map(f64::abs).fold(0.25, f64::max);
    let place = |point: [f64; 2]| [point[0], -point[1]].map(|share| side * (0.5 + 0.47 * share / extent));

    let mut drawing = Drawing::new(side, side);
    drawing.add(html! { rect width=(side) height=(side) fill=(colouring.background()) stroke=(LIGHT_GREY.blend(DARK_GREY, 0.2)) {} });
    let (palette, palette_indices) = (colouring.palette(summary), colouring.palette_indices(summary, map));
    let colour = |point: usize| palette_indices.get(point).map_or(UNEXAMINED_COLOUR, |&shade| palette[shade]);
    let points: Vec<_> =
        (0..count).rev().map(|point| (place(flat(position(point))), colour(point))).collect();
    drawing.add(dots(&points, 0.9 * dot_radius(count) * (side / USUAL_SIDE).min(1.0).sqrt(), DRAW_LAYERS));
    for axis in (0..3).filter(|_| axes.len() == 3) {
        let [x, y] = project(std::array::from_fn(|at| f64::from(at == axis)));
        let tip = |length: f64| [16.0 + length * x, side - 22.0 - length * y];
        drawing.line([tip(0.0), tip(16.0)], DARK_GREY, None);
        drawing.text([tip(23.0)[0], tip(23.0)[1] + 4.0], &(axis + 1).to_string(), TextStyle::SMALL.centred());
    }
    drawing.height += 3.0;
    drawing.with_title(&title(&map.name)).with_note(&caption(summary, map))
}

/// Scatter plots of maps that all have the same number of dimensions, side by side.
pub(crate) fn gallery(
    summary: &DatasetSummary,
    maps: &[&MapDiagnosis],
    colouring: Colouring,
) -> Vec<Drawing> {
    let diagnosis = &summary.details.diagnosis;
    let known = if colouring == Colouring::Label { diagnosis.drawn } else { diagnosis.examined };
    let count = known.min(MAX_POINTS_PER_MAP).min(MAX_POINTS_PER_FIGURE / maps.len());
    let sheets = Sheets::for_panels(maps.len(), 4);
    let plots: Vec<Drawing> =
        maps.iter().map(|map| scatter_plot(summary, map, colouring, count, sheets.panel_width())).collect();
    let sample = (count < summary.rows).then(|| {
        format!(
            "A seeded sample of {} of the {} rows is drawn.",
            with_commas(count),
            with_commas(summary.rows)
        )
    });
    sheets.arrange(&plots, |width| {
        colouring.legend(summary, width).with_note(sample.as_deref().unwrap_or_default())
    })
}
