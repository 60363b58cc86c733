//! The folder of a comparison: its results, its maps, and the cells that let it resume.

use crate::Rows;
use crate::error::{Error, Result, fail};
use crate::journal::Journal;
use crate::write::{json, map_csv, replace, scores_csv};
use dimloss::study::{CellStore, Results};
use std::collections::HashSet;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const RESULTS: &str = "results.json";
const SCORES: &str = "scores.csv";

/// Open for one run. The system releases the lock however the process ends.
pub struct Folder {
    path: PathBuf,
    cells: Arc<Journal>,
    /// The name of every file written here, under a hash of that name and its bytes.
    written: Journal,
    _lock: File,
}

fn receipt(name: &str, bytes: &[u8]) -> String {
    blake3::Hasher::new().update(name.as_bytes()).update(bytes).finalize().to_hex().to_string()
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self> {
        let unusable = |cause: std::io::Error| {
            Error(format!(
                "{} cannot hold the results: {cause}; choose another folder with -o",
                path.display()
            ))
        };
        let state = path.join(".dimloss");
        std::fs::create_dir_all(&state).map_err(unusable)?;
        let lock = File::create(state.join("lock")).map_err(unusable)?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => fail!(
                "another run is using {}; wait for it, or choose another folder with -o",
                path.display()
            ),
            locked => locked.map_err(|cause| unusable(cause.into()))?,
        }
        let [cells, written] =
            ["cells", "written"].map(|name| Journal::open(&state.join(name)).map_err(unusable));
        let folder = Self { path: path.into(), cells: Arc::new(cells?), written: written?, _lock: lock };
        [RESULTS, SCORES].into_iter().try_for_each(|name| folder.check(name))?;
        Ok(folder)
    }

    pub fn store(&self) -> Arc<dyn CellStore> {
        self.cells.clone()
    }

    /// Whether the file holds exactly what an earlier run wrote there.
    fn is_ours(&self, name: &str) -> bool {
        std::fs::read(self.path.join(name))
            .is_ok_and(|bytes| self.written.load(&receipt(name, &bytes)).is_some())
    }

    fn check(&self, name: &str) -> Result<()> {
        let path = self.path.join(name);
        if path.symlink_metadata().is_ok() && !self.is_ours(name) {
            fail!(
                "{} was not written by dimloss, or has been edited; move it, or choose another folder with -o",
                path.display()
            );
        }
        Ok(())
    }

    /// Writes everything, and removes the maps of earlier runs that are not among these results.
    /// `rows` describe the data sets, in order; `inputs` are never removed.
    pub fn save(&self, results: &Results, rows: &[Rows], inputs: &[&Path]) -> Result<()> {
        let (mut files, mut names) = (Vec::new(), HashSet::new());
        for (dataset, rows) in results.datasets.iter().zip(rows) {
            for map in results.maps.iter().filter(|map| map.dataset == dataset.name) {
                let stem =
                    format!("{}-{}-{}d", plain(&map.dataset), plain(&map.method), map.coordinates.columns());
                let numbered = (2..).map(|copy| format!("{stem}-{copy}"));
                let free = std::iter::once(stem.clone())
                    .chain(numbered)
                    .find(|name| names.insert(name.to_lowercase()));
                files.push((
                    format!("maps/{}.csv", free.unwrap_or_default()),
                    map_csv(&map.coordinates, rows)?,
                ));
            }
        }
        files.push((SCORES.into(), scores_csv(results)?));
        files.push((RESULTS.into(), json(results)?.into_bytes()));
        files.iter().try_for_each(|(name, _)| self.check(name))?;

        let failed = |cause: std::io::Error| {
            Error(format!(
                "{} could not be written to: {cause}. The same command will go on from here",
                self.path.display()
            ))
        };
        std::fs::create_dir_all(self.path.join("maps")).map_err(failed)?;
        for (name, bytes) in &files {
            if self.written.load(&receipt(name, bytes)).is_none() {
                self.written.save(&receipt(name, bytes), name).map_err(failed)?;
            }
            replace(&self.path.join(name), bytes)?;
        }
        let inputs: Vec<PathBuf> = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
        let is_input =
            |name: &str| self.path.join(name).canonicalize().is_ok_and(|path| inputs.contains(&path));
        let stale = |name: &&String| {
            name.starts_with("maps/") && !name.contains("..") && files.iter().all(|file| file.0 != **name)
        };
        for name in self.written.texts().filter(stale).filter(|name| self.is_ours(name) && !is_input(name)) {
            std::fs::remove_file(self.path.join(name)).map_err(failed)?;
        }
        Ok(())
    }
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
