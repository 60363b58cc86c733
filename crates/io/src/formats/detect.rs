//! Picks the reader of a file or a folder: by its first bytes, else by its extension.

pub(crate) use super::common::bytes::Bytes;
use super::common::hdf5::Hdf5;
use super::numpy::{self, Archive};
use super::tenx::{self, Companions};
use super::{anndata, foreign, matrix_market, plain_text, scipy, spreadsheet};
use crate::error::{Error, Result, fail, listed};
use crate::grid::Grid;
use crate::options::ReadOptions;
use std::path::Path;

#[derive(Clone, Copy, PartialEq)]
enum Format {
    /// Any that `plain_text` tells apart.
    Text,
    Npy,
    Npz,
    Workbook,
    Parquet,
    Hdf5,
}

impl Format {
    fn of_extension(extension: &str) -> Self {
        match extension {
            "npy" => Self::Npy,
            "npz" => Self::Npz,
            "xlsx" | "xlsm" | "xlsb" | "xls" | "ods" => Self::Workbook,
            "parquet" | "pq" => Self::Parquet,
            "h5ad" | "h5" | "hdf5" => Self::Hdf5,
            _ => Self::Text,
        }
    }
}

/// Whether bytes could be text. UTF-16 holds zeros, but starts with a byte-order mark.
fn is_text(head: &[u8]) -> bool {
    head.starts_with(b"\xff\xfe") || head.starts_with(b"\xfe\xff") || !head.iter().any(|&byte| byte < b'\t')
}

fn choose(head: &[u8], gzipped: bool, path: &Path, extension: &str) -> Result<Format> {
    let is_text = is_text(head);
    if head.starts_with(numpy::SIGNATURE) {
        return Ok(Format::Npy);
    }
    if head.starts_with(b"version https://git-lfs") {
        fail!("this is a Git LFS pointer, not the file itself; fetch that with git lfs pull");
    }
    if head.starts_with(b"PK\x03\x04") {
        return zipped(path, extension);
    }
    if let Some(format) = foreign::recognise(head, extension, is_text) {
        return Err(if gzipped { format.refusal_of_gzipped(path) } else { format.refusal(path) });
    }
    let start = head.trim_ascii_start().iter().take(16).map(u8::to_ascii_lowercase).collect::<Vec<_>>();
    if [&b"<!doctype html"[..], b"<html", b"<table"].iter().any(|tag| start.starts_with(tag)) {
        return Err(foreign::HTML.refusal(path));
    }
    Ok(match Format::of_extension(extension) {
        _ if head.starts_with(b"\x89HDF\r\n") => Format::Hdf5,
        _ if head.starts_with(b"\xd0\xcf\x11\xe0") => Format::Workbook,
        _ if head.starts_with(b"PAR1") && !is_text => Format::Parquet,
        _ if head.starts_with(b"PARE") && !is_text => {
            fail!("this Parquet file is encrypted; save a plain copy")
        }
        // Instruments and pipelines often call their tab-separated tables .xls.
        _ if is_text => Format::Text,
        format => format,
    })
}

/// What a zip file is, by the names in it.
fn zipped(path: &Path, extension: &str) -> Result<Format> {
    let by_extension = Format::of_extension(extension);
    // One that is gzipped, or comes through a pipe, cannot be looked into.
    let Some(Ok(Archive { names, .. })) = path.is_file().then(|| Archive::open(path)) else {
        return Ok(if by_extension == Format::Workbook { by_extension } else { Format::Npz });
    };
    let has = |ending: &str| names.iter().any(|name| name.ends_with(ending));
    match by_extension {
        _ if has("/data.pkl") => Err(foreign::TORCH.refusal(path)),
        _ if has("xl/workbook.xml") || has("xl/workbook.bin") || has("content.xml") => Ok(Format::Workbook),
        Format::Workbook | Format::Npz => Ok(by_extension),
        _ => Err(foreign::ZIP.refusal(path)),
    }
}

/// Reads the file at `path`, which `bytes` has opened. `extension` is the one that the user gave, if any.
pub(crate) fn read_file(
    mut bytes: Bytes,
    path: &Path,
    extension: &str,
    part: Option<&str>,
    options: &ReadOptions,
) -> Result<Grid> {
    let head = bytes.reader.fill_buf()?;
    let is_matrix_market = head.starts_with(matrix_market::BANNER.as_bytes());
    let format = if options.format.is_some() && !head.starts_with(numpy::SIGNATURE) {
        Format::of_extension(extension)
    } else {
        choose(head, bytes.gzipped, path, extension)?
    };
    if is_matrix_market && let Some(companions) = Companions::of(path) {
        return tenx::read_files(path, &companions, false, part, options);
    }
    if is_matrix_market && format == Format::Text && part.is_none() && path.is_file() {
        return matrix_market::MatrixMarket::open(bytes.reader)?.into_grid(Some(path), options);
    }
    match format {
        Format::Text | Format::Npy if part.is_some() => {
            fail!(
                "only spreadsheets, .npz, .parquet, .h5ad and 10x Genomics files have parts to pick after a colon"
            )
        }
        Format::Text => plain_text::read(bytes.reader, extension, options),
        Format::Npy => numpy::read(bytes.reader, options),
        _ if !path.is_file() => {
            fail!("only text and .npy can come through a pipe; save this to a file, and name that")
        }
        _ if bytes.gzipped => Err(foreign::GZIPPED.refusal(path)),
        Format::Npz => match Archive::open(path)? {
            archive if part.is_none() && scipy::is_sparse(&archive) => scipy::read(path, options),
            archive => archive.read(part, options),
        },
        Format::Workbook => spreadsheet::read(path, part, options),
        #[cfg(feature = "parquet")]
        Format::Parquet => super::parquet::read(std::fs::File::open(path)?, part, options),
        #[cfg(not(feature = "parquet"))]
        Format::Parquet => {
            fail!("this build of dimloss was made without Parquet; save the table as CSV or .npy")
        }
        Format::Hdf5 => read_hdf5(&Hdf5::open(path)?, part, options),
    }
}

/// Many formats are HDF5 inside. Their groups tell them apart.
fn read_hdf5(file: &Hdf5, part: Option<&str>, options: &ReadOptions) -> Result<Grid> {
    let (tenx_groups, members) = (tenx::groups(file), file.members(""));
    let has = |name: &str| members.iter().any(|member| member == name);
    let format = match () {
        () if !tenx_groups.is_empty() => return tenx::read_hdf5(file, &tenx_groups, part, options),
        () if has("obs") && file.has_group("mod") => foreign::MUDATA,
        () if has("obs") && has("var") => return anndata::read(file, part, options),
        () if has("observation") && has("sample") => foreign::BIOM,
        () if has("matrix") && has("col_attrs") => foreign::LOOM,
        () if members.iter().any(|group| file.attribute(group, "pandas_type").is_some()) => {
            foreign::PANDAS_HDF5
        }
        () => foreign::OTHER_HDF5,
    };
    Err(format.refusal(file.path))
}

pub(crate) fn read_folder(path: &Path, part: Option<&str>, options: &ReadOptions) -> Result<Grid> {
    let mut names = names_in(path)?;
    names.sort();
    let has = |name: &str| names.iter().any(|own| own == name);
    if [".zgroup", ".zarray", "zarr.json"].into_iter().any(has) {
        return Err(
            if has("obs") && has("var") { foreign::ANNDATA_ZARR } else { foreign::ZARR }.refusal(path)
        );
    }
    let is_counts = |matrix: &Path| Companions::of(matrix).is_some();
    let mut matrices: Vec<&String> = names.iter().filter(|name| is_counts(&path.join(name))).collect();
    // A matrix may lie beside its gzipped copy.
    matrices.dedup_by(|a, b| tenx::matrix_stem(a) == tenx::matrix_stem(b));
    if let [only] = matrices[..]
        && let Some(companions) = Companions::of(&path.join(only))
    {
        return tenx::read_files(&path.join(only), &companions, true, part, options)
            .map_err(|error: Error| error.within(only));
    }
    if !matrices.is_empty() {
        fail!(
            "this folder holds the counts of several samples; name one of {} in it, with {}",
            listed(matrices),
            crate::options::Setting::Transpose.on()
        );
    }
    let holds_counts = |folder: &Path| {
        names_in(folder).is_ok_and(|names| names.iter().any(|name| is_counts(&folder.join(name))))
    };
    let inner: Vec<&String> = names.iter().filter(|name| holds_counts(&path.join(name))).collect();
    if !inner.is_empty() {
        fail!("this is a folder; name the one in it that holds the counts: {}", listed(inner));
    }
    // Spark and Arrow write a data set as parts, or as a folder for each value of a column.
    let is_part =
        |name: &String| name.ends_with(".parquet") && name.starts_with("part") || name.contains('=');
    let mut visible = names.iter().filter(|name| !name.starts_with(['.', '_'])).peekable();
    if visible.peek().is_some() && visible.all(is_part)
        || path.extension().is_some_and(|ending| ending == "parquet")
    {
        return Err(foreign::PARQUET_FOLDER.refusal(path));
    }
    if names.iter().any(|name| tenx::matrix_stem(name).is_some()) {
        fail!(
            "this folder lacks the barcodes.tsv or features.tsv of 10x Genomics counts; name the matrix in it"
        );
    }
    fail!("this is a folder; name the files in it")
}

fn names_in(folder: &Path) -> Result<Vec<String>> {
    std::fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into())).collect()
}
