//! What is read from a study's cells: each data set's verdict, and the rankings across data sets.

pub(super) mod correlation;
pub(super) mod curves;
pub(super) mod guarded;
pub(super) mod paper;
pub(super) mod ranks;
mod ties;
pub(super) mod verdict;
