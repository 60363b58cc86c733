//! The command line, as it is typed.

mod groups;
mod parsers;

use clap::{Args, Parser, Subcommand};
use dimloss::shrink::{Similarity, Store};
use dimloss::study::{Effort, Threshold};
use dimloss::{MeasureSpec, MethodSpec};
use dimloss_app::{EmbedRequest, PlotRequest, RefineRequest, values};
use groups::{FigureArgs, InputArgs, JoiningArgs, RankingArgs, ReadArgs, RunArgs, ScoringArgs};
use parsers::{Expansion, choice, named_file, parsed};
use std::num::NonZeroUsize;
use std::path::PathBuf;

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
    /// Say which of a map's islands, gaps, sizes, distances and strays are in the data
    #[command(
        after_help = "Example: dimloss audit data.csv umap.csv --report audit.html",
        mut_arg("pointwise", |arg| arg.help("Write each row's island, group, dubiousness and scores to this CSV file")),
        mut_arg("sample", |arg| arg.help("Audit and score a seeded sample of this many rows [default: 20000 to audit]")),
        mut_arg("exact", |arg| arg.help("Audit and score every row, however many there are"))
    )]
    Audit(Score),
    /// Draw one map as a figure for a paper
    #[command(
        after_help = "Example: dimloss plot data.csv pca.csv --scale standard --arrows 5 -o figure.pdf"
    )]
    Plot(Plot),
    /// Find the fewest bytes a row that keep the search results of embeddings
    #[command(after_help = "Example: dimloss shrink vectors.npy --queries queries.npy --for faiss")]
    Shrink(Shrink),
    /// Make one map
    #[command(after_help = "Example: dimloss embed data.csv -m isomap:n_neighbors=8 -d 3 -o map.csv")]
    Embed(Embed),
    /// Place new rows on a map that `embed --save` kept
    #[command(after_help = "Example: dimloss transform map.model new.csv -o placed.csv")]
    Transform(Transform),
    /// Improve anyone's map by optimising the measure itself
    #[command(after_help = "Example: dimloss refine data.csv umap.csv -o better.csv")]
    Refine(Refine),
    /// Find a method's best parameters
    #[command(after_help = "Example: dimloss tune data.csv -m tsne --trials 30 --by q_nx")]
    Tune(Tune),
    /// Show how a file is read, what is wrong with it, and its intrinsic dimension
    #[command(after_help = "Example: dimloss inspect data.xlsx:Sheet2")]
    Inspect(Inspect),
    /// Write a table as it would be analysed
    #[command(after_help = "Example: dimloss prepare cells.h5ad --prepare counts -o components.csv")]
    Prepare(Prepare),
    /// List the methods, the measures or the preparation steps, with their parameters and limits
    #[command(after_help = "Example: dimloss list methods")]
    List(List),
    /// Print the completion script for a shell
    #[command(
        after_help = "Example: dimloss completions bash > ~/.local/share/bash-completion/completions/dimloss"
    )]
    Completions { shell: clap_complete::Shell },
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
    #[arg(long, value_name = "SPEC,...", value_delimiter = ',', value_parser = parsed(values::methods))]
    pub methods: Option<Vec<Expansion<MethodSpec>>>,
    /// Just these dimensions, such as 2,3,5..10 [default: those that the verdict needs]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = parsed(values::dims))]
    pub dims: Option<Vec<Expansion<usize>>>,
    /// How much is tried beyond what --methods and --dims name
    #[arg(long, default_value = "normal", ignore_case = true, value_parser = choice(values::EFFORTS))]
    pub effort: Effort,
    /// A map made elsewhere; a name may recur, once for each dimension
    #[arg(long, value_name = "NAME=FILE", value_parser = named_file)]
    pub map: Vec<(String, String)>,
    /// The measure that decides the verdict
    #[arg(long, value_name = "MEASURE", default_value = "q_nx", value_parser = parsed(values::measure))]
    pub by: MeasureSpec,
    /// Test this method against each of the others, over the data sets
    #[arg(long, value_name = "METHOD")]
    pub focus: Option<String>,
    /// The loss that the smallest map may have
    #[arg(long, value_name = "LOSS", default_value_t = 0.1)]
    pub max_loss: f64,
    /// Runs of each method that has randomness
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub repeats: usize,
    /// Fit on the other rows, and score how this share of them is then placed
    #[arg(long, value_name = "SHARE")]
    pub holdout: Option<f64>,
    /// First give every method this many trials to find its best parameters
    #[arg(long, value_name = "TRIALS")]
    pub tune: Option<usize>,
    /// The methods, parameters, measures and dimensions of Gracia et al. (2014)
    #[arg(long)]
    pub paper: bool,
    /// The least stability of a curve that the paper's analysis keeps: median, none or a number
    #[arg(long, default_value = "median", value_parser = parsed(values::threshold), allow_negative_numbers = true)]
    pub threshold: Threshold,
    /// The number of clusters of methods
    #[arg(long, value_name = "N", default_value_t = 4)]
    pub clusters: usize,
    /// The step from M to B dimensions whose cost is reported
    #[arg(long, value_name = "M,B", default_value = "3,2", value_parser = parsed(values::trend))]
    pub trend: [usize; 2],
    /// The folder for the results; running again reuses its cells
    #[arg(short, long, value_name = "DIR", default_value = "dimloss-out")]
    pub output: PathBuf,
    #[command(flatten)]
    pub figures: FigureArgs,
    /// Columns of the data or its sample sheet that the report can colour by; the page then holds their values
    #[arg(long, value_name = "COL,...", value_delimiter = ',')]
    pub color: Vec<String>,
    #[command(flatten)]
    pub scoring: ScoringArgs,
    #[command(flatten)]
    pub joining: JoiningArgs,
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
    #[arg(long, value_name = "FILE", value_parser = parsed(values::page))]
    pub report: Option<PathBuf>,
    #[command(flatten)]
    pub figures: FigureArgs,
    /// Columns of the data or its sample sheet that the report can colour by; the page then holds their values
    #[arg(long, value_name = "COL,...", value_delimiter = ',')]
    pub color: Vec<String>,
    #[command(flatten)]
    pub scoring: ScoringArgs,
    #[command(flatten)]
    pub joining: JoiningArgs,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub(crate) struct Plot {
    /// A file, FILE:PART, - for standard input, or example:wdbc
    pub data: String,
    /// A map of that data, in any format
    pub map: String,
    /// A .pdf, .svg or .png file
    #[arg(short, long, value_name = "FIGURE")]
    pub output: PathBuf,
    /// The column of the data or of the sample sheet that colours the points, or none [default: the label]
    #[arg(long, value_name = "COL")]
    pub color: Option<String>,
    /// Write each row's id beside its point, where there is room
    #[arg(long)]
    pub names: bool,
    /// Draw arrows for this many of the strongest columns, if the map is linear
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub arrows: usize,
    /// The map's axes that run across and up
    #[arg(long, value_name = "X,Y", default_value = "1,2", value_parser = parsed(values::axes))]
    pub axes: [NonZeroUsize; 2],
    /// What an axis is called before its number, such as PC or UMAP
    #[arg(long, value_name = "NAME", default_value = PlotRequest::DEFAULT_AXIS_NAME)]
    pub axis_name: String,
    /// The figure's width, in millimetres
    #[arg(long, value_name = "MM", default_value_t = PlotRequest::DEFAULT_WIDTH_MM)]
    pub width: f64,
    #[command(flatten)]
    pub joining: JoiningArgs,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub(crate) struct Shrink {
    /// A file or FILE:PART with one vector in each row; .npy and .npz may be larger than memory
    #[arg(id = "data", value_name = "VECTORS")]
    pub vectors: String,
    /// Real queries, from the same model [default: held-out rows]
    #[arg(long, value_name = "FILE")]
    pub queries: Option<String>,
    /// How many nearest rows a query asks for [default: 10]
    #[arg(short, value_name = "N")]
    pub k: Option<NonZeroUsize>,
    /// The share of the true nearest that the smallest codec may miss [default: 0.1]
    #[arg(long, value_name = "LOSS")]
    pub max_loss: Option<f64>,
    /// What the search ranks by: cosine, dot (the inner product) or euclidean
    #[arg(long, default_value = "cosine", value_parser = parsed(values::similarity))]
    pub metric: Similarity,
    /// Try only what this store has, and print what to paste into it
    #[arg(long = "for", value_name = "STORE", ignore_case = true, value_parser = choice(values::STORES))]
    pub store: Option<Store>,
    /// The folder for the codec and the report
    #[arg(short, long, value_name = "DIR", default_value = "dimloss-codec")]
    pub output: PathBuf,
    #[command(flatten)]
    pub figures: FigureArgs,
    #[command(flatten)]
    pub read: ReadArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub(crate) struct Embed {
    /// A file, FILE:PART, - for standard input, or example:wdbc
    pub data: String,
    /// A spec such as tsne:perplexity=15; see `dimloss list methods`
    #[arg(short, long, value_name = "SPEC", value_parser = parsed(values::method))]
    pub method: MethodSpec,
    /// The number of dimensions
    #[arg(short, long, value_name = "N", default_value_t = EmbedRequest::DEFAULT_DIMS)]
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
pub(crate) struct Refine {
    /// A file, FILE:PART, - for standard input, or example:wdbc
    pub data: String,
    /// A map of that data, in any format and dimension
    pub map: String,
    /// The measure: auc_r_nx, q_nx, trustworthiness, continuity or q_t
    #[arg(long, value_name = "MEASURE", default_value = RefineRequest::DEFAULT_BY, value_parser = parsed(values::measure))]
    pub by: MeasureSpec,
    /// A .csv or .npy file [default: CSV on standard output]
    #[arg(short, long, value_name = "MAP")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub ranking: RankingArgs,
    #[command(flatten)]
    pub joining: JoiningArgs,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub(crate) struct Tune {
    /// A file, FILE:PART, - for standard input, or example:wdbc
    pub data: String,
    /// A spec such as umap:min_dist=0.5; the parameters that it sets are held still
    #[arg(short, long, value_name = "SPEC", value_parser = parsed(values::method))]
    pub method: MethodSpec,
    /// The number of dimensions
    #[arg(short, long, value_name = "N", default_value_t = EmbedRequest::DEFAULT_DIMS)]
    pub dims: NonZeroUsize,
    /// How many settings to try; the first is the spec itself
    #[arg(long, value_name = "N", default_value_t = 20)]
    pub trials: usize,
    /// The measure that decides
    #[arg(long, value_name = "MEASURE", default_value = "auc_r_nx", value_parser = parsed(values::measure))]
    pub by: MeasureSpec,
    #[command(flatten)]
    pub scoring: ScoringArgs,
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
pub(crate) struct Prepare {
    /// A file, FILE:PART, - for standard input, or example:wdbc
    pub data: String,
    /// A .csv or .npy file [default: CSV on standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub(crate) struct List {
    #[arg(value_parser = ["methods", "measures", "steps"])]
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
