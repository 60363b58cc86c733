//! Examines maps for the report, and writes the page and the figures.

use crate::args::FigureArgs;
use crate::console::Console;
use crate::failure::{Failure, Result};
use dimloss::diagnosis::Lead;
use dimloss::study::Results;
use dimloss::{Dataset, Matrix, Scoring};
use dimloss_io::{Folder, Rows};
use dimloss_report::{Details, Exporter, Format, Report};
use std::path::PathBuf;

/// If the maps cannot be examined, the scores still stand, and the report says why it has no maps.
pub(crate) fn examine(
    scoring: &Scoring,
    data: &Dataset,
    rows: &Rows,
    maps: &[(&str, &Matrix)],
    leads: &[Lead],
    console: &Console,
) -> Result<Details> {
    let diagnosis = scoring.diagnose(data, maps, &console.run);
    let failure = diagnosis.as_ref().err().map(|cause| format!("the report shows no maps: {cause}"));
    let label = rows.label.as_ref().map(|label| (label.name.as_str(), &label.cells[..]));
    let mut details = Details::new(diagnosis.unwrap_or_default(), leads, &rows.names()?, label);
    details.warnings.extend(failure);
    console.warnings(data.name(), &details.warnings);
    Ok(details)
}

/// Writes the report of a comparison into its folder, and returns the page's path.
pub(crate) fn save(
    folder: &Folder,
    results: &Results,
    details: &[Details],
    args: &FigureArgs,
) -> Result<PathBuf> {
    let report = Report::of_comparison(results, details);
    let page = folder.save_page(report.html())?;
    save_figures(folder, "figures/", &report, args)?;
    Ok(page)
}

pub(crate) fn save_figures(folder: &Folder, within: &str, report: &Report, args: &FigureArgs) -> Result<()> {
    let (figures, exporter, mut files) = (report.figures(), Exporter::default(), Vec::new());
    let others = [Format::Png, Format::Pdf].into_iter().filter(|format| args.figures.contains(format));
    for format in [Format::Svg].into_iter().chain(others) {
        for figure in &figures {
            let bytes = exporter.export(figure, format).map_err(|cause| Failure::Run(cause.to_string()))?;
            files.push((figure.name.as_str(), format.extension(), bytes));
        }
    }
    Ok(folder.save_figures(within, files)?)
}
