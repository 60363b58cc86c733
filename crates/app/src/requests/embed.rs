//! Makes one map, and the model that places new rows on it.

use crate::axes::NamedAxes;
use crate::failure::{Failure, Result};
use crate::front_end::{Context, FrontEnd};
use crate::loading::Loaded;
use crate::options::{InputOptions, RunOptions};
use crate::outputs::{Content, check_outputs};
use dimloss::{Embedding, MethodSpec, Model, Work, note};
use dimloss_io::{Batch, Rows, Source, map_file};
use serde::Serialize;
use std::num::NonZeroUsize;
use std::path::PathBuf;

pub struct EmbedRequest {
    pub data: Source,
    pub method: MethodSpec,
    pub dims: NonZeroUsize,
    /// A file for the map.
    pub output: Option<PathBuf>,
    /// A file for the model.
    pub save: Option<PathBuf>,
    pub input: InputOptions,
    pub run: RunOptions,
}

/// The serialised fields are keys of the public JSON.
#[derive(Serialize)]
pub struct EmbedOutput {
    /// The map. Its notes begin with those on how the data was read.
    #[serde(flatten)]
    pub embedding: Embedding,
    /// `None` unless the method is linear.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub axes: Option<NamedAxes>,
    #[serde(skip)]
    pub model: Model,
    #[serde(skip)]
    pub rows: Rows,
}

impl EmbedRequest {
    pub const DEFAULT_DIMS: NonZeroUsize = NonZeroUsize::new(2).unwrap();

    pub fn execute(&self, front_end: &dyn FrontEnd) -> Result<EmbedOutput> {
        let outputs = [(Content::Map, &self.output), (Content::Model, &self.save)];
        check_outputs(front_end, &self.input.files([&self.data]), &outputs)?;
        let work = Work::Embed { method: self.method.clone(), dims: self.dims.into() };
        let (context, source) = (Context::new(front_end, &self.run).for_work(work), &self.data);
        let loaded = Loaded::read(source, &source.name(), &self.input, &context)?;
        let context = context.holding(loaded.bytes());
        let (model, mut embedding) =
            Model::fit(&loaded.data, &self.method, self.dims.into(), &context.run)
                .map_err(|error| Failure::Run(note!("{} cannot map {source}: {error}", self.method)))?;
        context.notes(&embedding.method, &embedding.notes);
        embedding.notes.splice(0..0, loaded.messages());
        let axes = embedding.axes.take().map(|axes| NamedAxes::new(axes, &loaded.data));
        // The data set's caches make way for the files' bytes.
        drop(loaded.data);
        let mut batch = Batch::default();
        if let Some(path) = &self.save {
            batch.add(path, model.to_bytes()?);
        }
        if let Some(path) = &self.output {
            batch.add(path, map_file(path, &embedding.coordinates, &loaded.rows)?);
        }
        batch.commit()?;
        Ok(EmbedOutput { embedding, axes, model, rows: loaded.rows })
    }
}
