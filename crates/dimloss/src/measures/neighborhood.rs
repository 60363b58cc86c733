//! Measures of who is among each point's k nearest neighbours.

use super::engine::needs::Needs;
use super::engine::rank_stats::{RankedNeighbor, RowStats};
use super::facts::{Ceiling, Facts, Purpose, Surrogate, Vote};
use super::info::Definition::Plain;
use super::info::{LOCAL, Measure, MeasureInfo, ValueKind, parameterized};
use super::input::{MeasureInput, MeasureOutput, ScoredRows};
use crate::error::{Result, ensure};
use crate::spec::params::Share;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const TRUSTWORTHINESS: MeasureInfo = MeasureInfo {
    id: "trustworthiness",
    meaning: "How free the map's neighbourhoods are of strangers from far away.",
    chance: Some("a little over ½"),
    source: "Venna & Kaski 2001",
    peers: Some(
        "scikit-learn orders tied distances arbitrarily and refuses k ≥ n/2. ZADU and coRanking agree; ZADU's default k is 20.",
    ),
    chance_level: chance_trustworthiness,
    facts: Facts {
        surrogate: Some(Surrogate::Trustworthiness { weight: 1.0 }),
        ..Facts::named("no strangers")
    },
    definition: Plain(|input, k| q_t(input, k, 1.0)),
    ..LOCAL
};

pub(super) const CONTINUITY: MeasureInfo = MeasureInfo {
    id: "continuity",
    meaning: "How close the map keeps each point's true neighbours.",
    peers: Some(
        "scikit-learn gives it as trustworthiness with the arguments swapped. ZADU and coRanking agree.",
    ),
    facts: Facts { surrogate: Some(Surrogate::Trustworthiness { weight: 0.0 }), ..Facts::named("no tears") },
    definition: Plain(|input, k| q_t(input, k, 0.0)),
    ..TRUSTWORTHINESS
};

pub(super) const Q_T: MeasureInfo = MeasureInfo {
    id: "q_t",
    meaning: "Trustworthiness and continuity in one number.",
    peers: None,
    facts: Facts {
        vote: Vote::UnlessWith(&["trustworthiness", "continuity"]),
        surrogate: Some(Surrogate::Trustworthiness { weight: 0.5 }),
        ..Facts::NONE
    },
    definition: parameterized::<QtParams>(),
    ..TRUSTWORTHINESS
};

pub(super) const Q_NX: MeasureInfo = MeasureInfo {
    id: "q_nx",
    aliases: &["agreement_rate"],
    meaning: "The share of true neighbours that are still neighbours in the map.",
    chance: Some("k/(n−1)"),
    source: "Lee & Verleysen 2009; Akkucuk & Carroll 2006",
    peers: Some("coRanking agrees unless distances tie, where its sort is unstable."),
    chance_level: |scored, k| Some(k / (scored.ranked_among() - 1) as f64),
    needs: Needs::MEMBERS,
    // q_nx, lcmc and r_nx are linear in one another, so they share one vote.
    facts: Facts {
        purpose: Some(Purpose::Neighbors),
        headline: true,
        vote: Vote::As("r_nx"),
        surrogate: Some(Surrogate::QNx),
        ..Facts::named("neighbours kept")
    },
    definition: Plain(|input, k| input.mean(|_, row| kept(row, k) / k as f64)),
    ..LOCAL
};

pub(super) const KNN_RECALL: MeasureInfo = MeasureInfo {
    id: "knn_recall",
    meaning: "The share of neighbours kept, where any row tied with the k-th nearest counts as a true one.",
    chance: Some("k/(n−1), and more where distances tie"),
    source: "Aumüller, Bernhardsson & Faithfull 2020",
    peers: Some(
        "It is q_nx where no distances tie. The recall of ANN-Benchmarks allows for ties in this way too.",
    ),
    chance_level: chance_knn_recall,
    needs: Needs::MEMBERS,
    facts: Facts {
        forgives_ties: true,
        vote: Vote::UnlessWith(&["q_nx", "lcmc", "r_nx"]),
        ..Facts::named("neighbours or ties")
    },
    definition: Plain(knn_recall),
    ..LOCAL
};

pub(super) const LCMC: MeasureInfo = MeasureInfo {
    id: "lcmc",
    meaning: "The share of neighbours kept, less what chance would keep.",
    range: "−k/(n−1) to 1 − k/(n−1)",
    chance: Some("0"),
    source: "Chen & Buja 2009",
    peers: Some("ZADU and coRanking agree."),
    chance_level: |_, _| Some(0.0),
    needs: Needs::MEMBERS,
    facts: Facts {
        ceiling: Ceiling::OneLessChance,
        vote: Vote::As("r_nx"),
        surrogate: Some(Surrogate::QNx),
        ..Facts::NONE
    },
    definition: Plain(lcmc),
    ..LOCAL
};

pub(super) const R_NX: MeasureInfo = MeasureInfo {
    id: "r_nx",
    aliases: &["corrected_agreement_rate"],
    meaning: "The share of neighbours kept, rescaled so that chance is 0 and perfect is 1.",
    range: "up to 1",
    source: "Lee et al. 2013",
    peers: Q_NX.peers,
    facts: Facts { vote: Vote::As("r_nx"), surrogate: Some(Surrogate::QNx), ..Facts::NONE },
    definition: Plain(|input, k| {
        check_non_neighbors(input, k)?;
        input.mean(|_, row| r_nx(kept(row, k) / k as f64, k, input.ranked_among()))
    }),
    ..LCMC
};

pub(super) const B_NX: MeasureInfo = MeasureInfo {
    id: "b_nx",
    meaning: "Positive if the map flattens the data, negative if it tears it.",
    range: "−1 to 1",
    source: "Lee & Verleysen 2009",
    peers: Some("It has the sign of Lee's own code and of coRanking."),
    kind: ValueKind::Descriptive,
    facts: Facts::NONE,
    definition: Plain(|input, k| {
        let direction = |(neighbor, own): (&RankedNeighbor, u32)| {
            f64::from(neighbor.other_rank as usize <= k) * f64::from(neighbor.other_rank.cmp(&own) as i8)
        };
        input.mean(|_, row| row.in_data[..k].iter().zip(1..).map(direction).sum::<f64>() / k as f64)
    }),
    ..LCMC
};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct QtParams {
    /// The weight of trustworthiness, from 0 to 1; continuity has the rest.
    alpha: Share,
}

impl Default for QtParams {
    fn default() -> Self {
        Self { alpha: Share(0.5) }
    }
}

impl Measure for QtParams {
    fn score(&self, input: &MeasureInput, k: usize) -> Result<MeasureOutput> {
        q_t(input, k, self.alpha.0)
    }

    fn surrogate(&self) -> Option<Surrogate> {
        Some(Surrogate::Trustworthiness { weight: self.alpha.0 })
    }
}

/// How many of a row's k nearest in the data are so in the map too.
fn kept(row: &RowStats, k: usize) -> f64 {
    row.in_data[..k].iter().filter(|neighbor| neighbor.other_rank as usize <= k).count() as f64
}

fn knn_recall(input: &MeasureInput, k: usize) -> Result<MeasureOutput> {
    input.mean(|index, row| {
        let reach = *input.data.tied_with(index, row.in_data[k - 1].distance).end();
        let is_right = |near: &&RankedNeighbor| {
            near.other_rank as usize <= k || input.data.distance(index, near.index as usize) <= reach
        };
        row.in_map[..k].iter().filter(is_right).count() as f64 / k as f64
    })
}

/// The share of all the other rows that would count as right.
fn chance_knn_recall(scored: &ScoredRows, k: f64) -> Option<f64> {
    let ties = scored.ties_at(k as usize).ok()?;
    let right: usize = ties.iter().map(|tie| tie.map_or(k as usize, |tie| tie.nearer + tie.tied)).sum();
    Some(right as f64 / (ties.len() * (scored.ranked_among() - 1)) as f64)
}

/// `r_nx` from `q_nx`.
pub(super) fn r_nx(share: f64, k: usize, n: usize) -> f64 {
    ((n - 1) as f64 * share - k as f64) / (n - 1 - k) as f64
}

pub(super) fn lcmc(input: &MeasureInput, k: usize) -> Result<MeasureOutput> {
    input.mean(|_, row| kept(row, k) / k as f64 - k as f64 / (input.ranked_among() - 1) as f64)
}

/// Refuses a k that leaves no point outside a neighbourhood.
pub(super) fn check_non_neighbors(input: &MeasureInput, k: usize) -> Result<()> {
    ensure!(k + 1 < input.ranked_among(), "at k = n − 1 every point is a neighbour of every other");
    Ok(())
}

/// The most that one point's neighbours can be ranked past k, all together.
fn worst_excess(n: f64, k: f64) -> f64 {
    if 2.0 * k < n { k * (2.0 * n - 3.0 * k - 1.0) / 2.0 } else { (n - k) * (n - k - 1.0) / 2.0 }
}

/// One row's trustworthiness from its neighbours in the map, or its continuity from those in the data.
pub(super) fn trust<'a>(neighbors: impl IntoIterator<Item = &'a RankedNeighbor>, k: usize, n: usize) -> f64 {
    let excess: usize =
        neighbors.into_iter().map(|neighbor| (neighbor.other_rank as usize).saturating_sub(k)).sum();
    1.0 - excess as f64 / worst_excess(n as f64, k as f64)
}

/// Trustworthiness with the weight `alpha`, and continuity with the rest.
pub(super) fn q_t(input: &MeasureInput, k: usize, alpha: f64) -> Result<MeasureOutput> {
    check_non_neighbors(input, k)?;
    let n = input.ranked_among();
    input
        .mean(|_, row| alpha * trust(&row.in_map[..k], k, n) + (1.0 - alpha) * trust(&row.in_data[..k], k, n))
}

fn chance_trustworthiness(scored: &ScoredRows, k: f64) -> Option<f64> {
    let n = scored.ranked_among() as f64;
    Some(1.0 - k * (n - 1.0 - k) * (n - k) / (2.0 * (n - 1.0)) / worst_excess(n, k))
}
