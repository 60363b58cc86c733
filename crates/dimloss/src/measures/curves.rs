//! Measures that look at every neighbourhood size at once.

use super::engine::needs::Needs;
use super::engine::rank_stats::{Overlap, RankStats};
use super::facts::{Facts, Surrogate};
use super::info::Definition::Plain;
use super::info::{LOCAL, MeasureInfo, RANKED, ValueKind};
use super::input::{MeasureInput, MeasureOutput};
use super::memory::Workspace;
use super::neighborhood::r_nx;
use crate::error::Result;
use serde_json::json;

/// A curve has every K up to this, and then steps of about a hundredth.
const EVERY_SIZE_UP_TO: usize = 10_000;
/// The most neighbours that the curve of precision and recall retrieves from the map.
const MAX_RETRIEVED: usize = 100;

pub(super) const AUC_R_NX: MeasureInfo = MeasureInfo {
    id: "auc_r_nx",
    meaning: "Neighbours kept above chance at all scales, the nearest weighing most.",
    range: "up to 1",
    chance: Some("0"),
    source: "Lee, Peluffo-Ordóñez & Verleysen 2015",
    peers: Some("coRanking and dimRed agree unless distances tie."),
    chance_level: |_, _| Some(0.0),
    needs: Needs { all_ranks: true, ..Needs::NOTHING },
    facts: Facts { headline: true, surrogate: Some(Surrogate::AucRNx), ..Facts::named("all scales") },
    definition: Plain(|input, _| input.mean(|_, row| row.auc)),
    ..RANKED
};

pub(super) const TRIPLET_ACCURACY: MeasureInfo = MeasureInfo {
    id: "triplet_accuracy",
    meaning: "How often the map is right about which of two points is nearer to a third.",
    chance: Some("½"),
    cost: "n² log n",
    source: "Wang et al. 2021",
    peers: Some("Other tools sample triplets; this counts all those of each scored row."),
    chance_level: |_, _| Some(0.5),
    needs: Needs { triplets: true, ..Needs::NOTHING },
    definition: Plain(|input, _| input.mean(|_, row| row.triplets)),
    ..RANKED
};

pub(super) const Q_LOCAL: MeasureInfo = MeasureInfo {
    id: "q_local",
    meaning: "The mean share of neighbours kept, over the sizes up to k_max.",
    source: "Lee & Verleysen 2010",
    peers: Some("dimRed agrees. coRanking averages lcmc instead of q_nx."),
    needs: Needs { curves: true, ..Needs::NOTHING },
    definition: Plain(|input, _| mean_q_nx(input, 1..=k_max(input)?)),
    ..RANKED
};

pub(super) const Q_GLOBAL: MeasureInfo = MeasureInfo {
    id: "q_global",
    meaning: "The mean share of neighbours kept, over the sizes from k_max on.",
    peers: Some("dimRed sums from k_max + 1. coRanking averages lcmc instead of q_nx."),
    definition: Plain(|input, _| mean_q_nx(input, k_max(input)?..=input.ranked_among() - 1)),
    ..Q_LOCAL
};

pub(super) const K_MAX: MeasureInfo = MeasureInfo {
    id: "k_max",
    meaning: "The neighbourhood size at which the map beats chance by the most.",
    range: "1 to n−1",
    peers: Some("coRanking agrees."),
    kind: ValueKind::Descriptive,
    definition: Plain(|input, _| Ok(MeasureOutput::of(k_max(input)? as f64))),
    ..Q_LOCAL
};

pub(super) const RANK_CURVES: MeasureInfo = MeasureInfo {
    id: "rank_curves",
    meaning: "The curves of q_nx, r_nx and b_nx over all neighbourhood sizes.",
    range: "three curves",
    source: "Lee & Verleysen 2009",
    peers: AUC_R_NX.peers,
    kind: ValueKind::Table,
    workspace: Workspace::Curves,
    definition: Plain(|input, _| Ok(rank_curves(input))),
    ..Q_LOCAL
};

pub(super) const PRECISION_RECALL: MeasureInfo = MeasureInfo {
    id: "precision_recall",
    meaning: "Precision and recall of the k true neighbours, as 1 to 100 are fetched from the map.",
    range: "a curve",
    source: "Venna et al. 2010",
    kind: ValueKind::Table,
    definition: Plain(|input, k| Ok(precision_recall(input, k))),
    ..LOCAL
};

/// For each K from 1, the pairs that are within K in both spaces.
fn overlaps(stats: &RankStats) -> Vec<Overlap> {
    let running = stats.totals.overlaps[1..].iter().scan(Overlap::default(), |totals, &added| {
        *totals += added;
        Some(*totals)
    });
    running.collect()
}

fn k_max(input: &MeasureInput) -> Result<usize> {
    input.check_all_rows()?;
    // lcmc(K) is this fraction over (n − 1) times the rows, compared exactly.
    let (n, rows) = (input.ranked_among() as i128, input.rows.len() as i128);
    let fractions = overlaps(&input.stats)
        .into_iter()
        .zip(1..)
        .map(|(overlap, size)| (i128::from(overlap.pairs) * (n - 1) - rows * size * size, size));
    let best = fractions.reduce(|best, next| if next.0 * best.1 > best.0 * next.1 { next } else { best });
    Ok(best.map_or(1, |best| best.1 as usize))
}

fn mean_q_nx(input: &MeasureInput, sizes: std::ops::RangeInclusive<usize>) -> Result<MeasureOutput> {
    let (overlaps, count) = (overlaps(&input.stats), sizes.clone().count());
    let total: f64 =
        sizes.map(|size| overlaps[size - 1].pairs as f64 / (size * input.rows.len()) as f64).sum();
    Ok(MeasureOutput::of(total / count as f64))
}

fn rank_curves(input: &MeasureInput) -> MeasureOutput {
    let (n, overlaps) = (input.ranked_among(), overlaps(&input.stats));
    let per_neighbor = |count: i64, size: usize| count as f64 / (size * input.rows.len()) as f64;
    let q_nx = |size: usize| per_neighbor(overlaps[size - 1].pairs, size);
    let curve = |last: usize, value: &dyn Fn(usize) -> f64| {
        let step = |size: usize| if size < EVERY_SIZE_UP_TO { 1 } else { size / 100 };
        let sizes: Vec<usize> =
            std::iter::successors(Some(1), |&size| (size < last).then(|| last.min(size + step(size))))
                .collect();
        json!({"k": sizes, "value": sizes.iter().map(|&size| value(size)).collect::<Vec<_>>()})
    };
    let tables = vec![
        ("q_nx", curve(n - 1, &q_nx)),
        ("r_nx", curve(n - 2, &|size| r_nx(q_nx(size), size, n))),
        ("b_nx", curve(n - 1, &|size| per_neighbor(overlaps[size - 1].balance, size))),
    ];
    MeasureOutput { tables, ..MeasureOutput::default() }
}

/// `r_nx` at sizes that grow by about a tenth, which is as fine as a log axis can show.
pub(crate) fn r_nx_curve(stats: &RankStats) -> Vec<(usize, f64)> {
    let (overlaps, n) = (overlaps(stats), stats.totals.overlaps.len());
    let next = |&size: &usize| (size < n - 2).then(|| (n - 2).min(size + 1 + size / 10));
    let share = |size: usize| overlaps[size - 1].pairs as f64 / (size * stats.rows.len()) as f64;
    std::iter::successors(Some(1), next).map(|size| (size, r_nx(share(size), size, n))).collect()
}

fn precision_recall(input: &MeasureInput, k: usize) -> MeasureOutput {
    let sizes: Vec<usize> = (1..input.ranked_among()).take(MAX_RETRIEVED).collect();
    let ranks = || {
        input.stats.rows.iter().flat_map(|row| &row.in_data[..k]).map(|neighbor| neighbor.other_rank as usize)
    };
    let found: Vec<f64> = sizes
        .iter()
        .map(|&size| ranks().filter(|&rank| rank <= size).count() as f64 / input.rows.len() as f64)
        .collect();
    let precision: Vec<f64> = found.iter().zip(&sizes).map(|(found, &size)| found / size as f64).collect();
    let recall: Vec<f64> = found.iter().map(|found| found / k as f64).collect();
    MeasureOutput::table("precision_recall", json!({"k": sizes, "precision": precision, "recall": recall}))
}
