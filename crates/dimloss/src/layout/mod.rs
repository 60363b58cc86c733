//! What the descents share: affinities, losses of pairs, their gradients, and starting layouts.

pub(crate) mod affinity;
pub(crate) mod barnes_hut;
pub(crate) mod barnes_hut_tsne;
pub(crate) mod fuzzy_set;
pub(crate) mod gradient;
pub(crate) mod initialization;
pub(crate) mod losses;
pub(crate) mod rank_gradient;
pub(crate) mod row_gradient;
pub(crate) mod soft_ranks;
pub(crate) mod umap_sgd;
