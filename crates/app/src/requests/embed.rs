//! Makes one map, and the model that places new rows on it.

use crate::failure::{Failure, Result};
use crate::front_end::{Context, FrontEnd};
use crate::loading::Loaded;
use crate::options::{InputOptions, RunOptions};
use crate::setting::Setting;
use dimloss::{Embedding, MethodSpec, Model, note};
use dimloss_io::{Rows, Source, check_replaceable, check_target, check_writable, write_map, write_model};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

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

pub struct EmbedOutput {
    /// The map. Its notes begin with those on how the data was read.
    pub embedding: Embedding,
    pub model: Model,
    pub rows: Rows,
}

impl EmbedRequest {
    pub const DEFAULT_DIMS: NonZeroUsize = NonZeroUsize::new(2).unwrap();

    pub fn execute(&self, front_end: &dyn FrontEnd) -> Result<EmbedOutput> {
        self.check_outputs()?;
        let (context, source) = (Context::new(front_end, &self.run), &self.data);
        let loaded = Loaded::read(source, &source.name(), &self.input, &context)?;
        let (model, mut embedding) =
            Model::fit(&loaded.data, &self.method, self.dims.into(), &context.run)
                .map_err(|error| Failure::Run(note!("{} cannot map {source}: {error}", self.method)))?;
        context.notes(&embedding.method, &embedding.notes);
        if let Some(path) = &self.save {
            write_model(path, &model)?;
        }
        if let Some(path) = &self.output {
            write_map(path, &embedding.coordinates, &loaded.rows)?;
        }
        embedding.notes.splice(0..0, loaded.messages());
        Ok(EmbedOutput { embedding, model, rows: loaded.rows })
    }

    /// Refuses, before any work, a file that could not or must not be written.
    fn check_outputs(&self) -> Result<()> {
        if let Some(path) = &self.output {
            check_writable(path, self.input.files([&self.data]))?;
        }
        let Some(path) = &self.save else { return Ok(()) };
        check_target(path, self.input.files([&self.data]))?;
        check_replaceable(path, "a model", "dimloss model\n")?;
        let absolute = |path: &Path| std::path::absolute(path).ok();
        if self.output.as_deref().is_some_and(|map| absolute(map) == absolute(path)) {
            return Err(Failure::Usage(note!(
                "{} and {} name the same file",
                Setting::Output,
                Setting::Save
            )));
        }
        Ok(())
    }
}
