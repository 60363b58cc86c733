//! Which methods cannot be told from the best: those for which a paired 95% interval of the
//! difference, over rows and repeats, holds 0.

use super::design::Design;
use super::sweep::Record;
use super::verdict::{Choice, Verdict, merits, repeats};
use crate::numeric::stats::{margin, mean};
use crate::scoring::plan::Plan;
use crate::scoring::ties::{Entrant, Lead, lead};
use crate::space::Space;
use crate::{Matrix, Run};
use std::collections::BTreeMap;

/// A measure with no term for each row is scored on up to this many disjoint groups of rows.
const GROUPS: usize = 10;
const LEAST_GROUP: usize = 20;

/// How one method's score varies.
struct Spread {
    merit: f64,
    /// By row or by group, averaged over the repeats.
    parts: Vec<Option<f64>>,
    /// The margin of its mean over repeats.
    between_repeats: f64,
}

pub(super) fn tied_with(
    best: &Choice,
    rivals: &[&Choice],
    design: &Design,
    records: &[Record],
    run: &Run,
) -> Vec<String> {
    if rivals.len() < 2 {
        return Vec::new();
    }
    let spread = |choice: &Choice| {
        let scores = merits(choice, &design.by, records);
        let all: Vec<_> = repeats(choice, records)
            .filter_map(|record| parts(record.coordinates.as_ref()?, design, run))
            .collect();
        let average = |at: usize| mean(&all.iter().filter_map(|parts| *parts.get(at)?).collect::<Vec<_>>());
        Spread {
            merit: mean(&scores).unwrap_or(choice.quality),
            parts: (0..all.first().map_or(0, Vec::len)).map(average).collect(),
            between_repeats: margin(&scores).unwrap_or(0.0),
        }
    };
    let leader = spread(best);
    // Quality is a linear function of the value; only a correlation's is not at unit slope.
    let info = design.by.info();
    let slope = info.quality(1.0).zip(info.quality(0.0)).map_or(1.0, |(one, zero)| (one - zero).abs());
    let tied = |rival: &&&Choice| {
        let other = spread(rival);
        let differences: Vec<f64> =
            leader.parts.iter().zip(&other.parts).filter_map(|(a, b)| Some((*a)? - (*b)?)).collect();
        let between_rows = slope * margin(&differences).unwrap_or(0.0);
        leader.merit - other.merit
            <= between_rows.hypot(leader.between_repeats).hypot(other.between_repeats) + 1e-12
    };
    rivals
        .iter()
        .filter(|rival| rival.method != best.method)
        .filter(tied)
        .map(|rival| rival.method.clone())
        .collect()
}

/// The deciding measure's term for each row, or else its value on each group.
fn parts(map: &Matrix, design: &Design, run: &Run) -> Option<Vec<Option<f64>>> {
    let plan = Plan { pointwise: true, ..design.plan.only(&design.by) };
    let (data, map) = (&design.data.space, plan.space_of(map.clone()).ok()?);
    let score = |plan: &Plan, data: &Space, map: &Space| plan.score(data, &[map], None, run).ok()?.pop();
    let terms: Vec<Option<f64>> = score(&plan, data, &map)?.rows.iter().map(|row| row.terms[0]).collect();
    if terms.iter().any(Option::is_some) {
        return Some(terms);
    }
    let groups = (plan.rows.len() / LEAST_GROUP).clamp(2, GROUPS);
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

/// The best and its ties by every measure in every dimension. Where the verdict speaks, it stands.
pub(super) fn leads(design: &Design, records: &[Record], verdict: &Verdict) -> Vec<Lead> {
    let mut by_dims = BTreeMap::<usize, Vec<Entrant>>::new();
    for repeats in records.chunk_by(|a, b| a.cell.method == b.cell.method && a.cell.dims == b.cell.dims) {
        let cell = &repeats[0].cell;
        if design.contestants.iter().any(|one| one.name == cell.method && design.can_win(one)) {
            let repeats =
                repeats.iter().filter_map(|record| Some((&record.cell.scored()?.scores, &record.groups)));
            by_dims
                .entry(cell.dims)
                .or_default()
                .push(Entrant { name: &cell.method, repeats: repeats.collect() });
        }
    }
    let contests = by_dims.iter().flat_map(|(&dims, entrants)| {
        design.asked().iter().filter_map(move |measure| lead(measure, Some(dims), entrants))
    });
    let settle = |lead: Lead| match &verdict.best {
        Some(best) if lead.dims == Some(verdict.dims) && lead.measure == verdict.by => {
            Lead { best: best.clone(), tied: verdict.tied.clone(), paired: true, ..lead }
        }
        _ => lead,
    };
    contests.map(settle).collect()
}
