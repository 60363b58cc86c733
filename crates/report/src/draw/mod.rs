//! The parts from which charts are drawn. They know nothing of the results.

mod axis;
mod bars;
mod colour;
mod drawing;
mod legends;
mod method_styles;
mod plot;

pub(crate) use axis::Axis;
pub(crate) use bars::{Bar, bars};
pub(crate) use colour::{Colour, DARK_GREY, LIGHT_GREY, TEXT_COLOUR, WHITE};
pub(crate) use drawing::{Drawing, TextStyle, path_data, px, text_width};
pub(crate) use legends::{colour_bar, legend, swatches};
pub(crate) use method_styles::MethodStyles;
pub(crate) use plot::Plot;
