//! Scores maps against their data: which rows, by which measures, and which map is best.

pub mod diagnosis;
pub(crate) mod holdout;
mod isometry;
pub(crate) mod memory;
pub(crate) mod options;
pub(crate) mod plan;
pub(crate) mod remote;
pub(crate) mod scores;
pub(crate) mod spec;
pub(crate) mod ties;
pub(crate) mod topics;

pub(crate) use options::DEFAULT_K;
