//! Errors of reading and writing.

use dimloss::note;
use dimloss::note::Note;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A message that names the place, the cause and the way out.
#[derive(Debug)]
pub struct Error(pub Note);

impl Error {
    /// Says in which file, or which part of one, the error lies.
    pub(crate) fn within(self, place: impl std::fmt::Display) -> Self {
        Self(self.0.prefixed(place))
    }

    /// A library could not make sense of a file.
    pub(crate) fn damaged(cause: impl std::fmt::Display) -> Self {
        Self(note!("the file is cut short or damaged ({cause}); save or fetch it again"))
    }
}

impl From<std::io::Error> for Error {
    fn from(cause: std::io::Error) -> Self {
        use std::io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
        if matches!(cause.kind(), InvalidData | InvalidInput | UnexpectedEof) {
            Self::damaged(cause)
        } else {
            Self(cause.to_string().into())
        }
    }
}

impl From<csv::Error> for Error {
    fn from(cause: csv::Error) -> Self {
        let message = cause.to_string();
        if let csv::ErrorKind::Io(cause) = cause.into_kind() { cause.into() } else { Self(message.into()) }
    }
}

impl From<dimloss::Error> for Error {
    fn from(cause: dimloss::Error) -> Self {
        Self(cause.to_string().into())
    }
}

impl From<dimloss::Fault> for Error {
    fn from(cause: dimloss::Fault) -> Self {
        Self(cause.note().clone())
    }
}

/// Returns an [`Error`]. The message is that of `note!`.
macro_rules! fail {
    ($($message:tt)+) => {
        return Err($crate::error::Error(dimloss::note!($($message)+)))
    };
}
pub(crate) use fail;

/// Up to eight names, for a message.
pub(crate) fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let names: Vec<String> = names.into_iter().map(|name| quoted(name.as_ref())).collect();
    let more = if names.len() > 8 { format!(" and {} more", names.len() - 8) } else { String::new() };
    names[..names.len().min(8)].join(", ") + &more
}

/// Users' text, cut short and with control characters spelt out.
pub(crate) fn quoted(text: &str) -> String {
    let shown: String = text.chars().take(60).collect();
    format!("{shown:?}{}", if shown.len() < text.len() { "..." } else { "" })
}
