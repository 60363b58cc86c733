//! The plots as standalone SVG files, with their names.

pub(crate) mod export;

use crate::charts::maps::{Colouring, gallery};
use crate::charts::{FIGURE_WIDTH, PANEL_WIDTH, curves, diagnostics, paper, rankings, spectrum};
use crate::content::Content;
use crate::draw::{Drawing, MethodStyles};
use crate::summary::DatasetSummary;
use crate::words::xml_safe;
use dimloss::diagnosis::MapDiagnosis;
use dimloss::study::Results;

/// A figure's name keeps this many letters from each end of a long data set's name, so that it fits in a
/// file name.
const NAME_END_LETTERS: usize = 12;

/// One plot. `name` holds text from the user's data: sanitise it before using it as a file name.
pub struct Figure {
    pub name: String,
    pub svg: String,
}

/// Drawings, each with the part of its name that says what it shows.
type NamedDrawings = Vec<(String, Drawing)>;

pub(crate) fn all(content: &Content) -> Vec<Figure> {
    let (styles, mut figures) = (&content.styles, Vec::new());
    let mut add = |subject: &str, drawings: NamedDrawings| {
        for (kind, drawing) in drawings.into_iter().filter(|(_, drawing)| drawing.height > 0.0) {
            let letters = subject.chars().count();
            let ends = subject
                .chars()
                .enumerate()
                .filter(|&(at, _)| at < NAME_END_LETTERS || at + NAME_END_LETTERS >= letters);
            let name = format!("{}-{kind}", ends.map(|(_, letter)| letter).collect::<String>());
            figures.push(Figure { svg: xml_safe(&drawing.svg(&name, 12.0).0) + "\n", name });
        }
    };
    for summary in &content.summaries {
        let quality = |measure| {
            Some((format!("quality-{measure}"), curves::quality(summary, measure, styles, FIGURE_WIDTH)?))
        };
        add(summary.name, summary.measures.iter().filter_map(quality).collect());
        let signal = summary.result.and_then(|result| result.signal.as_ref());
        let spectrum = signal.and_then(|signal| spectrum::spectrum(signal, FIGURE_WIDTH));
        add(summary.name, Vec::from_iter(spectrum.map(|drawing| ("spectrum".into(), drawing))));
        for maps in summary.maps().chunk_by(|a, b| a.dims == b.dims) {
            add(summary.name, of_maps(summary, maps, styles));
        }
        if let Some(paper) = content.study().and_then(|results| results.analysis.paper.as_ref()) {
            let grid = Drawing::grid(&curves::kept_and_dropped(summary, paper, styles), 3);
            let key = curves::kept_legend(summary, styles, grid.width.max(PANEL_WIDTH));
            add(summary.name, vec![("kept-curves".into(), grid.above(&key))]);
        }
    }
    content.study().into_iter().for_each(|results| add("study", of_study(results, styles)));
    figures
}

/// The figures of maps that all have the same number of dimensions.
fn of_maps(summary: &DatasetSummary, maps: &[&MapDiagnosis], styles: &MethodStyles) -> NamedDrawings {
    let examined = summary.details.diagnosis.examined;
    let sample = if examined < summary.rows {
        format!("From a seeded sample of {examined} rows.")
    } else {
        String::new()
    };
    let panels = |panel: &dyn Fn(&MapDiagnosis) -> Option<Drawing>| {
        Drawing::grid(
            &maps.iter().filter_map(|map| Some(panel(map)?.with_title(&map.name))).collect::<Vec<_>>(),
            3,
        )
    };
    let mut drawings = vec![
        ("r_nx".into(), diagnostics::r_nx(summary, maps, &[], styles, FIGURE_WIDTH).with_note(&sample)),
        ("coranking".into(), panels(&|map| Some(diagnostics::coranking(summary, map))).with_note(&sample)),
        ("shepard".into(), panels(&|map| Some(diagnostics::shepard(summary, map)))),
        ("classes".into(), panels(&|map| diagnostics::classes(summary, map, styles))),
    ];
    let colourings = Colouring::all(summary).into_iter().filter(|_| !maps[0].axes.is_empty());
    drawings.extend(
        colourings.map(|colouring| (format!("maps-{}", colouring.id()), gallery(summary, maps, colouring))),
    );
    drawings.into_iter().map(|(kind, drawing)| (format!("{}d-{kind}", maps[0].dims), drawing)).collect()
}

fn of_study(results: &Results, styles: &MethodStyles) -> NamedDrawings {
    let analysis = &results.analysis;
    let mut drawings = vec![("time", Some(Drawing::grid(&rankings::time(&analysis.time, styles, 400.0), 2)))];
    if let Some(paper) = &analysis.paper {
        drawings.extend([
            ("stability", Some(paper::stability(paper, styles, FIGURE_WIDTH))),
            ("tests", Some(paper::tests(paper))),
            ("mean-loss", paper::mean_loss(paper, styles, FIGURE_WIDTH)),
            ("clusters", Some(Drawing::grid(&paper::clusters(paper, styles), 2))),
            ("correlations", rankings::correlations(paper, FIGURE_WIDTH)),
            ("last-step", rankings::trend(paper, results.settings.trend, styles, FIGURE_WIDTH)),
        ]);
    }
    drawings.push((
        "rankings",
        Some(Drawing::grid(&rankings::guarded_and_published(analysis, styles, 400.0), 2)),
    ));
    drawings.into_iter().filter_map(|(kind, drawing)| Some((kind.into(), drawing?))).collect()
}
