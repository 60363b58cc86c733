//! How Python writes the options that a message or a printed call names.

use dimloss::note::{Action, Argument, Hint, Spelling, either};
use dimloss_app::OptionValue;

/// Writes a hint as a keyword argument: `missing="mean"`.
pub const KEYWORDS: Spelling = Spelling(|hint| match hint {
    Hint::Setting(name, argument) => {
        let value = match argument {
            Argument::Unstated => String::new(),
            Argument::On => "True".into(),
            Argument::Words(words) => either(&Vec::from_iter(words.iter().map(|word| string(word)))),
            // Outside a list, a comma would part two columns' names.
            Argument::Text(text) if text.contains(',') && COLUMN_LISTS.contains(&name.as_ref()) => {
                format!("[{}]", string(text))
            }
            Argument::Text(text) => string(text),
            Argument::List(items) => literal(&OptionValue::List(items.clone())),
            Argument::Number(number) => number.clone(),
        };
        format!("{}={value}", if name == "map" { "maps" } else { name })
    }
    Hint::Action(Action::ListMethods) => "`python -m dimloss list methods`".into(),
    Hint::Action(Action::ListMeasures) => "`python -m dimloss list measures`".into(),
    Hint::Action(Action::ListSteps) => "`python -m dimloss list steps`".into(),
    Hint::Action(Action::SaveModel) => "`dimloss.embed(..., save=)`".into(),
    Hint::Action(Action::Compare) => "`dimloss.compare(..., output=)`".into(),
    Hint::Action(Action::Shrink) => "`dimloss.shrink`".into(),
});

/// The keywords that take several columns.
const COLUMN_LISTS: [&str; 2] = ["drop", "map_columns"];

/// A string literal. Python reads every escape that JSON writes.
pub fn string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

pub fn literal(value: &OptionValue) -> String {
    match value {
        OptionValue::On => "True".into(),
        OptionValue::Text(text) => string(text),
        OptionValue::Number(number) => number.to_string(),
        OptionValue::List(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(|item| string(item))).join(", "))
        }
    }
}
