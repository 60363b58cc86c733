//! A table as it is analysed: its checks, its scaling, its metric, its dimensions and its twin in noise.

pub(crate) mod axes;
pub(crate) mod builder;
pub(crate) mod checks;
pub(crate) mod dataset;
mod empty_rows;
mod inspection;
pub(crate) mod intrinsic;
pub(crate) mod metric;
mod outliers;
pub(crate) mod scaling;
pub(crate) mod signal;
mod suggestions;
pub(crate) mod twin;
