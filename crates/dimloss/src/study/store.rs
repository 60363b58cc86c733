//! Where finished cells are kept between runs.

use crate::error::{Fault, Result};
use crate::exec::cores::lock;
use crate::note;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::BTreeMap;
use std::sync::Mutex;

/// Keeps text under keys. A key stands for everything that its text depends on: the data, the
/// parameters, the seed and the program.
pub trait CellStore: Send + Sync {
    /// What was saved under `key`, if it is whole.
    fn load(&self, key: &str) -> Option<String>;
    /// Saves one line of text, so that it outlives the process.
    fn save(&self, key: &str, text: &str) -> std::io::Result<()>;
}

fn key_of(inputs: impl std::fmt::Debug) -> String {
    let described = format!("{} {} {inputs:?}", env!("CARGO_PKG_VERSION"), env!("DIMLOSS_SOURCE"));
    blake3::hash(described.as_bytes()).to_string()
}

fn unsaved(cause: impl std::fmt::Display) -> Fault {
    Fault::Storage(note!(
        "a finished cell could not be saved: {cause}. The same command will go on from here"
    ))
}

pub(super) fn keep(store: &dyn CellStore, key: &str, text: &str) -> Result<()> {
    store.save(key, text).map_err(unsaved)
}

/// The value that `inputs` stand for, if it was saved.
pub(super) fn recalled<T: DeserializeOwned>(
    store: &dyn CellStore,
    inputs: impl std::fmt::Debug,
) -> Option<T> {
    serde_json::from_str(&store.load(&key_of(inputs))?).ok()
}

/// Loads the value that `inputs` stand for, or computes and saves it.
pub(super) fn remembered<T: Serialize + DeserializeOwned>(
    store: Option<&dyn CellStore>,
    inputs: impl std::fmt::Debug,
    compute: impl FnOnce() -> T,
) -> Result<T> {
    let Some(store) = store else { return Ok(compute()) };
    if let Some(known) = recalled(store, &inputs) {
        return Ok(known);
    }
    let value = compute();
    keep(store, &key_of(inputs), &serde_json::to_string(&value).map_err(unsaved)?)?;
    Ok(value)
}

/// Texts by key.
pub(super) type Cells = BTreeMap<String, String>;

/// The cells of one task, in memory: those that it is given, that it finds in a store, and that it makes.
pub(super) struct Ledger<'a> {
    cells: Mutex<Cells>,
    store: Option<&'a dyn CellStore>,
}

impl<'a> Ledger<'a> {
    pub fn new(cells: Cells, store: Option<&'a dyn CellStore>) -> Self {
        Self { cells: Mutex::new(cells), store }
    }

    pub fn into_cells(self) -> Cells {
        std::mem::take(&mut lock(&self.cells))
    }
}

impl CellStore for Ledger<'_> {
    fn load(&self, key: &str) -> Option<String> {
        let mut cells = lock(&self.cells);
        cells.extend(self.store.and_then(|store| store.load(key)).map(|text| (key.into(), text)));
        cells.get(key).cloned()
    }

    fn save(&self, key: &str, text: &str) -> std::io::Result<()> {
        lock(&self.cells).insert(key.into(), text.into());
        Ok(())
    }
}
