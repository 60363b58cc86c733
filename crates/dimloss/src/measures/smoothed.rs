//! Precision and recall of soft neighbourhoods, as divergences.

use super::engine::needs::Needs;
use super::engine::ranking::Ranking;
use super::info::Definition::Plain;
use super::info::{LOCAL, MeasureInfo, ValueKind};
use super::input::{MeasureInput, MeasureOutput};
use super::neighborhood::check_non_neighbors;
use crate::error::{Result, ensure};
use crate::numeric::softmax::{beta_for_perplexity, log_weights};
use crate::numeric::sort::ArgSort;

pub(super) const SMOOTHED_PRECISION: MeasureInfo = MeasureInfo {
    id: "smoothed_precision",
    meaning: "The divergence of the map's soft neighbourhoods from the data's; high with false neighbours.",
    range: "from 0",
    source: "Venna et al. 2010",
    peers: Some("dredviz prints sums over the points, not means, and floors tiny probabilities."),
    kind: ValueKind::Unbounded,
    needs: Needs { sums: true, ..Needs::NOTHING },
    definition: Plain(|input, k| by_distance(input, k, PRECISION)),
    on_ranks: false,
    ..LOCAL
};

pub(super) const SMOOTHED_RECALL: MeasureInfo = MeasureInfo {
    id: "smoothed_recall",
    meaning: "The divergence of the data's soft neighbourhoods from the map's; high with missing neighbours.",
    definition: Plain(|input, k| by_distance(input, k, RECALL)),
    ..SMOOTHED_PRECISION
};

pub(super) const RANK_SMOOTHED_PRECISION: MeasureInfo = MeasureInfo {
    id: "rank_smoothed_precision",
    meaning: "Smoothed precision with ranks in the place of distances.",
    our_reading: true,
    needs: Needs::NOTHING,
    definition: Plain(|input, k| by_rank(input, k, PRECISION)),
    ..SMOOTHED_PRECISION
};

pub(super) const RANK_SMOOTHED_RECALL: MeasureInfo = MeasureInfo {
    id: "rank_smoothed_recall",
    meaning: "Smoothed recall with ranks in the place of distances.",
    definition: Plain(|input, k| by_rank(input, k, RECALL)),
    ..RANK_SMOOTHED_PRECISION
};

/// One neighbour's part of a divergence, from its log weights in the data and in the map.
type Divergence = fn(f64, f64) -> f64;
const PRECISION: Divergence = |data, map| probability(map) * (map - data);
const RECALL: Divergence = |data, map| probability(data) * (data - map);

/// The exponential function is slow where it underflows, as it does for most pairs.
fn probability(logarithm: f64) -> f64 {
    if logarithm < -700.0 { 0.0 } else { logarithm.exp() }
}

const ALL_TIED: &str = "every point has k or more others tied as its nearest";

/// The squares of `values`, without the one at `row`.
fn squares_of_others(row: usize, values: impl Iterator<Item = f64>) -> Vec<f64> {
    values.enumerate().filter(|&(other, _)| other != row).map(|(_, value)| value * value).collect()
}

fn diverge(data: &[f64], map: &[f64], beta: f64, divergence: Divergence) -> f64 {
    log_weights(data, beta)
        .zip(log_weights(map, beta))
        .map(|(data, map)| divergence(data, map))
        .sum::<f64>()
        .max(0.0)
}

fn by_distance(input: &MeasureInput, k: usize, divergence: Divergence) -> Result<MeasureOutput> {
    check_non_neighbors(input, k)?;
    let parts: Vec<[f64; 4]> =
        input.stats.rows.iter().map(|row| [row.sums.data, row.sums.map, 0.0, 0.0]).collect();
    ensure!(parts.iter().any(|part| part[1] > 0.0), "the map is a single point");
    // Only the ratio of the two mean distances matters, since β absorbs the data's scale.
    let terms = |[ratio]: [f64; 1]| {
        input.each_row("soft neighbourhoods", |row, data, map| {
            let (data, map) = (
                squares_of_others(row, data.iter().copied()),
                squares_of_others(row, map.iter().map(|map| map * ratio)),
            );
            Some(diverge(&data, &map, beta_for_perplexity(&data, k as f64)?, divergence))
        })
    };
    let output = input.mean_given(&parts, |[data, map, ..]| [data / map], terms, ALL_TIED)?;
    let skipped = output.terms.iter().filter(|term| term.is_none()).count();
    Ok(output.noting(
        (skipped > 0)
            .then(|| format!("the smoothed measures skip the rows whose nearest are all tied: {skipped}")),
    ))
}

fn by_rank(input: &MeasureInput, k: usize, divergence: Divergence) -> Result<MeasureOutput> {
    check_non_neighbors(input, k)?;
    ensure!(input.map.duplicates().distinct.len() > 1, "the map is a single point");
    let beta = beta_for_perplexity(
        &squares_of_others(0, (0..input.ranked_among()).map(|rank| rank as f64)),
        k as f64,
    );
    let terms = input.each_row("soft neighbourhoods", |row, data, map| {
        let map = if input.stats.isometric { data } else { map };
        let [data, map] = [data, map].map(|distances| {
            let mut ranking = Ranking::default();
            ranking.set(row, distances, &mut ArgSort::default());
            squares_of_others(row, ranking.ranks.into_iter().map(f64::from))
        });
        Some(diverge(&data, &map, beta?, divergence))
    })?;
    input.mean_of(terms, ALL_TIED)
}
