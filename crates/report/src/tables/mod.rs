//! A comparison's main table, as LaTeX and as Markdown.

mod markup;

use crate::words::{format_score, ranks, sentence};
use dimloss::study::{Ranks, Results};
use dimloss::{MeanScore, MeasureSpec};
use indexmap::IndexSet;
pub use markup::Table;
use markup::TableCell;

/// For a study, each method's score on each data set, with its mean rank. For one data set, its score by each measure.
pub fn scores(results: &Results) -> Table {
    let (settings, ranks) =
        (&results.settings, results.analysis.ranks.as_ref().filter(|_| results.datasets.len() > 1));
    let dims = results.datasets.iter().map(|dataset| dataset.verdict.dims).max().unwrap_or(2);
    let judging =
        |name: &String| settings.measure(name).filter(|measure| measure.info().direction().is_some());
    let columns: Vec<(String, &str, MeasureSpec)> = match &results.datasets[..] {
        [only] => settings
            .measures
            .iter()
            .filter_map(judging)
            .map(|measure| (measure.to_string(), only.name.as_str(), measure))
            .collect(),
        all => all
            .iter()
            .filter_map(|one| Some((one.name.clone(), one.name.as_str(), judging(&settings.by)?)))
            .collect(),
    };
    let ranked = ranks.into_iter().flat_map(|ranks| ranks.mean_ranks.keys());
    let methods = IndexSet::<&String>::from_iter(ranked.chain(&settings.methods));
    let reaches = || results.datasets.iter().flat_map(|dataset| &dataset.verdict.methods);
    let saw_labels = |method: &str| {
        settings.holdout.is_none() && reaches().any(|reach| reach.method == method && reach.supervised)
    };
    let is_aimed = |method: &str, measure: &MeasureSpec| {
        reaches().any(|reach| reach.method == method && reach.is_aimed_at(measure.as_str()))
    };
    let score = |method: &str, dataset: &str, measure: &MeasureSpec| {
        let own = results
            .cells
            .iter()
            .filter(|cell| cell.dims == dims && cell.dataset == dataset && cell.method == method);
        MeanScore::over(own.filter_map(|cell| cell.score(measure.as_str())))
    };
    let (mut rows, mut has_aimed, mut has_estimates) = (Vec::new(), false, false);
    for &method in &methods {
        let mut row =
            vec![TableCell::plain(format!("{method}{}", if saw_labels(method) { " *" } else { "" }))];
        for (_, dataset, measure) in &columns {
            let sign = measure.info().direction().map_or(1.0, dimloss::Direction::sign);
            let rivals = methods
                .iter()
                .filter(|rival| !saw_labels(rival))
                .filter_map(|rival| score(rival, dataset, measure));
            let best = rivals.map(|score| sign * score.value).reduce(f64::max);
            row.push(score(method, dataset, measure).map_or(TableCell::plain("-".into()), |own| {
                (has_aimed, has_estimates) =
                    (has_aimed || is_aimed(method, measure), has_estimates || own.estimated);
                let text = format_score(own.value) + if is_aimed(method, measure) { " +" } else { "" };
                TableCell { text, is_bold: !saw_labels(method) && Some(sign * own.value) == best }
            }));
        }
        let mean_rank =
            |ranks: &Ranks| ranks.mean_ranks.get(method).map_or("-".into(), |rank| format!("{rank:.2}"));
        row.extend(ranks.map(mean_rank).map(TableCell::plain));
        rows.push(row);
    }
    let subject = match &results.datasets[..] {
        [only] => format!("Scores of the {dims}-D maps of {}", only.name),
        _ => format!("{} of the {dims}-D maps", settings.by),
    };
    let remarks = [
        Some(format!("{subject}, with k = {}. The best in each column is bold.", settings.k)),
        (settings.repeats > 1)
            .then(|| format!("A method with randomness has the mean of {} runs.", settings.repeats)),
        settings.holdout.map(|_| "The scores are of held-out rows.".into()),
        has_estimates.then(|| "Some scores are estimated from a sample.".into()),
        methods
            .iter()
            .any(|method| saw_labels(method))
            .then(|| "* Saw the labels, and does not compete.".into()),
        has_aimed.then(|| "+ Optimised for this measure.".into()),
        ranks.map(ranks::finding),
    ];
    let notes =
        ranks.into_iter().flat_map(|ranks| &ranks.notes).map(|note| format!("Note: {}", sentence(note)));
    let titles = columns.into_iter().map(|column| column.0).chain(ranks.map(|_| "mean rank".into()));
    Table {
        caption: Vec::from_iter(remarks.into_iter().flatten().chain(notes)).join(" "),
        header: ["method".into()].into_iter().chain(titles).collect(),
        rows,
    }
}
