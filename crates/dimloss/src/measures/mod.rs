//! The quality measures and their registry.
//!
//! δ and ρ are a pair's distance and rank in the data; ζ and r are those in the map.

mod asim;
mod checkviz;
mod class_geometry;
mod clustering;
mod coranking;
pub(crate) mod curves;
mod custom;
mod densities;
pub(crate) mod engine;
pub(crate) mod facts;
mod gaps;
mod graph;
mod info;
pub(crate) mod input;
mod labels;
pub(crate) mod memory;
mod neighborhood;
mod nieqa;
mod pair_order;
mod pairs;
mod patches;
mod procrustes;
mod rank_errors;
mod reconstruction;
mod registry;
mod shared_neighbors;
mod smoothed;
mod spec;
mod steadiness;
mod stress;
mod topographic;

pub use info::MeasureInfo;
pub use registry::measures;
pub use spec::MeasureSpec;
