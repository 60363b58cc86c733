//! Measures of how far the map's distances are from the data's.

use super::engine::needs::Needs;
use super::engine::sums::DistanceSums;
use super::facts::Facts;
use super::info::Definition::Plain;
use super::info::{GLOBAL, MeasureInfo, ValueKind};
use super::input::{MeasureInput, MeasureOutput};
use crate::error::Result;
use crate::numeric::stats::correlation_of_sums;

pub(super) const NORMALIZED_STRESS: MeasureInfo = MeasureInfo {
    id: "normalized_stress",
    meaning: "The typical error in a distance, as a share of the typical distance.",
    range: "from 0",
    source: "Kruskal 1964",
    peers: Some("ZADU calls it stress."),
    scale_free: Some("scale_normalized_stress"),
    kind: ValueKind::Loss,
    needs: Needs { sums: true, ..Needs::NOTHING },
    definition: Plain(|input, _| {
        stress(input, |sums| [sums.errors, sums.data_squares], |[error, size]| (error / size).sqrt())
    }),
    ..GLOBAL
};

pub(super) const RAW_STRESS: MeasureInfo = MeasureInfo {
    id: "raw_stress",
    meaning: "The sum of the squared errors in the distances, in the data's units.",
    peers: None,
    kind: ValueKind::Unbounded,
    definition: Plain(|input, _| {
        // Sampled rows meet each pair from both ends.
        stress(input, |sums| [sums.errors], |[error]| if input.sampled() { error / 2.0 } else { error })
    }),
    ..NORMALIZED_STRESS
};

pub(super) const SCALE_NORMALIZED_STRESS: MeasureInfo = MeasureInfo {
    id: "scale_normalized_stress",
    meaning: "The typical relative error in a distance, once the map is given its best size.",
    range: "0 to 1",
    source: "Smelser, Miller & Kobourov 2024",
    peers: Some("ZADU agrees."),
    scale_free: None,
    facts: Facts::named("distance error"),
    definition: Plain(|input, _| {
        stress(
            input,
            |sums| [sums.products, sums.data_squares, sums.map_squares],
            |sums| unexplained(sums).sqrt(),
        )
    }),
    ..NORMALIZED_STRESS
};

pub(super) const S_STRESS: MeasureInfo = MeasureInfo {
    id: "s_stress",
    meaning: "The relative error in the squared distances, which long ones dominate.",
    source: "Takane, Young & de Leeuw 1977",
    peers: None,
    definition: Plain(|input, _| {
        stress(input, |sums| [sums.square_errors, sums.data_fourths], |[error, size]| (error / size).sqrt())
    }),
    ..NORMALIZED_STRESS
};

pub(super) const SAMMON_STRESS: MeasureInfo = MeasureInfo {
    id: "sammon_stress",
    meaning: "The error in the distances, short ones weighing more.",
    source: "Sammon 1969",
    peers: Some("R's MASS agrees, but refuses repeated rows; here their pairs are left out."),
    scale_free: Some("sammon_stress_scaled"),
    facts: Facts::named("distance error"),
    definition: Plain(|input, _| {
        let output = stress(input, |sums| [sums.relative_errors, sums.data], |[error, size]| error / size)?;
        Ok(output.noting(zero_distances(input)))
    }),
    ..NORMALIZED_STRESS
};

pub(super) const SAMMON_STRESS_SCALED: MeasureInfo = MeasureInfo {
    id: "sammon_stress_scaled",
    meaning: "Sammon's stress, once the map is given its best size.",
    range: "0 to 1",
    peers: None,
    scale_free: None,
    facts: Facts::NONE,
    definition: Plain(|input, _| {
        let output =
            stress(input, |sums| [sums.map_of_distinct, sums.data, sums.relative_map_squares], unexplained)?;
        Ok(output.noting(zero_distances(input)))
    }),
    ..SAMMON_STRESS
};

pub(super) const PEARSON_R: MeasureInfo = MeasureInfo {
    id: "pearson_r",
    meaning: "The linear correlation of the distances in the data and in the map.",
    range: "−1 to 1",
    chance: Some("0"),
    chance_level: |_, _| Some(0.0),
    source: "Geng, Zhan & Zhou 2005",
    peers: Some("ZADU calls it pr."),
    kind: ValueKind::Correlation,
    needs: NORMALIZED_STRESS.needs,
    definition: Plain(|input, _| {
        let parts = input.rows.iter().zip(&input.stats.rows).map(|(&row, stats)| {
            let pairs = input.data.len() - 1 - if input.sampled() { 0 } else { row };
            let DistanceSums { data, map, data_squares, map_squares, products, .. } = stats.sums;
            [pairs as f64, data, map, data_squares, map_squares, products]
        });
        input.of_totals(
            parts.collect(),
            correlation_of_sums,
            "all the distances are alike, in the data or in the map",
        )
    }),
    ..GLOBAL
};

fn stress<const N: usize>(
    input: &MeasureInput,
    parts: fn(&DistanceSums) -> [f64; N],
    combine: impl Fn([f64; N]) -> f64,
) -> Result<MeasureOutput> {
    let parts = input.stats.rows.iter().map(|row| parts(&row.sums)).collect();
    input.of_totals(
        parts,
        |totals| Some(combine(totals)).filter(|value| value.is_finite()),
        "the data's distances are all zero",
    )
}

/// What the best multiple of the map leaves of the data: `1 − product²/(data·map)`.
fn unexplained([product, data, map]: [f64; 3]) -> f64 {
    if map > 0.0 { (1.0 - (product / data) * (product / map)).max(0.0) } else { 1.0 }
}

/// A note on the pairs of identical rows, if there are any.
fn zero_distances(input: &MeasureInput) -> Option<String> {
    let copies = input.data.duplicates();
    let mut seen = vec![0usize; copies.distinct.len()];
    let pairs: usize = copies.of.iter().map(|&kind| (seen[kind], seen[kind] += 1).0).sum();
    (pairs > 0).then(|| format!("Sammon's stress leaves out the pairs of identical rows: {pairs}"))
}
