//! What the readers of several formats use.

pub(super) mod budget;
pub(super) mod bytes;
pub(super) mod dates;
pub(super) mod hdf5;
pub(super) mod number;
pub(super) mod sparse;
