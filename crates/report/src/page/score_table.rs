//! The table of methods by measures.

use super::widgets::view_picker;
use crate::draw::MethodStyles;
use crate::summary::{DatasetSummary, MapEntry};
use crate::words::{format_score, listed, plain, sentence};
use dimloss::diagnosis::Lead;
use dimloss::{Direction, MeasureSpec};
use maud::{Markup, html};

pub(super) fn scores(summary: &DatasetSummary, styles: &MethodStyles) -> Markup {
    let views: Vec<(String, Markup)> = match summary.result {
        Some(_) => summary
            .dims()
            .into_iter()
            .map(|dims| (dims.to_string(), table(summary, Some(dims), styles)))
            .collect(),
        None => vec![(String::new(), table(summary, None, styles))],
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

/// The table of the entries in `dims` dimensions, or of all entries if it is `None`.
fn table(summary: &DatasetSummary, dims: Option<usize>, styles: &MethodStyles) -> Markup {
    let mut entries: Vec<&MapEntry> =
        summary.entries.iter().filter(|entry| dims.is_none_or(|dims| entry.dims == dims)).collect();
    let has = |measure: &&MeasureSpec| entries.iter().any(|entry| entry.score(measure.as_str()).is_some());
    let measures: Vec<&MeasureSpec> = summary.measures.iter().filter(has).collect();
    let leads: Vec<Option<&Lead>> =
        measures.iter().map(|measure| summary.details.lead(measure.as_str(), dims)).collect();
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
                th data-first="ascending" { button type="button" { @if dims.is_some() { "method" } @else { "map" } } }
                @for (at, measure) in measures.iter().enumerate() {
                    @let order = if lower_is_better(measure) { "ascending" } else { "descending" };
                    th data-first=(order) aria-sort=[(at == 0).then_some(order)] title=(measure.info().meaning) {
                        button type="button" {
                            span { (plain(measure.as_str())) }
                            code { (measure) }
                            small { @if let Some(better) = measure.info().better() { (better) " is better" } }
                        }
                    }
                }
            } }
            tbody { @for entry in &entries { tr {
                th data-name=(entry.name) {
                    (styles.of(entry.name).badge()) (entry.name)
                    @if dims.is_none() { small { (entry.dims) "-D" } }
                    @if entry.is_supervised() { small { "sees the labels" } }
                    @for measure in measures.iter().filter(|measure| entry.optimises(measure.as_str())) {
                        small { "optimised for " (measure) }
                    }
                }
                @if entry.scores.is_empty() {
                    td.skipped colspan=(measures.len()) { "skipped: " (entry.skipped.first().unwrap_or(&"")) }
                } @else {
                    @for (measure, &lead) in measures.iter().zip(&leads) { (cell(entry, measure.as_str(), lead)) }
                }
            } } }
            tfoot { tr {
                th { "chance" }
                @for measure in &measures { td { @if let Some(&chance) = summary.chance.get(measure.as_str()) { (format_score(chance)) } } }
            } }
        } }
        p.aside { (footnotes(summary, &entries, &measures, &leads)) }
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
