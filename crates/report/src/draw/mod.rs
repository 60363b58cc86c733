//! The parts from which charts are drawn. They know nothing of the results.

mod axis;
mod bars;
mod colour;
mod drawing;
mod keys;
mod looks;
mod plot;

pub(crate) use axis::Axis;
pub(crate) use bars::{Bar, bars};
pub(crate) use colour::{Colour, FAINT, INK, MUTED, WHITE};
pub(crate) use drawing::{Drawing, Style, outline, px, text_width};
pub(crate) use keys::{legend, ramp, swatches};
pub(crate) use looks::{Look, Looks};
pub(crate) use plot::Plot;
