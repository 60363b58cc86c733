//! Measures of how far each point's near neighbours move in its order.

use super::comparison::{Comparison, Finding};
use super::facts::{Facts, Vote};
use super::info::Definition::Plain;
use super::info::{Formula, LOCAL, MeasureInfo, RANKED, Reading, tunable};
use super::survey::Link;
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
    reading: Reading::Loss,
    expected: chance_of_rank_error,
    formula: Plain(|pair, k| blend_of_rank_errors(pair, k, 1.0)),
    ..LOCAL
};

pub(super) const MRRE_MISSING: MeasureInfo = MeasureInfo {
    id: "mrre_missing",
    meaning: "The mean relative error in the ranks of the true neighbours.",
    formula: Plain(|pair, k| blend_of_rank_errors(pair, k, 0.0)),
    ..MRRE_FALSE
};

pub(super) const MRRE: MeasureInfo = MeasureInfo {
    id: "mrre",
    meaning: "Both mean relative rank errors in one number.",
    facts: Facts { vote: Vote::UnlessWith(&["mrre_false", "mrre_missing"]), ..Facts::NONE },
    formula: tunable::<RankErrorBlend>(),
    ..MRRE_FALSE
};

pub(super) const KONIG: MeasureInfo = MeasureInfo {
    id: "konig",
    meaning: "Credit for each near neighbour that keeps its exact rank, or nearly.",
    chance: Some("(1 + k1 + k2)/(3(n−1))"),
    source: "König 2000",
    our_reading: true,
    formula: tunable::<Konig>(),
    ..RANKED
};

pub(super) const Q_ND: MeasureInfo = MeasureInfo {
    id: "q_nd",
    meaning: "The share of true neighbours whose rank changes by no more than a tolerance.",
    chance: Some("about (k/2 + tolerance)/n"),
    source: "Mokbel et al. 2013",
    our_reading: true,
    peers: Some("coRanking's pointwise quality counts the pairs that are near in either space."),
    formula: tunable::<Tolerant>(),
    ..LOCAL
};

pub(super) const TOPOGRAPHIC_PRODUCT: MeasureInfo = MeasureInfo {
    id: "topographic_product",
    meaning: "Negative if the map has too few dimensions, positive if too many; errors can cancel at 0.",
    range: "any",
    source: "Bauer & Pawelzik 1992",
    peers: Some("ZADU agrees. k = n − 1 gives the original."),
    reading: Reading::Descriptive,
    on_ranks: false,
    formula: Plain(topographic_product),
    ..LOCAL
};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct RankErrorBlend {
    /// The weight of `mrre_false`, from 0 to 1; `mrre_missing` has the rest.
    beta: Share,
}

impl Default for RankErrorBlend {
    fn default() -> Self {
        Self { beta: Share(0.5) }
    }
}

impl Formula for RankErrorBlend {
    fn score(&self, pair: &Comparison, k: usize) -> Result<Finding> {
        blend_of_rank_errors(pair, k, self.beta.0)
    }
}

fn worst_rank_error(n: usize, k: usize) -> f64 {
    (1..=k).map(|rank| (n + 1).abs_diff(2 * rank) as f64 / rank as f64).sum()
}

pub(super) fn blend_of_rank_errors(pair: &Comparison, k: usize, beta: f64) -> Result<Finding> {
    let worst = worst_rank_error(pair.len(), k);
    let error = |links: &[Link]| {
        links
            .iter()
            .zip(1..)
            .map(|(link, own)| f64::from(link.rank.abs_diff(own)) / f64::from(own))
            .sum::<f64>()
    };
    pair.mean(|_, row| (beta * error(&row.in_map[..k]) + (1.0 - beta) * error(&row.in_data[..k])) / worst)
}

fn chance_of_rank_error(data: &Space, k: f64) -> Option<f64> {
    let (n, k) = (data.len(), k as usize);
    let moved =
        |own: usize| (own * (own - 1) + (n - 1 - own) * (n - own)) as f64 / (2 * (n - 1) * own) as f64;
    Some((1..=k).map(moved).sum::<f64>() / worst_rank_error(n, k))
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Konig {
    /// How many neighbours earn credit; at least 1.
    k1: usize,
    /// The wider circle that still earns a third of the credit; above k1, and at most n − 1.
    k2: usize,
}

impl Default for Konig {
    fn default() -> Self {
        Self { k1: 4, k2: 10 }
    }
}

impl Formula for Konig {
    fn score(&self, pair: &Comparison, _: usize) -> Result<Finding> {
        ensure!(self.k2 < pair.len(), "k2 = {} needs more than {} rows", self.k2, pair.len());
        let credit = |(link, own): (&Link, u32)| {
            let rank = link.rank as usize;
            f64::from(link.rank == own) + f64::from(rank <= self.k1) + f64::from(rank <= self.k2)
        };
        pair.mean(|_, row| {
            row.in_data[..self.k1].iter().zip(1..).map(credit).sum::<f64>() / (3 * self.k1) as f64
        })
    }

    fn depth(&self) -> usize {
        self.k1
    }

    fn chance(&self, data: &Space, _: f64) -> Option<f64> {
        (self.k2 < data.len()).then(|| (1 + self.k1 + self.k2) as f64 / (3 * (data.len() - 1)) as f64)
    }

    fn fault(&self) -> Option<&'static str> {
        (self.k1 == 0 || self.k1 >= self.k2).then_some("1 ≤ k1 < k2 must hold")
    }
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Tolerant {
    /// The rank tolerance, from 1; by default k.
    t: Option<NonZeroUsize>,
}

impl Formula for Tolerant {
    fn score(&self, pair: &Comparison, k: usize) -> Result<Finding> {
        let tolerance = self.t.map_or(k, usize::from);
        let held = |links: &[Link]| -> Vec<usize> {
            let close = |(link, own): &(&Link, u32)| link.rank.abs_diff(*own) as usize <= tolerance;
            links[..k].iter().zip(1..).filter(close).map(|(link, _)| link.index as usize).collect()
        };
        // A sample cannot tell whose neighbour a row is, but the mean is the same without that half.
        if pair.sampled() {
            return pair.mean(|_, row| held(&row.in_data).len() as f64 / k as f64);
        }
        let mut held_by = vec![0; pair.len()];
        pair.survey.rows.iter().flat_map(|row| held(&row.in_data)).for_each(|index| held_by[index] += 1);
        pair.mean(|index, row| (held(&row.in_data).len() + held_by[index]) as f64 / (2 * k) as f64)
    }

    fn chance(&self, data: &Space, k: f64) -> Option<f64> {
        let (last, tolerance) = (data.len() - 1, self.t.map_or(k as usize, usize::from));
        let places =
            |own: usize| own.saturating_add(tolerance).min(last) + 1 - own.saturating_sub(tolerance).max(1);
        Some((1..=k as usize).map(places).sum::<usize>() as f64 / (k * last as f64))
    }
}

fn topographic_product(pair: &Comparison, k: usize) -> Result<Finding> {
    let repeats = |space: &Space| space.copies().distinct.len() < space.len();
    ensure!(!repeats(pair.data) && !repeats(pair.map), "the data or the map has repeated rows");
    pair.mean(|_, row| {
        let (mut running, mut total) = (0.0, 0.0);
        for ((truly, shown), count) in row.in_data[..k].iter().zip(&row.in_map).zip(1..) {
            running += (shown.there / truly.here).ln() + (shown.here / truly.there).ln();
            total += running / f64::from(2 * count);
        }
        total / k as f64
    })
}
