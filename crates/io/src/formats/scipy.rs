//! The `.npz` of `scipy.sparse.save_npz`.

use super::common::budget::Budget;
use super::common::sparse::Compressed;
use super::foreign;
use super::numpy::Archive;
use crate::error::{Error, Result, fail};
use crate::grid::Grid;
use crate::grid::stream::{Sink, Stream};
use crate::options::ReadOptions;
use std::path::Path;

pub(super) fn is_sparse(archive: &Archive) -> bool {
    ["format", "shape", "data"].iter().all(|name| archive.find(name).is_some())
}

pub(super) fn read(path: &Path, options: &ReadOptions) -> Result<Grid> {
    let mut archive = Archive::open(path)?;
    let format = archive.array("format")?.texts(&mut Budget::new(0, 0, options))?.concat();
    let (rows, columns) = {
        let mut shape = archive.array("shape")?.numbers()?;
        if shape.left() != 2 {
            fail!("the sparse array has {} axes; reshape it to one row for each item", shape.left());
        }
        (shape.take_index()?, shape.take_index()?)
    };
    if !(format == "coo" && archive.find("row").is_some()) && format != "csr" && format != "csc" {
        return Err(foreign::OTHER_SPARSE.refusal(path));
    }
    options.afford_sparse(rows, columns)?;
    let (entries, path) = (archive.array("data")?.numbers()?.left(), path.to_owned());
    let stream = Stream::new(rows, columns, move |sink| read_entries(&path, &format, (rows, columns), sink))?;
    Grid::of_stream(stream, entries, options)
}

fn read_entries(path: &Path, format: &str, shape: (usize, usize), sink: &mut Sink) -> Result<()> {
    // Three arrays are read side by side, each through a handle of its own.
    let (mut first, mut second, mut third) =
        (Archive::open(path)?, Archive::open(path)?, Archive::open(path)?);
    let mut data = third.array("data")?.numbers()?;
    if format != "coo" {
        let (indptr, indices) = (first.array("indptr")?.numbers()?, second.array("indices")?.numbers()?);
        let add = |row, column, value| sink.add(row, column, value);
        return Compressed { indptr, indices, data }.for_each_cell(shape, format == "csr", add);
    }
    let (mut row, mut column) = (first.array("row")?.numbers()?, second.array("col")?.numbers()?);
    if row.left() != data.left() || column.left() != data.left() {
        return Err(Error::damaged("its arrays differ in length"));
    }
    while data.left() > 0 {
        sink.add(row.take_index()?, column.take_index()?, data.take()?.value())?;
    }
    Ok(())
}
