//! Typed requests in, results out. Internal to dimloss: nothing here is stable.
//!
//! The command and Python each build a request, such as a [`CompareRequest`], and run it with their own
//! [`FrontEnd`]. A request reads its tables, calls the library, and writes the files that it names. It
//! prints nothing: notes go to the front end as they arise, and the result is returned.
//!
//! Layers, low to high: setting, failure, options, text, front_end, outputs, loading, axes, reporting, comparison, requests.

mod axes;
mod comparison;
mod failure;
mod front_end;
mod loading;
mod options;
mod outputs;
mod reporting;
mod requests;
mod setting;
pub mod text;

pub use axes::NamedAxes;
pub use comparison::Comparison;
pub use failure::{BUG, Failure, Result, silence_panics};
pub use front_end::{EmbedCall, FrontEnd, Severity};
pub use options::{InputOptions, OptionValue, RunOptions, ScoringOptions, values};
pub use requests::audit::{AuditOutput, AuditRequest, AuditedMap};
pub use requests::compare::{CompareOutput, CompareRequest, NamedMap};
pub use requests::embed::{EmbedOutput, EmbedRequest};
pub use requests::inspect::{InspectOutput, InspectRequest, IntrinsicDimensions};
pub use requests::plot::{PlotOutput, PlotRequest, PointColours, save_figure};
pub use requests::prepare::{PrepareOutput, PrepareRequest};
pub use requests::refine::{RefineOutput, RefineRequest};
pub use requests::report::ReportRequest;
pub use requests::score::{Kept, ScoreOutput, ScoreRequest};
pub use requests::shrink::{ShrinkOutput, ShrinkRequest, VectorInput};
pub use requests::transform::{ModelSource, TransformOutput, TransformRequest};
pub use requests::tune::{TuneOutput, TuneRequest};
pub use setting::setting_names;
