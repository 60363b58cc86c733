//! Everything that writes files, and what reads dimloss's own files back.
//!
//! Layers, low to high: identity, access, destination, batch, write, models, journal, stored, folder.

mod access;
pub(crate) mod batch;
pub(crate) mod destination;
pub(crate) mod folder;
pub(crate) mod identity;
mod journal;
pub(crate) mod models;
pub(crate) mod stored;
pub(crate) mod write;
