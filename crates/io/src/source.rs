//! Where a table comes from: a file, a part of one, standard input, a built-in example or memory.

use crate::error::{Error, Result, fail};
use crate::formats::detect::{self, Bytes};
use crate::formats::examples;
use crate::frame::Frame;
use crate::grid::Grid;
use crate::options::ReadOptions;
use std::io::BufRead;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

#[derive(Clone, Debug)]
pub struct Source {
    /// The path and part, as they were typed.
    given: String,
    path: PathBuf,
    /// The sheet, array or part after a colon.
    part: Option<String>,
    /// A name to use instead of the file's.
    name: Option<String>,
    /// Like standard input, a table in memory is read once.
    frame: Option<Arc<Mutex<Option<Frame>>>>,
}

impl Source {
    pub fn new(given: &str) -> Self {
        let splits = given.match_indices(':').map(|(at, _)| (&given[..at], &given[at + 1..]));
        let split = splits.rev().find(|(file, _)| *file == "example" || Path::new(file).exists());
        let (path, part) = split
            .filter(|_| !Path::new(given).exists())
            .map_or((given, None), |(file, part)| (file, Some(part.into())));
        Self { given: given.into(), path: path.into(), part, name: None, frame: None }
    }

    pub fn held(name: String, frame: Frame) -> Self {
        let frame = Some(Arc::new(Mutex::new(Some(frame))));
        Self { given: name.clone(), path: PathBuf::new(), part: None, name: Some(name), frame }
    }

    pub fn named(self, name: Option<String>) -> Self {
        Self { name, ..self }
    }

    pub fn given(&self) -> &str {
        &self.given
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn part(&self) -> Option<&str> {
        self.part.as_deref()
    }

    fn example(&self) -> Option<&str> {
        self.part.as_deref().filter(|_| self.path == Path::new("example"))
    }

    /// The file's name without `.gz`, split at its extension.
    fn stem_and_extension(&self) -> (String, String) {
        let gzipped = self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
        let plain = Path::new(
            if gzipped { self.path.file_stem() } else { self.path.file_name() }.unwrap_or_default(),
        );
        let [stem, extension] =
            [plain.file_stem(), plain.extension()].map(|part| part.unwrap_or_default().to_string_lossy());
        (stem.into(), extension.to_lowercase())
    }

    /// The file's name without extensions, and the part that was picked.
    pub fn name(&self) -> String {
        if let Some(name) = &self.name {
            return name.clone();
        }
        match (self.example(), &self.part) {
            (Some(example), _) => example.into(),
            (_, Some(part)) => format!("{}:{part}", self.stem_and_extension().0),
            _ if self.given == "-" => "stdin".into(),
            _ => self.stem_and_extension().0,
        }
    }

    /// The file's bytes, unpacked if they are gzipped.
    pub(crate) fn open(&self) -> Result<Box<dyn BufRead>> {
        Ok(self.bytes()?.reader)
    }

    fn bytes(&self) -> Result<Bytes> {
        if self.given == "-" {
            return Bytes::new(std::io::stdin());
        }
        if self.path.is_dir() {
            fail!("this is a folder; name the files in it");
        }
        Bytes::new(std::fs::File::open(&self.path)?)
    }

    pub(crate) fn read(&self, options: &ReadOptions) -> Result<Grid> {
        if let Some(held) = &self.frame {
            let Some(frame) = held.lock().ok().and_then(|mut frame| frame.take()) else {
                fail!("it has been read already");
            };
            return frame.into_grid(options);
        }
        // The libraries for binary formats can panic on a damaged file.
        std::panic::catch_unwind(|| self.dispatch(options))
            .unwrap_or_else(|_| Err(Error::damaged("it could not be parsed")))
    }

    fn dispatch(&self, options: &ReadOptions) -> Result<Grid> {
        if let Some(example) = self.example() {
            return examples::read(example, options);
        }
        let format = options
            .format
            .as_ref()
            .map_or_else(|| self.stem_and_extension().1, |format| format.to_lowercase());
        let part = self.part.as_deref();
        if self.given != "-" && self.path.is_dir() {
            return detect::read_folder(&self.path, part, options);
        }
        detect::read_file(self.bytes()?, &self.path, &format, part, options)
    }
}

impl std::fmt::Display for Source {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(if self.given == "-" { "standard input" } else { &self.given })
    }
}
