//! Notes, warnings and the text of errors, with the options that they name kept as data.
//!
//! The library never knows how its caller sets an option. A [`Note`] holds [`Hint`]s, and each front
//! end turns them into words with its own [`Spelling`].

use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt::{self, Display};

/// A sentence for the user. It has no `Display`, so that it cannot be shown without a [`Spelling`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Note {
    /// What it is about, where a program needs to know.
    pub topic: Topic,
    parts: Vec<Part>,
}

/// The notes that a front end treats apart from the rest.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    /// Nothing that a program acts on.
    #[default]
    General,
    /// Scores are estimated from a sample.
    Sampling,
    /// It concerns only the measure of this spec.
    Measure(String),
    /// Methods were left out of a study as too slow.
    MethodsLeftOut,
    /// A file was read in the way that anyone would assume.
    UsualFormat,
    /// Work was refused because the memory budget is too small.
    Memory,
    /// A reader made a guess that an option overrides.
    Guess,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Part {
    Text(String),
    Hint(Hint),
}

/// Something that the user can set or run.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Hint {
    /// An option, by its name in snake case, and what to give it.
    Setting(Cow<'static, str>, Argument),
    /// A job of its own.
    Action(Action),
}

/// What a [`Hint`] gives an option.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Argument {
    /// The option is only named.
    Unstated,
    /// A switch is turned on.
    On,
    /// One of an option's fixed words, or a choice between several of them.
    Words(Vec<String>),
    /// The user's own text, such as a column's name, which may need quotes.
    Text(String),
    /// Several pieces of the user's own text, for an option that takes a list.
    List(Vec<String>),
    /// A number, as it is to be shown.
    Number(String),
}

/// A job that a message can point to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Action {
    /// Listing the registry of methods.
    ListMethods,
    /// Listing the registry of measures.
    ListMeasures,
    /// Listing the registry of preparation steps.
    ListSteps,
    /// Fitting a map and saving its model.
    SaveModel,
    /// Running a study.
    Compare,
    /// Searching for a codec.
    Shrink,
}

/// Declares an enum of the options that a crate's messages name, each with its name in snake case.
#[doc(hidden)]
#[macro_export]
macro_rules! settings {
    ($(#[$about:meta])* $name:ident { $($variant:ident = $spelt:literal),+ $(,)? }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(missing_docs)]
        pub enum $name { $($variant),+ }

        #[allow(missing_docs)]
        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $spelt),+ }
            }

            pub fn with(self, argument: $crate::note::Argument) -> $crate::note::Hint {
                $crate::note::Hint::Setting(self.name().into(), argument)
            }

            pub fn on(self) -> $crate::note::Hint {
                self.with($crate::note::Argument::On)
            }

            pub fn word(self, word: &str) -> $crate::note::Hint {
                self.one_of(&[word])
            }

            pub fn one_of(self, words: &[&str]) -> $crate::note::Hint {
                self.with($crate::note::Argument::Words(words.iter().map(|&word| word.into()).collect()))
            }

            pub fn text(self, text: &str) -> $crate::note::Hint {
                self.with($crate::note::Argument::Text(text.into()))
            }

            pub fn number(self, number: impl std::fmt::Display) -> $crate::note::Hint {
                self.with($crate::note::Argument::Number(number.to_string()))
            }
        }

        impl $crate::note::Piece for $name {
            fn write(&self, draft: &$crate::note::Draft, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                $crate::note::Piece::write(&self.with($crate::note::Argument::Unstated), draft, formatter)
            }
        }
    };
}

settings! {
    /// The options that the library's own messages name.
    Setting {
        By = "by",
        Clusters = "clusters",
        Dims = "dims",
        Drop = "drop",
        Effort = "effort",
        Exact = "exact",
        Focus = "focus",
        Holdout = "holdout",
        Id = "id",
        Label = "label",
        Map = "map",
        MaxLoss = "max_loss",
        Memory = "memory",
        Methods = "methods",
        Metric = "metric",
        MissingCode = "missing_code",
        Prepare = "prepare",
        Repeats = "repeats",
        Sample = "sample",
        Scale = "scale",
        Threshold = "threshold",
        Trend = "trend",
        Tune = "tune",
    }
}

/// How a front end writes a [`Hint`].
#[derive(Clone, Copy, Debug)]
pub struct Spelling(pub fn(&Hint) -> String);

impl Default for Spelling {
    /// For a Rust program, which sets options by the builders' methods.
    fn default() -> Self {
        Self(|hint| match hint {
            Hint::Setting(name, Argument::Unstated | Argument::On) => format!("`{name}`"),
            Hint::Setting(name, Argument::Words(words)) => format!("`{name}` set to {}", either(words)),
            Hint::Setting(name, Argument::Text(text)) => format!("`{name}` set to {text:?}"),
            Hint::Setting(name, Argument::List(items)) => format!("`{name}` set to {items:?}"),
            Hint::Setting(name, Argument::Number(number)) => format!("`{name}` set to {number}"),
            Hint::Action(Action::ListMethods) => "`methods()`".into(),
            Hint::Action(Action::ListMeasures) => "`measures()`".into(),
            Hint::Action(Action::ListSteps) => "`steps()`".into(),
            Hint::Action(Action::SaveModel) => "`Model::to_bytes`".into(),
            Hint::Action(Action::Compare) => "`Study::run`".into(),
            Hint::Action(Action::Shrink) => "`Shrinking::run`".into(),
        })
    }
}

impl Spelling {
    /// The sentences of `notes`.
    pub fn all<'a>(self, notes: impl IntoIterator<Item = &'a Note>) -> Vec<String> {
        notes.into_iter().map(|note| note.spelt(self)).collect()
    }
}

/// Alternatives in a sentence: "a, b or c".
pub fn either(words: &[String]) -> String {
    match words {
        [first @ .., last] if !first.is_empty() => format!("{} or {last}", first.join(", ")),
        _ => words.concat(),
    }
}

/// Up to eight names, and how many more there are.
pub(crate) fn first_few(names: impl IntoIterator<Item: AsRef<str>>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<String> = names.by_ref().take(8).map(|name| name.as_ref().into()).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A number that is not negative, with commas between its thousands.
pub(crate) fn thousands(number: impl Display) -> String {
    let mut text = number.to_string();
    let whole = text.find('.').unwrap_or(text.len());
    (1..whole).rev().filter(|at| (whole - at).is_multiple_of(3)).for_each(|at| text.insert(at, ','));
    text
}

/// A count of things: "1 gene", "2,000 genes".
pub(crate) fn plural(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", thousands(count), if count == 1 { "" } else { "s" })
}

impl Note {
    /// The sentence, as one front end writes it.
    pub fn spelt(&self, spelling: Spelling) -> String {
        let words = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Hint(hint) => (spelling.0)(hint),
        };
        self.parts.iter().map(words).collect()
    }

    /// The options and jobs that it names.
    pub fn hints(&self) -> impl Iterator<Item = &Hint> {
        self.parts.iter().filter_map(|part| if let Part::Hint(hint) = part { Some(hint) } else { None })
    }

    /// The sentence with each hint replaced by another.
    pub fn with_hints(&self, replace: impl Fn(&Hint) -> Hint) -> Self {
        let part =
            |part: &Part| if let Part::Hint(hint) = part { Part::Hint(replace(hint)) } else { part.clone() };
        Self { topic: self.topic.clone(), parts: self.parts.iter().map(part).collect() }
    }

    /// Marks what it is about.
    pub fn about(self, topic: Topic) -> Self {
        Self { topic, ..self }
    }

    /// Says whose note it is: "subject: note".
    pub fn prefixed(&self, subject: impl Display) -> Self {
        crate::note!("{subject}: {}", self).about(self.topic.clone())
    }
}

impl From<String> for Note {
    fn from(text: String) -> Self {
        Self { topic: Topic::General, parts: vec![Part::Text(text)] }
    }
}

impl From<&str> for Note {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

/// Like `format!`, but makes a [`Note`]. A positional argument may also be a setting, a [`Hint`], an
/// [`Action`] or another note, and then stays typed.
#[doc(hidden)]
#[macro_export]
macro_rules! note {
    ($format:literal $(, $argument:expr)* $(,)?) => {{
        #[allow(unused_imports)]
        use $crate::note::Piece as _;
        let draft = $crate::note::Draft::default();
        draft.write(format_args!($format $(, $argument.in_draft(&draft))*));
        draft.finish()
    }};
}

/// The parts of a note while [`note!`] formats it.
#[derive(Default)]
pub struct Draft(RefCell<Vec<Part>>);

impl Draft {
    /// Appends formatted text and pieces.
    pub fn write(&self, arguments: fmt::Arguments) {
        // Writing to a draft cannot fail.
        let _ = fmt::write(&mut &*self, arguments);
    }

    /// The finished note.
    pub fn finish(self) -> Note {
        Note { topic: Topic::General, parts: self.0.into_inner() }
    }

    fn push(&self, part: Part) {
        let mut parts = self.0.borrow_mut();
        match (parts.last_mut(), part) {
            (Some(Part::Text(text)), Part::Text(more)) => text.push_str(&more),
            (_, part) => parts.push(part),
        }
    }
}

impl fmt::Write for &Draft {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(Part::Text(text.into()));
        Ok(())
    }
}

/// What [`note!`] takes as a positional argument.
pub trait Piece {
    /// Adds itself to the draft: as text through `formatter`, or as typed parts.
    fn write(&self, draft: &Draft, formatter: &mut fmt::Formatter) -> fmt::Result;

    /// Stands in for the piece among the arguments of `format_args!`.
    fn in_draft<'a>(&'a self, draft: &'a Draft) -> impl Display {
        fmt::from_fn(|formatter| self.write(draft, formatter))
    }
}

impl<T: Display + ?Sized> Piece for T {
    fn write(&self, _: &Draft, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.fmt(formatter)
    }
}

impl Piece for Hint {
    fn write(&self, draft: &Draft, _: &mut fmt::Formatter) -> fmt::Result {
        draft.push(Part::Hint(self.clone()));
        Ok(())
    }
}

impl Piece for Action {
    fn write(&self, draft: &Draft, formatter: &mut fmt::Formatter) -> fmt::Result {
        Hint::Action(*self).write(draft, formatter)
    }
}

impl Piece for Note {
    fn write(&self, draft: &Draft, _: &mut fmt::Formatter) -> fmt::Result {
        self.parts.iter().for_each(|part| draft.push(part.clone()));
        Ok(())
    }
}

/// A number with this many significant digits. Only a very large or small one gets an exponent.
pub fn significant(value: f64, digits: usize) -> String {
    let rounded: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    if rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAMES_ALONE: Spelling = Spelling(|hint| match hint {
        Hint::Setting(name, _) => format!("<{name}>"),
        Hint::Action(action) => format!("<{action:?}>"),
    });

    #[test]
    fn hints_stay_typed_through_nesting_and_storage() {
        let (column, share) = ("mass", 0.8765);
        let inner = &crate::note!("use {}", Setting::Scale.one_of(&["standard", "minmax"]));
        let note = crate::note!("{column} holds {:.1}%; {}, or {}", 100.0 * share, inner, Action::Compare);
        let stored: Note = serde_json::from_str(&serde_json::to_string(&note).unwrap()).unwrap();
        assert_eq!(stored.spelt(NAMES_ALONE), "mass holds 87.6%; use <scale>, or <Compare>");
        assert_eq!(
            stored.prefixed("iris").spelt(Spelling::default()),
            "iris: mass holds 87.6%; use `scale` set to standard or minmax, or `Study::run`"
        );
    }
}
