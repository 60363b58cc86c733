//! The audit's findings: their list beside the map, and what the script lights up for each.

use super::colourings::{GROUP, ISLAND, LABEL, PointColouring};
use crate::page::widgets::map_title;
use crate::summary::DatasetSummary;
use crate::words::{counted, listed, number, sentence};
use dimloss::diagnosis::MapDiagnosis;
use dimloss::{Finding, FindingKind, MapAudit, Marker};
use maud::{Markup, html};
use serde::Serialize;

/// Further audits, and further findings of one, start folded.
const MAX_OPEN_AUDITS: usize = 3;
const MAX_OPEN_FINDINGS: usize = 4;
const MAX_FEATURES: usize = 12;

/// `Finding` in `assets/types.d.ts`.
#[derive(Serialize)]
pub(super) struct FindingData {
    map: String,
    by: &'static str,
    codes: Vec<usize>,
    points: Vec<usize>,
    joined: bool,
    colouring: Option<&'static str>,
}

fn audited<'a>(summary: &DatasetSummary<'a>) -> Vec<(&'a MapDiagnosis, &'a MapAudit)> {
    let with_audit = |map: &'a MapDiagnosis| Some((map, summary.details.audit_of(&map.name, map.dims)?.0));
    summary.maps().into_iter().filter_map(with_audit).collect()
}

/// The points of a finding's rows, where they are drawn.
fn points_of(summary: &DatasetSummary, finding: &Finding) -> Vec<usize> {
    let placed = &summary.details.diagnosis.placed;
    finding.rows.iter().filter_map(|row| placed.iter().position(|own| own == row)).collect()
}

fn can_be_lit(summary: &DatasetSummary, map: &MapDiagnosis, finding: &Finding) -> bool {
    let is_about_nothing =
        finding.islands.is_empty() && finding.classes.is_empty() && points_of(summary, finding).is_empty();
    !map.axes.is_empty() && !is_about_nothing
}

/// The columns that can best be read off a map, and those that set each group apart.
fn meaning(audit: &MapAudit) -> Markup {
    let marker = |Marker { name, category, effect, .. }: &Marker| {
        let category = category.as_ref().map(|category| format!(" = {category}")).unwrap_or_default();
        format!("{name}{category} ({effect:+.1})")
    };
    html! {
        @if !audit.features.is_empty() { details {
            summary { "What the map means" }
            p.aside { "How well each column can be guessed from a row's neighbours in the map, where 1 is exact." }
            table { @for feature in audit.features.iter().take(MAX_FEATURES) { tr {
                td { (feature.name) @if !feature.used { span.aside { " (not a feature)" } } }
                td { (number(feature.r2, 2)) }
            } } }
            @if !audit.markers.is_empty() { p.aside { "What sets each group apart, in standard deviations." } }
            @for group in &audit.markers { p { b { "Group " (group.group) ": " } (listed(group.columns.iter().map(marker))) "." } }
        } }
    }
}

/// Each audited map's findings. The buttons count from 1, in the order of [`data`].
pub(in crate::page) fn list(summary: &DatasetSummary) -> Markup {
    let mut numbers = 1..;
    let mut item = |map: &MapDiagnosis, finding: &Finding| {
        let number = numbers.next();
        html! { li {
            @if can_be_lit(summary, map, finding) { button type="button" data-finding=[number] { (finding.text) } }
            @else { p { (finding.text) } }
        } }
    };
    html! {
        @for (at, (map, audit)) in audited(summary).into_iter().enumerate() {
            @let (gravest, others) = audit.findings.split_at(audit.findings.len().min(MAX_OPEN_FINDINGS));
            details.audit open[at < MAX_OPEN_AUDITS] {
                summary { "Can " (map_title(map)) " be believed?" }
                // A comparison's verdict has given the summary already.
                @if summary.result.is_none() { p { (audit.summary) } }
                @if gravest.is_empty() { p { "The audit found no fault in its islands, gaps or strays." } }
                ul.findings { @for finding in gravest { (item(map, finding)) } }
                @if !others.is_empty() { details {
                    summary { (counted(others.len(), "more finding")) }
                    ul.findings { @for finding in others { (item(map, finding)) } }
                } }
                @for text in &audit.confirmed { p.confirmed { (text) } }
                (meaning(audit))
                @if !audit.notes.is_empty() { details {
                    summary { "How it was audited" }
                    @for note in &audit.notes { p.aside { (sentence(note)) } }
                } }
            }
        }
    }
}

pub(super) fn data(summary: &DatasetSummary, colourings: &[PointColouring]) -> Vec<FindingData> {
    let label = colourings.iter().find(|colouring| colouring.id == LABEL);
    let class_code = |class: &String| label?.names.iter().position(|name| name == class);
    let of_finding = |map: &MapDiagnosis, finding: &Finding| {
        let classes: Vec<usize> = finding.classes.iter().filter_map(class_code).collect();
        let (by, codes) = match classes.is_empty() {
            true => (ISLAND, finding.islands.iter().map(|id| id.saturating_sub(1)).collect()),
            false => (LABEL, classes),
        };
        FindingData {
            map: map_title(map),
            by,
            codes,
            points: points_of(summary, finding),
            joined: finding.kind == FindingKind::FalseGap && by == ISLAND,
            colouring: (finding.kind == FindingKind::HiddenGap).then_some(if by == LABEL {
                LABEL
            } else {
                GROUP
            }),
        }
    };
    let of_map = |(map, audit): (&MapDiagnosis, &MapAudit)| {
        audit.findings.iter().map(|finding| of_finding(map, finding)).collect::<Vec<_>>()
    };
    audited(summary).into_iter().flat_map(of_map).collect()
}
