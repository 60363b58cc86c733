//! What several methods share.

pub mod alignment;
pub mod classes;
pub mod competition;
pub mod curvilinear;
pub mod grid;
pub mod kernel_check;
pub mod linear;
pub mod max_iter;
pub mod mixture;
pub mod neighbor_embedding;
pub mod neighbors;
pub mod network;
pub mod sdp;
pub mod stress;
