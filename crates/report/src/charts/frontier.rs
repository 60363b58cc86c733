//! Recall against bytes, for every codec that was tried.

use crate::draw::{Axis, DARK_GREY, Drawing, Plot, TEXT_COLOUR, class_colour, level_legend, px, swatches};
use crate::shrinking::cells;
use crate::words::{counted, percent};
use dimloss::shrink::{CodecScore, Shrunk};
use indexmap::IndexSet;
use maud::html;

const TARGET_DASHES: &str = "6 3";
const RESCORED_DASHES: &str = "2 3";

pub(crate) fn frontier(shrunk: &Shrunk, width: f64) -> Drawing {
    let point = |bytes: usize, recall: Option<f64>| [bytes as f64, recall.unwrap_or(0.0)];
    let own = |score: &CodecScore| point(score.bytes, score.recall.value);
    let target = 1.0 - shrunk.max_loss;
    let least = shrunk.codecs.iter().map(|score| own(score)[1]).fold(target, f64::min);
    let fewest = shrunk.codecs.first().map_or(1, |score| score.bytes);
    let x =
        Axis::log_integers("bytes a row (log scale)", fewest as f64 / 1.1, 1.1 * shrunk.full_bytes as f64);
    let y = Axis::rounded(&format!("recall of the {} nearest", shrunk.k), least.min(0.9), 1.0);
    let mut plot = Plot::new(width, (0.5 * width).max(300.0), x, y);
    plot.horizontal_line(target, TARGET_DASHES);
    let best = || shrunk.codecs.iter().filter(|score| score.frontier);
    let rescored = Vec::from_iter(best().map(|score| point(score.bytes, score.rescored.value)));
    plot.polyline(&rescored, TEXT_COLOUR, 1.0, Some(RESCORED_DASHES));
    plot.polyline(&Vec::from_iter(best().map(own)), TEXT_COLOUR, 1.0, None);
    if let Some(smallest) = &shrunk.smallest {
        plot.vertical_line(
            smallest.bytes as f64,
            &format!("{}: {}", smallest.codec, counted(smallest.bytes, "byte")),
        );
    }
    let mut families = IndexSet::<&str>::from_iter(shrunk.codecs.iter().map(|score| score.family[0]));
    families.sort();
    for score in &shrunk.codecs {
        if let Some(ends) = score.recall.interval.filter(|_| score.frontier) {
            plot.polyline(&ends.map(|end| point(score.bytes, Some(end))), DARK_GREY, 1.0, None);
        }
        let ([x, y], [bytes, name, recall, ..]) = (plot.at(own(score)).map(px), cells(score));
        let colour = class_colour(families.get_index_of(score.family[0]).unwrap_or(0));
        plot.drawing.add(html! {
            circle cx=(x) cy=(y) r=(if score.frontier { 4.0 } else { 3.0 }) fill=(colour) {
                title { (name) ": " (recall) " at " (bytes) " bytes" }
            }
        });
    }
    let colours = Vec::from_iter((0..families.len()).map(class_colour));
    let lines = [
        ("the frontier".into(), "none"),
        ("the frontier, rescored".into(), RESCORED_DASHES),
        (format!("{} kept", percent(target)), TARGET_DASHES),
    ];
    plot.drawing
        .above(&swatches(width, &Vec::from_iter(families), &colours))
        .above(&level_legend(width, &lines))
}
