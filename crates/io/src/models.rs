//! Saved models as files, and the columns that they take from a table.

use crate::error::{Error, Result, fail, listed};
use crate::grid::Grid;
use crate::write::replace;
use bytesize::ByteSize;
use dimloss::Model;
use std::path::Path;

pub fn write_model(path: &Path, model: &Model) -> Result<()> {
    replace(path, &model.to_bytes()?)
}

pub fn read_model(path: &Path, memory: u64) -> Result<Model> {
    let read = || {
        let needed = ByteSize(3 * std::fs::metadata(path)?.len());
        if needed.as_u64() > memory {
            fail!("reading it needs about {}; raise --memory", needed.display().si());
        }
        Ok(Model::from_bytes(&std::fs::read(path)?)?)
    };
    read().map_err(|error: Error| Error(format!("{}: {error}", path.display())))
}

/// Narrows `features` to those that the model knows. Returns their training means by column of the grid.
pub(crate) fn keep_known(
    grid: &mut Grid,
    features: &mut Vec<usize>,
    model: &Model,
) -> Result<Vec<Option<f64>>> {
    let names: Vec<String> = features.iter().map(|&at| grid.name_of(at)).collect();
    let mut means = vec![None; grid.columns.len()];
    for (found, &mean) in model.find_columns(&names)?.into_iter().zip(model.means()) {
        means[features[found]] = Some(mean);
    }
    let others = listed(features.extract_if(.., |at| means[*at].is_none()).map(|at| grid.name_of(at)));
    grid.notes
        .extend((!others.is_empty()).then(|| format!("left out the columns that the model lacks: {others}")));
    Ok(means)
}
