//! The columns that a saved model takes from a table of new rows.

use crate::error::{Result, listed};
use crate::grid::Grid;
use dimloss::{Model, note};

/// Narrows `features` to those that the model knows. Returns, by column of the grid, each one's place in the model.
pub(crate) fn keep_known(
    grid: &mut Grid,
    features: &mut Vec<usize>,
    model: &Model,
) -> Result<Vec<Option<usize>>> {
    // Columns without a header go by their order, even if the model's are named "2" and "1".
    if features.len() == model.columns().len() && features.iter().all(|&at| grid.columns[at].name.is_none()) {
        for (&at, name) in features.iter().zip(model.columns()) {
            grid.columns[at].name = Some(name.clone());
        }
    }
    let names: Vec<String> = features.iter().map(|&at| grid.name_of(at)).collect();
    let mut places = vec![None; grid.columns.len()];
    for (place, found) in model.find_columns(&names)?.into_iter().enumerate() {
        places[features[found]] = Some(place);
    }
    let others = listed(features.extract_if(.., |at| places[*at].is_none()).map(|at| grid.name_of(at)));
    grid.notes
        .extend((!others.is_empty()).then(|| note!("left out the columns that the model lacks: {others}")));
    Ok(places)
}
