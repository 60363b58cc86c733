//! The table of methods by measures.

use super::widgets::view_picker;
use crate::content::Content;
use crate::summary::{DatasetSummary, MapEntry};
use crate::verdict::{dims_needed, goal};
use crate::words::{format_score, listed, plain, sentence};
use dimloss::diagnosis::Lead;
use dimloss::{Direction, MeasureSpec};
use maud::{Markup, html};

pub(super) fn scores(content: &Content, summary: &DatasetSummary) -> Markup {
    let views: Vec<(String, Markup)> = match summary.result {
        Some(_) => summary
            .dims()
            .into_iter()
            .map(|dims| (dims.to_string(), table(content, summary, Some(dims))))
            .collect(),
        None => vec![(String::new(), table(content, summary, None))],
    };
    html! {
        @if views.is_empty() || summary.measures.is_empty() { p { "No measure gave a number." } } @else {
            p {
                "Click a heading to sort. In each column " span.best { "the best" } " is marked, and so is any that is "
                span.tied { "tied with it" } ", because the 95% interval of their difference holds 0."
            }
            (view_picker("dims", "Dimensions", &views))
            dl.meanings { @for measure in &summary.measures { (meaning(summary, measure)) } }
        }
    }
}

fn meaning(summary: &DatasetSummary, measure: &MeasureSpec) -> Markup {
    let info = measure.info();
    html! {
        dt { code { (measure) } }
        dd {
            (sentence(info.meaning))
            span.aside {
                " Range: " (info.range)
                @if let Some(better) = info.better() { "; " (better) " is better" }
                @if info.uses_k { "; k = " (measure.k().unwrap_or(summary.k)) }
                "."
                @if let Some(other) = info.scale_free { " It changes if the map is only made larger; " (other) " does not." }
            }
        }
    }
}

fn lower_is_better(measure: &MeasureSpec) -> bool {
    measure.info().direction() == Some(Direction::Lower)
}

/// Whether every method that could win was tried in `dims` and by `measure`. If not, the best of those that
/// were is no winner.
fn is_contested(summary: &DatasetSummary, measure: &MeasureSpec, dims: Option<usize>) -> bool {
    let Some(dims) = dims else { return true };
    let can_win = |own: &&[MapEntry]| {
        (summary.held_out || !own[0].is_supervised()) && own.iter().any(|entry| !entry.scores.is_empty())
    };
    let was_tried = |entry: &MapEntry| entry.scores.is_empty() || entry.score(measure.as_str()).is_some();
    summary
        .methods()
        .filter(can_win)
        .all(|own| own.iter().any(|entry| entry.dims == dims && was_tried(entry)))
}

/// The table of the entries in `dims` dimensions, or of all entries if it is `None`.
fn table(content: &Content, summary: &DatasetSummary, dims: Option<usize>) -> Markup {
    let mut entries: Vec<&MapEntry> =
        summary.entries.iter().filter(|entry| dims.is_none_or(|dims| entry.dims == dims)).collect();
    let has = |measure: &&MeasureSpec| entries.iter().any(|entry| entry.score(measure.as_str()).is_some());
    let measures: Vec<&MeasureSpec> = summary.measures.iter().filter(has).collect();
    let lead = |measure: &&MeasureSpec| {
        summary.details.lead(measure.as_str(), dims).filter(|_| is_contested(summary, measure, dims))
    };
    let leads: Vec<Option<&Lead>> = measures.iter().map(lead).collect();
    let compared = content.results.zip(summary.result);
    if let Some(&first) = measures.first() {
        let sign = if lower_is_better(first) { 1.0 } else { -1.0 };
        let place = |entry: &MapEntry| {
            entry.mean_score(first.as_str()).map_or(f64::INFINITY, |mean_score| sign * mean_score.value)
        };
        entries.sort_by(|a, b| place(a).total_cmp(&place(b)));
    }
    html! {
        div.scroll { table.scores {
            thead { tr {
                th scope="col" data-column="name" data-first="ascending" { button type="button" { @if dims.is_some() { "method" } @else { "map" } } }
                @for (at, measure) in measures.iter().enumerate() {
                    @let order = if lower_is_better(measure) { "ascending" } else { "descending" };
                    th scope="col" data-column=(measure) data-first=(order) aria-sort=[(at == 0).then_some(order)] title=(measure.info().meaning) {
                        button type="button" {
                            span { (plain(measure.as_str())) }
                            code { (measure) }
                            small { @if let Some(better) = measure.info().better() { (better) " is better" } }
                        }
                    }
                }
                @if let Some((_, dataset)) = compared {
                    th scope="col" data-column="needed" data-first="ascending" {
                        button type="button" { span { "dimensions needed" } small { "until it " (goal(&dataset.verdict)) } }
                    }
                }
            } }
            tbody { @for entry in &entries { tr {
                th scope="row" data-name=(entry.name) {
                    (content.styles.of(entry.name).badge()) (entry.name)
                    @if dims.is_none() { small { (entry.dims) "-D" } }
                    @if entry.is_supervised() { small { "sees the labels" } }
                    @for measure in measures.iter().filter(|measure| entry.optimises(measure.as_str())) {
                        small { "optimised for " (measure) }
                    }
                }
                @if entry.scores.is_empty() {
                    td.skipped colspan=(measures.len() + usize::from(compared.is_some())) { "skipped: " (entry.skipped.first().unwrap_or(&"")) }
                } @else {
                    @for (measure, &lead) in measures.iter().zip(&leads) { (cell(entry, measure.as_str(), lead)) }
                    @if let Some(((results, dataset), reach)) = compared.zip(entry.reach) {
                        td.needed data-value=[reach.enough_dims] { (dims_needed(results, dataset, reach)) }
                    }
                }
            } } }
            tfoot { tr {
                th scope="row" { "chance" }
                @for measure in &measures { td { @if let Some(&chance) = summary.chance.get(measure.as_str()) { (format_score(chance)) } } }
                @if compared.is_some() { td {} }
            } }
        } }
        p.aside { (footnotes(summary, dims, &entries, &measures, &leads)) }
    }
}

fn cell(entry: &MapEntry, measure: &str, lead: Option<&Lead>) -> Markup {
    let Some(mean_score) = entry.mean_score(measure) else {
        let reason = entry.score(measure).and_then(|score| score.reason.as_ref());
        return html! { td.aside title=[reason] { @if reason.is_some() { "undefined" } @else { "–" } } };
    };
    let standing = lead.and_then(|lead| {
        let tied = lead.tied.iter().any(|name| name == entry.name);
        if lead.best == entry.name { Some("best") } else { tied.then_some("tied") }
    });
    let [low, high] = mean_score.range.map(format_score);
    html! {
        td class=[standing] data-value=(mean_score.value) {
            (format_score(mean_score.value))
            @if low != high { small { (low) " to " (high) } }
            @if entry.optimises(measure) { small { "optimised for this" } }
        }
    }
}

fn footnotes(
    summary: &DatasetSummary,
    dims: Option<usize>,
    entries: &[&MapEntry],
    measures: &[&MeasureSpec],
    leads: &[Option<&Lead>],
) -> String {
    let pairs =
        || entries.iter().flat_map(|entry| measures.iter().map(move |measure| (entry, measure.as_str())));
    let mean_scores = || pairs().filter_map(|(entry, measure)| entry.mean_score(measure));
    let unpaired = leads.iter().flatten().filter(|lead| !lead.paired).map(|lead| &lead.measure);
    let unpaired = listed(unpaired);
    let notes = [
        (
            entries.len() < summary.methods().count(),
            "Methods that were not run in this dimension are left out. ".into(),
        ),
        (
            measures.iter().any(|measure| !is_contested(summary, measure, dims)),
            "No best is marked in a column where some method was not tried. ".into(),
        ),
        (
            pairs().any(|(entry, measure)| !entry.scores.is_empty() && entry.score(measure).is_none()),
            "A dash means not measured: this map was made only to find the smallest dimension. ".into(),
        ),
        (
            mean_scores().any(|mean_score| mean_score.repeats > 1),
            "A score of several runs is their mean, over the lowest and the highest. ".into(),
        ),
        (
            mean_scores().any(|mean_score| mean_score.estimated),
            "The range under an estimate takes in its 95% interval. ".into(),
        ),
        (
            !summary.held_out
                && entries.iter().any(|entry| entry.is_supervised() && !entry.scores.is_empty()),
            "A method that sees the labels is never marked. ".into(),
        ),
        (
            !unpaired.is_empty(),
            format!(
                "There is no score for each row by {unpaired}, so a tie there allows only for sampling and repeats."
            ),
        ),
    ];
    notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect()
}
