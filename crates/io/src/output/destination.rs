//! How a path takes an output: by being replaced, or as a stream.

use super::identity::{FileId, Standard, folder_of, is_descriptor, resolved};
use crate::error::{Error, Result, fail};
use crate::options::Setting;
use dimloss::note;
use std::fs::File;
use std::io::{ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

pub(super) enum Destination {
    /// A regular file, present or not, by its resolved path.
    Replaced(PathBuf),
    /// Standard output or standard error, under any name.
    Standard(File),
    /// A pipe, a device, or a file that the caller holds open.
    Appended,
}

impl Destination {
    pub fn of(path: &Path) -> std::io::Result<Self> {
        let metadata = match path.metadata() {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Self::Replaced(resolved(path))),
            metadata => metadata?,
        };
        let is_target = |stream: &File| {
            stream.metadata().is_ok_and(|own| FileId::inode(&own) == FileId::inode(&metadata))
        };
        let mut standard = [Standard::Output, Standard::Error].into_iter().filter_map(Standard::duplicate);
        Ok(match standard.find(is_target) {
            Some(stream) => Self::Standard(stream),
            None if metadata.is_file() && !is_descriptor(path) => Self::Replaced(resolved(path)),
            None => Self::Appended,
        })
    }
}

pub(super) fn unwritable(path: &Path, cause: std::io::Error) -> Error {
    Error(note!("{} could not be written: {cause}", path.display()))
}

/// Refuses a path at which no file could be written.
pub fn check_target(path: &Path) -> Result<()> {
    if path == "-" {
        fail!("- would be a file's name here; give another, or leave out {} to print a map", Setting::Output);
    }
    let names_a_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
    if names_a_folder || path.file_name().is_none() || !folder_of(path).is_dir() {
        fail!("{} must name a file in a folder that exists", path.display());
    }
    let try_out = || match Destination::of(path)? {
        Destination::Replaced(target) => tempfile::tempfile_in(folder_of(&target)).map(drop),
        _ => Ok(()),
    };
    try_out().map_err(|cause| unwritable(path, cause))
}

/// Whether writing to `path` would replace a file that exists.
pub fn would_replace(path: &Path) -> bool {
    matches!(Destination::of(path), Ok(Destination::Replaced(target)) if target.exists())
}

/// Text without the control characters by which a file's contents could steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\n', "\u{fffd}")
}

/// Writes `bytes` exactly, except that a terminal gets only what is [`printable`]. A reader that has gone,
/// such as `head`, is no failure.
pub fn write_stream(mut stream: impl Write + IsTerminal, bytes: &[u8]) -> std::io::Result<()> {
    let shown = stream.is_terminal().then(|| printable(&String::from_utf8_lossy(bytes)));
    match stream.write_all(shown.as_ref().map_or(bytes, String::as_bytes)).and_then(|()| stream.flush()) {
        Err(cause) if cause.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}
