//! Measures of whether dense regions stay dense.

use super::engine::distance_rows::each_row_of;
use super::engine::needs::Needs;
use super::engine::rank_stats::RankedNeighbor;
use super::info::Definition::Plain;
use super::info::{LOCAL, MeasureInfo, SIMULATED, ValueKind};
use super::input::{MeasureInput, MeasureOutput};
use crate::error::{Result, ensure};
use crate::numeric::exponential::exp;
use crate::numeric::simd::{GROUP, vectorised};
use crate::numeric::stats::{argmax, correlation_of_sums};
use crate::space::Space;
use crate::space::cache::CacheKey;
use std::sync::Arc;

const DENSITIES: CacheKey<Vec<f64>> = CacheKey::new();
/// The kernel's squared width, as a share of the greatest squared distance.
const SIGMA: f64 = 0.1;

pub(super) const DENSITY_CORRELATION: MeasureInfo = MeasureInfo {
    id: "density_correlation",
    meaning: "The correlation of the rows' local radii: whether tight neighbourhoods stay tight, and wide ones wide.",
    range: "−1 to 1",
    chance: Some("0"),
    chance_level: |_, _| Some(0.0),
    source: "Narayan, Berger & Cho 2021",
    our_reading: true,
    peers: Some(
        "A radius is the log mean squared distance to the k nearest; densMAP weights those by its graph.",
    ),
    kind: ValueKind::Correlation,
    needs: Needs::MEMBERS,
    definition: Plain(density_correlation),
    ..LOCAL
};

pub(super) const DISTANCE_TO_MEASURE: MeasureInfo = MeasureInfo {
    id: "distance_to_measure",
    meaning: "How much the rows' shares of a broad kernel density differ between the data and the map, in sum.",
    range: "0 to 2",
    source: "Chazal, Cohen-Steiner & Mérigot 2011; Moor et al. 2020",
    peers: Some("ZADU calls it dtm; this is its default, sigma = 0.1."),
    kind: ValueKind::Loss,
    definition: Plain(|input, _| compare(input, |data, map| (data - map).abs())),
    ..SIMULATED
};

pub(super) const DENSITY_DIVERGENCE: MeasureInfo = MeasureInfo {
    id: "density_divergence",
    meaning: "The Kullback-Leibler divergence of the map's shares of that density from the data's.",
    range: "from 0",
    source: "Moor et al. 2020",
    peers: Some("ZADU calls it kl_div; this is its default, sigma = 0.1."),
    // The last two terms add up to 0 over the rows, and keep each row's term from being negative.
    definition: Plain(|input, _| {
        compare(input, |data, map| (data * (data / map).ln() - data + map).max(0.0))
    }),
    ..DISTANCE_TO_MEASURE
};

fn density_correlation(input: &MeasureInput, k: usize) -> Result<MeasureOutput> {
    let radius =
        |near: &[RankedNeighbor]| near[..k].iter().map(|near| near.distance.powi(2)).sum::<f64>().ln();
    let radii = input.stats.rows.iter().map(|row| [radius(&row.in_data), radius(&row.in_map)]);
    let radii =
        Vec::from_iter(radii.map(|both| both.iter().all(|radius| radius.is_finite()).then_some(both)));
    // About the first, so that the data's units cost no precision.
    let first = radii.iter().flatten().next().copied().unwrap_or_default();
    let parts = |both: &Option<[f64; 2]>| {
        both.map_or([0.0; 6], |[data, map]| {
            let (data, map) = (data - first[0], map - first[1]);
            [1.0, data, map, data * data, map * map, data * map]
        })
    };
    let varies = |sums: &[f64; 6]| sums[3].min(sums[4]) > 1e-20;
    let correlation = |sums| Some(sums).filter(varies).and_then(correlation_of_sums);
    let output = input.of_totals(
        radii.iter().map(parts).collect(),
        correlation,
        "all the radii are alike, in the data or in the map",
    )?;
    let copies = radii.iter().filter(|both| both.is_none()).count();
    Ok(output.noting((copies > 0).then(|| {
        format!("density_correlation leaves out the rows whose {k} nearest are copies of them: {copies}")
    })))
}

/// The mean of a `term` of each row's density in the data and in the map, each over its mean.
fn compare(input: &MeasureInput, term: fn(f64, f64) -> f64) -> Result<MeasureOutput> {
    let (map, data) = (densities(input.map, input)?, densities(input.data, input)?);
    let parts = Vec::from_iter(data.iter().zip(&*map).map(|(&data, &map)| [data, map, 1.0, 0.0]));
    let terms = |[data, map]: [f64; 2]| {
        Ok(parts.iter().map(|part| Some(term(part[0] / data, part[1] / map))).collect())
    };
    input.mean_given(&parts, |[data, map, count, _]| [data / count, map / count], terms, "there are no rows")
}

/// Each scored row's sum of the kernel over all the rows, itself included.
fn densities(space: &Space, input: &MeasureInput) -> Result<Arc<Vec<f64>>> {
    let (rows, run) = (input.rows, input.run);
    space.cached((DENSITIES, rows), size_of_val(rows), run, || {
        let farthest = |rows: &[usize]| {
            each_row_of(space, rows, run, "the greatest distance", |_, distances| {
                let far = greatest(distances);
                (far, input.sampled().then(|| argmax(distances.iter().copied())).flatten())
            })
        };
        // The rows that are farthest from a sample nearly always hold the ends of the greatest distance.
        let found = farthest(rows)?;
        let ends =
            Vec::from_iter(std::collections::BTreeSet::from_iter(found.iter().filter_map(|far| far.1)));
        let most = found.into_iter().chain(farthest(&ends)?).fold(0.0, |most, far| far.0.max(most));
        ensure!(most > 0.0, "all the rows lie at one point");
        each_row_of(space, rows, run, "densities", |_, distances| kernel_sum(distances, 1.0 / most))
    })
}

fn greatest(values: &[f64]) -> f64 {
    // The bits of numbers that are not negative are in the order of their values.
    vectorised(
        #[inline(always)]
        || f64::from_bits(values.iter().fold(0, |most, value| value.abs().to_bits().max(most))),
    )
}

fn kernel_sum(distances: &[f64], scale: f64) -> f64 {
    let (groups, rest) = distances.as_chunks::<GROUP>();
    vectorised(
        #[inline(always)]
        || {
            let mut sums = [0.0; GROUP];
            for group in groups {
                for lane in 0..GROUP {
                    sums[lane] += exp((group[lane] * scale).powi(2) * (-1.0 / SIGMA));
                }
            }
            sums.iter().sum::<f64>()
                + rest.iter().map(|distance| exp((distance * scale).powi(2) * (-1.0 / SIGMA))).sum::<f64>()
        },
    )
}
