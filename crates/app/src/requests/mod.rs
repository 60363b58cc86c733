//! One file for each request: its fields, its output, and the steps between them.

pub(crate) mod audit;
pub(crate) mod compare;
pub(crate) mod embed;
pub(crate) mod inspect;
pub(crate) mod plot;
pub(crate) mod prepare;
pub(crate) mod refine;
pub(crate) mod report;
pub(crate) mod score;
pub(crate) mod shrink;
pub(crate) mod transform;
pub(crate) mod tune;
