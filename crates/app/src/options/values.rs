//! The words and small notations that options take, which are the same in every front end.
//!
//! A parser's error says what the value must be. The front end adds the option's name and what was given.

use dimloss::note;
use dimloss::note::Note;
use dimloss::shrink::{Similarity, Store};
use dimloss::study::{Effort, Threshold};
use dimloss::{Fault, MeasureSpec, MethodSpec, Metric, Scale, StepSpec};
use dimloss_io::{Booleans, Decimal, Missing};
use dimloss_report::Format;
use std::num::NonZeroUsize;
use std::path::PathBuf;

/// The highest dimension in a range, which bounds the list that the range expands to.
const MAX_DIMS: usize = 100_000;

/// An option's fixed words, and what each stands for.
#[derive(Clone, Copy)]
pub struct Choices<T: 'static>(&'static [(&'static str, T)]);

pub const METRICS: Choices<Metric> = Choices(&[
    ("euclidean", Metric::Euclidean),
    ("cosine", Metric::Cosine),
    ("correlation", Metric::Correlation),
    ("manhattan", Metric::Manhattan),
    ("braycurtis", Metric::BrayCurtis),
    ("jaccard", Metric::Jaccard),
    ("gower", Metric::Gower),
    ("precomputed", Metric::Precomputed),
]);
pub const MAP_METRICS: Choices<Metric> =
    Choices(&[("euclidean", Metric::Euclidean), ("cosine", Metric::Cosine)]);
const SIMILARITIES: Choices<Similarity> = Choices(&[
    ("cosine", Similarity::Cosine),
    ("dot", Similarity::Dot),
    ("euclidean", Similarity::Euclidean),
]);
pub const STORES: Choices<Store> = Choices(&[("faiss", Store::Faiss), ("pgvector", Store::Pgvector)]);
pub const SCALES: Choices<Scale> = Choices(&[
    ("none", Scale::None),
    ("standard", Scale::Standard),
    ("minmax", Scale::MinMax),
    ("robust", Scale::Robust),
]);
pub const EFFORTS: Choices<Effort> =
    Choices(&[("quick", Effort::Quick), ("normal", Effort::Normal), ("full", Effort::Full)]);
pub const MISSING: Choices<Missing> = Choices(&[
    ("error", Missing::Error),
    ("drop-rows", Missing::DropRows),
    ("drop-columns", Missing::DropColumns),
    ("mean", Missing::Mean),
    ("median", Missing::Median),
]);
pub const BOOLEANS: Choices<Booleans> = Choices(&[("numbers", Booleans::Numbers), ("text", Booleans::Text)]);
pub const DECIMALS: Choices<Decimal> = Choices(&[("point", Decimal::Point), ("comma", Decimal::Comma)]);
pub const FIGURE_FORMATS: Choices<Format> =
    Choices(&[("svg", Format::Svg), ("png", Format::Png), ("pdf", Format::Pdf)]);
/// The extensions that can be named in the place of a file's own.
pub const FILE_FORMATS: [&str; 11] =
    ["csv", "xlsx", "xls", "ods", "npy", "npz", "parquet", "h5ad", "mtx", "arff", "gct"];

impl<T: Copy + PartialEq> Choices<T> {
    pub fn words(self) -> impl Iterator<Item = &'static str> {
        self.0.iter().map(|&(word, _)| word)
    }

    /// What `text` stands for, in upper or lower case.
    pub fn find(self, text: &str) -> Option<T> {
        self.0.iter().find(|(word, _)| word.eq_ignore_ascii_case(text)).map(|&(_, value)| value)
    }

    pub(crate) fn word_for(self, chosen: T) -> Option<&'static str> {
        self.0.iter().find(|&&(_, value)| value == chosen).map(|&(word, _)| word)
    }
}

fn reason(fault: Fault) -> Note {
    fault.note().clone()
}

pub fn method(text: &str) -> Result<MethodSpec, Note> {
    MethodSpec::parse(text).map_err(reason)
}

pub fn measure(text: &str) -> Result<MeasureSpec, Note> {
    MeasureSpec::parse(text).map_err(reason)
}

/// A word of [`SIMILARITIES`], or what a vector store calls the same.
pub fn similarity(text: &str) -> Result<Similarity, Note> {
    let word = text.trim().to_lowercase().replace(['-', '_', ' '], "");
    let word = match word.as_str() {
        "ip" | "inner" | "innerproduct" | "dotproduct" => "dot",
        "l2" => "euclidean",
        word => word,
    };
    SIMILARITIES.find(word).ok_or_else(|| "it must be cosine, dot (the inner product) or euclidean".into())
}

/// One step, or no steps for `none`.
pub fn steps(text: &str) -> Result<Vec<StepSpec>, Note> {
    if text.trim().eq_ignore_ascii_case("none") {
        Ok(Vec::new())
    } else {
        Ok(vec![StepSpec::parse(text).map_err(reason)?])
    }
}

/// One spec, or the specs that `all`, `paper` or `none` stands for.
pub fn methods(text: &str) -> Result<Vec<MethodSpec>, Note> {
    Ok(match text.trim().to_lowercase().as_str() {
        "all" => MethodSpec::all(),
        "paper" => MethodSpec::paper(),
        "none" => Vec::new(),
        _ => vec![method(text)?],
    })
}

/// One spec, or the specs that `all` or `paper` stands for.
pub fn measures(text: &str) -> Result<Vec<MeasureSpec>, Note> {
    Ok(match text.trim().to_lowercase().as_str() {
        "all" => MeasureSpec::all(),
        "paper" => MeasureSpec::paper(),
        _ => vec![measure(text)?],
    })
}

/// One dimension, or those of a range such as `5..10`, both ends included.
pub fn dims(text: &str) -> Result<Vec<usize>, Note> {
    let (low, high) = text.split_once("..").or(text.split_once('-')).unwrap_or((text, text));
    match (low.trim().parse(), high.trim().parse()) {
        (Ok(low), Ok(high)) if 1 <= low && low <= high && high <= MAX_DIMS => Ok((low..=high).collect()),
        _ => Err(note!("list dimensions from 1 to {MAX_DIMS}, such as 2,3,5..10")),
    }
}

/// The path of a report. Requiring `.html` keeps a forgotten name from overwriting the map that follows it.
pub fn page(text: &str) -> Result<PathBuf, Note> {
    let is_page = [".html", ".htm"].iter().any(|ending| text.to_lowercase().ends_with(ending));
    is_page.then(|| text.into()).ok_or_else(|| "it must end in .html".into())
}

/// Two different axes of a map, counted from 1.
pub fn axes(text: &str) -> Result<[NonZeroUsize; 2], Note> {
    let pair = text.split_once(',').and_then(|(x, y)| Some([x.trim().parse().ok()?, y.trim().parse().ok()?]));
    pair.filter(|[x, y]| x != y)
        .ok_or_else(|| "it must be two different axes, counted from 1, such as 1,3".into())
}

pub fn threshold(text: &str) -> Result<Threshold, Note> {
    match text.to_lowercase().as_str() {
        "median" => Ok(Threshold::Median),
        "none" => Ok(Threshold::None),
        number => number
            .parse()
            .map(Threshold::Fixed)
            .map_err(|_| "it must be median, none, or a number from -1 to 1".into()),
    }
}

/// The two dimensions of a step, such as `3,2`.
pub fn trend(text: &str) -> Result<[usize; 2], Note> {
    text.split_once(',')
        .and_then(|(from, to)| Some([from.trim().parse().ok()?, to.trim().parse().ok()?]))
        .ok_or_else(|| "write two dimensions, such as 3,2".into())
}

pub fn separator(text: &str) -> Result<u8, Note> {
    match text.to_lowercase().as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        b"comma" => Ok(b','),
        b"semicolon" => Ok(b';'),
        [_] => Ok(text.as_bytes()[0]),
        _ => Err("it must be one ASCII character, tab or space".into()),
    }
}

/// The text that [`separator`] reads as this byte.
pub(crate) fn separator_word(separator: u8) -> String {
    if separator == b'\t' { "tab".into() } else { char::from(separator).into() }
}
