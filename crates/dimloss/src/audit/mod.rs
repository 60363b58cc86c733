//! Says which of the things that a map shows are in the data: islands, gaps, sizes, distances and strays.
//!
//! The groups of the data are found from the data alone, once for all its maps. Each map's islands are then
//! laid over them, and `findings` puts the differences in words.

mod coordinates;
mod dubious;
pub(crate) mod finding;
mod findings;
mod groups;
mod islands;
mod meaning;
pub(crate) mod memory;
pub(crate) mod noise;
pub(crate) mod options;
mod partition;
pub(crate) mod results;
mod sample;
