//! The plots as standalone SVG files, with their names.

pub(crate) mod export;

use crate::charts::maps::{Colouring, gallery};
use crate::charts::scatter::ScatterPlot;
use crate::charts::sheets::Sheets;
use crate::charts::{
    FIGURE_HEIGHT, FIGURE_MARGIN, FIGURE_WIDTH, critical_difference, curves, diagnostics, frontier, paper,
    rankings, spectrum, study,
};
use crate::content::Content;
use crate::draw::{Drawing, MethodStyles, px};
use crate::summary::DatasetSummary;
use crate::words::{number, xml_safe};
use dimloss::diagnosis::MapDiagnosis;
use dimloss::shrink::Shrunk;
use dimloss::study::Results;
use indexmap::IndexMap;

/// A figure's name keeps this many letters from each end of a long data set's name, so that it fits in a
/// file name.
const NAME_END_LETTERS: usize = 12;
const PIXELS_PER_MM: f64 = 96.0 / 25.4;
/// Three pixels of a PNG to one of the SVG.
const REPORT_DPI: f32 = 288.0;

/// One plot. `name` holds text from the user's data: sanitise it before using it as a file name.
pub struct Figure {
    pub name: String,
    pub svg: String,
    /// The resolution of its PNG, in pixels to the inch.
    pub dpi: f32,
}

impl Figure {
    /// The resolution that journals ask of a figure with points and text.
    pub const PRINT_DPI: f32 = 600.0;

    /// The figure of one map, and notes on what it leaves out. `name` is also what a screen reader says of it.
    pub fn of_map(name: String, plot: &ScatterPlot) -> (Self, Vec<String>) {
        let width = px(plot.width_mm * PIXELS_PER_MM);
        let (drawing, notes) = plot.draw(width);
        let height = drawing.height.ceil();
        let shown = [width, height].map(|side| format!("{}mm", number(side / width * plot.width_mm, 2)));
        let svg = xml_safe(&drawing.svg_of_size(&name, 0.0, [width, height], shown).0) + "\n";
        (Self { name, svg, dpi: Self::PRINT_DPI }, notes)
    }
}

/// Recall against bytes.
pub fn frontier_figure(shrunk: &Shrunk) -> Figure {
    figure("frontier".into(), &frontier::frontier(shrunk, FIGURE_WIDTH))
}

/// What a figure shows, as a part of its name, and the sheets that it takes.
type Sheaf = (String, Vec<Drawing>);

fn sheaf(kind: impl Into<String>, sheets: impl IntoIterator<Item = Drawing>) -> Sheaf {
    (kind.into(), sheets.into_iter().filter(|drawing| drawing.height > 0.0).collect())
}

/// A report's figure. One that is too large for a page is shown smaller.
fn figure(name: String, drawing: &Drawing) -> Figure {
    let view = [drawing.width, drawing.height].map(|side| (side + 2.0 * FIGURE_MARGIN).ceil());
    let [wide, high] = [FIGURE_WIDTH, FIGURE_HEIGHT].map(|side| side + 2.0 * FIGURE_MARGIN);
    let scale = (wide / view[0]).min(high / view[1]).min(1.0);
    let svg =
        drawing.svg_of_size(&name, FIGURE_MARGIN, view, view.map(|side| (scale * side).round().to_string()));
    Figure { svg: xml_safe(&svg.0) + "\n", name, dpi: REPORT_DPI }
}

pub(crate) fn all(content: &Content) -> Vec<Figure> {
    let mut figures = Vec::new();
    let mut add = |subject: &str, sheaves: Vec<Sheaf>| {
        let letters = subject.chars().count();
        let ends = subject
            .chars()
            .enumerate()
            .filter(|&(at, _)| at < NAME_END_LETTERS || at + NAME_END_LETTERS >= letters);
        let subject: String = ends.map(|(_, letter)| letter).collect();
        for (kind, sheets) in sheaves {
            let name = |sheet: usize| {
                if sheet == 1 { format!("{subject}-{kind}") } else { format!("{subject}-{kind}-{sheet}") }
            };
            figures.extend(sheets.iter().zip(1..).map(|(drawing, sheet)| figure(name(sheet), drawing)));
        }
    };
    content.summaries.iter().for_each(|summary| add(summary.name, of_dataset(content, summary)));
    content.study().into_iter().for_each(|results| add("study", of_study(content, results)));
    figures
}

/// A data set's own figures. Among several it gets only the main ones, since the study's figures span them all.
fn of_dataset(content: &Content, summary: &DatasetSummary) -> Vec<Sheaf> {
    let (styles, is_alone) = (&content.styles, content.summaries.len() == 1);
    let (measures, maps) = (summary.measures.iter(), summary.maps());
    let most = if is_alone { usize::MAX } else { 1 };
    let quality = |measure| {
        sheaf(format!("quality-{measure}"), curves::quality(summary, measure, styles, FIGURE_WIDTH))
    };
    let mut sheaves: Vec<Sheaf> = measures.take(most).map(quality).collect();
    let signal = summary.result.and_then(|result| result.signal.as_ref());
    sheaves.push(sheaf("spectrum", signal.and_then(|signal| spectrum::spectrum(signal, FIGURE_WIDTH))));
    for maps in maps.chunk_by(|a, b| a.dims == b.dims).take(most) {
        let colourings = Colouring::all(summary).into_iter().take(most).filter(|_| !maps[0].axes.is_empty());
        let galleries = colourings
            .map(|colouring| sheaf(format!("maps-{}", colouring.id()), gallery(summary, maps, colouring)));
        let faults = if is_alone { of_faults(summary, maps, styles) } else { Vec::new() };
        sheaves.extend(
            faults
                .into_iter()
                .chain(galleries)
                .map(|(kind, sheets)| (format!("{}d-{kind}", maps[0].dims), sheets)),
        );
    }
    if let Some(paper) = content.study().and_then(|results| results.analysis.paper.as_ref()) {
        let sheets = Sheets::with_columns(3);
        let panels = curves::kept_and_dropped(summary, paper, styles, sheets.panel_width());
        sheaves.push(sheaf(
            "kept-curves",
            sheets.arrange(&panels, |width| curves::kept_legend(summary, styles, width)),
        ));
    }
    sheaves
}

/// The figures that show how maps fail. They all have the same number of dimensions.
fn of_faults(summary: &DatasetSummary, maps: &[&MapDiagnosis], styles: &MethodStyles) -> Vec<Sheaf> {
    let examined = summary.details.diagnosis.sorted.unwrap_or(summary.details.diagnosis.examined);
    let sample = if examined < summary.rows {
        format!("From a seeded sample of {examined} rows.")
    } else {
        String::new()
    };
    vec![
        sheaf("r_nx", [diagnostics::r_nx(summary, maps, &[], styles, FIGURE_WIDTH).with_note(&sample)]),
        sheaf("coranking", diagnostics::coranking_sheets(summary, maps, &sample)),
        sheaf("shepard", diagnostics::shepard_sheets(summary, maps)),
        sheaf("classes", diagnostics::class_sheets(summary, maps, styles)),
    ]
}

fn of_study(content: &Content, results: &Results) -> Vec<Sheaf> {
    let (analysis, styles, summaries) = (&results.analysis, &content.styles, &content.summaries);
    let (one_column, two_columns) = (Sheets::with_columns(1), Sheets::with_columns(2));
    let no_key = |_| Drawing::default();
    let mut sheaves = vec![
        sheaf("intrinsic-dimensions", [study::intrinsic_dimensions(results, FIGURE_WIDTH)]),
        sheaf(
            "rankings",
            one_column.arrange(&rankings::guarded_and_published(analysis, styles, FIGURE_WIDTH), no_key),
        ),
        sheaf("ranking-tests", rankings::guarded_tests(&analysis.guarded)),
        sheaf(
            "time",
            two_columns.arrange(&rankings::time(&analysis.time, styles, two_columns.panel_width()), no_key),
        ),
    ];
    let diagram =
        |ranks| critical_difference::diagram(ranks, results.settings.focus.as_deref(), styles, FIGURE_WIDTH);
    sheaves.push(sheaf("critical-difference", analysis.ranks.as_ref().map(diagram)));
    sheaves.extend(
        analysis
            .other_ranks
            .iter()
            .map(|ranks| sheaf(format!("critical-difference-{}", ranks.measure), [diagram(ranks)])),
    );
    if summaries.len() > 1 {
        let measures = summaries.iter().flat_map(|summary| &summary.measures);
        let measures: IndexMap<&str, _> = measures.map(|measure| (measure.as_str(), measure)).collect();
        let quality =
            |measure| sheaf(format!("quality-{measure}"), curves::quality_sheets(summaries, measure, styles));
        sheaves.extend(measures.into_values().map(quality));
        sheaves.push(sheaf("scores", [study::lowest_scores(results, summaries)]));
    }
    if let Some(paper) = &analysis.paper {
        sheaves.extend([
            sheaf("stability", [paper::stability(paper, styles, FIGURE_WIDTH)]),
            sheaf("tests", [paper::tests(paper)]),
            sheaf("mean-loss", paper::mean_loss(paper, styles, FIGURE_WIDTH)),
            sheaf(
                "clusters",
                two_columns.arrange(&paper::clusters(paper, styles, two_columns.panel_width()), no_key),
            ),
            sheaf("correlations", rankings::correlations(paper, FIGURE_WIDTH)),
            sheaf("last-step", rankings::trend(paper, results.settings.trend, styles, FIGURE_WIDTH)),
        ]);
    }
    sheaves
}
