//! Where finished cells are kept between runs.

use crate::error::{Fault, Result};
use crate::exec::executor::BUILD;
use crate::note;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Keeps text under keys. A key stands for everything that its text depends on: the data, the
/// parameters, the seed and the program.
pub trait CellStore: Send + Sync {
    /// What was saved under `key`, if it is whole.
    fn load(&self, key: &str) -> Option<String>;
    /// Saves one line of text, so that it outlives the process.
    fn save(&self, key: &str, text: &str) -> std::io::Result<()>;
}

fn unsaved(cause: impl std::fmt::Display) -> Fault {
    Fault::Storage(note!(
        "a finished cell could not be saved: {cause}. The same command will go on from here"
    ))
}

pub(super) fn to_text(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(unsaved)
}

/// The key of what this build computes from `spec`.
pub(super) fn key_of(spec: &impl Serialize) -> Result<String> {
    Ok(blake3::hash((BUILD.to_owned() + &to_text(spec)?).as_bytes()).to_string())
}

pub(super) fn save(store: &dyn CellStore, key: &str, text: &str) -> Result<()> {
    store.save(key, text).map_err(unsaved)
}

/// Loads the value that `spec` determines, or computes and saves it.
pub(super) fn load_or_compute<T: Serialize + DeserializeOwned>(
    store: Option<&dyn CellStore>,
    spec: &impl Serialize,
    compute: impl FnOnce() -> T,
) -> Result<T> {
    load_or_compute_if(store, spec, compute, |_| true)
}

/// Like [`load_or_compute`], but saves only a value that `is_lasting`.
pub(super) fn load_or_compute_if<T: Serialize + DeserializeOwned>(
    store: Option<&dyn CellStore>,
    spec: &impl Serialize,
    compute: impl FnOnce() -> T,
    is_lasting: impl FnOnce(&T) -> bool,
) -> Result<T> {
    let Some(store) = store else { return Ok(compute()) };
    let key = key_of(spec)?;
    if let Some(known) = store.load(&key).and_then(|text| serde_json::from_str(&text).ok()) {
        return Ok(known);
    }
    let value = compute();
    if is_lasting(&value) {
        save(store, &key, &to_text(&value)?)?;
    }
    Ok(value)
}
