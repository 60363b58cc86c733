//! Finds the fewest bytes a row that keep the results of a search.

use crate::failure::{Failure, Result};
use crate::front_end::{Context, FrontEnd};
use crate::options::RunOptions;
use crate::outputs::check_outputs;
use crate::reporting;
use crate::text::shrink::shrink_text;
use dimloss::note;
use dimloss::shrink::{Shrinking, Shrunk, Similarity, Store, VectorSource};
use dimloss_io::{Batch, Folder, ReadOptions, Source, Vectors, files_of, json, npz_file, read_vectors};
use dimloss_report::{Format, frontier_figure, frontier_page};
use std::num::NonZeroUsize;
use std::path::PathBuf;

pub enum VectorInput {
    Table(Source),
    /// An array that another program holds, and its name.
    Array(String, Box<dyn VectorSource>),
}

pub struct ShrinkRequest {
    pub vectors: VectorInput,
    pub queries: Option<VectorInput>,
    pub k: Option<NonZeroUsize>,
    pub max_loss: Option<f64>,
    pub metric: Similarity,
    pub store: Option<Store>,
    /// A folder for the codec and the report.
    pub output: Option<PathBuf>,
    pub figures: Vec<Format>,
    /// How both the vectors and the queries are read.
    pub read: ReadOptions,
    pub run: RunOptions,
}

pub struct ShrinkOutput {
    /// Its notes start with how the vectors were read.
    pub shrunk: Shrunk,
    pub text: String,
    pub html: String,
    /// The bytes of `codec.py` and of `codec.npz`.
    pub codec: Option<[Vec<u8>; 2]>,
    /// The report, if a folder was written.
    pub page: Option<PathBuf>,
}

impl VectorInput {
    fn files(&self) -> Vec<PathBuf> {
        if let Self::Table(source) = self { files_of(source) } else { Vec::new() }
    }

    /// Its name and its vectors. How they were read is told, and added to `notes`.
    fn open(
        self,
        options: &ReadOptions,
        notes: &mut Vec<String>,
        context: &Context,
    ) -> Result<(String, Vectors)> {
        let (name, vectors) = match self {
            Self::Table(source) => (source.name(), read_vectors(&source, options)?),
            Self::Array(name, source) => {
                (name, Vectors { source, bytes: 0.0, notes: Vec::new(), warnings: Vec::new() })
            }
        };
        let [told, warned] = [&vectors.notes, &vectors.warnings].map(|notes| context.spelling.all(notes));
        context.notes(&name, &told);
        context.warnings(&name, &warned);
        notes.extend(told.iter().chain(&warned).map(|note| format!("{name}: {note}")));
        Ok((name, vectors))
    }
}

impl ShrinkRequest {
    fn shrinking(&self) -> Shrinking {
        let shrinking = Shrinking::new().metric(self.metric);
        let shrinking = self.k.map(usize::from).into_iter().fold(shrinking, Shrinking::k);
        let shrinking = self.max_loss.into_iter().fold(shrinking, Shrinking::max_loss);
        self.store.into_iter().fold(shrinking, Shrinking::store)
    }

    pub fn execute(self, front_end: &dyn FrontEnd) -> Result<ShrinkOutput> {
        let shrinking = self.shrinking();
        shrinking.check()?;
        let inputs = Vec::from_iter(self.queries.iter().chain([&self.vectors]).flat_map(VectorInput::files));
        check_outputs(front_end, &inputs, &[])?;
        let context = Context::new(front_end, &self.run).holding(reporting::export_bytes(&self.figures));
        let (options, mut notes) = (ReadOptions { memory: context.memory, ..self.read }, Vec::new());
        let (name, vectors) = self.vectors.open(&options, &mut notes, &context)?;
        let queries = self.queries.map(|queries| queries.open(&options, &mut notes, &context)).transpose()?;
        let queries = queries.as_ref().map(|(_, queries)| queries);
        let folder = self.output.as_deref().map(|path| Folder::open_for_codec(path, &inputs)).transpose()?;
        folder.iter().for_each(|folder| reporting::tell_of(folder, front_end));

        let run = context.run.holding(vectors.bytes + queries.map_or(0.0, |queries| queries.bytes));
        let mut shrunk = shrinking
            .run(&*vectors.source, queries.map(|queries| &*queries.source), &run)
            .map_err(|error| Failure::Run(note!("{name}: {error}")))?;
        context.warnings(&name, &shrunk.notes);
        let (text, html) = (shrink_text(&name, &shrunk), frontier_page(&name, &shrunk, &notes));
        shrunk.notes.splice(0..0, notes);
        let files = |codec: &dimloss::shrink::Codec| {
            npz_file(&codec.arrays()).map(|arrays| [codec.python().into_bytes(), arrays])
        };
        let mut output = ShrinkOutput {
            codec: shrunk.codec.as_ref().map(files).transpose()?,
            shrunk,
            text,
            html,
            page: None,
        };
        if let Some(folder) = folder {
            let mut batch = Batch::default();
            folder.save_codec(&mut batch, json(&output.shrunk)?, output.codec.clone())?;
            output.page = Some(folder.save_page(&mut batch, output.html.clone())?);
            let figures = [frontier_figure(&output.shrunk)];
            reporting::save_figures(&mut batch, &folder, "figures/", &figures, &self.figures)?;
            batch.commit()?;
        }
        Ok(output)
    }
}
