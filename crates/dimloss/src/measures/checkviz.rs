//! Each point's share of false neighbourhoods and of tears.

use super::comparison::{Comparison, Finding};
use super::info::{Definition::Plain, LOCAL, MeasureInfo, Reading};
use super::survey::Needs;
use crate::Result;

pub(super) const CHECKVIZ_FALSE: MeasureInfo = MeasureInfo {
    id: "checkviz_false",
    meaning: "The squared error in the distances that are short in the map; high where it has false neighbours.",
    range: "from 0",
    source: "Lespinats & Aupetit 2011",
    our_reading: true,
    peers: Some("ZADU's CheckViz colours any two pointwise scores that it is given."),
    reading: Reading::Unbounded,
    needs: Needs { sums: true, ..Needs::NOTHING },
    formula: Plain(|pair, k| index(pair, k, |_, map| map)),
    ..LOCAL
};

pub(super) const CHECKVIZ_TEAR: MeasureInfo = MeasureInfo {
    id: "checkviz_tear",
    meaning: "The squared error in the distances that are short in the data; high where the map tears it.",
    formula: Plain(|pair, k| index(pair, k, |data, _| data)),
    ..CHECKVIZ_FALSE
};

/// `judged` picks the distance that must be short for a pair to count.
fn index(pair: &Comparison, k: usize, judged: impl Fn(f64, f64) -> f64 + Sync) -> Result<Finding> {
    let parts = pair
        .survey
        .rows
        .iter()
        .map(|row| [row.sums.products, row.sums.map_squares, row.in_data[k - 1].here, 1.0]);
    let constants = |[products, squares, reach, rows]: [f64; 4]| {
        [if squares > 0.0 { products / squares } else { 0.0 }, reach / rows]
    };
    let terms = |[scale, radius]: [f64; 2]| {
        pair.each_row("checkviz", |_, data, map| {
            let pairs = data.iter().zip(map).map(|(&data, &map)| (data, scale * map));
            Some(
                pairs
                    .filter(|&(data, map)| judged(data, map) <= radius)
                    .map(|(data, map)| (data - map).powi(2))
                    .sum(),
            )
        })
    };
    pair.mean_given(&parts.collect::<Vec<_>>(), constants, terms, "there are no rows")
}
