//! One reader for each format other than plain delimited text.

pub(crate) mod anndata;
pub(crate) mod arff;
pub(crate) mod examples;
pub(crate) mod gct;
pub(crate) mod matrix_market;
pub(crate) mod numpy;
pub(crate) mod orange;
#[cfg(feature = "parquet")]
pub(crate) mod parquet;
pub(crate) mod spreadsheet;
