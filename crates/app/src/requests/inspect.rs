//! Finds how a table is read, what is wrong with it, and how many dimensions it has.

use crate::failure::Result;
use crate::front_end::{Context, FrontEnd};
use crate::loading::{Loaded, annotation_bytes};
use crate::options::{InputOptions, RunOptions};
use crate::outputs::check_outputs;
use dimloss::{DimensionScaling, Work, intrinsic_dimension, signal_dimension};
use dimloss_io::{Missing, Source, read_table};
use indexmap::IndexSet;
use serde::Serialize;
use std::collections::HashSet;

pub struct InspectRequest {
    pub data: Source,
    pub input: InputOptions,
    pub run: RunOptions,
    /// Whether the dimensions above noise are counted.
    pub counts_signal: bool,
}

/// The serialised fields are keys of the public JSON. The notes and warnings are part of the result, so the
/// front end is not told of them on the way.
#[derive(Serialize)]
pub struct InspectOutput {
    pub rows: usize,
    pub features: usize,
    /// The name of the column of classes.
    pub label: Option<String>,
    pub classes: Option<usize>,
    /// The name of the column of ids.
    pub id: Option<String>,
    pub missing_cells: usize,
    pub duplicate_rows: usize,
    pub constant_columns: Vec<String>,
    pub intrinsic_dimension: IntrinsicDimensions,
    /// The dimensions that stand above noise; `None` if the data cannot tell.
    pub signal_dimension: Option<usize>,
    /// The rows that lie far outside the rest, the farthest first: their ids, or else their numbers from 1.
    pub outliers: Vec<String>,
    /// The options that the table calls for, as the front end spells them.
    pub advice: Vec<String>,
    #[serde(skip)]
    pub notes: Vec<String>,
    #[serde(skip)]
    pub warnings: Vec<String>,
}

/// An estimate is `None` if the data cannot give it.
#[derive(Serialize)]
pub struct IntrinsicDimensions {
    /// `mle`, rounded.
    pub estimate: Option<usize>,
    /// By the likelihood of Levina & Bickel.
    pub mle: Option<f64>,
    /// The number of large principal axes.
    pub eigenvalue: Option<usize>,
    /// By the recipe of Gracia et al. (2014).
    pub paper: Option<usize>,
}

impl InspectRequest {
    pub fn execute(&self, front_end: &dyn FrontEnd) -> Result<InspectOutput> {
        check_outputs(front_end, &self.input.files([&self.data]), &[])?;
        let (context, source) = (Context::new(front_end, &self.run).for_work(Work::Inspect), &self.data);
        let mut reading = self.input.reading(&context);
        if reading.missing == Missing::Error {
            reading.missing = Missing::Count;
        }
        let table = read_table(source, &reading)?;
        let missing_cells = table.missing_cells;
        let Loaded { data, rows, notes, warnings, mut advice, .. } =
            Loaded::prepare(table, source, &source.name(), &self.input, &context)?;

        let context = context.holding(annotation_bytes(&rows) + data.preparation_bytes());
        advice.extend(data.advice());
        let has_gaps = missing_cells > 0 && reading.missing == Missing::Count;
        advice.extend(has_gaps.then(|| dimloss_io::Setting::Missing.word("median")));
        let plain = intrinsic_dimension(&data, DimensionScaling::None, &context.run)?;
        let paper = intrinsic_dimension(&data, DimensionScaling::Variance, &context.run);
        let intrinsic_dimension = IntrinsicDimensions {
            estimate: plain.estimate(),
            mle: plain.mle,
            eigenvalue: plain.eigenvalue,
            paper: paper.as_ref().ok().and_then(|paper| paper.combined()),
        };
        let paper_notes = paper.map_or_else(|error| vec![error.to_string()], |paper| paper.notes);
        let signal = if self.counts_signal { signal_dimension(&data, &context.run) } else { Ok(None) };
        let (signal_dimension, signal_notes) = match signal {
            Ok(signal) => signal.map_or((None, Vec::new()), |signal| (Some(signal.dimension), signal.notes)),
            Err(error) => (None, vec![error.to_string()]),
        };
        let notes: IndexSet<String> =
            [notes, plain.notes, paper_notes, signal_notes].into_iter().flatten().collect();
        let outliers = data.outliers();
        let names = if outliers.is_empty() { Vec::new() } else { rows.names()? };
        Ok(InspectOutput {
            rows: data.rows(),
            features: data.features(),
            classes: rows.label.as_ref().map(|label| {
                label.cells.iter().filter(|class| !class.is_empty()).collect::<HashSet<_>>().len()
            }),
            label: rows.label.map(|label| label.name),
            id: rows.id.map(|id| id.name),
            missing_cells,
            duplicate_rows: data.duplicate_rows(),
            constant_columns: data.constant_columns().to_vec(),
            intrinsic_dimension,
            signal_dimension,
            outliers: outliers.into_iter().map(|row| names[row].clone()).collect(),
            advice: advice.iter().map(context.spelling.0).collect(),
            notes: Vec::from_iter(notes),
            warnings,
        })
    }
}
