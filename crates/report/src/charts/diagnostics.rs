//! The four panels that show how one map fails.

use super::maps::MAX_NAME_LETTERS;
use super::sheets::Sheets;
use super::widths::PANEL_WIDTH;
use crate::draw::{
    Axis, Bar, Colour, DARK_GREY, Drawing, MethodStyles, Plot, WHITE, bars, colour_bar, legend, px,
};
use crate::summary::DatasetSummary;
use crate::words::{counted, percent, title, told_apart, with_commas};
use dimloss::diagnosis::{Density, MapDiagnosis};

const PANEL_HEIGHT: f64 = 310.0;
const DENSITY_GRADIENT: [u32; 5] = [0xf3f8e2, 0xaadeb7, 0x41b6c4, 0x225ea8, 0x081d58];
const CORANKING_TITLES: [&str; 2] = ["rank in the map", "rank in the data"];
const CORANKING_STEPS: [f32; 8] = [0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0];
const SHEPARD_TITLES: [&str; 2] = ["distance in the data", "distance in the map"];
const SHEPARD_STEPS: [f32; 8] = [2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0, 500.0];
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

/// Colours each cell by how many of the `steps` it reaches.
fn heat_map(plot: &mut Plot, density: &Density, steps: &[f32]) {
    let colours = Colour::scale(&DENSITY_GRADIENT, steps.len() + 1);
    let colour = |&value: &f32| (value > 0.0).then(|| colours[steps.partition_point(|&step| step <= value)]);
    plot.cells(&density.x, &density.y, &density.values.iter().map(colour).collect::<Vec<_>>());
}

fn heat_map_key(width: f64, steps: &[f32], title: &str) -> Drawing {
    let colours = Colour::scale(&DENSITY_GRADIENT, steps.len() + 1);
    let label = |(at, step): (usize, &f32)| ((at + 1) as f64 / colours.len() as f64, step.to_string());
    colour_bar(width, title, &colours, &steps.iter().enumerate().map(label).collect::<Vec<_>>())
}

fn extent(edges: &[f64]) -> (f64, f64) {
    (edges[0], edges[edges.len() - 1])
}

/// A panel for each map, on sheets that give the axes' `titles` and the `key` once.
fn panel_sheets(
    maps: &[&MapDiagnosis],
    titles: [&'static str; 2],
    panel: impl Fn(&MapDiagnosis, [f64; 2]) -> Plot,
    key: impl Fn(f64) -> Drawing,
) -> Vec<Drawing> {
    let sheets = Sheets::for_panels(maps.len(), 4).with_axis_titles(titles);
    let size = [sheets.panel_width(), 0.9 * sheets.panel_width()];
    sheets.arrange(
        &Vec::from_iter(maps.iter().map(|map| panel(map, size).drawing.with_title(&title(&map.name)))),
        key,
    )
}

fn coranking_plot(
    summary: &DatasetSummary,
    map: &MapDiagnosis,
    titles: [&str; 2],
    [width, height]: [f64; 2],
) -> Plot {
    let (low, high) = extent(&map.coranking.x);
    let [x, y] = titles.map(|title| Axis::log_integers(title, low, high));
    let mut plot = Plot::new(width, height, x, y);
    heat_map(&mut plot, &map.coranking, &CORANKING_STEPS);
    let edge = summary.k as f64 + 0.5;
    plot.vertical_line(edge, &format!("k = {}", summary.k));
    plot.polyline(&[[low, edge], [high, edge]], DARK_GREY, 1.0, Some("3 3"));
    plot
}

fn coranking_key(width: f64) -> Drawing {
    heat_map_key(width, &CORANKING_STEPS, "pairs, as a multiple of what chance would give")
        .with_note("The dashes are at k. Top left of them are impostors, and bottom right, lost neighbours.")
}

pub(crate) fn coranking(summary: &DatasetSummary, map: &MapDiagnosis) -> Drawing {
    let plot = coranking_plot(summary, map, CORANKING_TITLES, [PANEL_WIDTH, PANEL_HEIGHT]);
    plot.drawing.above(&coranking_key(PANEL_WIDTH))
}

pub(crate) fn coranking_sheets(summary: &DatasetSummary, maps: &[&MapDiagnosis], note: &str) -> Vec<Drawing> {
    let panel = |map: &MapDiagnosis, size| coranking_plot(summary, map, [""; 2], size);
    panel_sheets(maps, CORANKING_TITLES, panel, |width| coranking_key(width).with_note(note))
}

fn shepard_plot(map: &MapDiagnosis, [across, up]: [&str; 2], [width, height]: [f64; 2]) -> Plot {
    let (fit, density) = (&map.shepard.fit, &map.shepard.density);
    let (x, y) =
        (Axis::linear(across, 0.0, extent(&density.x).1), Axis::linear(up, 0.0, extent(&density.y).1));
    let mut plot = Plot::new(width, height, x, y);
    heat_map(&mut plot, density, &SHEPARD_STEPS);
    let thickness = (width / PANEL_WIDTH).sqrt();
    plot.polyline(fit, WHITE, px(3.6 * thickness), None);
    plot.polyline(fit, Colour(0xd55e00), px(1.8 * thickness), None);
    plot
}

fn shepard_key(summary: &DatasetSummary, pairs: usize, width: f64) -> Drawing {
    let sampled = pairs < summary.rows.saturating_mul(summary.rows.saturating_sub(1)) / 2;
    let title = format!("pairs, of {} {}", if sampled { "a sample of" } else { "all" }, with_commas(pairs));
    heat_map_key(width, &SHEPARD_STEPS, &title).with_note("The line is the best rising fit.")
}

pub(crate) fn shepard(summary: &DatasetSummary, map: &MapDiagnosis) -> Drawing {
    let plot = shepard_plot(map, SHEPARD_TITLES, [PANEL_WIDTH, PANEL_HEIGHT]);
    plot.drawing.above(&shepard_key(summary, map.shepard.pairs, PANEL_WIDTH))
}

pub(crate) fn shepard_sheets(summary: &DatasetSummary, maps: &[&MapDiagnosis]) -> Vec<Drawing> {
    let key = |width| shepard_key(summary, maps[0].shepard.pairs, width);
    panel_sheets(maps, SHEPARD_TITLES, |map, size| shepard_plot(map, [""; 2], size), key)
}

/// A bar chart of the share of neighbours that a map keeps in each class. `None` if the data has no labels.
pub(crate) fn classes(
    summary: &DatasetSummary,
    map: &MapDiagnosis,
    styles: &MethodStyles,
) -> Option<Drawing> {
    let (chart, note) = class_bars(summary, map, styles, PANEL_WIDTH)?;
    Some(chart.with_note(&note))
}

pub(crate) fn class_sheets(
    summary: &DatasetSummary,
    maps: &[&MapDiagnosis],
    styles: &MethodStyles,
) -> Vec<Drawing> {
    let sheets = Sheets::with_columns(2);
    let panel = |map: &&MapDiagnosis| {
        let (chart, note) = class_bars(summary, map, styles, sheets.panel_width())?;
        Some((chart.with_title(&title(&map.name)), note))
    };
    let (panels, notes): (Vec<Drawing>, Vec<String>) = maps.iter().filter_map(panel).unzip();
    sheets.arrange(&panels, |width| {
        Drawing::new(width, 0.0).with_note(notes.first().map_or("", String::as_str))
    })
}

/// The bars of [`classes`], and the note that explains them.
fn class_bars(
    summary: &DatasetSummary,
    map: &MapDiagnosis,
    styles: &MethodStyles,
    width: f64,
) -> Option<(Drawing, String)> {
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
    let names = told_apart(&all.iter().map(|bar| bar.name.as_str()).collect::<Vec<_>>(), MAX_NAME_LETTERS);
    all.iter_mut().zip(names).for_each(|(bar, name)| bar.name = name);
    if summary.details.diagnosis.examined < summary.rows {
        note += "The rows are a sample; lines are 95% intervals.";
    }
    Some((bars(width, &all, 1.0), note))
}
