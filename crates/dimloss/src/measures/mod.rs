//! The quality measures and their registry.
//!
//! δ and ρ are a pair's distance and rank in the data; ζ and r are those in the map.

mod asim;
pub(crate) mod checkviz;
pub(crate) mod comparison;
pub(crate) mod coranking;
pub(crate) mod curves;
pub(crate) mod facts;
mod graph;
mod info;
mod labels;
mod neighborhood;
mod nieqa;
mod pair_order;
mod pairs;
mod pass;
mod patches;
mod procrustes;
mod rank_errors;
mod ranking;
mod reconstruction;
mod smoothed;
mod spec;
mod stress;
mod sums;
pub(crate) mod survey;
mod topographic;

pub use info::MeasureInfo;
pub use spec::MeasureSpec;

/// Every measure, in the order in which they are listed.
pub fn measures() -> &'static [MeasureInfo] {
    static MEASURES: &[MeasureInfo] = &[
        neighborhood::TRUSTWORTHINESS,
        neighborhood::CONTINUITY,
        neighborhood::Q_T,
        neighborhood::Q_NX,
        neighborhood::LCMC,
        neighborhood::R_NX,
        curves::AUC_R_NX,
        neighborhood::B_NX,
        curves::K_MAX,
        curves::Q_LOCAL,
        curves::Q_GLOBAL,
        rank_errors::MRRE_FALSE,
        rank_errors::MRRE_MISSING,
        rank_errors::MRRE,
        rank_errors::KONIG,
        rank_errors::Q_ND,
        curves::TRIPLET_ACCURACY,
        stress::RAW_STRESS,
        stress::NORMALIZED_STRESS,
        stress::SCALE_NORMALIZED_STRESS,
        stress::S_STRESS,
        stress::SAMMON_STRESS,
        stress::SAMMON_STRESS_SCALED,
        pair_order::KRUSKAL_STRESS,
        pair_order::SPEARMAN_RHO,
        rank_errors::TOPOGRAPHIC_PRODUCT,
        topographic::TOPOGRAPHIC_FUNCTION,
        checkviz::CHECKVIZ_FALSE,
        checkviz::CHECKVIZ_TEAR,
        smoothed::SMOOTHED_PRECISION,
        smoothed::SMOOTHED_RECALL,
        smoothed::RANK_SMOOTHED_PRECISION,
        smoothed::RANK_SMOOTHED_RECALL,
        graph::RESIDUAL_VARIANCE,
        graph::RELATIVE_ERROR,
        graph::Q_GB,
        graph::Q_Y,
        procrustes::PROCRUSTES,
        procrustes::PROCRUSTES_CONFORMAL,
        nieqa::NIEQA_LOCAL,
        nieqa::NIEQA_GLOBAL,
        nieqa::NIEQA,
        labels::KNN_ACCURACY,
        labels::CLASSIFICATION_ERROR,
        labels::NEIGHBORHOOD_HIT,
        labels::DISTANCE_CONSISTENCY,
        labels::CA_TRUSTWORTHINESS,
        labels::CA_CONTINUITY,
        reconstruction::RECONSTRUCTION_ERROR,
        reconstruction::LINEAR_RECONSTRUCTION_ERROR,
        curves::RANK_CURVES,
        curves::PRECISION_RECALL,
        coranking::CORANKING,
        pair_order::SHEPARD,
    ];
    MEASURES
}
