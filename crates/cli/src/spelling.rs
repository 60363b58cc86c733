//! How the command writes the options that a message or a printed command names.

use dimloss::note::{Action, Argument, Hint, Spelling, either};
use dimloss_app::EmbedCall;

/// Writes a hint as it would be typed: `--missing mean`.
pub const FLAGS: Spelling = Spelling(|hint| match hint {
    Hint::Setting(name, argument) => {
        let flag = flag(name);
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

fn flag(name: &str) -> String {
    if name == "output" { "-o".into() } else { format!("--{}", name.replace('_', "-")) }
}

/// Whether a message can show the user's text without quotes.
fn is_plain(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|letter| letter.is_alphanumeric() || "_.-".contains(letter))
}

/// The command line of an `embed`, quoted for a POSIX shell.
pub fn embed_command(call: &EmbedCall) -> String {
    let dims = call.dims.to_string();
    let mut words = [call.source.given(), "-m", call.method, "-d", &dims].map(String::from).to_vec();
    for (name, value) in &call.input {
        match value.text() {
            // As a word of its own, this value would be read as a flag.
            Some(text) if text.starts_with('-') => words.push(format!("{}={text}", flag(name))),
            text => words.extend([flag(name)].into_iter().chain(text)),
        }
    }
    words.extend(
        call.run.iter().filter_map(|(name, value)| Some(format!("{}={}", flag(name), value.text()?))),
    );
    format!(
        "dimloss embed {} -o map.csv",
        Vec::from_iter(words.iter().map(|word| shell_word(word))).join(" ")
    )
}

fn shell_word(word: &str) -> std::borrow::Cow<'_, str> {
    // `shlex` would also quote the `=` and `,` of a spec, which no shell needs.
    let is_safe = |letter: char| letter.is_ascii_alphanumeric() || "-_=:,./".contains(letter);
    if !word.is_empty() && word.chars().all(is_safe) {
        word.into()
    } else {
        shlex::try_quote(word).unwrap_or_default()
    }
}
