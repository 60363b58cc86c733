//! Places new rows on a fitted map.

use crate::failure::{Failure, Result};
use crate::front_end::{Context, FrontEnd};
use crate::loading::annotation_bytes;
use crate::options::{InputOptions, RunOptions};
use crate::outputs::{Content, check_outputs};
use crate::setting::Setting;
use dimloss::{Matrix, Metric, Model, Scale, StepSpec, Work, note};
use dimloss_io::{Batch, ReadOptions, Rows, Source, map_file, read_model, read_table};
use std::path::PathBuf;
use std::sync::Arc;

pub struct TransformRequest {
    pub model: ModelSource,
    /// The new rows, not yet prepared.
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
        let is_as_fitted = |steps: &[StepSpec]| steps.iter().map(StepSpec::as_str).eq(model.preparation());
        if ![Scale::None, model.scale()].contains(&self.input.scale)
            || ![Metric::Euclidean, model.metric()].contains(&self.input.metric)
            || !(self.input.prepare.is_empty() || self.input.is_auto() || is_as_fitted(&self.input.prepare))
        {
            return Err(Failure::Usage(note!(
                "new rows are prepared as the model's were; leave out {}, {} and {}",
                Setting::Prepare,
                Setting::Scale,
                Setting::Metric
            )));
        }
        let context = context.for_work(Work::Transform(model.clone()));
        let input = InputOptions { metric: model.metric(), ..self.input.clone() };
        let reading = ReadOptions {
            model: Some(model.clone()),
            categories: !model.categories().is_empty(),
            streams: model.reads_sparse() && input.can_stream(),
            ..input.reading(&context)
        };
        let mut table = read_table(source, &reading)?;
        let [notes, warnings] = [&table.notes, &table.warnings].map(|notes| context.spelling.all(notes));
        context.notes(&source.name(), &notes);
        context.warnings(&source.name(), &warnings);

        table.select_columns(&model.find_columns(&table.columns)?);
        let context = context.holding(annotation_bytes(&table.rows) + table.stream_bytes());
        let placed = model
            .transform_naming(table.take_raw(), &context.run, &|row| table.rows.describe(row))
            .map_err(|error| Failure::Run(note!("{source}: {error}")))?;
        context.warnings(&source.name(), &placed.warnings);
        let map = placed.coordinates;
        if let Some(path) = &self.output {
            Batch::of(path, map_file(path, &map, &table.rows)?).commit()?;
        }
        Ok(TransformOutput { map, rows: table.rows, notes: [notes, warnings, placed.warnings].concat() })
    }
}
