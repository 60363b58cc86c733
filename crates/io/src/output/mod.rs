//! Everything that writes files, and what reads dimloss's own files back.

pub(crate) mod folder;
mod journal;
pub(crate) mod models;
pub(crate) mod stored;
pub(crate) mod write;
