//! Each plot, drawn once for both the page and the figures.

pub(crate) mod curves;
pub(crate) mod diagnostics;
pub(crate) mod maps;
pub(crate) mod paper;
pub(crate) mod rankings;
pub(crate) mod spectrum;
mod widths;

pub(crate) use widths::{FIGURE_WIDTH, PANEL_WIDTH};
