//! Measures that put all the pairs in order of distance.

use super::facts::{Facts, Purpose};
use super::info::Definition::Plain;
use super::info::{GLOBAL, Measure, MeasureInfo, ValueKind, parameterized};
use super::input::{MeasureInput, MeasureOutput};
use super::memory::Workspace;
use super::pairs::PairSet;
use crate::Run;
use crate::error::{Because, Result};
use crate::numeric::sort::{ArgSort, index_of};
use crate::numeric::stats::{Isotonic, correlation};
use crate::space::cache::CacheKey;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::sync::Arc;

const PAIR_RANKS: CacheKey<CentredRanks> = CacheKey::new();
const BATCH_RANKS: CacheKey<Vec<CentredRanks>> = CacheKey::new();
const PAIR_ORDER: CacheKey<PairOrder> = CacheKey::new();
const BATCH_ORDERS: CacheKey<Vec<PairOrder>> = CacheKey::new();

/// A Shepard table with more pairs than this is binned to this many rows.
const SHEPARD_ROWS: usize = 2000;
/// The pairs that a thread gathers at once.
const CHUNK: usize = 50_000;

pub(super) const SPEARMAN_RHO: MeasureInfo = MeasureInfo {
    id: "spearman_rho",
    meaning: "How well the map keeps the order of all the distances.",
    range: "−1 to 1",
    chance: Some("0"),
    source: "Siegel & Castellan 1988",
    peers: Some("ZADU agrees. Ties share their mean rank, as in SciPy."),
    kind: ValueKind::Correlation,
    chance_level: |_, _| Some(0.0),
    facts: Facts { purpose: Some(Purpose::Distances), headline: true, ..Facts::named("distances") },
    workspace: Workspace::Pairs,
    definition: Plain(spearman_rho),
    ..GLOBAL
};

pub(super) const KRUSKAL_STRESS: MeasureInfo = MeasureInfo {
    id: "kruskal_stress",
    meaning: "How far the map's distances are from any rising function of the data's.",
    source: "Kruskal 1964",
    peers: Some(
        "ZADU's non_metric_stress and scikit-learn treat ties the secondary way. R's isoMDS reports per cent.",
    ),
    kind: ValueKind::Loss,
    facts: Facts::named("distance error"),
    workspace: Workspace::Pairs,
    definition: parameterized::<KruskalParams>(),
    ..GLOBAL
};

pub(super) const SHEPARD: MeasureInfo = MeasureInfo {
    id: "shepard",
    meaning: "Distance in the map against distance in the data, with the best rising fit.",
    range: "a table",
    source: "Shepard 1962",
    kind: ValueKind::Table,
    workspace: Workspace::Pairs,
    definition: Plain(shepard),
    ..GLOBAL
};

/// Ranks in whole numbers, so that their correlation is exact.
struct CentredRanks {
    /// Twice each value's mean rank, less twice the middle rank.
    ranks: Vec<i32>,
    /// The sum of the squares of `ranks`.
    squares: i128,
}

impl CentredRanks {
    fn of(values: &[f64], run: &Run) -> Self {
        let (mut ranks, mut squares, mut before) = (vec![0; values.len()], 0, 0);
        for tied in ArgSort::of(values, run).ties(values) {
            let rank = (2 * before + tied.len()) as i64 - values.len() as i64;
            tied.iter().for_each(|&item| ranks[index_of(item)] = rank as i32);
            squares += i128::from(rank * rank) * tied.len() as i128;
            before += tied.len();
        }
        Self { ranks, squares }
    }

    fn correlation(&self, other: &Self) -> Option<f64> {
        let products: i128 =
            self.ranks.iter().zip(&other.ranks).map(|(&a, &b)| i128::from(i64::from(a) * i64::from(b))).sum();
        correlation(products as f64, self.squares as f64, other.squares as f64)
    }
}

fn spearman_rho(input: &MeasureInput, _: usize) -> Result<MeasureOutput> {
    let pairs = PairSet::choose(input)?;
    let run = input.run;
    // Only a sample's distances are needed again.
    let side = |is_data| match is_data {
        true => Ok((
            pairs
                .of_data(input, PAIR_RANKS, size_of::<i32>(), |distances| CentredRanks::of(distances, run))?,
            Vec::new(),
        )),
        false => pairs.distances(input.map_for_ranks(), false, run).map(|map| {
            (Arc::new(CentredRanks::of(&map, run)), if pairs.is_sample() { map } else { Vec::new() })
        }),
    };
    let sides = if pairs.have_room_twice(input) {
        run.cores.tasks(vec![true, false], side)
    } else {
        [true, false].map(side).into()
    };
    let sides = sides.into_iter().collect::<Result<Vec<_>>>()?;
    let ((data_ranks, _), (map_ranks, map)) = (&sides[0], &sides[1]);
    let value =
        data_ranks.correlation(map_ranks).because("all the distances in the data or in the map are equal")?;
    pairs.finish(input, (value, map), (BATCH_RANKS, CentredRanks::of), |data, map| {
        data.correlation(&CentredRanks::of(map, run))
    })
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Ties {
    #[default]
    Primary,
    Secondary,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct KruskalParams {
    /// `primary` lets pairs that tie in the data differ in the map; `secondary` does not.
    ties: Ties,
}

/// The pairs in order of their distance in the data.
struct PairOrder {
    pairs: Vec<u32>,
    /// The runs of more than one equal distance.
    ties: Vec<std::ops::Range<u32>>,
}

impl PairOrder {
    /// An index, and at most half of a run of ties.
    const BYTES_PER_PAIR: usize = 2 * size_of::<u32>();

    fn by(distances: &[f64], run: &Run) -> Self {
        let (order, mut ties, mut start) = (ArgSort::of(distances, run), Vec::new(), 0);
        for len in order.ties(distances).map(|tied| tied.len() as u32) {
            ties.extend((len > 1).then_some(start..start + len));
            start += len;
        }
        Self { pairs: order.items().iter().map(|&item| index_of(item) as u32).collect(), ties }
    }

    /// The map's distances in this order, and their isotonic regression. Primary ties are sorted first.
    fn fit(&self, map: &[f64], ties: Ties, run: &Run) -> (Vec<f64>, Isotonic) {
        let mut values = vec![0.0; map.len()];
        run.cores.map(values.chunks_mut(CHUNK).zip(self.pairs.chunks(CHUNK)), |(values, pairs)| {
            values.iter_mut().zip(pairs).for_each(|(value, &at)| *value = map[at as usize]);
        });
        let (mut fit, mut done) = (Isotonic::with_capacity(map.len()), 0);
        for tied in self.ties.iter().map(|tied| tied.start as usize..tied.end as usize) {
            if ties == Ties::Primary {
                values[tied].sort_unstable_by_key(|value| value.to_bits());
                continue;
            }
            values[done..tied.start].iter().for_each(|&value| fit.push(value, 1.0));
            let (sum, count) = (values[tied.clone()].iter().sum::<f64>(), tied.len() as f64);
            fit.error += values[tied.clone()].iter().map(|value| (value - sum / count).powi(2)).sum::<f64>();
            fit.push(sum, count);
            done = tied.end;
        }
        values[done..].iter().for_each(|&value| fit.push(value, 1.0));
        (values, fit)
    }

    fn stress(&self, map: &[f64], ties: Ties, run: &Run) -> Option<f64> {
        let size: f64 = map.iter().map(|value| value * value).sum();
        (size > 0.0).then(|| (self.fit(map, ties, run).1.error / size).sqrt())
    }
}

impl Measure for KruskalParams {
    fn score(&self, input: &MeasureInput, _: usize) -> Result<MeasureOutput> {
        let pairs = PairSet::choose(input)?;
        let ordered = pairs.of_data(input, PAIR_ORDER, PairOrder::BYTES_PER_PAIR, |distances| {
            PairOrder::by(distances, input.run)
        })?;
        let map = pairs.distances(input.map, false, input.run)?;
        let stress = |ordered: &PairOrder, map: &[f64]| ordered.stress(map, self.ties, input.run);
        let value = stress(&ordered, &map).because("the map is a single point")?;
        pairs.finish(input, (value, &map), (BATCH_ORDERS, PairOrder::by), stress)
    }
}

fn shepard(input: &MeasureInput, _: usize) -> Result<MeasureOutput> {
    let pairs = PairSet::choose(input)?;
    let ordered = pairs.of_data(input, PAIR_ORDER, PairOrder::BYTES_PER_PAIR, |distances| {
        PairOrder::by(distances, input.run)
    })?;
    let width = ordered.pairs.len().div_ceil(SHEPARD_ROWS);
    let counts: Vec<usize> = ordered.pairs.chunks(width).map(<[_]>::len).collect();
    let means = |values: &mut dyn Iterator<Item = f64>| -> Vec<f64> {
        counts.iter().map(|&count| values.take(count).sum::<f64>() / count as f64).collect()
    };
    // The data's distances are dropped before the fit, since the budget has no room for both.
    let data = pairs
        .distances(input.data, true, input.run)
        .map(|data| means(&mut ordered.pairs.iter().map(|&at| data[at as usize])))?;
    let (map, fit) = ordered.fit(&pairs.distances(input.map, false, input.run)?, Ties::Primary, input.run);
    let extremes = |pick: fn(f64, f64) -> f64| -> Vec<f64> {
        map.chunks(width).filter_map(|bin| bin.iter().copied().reduce(pick)).collect()
    };
    let table = json!({
        "data": data,
        "map": means(&mut map.iter().copied()),
        "fit": means(&mut fit.fitted()),
        "map_min": extremes(f64::min),
        "map_max": extremes(f64::max),
        "pairs": counts,
    });
    let note =
        (width > 1).then(|| format!("each row of the Shepard table is the mean of up to {width} pairs"));
    Ok(MeasureOutput::table("shepard", table).noting(note).noting(pairs.note()))
}
