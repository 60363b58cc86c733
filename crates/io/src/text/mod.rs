//! Tables saved as text: from bytes to records, and from records to a grid. Sheets share the second half.

pub(crate) mod decode;
pub(crate) mod delimited;
pub(crate) mod dialect;
mod gct;
mod header;
pub(crate) mod json;
pub(crate) mod layout;
mod lines;
mod orange;
pub(crate) mod ordination;
mod plink;
pub(crate) mod record;
pub(crate) mod splitter;
pub(crate) mod triangle;
pub(crate) mod word_vectors;
