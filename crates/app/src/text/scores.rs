//! The scores of given maps.

use super::{TextTable, estimate};
use dimloss::{MeasureSpec, Scores};
use dimloss_report::words::number;
use indexmap::IndexSet;

/// A table with a row for each measure and a column for each map.
pub(crate) fn side_by_side(scores: &Scores, measures: &[MeasureSpec], on_curves: &str) -> String {
    let (mut table, mut footnotes) = (TextTable::default(), IndexSet::new());
    let maps = scores.maps.iter().map(|map| format!("{} ({}-D)", map.name, map.dims));
    table.row(
        [format!("k = {}", scores.k)]
            .into_iter()
            .chain(maps)
            .chain(["chance", "better", "what it tells"].map(String::from)),
    );
    for measure in measures {
        let (id, info) = (measure.as_str(), measure.info());
        let found: Vec<_> = scores.maps.iter().filter_map(|map| map.scores.get(id)).collect();
        footnotes.extend(
            found
                .iter()
                .filter_map(|score| Some(format!("{id} is undefined: {}.\n", score.reason.as_ref()?))),
        );
        if info.is_table() {
            footnotes.insert(format!("{on_curves}\n"));
            continue;
        }
        let chance = scores.chance.get(id).map_or(String::new(), |&chance| number(chance, 4));
        let reading = [chance, info.better().unwrap_or_default().into(), info.meaning.into()];
        table.row([id.into()].into_iter().chain(found.into_iter().map(estimate)).chain(reading));
    }
    if scores.maps.iter().flat_map(|map| map.scores.values()).any(|score| score.interval.is_some()) {
        footnotes.insert("A margin is the 95% interval of an estimate from a sample.\n".into());
    }
    let gap = if footnotes.is_empty() { "" } else { "\n" };
    format!("{table}{gap}{}", String::from_iter(footnotes))
}
