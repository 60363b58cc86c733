//! The groups of options that several requests share.
//!
//! A new input option is a field of [`InputOptions`] or of its `ReadOptions`, a line in
//! [`InputOptions::changed`], a flag in the command's `InputArgs` or `ReadArgs`, and a keyword in Python's `Options`
//! and `Keywords::input`. The Python tests fail until the flags, the keywords and that list agree.

pub mod values;

use dimloss::{MeasureSpec, Metric, Sampling, Scale, Scoring, StepSpec, Value};
use dimloss_io::{Keep, MapOptions, ReadOptions, Source};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use values::{BOOLEANS, Choices, DECIMALS, METRICS, MISSING, SCALES};

/// An option's value, for a front end to spell.
#[derive(Clone, Debug, PartialEq)]
pub enum OptionValue {
    /// A switch that is turned on.
    On,
    Text(String),
    Number(u64),
    List(Vec<String>),
}

impl OptionValue {
    /// The value as one piece of text, with commas between a list's items. A switch has none.
    pub fn text(&self) -> Option<String> {
        match self {
            Self::On => None,
            Self::Text(text) => Some(text.clone()),
            Self::Number(number) => Some(number.to_string()),
            Self::List(items) => Some(items.join(",")),
        }
    }
}

/// How the data is read and prepared.
#[derive(Clone, Debug, Default)]
pub struct InputOptions {
    /// The request fills in the memory budget and the model.
    pub read: ReadOptions,
    pub prepare: Vec<StepSpec>,
    pub scale: Scale,
    pub metric: Metric,
}

impl InputOptions {
    pub(crate) fn is_auto(&self) -> bool {
        self.prepare.iter().any(StepSpec::is_auto)
    }

    /// These options, with more columns kept beside the features.
    pub fn keeping(&self, keep: Keep) -> Self {
        Self { read: ReadOptions { keep, ..self.read.clone() }, ..self.clone() }
    }

    /// The options that differ from their defaults, by their names in snake case. Printed `embed` calls
    /// repeat them, and results record them.
    pub(crate) fn changed(&self) -> Vec<(&'static str, OptionValue)> {
        fn word<T: Copy + PartialEq>(choices: Choices<T>, chosen: T) -> Option<OptionValue> {
            choices.word_for(chosen).map(|word| OptionValue::Text(word.into()))
        }
        let (read, default) = (&self.read, Self::default());
        let text = |text: &Option<String>| text.clone().map(OptionValue::Text);
        let list = |items: &[String]| (!items.is_empty()).then(|| OptionValue::List(items.into()));
        let count = |count: Option<usize>| count.map(|count| OptionValue::Number(count as u64));
        let steps: Vec<&str> = self.prepare.iter().map(StepSpec::as_str).collect();
        let options = [
            ("label", text(&read.label)),
            ("id", text(&read.id)),
            ("drop", list(&read.drop)),
            ("label_file", text(&read.label_file)),
            ("vectors", text(&read.vectors)),
            ("booleans", read.booleans.and_then(|booleans| word(BOOLEANS, booleans))),
            ("missing_code", list(&read.missing_codes)),
            ("missing", word(MISSING, read.missing).filter(|_| read.missing != default.read.missing)),
            ("prepare", (!steps.is_empty()).then(|| OptionValue::Text(steps.join(",")))),
            ("scale", word(SCALES, self.scale).filter(|_| self.scale != default.scale)),
            ("metric", word(METRICS, self.metric).filter(|_| self.metric != default.metric)),
            ("format", text(&read.format)),
            ("separator", text(&read.separator.map(values::separator_word))),
            ("decimal", read.decimal.and_then(|decimal| word(DECIMALS, decimal))),
            ("encoding", text(&read.encoding)),
            ("skip", count(read.skip)),
            ("header_rows", count(read.header_rows)),
            ("transpose", read.transpose.then_some(OptionValue::On)),
        ];
        options.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }

    /// The changed options in the form that stored settings have: text, or `true` for a switch.
    pub(crate) fn recorded(&self) -> impl Iterator<Item = (&'static str, Value)> {
        let recorded = |value: OptionValue| value.text().map_or(Value::Bool(true), Value::Text);
        self.changed().into_iter().map(move |(name, value)| (name, recorded(value)))
    }

    /// The files of `sources`, and those that these options name. No output may replace one.
    pub(crate) fn files<'a>(&self, sources: impl IntoIterator<Item = &'a Source>) -> Vec<PathBuf> {
        let labels = self.read.label_file.iter().flat_map(|file| dimloss_io::files_of(&Source::new(file)));
        sources.into_iter().flat_map(dimloss_io::files_of).chain(labels).collect()
    }
}

/// The options of reading maps that differ from their defaults, beyond the columns and the join.
pub(crate) fn recorded_map_reading(options: &MapOptions) -> Vec<(String, Value)> {
    let reading = InputOptions { read: options.read.clone(), ..InputOptions::default() };
    let of_files = reading.recorded().map(|(name, value)| (format!("map_{name}"), value));
    of_files.chain(options.shared_rows.then(|| ("shared_rows".into(), Value::Bool(true)))).collect()
}

/// How maps are scored.
#[derive(Clone, Debug, Default)]
pub struct ScoringOptions {
    /// `None` leaves the choice to the library.
    pub measures: Option<Vec<MeasureSpec>>,
    pub k: Option<NonZeroUsize>,
    pub map_metric: Metric,
    /// The number of rows to score.
    pub sample: Option<usize>,
    /// Whether to score every row, whatever `sample` says.
    pub exact: bool,
}

impl ScoringOptions {
    pub(crate) fn scoring(&self) -> Scoring {
        let sampling =
            if self.exact { Sampling::Exact } else { self.sample.map_or(Sampling::Auto, Sampling::Rows) };
        let mut scoring = Scoring::new().map_metric(self.map_metric).sampling(sampling);
        if let Some(k) = self.k {
            scoring = scoring.k(k.into());
        }
        if let Some(measures) = &self.measures {
            scoring = scoring.measures(measures.clone());
        }
        scoring
    }
}

/// The seed and the resources of a request.
#[derive(Clone, Copy, Debug)]
pub struct RunOptions {
    pub seed: u64,
    /// `None` uses every core.
    pub threads: Option<NonZeroUsize>,
    /// The memory budget, in bytes.
    pub memory: u64,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self { seed: 0, threads: None, memory: 2_000_000_000 }
    }
}

impl RunOptions {
    /// The options that differ from their defaults and can change a map, which threads cannot.
    pub(crate) fn changed(&self) -> Vec<(&'static str, OptionValue)> {
        let default = Self::default();
        let options = [("seed", self.seed, default.seed), ("memory", self.memory, default.memory)];
        let changed = options.into_iter().filter(|(_, value, default)| value != default);
        changed.map(|(name, value, _)| (name, OptionValue::Number(value))).collect()
    }
}
