//! Delimited text: from bytes to records, and from records to a grid. Sheets share the second half.

pub(crate) mod decode;
pub(crate) mod delimited;
pub(crate) mod dialect;
mod gct;
mod header;
pub(crate) mod layout;
mod orange;
pub(crate) mod record;
