//! Measures that look at every neighbourhood size at once.

use super::comparison::{Comparison, Finding};
use super::facts::{Facts, Surrogate};
use super::info::Definition::Plain;
use super::info::{LOCAL, MeasureInfo, RANKED, Reading};
use super::neighborhood::above_chance;
use super::survey::{Needs, Survey};
use crate::error::Result;
use serde_json::json;

/// A curve has every K up to this, and then steps of about a hundredth.
const EVERY_SIZE_UP_TO: usize = 10_000;

pub(super) const AUC_R_NX: MeasureInfo = MeasureInfo {
    id: "auc_r_nx",
    meaning: "Neighbours kept above chance at all scales, the nearest weighing most.",
    range: "up to 1",
    chance: Some("0"),
    source: "Lee, Peluffo-Ordóñez & Verleysen 2015",
    peers: Some("coRanking and dimRed agree unless distances tie."),
    expected: |_, _| Some(0.0),
    needs: Needs { all_ranks: true, ..Needs::NOTHING },
    facts: Facts { headline: true, surrogate: Some(Surrogate::AucRNx), ..Facts::named("all scales") },
    formula: Plain(|pair, _| pair.mean(|_, row| row.auc)),
    ..RANKED
};

pub(super) const TRIPLET_ACCURACY: MeasureInfo = MeasureInfo {
    id: "triplet_accuracy",
    meaning: "How often the map is right about which of two points is nearer to a third.",
    chance: Some("½"),
    cost: "n² log n",
    source: "Wang et al. 2021",
    peers: Some("Other tools sample triplets; this counts all those of each scored row."),
    expected: |_, _| Some(0.5),
    needs: Needs { triplets: true, ..Needs::NOTHING },
    formula: Plain(|pair, _| pair.mean(|_, row| row.triplets)),
    ..RANKED
};

pub(super) const Q_LOCAL: MeasureInfo = MeasureInfo {
    id: "q_local",
    meaning: "The mean share of neighbours kept, over the sizes up to k_max.",
    source: "Lee & Verleysen 2010",
    peers: Some("dimRed agrees. coRanking averages lcmc instead of q_nx."),
    needs: Needs { curves: true, ..Needs::NOTHING },
    formula: Plain(|pair, _| mean_kept(pair, 1..=best_size(pair)?)),
    ..RANKED
};

pub(super) const Q_GLOBAL: MeasureInfo = MeasureInfo {
    id: "q_global",
    meaning: "The mean share of neighbours kept, over the sizes from k_max on.",
    peers: Some("dimRed sums from k_max + 1. coRanking averages lcmc instead of q_nx."),
    formula: Plain(|pair, _| mean_kept(pair, best_size(pair)?..=pair.len() - 1)),
    ..Q_LOCAL
};

pub(super) const K_MAX: MeasureInfo = MeasureInfo {
    id: "k_max",
    meaning: "The neighbourhood size at which the map beats chance by the most.",
    range: "1 to n−1",
    peers: Some("coRanking agrees."),
    reading: Reading::Descriptive,
    formula: Plain(|pair, _| Ok(Finding::of(best_size(pair)? as f64))),
    ..Q_LOCAL
};

pub(super) const RANK_CURVES: MeasureInfo = MeasureInfo {
    id: "rank_curves",
    meaning: "The curves of q_nx, r_nx and b_nx over all neighbourhood sizes.",
    range: "three curves",
    source: "Lee & Verleysen 2009",
    peers: AUC_R_NX.peers,
    reading: Reading::Table,
    formula: Plain(|pair, _| Ok(rank_curves(pair))),
    ..Q_LOCAL
};

pub(super) const PRECISION_RECALL: MeasureInfo = MeasureInfo {
    id: "precision_recall",
    meaning: "Precision and recall of the k true neighbours, as 1 to 100 are fetched from the map.",
    range: "a curve",
    source: "Venna et al. 2010",
    reading: Reading::Table,
    formula: Plain(|pair, k| Ok(precision_recall(pair, k))),
    ..LOCAL
};

/// For K from 1: the pairs within K in both spaces, and their balance of later over earlier.
fn overlaps(survey: &Survey) -> Vec<[i64; 2]> {
    let running = survey.totals.overlaps[1..].iter().scan([0, 0], |totals, added| {
        *totals = [totals[0] + added[0], totals[1] + added[1]];
        Some(*totals)
    });
    running.collect()
}

fn best_size(pair: &Comparison) -> Result<usize> {
    pair.check_all_rows()?;
    // lcmc(K) is this fraction over (n − 1) times the rows, compared exactly.
    let (n, rows) = (pair.len() as i128, pair.rows.len() as i128);
    let fractions = overlaps(&pair.survey)
        .into_iter()
        .zip(1..)
        .map(|([count, _], size)| (i128::from(count) * (n - 1) - rows * size * size, size));
    let best = fractions.reduce(|best, next| if next.0 * best.1 > best.0 * next.1 { next } else { best });
    Ok(best.map_or(1, |best| best.1 as usize))
}

fn mean_kept(pair: &Comparison, sizes: std::ops::RangeInclusive<usize>) -> Result<Finding> {
    let (overlaps, count) = (overlaps(&pair.survey), sizes.clone().count());
    let total: f64 = sizes.map(|size| overlaps[size - 1][0] as f64 / (size * pair.rows.len()) as f64).sum();
    Ok(Finding::of(total / count as f64))
}

fn rank_curves(pair: &Comparison) -> Finding {
    let (n, overlaps) = (pair.len(), overlaps(&pair.survey));
    let share = |size: usize, part: usize| overlaps[size - 1][part] as f64 / (size * pair.rows.len()) as f64;
    let curve = |last: usize, value: &dyn Fn(usize) -> f64| {
        let step = |size: usize| if size < EVERY_SIZE_UP_TO { 1 } else { size / 100 };
        let sizes: Vec<usize> =
            std::iter::successors(Some(1), |&size| (size < last).then(|| last.min(size + step(size))))
                .collect();
        json!({"k": sizes, "value": sizes.iter().map(|&size| value(size)).collect::<Vec<_>>()})
    };
    let tables = vec![
        ("q_nx", curve(n - 1, &|size| share(size, 0))),
        ("r_nx", curve(n - 2, &|size| above_chance(share(size, 0), size, n))),
        ("b_nx", curve(n - 1, &|size| share(size, 1))),
    ];
    Finding { tables, ..Finding::default() }
}

/// `r_nx` at sizes that grow by about a tenth, which is as fine as a log axis can show.
pub(crate) fn r_nx_curve(survey: &Survey) -> Vec<(usize, f64)> {
    let (overlaps, n) = (overlaps(survey), survey.totals.overlaps.len());
    let next = |&size: &usize| (size < n - 2).then(|| (n - 2).min(size + 1 + size / 10));
    let share = |size: usize| overlaps[size - 1][0] as f64 / (size * survey.rows.len()) as f64;
    std::iter::successors(Some(1), next).map(|size| (size, above_chance(share(size), size, n))).collect()
}

fn precision_recall(pair: &Comparison, k: usize) -> Finding {
    let sizes: Vec<usize> = (1..pair.len()).take(100).collect();
    let ranks = || pair.survey.rows.iter().flat_map(|row| &row.in_data[..k]).map(|link| link.rank as usize);
    let found: Vec<f64> = sizes
        .iter()
        .map(|&size| ranks().filter(|&rank| rank <= size).count() as f64 / pair.rows.len() as f64)
        .collect();
    let precision: Vec<f64> = found.iter().zip(&sizes).map(|(found, &size)| found / size as f64).collect();
    let recall: Vec<f64> = found.iter().map(|found| found / k as f64).collect();
    Finding::table("precision_recall", json!({"k": sizes, "precision": precision, "recall": recall}))
}
