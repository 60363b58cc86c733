//! The library's one error type.

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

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

impl Error {
    /// Says which data set or map a fault in the data belongs to.
    pub(crate) fn about(self, subject: &str) -> Self {
        match self {
            Self::Data(message) => Self::Data(format!("{subject}: {message}")),
            other => other,
        }
    }
}

/// Returns an [`Error::Data`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Data(format!($($message)+)));
        }
    }};
}
pub(crate) use ensure;

/// Turns an absent value into an [`Error::Data`].
pub(crate) trait Because<T> {
    fn because(self, reason: &str) -> Result<T>;
}

impl<T> Because<T> for Option<T> {
    fn because(self, reason: &str) -> Result<T> {
        self.ok_or_else(|| Error::Data(reason.into()))
    }
}
