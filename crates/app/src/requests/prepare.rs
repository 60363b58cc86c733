//! Gives a table as it would be analysed.

use crate::failure::{Failure, Result};
use crate::front_end::{Context, FrontEnd};
use crate::loading::Loaded;
use crate::options::{InputOptions, RunOptions};
use crate::outputs::{Content, check_outputs};
use crate::setting::Setting;
use dimloss::{Dataset, Metric, note};
use dimloss_io::{Batch, Rows, Source, table_bytes, table_file};
use std::path::PathBuf;

pub struct PrepareRequest {
    pub data: Source,
    /// A file for the table.
    pub output: Option<PathBuf>,
    pub input: InputOptions,
    pub run: RunOptions,
}

pub struct PrepareOutput {
    pub data: Dataset,
    pub rows: Rows,
    /// How the table was read and prepared, and then the warnings.
    pub notes: Vec<String>,
}

impl PrepareRequest {
    pub fn execute(&self, front_end: &dyn FrontEnd) -> Result<PrepareOutput> {
        if self.input.metric == Metric::Gower {
            return Err(Failure::Usage(note!(
                "gower measures the file's own numbers and categories, so there is no table to write; for one, use {}",
                Setting::Prepare.word("mixed")
            )));
        }
        check_outputs(front_end, &self.input.files([&self.data]), &[(Content::Map, &self.output)])?;
        let context = Context::new(front_end, &self.run);
        let loaded = Loaded::read(&self.data, &self.data.name(), &self.input, &context)?;
        let (values, path) = (loaded.data.values(), self.output.as_deref());
        if path.is_some() || front_end.prints_results() {
            let run = context.run.holding(loaded.bytes() + loaded.data.bytes());
            run.afford("writing the table", table_bytes(path, values))?;
        }
        if let Some(path) = path {
            Batch::of(path, table_file(path, values, &loaded.data.feature_names(), &loaded.rows)?)
                .commit()?;
        }
        Ok(PrepareOutput { notes: loaded.messages(), data: loaded.data, rows: loaded.rows })
    }
}
