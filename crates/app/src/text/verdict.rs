//! The part of a comparison's summary that is about each data set: a table of methods, and the verdict.

use super::parts::{TextTable, headline};
use dimloss::diagnosis::Lead;
use dimloss::study::{Cell, DatasetResult, Reach, Results};
use dimloss::{Direction, MeanScore, Purpose};
use dimloss_report::Details;
use dimloss_report::verdict::{self, Answer, Claim, advantage, dims_needed, target};
use dimloss_report::words::{counted, number, percent, plain, purpose_of, sentence};
use indexmap::IndexSet;

/// The most measures that the table shows.
const MAX_COLUMNS: usize = 3;

/// For a comparison on one data set: the table of methods at the lowest dimension, and the advice.
/// `label` is the name of the column of classes.
pub(crate) fn full(
    results: &Results,
    dataset: &DatasetResult,
    label: Option<&str>,
    details: &Details,
) -> String {
    let (verdict, holdout) = (&dataset.verdict, results.settings.holdout);
    let mut text = format!("{}\n\n{}", first_line(dataset, label), method_table(results, dataset));
    if verdict.methods.iter().any(|reach| reach.supervised) {
        text += match holdout {
            Some(_) => "* sees the labels of the fitted rows\n",
            None => "* sees the labels, so it cannot win\n",
        };
    }
    if let Some(caution) = advantage(verdict) {
        text += &format!("+ {caution}\n");
    }
    if verdict.noise.is_some() {
        text += "The noise is Gaussian, with this table's size and covariance: it has the axes, and no clusters or curves.\n";
    }
    if let Some(share) = holdout {
        text += &format!("Scored on the {} of rows that the methods never saw.\n", percent(share));
    }
    text + "\n" + &advice(results, dataset, details.lead_for_distances(verdict), details)
}

/// For a study of several data sets: the advice alone, for each.
pub(crate) fn brief(results: &Results, details: &[Details]) -> String {
    let each = results.datasets.iter().zip(details).map(|(dataset, details)| {
        format!("{}\n{}", first_line(dataset, None), advice(results, dataset, None, details))
    });
    each.collect::<Vec<_>>().join("\n")
}

fn first_line(dataset: &DatasetResult, label: Option<&str>) -> String {
    let intrinsic = dataset.intrinsic_dimension.map(|dims| format!(", intrinsic dimension about {dims}"));
    headline(&dataset.name, dataset.rows, dataset.features, &dataset.preparation, label)
        + &intrinsic.unwrap_or_default()
}

/// The verdict's answers, what could make them mislead, and the commands that make their maps.
fn advice(
    results: &Results,
    dataset: &DatasetResult,
    for_distances: Option<&Lead>,
    details: &Details,
) -> String {
    let answers = verdict::answers(dataset, for_distances, results.settings.holdout.is_some());
    let findings = verdict::findings(&dataset.verdict).map(|finding| sentence(&finding.text));
    let findings =
        findings.chain(verdict::gravest_of_audit(&dataset.verdict)).map(|text| ("Take care", text));
    let lines =
        answers.iter().map(|answer| (answer.purpose.as_str(), answer.reply.to_string())).chain(findings);
    let mut table = TextTable::default();
    lines.for_each(|(purpose, words)| table.row([format!("{purpose}:"), words]));
    let maps: IndexSet<(&str, usize)> =
        answers.iter().filter_map(Answer::claim).flat_map(Claim::maps).collect();
    let commands = maps.into_iter().filter_map(|(method, dims)| details.command(method, dims));
    let commands: String = commands.map(|command| format!("    {command}\n")).collect();
    format!("{table}{}{commands}", if commands.is_empty() { "" } else { "\n" })
}

fn cells_of<'a>(results: &'a Results, reach: &Reach) -> impl Iterator<Item = &'a Cell> {
    results.cells.iter().filter(|cell| cell.method == reach.method)
}

/// Whether a measure's value is a share of neighbours, and so is shown as a percentage.
fn is_share(measure: &str) -> bool {
    purpose_of(measure) == Some(Purpose::Neighbors)
}

fn shown(measure: &str, value: f64) -> String {
    if is_share(measure) { percent(value) } else { number(value, 3) }
}

/// Whether a spec is the bare id of a measure that the registry puts before the others.
fn is_headline(measure: &str) -> bool {
    dimloss::measures().iter().any(|info| info.id == measure && info.facts.headline)
}

/// The methods from best to worst, with their scores at the lowest dimension and the dimension that they need.
fn method_table(results: &Results, dataset: &DatasetResult) -> TextTable {
    let verdict = &dataset.verdict;
    let at_lowest = |reach: &Reach, measure: &str| {
        let repeats = cells_of(results, reach).filter(|cell| cell.dims == verdict.dims);
        Some(MeanScore::over(repeats.filter_map(|cell| cell.score(measure)))?.value)
    };
    let asked = results.settings.measures.iter().map(String::as_str);
    let scored =
        asked.filter(|measure| verdict.methods.iter().any(|reach| at_lowest(reach, measure).is_some()));
    let headlines = scored.clone().filter(|measure| is_headline(measure));
    let mut columns: IndexSet<&str> =
        [verdict.by.as_str()].into_iter().chain(headlines).chain(scored).collect();
    columns.truncate(MAX_COLUMNS);

    let mut table = TextTable::default();
    let mut row = |first: String, cell: &dyn Fn(&str) -> String, last: String| {
        table.row([first].into_iter().chain(columns.iter().map(|measure| cell(measure))).chain([last]));
    };
    let title = format!("At {}", counted(verdict.dims, "dimension"));
    row(title, &|measure| plain(measure).into(), "dimensions for".into());
    let with_k = |measure: &str| match is_share(measure) && is_headline(measure) {
        true => format!("{measure}, k={}", dataset.k),
        false => measure.into(),
    };
    let unit = if is_share(&verdict.by) { " kept" } else { "" };
    row(String::new(), &with_k, format!("{}{unit}", target(verdict)));

    let direction = verdict.measure().and_then(|by| by.info().direction());
    let sign = direction.map_or(1.0, Direction::sign);
    let merit = |reach: &Reach| at_lowest(reach, &verdict.by).map_or(f64::NEG_INFINITY, |value| sign * value);
    let mut methods: Vec<&Reach> = verdict.methods.iter().collect();
    methods.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
    for reach in methods {
        let value = |measure: &str| {
            let mark = if reach.is_aimed_at(measure) { " +" } else { "" };
            at_lowest(reach, measure).map_or("-".into(), |value| shown(measure, value) + mark)
        };
        let name = format!("{}{}", reach.method, if reach.supervised { " *" } else { "" });
        row(name, &value, dims_needed(results, dataset, reach));
    }
    let on_noise = verdict.noise.iter().map(|noise| (format!("{} on noise", noise.method), &noise.scores));
    for (name, levels) in on_noise.chain([("chance".into(), &dataset.chance)]) {
        row(
            name,
            &|measure| levels.get(measure).map_or(String::new(), |&level| shown(measure, level)),
            String::new(),
        );
    }
    table
}
