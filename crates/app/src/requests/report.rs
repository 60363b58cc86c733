//! Rebuilds the report and the figures from stored results.

use crate::comparison::Comparison;
use crate::failure::Result;
use crate::front_end::{FrontEnd, Severity};
use crate::reporting;
use dimloss_io::{Batch, Folder};
use dimloss_report::Format;
use std::path::PathBuf;

pub struct ReportRequest {
    /// A folder that a comparison wrote.
    pub folder: PathBuf,
    /// The formats in which the figures are written, besides SVG.
    pub figures: Vec<Format>,
}

impl ReportRequest {
    /// Returns the page's path.
    pub fn execute(&self, front_end: &dyn FrontEnd) -> Result<PathBuf> {
        let (Comparison { results, details, .. }, warning) = Comparison::read(&self.folder)?;
        if let Some(warning) = warning {
            front_end.tell(Severity::Warning, warning.into());
        }
        let (folder, mut batch) = (Folder::lock(&self.folder)?, Batch::default());
        reporting::tell_of(&folder, front_end);
        let page = reporting::save(&mut batch, &folder, &results, &details, &self.figures)?;
        batch.commit()?;
        Ok(page)
    }
}
