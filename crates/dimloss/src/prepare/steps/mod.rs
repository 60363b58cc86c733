//! The steps that work on a dense table.

pub(super) mod cellwise;
pub(super) mod indicators;
pub(super) mod pca;
pub(super) mod quantile;
pub(super) mod shares;
pub(super) mod variable;
