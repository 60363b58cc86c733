//! Which dimensionality reduction loses the least of a table, how few dimensions are enough, and
//! where a map lies.
//!
//! ```
//! use dimloss::{Dataset, Matrix, Run, Scoring, Study, embed};
//!
//! // A helix in three dimensions.
//! let helix = Matrix::from_fn(80, 3, |row, column| {
//!     let turn = row as f64 / 8.0;
//!     [turn.cos(), turn.sin(), turn / 3.0][column]
//! });
//! let (data, run) = (Dataset::new(helix)?, Run::new().seed(0));
//!
//! let map = embed(&data, &"isomap:n_neighbors=4".parse()?, 2, &run)?;
//! let scores = Scoring::new().k(5).run(&data, &[("isomap", &map.coordinates)], &run)?;
//! assert!(scores.maps[0].scores["trustworthiness"].value > Some(0.99));
//!
//! let results = Study::new().methods(vec!["pca".parse()?, "isomap".parse()?]).run(&[data], &run)?;
//! assert_eq!(results.datasets[0].verdict.best.as_deref(), Some("isomap"));
//! # Ok::<(), dimloss::Error>(())
//! ```

#![warn(missing_docs)]

// Layers, low to high: note, error, spec, exec, numeric, space, prepare, data, layout, transform, measures,
// scoring, refine, methods, fit, audit, tuning, study, shrink, foresight, worker.

mod audit;
mod data;
mod error;
mod exec;
mod fit;
mod foresight;
mod layout;
mod measures;
mod methods;
#[doc(hidden)]
pub mod note;
mod numeric;
mod prepare;
mod refine;
mod scoring;
pub mod shrink;
mod space;
mod spec;
pub mod study;
#[cfg(test)]
mod testing;
mod transform;
mod tuning;
mod worker;

pub use audit::finding::{Finding, FindingKind};
pub use audit::options::Auditing;
pub use audit::results::{Audit, Feature, GroupMarkers, Island, MapAudit, Marker, RowAudit};
#[doc(hidden)]
pub use data::axes::feature_slopes;
pub use data::axes::{LinearAxis, linear_axes};
pub use data::builder::DatasetBuilder;
pub use data::dataset::Dataset;
pub use data::intrinsic::{Dimension, DimensionScaling, intrinsic_dimension};
pub use data::metric::Metric;
pub use data::scaling::Scale;
pub use data::signal::{Signal, signal_dimension};
pub use error::Error;
#[doc(hidden)]
pub use error::Fault;
pub use exec::run::{Progress, Run};
pub use fit::embedding::{Embedding, embed};
pub use fit::model::{Model, Placement};
#[doc(hidden)]
pub use foresight::{Foresight, Work};
#[doc(hidden)]
pub use measures::facts::{Ceiling, Direction, Facts, Purpose};
pub use measures::{MeasureInfo, MeasureSpec, measures};
pub use methods::{MethodInfo, MethodSpec, methods};
pub use numeric::matrix::Matrix;
pub use prepare::registry::{StepInfo, steps};
pub use prepare::sparse::{SparseEntry, SparseSource};
pub use prepare::spec::StepSpec;
pub use prepare::table::{Cells, Column, RawTable};
pub use refine::{Refined, refine};
#[doc(hidden)]
pub use scoring::diagnosis;
pub use scoring::options::{Sampling, Scoring};
pub use scoring::scores::{MapScores, RowScores, Score, Scores};
#[doc(hidden)]
pub use scoring::{scores::MeanScore, topics::Topics};
pub use spec::params::Parameter;
pub use spec::value::Value;
pub use study::Study;
pub use tuning::{Trial, Tuned, Tuning};

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What the Python package needs beyond the stable API.
#[doc(hidden)]
pub mod hosting {
    pub use crate::exec::executor::{Executor, Order};
    pub use crate::exec::run::CustomMeasures;
    pub use crate::exec::stop::Stop;
    pub use crate::study::custom::{Answer, CustomMethod, Request};
    pub use crate::worker::Worker;
}

/// The version of the layout of stored and printed results.
pub const FORMAT: u32 = 1;
