//! Reads stored results back, with the details that were kept for their report.

use super::batch::Batch;
use crate::error::{Error, Result, fail};
use dimloss::note::Action;
use dimloss::study::{Map, Results};
use dimloss::{FORMAT, Matrix, note};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

pub(crate) const RESULTS: &str = "results.json";
/// The folder of what only dimloss reads.
pub(crate) const STATE: &str = ".dimloss";
/// The version of the details' layout, with which their file starts.
const DETAILS_VERSION: &str = "1\t";

pub(crate) fn details_path(folder: &Path) -> PathBuf {
    folder.join(STATE).join("details")
}

/// The line that ties the details to the very results that they were made with.
fn heading(results: &[u8]) -> String {
    format!("{DETAILS_VERSION}{}\n", blake3::hash(results))
}

/// The heading, and then gzipped JSON.
pub(crate) fn pack(results: &[u8], details: &impl Serialize) -> Result<Vec<u8>> {
    let mut gzip = GzEncoder::new(heading(results).into_bytes(), Compression::fast());
    gzip.write_all(&serde_json::to_vec(details).map_err(std::io::Error::from)?)?;
    Ok(gzip.finish()?)
}

/// Which map a file holds. The file's name cannot tell, since its unsafe letters were replaced.
#[derive(Serialize, Deserialize)]
pub(crate) struct MapFile {
    dataset: String,
    method: String,
    dims: usize,
    file: String,
    hash: String,
}

impl MapFile {
    pub fn new(map: &Map, file: &str, bytes: &[u8]) -> Self {
        let (dataset, method, dims) = (map.dataset.clone(), map.method.clone(), map.coordinates.columns());
        Self { dataset, method, dims, file: file.into(), hash: blake3::hash(bytes).to_string() }
    }

    fn read(self, folder: &Path) -> Option<Map> {
        let bytes = std::fs::read(folder.join("maps").join(Path::new(&self.file).file_name()?)).ok()?;
        (blake3::hash(&bytes).to_string() == self.hash).then_some(())?;
        let mut values = Vec::new();
        for record in csv::Reader::from_reader(&bytes[..]).records() {
            let record = record.ok()?;
            for cell in record.iter().skip(record.len().checked_sub(self.dims)?) {
                values.push(cell.parse().ok()?);
            }
        }
        let coordinates = Matrix::new(values.len().checked_div(self.dims)?, self.dims, values).ok()?;
        Some(Map::new(self.dataset, self.method, coordinates))
    }
}

pub(crate) fn list_maps(batch: &mut Batch, folder: &Path, files: &[MapFile]) -> Result<()> {
    let list = serde_json::to_string(files).map_err(std::io::Error::from)?;
    batch.add(&folder.join(STATE).join("maps"), format!("{DETAILS_VERSION}{list}").into_bytes());
    Ok(())
}

/// The maps in a folder that are still as they were written.
pub fn read_maps(folder: &Path) -> Vec<Map> {
    let text = std::fs::read_to_string(folder.join(STATE).join("maps")).unwrap_or_default();
    let files: Option<Vec<MapFile>> =
        text.strip_prefix(DETAILS_VERSION).and_then(|list| serde_json::from_str(list).ok());
    files.into_iter().flatten().filter_map(|file| file.read(folder)).collect()
}

fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error(note!("{} is damaged ({cause}); run {} again", path.display(), Action::Compare))
}

fn release(version: &str) -> Vec<u32> {
    version.split(['.', '-']).map_while(|part| part.parse().ok()).collect()
}

fn parse_results(path: &Path, text: &[u8]) -> Result<Results> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }
    let Versioned { format } = serde_json::from_slice(text).map_err(|cause| damaged(path, cause))?;
    let newer = || Error(note!("{} is from a newer version of dimloss; upgrade to read it", path.display()));
    if format > FORMAT {
        return Err(newer());
    }
    let results: Results = serde_json::from_slice(text).map_err(|cause| damaged(path, cause))?;
    if release(&results.settings.version) > release(env!("CARGO_PKG_VERSION")) {
        return Err(newer());
    }
    if results.datasets.is_empty() || results.cells.is_empty() {
        return Err(damaged(path, "it holds no results"));
    }
    Ok(results)
}

/// The results in a folder, and their details if it has them. `fit` says whether those are whole.
pub fn read_results<T: DeserializeOwned>(
    folder: &Path,
    fit: impl Fn(&Results, &T) -> bool,
) -> Result<(Results, Option<T>)> {
    let path = folder.join(RESULTS);
    let text = std::fs::read(&path).map_err(|cause| {
        Error(note!(
            "{} could not be read: {cause}; name a folder that {} wrote",
            path.display(),
            Action::Compare
        ))
    })?;
    let results = parse_results(&path, &text)?;

    let stored = details_path(folder);
    let bytes = match std::fs::read(&stored) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok((results, None)),
        read => read.map_err(|cause| damaged(&stored, cause))?,
    };
    if !bytes.starts_with(DETAILS_VERSION.as_bytes()) {
        fail!(
            "{} is damaged, or from another version of dimloss; run {} again",
            stored.display(),
            Action::Compare
        );
    }
    let Some(packed) = bytes.strip_prefix(heading(&text).as_bytes()) else {
        return Err(damaged(&path, "it has changed since its maps were examined"));
    };
    let mut json = Vec::new();
    GzDecoder::new(packed).read_to_end(&mut json).map_err(|cause| damaged(&stored, cause))?;
    let details = serde_json::from_slice(&json).map_err(|cause| damaged(&stored, cause))?;
    if !fit(&results, &details) {
        return Err(damaged(&stored, "its lists do not fit one another"));
    }
    Ok((results, Some(details)))
}
