//! Errors: [`Fault`] inside the library, and [`Error`] once it is spelt for the caller.

use crate::note::{Note, Spelling};
use serde::{Deserialize, Serialize};

/// A result whose error, unless stated, is a [`Fault`].
pub(crate) type Result<T, E = Fault> = std::result::Result<T, E>;

/// Why something could not be done. The message names the cause and the way out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A request that no data could satisfy, such as a misspelt id.
    #[error("{0}")]
    Usage(String),
    /// Data that cannot be analysed, or not in the way that was asked.
    #[error("{0}")]
    Data(String),
    /// Work that needs more than the memory budget.
    #[error("{0}")]
    Memory(String),
    /// A finished cell could not be stored.
    #[error("{0}")]
    Storage(String),
}

/// An [`Error`] whose hints are still typed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fault {
    /// Becomes [`Error::Usage`].
    Usage(Note),
    /// Becomes [`Error::Data`].
    Data(Note),
    /// Becomes [`Error::Memory`].
    Memory(Note),
    /// Becomes [`Error::Storage`].
    Storage(Note),
}

impl Fault {
    /// The cause and the way out.
    pub fn note(&self) -> &Note {
        let (Self::Usage(note) | Self::Data(note) | Self::Memory(note) | Self::Storage(note)) = self;
        note
    }

    /// The error, as one front end writes it.
    pub fn spelt(&self, spelling: Spelling) -> Error {
        let message = self.note().spelt(spelling);
        match self {
            Self::Usage(_) => Error::Usage(message),
            Self::Data(_) => Error::Data(message),
            Self::Memory(_) => Error::Memory(message),
            Self::Storage(_) => Error::Storage(message),
        }
    }

    /// Says which data set or map a fault in the data belongs to.
    pub(crate) fn about(self, subject: &str) -> Self {
        match self {
            Self::Data(note) => Self::Data(note.prefixed(subject)),
            other => other,
        }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        match error {
            Error::Usage(message) => Self::Usage(message.into()),
            Error::Data(message) => Self::Data(message.into()),
            Error::Memory(message) => Self::Memory(message.into()),
            Error::Storage(message) => Self::Storage(message.into()),
        }
    }
}

/// Returns a [`Fault::Data`] unless the condition holds. The message is that of `note!`.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::Fault::Data($crate::note!($($message)+)));
        }
    }};
}
pub(crate) use ensure;

/// Turns an absent value into a [`Fault::Data`].
pub(crate) trait Because<T> {
    fn because(self, reason: impl Into<Note>) -> Result<T>;
}

impl<T> Because<T> for Option<T> {
    fn because(self, reason: impl Into<Note>) -> Result<T> {
        self.ok_or_else(|| Fault::Data(reason.into()))
    }
}
