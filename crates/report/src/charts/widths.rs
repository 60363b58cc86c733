//! The widths at which charts are drawn, in pixels.

/// A chart that fits a phone, or stands beside others.
pub(crate) const PANEL_WIDTH: f64 = 340.0;
/// A figure that stands alone.
pub(crate) const FIGURE_WIDTH: f64 = 700.0;
