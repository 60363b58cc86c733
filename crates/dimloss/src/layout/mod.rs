//! What the gradient descents share: affinities, pair losses, their gradients, and initial layouts.
//!
//! A layout is a map in single precision, stored axis by axis. A pair's force is the factor of `y_i − y_j`
//! in the gradient. δ is a distance in the data, and ζ one in the map.

pub(crate) mod affinity;
mod attraction;
pub(crate) mod barnes_hut;
pub(crate) mod barnes_hut_tsne;
pub(crate) mod density;
pub(crate) mod fuzzy_set;
pub(crate) mod gradient;
pub(crate) mod initialization;
pub(crate) mod losses;
pub(crate) mod rank_gradient;
pub(crate) mod row_gradient;
pub(crate) mod soft_ranks;
pub(crate) mod umap_sgd;
