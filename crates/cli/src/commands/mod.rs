//! One module for each command.

pub(crate) mod compare;
pub(crate) mod completions;
pub(crate) mod embed;
pub(crate) mod inspect;
pub(crate) mod list;
pub(crate) mod refine;
pub(crate) mod report;
pub(crate) mod score;
pub(crate) mod transform;
pub(crate) mod tune;
