//! Which methods cannot be told from the best, over rows and repeats.

use crate::scoring::plan::Plan;
use crate::scoring::scores::Lead;
use crate::scoring::ties::{Candidate, Estimate, GROUPS, RepeatScores, lead};
use crate::space::Space;
use crate::study::cell::Record;
use crate::study::design::Design;
use crate::{Matrix, Run};
use std::collections::BTreeMap;

/// The fewest rows in a group, where a measure has no term for each row and is scored on groups.
const MIN_GROUP_ROWS: usize = 20;
/// The gap between two qualities that a verdict puts down to rounding.
const ROUNDING: f64 = 1e-12;

/// The records of one method in one dimension, one for each repeat.
fn repeats<'a>(method: &str, dims: usize, records: &'a [Record]) -> impl Iterator<Item = &'a Record> {
    records.iter().filter(move |record| record.cell.method == method && record.cell.dims == dims)
}

/// Each repeat's quality by the deciding measure, not capped where the map does better than the data.
pub(super) fn uncapped_qualities(method: &str, dims: usize, design: &Design, records: &[Record]) -> Vec<f64> {
    let values =
        repeats(method, dims, records).filter_map(|record| record.cell.score(design.by.as_str())?.value);
    values.filter_map(|value| design.by.info().uncapped_quality(value)).collect()
}

/// Those of `rivals` that are tied with `best` by the deciding measure, in the lowest dimension.
pub(super) fn tied_with(
    best: &str,
    rivals: &[&str],
    design: &Design,
    records: &[Record],
    run: &Run,
) -> Vec<String> {
    let estimate = |method: &str| {
        let maps = repeats(method, design.lowest(), records).filter_map(|record| record.coordinates.as_ref());
        let terms: Vec<_> = maps.filter_map(|map| terms(map, design, run)).collect();
        Estimate::new(&uncapped_qualities(method, design.lowest(), design, records), &terms)
    };
    let Some(leader) = (!rivals.is_empty()).then(|| estimate(best)).flatten() else { return Vec::new() };
    // Quality is a linear function of the value; only a correlation's is not at unit slope.
    let info = design.by.info();
    let slope = info.quality(1.0).zip(info.quality(0.0)).map_or(1.0, |(one, zero)| (one - zero).abs());
    let is_tied =
        |rival: &&str| estimate(rival).is_some_and(|rival| leader.is_tied_with(&rival, slope, ROUNDING));
    rivals.iter().copied().filter(is_tied).map(Into::into).collect()
}

/// The deciding measure's term for each row, or else its value on each of some disjoint groups of rows.
fn terms(map: &Matrix, design: &Design, run: &Run) -> Option<Vec<Option<f64>>> {
    let plan = Plan { pointwise: true, ..design.plan.only(&design.by) };
    let (data, map) = (&design.data.space, plan.space_of(map.clone()).ok()?);
    let score = |plan: &Plan, data: &Space, map: &Space| plan.score(data, &[map], None, run).ok()?.pop();
    let terms: Vec<Option<f64>> = score(&plan, data, &map)?.rows.iter().map(|row| row.terms[0]).collect();
    if terms.iter().any(Option::is_some) {
        return Some(terms);
    }
    let groups = (plan.rows.len() / MIN_GROUP_ROWS).clamp(2, GROUPS);
    let group = |first: usize| {
        let rows: Vec<usize> = plan.rows.iter().copied().skip(first).step_by(groups).collect();
        if plan.holdout.is_some() {
            return score(&Plan { rows, ..plan.clone() }, data, &map)?.scores.get(design.by.as_str())?.value;
        }
        let n = Some(rows.len()).filter(|&n| n >= 3)?;
        let measures = vec![design.by.with_k_up_to(n - 2)];
        let small = Plan {
            n,
            measures,
            k: plan.k.min(n - 2),
            rows: (0..n).collect(),
            pointwise: false,
            ..plan.clone()
        };
        score(&small, &data.subset(&rows), &map.subset(&rows))?.scores.get(design.by.as_str())?.value
    };
    Some((0..groups).map(group).collect())
}

/// The best and its ties by every measure in every dimension.
pub(super) fn leads(design: &Design, records: &[Record]) -> Vec<Lead> {
    let mut by_dims = BTreeMap::<usize, Vec<Candidate>>::new();
    for repeats in records.chunk_by(|a, b| a.cell.method == b.cell.method && a.cell.dims == b.cell.dims) {
        let cell = &repeats[0].cell;
        if design.competitor(&cell.method).is_some_and(|competitor| design.can_win(competitor)) {
            let repeats = repeats.iter().filter_map(|Record { cell, group_means, .. }| {
                Some(RepeatScores { scores: &cell.scored()?.scores, group_means })
            });
            by_dims
                .entry(cell.dims)
                .or_default()
                .push(Candidate { name: &cell.method, repeats: repeats.collect() });
        }
    }
    let leads = by_dims.iter().flat_map(|(&dims, candidates)| {
        design.asked().iter().filter_map(move |measure| lead(measure, Some(dims), candidates))
    });
    leads.collect()
}
