//! The command line, as it is typed.

use bytesize::ByteSize;
use clap::{Args, Parser, Subcommand};
use dimloss::study::Threshold;
use dimloss::{MeasureSpec, MethodSpec, Metric, Sampling, Scale, Scoring};
use dimloss_io::{Decimal, Missing};
use dimloss_report::Format;
use std::num::NonZeroUsize;
use std::path::PathBuf;

/// The widest range of dimensions that `--dims` may spell out.
const MAX_DIMS: usize = 100_000;

/// Which dimensionality reduction loses the least, how few dimensions are enough, and where a map lies.
#[derive(Parser)]
#[command(
    name = "dimloss",
    version,
    after_help = "Start with: dimloss compare example:wdbc --scale standard"
)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Compare methods and dimensions on a table, and give a verdict
    #[command(after_help = "Example: dimloss compare data.csv --scale standard")]
    Compare(Compare),
    /// Score maps made by any tool
    #[command(after_help = "Example: dimloss score data.csv umap.csv tsne.npy --pointwise rows.csv")]
    Score(Score),
    /// Make one map
    #[command(after_help = "Example: dimloss embed data.csv -m isomap:n_neighbors=8 -d 3 -o map.csv")]
    Embed(Embed),
    /// Place new rows on a map that `embed --save` kept
    #[command(after_help = "Example: dimloss transform map.model new.csv -o placed.csv")]
    Transform(Transform),
    /// Show how a file is read, what is wrong with it, and its intrinsic dimension
    #[command(after_help = "Example: dimloss inspect data.xlsx:Sheet2")]
    Inspect(Inspect),
    /// List the methods or the measures, with their parameters and limits
    List(List),
    /// Rebuild the report and the figures from stored results
    #[command(after_help = "Example: dimloss report dimloss-out --figures pdf")]
    Report(Report),
}

#[derive(Args)]
pub(crate) struct Compare {
    /// A file, FILE:PART, - for standard input, or example:wdbc. Several make a study
    #[arg(required = true)]
    pub data: Vec<String>,
    /// Specs such as isomap:n_neighbors=12, or all, or paper [default: those that suit the size]
    #[arg(long, value_name = "SPEC,...", value_delimiter = ',', value_parser = methods)]
    pub methods: Option<Vec<Group<MethodSpec>>>,
    /// Just these dimensions, such as 2,3,5..10 [default: a ladder, narrowed as needed]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = dims)]
    pub dims: Option<Vec<std::ops::RangeInclusive<usize>>>,
    /// A map made elsewhere; a name may recur, once for each dimension
    #[arg(long, value_name = "NAME=FILE", value_parser = named_file)]
    pub map: Vec<(String, String)>,
    /// The measure that decides the verdict
    #[arg(long, value_name = "MEASURE", default_value = "q_nx")]
    pub by: MeasureSpec,
    /// The loss that the smallest map may have
    #[arg(long, value_name = "LOSS", default_value_t = 0.1)]
    pub max_loss: f64,
    /// Runs of each method that has randomness
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub repeats: usize,
    /// Fit on the other rows, and score how this share of them is then placed
    #[arg(long, value_name = "SHARE")]
    pub holdout: Option<f64>,
    /// The methods, parameters, measures and dimensions of Gracia et al. (2014)
    #[arg(long)]
    pub paper: bool,
    /// The least stability of a curve that the paper's analysis keeps: median, none or a number
    #[arg(long, default_value = "median", value_parser = threshold, allow_negative_numbers = true)]
    pub threshold: Threshold,
    /// The number of clusters of methods
    #[arg(long, value_name = "N", default_value_t = 4)]
    pub clusters: usize,
    /// The step from M to B dimensions whose cost is reported
    #[arg(long, value_name = "M,B", default_value = "3,2", value_parser = step)]
    pub trend: (usize, usize),
    /// The folder for the results; running again reuses its cells
    #[arg(short, long, value_name = "DIR", default_value = "dimloss-out")]
    pub output: PathBuf,
    #[command(flatten)]
    pub figures: FigureArgs,
    #[command(flatten)]
    pub scoring: ScoringArgs,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub(crate) struct Score {
    /// A file, FILE:PART, - for standard input, or example:wdbc
    pub data: String,
    /// Maps of that data, in any format and dimension
    #[arg(required = true)]
    pub maps: Vec<String>,
    /// Write each row's own scores, and its false and missing neighbours, to this CSV file
    #[arg(long, value_name = "FILE")]
    pub pointwise: Option<PathBuf>,
    /// Write a report to NAME.html, and its figures to NAME-figures/
    #[arg(long, value_name = "FILE", value_parser = page)]
    pub report: Option<PathBuf>,
    #[command(flatten)]
    pub figures: FigureArgs,
    #[command(flatten)]
    pub scoring: ScoringArgs,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub(crate) struct Embed {
    /// A file, FILE:PART, - for standard input, or example:wdbc
    pub data: String,
    /// A spec such as tsne:perplexity=15; see `dimloss list methods`
    #[arg(short, long, value_name = "SPEC")]
    pub method: MethodSpec,
    /// The number of dimensions
    #[arg(short, long, value_name = "N", default_value = "2")]
    pub dims: NonZeroUsize,
    /// A .csv or .npy file [default: CSV on standard output]
    #[arg(short, long, value_name = "MAP")]
    pub output: Option<PathBuf>,
    /// Keep the fitted model in this file, for `dimloss transform`
    #[arg(long, value_name = "MODEL")]
    pub save: Option<PathBuf>,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub(crate) struct Transform {
    /// A file that `dimloss embed --save` wrote
    pub model: PathBuf,
    /// New rows with the model's columns, unscaled; under precomputed, distances to its training rows
    pub data: String,
    /// A .csv or .npy file [default: CSV on standard output]
    #[arg(short, long, value_name = "MAP")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub(crate) struct Inspect {
    /// A file, FILE:PART, - for standard input, or example:wdbc
    pub data: String,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub(crate) struct List {
    #[arg(value_parser = ["methods", "measures"])]
    pub registry: String,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    /// Print the reference page, in Markdown
    #[arg(long, conflicts_with = "json")]
    pub markdown: bool,
}

#[derive(Args)]
pub(crate) struct Report {
    /// A folder that `dimloss compare` wrote
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    #[command(flatten)]
    pub figures: FigureArgs,
}

#[derive(Args)]
pub(crate) struct FigureArgs {
    /// Formats of the figures; SVG is always written
    #[arg(long, value_name = "FORMAT,...", value_delimiter = ',', ignore_case = true, value_parser = choice(FORMATS))]
    pub figures: Vec<Format>,
}

#[derive(Args)]
#[command(next_help_heading = "Scoring")]
pub(crate) struct ScoringArgs {
    /// Specs such as q_t:alpha=0.3, or all, or paper; see `dimloss list measures`
    #[arg(long, value_name = "SPEC,...", value_delimiter = ',', value_parser = measures)]
    pub measures: Option<Vec<Group<MeasureSpec>>>,
    /// The neighbourhood size [default: 7]
    #[arg(short, value_name = "N")]
    pub k: Option<NonZeroUsize>,
    /// Distance in the maps
    #[arg(long, default_value = "euclidean", ignore_case = true, value_parser = choice(&METRICS[..2]))]
    pub map_metric: Metric,
    /// Score a seeded sample of this many rows [default: 5000 past 20000 rows; in compare, 2000 past 5000]
    #[arg(long, value_name = "ROWS")]
    pub sample: Option<usize>,
    /// Score every row and pair, however many there are
    #[arg(long, conflicts_with = "sample")]
    pub exact: bool,
    /// The columns of a map file that hold its coordinates [default: all its numbers]
    #[arg(long, value_name = "COL,...", value_delimiter = ',')]
    pub map_columns: Vec<String>,
    /// Pair a map's rows with the data's by their order, even if both have ids
    #[arg(long)]
    pub by_order: bool,
    /// Join a map's rows by id, even if its ids only count them
    #[arg(long, conflicts_with = "by_order")]
    pub by_id: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Reading the data")]
pub(crate) struct InputArgs {
    /// The column of class labels: a name, a position from 1, or none
    #[arg(long, value_name = "COL")]
    pub label: Option<String>,
    /// The column of row ids: a name, a position from 1, or none
    #[arg(long, value_name = "COL")]
    pub id: Option<String>,
    /// Columns to leave out
    #[arg(long, value_name = "COL,...", value_delimiter = ',')]
    pub drop: Vec<String>,
    /// Labels in a file of their own: one for each row, or id and label
    #[arg(long, value_name = "FILE", conflicts_with = "label")]
    pub label_file: Option<String>,
    /// The file's columns are the items, as in many expression tables
    #[arg(long)]
    pub transpose: bool,
    /// What to do about missing cells
    #[arg(long, default_value = "error", ignore_case = true, value_parser = choice(MISSING))]
    pub missing: Missing,
    /// How to rescale the columns
    #[arg(long, default_value = "none", ignore_case = true, value_parser = choice(SCALES))]
    pub scale: Scale,
    /// Distance in the data
    #[arg(long, default_value = "euclidean", ignore_case = true, value_parser = choice(METRICS))]
    pub metric: Metric,
    /// Read the file as this format, whatever its extension
    #[arg(long, ignore_case = true, value_parser = ["csv", "xlsx", "xls", "ods", "npy", "npz", "parquet", "h5ad", "mtx", "arff", "gct"])]
    pub format: Option<String>,
    /// The separator: one character, tab, or space for runs of spaces [default: guessed]
    #[arg(long, value_name = "CHAR", value_parser = separator)]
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

pub(crate) type Choices<T> = &'static [(&'static str, T)];
pub(crate) const METRICS: Choices<Metric> = &[
    ("euclidean", Metric::Euclidean),
    ("cosine", Metric::Cosine),
    ("correlation", Metric::Correlation),
    ("manhattan", Metric::Manhattan),
    ("precomputed", Metric::Precomputed),
];
pub(crate) const SCALES: Choices<Scale> =
    &[("none", Scale::None), ("standard", Scale::Standard), ("minmax", Scale::MinMax)];
pub(crate) const MISSING: Choices<Missing> = &[
    ("error", Missing::Error),
    ("drop-rows", Missing::DropRows),
    ("drop-columns", Missing::DropColumns),
    ("mean", Missing::Mean),
];
pub(crate) const DECIMALS: Choices<Decimal> = &[("point", Decimal::Point), ("comma", Decimal::Comma)];
const FORMATS: Choices<Format> = &[("svg", Format::Svg), ("png", Format::Png), ("pdf", Format::Pdf)];

fn choice<T: Copy + Send + Sync>(choices: Choices<T>) -> impl clap::builder::TypedValueParser<Value = T> {
    use clap::builder::{PossibleValuesParser, TypedValueParser};
    let chosen = |name: String| {
        choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(&name)).unwrap_or(&choices[0]).1
    };
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0)).map(chosen)
}

/// One spec, or those that a group's name stands for.
#[derive(Clone)]
pub(crate) struct Group<T>(Vec<T>);

pub(crate) fn flattened<T: Clone>(groups: &[Group<T>]) -> Vec<T> {
    groups.iter().flat_map(|group| group.0.clone()).collect()
}

fn methods(text: &str) -> dimloss::Result<Group<MethodSpec>> {
    Ok(Group(match text.trim().to_lowercase().as_str() {
        "all" => MethodSpec::all(),
        "paper" => MethodSpec::paper(),
        "none" => Vec::new(),
        _ => vec![text.parse()?],
    }))
}

fn measures(text: &str) -> dimloss::Result<Group<MeasureSpec>> {
    Ok(Group(match text.trim().to_lowercase().as_str() {
        "all" => MeasureSpec::all(),
        "paper" => MeasureSpec::paper(),
        _ => vec![text.parse()?],
    }))
}

fn dims(text: &str) -> Result<std::ops::RangeInclusive<usize>, String> {
    let (low, high) = text.split_once("..").or(text.split_once('-')).unwrap_or((text, text));
    match (low.trim().parse(), high.trim().parse()) {
        (Ok(low), Ok(high)) if 1 <= low && low <= high && high <= MAX_DIMS => Ok(low..=high),
        _ => Err(format!("list dimensions from 1 to {MAX_DIMS}, such as 2,3,5..10")),
    }
}

fn named_file(text: &str) -> Result<(String, String), &'static str> {
    let (name, file) = text
        .split_once('=')
        .filter(|(name, file)| !name.is_empty() && !file.is_empty())
        .ok_or("write it as NAME=FILE, such as umap=umap.csv")?;
    Ok((name.into(), file.into()))
}

/// The ending keeps a slip, such as leaving out the name, from overwriting a map.
fn page(text: &str) -> Result<PathBuf, &'static str> {
    let is_page = [".html", ".htm"].iter().any(|ending| text.to_lowercase().ends_with(ending));
    is_page.then(|| text.into()).ok_or("it must end in .html")
}

fn threshold(text: &str) -> Result<Threshold, &'static str> {
    match text.to_lowercase().as_str() {
        "median" => Ok(Threshold::Median),
        "none" => Ok(Threshold::None),
        number => number
            .parse()
            .map(Threshold::Fixed)
            .map_err(|_| "it must be median, none, or a number from -1 to 1"),
    }
}

fn step(text: &str) -> Result<(usize, usize), &'static str> {
    text.split_once(',')
        .and_then(|(from, to)| from.trim().parse().ok().zip(to.trim().parse().ok()))
        .ok_or("write two dimensions, such as 3,2")
}

fn separator(text: &str) -> Result<u8, &'static str> {
    match text.to_lowercase().as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        b"comma" => Ok(b','),
        b"semicolon" => Ok(b';'),
        [_] => Ok(text.as_bytes()[0]),
        _ => Err("it must be one ASCII character, tab or space"),
    }
}

impl ScoringArgs {
    pub fn scoring(&self) -> Scoring {
        let sampling =
            if self.exact { Sampling::Exact } else { self.sample.map_or(Sampling::Auto, Sampling::Rows) };
        let mut scoring = Scoring::new().map_metric(self.map_metric).sampling(sampling);
        if let Some(k) = self.k {
            scoring = scoring.k(k.into());
        }
        self.measures.as_deref().map_or(scoring.clone(), |groups| scoring.measures(flattened(groups)))
    }
}
