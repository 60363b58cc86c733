//! A finished comparison, with all that its summary, its report and its folder need.

use crate::failure::{Failure, Result};
use crate::{reporting, text};
use dimloss::note::Note;
use dimloss::study::{Map, Results};
use dimloss_io::{Batch, Folder, Rows, read_maps, read_results};
use dimloss_report::{Details, Format, Report};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

const NO_DETAILS: &str = "the hidden folder .dimloss was not with these results, so the report has no maps, \
                          commands or marks of ties, and its warnings are only in the last section";
/// The first line of what [`Comparison::to_bytes`] gives. It holds the version of that form.
const HEADING: &[u8] = b"dimloss comparison 1\n";

/// Python's pickles store this, so its field names must not change.
#[derive(Serialize, Deserialize)]
pub struct Comparison {
    pub results: Results,
    /// One for each data set, in order.
    pub(crate) details: Vec<Details>,
    /// One for each data set, in order; none if the results were read from a folder.
    pub(crate) rows: Vec<Rows>,
    /// The files that were read, which saving never replaces or removes.
    pub(crate) inputs: Vec<PathBuf>,
}

impl Comparison {
    /// The results in a folder, without their maps, and a warning if their details are lost.
    pub(crate) fn read(folder: &Path) -> Result<(Self, Option<&'static str>)> {
        let fit = |results: &Results, details: &Vec<Details>| {
            details.len() == results.datasets.len() && details.iter().all(Details::is_whole)
        };
        let (results, details) = read_results(folder, fit)?;
        let warning = details.is_none().then_some(NO_DETAILS);
        let details = details.unwrap_or_else(|| {
            let mut bare = Details::default();
            bare.warnings.push(NO_DETAILS.into());
            vec![bare; results.datasets.len()]
        });
        Ok((Self { results, details, rows: Vec::new(), inputs: Vec::new() }, warning))
    }

    /// The results in a folder, with the maps that nobody has edited, and a warning if their details are lost.
    pub fn load(folder: &Path) -> Result<(Self, Option<&'static str>)> {
        let (mut comparison, warning) = Self::read(folder)?;
        comparison.results.maps = read_maps(folder);
        Ok((comparison, warning))
    }

    /// Writes the results and their report, and returns the page's path.
    pub(crate) fn write(&self, folder: &Folder, figures: &[Format]) -> Result<PathBuf> {
        let mut batch = Batch::default();
        folder.save(&mut batch, &self.results, &self.details, &self.rows)?;
        let page = reporting::save(&mut batch, folder, &self.results, &self.details, figures)?;
        batch.commit()?;
        Ok(page)
    }

    /// Writes the folder that `compare` writes, with the figures as SVG and in these formats.
    /// Returns what the user should know of the folder.
    pub fn save(&self, folder: &Path, figures: &[Format]) -> Result<Option<Note>> {
        if self.rows.is_empty() {
            return Err(Failure::Usage("these results were loaded from a folder; copy that instead".into()));
        }
        let folder = Folder::open(folder, &self.inputs)?;
        self.write(&folder, figures)?;
        Ok(folder.note().cloned())
    }

    pub fn html(&self) -> String {
        Report::of_comparison(&self.results, &self.details).html()
    }

    /// A line for each method that made no map of any data set, with the reason.
    pub fn failures(&self) -> Vec<String> {
        text::remarks::failures(&self.results.cells).iter().map(|line| text::printable(line)).collect()
    }

    /// The verdicts in plain text: sentences, tables, and the calls that make the advised maps.
    pub fn summary(&self) -> String {
        let (results, analysis) = (&self.results, &self.results.analysis);
        let label = self.rows.first().and_then(|rows| rows.label.as_ref()).map(|label| label.name.as_str());
        let mut sections = match &results.datasets[..] {
            [only] => vec![text::verdict::full(results, only, label, &self.details[0])],
            _ => vec![text::study::guarded(&analysis.guarded), text::verdict::brief(results, &self.details)],
        };
        if results.settings.paper || results.datasets.len() > 1 {
            let paper = analysis.paper.as_ref().map(|paper| text::study::paper(paper, results));
            sections.splice(if results.settings.paper { 0..0 } else { 1..1 }, paper);
        }
        let place = if results.datasets.len() > 1 && !results.settings.paper { 0 } else { sections.len() };
        sections.splice(
            place..place,
            analysis.ranks.as_ref().map(|ranks| text::study::mean_ranks(ranks, results)),
        );
        if analysis.ranks.is_none() && results.settings.focus.is_some() {
            sections
                .push("The method in focus could not be tested: it shares no scores with another.\n".into());
        }
        // The table of one data set shows them as skipped, but a study's ranking has no row for them.
        let failures = self.failures();
        if results.datasets.len() > 1 && !failures.is_empty() {
            sections.push(failures.join("\n") + "\n");
        }
        text::printable(&sections.join("\n"))
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = HEADING.to_vec();
        serde_json::to_writer(&mut bytes, &(self, &self.results.maps))
            .map_err(|cause| Failure::Run(cause.to_string().into()))?;
        Ok(bytes)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let read = bytes.strip_prefix(HEADING).and_then(|body| serde_json::from_slice(body).ok());
        let Some((mut comparison, maps)): Option<(Self, Vec<Map>)> = read else {
            return Err(Failure::Run("these results are damaged, or from a newer version of dimloss".into()));
        };
        comparison.results.maps = maps;
        Ok(comparison)
    }
}
