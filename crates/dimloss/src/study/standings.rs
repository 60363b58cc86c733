//! The table of the lowest dimension, which a long study tells as soon as it is known.

use super::cell::Record;
use super::competitor::Competitor;
use super::design::Design;
use crate::{MeanScore, MeasureSpec};

/// A smaller table's whole study takes a moment.
const LEAST_ROWS: usize = 1000;

/// The methods from best to worst, by the deciding measure and the headline ones.
pub(super) fn table(design: &Design, records: &[Record]) -> Option<String> {
    let is_shown =
        |measure: &&MeasureSpec| measure.info().facts.headline && measure.as_str() != design.by.as_str();
    let measures: Vec<&MeasureSpec> =
        [&design.by].into_iter().chain(design.asked().iter().filter(is_shown)).collect();
    let score = |competitor: &Competitor, measure: &MeasureSpec| {
        let cells = records.iter().map(|record| &record.cell);
        let own = cells.filter(|cell| cell.method == competitor.name && cell.dims == design.lowest());
        MeanScore::over(own.filter_map(|cell| cell.score(measure.as_str())))
    };
    let mut scored: Vec<_> =
        design.competitors.iter().filter_map(|one| Some((score(one, &design.by)?.quality?, one))).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));

    let title = format!("So far, in {}-D", design.lowest());
    let name = |one: &Competitor| {
        format!("{}{}", one.name, if design.can_win(one) { "" } else { " (sees the labels)" })
    };
    let width = scored.iter().map(|own| name(own.1).chars().count()).fold(title.len(), usize::max);
    let line = |first: String, cell: &dyn Fn(&MeasureSpec) -> String| {
        let cells =
            measures.iter().map(|measure| format!("   {:>1$}", cell(measure), measure.as_str().len().max(6)));
        format!("{first:width$}{}\n", String::from_iter(cells))
    };
    let of_method = |&(_, one): &(f64, &Competitor)| {
        line(name(one), &|measure| {
            score(one, measure).map_or("-".into(), |score| format!("{:.3}", score.value))
        })
    };
    (design.race.is_some() && design.data.rows() >= LEAST_ROWS && !scored.is_empty())
        .then(|| line(title, &ToString::to_string) + &String::from_iter(scored.iter().map(of_method)))
}
