//! Reads tables and maps, and writes maps and results. Internal to dimloss: nothing here is stable.
//!
//! A [`Source`] hands its bytes to the reader of its format, which yields a `Grid` of cells. `table`
//! decides which of the grid's columns are the features, the label and the id, and makes a [`Table`].
//! `maps` does so for a map and pairs its rows with the table's. Only `output` writes.
//!
//! Layers, low to high: error, options, cell, grid, frame, text, formats, source, table, maps, output.

mod cell;
mod error;
mod formats;
mod frame;
mod grid;
mod maps;
mod options;
mod output;
mod source;
mod table;
mod text;

pub use error::{Error, Result};
pub use frame::{Frame, Numbers, Text};
pub use grid::Annotation;
pub use maps::{Join, MapOptions, read_map};
pub use options::{Decimal, Missing, ReadOptions, Setting};
pub use output::folder::Folder;
pub use output::models::{read_model, write_model};
pub use output::stored::{read_maps, read_results};
pub use output::write::{
    check_replaceable, check_target, check_writable, json, map_csv, replace, results_json, score_rows,
    write_map, write_pointwise,
};
pub use source::Source;
pub use table::rows::Rows;
pub use table::{Table, read_table};
