//! The first section: the verdict's sentences, with their grounds, commands and warnings.

use super::viewer::findings;
use super::widgets::copyable;
use crate::content::Content;
use crate::summary::{DatasetSummary, MapEntry};
use crate::verdict::{self, Answer, Claim, Reply, advantage, criterion, goal, short_of, tied_with_in_full};
use crate::words::{
    counted, format_score, full_name, listed, number, percent, purpose_of, sentence, with_commas,
};
use dimloss::diagnosis::MapDiagnosis;
use dimloss::note::Topic;
use dimloss::study::{DatasetResult, FindingKind, Results, SIGNIFICANCE};
use dimloss::{MeasureSpec, Purpose};
use maud::{Markup, html};

pub(super) fn all(content: &Content) -> Markup {
    let several = content.results.filter(|_| content.summaries.len() > 1);
    html! {
        @if let Some(results) = several { (of_study(results)) }
        @for (at, summary) in content.summaries.iter().enumerate() {
            div data-verdict=(at) hidden[at > 0] {
                @if several.is_some() { h3 { (summary.name) } }
                p.aside { (data_description(summary)) }
                @match summary.result {
                    Some(result) => (of_comparison(summary, result)),
                    None => { (of_given_maps(summary)) (findings(summary)) },
                }
                (warnings(&cautions(summary)))
            }
        }
    }
}

fn warnings(texts: &[String]) -> Markup {
    html! { @for text in texts { p.warning { b { "Take care: " } (sentence(text)) } } }
}

fn data_description(summary: &DatasetSummary) -> String {
    let label = summary.details.label.as_ref().map(|label| format!(", labelled by “{}”", label.column));
    let intrinsic = summary.result.and_then(|result| result.intrinsic_dimension).map(|dims| {
        format!(
            " The rows vary in about {} (the intrinsic dimension).",
            counted(dims, "independent direction")
        )
    });
    let size = format!("{} and {}", counted(summary.rows, "row"), counted(summary.features, "feature"));
    format!("{size}{}.{}", label.unwrap_or_default(), intrinsic.unwrap_or_default())
}

/// What an entry scores, as the rest of a sentence about it.
fn score_phrase(summary: &DatasetSummary, entry: &MapEntry, measure: &str) -> Option<String> {
    let (spec, mean_score) =
        (summary.measures.iter().find(|spec| spec.as_str() == measure)?, entry.mean_score(measure)?);
    let about = if mean_score.estimated { "about " } else { "" };
    let (value, chance) = (mean_score.value, summary.chance.get(measure));
    let claim = match spec.info().facts.purpose {
        Some(Purpose::Neighbors) => format!(
            "keeps {about}{} of a row's {} nearest neighbours{}",
            summary
                .result
                .map(|result| &result.verdict)
                .filter(|verdict| verdict.by == measure && value < 1.0 - verdict.max_loss - 1e-12)
                .map_or(percent(value), |verdict| short_of(verdict, value)),
            spec.k().unwrap_or(summary.k),
            chance
                .map(|&chance| format!(", where chance would keep {}", percent(chance)))
                .unwrap_or_default()
        ),
        Some(Purpose::Distances) => {
            format!(
                "keeps the order of the distances with a correlation of {about}{}, where 1 is perfect",
                format_score(value)
            )
        }
        Some(Purpose::Classes) | None => format!("scores {about}{} by {measure}", format_score(value)),
    };
    Some(if mean_score.repeats > 1 {
        format!("{claim}. Its score is the mean of {} runs", mean_score.repeats)
    } else {
        claim
    })
}

/// One recommendation: the claim, its grounds, the map's own notes and the command that makes it.
fn advice(summary: &DatasetSummary, claim: &Claim) -> Markup {
    let is_advised =
        |entry: &&MapEntry| entry.name == claim.method && claim.dims.is_none_or(|dims| dims == entry.dims);
    let entry = summary.entries.iter().find(is_advised);
    let bears_on_claim = |note: &str| match summary.details.topics.of(note) {
        // `cautions` says once which scores are estimates.
        Topic::Sampling => false,
        Topic::Measure(measure) => measure == claim.measure,
        _ => true,
    };
    let made = entry.filter(|entry| entry.method.is_some());
    let on_noise = summary.result.and_then(|result| {
        let (verdict, noise) = (&result.verdict, result.verdict.noise.as_ref()?);
        let is_best = verdict.best.as_deref() == Some(claim.method) && claim.dims == Some(verdict.dims);
        let value = *noise.scores.get(claim.measure).filter(|_| is_best)?;
        let is_share = purpose_of(claim.measure) == Some(Purpose::Neighbors);
        Some((&noise.method, if is_share { percent(value) } else { format_score(value) }))
    });
    html! {
        div.advice {
            p.claim { (claim.before) b { (claim.method) } (claim.after) }
            p {
                @if let Some(phrase) = entry.and_then(|entry| score_phrase(summary, entry, claim.measure)) {
                    (claim.method) " " (phrase) ". "
                }
                @if let Some((method, score)) = on_noise {
                    "On Gaussian noise of the same size and spectrum, " (method) " gets " (score) ". "
                }
                @if entry.is_some_and(|entry| entry.optimises(claim.measure)) {
                    "Optimising gives it an advantage here, so look at its other scores too. "
                }
                @if claim.has_ties { "The gap between tied maps is too small to tell them apart." }
            }
            @for note in made.iter().flat_map(|entry| &entry.notes).filter(|note| bears_on_claim(note)) {
                p.aside { "Note: " (sentence(note)) }
            }
            @for command in claim.maps().filter_map(|(method, dims)| summary.details.command(method, dims)) {
                (copyable(command_line(command)))
            }
        }
    }
}

/// A browser would break a line after the hyphens of an option.
fn command_line(command: &str) -> Markup {
    html! { code { @for word in command.split_inclusive(' ') {
        @if word.starts_with('-') { span.option { (word.trim_end()) } (word[word.trim_end().len()..]) } @else { (word) }
    } } }
}

fn of_comparison(summary: &DatasetSummary, result: &DatasetResult) -> Markup {
    let for_distances = summary.details.lead_for_distances(&result.verdict);
    html! {
        @for (at, Answer { purpose, reply }) in verdict::answers(result, for_distances, summary.held_out).into_iter().enumerate() {
            @match reply {
                Reply::Map(claim) => (advice(summary, &Claim { before: format!("{purpose}: {}", claim.before), ..claim })),
                Reply::Words(words) => div.advice { p.claim { (purpose) ": " (words) } },
            }
            // The first answer is the map to look at, which is the one that was audited.
            @if at == 0 { (findings(summary)) }
        }
    }
}

fn of_given_maps(summary: &DatasetSummary) -> Markup {
    let has_purpose = |measure: &&MeasureSpec| {
        matches!(measure.info().facts.purpose, Some(Purpose::Neighbors | Purpose::Distances))
    };
    let mut deciding: Vec<&MeasureSpec> = summary.measures.iter().filter(has_purpose).collect();
    if deciding.is_empty() {
        deciding.extend(summary.measures.first());
    }
    html! {
        @for measure in deciding.into_iter().map(MeasureSpec::as_str) {
            @if let Some(lead) = summary.details.lead(measure, None) {
                (advice(summary, &verdict::best_given(lead)))
            } @else {
                @for entry in &summary.entries {
                    @if let Some(phrase) = score_phrase(summary, entry, measure) {
                        p.claim.advice { b { (entry.name) } " " (phrase) "." }
                    }
                }
            }
        }
        @for map in &summary.details.diagnosis.maps {
            @if let Some(classes) = extreme_classes(summary, map) { p { b { (map.name) } " " (classes) "." } }
        }
    }
}

/// The classes whose neighbours a map keeps worst and best, as the rest of a sentence about it.
fn extreme_classes(summary: &DatasetSummary, map: &MapDiagnosis) -> Option<String> {
    /// A class with fewer examined rows has an unsteady share, so its size is given too.
    const FEW_ROWS: usize = 10;
    let classes = summary.details.label.as_ref()?.classes.iter().zip(&map.classes);
    let mut kept: Vec<_> =
        classes.filter_map(|(name, class)| Some((name, class.kept?, class.rows))).collect();
    kept.sort_by(|a, b| a.1.total_cmp(&b.1));
    let [worst, .., best] = kept[..] else { return None };
    let about = if summary.kept_share(map).estimated { "about " } else { "" };
    let noun = if summary.details.diagnosis.examined < summary.rows { "examined row" } else { "row" };
    let told = |(name, share, rows): (&String, f64, usize)| {
        let size = if rows < FEW_ROWS { format!(", in only {}", counted(rows, noun)) } else { String::new() };
        format!("“{name}” ({about}{}{size})", percent(share))
    };
    let worst_of_large =
        kept.iter().find(|class| class.2 >= FEW_ROWS).filter(|&&own| own != worst && own != best);
    let of_large =
        worst_of_large.map(|&class| format!(". Of the larger classes, {} fares worst", told(class)));
    (percent(worst.1) != percent(best.1)).then(|| {
        let (worst, best, of_large) = (told(worst), told(best), of_large.unwrap_or_default());
        format!("keeps the fewest neighbours in class {worst}, and the most in {best}{of_large}")
    })
}

/// The warnings that are shown below a data set's verdict.
fn cautions(summary: &DatasetSummary) -> Vec<String> {
    let named = |holds: &dyn Fn(&[MapEntry]) -> bool| {
        let names: Vec<&str> = summary.methods().filter(|own| holds(own)).map(|own| own[0].name).collect();
        (!names.is_empty()).then(|| listed(names))
    };
    let unmade = |own: &[MapEntry]| own.iter().all(|entry| entry.scores.is_empty());
    let supervised = named(&|own| own[0].is_supervised() && !unmade(own) && !summary.held_out);
    let estimated = listed(summary.estimated());
    let others = [
        supervised.map(|names| {
            format!("a method that sees the labels cannot win, so {names} can be advised only for telling them")
        }),
        summary.result.and_then(|result| advantage(&result.verdict)),
        summary.notes.iter().find(|note| summary.details.topics.of(note) == Topic::MethodsLeftOut).cloned(),
        named(&unmade).map(|names| format!("there is no score for {names}; the last section says why")),
        summary
            .held_out
            .then(|| "the scores are those of held-out rows, ranked against the rows that the methods were fitted on; a command fits its method on all the rows".into()),
        (!estimated.is_empty()).then(|| {
            format!("scores by {estimated} are estimated from a sample; the table gives their intervals")
        }),
        (summary.result.is_none() && summary.dims().len() > 1).then(|| {
            "these maps differ in dimension, and a map with more dimensions has an easier task".into()
        }),
    ];
    let of_verdict = summary.result.into_iter().flat_map(|result| verdict::findings(&result.verdict));
    summary
        .details
        .warnings
        .iter()
        .cloned()
        .chain(of_verdict.map(|finding| finding.text.clone()))
        .chain(others.into_iter().flatten())
        .collect()
}

fn of_study(results: &Results) -> Markup {
    let held_out = results.settings.holdout.is_some();
    let guarded = &results.analysis.guarded;
    let rivals = || guarded.ranking.iter().filter(|standing| held_out || !standing.supervised);
    let Some(best) = rivals().next() else { return warnings(&guarded.notes) };
    let all_descriptive = guarded.tests.iter().all(|test| test.descriptive);
    let is_beaten = |method: &str| {
        let mut own = guarded.tests.iter().filter(|test| test.a == best.method && test.b == method);
        own.any(|test| test.p_holm <= SIGNIFICANCE && (all_descriptive || !test.descriptive))
    };
    let close: Vec<&String> =
        rivals().skip(1).map(|rival| &rival.method).filter(|method| !is_beaten(method)).collect();
    let wins = results.analysis.paper.as_ref().map(|paper| &paper.wins);
    let most = wins.and_then(|wins| wins.values().max()).filter(|&&most| most > 0);
    html! {
        div.advice {
            p.claim { "Over all the data sets, " b { (best.method) } (full_name(&results.datasets[0].verdict, &best.method)) " loses the least." }
            p {
                "Its mean loss is " (number(best.mean_loss, 3)) ", on a scale where 0 is perfect. "
                @if !best.optimises.is_empty() { "It was optimised for " (listed(&best.optimises)) ". " }
                @if close.len() > 2 && close.len() + 1 == rivals().count() { "No test shows it to be better than any other. " }
                @else if !close.is_empty() { "No test shows it to be better than " (listed(close)) ". " }
                @if guarded.ranking[0].method != best.method {
                    (guarded.ranking[0].method) " loses less, but it sees the labels, so it cannot win. "
                }
                @if let Some((wins, most)) = wins.zip(most) {
                    "By the procedure of Gracia et al. (2014), the most wins over other methods (" (most) ") go to "
                    (listed(wins.iter().filter(|own| own.1 == most).map(|own| own.0))) "."
                }
            }
        }
        (warnings(&guarded.notes))
    }
}

/// The table of each data set's verdict. `None` unless there are several.
pub(super) fn overview(content: &Content) -> Option<Markup> {
    let results = content.results.filter(|_| content.summaries.len() > 1)?;
    let first = &results.datasets[0].verdict;
    Some(html! {
        div.scroll { table.overview {
            thead { tr {
                th { "data set" } th { "rows × features" } th { "best " (criterion(&first.by)) }
                th { "smallest that " (goal(first)) }
            } }
            tbody { @for (at, dataset) in results.datasets.iter().enumerate() {
                @let verdict = &dataset.verdict;
                tr {
                    th { button.link type="button" data-pick=(at) { (dataset.name) } }
                    td { (with_commas(dataset.rows)) " × " (with_commas(dataset.features)) }
                    td {
                        @if verdict::finding(verdict, FindingKind::NoStructure).is_some() { "none: no structure" }
                        @else if let Some(best) = &verdict.best {
                            (best) (full_name(verdict, best)) " in " (verdict.dims) "-D" (tied_with_in_full(verdict, &verdict.tied))
                        } @else { "none" }
                    }
                    td { @if let Some(least) = &verdict.smallest { (least.method) (full_name(verdict, &least.method)) " in " (least.dims) "-D" } @else { "not reached" } }
                }
            } }
        } }
        p.aside { "Pick a data set, here or in the bar above, to see its verdict, curves, scores and maps." }
    })
}
