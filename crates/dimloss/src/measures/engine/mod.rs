//! The pass over the rows that the rank and stress measures share.

pub(crate) mod coranking;
pub(crate) mod distance_rows;
pub(crate) mod needs;
pub(crate) mod pass;
pub(crate) mod rank_stats;
pub(crate) mod ranking;
mod row_view;
pub(crate) mod sums;
