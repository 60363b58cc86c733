//! NumPy's `.npy` and `.npz`.

use crate::error::{Error, Result, fail, listed, quoted};
use crate::grid::{Declared, Grid, spelt};
use crate::options::{ReadOptions, Setting};
use npyz::{DType, Deserialize, NpyFile, Order, TypeChar};
use std::io::{BufReader, Read};

/// The header's length is read before the header, and a damaged one can claim gigabytes.
const LONGEST_HEADER: u32 = 1 << 20;

fn open(mut bytes: impl Read, options: &ReadOptions) -> Result<(NpyFile<impl Read>, usize, usize)> {
    let mut start = [0; 12];
    bytes.read_exact(&mut start)?;
    if start[6] > 1 && u32::from_le_bytes(start.as_chunks::<4>().0[2]) > LONGEST_HEADER {
        return Err(Error::damaged("it does not start as a NumPy array does"));
    }
    let file = NpyFile::new(BufReader::new(std::io::Cursor::new(start).chain(bytes)))?;
    let (rows, columns) = match *file.shape() {
        [rows] => (rows as usize, 1),
        [rows, columns] => (rows as usize, columns as usize),
        ref shape => fail!("the array has the shape {shape:?}; reshape it to one row for each item"),
    };
    options.afford(rows, columns)?;
    Ok((file, rows, columns))
}

/// The values, row after row.
fn values<T: Deserialize>(
    file: NpyFile<impl Read>,
    rows: usize,
    columns: usize,
    convert: impl Fn(T) -> f64,
) -> Result<Vec<f64>> {
    let (by_columns, mut values) = (file.order() == Order::Fortran, vec![0.0; rows * columns]);
    for (at, value) in file.data::<T>().map_err(Error::damaged)?.enumerate() {
        values[if by_columns { at % rows * columns + at / rows } else { at }] = convert(value?);
    }
    Ok(values)
}

fn numbers(file: NpyFile<impl Read>, rows: usize, columns: usize) -> Result<Vec<f64>> {
    let kind = if let DType::Plain(kind) = file.dtype() {
        Some((kind.type_char(), kind.size_field()))
    } else {
        None
    };
    match kind {
        Some((TypeChar::Float, 8)) => values::<f64>(file, rows, columns, |value| value),
        Some((TypeChar::Float, 4)) => values::<f32>(file, rows, columns, f64::from),
        Some((TypeChar::Float, 2)) => values::<half::f16>(file, rows, columns, f64::from),
        Some((TypeChar::Int, 8)) => values::<i64>(file, rows, columns, |value| value as f64),
        Some((TypeChar::Int, 4)) => values::<i32>(file, rows, columns, f64::from),
        Some((TypeChar::Int, 2)) => values::<i16>(file, rows, columns, f64::from),
        Some((TypeChar::Int, 1)) => values::<i8>(file, rows, columns, f64::from),
        Some((TypeChar::Uint, 8)) => values::<u64>(file, rows, columns, |value| value as f64),
        Some((TypeChar::Uint, 4)) => values::<u32>(file, rows, columns, f64::from),
        Some((TypeChar::Uint, 2)) => values::<u16>(file, rows, columns, f64::from),
        Some((TypeChar::Uint, 1)) => values::<u8>(file, rows, columns, f64::from),
        Some((TypeChar::Bool, _)) => values::<bool>(file, rows, columns, f64::from),
        _ => fail!(
            "the array's type is {}; save it with .astype(float), or labels with .astype(str)",
            file.dtype().descr()
        ),
    }
}

pub(crate) fn read(bytes: impl Read, options: &ReadOptions) -> Result<Grid> {
    let (file, rows, columns) = open(bytes, options)?;
    Ok(Grid::numbers(rows, columns, numbers(file, rows, columns)?))
}

/// A list of labels, whether they are stored as text or as numbers.
pub(crate) fn read_texts(bytes: impl Read, options: &ReadOptions) -> Result<Vec<String>> {
    let (file, rows, columns) = open(bytes, options)?;
    if columns != 1 {
        fail!("labels must be one column, and this array has {columns}");
    }
    if let DType::Plain(kind) = file.dtype() {
        options.afford(rows.max(1).saturating_mul(kind.size_field() as usize) / 8, 1)?;
    }
    match file.try_data::<String>() {
        Ok(texts) => Ok(texts.collect::<Result<_, _>>()?),
        Err(file) => Ok(numbers(file, rows, 1)?.into_iter().map(spelt).collect()),
    }
}

/// The array `part`, else `X`, else the only one. `y`, or the array that the `label` option names, labels it.
pub(crate) fn read_archive(file: std::fs::File, part: Option<&str>, options: &ReadOptions) -> Result<Grid> {
    let mut archive = zip::ZipArchive::new(file).map_err(Error::damaged)?;
    let entries = (0..archive.len())
        .map(|at| Ok(archive.by_index_raw(at)?.name()?.trim_end_matches(".npy").to_owned()));
    let names: Vec<String> = entries.collect::<zip::result::ZipResult<_>>().map_err(Error::damaged)?;
    let find = |wanted: &str| {
        names
            .iter()
            .position(|name| name == wanted)
            .or(names.iter().position(|name| name.eq_ignore_ascii_case(wanted)))
    };
    if part.is_none() && find("indptr").or(find("row")).is_some() && find("format").is_some() {
        fail!("this is a SciPy sparse matrix; save it with scipy.io.mmwrite, or as a dense array");
    }
    let Some(chosen) = find(part.unwrap_or("X")).or((part.is_none() && names.len() == 1).then_some(0)) else {
        fail!(
            "there is no array {}; pick one of {} with FILE:NAME",
            quoted(part.unwrap_or("X")),
            listed(&names)
        );
    };
    let mut entry = BufReader::new(archive.by_index(chosen).map_err(Error::damaged)?);
    let mut grid = read(&mut entry, options)?;
    // The checksum is tested only at the end.
    std::io::copy(&mut entry.take(1), &mut std::io::sink())?;
    let usual = (options.label.is_none() && names[chosen].eq_ignore_ascii_case("X"))
        .then_some(("y", Declared::Label));
    for (name, declared) in
        options.label.iter().chain(&options.id).map(|name| (name.as_str(), Declared::Text)).chain(usual)
    {
        let Some(at) = find(name).filter(|&at| at != chosen) else { continue };
        let cells = read_texts(BufReader::new(archive.by_index(at).map_err(Error::damaged)?), options)
            .map_err(|error| error.within(quoted(name)))?;
        if cells.len() != grid.rows {
            fail!(
                "the array {} has {} entries for {} rows; {} leaves it out",
                quoted(name),
                cells.len(),
                grid.rows,
                Setting::Label.word("none")
            );
        }
        grid.add_side(&names[at], declared, cells);
    }
    Ok(grid)
}
