//! The parts from which charts are drawn. They know nothing of the results.

mod axis;
mod bars;
mod cell_table;
mod colour;
mod dots;
mod drawing;
pub(crate) mod geometry;
mod labels;
mod legends;
mod method_styles;
mod palette;
mod plot;
mod symbols;

pub(crate) use axis::Axis;
pub(crate) use bars::{Bar, bars};
pub(crate) use cell_table::{TableCell, cell_table};
pub(crate) use colour::{Colour, DARK_GREY, LIGHT_GREY, TEXT_COLOUR, WHITE};
pub(crate) use dots::dots;
pub(crate) use drawing::{Drawing, TextStyle, path_data, px, text_width};
pub(crate) use labels::{Labeller, Markers, Placement};
pub(crate) use legends::{colour_bar, legend, level_legend, swatches};
pub(crate) use method_styles::MethodStyles;
pub(crate) use palette::{MISSING_COLOUR, NUMBER_GRADIENT, class_colour};
pub(crate) use plot::Plot;
pub(crate) use symbols::Symbol;
