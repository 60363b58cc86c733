//! What a user can say about a file.

use dimloss::note::{Argument, Hint};

dimloss::settings! {
    /// The options that this crate's messages name.
    Setting {
        Booleans = "booleans",
        ById = "by_id",
        ByOrder = "by_order",
        Decimal = "decimal",
        Drop = "drop",
        Encoding = "encoding",
        Format = "format",
        HeaderRows = "header_rows",
        Id = "id",
        Label = "label",
        MapColumns = "map_columns",
        MapDecimal = "map_decimal",
        MapEncoding = "map_encoding",
        MapFormat = "map_format",
        MapHeaderRows = "map_header_rows",
        MapSeparator = "map_separator",
        MapSkip = "map_skip",
        Memory = "memory",
        Metric = "metric",
        Missing = "missing",
        MissingCode = "missing_code",
        Output = "output",
        Prepare = "prepare",
        Separator = "separator",
        SharedRows = "shared_rows",
        Skip = "skip",
        Transpose = "transpose",
        Vectors = "vectors",
    }
}

/// Whatever is not set is guessed, and the guess is reported.
#[derive(Clone, Debug)]
pub struct ReadOptions {
    /// Columns go by name, or by position from 1; `none` means that there is no such column.
    pub label: Option<String>,
    pub id: Option<String>,
    pub drop: Vec<String>,
    /// A file of labels, or a sample sheet of which `label` names a column.
    pub label_file: Option<String>,
    /// The column whose cells each hold a row's features, or `none`.
    pub vectors: Option<String>,
    /// `None` follows the file: text in delimited text and sheets, numbers where the type is declared.
    pub booleans: Option<Booleans>,
    pub transpose: bool,
    pub missing: Missing,
    /// Numbers or words that stand for a missing cell among the features.
    pub missing_codes: Vec<String>,
    /// Whether the file holds the distances between items, in any of the usual shapes.
    pub distances: bool,
    /// Whether columns of categories may become features, so that booleans are among them.
    pub categories: bool,
    /// Whether a sparse matrix stays in its file.
    pub streams: bool,
    /// The columns that are wanted beside the features.
    pub keep: Keep,
    /// The extension by which to read the file, whatever its own.
    pub format: Option<String>,
    /// A space stands for any run of spaces and tabs.
    pub separator: Option<u8>,
    pub decimal: Option<Decimal>,
    pub encoding: Option<String>,
    /// The lines above the header, or above the first row if there is none.
    pub skip: Option<usize>,
    pub header_rows: Option<usize>,
    /// The memory budget, of which a table's numbers may take half.
    pub memory: u64,
    /// The work that will follow, so that a refusal can name a budget for that too.
    pub foresight: Option<std::sync::Arc<dimloss::Foresight>>,
    /// The model to which the rows are new. It picks the columns, and has the means for missing cells.
    pub model: Option<std::sync::Arc<dimloss::Model>>,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            label: None,
            id: None,
            drop: Vec::new(),
            label_file: None,
            vectors: None,
            booleans: None,
            transpose: false,
            missing: Missing::Error,
            missing_codes: Vec::new(),
            distances: false,
            categories: false,
            streams: false,
            keep: Keep::Nothing,
            format: None,
            separator: None,
            decimal: None,
            encoding: None,
            skip: None,
            header_rows: None,
            memory: 2_000_000_000,
            foresight: None,
            model: None,
        }
    }
}

/// The columns of a file, and of its sample sheet, that are kept whether they are features or not.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Keep {
    #[default]
    Nothing,
    Named(Vec<String>),
    /// Those that are neither features nor ids, and the named ones.
    Others(Vec<String>),
}

impl Keep {
    /// The columns of these `names`, if there are any.
    pub fn only(names: &[String]) -> Self {
        if names.is_empty() { Self::Nothing } else { Self::Named(names.into()) }
    }

    pub(crate) fn wants(&self, name: &str) -> bool {
        matches!(self, Self::Others(_)) || self.insists_on(name)
    }

    pub(crate) fn names(&self) -> &[String] {
        match self {
            Self::Nothing => &[],
            Self::Named(names) | Self::Others(names) => names,
        }
    }

    /// Whether a column is wanted by its name, and not only as one of the others.
    pub(crate) fn insists_on(&self, name: &str) -> bool {
        self.names().iter().any(|wanted| wanted.to_lowercase() == name.to_lowercase())
    }
}

/// What to do about a missing cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Missing {
    Error,
    DropRows,
    DropColumns,
    Mean,
    Median,
    /// Leaves them missing, for a distance that passes over them.
    Keep,
    /// Counts them, and fills them in only so that the table can be looked at.
    Count,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decimal {
    Point,
    Comma,
}

/// How a column of `True` and `False` is read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Booleans {
    /// As 1 and 0. So are `yes` and `no`.
    Numbers,
    /// As categories.
    Text,
}

impl Setting {
    /// The hint that gives several names or values to this option.
    pub(crate) fn items(self, items: impl IntoIterator<Item = impl Into<String>>) -> Hint {
        self.with(Argument::List(items.into_iter().map(Into::into).collect()))
    }
}
