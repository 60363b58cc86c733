//! Each point's share of false neighbourhoods and of tears.

use super::engine::needs::Needs;
use super::engine::rank_stats::RankStats;
use super::info::Definition::Plain;
use super::info::{LOCAL, MeasureInfo, ValueKind};
use super::input::{MeasureInput, MeasureOutput};
use crate::error::Result;

pub(super) const CHECKVIZ_FALSE: MeasureInfo = MeasureInfo {
    id: "checkviz_false",
    meaning: "The squared error in the distances that are short in the map; high where it has false neighbours.",
    range: "from 0",
    source: "Lespinats & Aupetit 2011",
    our_reading: true,
    peers: Some("ZADU's CheckViz colours any two pointwise scores that it is given."),
    kind: ValueKind::Unbounded,
    needs: Needs { sums: true, ..Needs::NOTHING },
    definition: Plain(|input, k| mean_error(input, k, FALSE_NEIGHBORS)),
    on_ranks: false,
    ..LOCAL
};

pub(super) const CHECKVIZ_TEAR: MeasureInfo = MeasureInfo {
    id: "checkviz_tear",
    meaning: "The squared error in the distances that are short in the data; high where the map tears it.",
    definition: Plain(|input, k| mean_error(input, k, TEARS)),
    ..CHECKVIZ_FALSE
};

/// The two kinds of error, as indices into what [`errors`] returns.
const FALSE_NEIGHBORS: usize = 0;
const TEARS: usize = 1;

/// What each row adds to the totals behind the [`constants`].
fn parts(stats: &RankStats, k: usize) -> Vec<[f64; 4]> {
    let rows = stats.rows.iter();
    rows.map(|row| [row.sums.products, row.sums.map_squares, row.in_data[k - 1].distance, 1.0]).collect()
}

/// The scale that best fits the map to the data, and the distance up to which a pair is short.
fn constants([products, squares, radii, rows]: [f64; 4]) -> [f64; 2] {
    [if squares > 0.0 { products / squares } else { 0.0 }, radii / rows]
}

/// One row's squared error over the distances that are short in the map, and in the data.
fn errors(data: &[f64], map: &[f64], [scale, radius]: [f64; 2]) -> [f64; 2] {
    let pairs = data.iter().zip(map).map(|(&data, &map)| (data, scale * map));
    pairs.filter(|&(data, map)| (map <= radius) | (data <= radius)).fold([0.0; 2], |sums, (data, map)| {
        let error = |judged: f64| if judged <= radius { (data - map).powi(2) } else { 0.0 };
        [sums[0] + error(map), sums[1] + error(data)]
    })
}

fn mean_error(input: &MeasureInput, k: usize, kind: usize) -> Result<MeasureOutput> {
    let terms = |given| input.each_row("checkviz", |_, data, map| Some(errors(data, map, given)[kind]));
    input.mean_given(&parts(&input.stats, k), constants, terms, "there are no rows")
}
