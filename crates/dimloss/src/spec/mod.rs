//! Specs such as `isomap:n_neighbors=12`: their parameters, and the values that results hold.

pub(crate) mod params;
pub(crate) mod value;
