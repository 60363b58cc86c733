//! The rows' names and the columns' arrows on a scatter plot.

use super::frame::Frame;
use super::points::Points;
use crate::draw::geometry::{Point, Rect, Segment, along, distance};
use crate::draw::{Labeller, Markers, Placement, TEXT_COLOUR, TextStyle, WHITE, path_data};
use crate::words::{listed, with_commas};
use maud::{Markup, html};

/// No figure has room for more names than this, so only those of the loneliest points are tried.
const MAX_NAMES: usize = 400;
/// Up to this many names, the points are drawn closer together if that makes room for more of them.
const MAX_NAMES_TO_MAKE_ROOM_FOR: usize = 60;
/// How often the names are placed afresh, those that found no room going first.
const ROUNDS: usize = 4;
/// The arrows share a scale, on which none goes further than this share of the way to the frame.
const ARROW_REACH: f64 = 0.8;
/// A label is shortened to this share of the frame's width.
const MAX_LABEL_SHARE: f64 = 0.5;

/// A column of the data, and how fast it grows along each of the two axes.
pub struct Arrow {
    pub name: String,
    pub slopes: [f64; 2],
}

struct Label<'a> {
    text: &'a str,
    placement: Option<Placement>,
}

pub(super) struct Annotations<'a> {
    arrows: Vec<(Segment, Label<'a>)>,
    /// The names that were tried.
    names: Vec<Label<'a>>,
    /// How many names were asked for.
    asked: usize,
    style: TextStyle,
}

impl<'a> Annotations<'a> {
    pub fn new(frame: &Frame, points: &Points, names: &'a [String], arrows: &'a [Arrow]) -> Self {
        let style = TextStyle::FINE.within(MAX_LABEL_SHARE * frame.rect.size()[0]);
        let mut annotations = Self { arrows: Vec::new(), names: Vec::new(), asked: names.len(), style };
        if names.is_empty() && arrows.is_empty() {
            return annotations;
        }
        let (markers, shafts) =
            (Markers::new(&points.centres, points.reach()), shafts(arrows, &points.centres, frame.rect));
        let mut labeller = Labeller::new(frame.rect, &markers, &shafts);
        for (&shaft, Arrow { name, .. }) in shafts.iter().zip(arrows) {
            annotations.arrows.push((
                shaft,
                Label { text: name, placement: labeller.label_arrow(shaft, style.extent(name)) },
            ));
        }

        let crowd = |row: usize| {
            markers.near(Rect::centred(points.centres[row], [12.0; 2])).map(Vec::len).sum::<usize>()
        };
        let mut rows: Vec<usize> = (0..names.len()).filter(|&row| !names[row].is_empty()).collect();
        annotations.asked = rows.len();
        rows.sort_by_cached_key(|&row| crowd(row));
        rows.truncate(MAX_NAMES);
        // While all of them might fit, the names in a crowd get the first choice.
        let might_all_fit = annotations.asked <= MAX_NAMES_TO_MAKE_ROOM_FOR;
        if might_all_fit {
            rows.reverse();
        }
        for round in 0..if might_all_fit { ROUNDS } else { 1 } {
            let mut labeller = labeller.clone();
            let label = |&row: &usize| Label {
                text: &names[row],
                placement: labeller.label_marker(points.centres[row], style.extent(&names[row])),
            };
            let labels: Vec<Label> = rows.iter().map(label).collect();
            let mut outcomes: Vec<(usize, bool)> =
                rows.iter().zip(&labels).map(|(&row, label)| (row, label.placement.is_some())).collect();
            outcomes.sort_by_key(|&(_, is_placed)| is_placed);
            rows = outcomes.into_iter().map(|(row, _)| row).collect();
            if round == 0 || placed(&labels) > placed(&annotations.names) {
                annotations.names = labels;
            }
        }
        annotations
    }

    /// How many arrows, and then how many names, are left out for want of room.
    pub fn shortfall(&self) -> [usize; 2] {
        let names =
            if self.asked <= MAX_NAMES_TO_MAKE_ROOM_FOR { self.asked - placed(&self.names) } else { 0 };
        [self.unlabelled_arrows().count(), names]
    }

    pub fn wants_room(&self) -> bool {
        self.shortfall() != [0, 0]
    }

    fn unlabelled_arrows(&self) -> impl Iterator<Item = &str> {
        self.arrows.iter().filter(|(_, label)| label.placement.is_none()).map(|(_, label)| label.text)
    }

    pub fn notes(&self) -> impl Iterator<Item = String> {
        let (arrows, named) = (listed(self.unlabelled_arrows()), placed(&self.names));
        let notes = [
            (!arrows.is_empty()).then(|| {
                format!("there is no arrow for {arrows}, since its name would cover a point or another name")
            }),
            (named < self.asked).then(|| {
                let [named, asked] = [named, self.asked].map(with_commas);
                format!("{named} of the {asked} rows are named; the others have no room at this width")
            }),
        ];
        notes.into_iter().flatten()
    }

    pub fn render(&self) -> Markup {
        let label = |label: &Label, style: TextStyle, dashes: Option<&str>| {
            html! { @if let Some(Placement { rect, leader }) = label.placement {
                @if let Some(leader) = leader {
                    path d=(path_data(leader)) stroke=(TEXT_COLOUR) stroke-width="0.5" stroke-dasharray=[dashes] {}
                }
                (style.render_in(rect, label.text))
            } }
        };
        html! {
            g.arrows { @for (shaft, own) in self.arrows.iter().filter(|(_, label)| label.placement.is_some()) {
                (arrow(*shaft)) (label(own, self.style.italic(), Some("1.2 1.2")))
            } }
            g.names { @for own in &self.names { (label(own, self.style, None)) } }
        }
    }
}

fn placed(labels: &[Label]) -> usize {
    labels.iter().filter(|label| label.placement.is_some()).count()
}

/// The arrows in pixels, from the mean of the points.
fn shafts(arrows: &[Arrow], centres: &[Point], frame: Rect) -> Vec<Segment> {
    let origin =
        [0, 1].map(|axis| centres.iter().map(|centre| centre[axis]).sum::<f64>() / centres.len() as f64);
    let steps = || arrows.iter().map(|Arrow { slopes: [x, y], .. }| [*x, -y]);
    let scale_to_frame = |step: Point, axis: usize| {
        let edge = if step[axis] > 0.0 { frame.high[axis] } else { frame.low[axis] };
        ((edge - origin[axis]) / step[axis]).abs()
    };
    let scales = steps().flat_map(|step| [0, 1].map(|axis| scale_to_frame(step, axis)));
    let scale = ARROW_REACH * scales.fold(f64::MAX, f64::min);
    steps().map(|step| [origin, [0, 1].map(|axis| origin[axis] + scale * step[axis])]).collect()
}

fn arrow([tail, tip]: Segment) -> Markup {
    let head = distance(tail, tip).min(5.0);
    let neck = along([tip, tail], head);
    let across = [0.35 * (tip[1] - neck[1]), 0.35 * (neck[0] - tip[0])];
    let [left, right] = [1.0, -1.0].map(|side| [0, 1].map(|axis| neck[axis] + side * across[axis]));
    html! {
        path d=(path_data([tail, tip])) stroke=(WHITE) stroke-width="1.8" stroke-opacity="0.6" {}
        path.shaft d=(path_data([tail, neck])) stroke=(TEXT_COLOUR) stroke-width="0.8" {}
        path d=(path_data([left, tip, right])) fill=(TEXT_COLOUR) {}
    }
}
