//! A table as it is analysed: its checks, its scaling, its metric and its intrinsic dimension.

pub(crate) mod checks;
pub(crate) mod dataset;
mod empty_rows;
mod inspection;
pub(crate) mod intrinsic;
pub(crate) mod metric;
mod outliers;
pub(crate) mod scaling;
