//! One reader for each format other than delimited text. Each yields a grid.

pub(crate) mod anndata;
pub(crate) mod arff;
pub(crate) mod examples;
pub(crate) mod matrix_market;
pub(crate) mod numpy;
#[cfg(feature = "parquet")]
pub(crate) mod parquet;
pub(crate) mod plain_text;
pub(crate) mod spreadsheet;
