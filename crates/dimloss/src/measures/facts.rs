//! What the rest of the program needs to know about a measure, so that none is singled out by its id.

/// Which way a measure's value improves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// A higher value is better.
    Higher,
    /// A lower value is better.
    Lower,
}

impl Direction {
    /// The factor that turns a value into one for which higher is better.
    pub fn sign(self) -> f64 {
        match self {
            Self::Higher => 1.0,
            Self::Lower => -1.0,
        }
    }
}

/// The part of a registry entry that only programs read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Facts {
    /// The name in plain words, for a column's heading.
    pub plain_name: Option<&'static str>,
    /// What a map that is best by it is advised for.
    pub purpose: Option<Purpose>,
    /// Whether a table with room for few measures shows it before the others.
    pub headline: bool,
    /// The quality of a perfect map.
    pub ceiling: Ceiling,
    /// Whether an iteration finds its value, which is then only as accurate as that one's tolerance.
    pub(crate) iterative: bool,
    /// Whether it counts any of some tied rows as right, so that their order hardly matters.
    pub(crate) forgives_ties: bool,
    pub(crate) vote: Vote,
    pub(crate) surrogate: Option<Surrogate>,
}

impl Facts {
    /// The facts of a measure that nothing treats apart.
    pub(crate) const NONE: Self = Self {
        plain_name: None,
        purpose: None,
        headline: false,
        ceiling: Ceiling::One,
        iterative: false,
        forgives_ties: false,
        vote: Vote::Own,
        surrogate: None,
    };

    pub(crate) const fn named(plain_name: &'static str) -> Self {
        Self { plain_name: Some(plain_name), ..Self::NONE }
    }
}

/// What a verdict advises a map for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The measure is the share of each row's k nearest neighbours that the map keeps.
    Neighbors,
    /// The measure is the rank correlation of the distances.
    Distances,
    /// The measure is the share of the rows whose neighbours in the map are of their class.
    Classes,
}

/// The quality of a perfect map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ceiling {
    /// Exactly 1.
    One,
    /// 1 − k/(n − 1).
    OneLessChance,
    /// Under 1, by an amount that depends on the measure's parameters.
    BelowOne,
}

/// How a measure counts in the guarded ranking, where none may count twice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Vote {
    /// As itself, or as its scale-free form.
    Own,
    /// As the measure of this id.
    As(&'static str),
    /// As itself, unless one of the measures that it blends or repeats is there too.
    UnlessWith(&'static [&'static str]),
}

/// The smooth function of ranks that is descended in order to improve a measure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Surrogate {
    AucRNx,
    QNx,
    /// Trustworthiness with this weight, and continuity with the rest.
    Trustworthiness {
        weight: f64,
    },
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::measures::measures;

    /// Entries are written as changes to other entries, so a fact could be inherited by mistake.
    #[test]
    fn each_fact_belongs_to_the_measures_that_it_is_true_of() {
        let those = |holds: fn(&Facts) -> bool| {
            Vec::from_iter(measures().iter().filter(|info| holds(&info.facts)).map(|info| info.id)).join(" ")
        };
        assert_eq!(
            those(|facts| facts.plain_name.is_some()),
            "trustworthiness continuity q_nx knn_recall auc_r_nx scale_normalized_stress sammon_stress \
             kruskal_stress spearman_rho knn_accuracy"
        );
        assert_eq!(those(|facts| facts.purpose.is_some()), "q_nx spearman_rho knn_accuracy");
        assert_eq!(those(|facts| facts.forgives_ties), "knn_recall");
        assert_eq!(those(|facts| facts.headline), "q_nx auc_r_nx spearman_rho");
        assert_eq!(those(|facts| facts.ceiling != Ceiling::One), "lcmc q_y");
        assert_eq!(
            those(|facts| facts.iterative),
            "procrustes procrustes_conformal nieqa_local nieqa_global nieqa"
        );
        assert_eq!(
            those(|facts| facts.vote != Vote::Own),
            "q_t q_nx knn_recall lcmc r_nx mrre q_y nieqa reconstruction_error"
        );
        assert_eq!(
            those(|facts| facts.surrogate.is_some()),
            "trustworthiness continuity q_t q_nx lcmc r_nx auc_r_nx"
        );
    }
}
