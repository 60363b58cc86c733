//! Writes the files of one request together: each in full beside its place, and then all into their places.

use super::access::create_like;
use super::destination::{Destination, unwritable, write_stream};
use super::identity::folder_of;
use crate::error::{Error, Result};
use dimloss::note;
use std::collections::BTreeSet;
use std::fs::{DirEntry, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{RwLock, TryLockError};
use std::time::Duration;
use tempfile::TempPath;

const STAGED_PREFIX: &str = ".dimloss-";
const STAGED_SUFFIX: &str = ".staged";
/// No run that is still alive leaves a staged file alone for this long.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

/// Shared by the batches that have staged files. It is global because a signal ends the whole process.
static STAGING: RwLock<()> = RwLock::new(());

/// Waits until no batch is half written, and lets none begin before `work` is done.
pub fn between_batches<T>(work: impl FnOnce() -> T) -> T {
    let _alone = STAGING.write();
    work()
}

/// Whether ending the process now would leave a batch half written.
pub fn is_batch_under_way() -> bool {
    matches!(STAGING.try_write(), Err(TryLockError::WouldBlock))
}

/// Files to write and files to remove. Nothing happens before [`Batch::commit`].
#[derive(Default)]
#[must_use]
pub struct Batch {
    files: Vec<(PathBuf, Vec<u8>)>,
    outdated: Vec<PathBuf>,
}

impl Batch {
    /// A batch of one file.
    pub fn of(path: &Path, bytes: Vec<u8>) -> Self {
        Self { files: vec![(path.into(), bytes)], outdated: Vec::new() }
    }

    pub fn add(&mut self, path: &Path, bytes: Vec<u8>) {
        self.files.push((path.into(), bytes));
    }

    pub(super) fn remove(&mut self, path: PathBuf) {
        self.outdated.push(path);
    }

    /// If any file cannot be written, none is replaced.
    pub fn commit(self) -> Result<()> {
        // Streams go first, since one may block for ever and an interrupt must not wait for that.
        let mut replaced = Vec::new();
        for (path, bytes) in &self.files {
            let written = Destination::of(path).and_then(|destination| match destination {
                Destination::Standard(stream) => write_stream(stream, bytes),
                Destination::Appended => write_stream(File::options().append(true).open(path)?, bytes),
                Destination::Replaced(target) => {
                    replaced.push((path, target, bytes));
                    Ok(())
                }
            });
            written.map_err(|cause| unwritable(path, cause))?;
        }
        let folders: BTreeSet<&Path> = replaced.iter().map(|(_, target, _)| folder_of(target)).collect();
        folders.into_iter().for_each(remove_abandoned);

        let _under_way = STAGING.read();
        let mut staged = Vec::new();
        for (path, target, bytes) in &replaced {
            staged.push(stage(target, bytes).map_err(|cause| unwritable(path, cause))?);
        }
        for (file, (path, target, _)) in staged.into_iter().zip(&replaced) {
            file.persist(target).map_err(|failed| unwritable(path, failed.error))?;
        }
        self.outdated.iter().try_for_each(|path| match std::fs::remove_file(path) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => {
                Err(Error(note!("{} is out of date, and could not be removed: {cause}", path.display())))
            }
            _ => Ok(()),
        })
    }
}

/// Writes a hidden file beside `target`, which is removed again if it is dropped.
fn stage(target: &Path, bytes: &[u8]) -> std::io::Result<TempPath> {
    let (mut file, staged) = tempfile::Builder::new()
        .prefix(STAGED_PREFIX)
        .suffix(STAGED_SUFFIX)
        .make_in(folder_of(target), |path| create_like(path, target))?
        .into_parts();
    file.write_all(bytes)?;
    file.sync_all()?;
    Ok(staged)
}

/// Removes what runs had staged in `folder` when they were killed outright.
fn remove_abandoned(folder: &Path) {
    let is_abandoned = |entry: &DirEntry| {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        let is_staged = |name: &str| name.starts_with(STAGED_PREFIX) && name.ends_with(STAGED_SUFFIX);
        entry.file_name().to_str().is_some_and(is_staged) && age() > Some(ABANDONED_AFTER)
    };
    for entry in folder.read_dir().into_iter().flatten().flatten().filter(is_abandoned) {
        // It may be another user's.
        let _ = std::fs::remove_file(entry.path());
    }
}
