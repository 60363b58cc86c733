//! Parsers for the options' values, in the form that clap takes.

use crate::spelling::FLAGS;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use dimloss::note::Note;
use dimloss_app::values::Choices;

/// One of an option's fixed words, which clap also lists in the help.
pub(super) fn choice<T: Copy + PartialEq + Send + Sync>(
    choices: Choices<T>,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.words()).try_map(move |word| choices.find(&word).ok_or("unknown word"))
}

/// A parser of `dimloss_app::values`, with its errors spelt for the command.
pub(super) fn parsed<T: Clone + Send + Sync + 'static>(
    parse: fn(&str) -> Result<T, Note>,
) -> impl TypedValueParser<Value = T> {
    move |text: &str| parse(text).map_err(|reason| reason.spelt(FLAGS))
}

/// What one item of a list stands for, such as the specs of `all`. Under its own name, clap would take a
/// `Vec` within a `Vec` for the values of each occurrence.
pub(crate) type Expansion<T> = Vec<T>;

/// A name and a file.
pub(super) fn named_file(text: &str) -> Result<(String, String), &'static str> {
    let (name, file) = text
        .split_once('=')
        .filter(|(name, file)| !name.is_empty() && !file.is_empty())
        .ok_or("write it as NAME=FILE, such as umap=umap.csv")?;
    Ok((name.into(), file.into()))
}
