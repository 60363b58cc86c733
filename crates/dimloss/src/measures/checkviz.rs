//! Each point's share of false neighbourhoods and of tears.

use super::comparison::{Comparison, Finding, each_row};
use super::info::Definition::Plain;
use super::info::{LOCAL, MeasureInfo, Reading};
use super::survey::{Needs, Survey};
use crate::Run;
use crate::error::Result;
use crate::space::Space;

pub(super) const CHECKVIZ_FALSE: MeasureInfo = MeasureInfo {
    id: "checkviz_false",
    meaning: "The squared error in the distances that are short in the map; high where it has false neighbours.",
    range: "from 0",
    source: "Lespinats & Aupetit 2011",
    our_reading: true,
    peers: Some("ZADU's CheckViz colours any two pointwise scores that it is given."),
    reading: Reading::Unbounded,
    needs: Needs { sums: true, ..Needs::NOTHING },
    formula: Plain(|pair, k| index(pair, k, 0)),
    on_ranks: false,
    ..LOCAL
};

pub(super) const CHECKVIZ_TEAR: MeasureInfo = MeasureInfo {
    id: "checkviz_tear",
    meaning: "The squared error in the distances that are short in the data; high where the map tears it.",
    formula: Plain(|pair, k| index(pair, k, 1)),
    ..CHECKVIZ_FALSE
};

/// What each row adds to the totals behind the [`constants`].
fn parts(survey: &Survey, k: usize) -> Vec<[f64; 4]> {
    let rows = survey.rows.iter();
    rows.map(|row| [row.sums.products, row.sums.map_squares, row.in_data[k - 1].here, 1.0]).collect()
}

/// The scale that best fits the map to the data, and the distance up to which a pair is short.
fn constants([products, squares, reach, rows]: [f64; 4]) -> [f64; 2] {
    [if squares > 0.0 { products / squares } else { 0.0 }, reach / rows]
}

/// One row's squared error over the distances that are short in the map, and in the data.
fn errors(data: &[f64], map: &[f64], [scale, radius]: [f64; 2]) -> [f64; 2] {
    let pairs = data.iter().zip(map).map(|(&data, &map)| (data, scale * map));
    pairs.filter(|&(data, map)| (map <= radius) | (data <= radius)).fold([0.0; 2], |sums, (data, map)| {
        let error = |judged: f64| if judged <= radius { (data - map).powi(2) } else { 0.0 };
        [sums[0] + error(map), sums[1] + error(data)]
    })
}

fn index(pair: &Comparison, k: usize, side: usize) -> Result<Finding> {
    let terms = |given| pair.each_row("checkviz", |_, data, map| Some(errors(data, map, given)[side]));
    pair.mean_given(&parts(&pair.survey, k), constants, terms, "there are no rows")
}

/// For each map and row, the terms of `checkviz_false` and `checkviz_tear`, in one pass.
pub(crate) fn both_indices(
    data: &Space,
    maps: &[&Space],
    rows: &[usize],
    surveys: &[Survey],
    k: usize,
    run: &Run,
) -> Result<Vec<Vec<[f64; 2]>>> {
    let fit = |survey| {
        let parts = parts(survey, k);
        constants(std::array::from_fn(|at| parts.iter().map(|part| part[at]).sum()))
    };
    let fitted: Vec<[f64; 2]> = surveys.iter().map(fit).collect();
    each_row(data, maps, rows, run, "checkviz", |at, _, data, map| errors(data, map, fitted[at]))
}
