//! The topographic function of a self-organising map.

use super::info::Definition::Plain;
use super::info::{GLOBAL, MeasureInfo, ValueKind};
use super::input::{MeasureInput, MeasureOutput};
use crate::Matrix;
use crate::error::{Because, Result};
use crate::space::neighbors::NeighborRule;
use crate::transform::parametric::Mapping;
use crate::transform::som::Codebook;
use std::collections::{BTreeSet, VecDeque};

pub(super) const TOPOGRAPHIC_FUNCTION: MeasureInfo = MeasureInfo {
    id: "topographic_function",
    meaning: "A self-organising map's folds (s > 0) and tears (s < 0) longer than s; its value is at s = 0.",
    range: "from 0",
    cost: "n D · units",
    source: "Villmann, Der, Herrmann & Martinetz 1997",
    our_reading: true,
    kind: ValueKind::Unbounded,
    definition: Plain(score),
    ..GLOBAL
};

fn score(input: &MeasureInput, _: usize) -> Result<MeasureOutput> {
    let map = input.parametric.and_then(|parametric| match &parametric.mapping {
        Mapping::Som(codebook) => Some((&parametric.centering, codebook)),
        _ => None,
    });
    let (centering, codebook) =
        map.because("it needs the prototypes of a self-organising map: the method som")?;
    let values =
        topographic_function(codebook, &centering.apply(input.data.coordinates()?, input.run), input.run);
    let most = values.len() as i64 / 2;
    let table = serde_json::json!({"s": (-most..=most).collect::<Vec<_>>(), "value": values});
    Ok(MeasureOutput {
        value: Some(values[most as usize]),
        ..MeasureOutput::table(TOPOGRAPHIC_FUNCTION.id, table)
    })
}

/// Φ(s) for s from minus to plus the grid's longest extent.
fn topographic_function(codebook: &Codebook, points: &Matrix, run: &crate::Run) -> Vec<f64> {
    let (grid, axes) = (&codebook.grid, 0..codebook.grid.sides.len());
    let mut links = vec![BTreeSet::new(); grid.len()];
    for best in run
        .cores
        .map(0..points.rows(), |row| NeighborRule::Nearest(2).among(&codebook.squares(points.row(row)), None))
    {
        links[best[0].index].insert(best[1].index);
        links[best[1].index].insert(best[0].index);
    }
    let (mut folds, mut tears) = (Vec::new(), Vec::new());
    for (unit, own) in links.iter().enumerate() {
        let apart = |&other: &usize| {
            axes.clone().map(|axis| grid.position(unit, axis).abs_diff(grid.position(other, axis))).max()
        };
        folds.extend(own.iter().filter_map(apart));
        let hops = hops_from(unit, &links);
        tears
            .extend(axes.clone().flat_map(|axis| grid.beside(unit, axis)).flatten().map(|other| hops[other]));
    }
    let longer = |lengths: &[usize], s: usize| {
        lengths.iter().filter(|&&length| length > s).count() as f64 / grid.len() as f64
    };
    let sizes = 1..grid.sides.iter().copied().max().unwrap_or(0);
    let torn = sizes.clone().rev().map(|s| longer(&tears, s));
    torn.chain([longer(&folds, 1) + longer(&tears, 1)]).chain(sizes.map(|s| longer(&folds, s))).collect()
}

fn hops_from(source: usize, links: &[BTreeSet<usize>]) -> Vec<usize> {
    let (mut hops, mut frontier) = (vec![usize::MAX; links.len()], VecDeque::from([source]));
    hops[source] = 0;
    while let Some(unit) = frontier.pop_front() {
        for &next in &links[unit] {
            if hops[next] == usize::MAX {
                hops[next] = hops[unit] + 1;
                frontier.push_back(next);
            }
        }
    }
    hops
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{fixture, numbers};
    use crate::transform::grid::Grid;

    #[test]
    fn a_folded_chain_has_the_values_worked_by_hand() {
        let case = &fixture("reference/worked.json")["topographic_function"];
        let column = |name: &str| {
            let values: Vec<f64> = case[name].as_array().unwrap().iter().flat_map(numbers).collect();
            Matrix::new(values.len(), 1, values).unwrap()
        };
        let codebook = Codebook { grid: Grid { sides: vec![4] }, prototypes: column("prototypes") };
        assert_eq!(
            topographic_function(&codebook, &column("X"), &crate::Run::new())[1..6],
            numbers(&case["value"])
        );
    }
}
