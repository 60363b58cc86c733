//! Each plot, drawn once for both the page and the figures.

pub(crate) mod curves;
pub(crate) mod diagnostics;
pub(crate) mod maps;
pub(crate) mod rankings;
pub(crate) mod study;

/// The width of a panel, which fits a phone, and of a chart that has a line to itself.
pub(crate) const PANEL: f64 = 340.0;
pub(crate) const WIDE: f64 = 700.0;
