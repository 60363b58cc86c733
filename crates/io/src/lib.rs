//! Reads tables and maps, and writes maps and results. Internal to dimloss: nothing here is stable.
//!
//! A [`Source`] hands its bytes to the reader of its format, which yields a `Grid` of cells. `table`
//! decides which of the grid's columns are the features, the label and the id, and makes a [`Table`].
//! `maps` does so for a map and pairs its rows with the table's. Only `output` writes.
//!
//! Layers, low to high: error, options, memory, grid, frame, text, formats, source, table, vectors, maps, output.

mod error;
mod formats;
mod frame;
mod grid;
mod maps;
mod memory;
mod options;
mod output;
mod source;
mod table;
mod text;
mod vectors;

pub use error::{Error, Result};
pub use frame::{AddEntry, Frame, Numbers, SparseNumbers, Text, VectorColumn};
pub use grid::Annotation;
pub use maps::{Join, MapOptions, PairedMap, TableWithMaps, read_table_with_maps};
pub use options::{Booleans, Decimal, Keep, Missing, ReadOptions, Setting};
pub use output::batch::{Batch, between_batches, is_batch_under_way};
pub use output::destination::{check_target, printable, would_replace, write_stream};
pub use output::folder::{Folder, map_stem};
pub use output::identity::{FileId, files_of};
pub use output::models::{read_model, write_model};
pub use output::stored::{read_maps, read_results};
pub use output::write::{
    json, map_csv, map_file, npz_file, pointwise_csv, results_json, score_rows, table_bytes, table_csv,
    table_file,
};
pub use source::Source;
pub use table::kept::find as find_column;
pub use table::rows::Rows;
pub use table::{Table, read_table};
pub use vectors::{Vectors, read_vectors};
