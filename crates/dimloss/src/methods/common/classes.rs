//! What the supervised methods share.

use crate::error::{Result, ensure};
use crate::space::Space;

/// Refuses labels from which nothing can be learnt, and returns the number of classes.
pub fn check_classes(space: &Space) -> Result<usize> {
    let (classes, labelled) = (space.labels()?.sizes.len(), space.labels()?.labelled());
    let which = if labelled < space.len() { "labelled " } else { "" };
    ensure!(labelled >= 3, "it needs 3 labelled rows, and there are {labelled}");
    ensure!(classes > 1, "all {which}rows have the same label");
    ensure!(classes < labelled, "every {which}row has a label of its own");
    Ok(classes)
}

/// The rows that a projection learns from.
pub fn labelled_rows(all: &Space) -> Result<&Space> {
    let space = all.labelled_part().map_or(all, |part| &part.space);
    ensure!(space.values().spread() > 0.0, "the labelled rows are all identical");
    Ok(space)
}

pub fn partly_labelled_note(id: &str, labelled: &Space, all: &Space) -> Option<String> {
    let count = labelled.len();
    (count < all.len())
        .then(|| format!("{id} was fitted on the {count} labelled rows, and the others were projected"))
}
