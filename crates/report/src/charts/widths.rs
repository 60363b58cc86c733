//! The sizes at which charts are drawn, in pixels.

/// A chart that fits a phone, or stands beside others.
pub(crate) const PANEL_WIDTH: f64 = 340.0;
/// The margin around a figure that stands alone.
pub(crate) const FIGURE_MARGIN: f64 = 12.0;
/// With its margins, a figure spans 180 mm: both columns of a journal.
pub(crate) const FIGURE_WIDTH: f64 = 680.0 - 2.0 * FIGURE_MARGIN;
/// With its margins, a figure is at most 240 mm high.
pub(crate) const FIGURE_HEIGHT: f64 = 907.0 - 2.0 * FIGURE_MARGIN;
