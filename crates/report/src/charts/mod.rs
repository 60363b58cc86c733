//! Each plot, drawn once for both the page and the figures.

pub(crate) mod critical_difference;
pub(crate) mod curves;
pub(crate) mod diagnostics;
pub(crate) mod error_kinds;
pub(crate) mod frontier;
pub(crate) mod maps;
mod p_values;
pub(crate) mod paper;
pub(crate) mod rankings;
pub(crate) mod scatter;
pub(crate) mod sheets;
pub(crate) mod spectrum;
pub(crate) mod study;
mod widths;

pub(crate) use widths::{FIGURE_HEIGHT, FIGURE_MARGIN, FIGURE_WIDTH, PANEL_WIDTH};
