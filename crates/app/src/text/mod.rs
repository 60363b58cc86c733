//! Results as plain text, for a terminal or for Python's `print`.

pub(crate) mod audit;
mod meaning;
mod parts;
pub(crate) mod remarks;
pub(crate) mod scores;
pub(crate) mod shrink;
pub(crate) mod study;
pub(crate) mod verdict;

pub use audit::audit_text;
pub use dimloss_io::printable;
pub use dimloss_report::words::counted;
pub use parts::{TextTable, estimate, first_few, headline};
