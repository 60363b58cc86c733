//! Why a command ended early, and the exit status that says so.

use std::io::Write;

pub(crate) type Result<T> = std::result::Result<T, Failure>;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Usage(String),
    /// Bad data, or a run that failed.
    #[error("{0}")]
    Run(String),
}

impl Failure {
    pub(crate) fn report(self) -> u8 {
        // If standard error is closed too, the status is all that can be said.
        let _ = writeln!(std::io::stderr(), "error: {}", crate::console::printable(&self.to_string()));
        if matches!(self, Self::Usage(_)) { 2 } else { 1 }
    }
}

impl From<dimloss::Error> for Failure {
    fn from(error: dimloss::Error) -> Self {
        if let dimloss::Error::Usage(message) = error {
            Self::Usage(message)
        } else {
            Self::Run(error.to_string())
        }
    }
}

impl From<clap::Error> for Failure {
    /// Keeps the fault and the hints, as one line.
    fn from(error: clap::Error) -> Self {
        let text = error.to_string();
        let paragraphs = text.trim_start_matches("error: ").split("\n\n");
        let own = paragraphs.filter(|part| !part.starts_with("Usage:") && !part.starts_with("For more"));
        Self::Usage(own.flat_map(str::lines).map(str::trim).collect::<Vec<_>>().join(" "))
    }
}

impl From<dimloss_io::Error> for Failure {
    fn from(error: dimloss_io::Error) -> Self {
        Self::Run(error.0.spelt(crate::spelling::FLAGS))
    }
}
