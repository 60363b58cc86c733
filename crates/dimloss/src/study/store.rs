//! Where finished cells are kept between runs.

use crate::{Error, Result};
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

/// Loads the value that `inputs` stand for, or computes and saves it.
pub(super) fn remembered<T: Serialize + DeserializeOwned>(
    store: Option<&dyn CellStore>,
    inputs: impl std::fmt::Debug,
    compute: impl FnOnce() -> T,
) -> Result<T> {
    let Some(store) = store else { return Ok(compute()) };
    let described = format!("{} {} {inputs:?}", env!("CARGO_PKG_VERSION"), env!("DIMLOSS_SOURCE"));
    let key = blake3::hash(described.as_bytes()).to_hex();
    if let Some(known) = store.load(&key).and_then(|text| serde_json::from_str(&text).ok()) {
        return Ok(known);
    }
    let value = compute();
    let saved =
        serde_json::to_string(&value).map_err(std::io::Error::from).and_then(|text| store.save(&key, &text));
    saved.map_err(|cause| {
        Error::Storage(format!(
            "a finished cell could not be saved: {cause}. The same command will go on from here"
        ))
    })?;
    Ok(value)
}
