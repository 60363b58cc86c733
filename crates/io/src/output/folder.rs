//! The folder of a comparison or a codec: its results, maps and report, and the cells that let it resume.

use super::batch::Batch;
use super::identity::FileId;
use super::journal::Journal;
use super::stored::{self, RESULTS, STATE};
use super::write::{map_csv, results_json, scores_csv};
use crate::error::{Error, Result, fail};
use crate::options::Setting;
use crate::table::rows::Rows;
use dimloss::note;
use dimloss::note::Note;
use dimloss::study::{CellStore, Results};
use serde::Serialize;
use std::collections::HashSet;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const PAGE: &str = "report.html";
const SCORES: &str = "scores.csv";
const FRONTIER: &str = "shrink.json";
/// A codec's source and its arrays.
const CODEC: [&str; 2] = ["codec.py", "codec.npz"];

/// A results folder, locked for one run. The system releases the lock however the process ends.
/// What it saves goes into a [`Batch`], which must be committed while the folder is still open.
pub struct Folder {
    path: PathBuf,
    cells: Arc<Journal>,
    /// The name of every file written here, under a hash of that name and its bytes.
    written: Journal,
    /// The files that the run reads, which are never replaced or removed.
    inputs: Vec<FileId>,
    lock: File,
    /// Why the folder could not be locked, if it could not.
    unlocked: Option<Note>,
}

impl Drop for Folder {
    fn drop(&mut self) {
        // Closing the file is not enough: a process that was forked meanwhile holds it open too.
        let _ = self.lock.unlock();
    }
}

fn receipt(name: &str, bytes: &[u8]) -> String {
    blake3::Hasher::new().update(name.as_bytes()).update(bytes).finalize().to_hex().to_string()
}

impl Folder {
    /// Opens it for a comparison, and refuses at once if its files could not be replaced.
    pub fn open(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        Self::open_for(path, inputs, &[RESULTS, SCORES, PAGE], FRONTIER)
    }

    /// Like [`Self::open`], for the results of shrinking.
    pub fn open_for_codec(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        Self::open_for(path, inputs, &[FRONTIER, CODEC[0], CODEC[1], PAGE], RESULTS)
    }

    /// `other` is the file of another kind of results, whose report would be lost.
    fn open_for(path: &Path, inputs: &[PathBuf], names: &[&str], other: &str) -> Result<Self> {
        let mut folder = Self::lock(path)?;
        if folder.is_ours(other) {
            fail!(
                "{} holds another command's results; choose another folder with {}",
                path.display(),
                Setting::Output
            );
        }
        folder.inputs = inputs.iter().filter_map(|input| FileId::of_input(input)).collect();
        names.iter().try_for_each(|name| folder.check(name))?;
        Ok(folder)
    }

    /// Opens it for a report or for figures.
    pub fn lock(path: &Path) -> Result<Self> {
        let unusable = |cause: std::io::Error| {
            Error(note!(
                "{} cannot hold the results: {cause}; choose another folder with {}",
                path.display(),
                Setting::Output
            ))
        };
        let state = path.join(STATE);
        std::fs::create_dir_all(&state).map_err(unusable)?;
        let lock = File::create(state.join("lock")).map_err(unusable)?;
        let unlocked = match lock.try_lock() {
            Ok(()) => None,
            Err(TryLockError::WouldBlock) => fail!(
                "another run is using {}; wait for it, or choose another folder with {}",
                path.display(),
                Setting::Output
            ),
            Err(TryLockError::Error(cause)) => Some(note!(
                "the file system cannot lock {} ({cause}), so start no other run there until this one ends",
                path.display()
            )),
        };
        let [cells, written] =
            ["cells", "written"].map(|name| Journal::open(&state.join(name)).map_err(unusable));
        Ok(Self {
            path: path.into(),
            cells: Arc::new(cells?),
            written: written?,
            inputs: Vec::new(),
            lock,
            unlocked,
        })
    }

    /// What the user should know of the folder.
    pub fn note(&self) -> Option<&Note> {
        self.unlocked.as_ref()
    }

    pub fn store(&self) -> Arc<dyn CellStore> {
        self.cells.clone()
    }

    /// Whether the file holds exactly what an earlier run wrote there.
    fn is_ours(&self, name: &str) -> bool {
        std::fs::read(self.path.join(name))
            .is_ok_and(|bytes| self.written.load(&receipt(name, &bytes)).is_some())
    }

    fn is_input(&self, name: &str) -> bool {
        self.inputs.contains(&FileId::of(&self.path.join(name)))
    }

    fn check(&self, name: &str) -> Result<()> {
        let path = self.path.join(name);
        if self.is_input(name) {
            fail!("{} is an input, and would be overwritten; choose another folder", path.display());
        }
        if path.symlink_metadata().is_ok() && !self.is_ours(name) {
            fail!(
                "{} was not written by dimloss, or has been edited; move it, or choose another folder",
                path.display()
            );
        }
        Ok(())
    }

    /// Saves the results, and the `details` that their report needs. `rows` describe the data sets, in order.
    pub fn save(
        &self,
        batch: &mut Batch,
        results: &Results,
        details: &impl Serialize,
        rows: &[Rows],
    ) -> Result<()> {
        let (mut files, mut names, mut listed) = (Vec::new(), Names::default(), Vec::new());
        for (dataset, rows) in results.datasets.iter().zip(rows) {
            for map in results.maps.iter().filter(|map| map.dataset == dataset.name) {
                let stem = format!("maps/{}", map_stem(&map.dataset, &map.method, map.coordinates.columns()));
                // A map of an earlier run may be among the inputs of this one.
                let name = names.free(&stem, "csv", |name| self.is_input(name));
                let bytes = map_csv(&map.coordinates, rows)?;
                listed.push(stored::MapFile::new(map, &name, &bytes));
                files.push((name, bytes));
            }
        }
        let text = results_json(results)?.into_bytes();
        let details = stored::pack(&text, details)?;
        files.extend([(SCORES.into(), scores_csv(results)?), (RESULTS.into(), text)]);
        self.add(batch, files, Some("maps/"), |name| self.is_input(name))?;
        batch.add(&stored::details_path(&self.path), details);
        stored::list_maps(batch, &self.path, &listed)
    }

    /// Saves the results of shrinking, and a codec's source and arrays. Without a codec, an earlier one is removed.
    pub fn save_codec(&self, batch: &mut Batch, json: String, codec: Option<[Vec<u8>; 2]>) -> Result<()> {
        let codec = CODEC.map(String::from).into_iter().zip(codec.into_iter().flatten());
        let files = codec.chain([(FRONTIER.into(), json.into_bytes())]).collect();
        self.add(batch, files, Some(""), |name| !CODEC.contains(&name))
    }

    /// Returns the page's path.
    pub fn save_page(&self, batch: &mut Batch, page: String) -> Result<PathBuf> {
        self.add(batch, vec![(PAGE.into(), page.into_bytes())], None, |_| true)?;
        Ok(self.path.join(PAGE))
    }

    /// Each figure has a name, an extension and its bytes. `within` ends in a slash, or is empty.
    pub fn save_figures(
        &self,
        batch: &mut Batch,
        within: &str,
        figures: Vec<(&str, &str, Vec<u8>)>,
    ) -> Result<()> {
        let mut names = Names::default();
        let file = |(name, extension, bytes)| {
            (names.free(&format!("{within}{}", plain(name)), extension, |_| false), bytes)
        };
        let files: Vec<(String, Vec<u8>)> = figures.into_iter().map(file).collect();
        // A figure that has not changed is still right in the formats that were asked for before.
        let unchanged = files
            .iter()
            .filter(|(name, bytes)| std::fs::read(self.path.join(name)).is_ok_and(|old| old == *bytes));
        let stems: HashSet<PathBuf> = unchanged.map(|file| Path::new(&file.0).with_extension("")).collect();
        self.add(batch, files, Some(within), |name| stems.contains(&Path::new(name).with_extension("")))
    }

    /// Has the batch write the `files` unless any is another's, and remove what earlier runs left in the
    /// folder `tidied`, except what `stays`.
    fn add(
        &self,
        batch: &mut Batch,
        files: Vec<(String, Vec<u8>)>,
        tidied: Option<&str>,
        stays: impl Fn(&str) -> bool,
    ) -> Result<()> {
        files.iter().try_for_each(|(name, _)| self.check(name))?;
        let failed = |cause: std::io::Error| {
            Error(note!(
                "{} could not be written to: {cause}. The same command will go on from here",
                self.path.display()
            ))
        };
        std::fs::create_dir_all(self.path.join(tidied.unwrap_or_default())).map_err(failed)?;
        for (name, bytes) in &files {
            if self.written.load(&receipt(name, bytes)).is_none() {
                self.written.save(&receipt(name, bytes), name).map_err(failed)?;
            }
        }
        let stale = |name: &&String| {
            let leaf = tidied.and_then(|folder| name.strip_prefix(folder));
            leaf.is_some_and(|leaf| !leaf.contains(['/', '\\'])) && files.iter().all(|file| file.0 != **name)
        };
        for name in self.written.texts().filter(stale).filter(|name| self.is_ours(name) && !stays(name)) {
            batch.remove(self.path.join(name));
        }
        for (name, bytes) in files {
            batch.add(&self.path.join(name), bytes);
        }
        Ok(())
    }
}

/// The names of files so far, as a file system that ignores case would see them.
#[derive(Default)]
struct Names(HashSet<String>);

impl Names {
    fn free(&mut self, stem: &str, extension: &str, is_taken: impl Fn(&str) -> bool) -> String {
        let numbered = (2..).map(|copy| format!("{stem}-{copy}.{extension}"));
        let mut names = std::iter::once(format!("{stem}.{extension}")).chain(numbered);
        names.find(|name| !is_taken(name) && self.0.insert(name.to_lowercase())).unwrap_or_default()
    }
}

/// The name of a map's file, without its extension.
pub fn map_stem(dataset: &str, method: &str, dims: usize) -> String {
    format!("{}-{}-{dims}d", plain(dataset), plain(method))
}

/// A name made safe for any file system.
fn plain(name: &str) -> String {
    let safe = |letter: char| if letter.is_alphanumeric() || letter == '-' { letter } else { '_' };
    name.chars()
        .map(safe)
        .scan(0, |bytes, letter| {
            *bytes += letter.len_utf8();
            (*bytes <= 100).then_some(letter)
        })
        .collect()
}
