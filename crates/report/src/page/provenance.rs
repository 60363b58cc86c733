//! The section "How this was made": how the data was read, each method's notes, and the settings.

use super::methods_paragraph;
use super::widgets::copyable;
use crate::content::Content;
use crate::summary::{DatasetSummary, MapEntry};
use crate::words::{counted, number_ranges, sentence, title};
use dimloss::note::significant;
use indexmap::IndexMap;
use maud::{Markup, html};
use serde_json::{Map, Value, json};

/// A setting as it would be typed.
fn setting_text(value: &Value) -> String {
    match value {
        Value::Null => "not set".into(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(setting_text).collect::<Vec<_>>().join(", "),
        Value::Object(fields) => assignments(fields),
        Value::Number(number) if number.is_f64() => significant(number.as_f64().unwrap_or_default(), 12),
        other => other.to_string(),
    }
}

/// The settings that have a value, those of the input among them, each with its text.
fn setting_rows(settings: &Map<String, Value>) -> Vec<(&str, String)> {
    let mut rows = Vec::new();
    for (name, value) in settings {
        match (name.as_str(), value) {
            (_, Value::Null) => {}
            ("input", Value::Object(input)) => rows.extend(setting_rows(input)),
            ("memory", Value::Number(bytes)) => {
                rows.push(("memory", size(bytes.as_f64().unwrap_or_default())))
            }
            (name, Value::Bool(is_on)) => rows.push((name, if *is_on { "yes" } else { "no" }.into())),
            (name, value) => rows.push((name, setting_text(value))),
        }
    }
    rows
}

fn size(bytes: f64) -> String {
    let (unit, name) = if bytes >= 1e9 { (1e9, "GB") } else { (1e6, "MB") };
    format!("{} {name}", significant(bytes / unit, 4))
}

fn assignments(fields: &Map<String, Value>) -> String {
    let set = fields.iter().filter(|field| !field.1.is_null());
    set.map(|(name, value)| format!("{name} = {}", setting_text(value))).collect::<Vec<_>>().join("; ")
}

/// The texts that `texts_of` gives for a method's entries, each once, with the dimensions where it holds.
fn by_dimension<T: IntoIterator<Item = String>>(
    entries: &[MapEntry],
    texts_of: impl Fn(&MapEntry) -> T,
) -> Vec<String> {
    let mut dims_of = IndexMap::<String, Vec<usize>>::new();
    for entry in entries {
        texts_of(entry).into_iter().for_each(|text| dims_of.entry(text).or_default().push(entry.dims));
    }
    let line = |(text, dims): (String, Vec<usize>)| match dims.len() {
        all if all == entries.len() => text,
        1 => format!("In dimension {}: {text}", dims[0]),
        _ => format!("In dimensions {}: {text}", number_ranges(dims)),
    };
    dims_of.into_iter().map(line).collect()
}

fn of_method(entries: &[MapEntry]) -> Markup {
    let first = &entries[0];
    let remarks = by_dimension(entries, |entry| entry.remarks());
    let parameters = by_dimension(entries, |entry| {
        json!(entry.params).as_object().map(assignments).filter(|text| !text.is_empty())
    });
    let skipped = entries.iter().filter(|entry| !entry.skipped.is_empty()).count();
    html! {
        details {
            summary {
                b { (title(first.name)) }
                span.aside {
                    @if remarks.is_empty() { " no notes" } @else { " " (counted(remarks.len(), "note")) }
                    @if skipped > 0 { "; skipped in " (counted(skipped, "dimension")) }
                }
            }
            p {
                @match &first.method {
                    Some(method) => { (sentence(method.info().summary)) " (" (method.info().source) ")" },
                    None => "Computed outside dimloss.",
                }
                " Dimensions: " (number_ranges(entries.iter().map(|entry| entry.dims))) "."
            }
            @for line in parameters { p { code { (line) } } }
            ul { @for remark in remarks { li { (sentence(&remark)) } } }
        }
    }
}

pub(super) fn of_data(summary: &DatasetSummary) -> Markup {
    html! {
        h3 { "How " (title(summary.name)) " was read and prepared" }
        p { (methods_paragraph::preparation(summary)) }
        ul { @for note in summary.notes { li { (sentence(note)) } } }
        h3 { "Parameters, repairs, approximations and skipped cells" }
        @for entries in summary.methods() { (of_method(entries)) }
    }
}

pub(super) fn of_run(content: &Content) -> Markup {
    html! {
        h3 { "Settings" }
        dl.settings { @for (name, value) in setting_rows(&content.settings) { dt { code { (name) } } dd { (value) } } }
        h3 { "A methods paragraph for a paper" }
        (copyable(html! { p #paragraph { (methods_paragraph::methods(content)) } }))
    }
}
