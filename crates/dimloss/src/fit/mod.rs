//! Fits a method by the rules that hold for all of them, and keeps the result as a model.

pub(crate) mod embedding;
mod landmarks;
pub(crate) mod memory;
pub(crate) mod model;
mod training;
