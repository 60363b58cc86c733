//! The `.npz` of `scipy.sparse.save_npz`.

use super::common::budget::Budget;
use super::common::sparse::{Compressed, Entries};
use super::foreign;
use super::numpy::Archive;
use crate::error::{Error, Result, fail};
use crate::grid::Grid;
use crate::options::ReadOptions;
use std::path::Path;

pub(super) fn is_sparse(archive: &Archive) -> bool {
    ["format", "shape", "data"].iter().all(|name| archive.find(name).is_some())
}

pub(super) fn read(path: &Path, options: &ReadOptions) -> Result<Grid> {
    // Three arrays are read side by side, each through a handle of its own.
    let (mut first, mut second, mut third) =
        (Archive::open(path)?, Archive::open(path)?, Archive::open(path)?);
    let format = first.array("format")?.texts(&mut Budget::new(0, 0, options))?.concat();
    let (rows, columns) = {
        let mut shape = first.array("shape")?.numbers()?;
        if shape.left() != 2 {
            fail!("the sparse array has {} axes; reshape it to one row for each item", shape.left());
        }
        (shape.take_index()?, shape.take_index()?)
    };
    let is_coo = format == "coo" && first.find("row").is_some();
    if !is_coo && format != "csr" && format != "csc" {
        return Err(foreign::OTHER_SPARSE.refusal(path));
    }
    options.afford(rows, columns)?;
    let mut data = third.array("data")?.numbers()?;
    if !is_coo {
        let (indptr, indices) = (first.array("indptr")?.numbers()?, second.array("indices")?.numbers()?);
        return Compressed { indptr, indices, data }.into_grid(rows, columns, format == "csr");
    }
    let (mut row, mut column) = (first.array("row")?.numbers()?, second.array("col")?.numbers()?);
    if row.left() != data.left() || column.left() != data.left() {
        return Err(Error::damaged("its arrays differ in length"));
    }
    let mut entries = Entries::new(rows, columns);
    while data.left() > 0 {
        entries.add(row.take_index()?, column.take_index()?, data.take()?.value())?;
    }
    Ok(entries.into_grid())
}
