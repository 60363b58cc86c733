//! Why a request ended early.

use dimloss::Fault;
use dimloss::note::Note;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Debug)]
pub enum Failure {
    /// A request that no data could satisfy.
    Usage(Note),
    /// Bad data, or a run that failed.
    Run(Note),
}

impl Failure {
    /// The cause and the way out.
    pub fn note(&self) -> &Note {
        let (Self::Usage(note) | Self::Run(note)) = self;
        note
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Usage(note) => Self::Usage(note),
            other => Self::Run(other.note().clone()),
        }
    }
}

impl From<dimloss::Error> for Failure {
    fn from(error: dimloss::Error) -> Self {
        Fault::from(error).into()
    }
}

impl From<dimloss_io::Error> for Failure {
    fn from(error: dimloss_io::Error) -> Self {
        Self::Run(error.0)
    }
}

/// What a front end says of a panic.
pub const BUG: &str = "dimloss failed, which is a bug worth reporting; RUST_BACKTRACE=1 shows where";

/// Hides Rust's own message for a panic, since every panic is caught and reported in plain words.
pub fn silence_panics() {
    if std::env::var_os("RUST_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|_| ()));
    }
}
