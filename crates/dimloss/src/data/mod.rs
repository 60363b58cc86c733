//! A table as it is analysed: its checks, its preparation and its intrinsic dimension.

pub(crate) mod dataset;
pub(crate) mod directions;
pub(crate) mod inspection;
pub(crate) mod intrinsic;
pub(crate) mod prepare;
