//! Measures that put all the pairs in order of distance.

use super::comparison::{Comparison, Finding};
use super::facts::{Facts, Purpose};
use super::info::Definition::Plain;
use super::info::{Formula, GLOBAL, MeasureInfo, Reading, tunable};
use super::pairs::{BATCH, Pairs};
use crate::Run;
use crate::error::{Because, Result};
use crate::numeric::sort::{Order, index_of};
use crate::numeric::stats::{Isotonic, correlation};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::sync::Arc;

/// A Shepard table with more pairs than this is binned to this many rows.
const SHEPARD_ROWS: usize = 2000;

pub(super) const SPEARMAN_RHO: MeasureInfo = MeasureInfo {
    id: "spearman_rho",
    meaning: "How well the map keeps the order of all the distances.",
    range: "−1 to 1",
    chance: Some("0"),
    source: "Siegel & Castellan 1988",
    peers: Some("ZADU agrees. Ties share their mean rank, as in SciPy."),
    reading: Reading::Correlation,
    expected: |_, _| Some(0.0),
    facts: Facts { purpose: Some(Purpose::Distances), headline: true, ..Facts::named("distances") },
    formula: Plain(spearman_rho),
    ..GLOBAL
};

pub(super) const KRUSKAL_STRESS: MeasureInfo = MeasureInfo {
    id: "kruskal_stress",
    meaning: "How far the map's distances are from any rising function of the data's.",
    source: "Kruskal 1964",
    peers: Some(
        "ZADU's non_metric_stress and scikit-learn treat ties the secondary way. R's isoMDS reports per cent.",
    ),
    reading: Reading::Loss,
    facts: Facts::named("distance error"),
    formula: tunable::<Kruskal>(),
    ..GLOBAL
};

pub(super) const SHEPARD: MeasureInfo = MeasureInfo {
    id: "shepard",
    meaning: "Distance in the map against distance in the data, with the best rising fit.",
    range: "a table",
    source: "Shepard 1962",
    reading: Reading::Table,
    formula: Plain(shepard),
    ..GLOBAL
};

/// Twice each value's mean rank, less twice the middle rank, and the sum of the squares of those.
struct Ranks(Vec<i32>, i128);

impl Ranks {
    fn of(values: &[f64], run: &Run) -> Self {
        let (mut ranks, mut squares, mut before) = (vec![0; values.len()], 0, 0);
        for tied in Order::of(values, run).ties(values) {
            let rank = (2 * before + tied.len()) as i64 - values.len() as i64;
            tied.iter().for_each(|&item| ranks[index_of(item)] = rank as i32);
            squares += i128::from(rank * rank) * tied.len() as i128;
            before += tied.len();
        }
        Self(ranks, squares)
    }

    fn correlation(&self, other: &Self) -> Option<f64> {
        let products: i128 =
            self.0.iter().zip(&other.0).map(|(&a, &b)| i128::from(i64::from(a) * i64::from(b))).sum();
        correlation(products as f64, self.1 as f64, other.1 as f64)
    }
}

fn spearman_rho(pair: &Comparison, _: usize) -> Result<Finding> {
    let pairs = Pairs::choose(pair)?;
    let run = pair.run;
    // Only a sample's distances are needed again.
    let side = |is_data| match is_data {
        true => {
            Ok((pairs.of_data(pair, "pair ranks", 4, |distances| Ranks::of(distances, run))?, Vec::new()))
        }
        false => pairs
            .distances(pair.map, false, run)
            .map(|map| (Arc::new(Ranks::of(&map, run)), if pairs.is_sample() { map } else { Vec::new() })),
    };
    let sides = if pairs.have_room_twice(pair) {
        run.cores.tasks(vec![true, false], side)
    } else {
        [true, false].map(side).into()
    };
    let sides = sides.into_iter().collect::<Result<Vec<_>>>()?;
    let value = sides[0]
        .0
        .correlation(&sides[1].0)
        .because("all the distances in the data or in the map are equal")?;
    pairs.finish(pair, (value, &sides[1].1), ("batch ranks", Ranks::of), |data, map| {
        data.correlation(&Ranks::of(map, run))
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
struct Kruskal {
    /// `primary` lets pairs that tie in the data differ in the map; `secondary` does not.
    ties: Ties,
}

/// The pairs in order of their distance in the data.
struct Ordered {
    pairs: Vec<u32>,
    /// The runs of more than one equal distance.
    ties: Vec<std::ops::Range<u32>>,
}

impl Ordered {
    fn by(distances: &[f64], run: &Run) -> Self {
        let (order, mut ties, mut start) = (Order::of(distances, run), Vec::new(), 0);
        for len in order.ties(distances).map(|tied| tied.len() as u32) {
            ties.extend((len > 1).then_some(start..start + len));
            start += len;
        }
        Self { pairs: order.items().iter().map(|&item| index_of(item) as u32).collect(), ties }
    }

    /// The map's distances in this order, with ties in their own, and the rising fit to them.
    fn fit(&self, map: &[f64], ties: Ties, run: &Run) -> (Vec<f64>, Isotonic) {
        let mut values = vec![0.0; map.len()];
        run.cores.map(values.chunks_mut(BATCH).zip(self.pairs.chunks(BATCH)), |(values, pairs)| {
            values.iter_mut().zip(pairs).for_each(|(value, &pair)| *value = map[pair as usize]);
        });
        let (mut fit, mut done) = (Isotonic::default(), 0);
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

impl Formula for Kruskal {
    fn score(&self, pair: &Comparison, _: usize) -> Result<Finding> {
        let pairs = Pairs::choose(pair)?;
        let ordered = pairs.of_data(pair, "pair order", 8, |distances| Ordered::by(distances, pair.run))?;
        let map = pairs.distances(pair.map, false, pair.run)?;
        let stress = |ordered: &Ordered, map: &[f64]| ordered.stress(map, self.ties, pair.run);
        let value = stress(&ordered, &map).because("the map is a single point")?;
        pairs.finish(pair, (value, &map), ("batch order", Ordered::by), stress)
    }
}

fn shepard(pair: &Comparison, _: usize) -> Result<Finding> {
    let pairs = Pairs::choose(pair)?;
    let ordered = pairs.of_data(pair, "pair order", 8, |distances| Ordered::by(distances, pair.run))?;
    let (map, fit) = ordered.fit(&pairs.distances(pair.map, false, pair.run)?, Ties::Primary, pair.run);
    let data = pairs.distances(pair.data, true, pair.run)?;
    let width = map.len().div_ceil(SHEPARD_ROWS);
    let counts: Vec<usize> = map.chunks(width).map(<[f64]>::len).collect();
    let means = |values: &mut dyn Iterator<Item = f64>| -> Vec<f64> {
        counts.iter().map(|&count| values.take(count).sum::<f64>() / count as f64).collect()
    };
    let extremes = |pick: fn(f64, f64) -> f64| -> Vec<f64> {
        map.chunks(width).filter_map(|bin| bin.iter().copied().reduce(pick)).collect()
    };
    let table = json!({
        "data": means(&mut ordered.pairs.iter().map(|&pair| data[pair as usize])),
        "map": means(&mut map.iter().copied()),
        "fit": means(&mut fit.fitted()),
        "map_min": extremes(f64::min),
        "map_max": extremes(f64::max),
        "pairs": counts,
    });
    let note =
        (width > 1).then(|| format!("each row of the Shepard table is the mean of up to {width} pairs"));
    Ok(Finding::table("shepard", table).noting(note).noting(pairs.note()))
}
