//! Measures of who is among each point's k nearest neighbours.

use super::comparison::{Comparison, Finding};
use super::facts::{Ceiling, Facts, Purpose, Surrogate, Vote};
use super::info::Definition::Plain;
use super::info::{Formula, LOCAL, MeasureInfo, Reading, tunable};
use super::survey::{Link, Needs, Row};
use crate::error::{Result, ensure};
use crate::space::Space;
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
    expected: chance_of_trust,
    facts: Facts {
        surrogate: Some(Surrogate::Trustworthiness { weight: 1.0 }),
        ..Facts::named("no strangers")
    },
    formula: Plain(|pair, k| blend_of_trust(pair, k, 1.0)),
    ..LOCAL
};

pub(super) const CONTINUITY: MeasureInfo = MeasureInfo {
    id: "continuity",
    meaning: "How close the map keeps each point's true neighbours.",
    peers: Some(
        "scikit-learn gives it as trustworthiness with the arguments swapped. ZADU and coRanking agree.",
    ),
    facts: Facts { surrogate: Some(Surrogate::Trustworthiness { weight: 0.0 }), ..Facts::named("no tears") },
    formula: Plain(|pair, k| blend_of_trust(pair, k, 0.0)),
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
    formula: tunable::<TrustBlend>(),
    ..TRUSTWORTHINESS
};

pub(super) const Q_NX: MeasureInfo = MeasureInfo {
    id: "q_nx",
    aliases: &["agreement_rate"],
    meaning: "The share of true neighbours that are still neighbours in the map.",
    chance: Some("k/(n−1)"),
    source: "Lee & Verleysen 2009; Akkucuk & Carroll 2006",
    peers: Some("coRanking agrees unless distances tie, where its sort is unstable."),
    expected: |data, k| Some(k / (data.len() - 1) as f64),
    needs: Needs::MEMBERS,
    // q_nx, lcmc and r_nx are linear in one another, so they share one vote.
    facts: Facts {
        purpose: Some(Purpose::Neighbors),
        headline: true,
        vote: Vote::As("r_nx"),
        surrogate: Some(Surrogate::QNx),
        ..Facts::named("neighbours kept")
    },
    formula: Plain(|pair, k| pair.mean(|_, row| kept(row, k) / k as f64)),
    ..LOCAL
};

pub(super) const LCMC: MeasureInfo = MeasureInfo {
    id: "lcmc",
    meaning: "The share of neighbours kept, less what chance would keep.",
    range: "−k/(n−1) to 1 − k/(n−1)",
    chance: Some("0"),
    source: "Chen & Buja 2009",
    peers: Some("ZADU and coRanking agree."),
    expected: |_, _| Some(0.0),
    needs: Needs::MEMBERS,
    facts: Facts {
        ceiling: Ceiling::OneLessChance,
        vote: Vote::As("r_nx"),
        surrogate: Some(Surrogate::QNx),
        ..Facts::NONE
    },
    formula: Plain(lcmc),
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
    formula: Plain(|pair, k| {
        check_strangers(pair, k)?;
        pair.mean(|_, row| above_chance(kept(row, k) / k as f64, k, pair.len()))
    }),
    ..LCMC
};

pub(super) const B_NX: MeasureInfo = MeasureInfo {
    id: "b_nx",
    meaning: "Positive if the map flattens the data, negative if it tears it.",
    range: "−1 to 1",
    source: "Lee & Verleysen 2009",
    peers: Some("It has the sign of Lee's own code and of coRanking."),
    reading: Reading::Descriptive,
    facts: Facts::NONE,
    formula: Plain(|pair, k| {
        let push = |(link, own): (&Link, u32)| {
            f64::from(link.rank as usize <= k) * f64::from(link.rank.cmp(&own) as i8)
        };
        pair.mean(|_, row| row.in_data[..k].iter().zip(1..).map(push).sum::<f64>() / k as f64)
    }),
    ..LCMC
};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct TrustBlend {
    /// The weight of trustworthiness, from 0 to 1; continuity has the rest.
    alpha: Share,
}

impl Default for TrustBlend {
    fn default() -> Self {
        Self { alpha: Share(0.5) }
    }
}

impl Formula for TrustBlend {
    fn score(&self, pair: &Comparison, k: usize) -> Result<Finding> {
        blend_of_trust(pair, k, self.alpha.0)
    }

    fn surrogate(&self) -> Option<Surrogate> {
        Some(Surrogate::Trustworthiness { weight: self.alpha.0 })
    }
}

fn kept(row: &Row, k: usize) -> f64 {
    row.in_data[..k].iter().filter(|link| link.rank as usize <= k).count() as f64
}

/// `r_nx` from `q_nx`.
pub(super) fn above_chance(share: f64, k: usize, n: usize) -> f64 {
    ((n - 1) as f64 * share - k as f64) / (n - 1 - k) as f64
}

pub(super) fn lcmc(pair: &Comparison, k: usize) -> Result<Finding> {
    pair.mean(|_, row| kept(row, k) / k as f64 - k as f64 / (pair.len() - 1) as f64)
}

pub(super) fn check_strangers(pair: &Comparison, k: usize) -> Result<()> {
    ensure!(k + 1 < pair.len(), "at k = n − 1 every point is a neighbour of every other");
    Ok(())
}

/// The most that one point's neighbours can be ranked past k, all together.
fn worst_excess(n: f64, k: f64) -> f64 {
    if 2.0 * k < n { k * (2.0 * n - 3.0 * k - 1.0) / 2.0 } else { (n - k) * (n - k - 1.0) / 2.0 }
}

/// One less the share of the worst excess that `links` reach.
pub(super) fn trust<'a>(links: impl IntoIterator<Item = &'a Link>, k: usize, n: usize) -> f64 {
    let excess: usize = links.into_iter().map(|link| (link.rank as usize).saturating_sub(k)).sum();
    1.0 - excess as f64 / worst_excess(n as f64, k as f64)
}

pub(super) fn blend_of_trust(pair: &Comparison, k: usize, alpha: f64) -> Result<Finding> {
    check_strangers(pair, k)?;
    let n = pair.len();
    pair.mean(|_, row| alpha * trust(&row.in_map[..k], k, n) + (1.0 - alpha) * trust(&row.in_data[..k], k, n))
}

fn chance_of_trust(data: &Space, k: f64) -> Option<f64> {
    let n = data.len() as f64;
    Some(1.0 - k * (n - 1.0 - k) * (n - k) / (2.0 * (n - 1.0)) / worst_excess(n, k))
}
