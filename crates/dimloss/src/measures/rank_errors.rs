//! Measures of how far each point's near neighbours move in its order.

use super::engine::rank_stats::RankedNeighbor;
use super::facts::{Facts, Vote};
use super::info::Definition::Plain;
use super::info::{LOCAL, Measure, MeasureInfo, RANKED, ValueKind, parameterized};
use super::input::{MeasureInput, MeasureOutput, ScoredRows};
use crate::error::{Result, ensure};
use crate::space::Space;
use crate::spec::params::Share;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::num::NonZeroUsize;

pub(super) const MRRE_FALSE: MeasureInfo = MeasureInfo {
    id: "mrre_false",
    meaning: "The mean relative error in the ranks of the map's neighbours.",
    range: "0 to 1, and past 1 as k nears n/2",
    chance: Some("about ½"),
    source: "Lee & Verleysen 2007",
    peers: Some(
        "ZADU reports 1 − error. coRanking normalises by |n − 2a| and always divides by the rank in the map.",
    ),
    kind: ValueKind::Loss,
    chance_level: chance_mrre,
    definition: Plain(|input, k| mrre(input, k, 1.0)),
    ..LOCAL
};

pub(super) const MRRE_MISSING: MeasureInfo = MeasureInfo {
    id: "mrre_missing",
    meaning: "The mean relative error in the ranks of the true neighbours.",
    definition: Plain(|input, k| mrre(input, k, 0.0)),
    ..MRRE_FALSE
};

pub(super) const MRRE: MeasureInfo = MeasureInfo {
    id: "mrre",
    meaning: "Both mean relative rank errors in one number.",
    facts: Facts { vote: Vote::UnlessWith(&["mrre_false", "mrre_missing"]), ..Facts::NONE },
    definition: parameterized::<MrreParams>(),
    ..MRRE_FALSE
};

pub(super) const KONIG: MeasureInfo = MeasureInfo {
    id: "konig",
    meaning: "Credit for each near neighbour that keeps its exact rank, or nearly.",
    chance: Some("(1 + k1 + k2)/(3(n−1))"),
    source: "König 2000",
    our_reading: true,
    definition: parameterized::<KonigParams>(),
    ..RANKED
};

pub(super) const Q_ND: MeasureInfo = MeasureInfo {
    id: "q_nd",
    meaning: "The share of true neighbours whose rank changes by no more than a tolerance.",
    chance: Some("about (k/2 + tolerance)/n"),
    source: "Mokbel et al. 2013",
    our_reading: true,
    peers: Some("coRanking's pointwise quality counts the pairs that are near in either space."),
    definition: parameterized::<QndParams>(),
    ..LOCAL
};

pub(super) const TOPOGRAPHIC_PRODUCT: MeasureInfo = MeasureInfo {
    id: "topographic_product",
    meaning: "Negative if the map has too few dimensions, positive if too many; errors can cancel at 0.",
    range: "any",
    source: "Bauer & Pawelzik 1992",
    peers: Some("ZADU agrees. k = n − 1 gives the original."),
    kind: ValueKind::Descriptive,
    on_ranks: false,
    definition: Plain(topographic_product),
    ..LOCAL
};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct MrreParams {
    /// The weight of `mrre_false`, from 0 to 1; `mrre_missing` has the rest.
    beta: Share,
}

impl Default for MrreParams {
    fn default() -> Self {
        Self { beta: Share(0.5) }
    }
}

impl Measure for MrreParams {
    fn score(&self, input: &MeasureInput, k: usize) -> Result<MeasureOutput> {
        mrre(input, k, self.beta.0)
    }
}

fn worst_rank_error(n: usize, k: usize) -> f64 {
    (1..=k).map(|rank| (n + 1).abs_diff(2 * rank) as f64 / rank as f64).sum()
}

/// `mrre_false` with the weight `beta`, and `mrre_missing` with the rest.
pub(super) fn mrre(input: &MeasureInput, k: usize, beta: f64) -> Result<MeasureOutput> {
    let worst = worst_rank_error(input.ranked_among(), k);
    let error = |neighbors: &[RankedNeighbor]| {
        neighbors
            .iter()
            .zip(1..)
            .map(|(neighbor, own)| f64::from(neighbor.other_rank.abs_diff(own)) / f64::from(own))
            .sum::<f64>()
    };
    input.mean(|_, row| (beta * error(&row.in_map[..k]) + (1.0 - beta) * error(&row.in_data[..k])) / worst)
}

fn chance_mrre(scored: &ScoredRows, k: f64) -> Option<f64> {
    let (n, k) = (scored.ranked_among(), k as usize);
    let moved =
        |own: usize| (own * (own - 1) + (n - 1 - own) * (n - own)) as f64 / (2 * (n - 1) * own) as f64;
    Some((1..=k).map(moved).sum::<f64>() / worst_rank_error(n, k))
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct KonigParams {
    /// How many neighbours earn credit; at least 1.
    k1: usize,
    /// The wider circle that still earns a third of the credit; above k1, and at most n − 1.
    k2: usize,
}

impl Default for KonigParams {
    fn default() -> Self {
        Self { k1: 4, k2: 10 }
    }
}

impl Measure for KonigParams {
    fn score(&self, input: &MeasureInput, _: usize) -> Result<MeasureOutput> {
        ensure!(
            self.k2 < input.ranked_among(),
            "k2 = {} needs more than {} rows",
            self.k2,
            input.ranked_among()
        );
        let credit = |(neighbor, own): (&RankedNeighbor, u32)| {
            let rank = neighbor.other_rank as usize;
            f64::from(neighbor.other_rank == own) + f64::from(rank <= self.k1) + f64::from(rank <= self.k2)
        };
        input.mean(|_, row| {
            row.in_data[..self.k1].iter().zip(1..).map(credit).sum::<f64>() / (3 * self.k1) as f64
        })
    }

    fn depth(&self) -> usize {
        self.k1
    }

    fn chance(&self, scored: &ScoredRows, _: f64) -> Option<f64> {
        (self.k2 < scored.ranked_among())
            .then(|| (1 + self.k1 + self.k2) as f64 / (3 * (scored.ranked_among() - 1)) as f64)
    }

    fn fault(&self) -> Option<&'static str> {
        (self.k1 == 0 || self.k1 >= self.k2).then_some("1 ≤ k1 < k2 must hold")
    }
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct QndParams {
    /// The rank tolerance, from 1; by default k.
    t: Option<NonZeroUsize>,
}

impl Measure for QndParams {
    fn score(&self, input: &MeasureInput, k: usize) -> Result<MeasureOutput> {
        let tolerance = self.t.map_or(k, usize::from);
        let kept = |neighbors: &[RankedNeighbor]| -> Vec<usize> {
            let close = |(neighbor, own): &(&RankedNeighbor, u32)| {
                neighbor.other_rank.abs_diff(*own) as usize <= tolerance
            };
            neighbors[..k]
                .iter()
                .zip(1..)
                .filter(close)
                .map(|(neighbor, _)| neighbor.index as usize)
                .collect()
        };
        // A row's term also counts the rows whose neighbour it is. A sample cannot tell those, but the
        // mean is the same without them.
        if input.sampled() {
            return input.mean(|_, row| kept(&row.in_data).len() as f64 / k as f64);
        }
        let mut kept_by = vec![0; input.ranked_among()];
        input.stats.rows.iter().flat_map(|row| kept(&row.in_data)).for_each(|index| kept_by[index] += 1);
        input.mean(|index, row| (kept(&row.in_data).len() + kept_by[index]) as f64 / (2 * k) as f64)
    }

    fn chance(&self, scored: &ScoredRows, k: f64) -> Option<f64> {
        let (last, tolerance) = (scored.ranked_among() - 1, self.t.map_or(k as usize, usize::from));
        let places =
            |own: usize| own.saturating_add(tolerance).min(last) + 1 - own.saturating_sub(tolerance).max(1);
        Some((1..=k as usize).map(places).sum::<usize>() as f64 / (k * last as f64))
    }
}

fn topographic_product(input: &MeasureInput, k: usize) -> Result<MeasureOutput> {
    let repeats = |space: &Space| space.duplicates().distinct.len() < space.len();
    ensure!(!repeats(input.data) && !repeats(input.map), "the data or the map has repeated rows");
    input.mean(|_, row| {
        let (mut running, mut total) = (0.0, 0.0);
        for ((in_data, in_map), count) in row.in_data[..k].iter().zip(&row.in_map).zip(1..) {
            running += (in_map.other_distance / in_data.distance).ln()
                + (in_map.distance / in_data.other_distance).ln();
            total += running / f64::from(2 * count);
        }
        total / k as f64
    })
}
