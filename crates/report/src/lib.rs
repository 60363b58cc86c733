//! Results as one HTML page and as figures. Internal to dimloss: nothing here is stable.
//!
//! No score is computed here, and no file is read or written. A module imports only from lower layers.
//!
//! Layers, low to high: words, verdict, shrinking, details, assessment, draw, summary, content, tables, charts, page, figures.
//!
//! A front end hands over results with their `details` (or an `assessment` of given maps). `summary` gives
//! each data set one shape, and `content` gathers them. `charts` plots them with the SVG parts in `draw`,
//! and `page` and `figures` arrange the charts.

mod assessment;
mod charts;
mod content;
mod details;
mod draw;
mod figures;
mod page;
pub mod shrinking;
mod summary;
pub mod tables;
pub mod verdict;
pub mod words;

pub use assessment::Assessment;
pub use charts::scatter::{Arrow, ScatterPlot};
pub use details::Details;
pub use figures::export::{ExportError, Exporter, Format};
pub use figures::{Figure, frontier_figure};
pub use page::frontier::frontier_page;

use content::Content;
use dimloss::study::Results;

/// Results that are ready to be shown as a page or as figures.
pub struct Report<'a>(Content<'a>);

impl<'a> Report<'a> {
    /// `details` has one item for each data set of `results`, in the same order.
    pub fn of_comparison(results: &'a Results, details: &'a [Details]) -> Self {
        Self(Content::of_comparison(results, details))
    }

    pub fn of_assessment(assessment: &'a Assessment, details: &'a Details) -> Self {
        Self(Content::of_assessment(assessment, details))
    }

    /// The report as one HTML page, which needs no other file.
    pub fn html(&self) -> String {
        page::render(&self.0)
    }

    pub fn figures(&self) -> Vec<Figure> {
        figures::all(&self.0)
    }
}
