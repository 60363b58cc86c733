//! From a raw table to the numbers that are analysed: the registry of steps, and which steps a table needs.

pub(crate) mod advice;
pub(crate) mod context;
pub(crate) mod counts;
mod dispersion;
pub(crate) mod gower;
mod levels;
pub(crate) mod named_columns;
pub(crate) mod pipeline;
pub(crate) mod registry;
pub(crate) mod sparse;
pub(crate) mod spec;
mod step;
mod steps;
pub(crate) mod table;
