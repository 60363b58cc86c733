//! How the options' values are spelt.

use crate::spelling::FLAGS;
use dimloss::study::Threshold;
use dimloss::{MeasureSpec, MethodSpec, Metric, Scale};
use dimloss_io::{Decimal, Missing};
use dimloss_report::Format;
use std::path::PathBuf;

/// The widest range of dimensions that `--dims` may spell out.
const MAX_DIMS: usize = 100_000;

pub(crate) type Choices<T> = &'static [(&'static str, T)];
pub(crate) const METRICS: Choices<Metric> = &[
    ("euclidean", Metric::Euclidean),
    ("cosine", Metric::Cosine),
    ("correlation", Metric::Correlation),
    ("manhattan", Metric::Manhattan),
    ("precomputed", Metric::Precomputed),
];
pub(crate) const SCALES: Choices<Scale> =
    &[("none", Scale::None), ("standard", Scale::Standard), ("minmax", Scale::MinMax)];
pub(crate) const MISSING: Choices<Missing> = &[
    ("error", Missing::Error),
    ("drop-rows", Missing::DropRows),
    ("drop-columns", Missing::DropColumns),
    ("mean", Missing::Mean),
];
pub(crate) const DECIMALS: Choices<Decimal> = &[("point", Decimal::Point), ("comma", Decimal::Comma)];
pub(super) const FORMATS: Choices<Format> =
    &[("svg", Format::Svg), ("png", Format::Png), ("pdf", Format::Pdf)];

pub(super) fn choice<T: Copy + Send + Sync>(
    choices: Choices<T>,
) -> impl clap::builder::TypedValueParser<Value = T> {
    use clap::builder::{PossibleValuesParser, TypedValueParser};
    let chosen = |name: String| {
        choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(&name)).unwrap_or(&choices[0]).1
    };
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0)).map(chosen)
}

/// One spec, or those that a group's name stands for.
#[derive(Clone)]
pub(crate) struct Group<T>(Vec<T>);

pub(crate) fn flattened<T: Clone>(groups: &[Group<T>]) -> Vec<T> {
    groups.iter().flat_map(|group| group.0.clone()).collect()
}

pub(super) fn method(text: &str) -> dimloss::Result<MethodSpec> {
    MethodSpec::parse(text).map_err(|fault| fault.spelt(FLAGS))
}

pub(super) fn measure(text: &str) -> dimloss::Result<MeasureSpec> {
    MeasureSpec::parse(text).map_err(|fault| fault.spelt(FLAGS))
}

pub(super) fn methods(text: &str) -> dimloss::Result<Group<MethodSpec>> {
    Ok(Group(match text.trim().to_lowercase().as_str() {
        "all" => MethodSpec::all(),
        "paper" => MethodSpec::paper(),
        "none" => Vec::new(),
        _ => vec![method(text)?],
    }))
}

pub(super) fn measures(text: &str) -> dimloss::Result<Group<MeasureSpec>> {
    Ok(Group(match text.trim().to_lowercase().as_str() {
        "all" => MeasureSpec::all(),
        "paper" => MeasureSpec::paper(),
        _ => vec![measure(text)?],
    }))
}

pub(super) fn dims(text: &str) -> Result<std::ops::RangeInclusive<usize>, String> {
    let (low, high) = text.split_once("..").or(text.split_once('-')).unwrap_or((text, text));
    match (low.trim().parse(), high.trim().parse()) {
        (Ok(low), Ok(high)) if 1 <= low && low <= high && high <= MAX_DIMS => Ok(low..=high),
        _ => Err(format!("list dimensions from 1 to {MAX_DIMS}, such as 2,3,5..10")),
    }
}

pub(super) fn named_file(text: &str) -> Result<(String, String), &'static str> {
    let (name, file) = text
        .split_once('=')
        .filter(|(name, file)| !name.is_empty() && !file.is_empty())
        .ok_or("write it as NAME=FILE, such as umap=umap.csv")?;
    Ok((name.into(), file.into()))
}

/// The ending keeps a slip, such as leaving out the name, from overwriting a map.
pub(super) fn page(text: &str) -> Result<PathBuf, &'static str> {
    let is_page = [".html", ".htm"].iter().any(|ending| text.to_lowercase().ends_with(ending));
    is_page.then(|| text.into()).ok_or("it must end in .html")
}

pub(super) fn threshold(text: &str) -> Result<Threshold, &'static str> {
    match text.to_lowercase().as_str() {
        "median" => Ok(Threshold::Median),
        "none" => Ok(Threshold::None),
        number => number
            .parse()
            .map(Threshold::Fixed)
            .map_err(|_| "it must be median, none, or a number from -1 to 1"),
    }
}

pub(super) fn step(text: &str) -> Result<(usize, usize), &'static str> {
    text.split_once(',')
        .and_then(|(from, to)| from.trim().parse().ok().zip(to.trim().parse().ok()))
        .ok_or("write two dimensions, such as 3,2")
}

pub(super) fn separator(text: &str) -> Result<u8, &'static str> {
    match text.to_lowercase().as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        b"comma" => Ok(b','),
        b"semicolon" => Ok(b';'),
        [_] => Ok(text.as_bytes()[0]),
        _ => Err("it must be one ASCII character, tab or space"),
    }
}
