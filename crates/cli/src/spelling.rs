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
            Argument::Text(text) => with_value(&flag, text),
            Argument::List(items) => with_value(&flag, &items.join(",")),
            Argument::Number(number) => format!("{flag} {number}"),
        }
    }
    Hint::Action(Action::ListMethods) => "`dimloss list methods`".into(),
    Hint::Action(Action::ListMeasures) => "`dimloss list measures`".into(),
    Hint::Action(Action::ListSteps) => "`dimloss list steps`".into(),
    Hint::Action(Action::SaveModel) => "`dimloss embed --save`".into(),
    Hint::Action(Action::Compare) => "`dimloss compare`".into(),
    Hint::Action(Action::Shrink) => "`dimloss shrink`".into(),
});

fn flag(name: &str) -> String {
    if name == "output" { "-o".into() } else { format!("--{}", name.replace('_', "-")) }
}

/// A flag with the user's own text, in a form that a shell passes on unchanged.
fn with_value(flag: &str, text: &str) -> String {
    let gap = if looks_like_a_flag(text) { '=' } else { ' ' };
    if is_plain(text) {
        format!("{flag}{gap}{text}")
    } else if text.contains(['$', '`', '!']) {
        format!("{flag}{gap}{}", shell_word(text))
    } else {
        format!("{flag}{gap}{text:?}")
    }
}

fn looks_like_a_flag(word: &str) -> bool {
    word.starts_with('-') && word != "-"
}

/// Whether a message can show the user's text without quotes.
fn is_plain(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|letter| letter.is_alphanumeric() || "_.-,".contains(letter))
}

/// The command line of an `embed`, quoted for a POSIX shell.
pub fn embed_command(call: &EmbedCall) -> String {
    let dims = call.dims.to_string();
    let given = call.source.given();
    let data = if looks_like_a_flag(given) { format!("./{given}") } else { given.into() };
    let mut words = [&data, "-m", call.method, "-d", &dims].map(String::from).to_vec();
    for (name, value) in &call.input {
        match value.text() {
            Some(text) if looks_like_a_flag(&text) => words.push(format!("{}={text}", flag(name))),
            text => words.extend([flag(name)].into_iter().chain(text)),
        }
    }
    words.extend(
        call.run.iter().filter_map(|(name, value)| Some(format!("{}={}", flag(name), value.text()?))),
    );
    // The map must not take the place of the data or of the labels.
    let is_read = words.iter().any(|word| std::path::Path::new(word).ends_with(&call.file));
    format!(
        "dimloss embed {} -o {}",
        Vec::from_iter(words.iter().map(|word| shell_word(word))).join(" "),
        shell_word(&if is_read || looks_like_a_flag(&call.file) {
            format!("new-{}", call.file)
        } else {
            call.file.clone()
        })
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
