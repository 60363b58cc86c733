//! The four panels that show how one map fails.

use super::PANEL;
use crate::draw::{Axis, Bar, Colour, Drawing, Looks, MUTED, Plot, WHITE, bars, legend, ramp};
use crate::sheet::Sheet;
use crate::words::{counted, grouped, percent};
use dimloss::diagnosis::{Density, MapDiagnosis};

const HEIGHT: f64 = 310.0;
const BLUES: [u32; 5] = [0xf3f8e2, 0xaadeb7, 0x41b6c4, 0x225ea8, 0x081d58];
const MOST_CLASSES: usize = 20;

fn r_nx_points(map: &MapDiagnosis) -> Vec<[f64; 2]> {
    map.r_nx.iter().map(|&(size, value)| [size as f64, value]).collect()
}

/// The `r_nx` curves of the `chosen` maps, over those of some `others` in grey.
pub(crate) fn r_nx(
    sheet: &Sheet,
    chosen: &[&MapDiagnosis],
    others: &[&MapDiagnosis],
    looks: &Looks,
    width: f64,
) -> Drawing {
    let low = chosen.iter().chain(others).flat_map(|map| &map.r_nx).map(|point| point.1).fold(0.0, f64::min);
    let x = Axis::counting("neighbourhood size (log scale)", 1.0, sheet.rows.max(4) as f64 - 2.0);
    let mut plot = Plot::new(width, HEIGHT, x, Axis::linear("neighbours kept above chance (r_nx)", low, 1.0));
    others.iter().for_each(|map| plot.trace(&r_nx_points(map), MUTED.toward(WHITE, 0.68), 1.0, None));
    plot.upright(sheet.k as f64, &format!("k = {}", sheet.k));
    chosen.iter().for_each(|map| plot.curve(&map.name, looks.of(&map.name), &[r_nx_points(map)]));
    let names: Vec<&str> = chosen.iter().map(|map| map.name.as_str()).collect();
    let note = others.first().map(|map| format!("Grey: the other {}-D maps.", map.dims));
    plot.drawing.above(&legend(width, &names, looks)).noted(&note.unwrap_or_default())
}

/// Colours each cell by how many of the `steps` it reaches, and returns the key.
fn shade(plot: &mut Plot, density: &Density, steps: &[f32], title: &str) -> Drawing {
    let colours = Colour::scale(&BLUES, steps.len() + 1);
    let colour = |&value: &f32| (value > 0.0).then(|| colours[steps.partition_point(|&step| step <= value)]);
    plot.cells(&density.x, &density.y, &density.values.iter().map(colour).collect::<Vec<_>>());
    let label = |(at, step): (usize, &f32)| ((at + 1) as f64 / colours.len() as f64, step.to_string());
    ramp(PANEL, title, &colours, &steps.iter().enumerate().map(label).collect::<Vec<_>>())
}

fn span(edges: &[f64]) -> (f64, f64) {
    (edges[0], edges[edges.len() - 1])
}

pub(crate) fn coranking(sheet: &Sheet, map: &MapDiagnosis) -> Drawing {
    let (low, high) = span(&map.coranking.x);
    let [x, y] = ["rank in the map", "rank in the data"].map(|title| Axis::counting(title, low, high));
    let mut plot = Plot::new(PANEL, HEIGHT, x, y);
    let steps = [0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0];
    let key = shade(&mut plot, &map.coranking, &steps, "pairs, as a multiple of what chance would give");
    let edge = sheet.k as f64 + 0.5;
    plot.upright(edge, &format!("k = {}", sheet.k));
    plot.trace(&[[low, edge], [high, edge]], MUTED, 1.0, Some("3 3"));
    plot.corners("impostors", "lost neighbours");
    plot.drawing.above(&key)
}

pub(crate) fn shepard(sheet: &Sheet, map: &MapDiagnosis) -> Drawing {
    let (shepard, density) = (&map.shepard, &map.shepard.density);
    let x = Axis::linear("distance in the data", 0.0, span(&density.x).1);
    let mut plot = Plot::new(PANEL, HEIGHT, x, Axis::linear("distance in the map", 0.0, span(&density.y).1));
    let sampled = shepard.pairs < sheet.rows.saturating_mul(sheet.rows.saturating_sub(1)) / 2;
    let title =
        format!("pairs, of {} {}", if sampled { "a sample of" } else { "all" }, grouped(shepard.pairs));
    let key = shade(&mut plot, density, &[2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0, 500.0], &title);
    plot.trace(&shepard.fit, WHITE, 3.6, None);
    plot.trace(&shepard.fit, Colour(0xd55e00), 1.8, None);
    plot.drawing.above(&key).noted("The line is the best rising fit.")
}

/// `None` without labels.
pub(crate) fn classes(sheet: &Sheet, map: &MapDiagnosis, looks: &Looks) -> Option<Drawing> {
    let label = sheet.details.label.as_ref()?;
    let bar = |class: usize| {
        let quality = map.classes.get(class)?;
        let (kept, colour) = (quality.kept?, looks.of(&map.name).colour().toward(WHITE, 0.25));
        let text = format!("{} ({})", percent(kept), counted(quality.rows, "row"));
        Some(Bar { margin: quality.margin, ..Bar::new(&label.classes[class], kept, text, colour) })
    };
    let mut all: Vec<Bar> = label.order().into_iter().filter_map(bar).collect();
    let mut note = format!("The share of each row's {} nearest neighbours that the map keeps. ", sheet.k);
    if all.len() > MOST_CLASSES {
        note += &format!("These are the worst {MOST_CLASSES} of {} classes. ", grouped(all.len()));
        all.sort_by(|a, b| a.value.total_cmp(&b.value));
        all.truncate(MOST_CLASSES);
    }
    if sheet.details.diagnosis.examined < sheet.rows {
        note += "The rows are a sample; lines are 95% intervals.";
    }
    Some(bars(PANEL, &all, 1.0).noted(&note))
}
