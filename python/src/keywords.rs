//! Keyword arguments, checked and turned into the typed options of a request.

use crate::spelling::{KEYWORDS, string};
use bytesize::ByteSize;
use dimloss::StepSpec;
use dimloss::note::{Note, either};
use dimloss_app::values::{
    self, BOOLEANS, Choices, DECIMALS, FIGURE_FORMATS, FILE_FORMATS, MAP_METRICS, METRICS, MISSING, SCALES,
};
use dimloss_app::{InputOptions, RunOptions, ScoringOptions};
use dimloss_io::{Join, MapOptions, ReadOptions};
use dimloss_report::Format;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

/// The least Jaro similarity at which a word is offered in the place of a misspelt one.
const SIMILAR: f64 = 0.7;

/// A keyword's value. Numbers are held as their text, so that `5`, `"5"` and NumPy's integers are read alike.
enum Given {
    True,
    One(String),
    Several(Vec<String>),
}

impl Given {
    /// `None` for `None` and `False`, which both leave an option unset.
    fn of(value: &Bound<PyAny>) -> PyResult<Option<Self>> {
        let module = |name| value.py().import(name);
        if value.is_none() {
            return Ok(None);
        }
        if let Ok(switch) = value.extract::<bool>() {
            return Ok(switch.then_some(Self::True));
        }
        if let Ok(text) = module("os")?.call_method1("fspath", (value,)).and_then(|text| text.extract()) {
            return Ok(Some(Self::One(text)));
        }
        let Ok(items) = value.try_iter() else {
            return Ok(Some(Self::One(module("builtins")?.call_method1("format", (value,))?.extract()?)));
        };
        Ok(Some(Self::Several(items.map(|item| item?.str()?.extract()).collect::<PyResult<_>>()?)))
    }

    fn joined(self) -> Option<String> {
        match self {
            Self::True => None,
            Self::One(text) => Some(text),
            Self::Several(items) => Some(items.join(",")),
        }
    }
}

fn invalid(name: &str, text: &str, reason: &Note) -> PyErr {
    PyValueError::new_err(format!("invalid value '{text}' for {name}: {}", reason.spelt(KEYWORDS)))
}

fn needs_a_value(name: &str) -> PyErr {
    invalid(name, "True", &"it is not a switch, and needs a value".into())
}

/// Lists the `words` that an option takes, and offers the one that is most like `text`.
fn unknown_word<'a>(text: &str, words: impl Iterator<Item = &'a str>) -> Note {
    let words = Vec::from_iter(words);
    let likeness = |word: &str| strsim::jaro(&text.to_lowercase(), word);
    let similar = words.iter().filter(|word| likeness(word) > SIMILAR);
    let nearest = similar.max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let tip = nearest.map(|word| format!("; did you mean {}?", string(word))).unwrap_or_default();
    format!("it must be {}{tip}", either(&Vec::from_iter(words.into_iter().map(string)))).into()
}

pub fn choice<T: Copy + PartialEq>(choices: Choices<T>) -> impl Fn(&str) -> Result<T, Note> {
    move |text| choices.find(text).ok_or_else(|| unknown_word(text, choices.words()))
}

fn file_format(text: &str) -> Result<String, Note> {
    let is_known = FILE_FORMATS.iter().any(|format| format.eq_ignore_ascii_case(text));
    is_known.then(|| text.into()).ok_or_else(|| unknown_word(text, FILE_FORMATS.into_iter()))
}

pub fn text(text: &str) -> Result<String, Note> {
    Ok(text.into())
}

pub fn path(text: &str) -> Result<PathBuf, Note> {
    if text.is_empty() { Err("it must name a file or a folder".into()) } else { Ok(text.into()) }
}

pub fn whole<T: std::str::FromStr>(text: &str) -> Result<T, Note> {
    text.parse().map_err(|_| "it must be a whole number from 0, below 2**64".into())
}

pub fn positive(text: &str) -> Result<NonZeroUsize, Note> {
    text.parse().map_err(|_| "it must be a whole number from 1".into())
}

pub fn number(text: &str) -> Result<f64, Note> {
    text.parse().map_err(|_| "it must be a number".into())
}

fn bytes(text: &str) -> Result<u64, Note> {
    let size = text.parse::<ByteSize>().map(|size| size.as_u64());
    size.map_err(|_| "it must be a number of bytes, or a size such as \"8GB\"".into())
}

/// The keywords of one call. Each is taken once, and [`Self::finish`] refuses any that is left.
pub struct Keywords(BTreeMap<String, Given>);

impl Keywords {
    pub fn new(keywords: &Bound<PyDict>) -> PyResult<Self> {
        let mut given = BTreeMap::new();
        for (name, value) in keywords {
            if let Some(value) = Given::of(&value)? {
                given.insert(name.extract()?, value);
            }
        }
        Ok(Self(given))
    }

    pub fn finish(&self) -> PyResult<()> {
        let unexpected = |name| Err(PyTypeError::new_err(format!("unexpected keyword argument '{name}'")));
        self.0.keys().next().map_or(Ok(()), unexpected)
    }

    pub fn switch(&mut self, name: &str) -> PyResult<bool> {
        let Some(given) = self.0.remove(name) else { return Ok(false) };
        given.joined().map_or(Ok(true), |text| Err(invalid(name, &text, &"it must be True or False".into())))
    }

    pub fn value<T>(&mut self, name: &str, parse: impl Fn(&str) -> Result<T, Note>) -> PyResult<Option<T>> {
        let Some(given) = self.0.remove(name) else { return Ok(None) };
        let text = given.joined().ok_or_else(|| needs_a_value(name))?;
        parse(&text).map(Some).map_err(|reason| invalid(name, &text, &reason))
    }

    pub fn required<T>(&mut self, name: &str, parse: impl Fn(&str) -> Result<T, Note>) -> PyResult<T> {
        self.value(name, parse)?.ok_or_else(|| PyValueError::new_err(format!("{name} is needed")))
    }

    /// A list whose items never hold a comma, so that commas part them too. An item may stand for several
    /// values, as `all` does. An empty list is read as one empty item, which `parse` refuses in its own words.
    pub fn list<T>(
        &mut self,
        name: &str,
        parse: impl Fn(&str) -> Result<Vec<T>, Note>,
    ) -> PyResult<Option<Vec<T>>> {
        let Some(listed) = self.value(name, text)? else { return Ok(None) };
        let mut values = Vec::new();
        for item in listed.split(',') {
            values.extend(parse(item).map_err(|reason| invalid(name, item, &reason))?);
        }
        Ok(Some(values))
    }

    /// Columns or codes: a list, whose items may hold commas, or one string with commas between the items.
    pub fn columns(&mut self, name: &str) -> PyResult<Vec<String>> {
        match self.0.remove(name) {
            None => Ok(Vec::new()),
            Some(Given::True) => Err(needs_a_value(name)),
            Some(Given::One(text)) => Ok(text.split(',').map(String::from).collect()),
            Some(Given::Several(names)) => Ok(names),
        }
    }

    fn refuse_both(&self, first: &str, second: &str) -> PyResult<()> {
        if self.0.contains_key(first) && self.0.contains_key(second) {
            return Err(PyValueError::new_err(format!(
                "{first}= cannot be used with {second}=; give one of them"
            )));
        }
        Ok(())
    }

    pub fn reading(&mut self) -> PyResult<ReadOptions> {
        let default = ReadOptions::default();
        Ok(ReadOptions {
            label: self.value("label", text)?,
            id: self.value("id", text)?,
            drop: self.columns("drop")?,
            label_file: self.value("label_file", text)?,
            vectors: self.value("vectors", text)?,
            booleans: self.value("booleans", choice(BOOLEANS))?,
            missing_codes: self.columns("missing_code")?,
            transpose: self.switch("transpose")?,
            missing: self.value("missing", choice(MISSING))?.unwrap_or(default.missing),
            format: self.value("format", file_format)?,
            separator: self.value("separator", values::separator)?,
            decimal: self.value("decimal", choice(DECIMALS))?,
            encoding: self.value("encoding", text)?,
            skip: self.value("skip", whole)?,
            header_rows: self.value("header_rows", whole)?,
            ..default
        })
    }

    pub fn input(&mut self) -> PyResult<InputOptions> {
        let default = InputOptions::default();
        Ok(InputOptions {
            read: self.reading()?,
            prepare: self.steps()?,
            scale: self.value("scale", choice(SCALES))?.unwrap_or(default.scale),
            metric: self.value("metric", choice(METRICS))?.unwrap_or(default.metric),
        })
    }

    fn steps(&mut self) -> PyResult<Vec<StepSpec>> {
        self.0.retain(|name, given| {
            name != "prepare" || !matches!(given, Given::Several(none) if none.is_empty())
        });
        Ok(self.list("prepare", values::steps)?.unwrap_or_default())
    }

    pub fn run(&mut self) -> PyResult<RunOptions> {
        let default = RunOptions::default();
        Ok(RunOptions {
            seed: self.value("seed", whole)?.unwrap_or(default.seed),
            threads: self.value("threads", positive)?,
            memory: self.value("memory", bytes)?.unwrap_or(default.memory),
        })
    }

    pub fn scoring(&mut self) -> PyResult<ScoringOptions> {
        self.refuse_both("exact", "sample")?;
        Ok(ScoringOptions {
            measures: self.list("measures", values::measures)?,
            k: self.value("k", positive)?,
            map_metric: self.value("map_metric", choice(MAP_METRICS))?.unwrap_or_default(),
            sample: self.value("sample", whole)?,
            exact: self.switch("exact")?,
        })
    }

    pub fn joining(&mut self) -> PyResult<MapOptions> {
        self.refuse_both("by_order", "by_id")?;
        let join = match (self.switch("by_order")?, self.switch("by_id")?) {
            (true, _) => Join::Order,
            (_, true) => Join::Id,
            _ => Join::Auto,
        };
        let read = ReadOptions {
            format: self.value("map_format", file_format)?,
            separator: self.value("map_separator", values::separator)?,
            decimal: self.value("map_decimal", choice(DECIMALS))?,
            encoding: self.value("map_encoding", text)?,
            skip: self.value("map_skip", whole)?,
            header_rows: self.value("map_header_rows", whole)?,
            ..ReadOptions::default()
        };
        Ok(MapOptions {
            columns: self.columns("map_columns")?,
            join,
            shared_rows: self.switch("shared_rows")?,
            read,
        })
    }

    pub fn figures(&mut self) -> PyResult<Vec<Format>> {
        self.0.retain(|name, given| {
            name != "figures" || !matches!(given, Given::Several(none) if none.is_empty())
        });
        let formats = self.list("figures", |word| Ok(vec![choice(FIGURE_FORMATS)(word)?]))?;
        Ok(formats.unwrap_or_default())
    }
}
