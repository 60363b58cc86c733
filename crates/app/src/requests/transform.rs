//! Places new rows on a fitted map.

use crate::failure::{Failure, Result};
use crate::front_end::{Context, FrontEnd};
use crate::loading::annotation_bytes;
use crate::options::{InputOptions, RunOptions};
use crate::outputs::{Content, check_outputs};
use crate::setting::Setting;
use dimloss::{Matrix, Metric, Model, Scale, Work, note};
use dimloss_io::{Batch, ReadOptions, Rows, Source, map_file, read_model, read_table};
use std::path::PathBuf;
use std::sync::Arc;

pub struct TransformRequest {
    pub model: ModelSource,
    /// The new rows, not yet scaled.
    pub data: Source,
    /// A file for the map.
    pub output: Option<PathBuf>,
    pub input: InputOptions,
    pub run: RunOptions,
}

pub enum ModelSource {
    File(PathBuf),
    Fitted(Arc<Model>),
}

pub struct TransformOutput {
    pub map: Matrix,
    pub rows: Rows,
    /// How the rows were read.
    pub notes: Vec<String>,
}

impl TransformRequest {
    pub fn execute(&self, front_end: &dyn FrontEnd) -> Result<TransformOutput> {
        let (context, source) = (Context::new(front_end, &self.run), &self.data);
        let mut inputs = self.input.files([source]);
        if let ModelSource::File(model) = &self.model {
            inputs.push(model.clone());
        }
        check_outputs(front_end, &inputs, &[(Content::Map, &self.output)])?;
        let model = match &self.model {
            ModelSource::File(path) => Arc::new(read_model(path, context.memory)?),
            ModelSource::Fitted(model) => model.clone(),
        };
        if ![Scale::None, model.scale()].contains(&self.input.scale)
            || ![Metric::Euclidean, model.metric()].contains(&self.input.metric)
        {
            return Err(Failure::Usage(note!(
                "new rows are prepared as the model's were; leave out {} and {}",
                Setting::Scale,
                Setting::Metric
            )));
        }
        let context = context.for_work(Work::Transform(model.clone()));
        let table = read_table(
            source,
            &ReadOptions {
                model: Some(model.clone()),
                distances: model.metric() == Metric::Precomputed,
                ..self.input.reading(&context)
            },
        )?;
        let [notes, warnings] = [&table.notes, &table.warnings].map(|notes| context.spelling.all(notes));
        context.notes(&source.name(), &notes);
        context.warnings(&source.name(), &warnings);

        let (values, columns) = (table.values, model.find_columns(&table.columns)?);
        let context = context.holding(annotation_bytes(&table.rows));
        let values = if columns.is_sorted() { values } else { with_columns(values, &columns) };
        let map = model
            .transform(values, &context.run)
            .map_err(|error| Failure::Run(note!("{source}: {error}")))?;
        if let Some(path) = &self.output {
            Batch::of(path, map_file(path, &map, &table.rows)?).commit()?;
        }
        Ok(TransformOutput { map, rows: table.rows, notes: [notes, warnings].concat() })
    }
}

/// The `columns` of a table, in that order. The table is given up, so that it is not held while rows are placed.
fn with_columns(values: Matrix, columns: &[usize]) -> Matrix {
    Matrix::from_fn(values.rows(), columns.len(), |row, at| values[(row, columns[at])])
}
