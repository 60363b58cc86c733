//! One reader for each format other than delimited text. Each yields a grid.
//!
//! `detect` picks the reader, and `foreign` names the formats that have none. `common` holds what
//! several readers use.

mod anndata;
mod arff;
mod common;
pub(crate) mod detect;
pub(crate) mod examples;
mod foreign;
mod matrix_market;
pub(crate) mod numpy;
#[cfg(feature = "parquet")]
mod parquet;
pub(crate) mod plain_text;
mod scipy;
mod spreadsheet;
mod tenx;
