//! One file for each command: it builds the request, and prints the output.

pub(crate) mod audit;
pub(crate) mod compare;
pub(crate) mod completions;
pub(crate) mod embed;
pub(crate) mod inspect;
pub(crate) mod list;
pub(crate) mod plot;
pub(crate) mod prepare;
pub(crate) mod refine;
pub(crate) mod report;
pub(crate) mod score;
pub(crate) mod shrink;
pub(crate) mod transform;
pub(crate) mod tune;
