//! Examines maps for the report, and writes the page and the figures.

use crate::failure::{Failure, Result};
use crate::front_end::{Context, FrontEnd, Severity};
use crate::loading::Loaded;
use crate::setting::Setting;
use crate::text::printable;
use dimloss::diagnosis::Lead;
use dimloss::study::Results;
use dimloss::{Matrix, Scoring, note};
use dimloss_io::{Batch, Folder};
use dimloss_report::{Details, ExportError, Exporter, Figure, Format, Report};
use std::collections::HashSet;
use std::path::PathBuf;

const EXPORT_BYTES: f64 = 35e6;

/// What the report shows of `maps` beyond their scores, with the columns to `color` by. If the maps cannot
/// be examined, the scores still stand, and the report says why it has no maps.
pub(crate) fn examine(
    scoring: &Scoring,
    loaded: &Loaded,
    maps: &[(&str, &Matrix)],
    leads: &[Lead],
    color: &[String],
    context: &Context,
) -> Result<Details> {
    let diagnosis = scoring.diagnose(&loaded.data, maps, &context.run);
    let failure =
        Vec::from_iter(diagnosis.as_ref().err().map(|cause| format!("the report shows no maps: {cause}")));
    let label = loaded.rows.label.as_ref().map(|label| (label.name.as_str(), &label.cells[..]));
    let mut details = Details::new(diagnosis.unwrap_or_default(), leads, &loaded.rows.names()?, label);
    let mut added = HashSet::new();
    for name in color {
        let column = loaded.column(name)?;
        if added.insert(&column.name) {
            details.add_column(column);
        }
    }
    context.warnings(loaded.data.name(), &failure);
    details.warnings = [&loaded.warnings[..], &failure].concat();
    Ok(details)
}

/// The bytes that writing the figures in these `formats` takes beyond SVG: the fonts, and a raster.
pub(crate) fn export_bytes(formats: &[Format]) -> f64 {
    if formats.iter().any(|&format| format != Format::Svg) { EXPORT_BYTES } else { 0.0 }
}

/// Passes on what the user should know of a folder that has been opened.
pub(crate) fn tell_of(folder: &Folder, front_end: &dyn FrontEnd) {
    if let Some(note) = folder.note() {
        front_end.tell(Severity::Note, printable(&note.spelt(front_end.spelling())));
    }
}

/// Adds the report of a comparison to the batch of its folder, and returns the page's path.
pub(crate) fn save(
    batch: &mut Batch,
    folder: &Folder,
    results: &Results,
    details: &[Details],
    formats: &[Format],
) -> Result<PathBuf> {
    let report = Report::of_comparison(results, details);
    let page = folder.save_page(batch, report.html())?;
    save_figures(batch, folder, "figures/", &report.figures(), formats)?;
    let table = dimloss_report::tables::scores(results);
    folder.save_figures(
        batch,
        "tables/",
        vec![("scores", "tex", table.latex().into()), ("scores", "md", table.markdown().into())],
    )?;
    Ok(page)
}

/// Adds each figure as SVG and in `formats`. `within` is a subfolder with its slash, or is empty.
pub(crate) fn save_figures(
    batch: &mut Batch,
    folder: &Folder,
    within: &str,
    figures: &[Figure],
    formats: &[Format],
) -> Result<()> {
    let (exporter, mut files) = (Exporter::default(), Vec::new());
    let others = [Format::Png, Format::Pdf].into_iter().filter(|format| formats.contains(format));
    for format in [Format::Svg].into_iter().chain(others) {
        for figure in figures {
            let (name, extension) = (figure.name.as_str(), format.extension());
            let bytes = exporter.export(figure, format).map_err(|error| {
                let cause = match error {
                    ExportError::NoFont => {
                        note!("no font is installed; install one, or leave out {}", Setting::Figures)
                    }
                    ExportError::Other(cause) => cause.into(),
                };
                Failure::Run(note!("{name}.{extension} could not be drawn: {}", cause))
            })?;
            files.push((name, extension, bytes));
        }
    }
    Ok(folder.save_figures(batch, within, files)?)
}
