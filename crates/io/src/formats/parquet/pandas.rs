//! What pandas records about a data frame in a Parquet file's metadata.

use parquet::file::metadata::FileMetaData;
use serde::Deserialize;
use serde_json::Value;
use std::collections::HashMap;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Record {
    index_columns: Vec<Value>,
    columns: Vec<ColumnRecord>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ColumnRecord {
    field_name: Option<String>,
    pandas_type: String,
    numpy_type: String,
}

/// A type that Parquet stores as plain numbers.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dtype {
    Categorical,
    /// A duration or a period.
    Time,
}

/// An index that has no column: it is only recorded.
#[derive(Deserialize)]
pub(super) struct RangeIndex {
    pub name: Option<String>,
    pub start: i64,
    stop: i64,
    pub step: i64,
}

impl RangeIndex {
    /// Whether it only counts the rows, as every frame's does until it is given another.
    pub fn is_default(&self) -> bool {
        self.name.is_none() && (self.start, self.step) == (0, 1)
    }

    /// Other tools keep the record when they filter the rows, and then it is no longer true.
    pub fn has_length(&self, rows: usize) -> bool {
        let (span, step) = (i128::from(self.stop) - i128::from(self.start), i128::from(self.step));
        step != 0 && (span + step - step.signum()) / step == rows as i128
    }
}

#[derive(Default)]
pub(super) struct Pandas {
    /// The columns that hold the levels of the index.
    pub index: Vec<String>,
    pub range: Option<RangeIndex>,
    pub dtypes: HashMap<String, Dtype>,
}

impl Pandas {
    pub fn of(file: &FileMetaData) -> Self {
        let pair = file.key_value_metadata().into_iter().flatten().find(|pair| pair.key == "pandas");
        let json = pair.and_then(|pair| pair.value.as_deref()).unwrap_or_default();
        let Record { index_columns, columns } = serde_json::from_str(json).unwrap_or_default();
        let dtype = |ColumnRecord { field_name, pandas_type, numpy_type }| {
            let is_time = numpy_type.starts_with("timedelta") || numpy_type.starts_with("period");
            field_name.zip(
                (pandas_type == "categorical")
                    .then_some(Dtype::Categorical)
                    .or(is_time.then_some(Dtype::Time)),
            )
        };
        Self {
            index: index_columns.iter().filter_map(Value::as_str).map(String::from).collect(),
            range: index_columns.first().and_then(|index| RangeIndex::deserialize(index).ok()),
            dtypes: columns.into_iter().filter_map(dtype).collect(),
        }
    }
}

/// Whether pandas made up a column's name, for an index that had none.
pub(super) fn is_unnamed_index(name: &str) -> bool {
    name.starts_with("__index_level_")
}
