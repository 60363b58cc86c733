//! The four panels that show how one map fails.

use super::widths::PANEL_WIDTH;
use crate::draw::{
    Axis, Bar, Colour, DARK_GREY, Drawing, MethodStyles, Plot, WHITE, bars, colour_bar, legend,
};
use crate::summary::DatasetSummary;
use crate::words::{counted, percent, with_commas};
use dimloss::diagnosis::{Density, MapDiagnosis};

const PANEL_HEIGHT: f64 = 310.0;
const DENSITY_GRADIENT: [u32; 5] = [0xf3f8e2, 0xaadeb7, 0x41b6c4, 0x225ea8, 0x081d58];
const MAX_CLASS_BARS: usize = 20;

fn r_nx_points(map: &MapDiagnosis) -> Vec<[f64; 2]> {
    map.r_nx.iter().map(|&(size, value)| [size as f64, value]).collect()
}

/// The `r_nx` curves of the `chosen` maps, over those of some `others` in grey.
pub(crate) fn r_nx(
    summary: &DatasetSummary,
    chosen: &[&MapDiagnosis],
    others: &[&MapDiagnosis],
    styles: &MethodStyles,
    width: f64,
) -> Drawing {
    let low = chosen.iter().chain(others).flat_map(|map| &map.r_nx).map(|point| point.1).fold(0.0, f64::min);
    let x = Axis::log_integers("neighbourhood size (log scale)", 1.0, summary.rows.max(4) as f64 - 2.0);
    let mut plot =
        Plot::new(width, PANEL_HEIGHT, x, Axis::linear("neighbours kept above chance (r_nx)", low, 1.0));
    others.iter().for_each(|map| plot.polyline(&r_nx_points(map), DARK_GREY.blend(WHITE, 0.68), 1.0, None));
    plot.vertical_line(summary.k as f64, &format!("k = {}", summary.k));
    chosen.iter().for_each(|map| plot.curve(&map.name, styles.of(&map.name), &[r_nx_points(map)]));
    let names: Vec<&str> = chosen.iter().map(|map| map.name.as_str()).collect();
    let note = others.first().map(|map| format!("Grey: the other {}-D maps.", map.dims));
    plot.drawing.above(&legend(width, &names, styles)).with_note(&note.unwrap_or_default())
}

/// Colours each cell by how many of the `steps` it reaches, and returns the colour bar.
fn heat_map(plot: &mut Plot, density: &Density, steps: &[f32], title: &str) -> Drawing {
    let colours = Colour::scale(&DENSITY_GRADIENT, steps.len() + 1);
    let colour = |&value: &f32| (value > 0.0).then(|| colours[steps.partition_point(|&step| step <= value)]);
    plot.cells(&density.x, &density.y, &density.values.iter().map(colour).collect::<Vec<_>>());
    let label = |(at, step): (usize, &f32)| ((at + 1) as f64 / colours.len() as f64, step.to_string());
    colour_bar(PANEL_WIDTH, title, &colours, &steps.iter().enumerate().map(label).collect::<Vec<_>>())
}

fn extent(edges: &[f64]) -> (f64, f64) {
    (edges[0], edges[edges.len() - 1])
}

pub(crate) fn coranking(summary: &DatasetSummary, map: &MapDiagnosis) -> Drawing {
    let (low, high) = extent(&map.coranking.x);
    let [x, y] = ["rank in the map", "rank in the data"].map(|title| Axis::log_integers(title, low, high));
    let mut plot = Plot::new(PANEL_WIDTH, PANEL_HEIGHT, x, y);
    let steps = [0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0];
    let bar = heat_map(&mut plot, &map.coranking, &steps, "pairs, as a multiple of what chance would give");
    let edge = summary.k as f64 + 0.5;
    plot.vertical_line(edge, &format!("k = {}", summary.k));
    plot.polyline(&[[low, edge], [high, edge]], DARK_GREY, 1.0, Some("3 3"));
    plot.corners("impostors", "lost neighbours");
    plot.drawing.above(&bar)
}

pub(crate) fn shepard(summary: &DatasetSummary, map: &MapDiagnosis) -> Drawing {
    let (shepard, density) = (&map.shepard, &map.shepard.density);
    let x = Axis::linear("distance in the data", 0.0, extent(&density.x).1);
    let mut plot = Plot::new(
        PANEL_WIDTH,
        PANEL_HEIGHT,
        x,
        Axis::linear("distance in the map", 0.0, extent(&density.y).1),
    );
    let sampled = shepard.pairs < summary.rows.saturating_mul(summary.rows.saturating_sub(1)) / 2;
    let title =
        format!("pairs, of {} {}", if sampled { "a sample of" } else { "all" }, with_commas(shepard.pairs));
    let bar = heat_map(&mut plot, density, &[2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0, 500.0], &title);
    plot.polyline(&shepard.fit, WHITE, 3.6, None);
    plot.polyline(&shepard.fit, Colour(0xd55e00), 1.8, None);
    plot.drawing.above(&bar).with_note("The line is the best rising fit.")
}

/// A bar chart of the share of neighbours that a map keeps in each class. `None` if the data has no labels.
pub(crate) fn classes(
    summary: &DatasetSummary,
    map: &MapDiagnosis,
    styles: &MethodStyles,
) -> Option<Drawing> {
    let label = summary.details.label.as_ref()?;
    let bar = |class: usize| {
        let quality = map.classes.get(class)?;
        let (kept, colour) = (quality.kept?, styles.of(&map.name).colour().blend(WHITE, 0.25));
        let text = format!("{} ({})", percent(kept), counted(quality.rows, "row"));
        Some(Bar { margin: quality.margin, ..Bar::new(label.name(class), kept, text, colour) })
    };
    let mut all: Vec<Bar> = label.order().into_iter().filter_map(bar).collect();
    let mut note = format!("The share of each row's {} nearest neighbours that the map keeps. ", summary.k);
    if all.len() > MAX_CLASS_BARS {
        note += &format!("These are the worst {MAX_CLASS_BARS} of {} classes. ", with_commas(all.len()));
        all.sort_by(|a, b| a.value.total_cmp(&b.value));
        all.truncate(MAX_CLASS_BARS);
    }
    if summary.details.diagnosis.examined < summary.rows {
        note += "The rows are a sample; lines are 95% intervals.";
    }
    Some(bars(PANEL_WIDTH, &all, 1.0).with_note(&note))
}
