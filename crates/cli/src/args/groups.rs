//! The options that several commands share.

use super::parsers::{Expansion, choice, parsed};
use bytesize::ByteSize;
use clap::Args;
use dimloss::{MeasureSpec, Metric, Scale, StepSpec};
use dimloss_app::values::{
    self, BOOLEANS, DECIMALS, FIGURE_FORMATS, FILE_FORMATS, MAP_METRICS, METRICS, MISSING, SCALES,
};
use dimloss_app::{Failure, InputOptions, Result, RunOptions, ScoringOptions};
use dimloss_io::{Booleans, Decimal, Join, MapOptions, Missing, ReadOptions};
use dimloss_report::Format;
use std::num::NonZeroUsize;
use std::path::Path;

#[derive(Args)]
#[command(next_help_heading = "Scoring")]
pub(crate) struct ScoringArgs {
    /// Specs such as q_t:alpha=0.3, or all, or paper; see `dimloss list measures`
    #[arg(long, value_name = "SPEC,...", value_delimiter = ',', value_parser = parsed(values::measures))]
    pub measures: Option<Vec<Expansion<MeasureSpec>>>,
    #[command(flatten)]
    pub ranking: RankingArgs,
}

impl ScoringArgs {
    pub fn options(self) -> ScoringOptions {
        ScoringOptions { measures: self.measures.map(|groups| groups.concat()), ..self.ranking.options() }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Scoring")]
pub(crate) struct RankingArgs {
    /// The neighbourhood size [default: 7]
    #[arg(short, value_name = "N")]
    pub k: Option<NonZeroUsize>,
    /// Distance in the maps
    #[arg(long, default_value = "euclidean", ignore_case = true, value_parser = choice(MAP_METRICS))]
    pub map_metric: Metric,
    /// Score a seeded sample of this many rows [default: 5000 past 20000 rows; in compare and tune, up to 2000 past 5000]
    #[arg(long, value_name = "ROWS")]
    pub sample: Option<usize>,
    /// Score every row and pair, however many there are
    #[arg(long, conflicts_with = "sample")]
    pub exact: bool,
}

impl RankingArgs {
    pub fn options(self) -> ScoringOptions {
        let Self { k, map_metric, sample, exact } = self;
        ScoringOptions { measures: None, k, map_metric, sample, exact }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Reading maps")]
pub(crate) struct JoiningArgs {
    /// The columns of a map file that hold its coordinates [default: those named as axes, or all its numbers]
    #[arg(long, value_name = "COL,...", value_delimiter = ',')]
    pub map_columns: Vec<String>,
    /// Pair a map's rows with the data's by their order, even if both have ids
    #[arg(long)]
    pub by_order: bool,
    /// Join a map's rows by id, even if its ids only count them
    #[arg(long, conflicts_with = "by_order")]
    pub by_id: bool,
    /// Use only the rows that the data and every map have
    #[arg(long)]
    pub shared_rows: bool,
    /// As --format, for the maps
    #[arg(long, value_name = "FORMAT", hide_possible_values = true, ignore_case = true, value_parser = FILE_FORMATS)]
    pub map_format: Option<String>,
    /// As --separator, for the maps
    #[arg(long, value_name = "CHAR", value_parser = parsed(values::separator))]
    pub map_separator: Option<u8>,
    /// As --decimal, for the maps
    #[arg(long, value_name = "DECIMAL", ignore_case = true, value_parser = choice(DECIMALS))]
    pub map_decimal: Option<Decimal>,
    /// As --encoding, for the maps
    #[arg(long, value_name = "NAME")]
    pub map_encoding: Option<String>,
    /// As --skip, for the maps
    #[arg(long, value_name = "N")]
    pub map_skip: Option<usize>,
    /// As --header-rows, for the maps
    #[arg(long, value_name = "N")]
    pub map_header_rows: Option<usize>,
}

impl JoiningArgs {
    pub fn options(self) -> MapOptions {
        let join = match (self.by_order, self.by_id) {
            (true, _) => Join::Order,
            (_, true) => Join::Id,
            _ => Join::Auto,
        };
        let read = ReadOptions {
            format: self.map_format,
            separator: self.map_separator,
            decimal: self.map_decimal,
            encoding: self.map_encoding,
            skip: self.map_skip,
            header_rows: self.map_header_rows,
            ..ReadOptions::default()
        };
        MapOptions { columns: self.map_columns, join, shared_rows: self.shared_rows, read }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Reading the data")]
pub(crate) struct ReadArgs {
    /// The column of class labels: a name, a position from 1, or none
    #[arg(long, value_name = "COL")]
    pub label: Option<String>,
    /// The column of row ids: a name, a position from 1, or none
    #[arg(long, value_name = "COL")]
    pub id: Option<String>,
    /// Columns to leave out
    #[arg(long, value_name = "COL,...", value_delimiter = ',')]
    pub drop: Vec<String>,
    /// The column whose cells each hold a row's features, or none [default: guessed]
    #[arg(long, value_name = "COL")]
    pub vectors: Option<String>,
    /// How to read True and False [default: numbers where the file declares their type, else text]
    #[arg(long, ignore_case = true, value_parser = choice(BOOLEANS))]
    pub booleans: Option<Booleans>,
    /// The file's columns are the items, as in many expression tables
    #[arg(long)]
    pub transpose: bool,
    /// What to do about missing cells
    #[arg(long, default_value = "error", ignore_case = true, value_parser = choice(MISSING))]
    pub missing: Missing,
    /// Numbers or words that stand for a missing cell, such as -999
    #[arg(long, value_name = "VALUE,...", value_delimiter = ',', allow_hyphen_values = true)]
    pub missing_code: Vec<String>,
    /// Read the file as this format, whatever its extension
    #[arg(long, ignore_case = true, value_parser = FILE_FORMATS)]
    pub format: Option<String>,
    /// The separator: one character, tab, or space for runs of spaces [default: guessed]
    #[arg(long, value_name = "CHAR", value_parser = parsed(values::separator))]
    pub separator: Option<u8>,
    /// The decimal mark; the other may then group thousands [default: guessed]
    #[arg(long, ignore_case = true, value_parser = choice(DECIMALS))]
    pub decimal: Option<Decimal>,
    /// The text's encoding, such as utf-8 or windows-1252 [default: guessed]
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<String>,
    /// Lines to skip at the top [default: guessed]
    #[arg(long, value_name = "N")]
    pub skip: Option<usize>,
    /// Header rows, of which the first names the columns [default: guessed]
    #[arg(long, value_name = "N")]
    pub header_rows: Option<usize>,
}

impl ReadArgs {
    pub fn options(self) -> ReadOptions {
        ReadOptions {
            label: self.label,
            id: self.id,
            drop: self.drop,
            transpose: self.transpose,
            vectors: self.vectors,
            booleans: self.booleans,
            missing: self.missing,
            missing_codes: self.missing_code,
            format: self.format,
            separator: self.separator,
            decimal: self.decimal,
            encoding: self.encoding,
            skip: self.skip,
            header_rows: self.header_rows,
            ..ReadOptions::default()
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Reading the data")]
pub(crate) struct InputArgs {
    /// Steps such as counts, mixed or log1p,pca:dims=30, or auto; see `dimloss list steps`
    #[arg(long, value_name = "STEP,...", value_delimiter = ',', value_parser = parsed(values::steps))]
    pub prepare: Vec<Expansion<StepSpec>>,
    /// How to rescale the columns, after any steps
    #[arg(long, default_value = "none", ignore_case = true, value_parser = choice(SCALES))]
    pub scale: Scale,
    /// Distance in the data
    #[arg(long, default_value = "euclidean", ignore_case = true, value_parser = choice(METRICS))]
    pub metric: Metric,
    /// Labels in a file of their own: one for each row, id and label, or a sample sheet with --label
    #[arg(long, value_name = "FILE")]
    pub label_file: Option<String>,
    #[command(flatten)]
    pub read: ReadArgs,
}

impl InputArgs {
    pub fn options(self) -> InputOptions {
        let read = ReadOptions { label_file: self.label_file, ..self.read.options() };
        InputOptions { read, prepare: self.prepare.concat(), scale: self.scale, metric: self.metric }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Running")]
pub(crate) struct RunArgs {
    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Threads; results do not depend on them [default: all]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// The memory budget
    #[arg(long, value_name = "SIZE", default_value = "2GB")]
    pub memory: ByteSize,
    /// Print no progress, notes or warnings
    #[arg(short, long)]
    pub quiet: bool,
    /// Print one JSON object and nothing else
    #[arg(long)]
    pub json: bool,
}

impl RunArgs {
    pub fn options(&self) -> RunOptions {
        RunOptions { seed: self.seed, threads: self.threads, memory: self.memory.as_u64() }
    }

    /// Refuses `--json` on a command that makes a map, unless the map goes to the file `output`.
    pub fn check_json(&self, output: Option<&Path>) -> Result<()> {
        if self.json && output.is_none() {
            return Err(Failure::Usage("--json needs -o, since the map cannot share standard output".into()));
        }
        Ok(())
    }
}

#[derive(Args)]
pub(crate) struct FigureArgs {
    /// Formats of the figures; SVG is always written
    #[arg(long, value_name = "FORMAT,...", value_delimiter = ',', ignore_case = true, value_parser = choice(FIGURE_FORMATS))]
    pub figures: Vec<Format>,
}
