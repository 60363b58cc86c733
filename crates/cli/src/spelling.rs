//! How the command writes the options that a message names.

use dimloss::note::{Action, Argument, Hint, Spelling, either};

/// Writes a hint as it would be typed: `--missing mean`.
pub const FLAGS: Spelling = Spelling(|hint| match hint {
    Hint::Setting(name, argument) => {
        let flag = if name == "output" { "-o".into() } else { format!("--{}", name.replace('_', "-")) };
        match argument {
            Argument::Unstated | Argument::On => flag,
            Argument::Words(words) => format!("{flag} {}", either(words)),
            Argument::Text(text) if is_plain(text) => format!("{flag} {text}"),
            Argument::Text(text) => format!("{flag} {text:?}"),
            Argument::Number(number) => format!("{flag} {number}"),
        }
    }
    Hint::Action(Action::ListMethods) => "`dimloss list methods`".into(),
    Hint::Action(Action::ListMeasures) => "`dimloss list measures`".into(),
    Hint::Action(Action::SaveModel) => "`dimloss embed --save`".into(),
    Hint::Action(Action::Compare) => "`dimloss compare`".into(),
});

fn is_plain(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|letter| letter.is_alphanumeric() || "_.-".contains(letter))
}
