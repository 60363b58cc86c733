//! An append-only file of keyed lines. Each carries a checksum, so one that a crash or a full disk
//! cut short is ignored and costs only itself.

use dimloss::study::CellStore;
use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

/// Starts every line; lines of another version are ignored.
const VERSION: &str = "1";

pub(crate) struct Journal {
    /// What the file held when it was opened.
    entries: HashMap<String, String>,
    file: Mutex<File>,
}

fn checksum(key: &str, text: &str) -> String {
    blake3::Hasher::new().update(key.as_bytes()).update(text.as_bytes()).finalize().to_hex()[..16].into()
}

impl Journal {
    pub fn open(path: &Path) -> std::io::Result<Self> {
        let file = File::options().read(true).append(true).create(true).open(path)?;
        let mut entries = HashMap::new();
        for line in BufReader::new(&file).split(b'\n') {
            let line = String::from_utf8(line?).unwrap_or_default();
            if let [VERSION, key, sum, text] = line.splitn(4, '\t').collect::<Vec<_>>()[..]
                && sum == checksum(key, text)
            {
                entries.insert(key.into(), text.into());
            }
        }
        Ok(Self { entries, file: Mutex::new(file) })
    }

    pub fn texts(&self) -> impl Iterator<Item = &String> {
        self.entries.values()
    }
}

impl CellStore for Journal {
    fn load(&self, key: &str) -> Option<String> {
        self.entries.get(key).cloned()
    }

    fn save(&self, key: &str, text: &str) -> std::io::Result<()> {
        // The break comes first, to end whatever a failed write left behind.
        let line = format!("\n{VERSION}\t{key}\t{}\t{text}", checksum(key, text));
        self.file.lock().unwrap_or_else(PoisonError::into_inner).write_all(line.as_bytes())
    }
}
