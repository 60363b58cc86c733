//! Formats that dimloss does not read: what each is called, and a line that converts it.

use crate::error::Error;
use dimloss::note;
use std::path::Path;

/// What a conversion writes.
#[derive(PartialEq)]
enum Output {
    /// A file with this extension added to the name.
    File(&'static str),
    /// A file with the name's last extension taken off.
    Unpacked,
    /// A folder of files.
    Folder,
}

#[derive(PartialEq)]
pub(super) struct Foreign {
    /// What the file is, after "this is".
    what: &'static str,
    /// The Python packages that `code` needs.
    packages: &'static str,
    /// Python in which `{in}` and `{out}` stand for paths. It holds nothing that a shell expands.
    code: &'static str,
    output: Output,
    /// A sentence that the user should read before running the code.
    caution: &'static str,
}

const fn to(
    extension: &'static str,
    what: &'static str,
    packages: &'static str,
    code: &'static str,
) -> Foreign {
    Foreign { what, packages, code, output: Output::File(extension), caution: "" }
}

const fn packed(what: &'static str, packages: &'static str, code: &'static str) -> Foreign {
    Foreign { what, packages, code, output: Output::Unpacked, caution: "" }
}

const fn archive(what: &'static str, packages: &'static str, code: &'static str) -> Foreign {
    Foreign { what, packages, code, output: Output::Folder, caution: "" }
}

const PANDAS: &str = "pandas pyarrow";

const FEATHER: Foreign = to(
    "parquet",
    "a Feather (Arrow) file",
    PANDAS,
    "import pandas; pandas.read_feather({in}).to_parquet({out})",
);
const ARROW_STREAM: Foreign = to(
    "parquet",
    "an Arrow stream",
    "pyarrow",
    "import pyarrow.parquet; pyarrow.parquet.write_table(pyarrow.ipc.open_stream({in}).read_all(), {out})",
);
const ORC: Foreign =
    to("parquet", "an ORC file", PANDAS, "import pandas; pandas.read_orc({in}).to_parquet({out})");
const AVRO: Foreign = to(
    "parquet",
    "an Avro file",
    "fastavro pandas pyarrow",
    "import fastavro, pandas; pandas.DataFrame(fastavro.reader(open({in}, 'rb'))).to_parquet({out})",
);
const STATA: Foreign =
    to("parquet", "a Stata file", PANDAS, "import pandas; pandas.read_stata({in}).to_parquet({out})");
const SPSS: Foreign = to(
    "parquet",
    "an SPSS file",
    "pyreadstat pandas pyarrow",
    "import pyreadstat; pyreadstat.read_sav({in}, apply_value_formats=True)[0].to_parquet({out})",
);
const SAS: Foreign = to(
    "parquet",
    "a SAS file",
    "pyreadstat pandas pyarrow",
    "import pyreadstat; pyreadstat.read_sas7bdat({in})[0].to_parquet({out})",
);
const SAS_TRANSPORT: Foreign = to(
    "parquet",
    "a SAS transport file",
    "pyreadstat pandas pyarrow",
    "import pyreadstat; pyreadstat.read_xport({in})[0].to_parquet({out})",
);
const R_DATA: Foreign = Foreign {
    caution: " Only its first data frame or matrix is taken below; a Seurat or Bioconductor object must be exported from R.",
    ..to(
        "parquet",
        "an R data file (.rds or .RData)",
        "pyreadr pyarrow",
        "import pyreadr; list(pyreadr.read_r({in}).values())[0].to_parquet({out})",
    )
};
const MATLAB: Foreign = to(
    "npz",
    "a MATLAB file",
    "scipy",
    "import numpy, scipy.io; numpy.savez({out}, **{k: v.toarray() if hasattr(v, 'toarray') else v for k, v in scipy.io.loadmat({in}).items() if hasattr(v, 'shape')})",
);
/// MATLAB stores a matrix column after column, so h5py sees it transposed.
const MATLAB_HDF5: Foreign = to(
    "npz",
    "a MATLAB 7.3 file",
    "h5py",
    "import h5py, numpy; numpy.savez({out}, **{k: v[()].T for k, v in h5py.File({in}).items() if hasattr(v, 'shape')})",
);
const PICKLE: Foreign = Foreign {
    caution: " Loading a pickle runs code from it, so do this only if you trust its source.",
    ..to(
        "parquet",
        "a Python pickle",
        PANDAS,
        "import pandas; pandas.DataFrame(pandas.read_pickle({in})).to_parquet({out})",
    )
};
pub(super) const TORCH: Foreign = to(
    "npz",
    "a PyTorch file",
    "torch numpy",
    "import numpy, torch; t = torch.load({in}, 'cpu', weights_only=True); numpy.savez({out}, **{k: v.detach().double().numpy() for k, v in (t if isinstance(t, dict) else {'X': t}).items() if torch.is_tensor(v)})",
);
const SAFETENSORS: Foreign = to(
    "npz",
    "a safetensors file",
    "safetensors numpy",
    "import numpy, safetensors.numpy; numpy.savez({out}, **safetensors.numpy.load_file({in}))",
);
const SQLITE: Foreign = Foreign {
    caution: " Only its first table is taken below.",
    ..to(
        "parquet",
        "an SQLite database",
        PANDAS,
        "import pandas, sqlite3; db = sqlite3.connect({in}); table = db.execute('select name from sqlite_master where type = ?', ['table']).fetchone()[0]; pandas.read_sql(f'select * from [{table}]', db).to_parquet({out})",
    )
};
const FCS: Foreign = to(
    "parquet",
    "an FCS file of flow cytometry",
    "flowio pandas pyarrow",
    "import flowio, pandas; events = flowio.FlowData({in}); pandas.DataFrame(events.as_array(), columns=events.pnn_labels).to_parquet({out})",
);
pub(super) const BIOM: Foreign = to(
    "parquet",
    "a BIOM table",
    "biom-format pyarrow",
    "import biom; biom.load_table({in}).to_dataframe(dense=True).T.to_parquet({out})",
);
pub(super) const LOOM: Foreign = to(
    "h5ad",
    "a Loom file",
    "anndata",
    "import anndata, h5py, numpy; f = h5py.File({in}); read = lambda group: {k: numpy.char.decode(v[:].astype(bytes)) if v.dtype.kind in 'OS' else v[:] for k, v in f[group].items() if v.ndim == 1}; a = anndata.AnnData(f['matrix'][:].T, read('col_attrs'), read('row_attrs')); a.obs_names = list(a.obs.get('CellID', a.obs_names)); a.var_names = list(a.var.get('Gene', a.var_names)); a.write_h5ad({out})",
);
pub(super) const MUDATA: Foreign = Foreign {
    caution: " Only the modality rna, or else the first, is taken below.",
    ..to(
        "h5ad",
        "a MuData file",
        "anndata",
        "import anndata, h5py; mod = h5py.File({in})['mod']; anndata.io.read_elem(mod['rna' if 'rna' in mod else list(mod)[0]]).write_h5ad({out})",
    )
};
pub(super) const OLD_ANNDATA: Foreign = to(
    "h5ad",
    "an .h5ad file from before anndata 0.7",
    "anndata",
    "import anndata; anndata.read_h5ad({in}).write_h5ad({out})",
);
pub(super) const PANDAS_HDF5: Foreign = to(
    "parquet",
    "a pandas HDF5 store",
    "pandas tables pyarrow",
    "import pandas; pandas.read_hdf({in}).to_parquet({out})",
);
pub(super) const OTHER_HDF5: Foreign = to(
    "npz",
    "an HDF5 file that is neither AnnData's nor 10x Genomics'",
    "h5py",
    "import h5py, numpy; f = h5py.File({in}); names = []; f.visit(names.append); numpy.savez({out}, **{k: f[k].asstr()[...].astype(str) if f[k].dtype.kind in 'OS' else f[k][...] for k in names if hasattr(f[k], 'shape')})",
);
const NETCDF: Foreign = to(
    "npz",
    "a NetCDF file",
    "scipy",
    "import numpy, scipy.io; numpy.savez({out}, **{k: numpy.ma.filled(v[:].astype(float), numpy.nan) for k, v in scipy.io.netcdf_file({in}, mmap=False, maskandscale=True).variables.items() if v.shape and v.typecode() != 'c'})",
);
pub(super) const ANNDATA_ZARR: Foreign = to(
    "h5ad",
    "AnnData in a Zarr store",
    "anndata",
    "import anndata; anndata.read_zarr({in}).write_h5ad({out})",
);
pub(super) const ZARR: Foreign = to(
    "npz",
    "a Zarr store",
    "zarr",
    "import numpy, zarr; z = zarr.open({in}, mode='r'); numpy.savez({out}, **{k: v[...] for k, v in (z.arrays() if hasattr(z, 'arrays') else [('X', z)])})",
);
pub(super) const PARQUET_FOLDER: Foreign = to(
    "parquet",
    "a Parquet data set in several files",
    PANDAS,
    "import pandas; pandas.read_parquet({in}).to_parquet({out})",
);
pub(super) const OTHER_SPARSE: Foreign = to(
    "npz",
    "a SciPy sparse matrix in a layout other than CSR, CSC or COO",
    "scipy",
    "import scipy.sparse; scipy.sparse.save_npz({out}, scipy.sparse.load_npz({in}).tocsr())",
);
pub(super) const HTML: Foreign = to(
    "csv",
    "an HTML page",
    "pandas lxml",
    "import pandas; pandas.read_html({in})[0].to_csv({out}, index=False)",
);

pub(super) const GZIPPED: Foreign = packed(
    "a gzipped copy of a binary file",
    "",
    "import gzip, shutil; shutil.copyfileobj(gzip.open({in}), open({out}, 'xb'))",
);
const BZIP2: Foreign =
    packed("a bzip2 file", "", "import bz2, shutil; shutil.copyfileobj(bz2.open({in}), open({out}, 'xb'))");
const XZ: Foreign =
    packed("an xz file", "", "import lzma, shutil; shutil.copyfileobj(lzma.open({in}), open({out}, 'xb'))");
const ZSTANDARD: Foreign = packed(
    "a Zstandard file",
    "pyarrow",
    "import pyarrow, shutil; shutil.copyfileobj(pyarrow.input_stream({in}, 'zstd'), open({out}, 'xb'))",
);
const LZ4: Foreign = packed(
    "an LZ4 file",
    "pyarrow",
    "import pyarrow, shutil; shutil.copyfileobj(pyarrow.input_stream({in}, 'lz4'), open({out}, 'xb'))",
);
pub(super) const ZIP: Foreign =
    archive("a zip archive", "", "import zipfile; zipfile.ZipFile({in}).extractall({out})");
const TAR: Foreign =
    archive("a tar archive", "", "import tarfile; tarfile.open({in}).extractall({out}, filter='data')");
const SEVEN_ZIP: Foreign =
    archive("a 7z archive", "py7zr", "import py7zr; py7zr.SevenZipFile({in}).extractall({out})");

const COPY_HDF5: &str = "import h5py, hdf5plugin; old, new = h5py.File({in}), h5py.File({out}, 'w'); new.attrs.update(old.attrs); old.visititems(lambda name, x: (new.create_dataset(name, data=x[()], dtype=x.dtype) if hasattr(x, 'shape') else new.require_group(name)).attrs.update(x.attrs))";

/// The format of a file that starts with `head`. A weak sign counts only if the file is not text.
pub(super) fn recognise(head: &[u8], extension: &str, is_text: bool) -> Option<&'static Foreign> {
    let has = |at: usize, signature: &[u8]| head.get(at..).is_some_and(|rest| rest.starts_with(signature));
    let starts = |signature: &[u8]| has(0, signature);
    let mentions = |words: &[u8]| memchr::memmem::find(head, words).is_some();
    Some(match extension {
        _ if starts(b"FCS") && has(4, b".") && has(6, b"    ") => &FCS,
        _ if starts(b"HEADER RECORD*******LIB") => &SAS_TRANSPORT,
        _ if starts(b"{") && (extension == "biom" || mentions(b"\"Biological Observation Matrix")) => &BIOM,
        _ if starts(b"RDA2\n") || starts(b"RDA3\n") => &R_DATA,
        _ if is_text => return None,
        _ if starts(b"ARROW1") || starts(b"FEA1") => &FEATHER,
        _ if starts(b"ORC") => &ORC,
        _ if starts(b"Obj\x01") => &AVRO,
        _ if starts(b"<stata_dta>") => &STATA,
        _ if starts(b"$FL2") || starts(b"$FL3") => &SPSS,
        _ if has(12, b"\xc2\xea\x81\x60") => &SAS,
        _ if starts(b"X\n\0\0\0") || starts(b"RDX2\n") || starts(b"RDX3\n") => &R_DATA,
        _ if starts(b"MATLAB 7.3") => &MATLAB_HDF5,
        _ if starts(b"MATLAB 5.0") => &MATLAB,
        _ if starts(b"SQLite format 3\0") => &SQLITE,
        _ if starts(b"CDF\x01") || starts(b"CDF\x02") => &NETCDF,
        _ if has(5, b"\0\0\0{") => &SAFETENSORS,
        _ if has(257, b"ustar") => &TAR,
        _ if starts(b"7z\xbc\xaf\x27\x1c") => &SEVEN_ZIP,
        _ if starts(b"\xff\xff\xff\xff") && has(6, b"\0\0") => &ARROW_STREAM,
        // R may pack its files with bzip2 or xz.
        "rds" | "rda" | "rdata" => &R_DATA,
        _ if starts(b"BZh") => &BZIP2,
        _ if starts(b"\xfd7zXZ\0") => &XZ,
        _ if starts(b"\x28\xb5\x2f\xfd") => &ZSTANDARD,
        _ if starts(b"\x04\x22\x4d\x18") => &LZ4,
        "pt" | "pth" if starts(b"\x80") => &TORCH,
        _ if matches!(head, [0x80, 2..=5, ..]) => &PICKLE,
        "dta" if matches!(head, [102..=115, 1 | 2, ..]) => &STATA,
        _ => return None,
    })
}

/// The refusal of an HDF5 array that is stored through a filter that only a plug-in undoes.
pub(super) fn hdf5_filter(filter: u16, path: &Path) -> Error {
    let what = match filter {
        4 => "an HDF5 file compressed with SZIP",
        5 => "an HDF5 file packed with N-bit",
        307 => "an HDF5 file compressed with bzip2",
        32001 | 32026 => "an HDF5 file compressed with Blosc",
        32004 => "an HDF5 file compressed with LZ4",
        32008 => "an HDF5 file compressed with Bitshuffle",
        32013 => "an HDF5 file compressed with ZFP",
        32015 => "an HDF5 file compressed with Zstandard (zstd)",
        _ => "an HDF5 file compressed by a plug-in",
    };
    let is_anndata = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("h5ad"));
    if is_anndata {
        let code =
            "import anndata, hdf5plugin; anndata.read_h5ad({in}).write_h5ad({out}, compression='gzip')";
        return to("h5ad", what, "anndata hdf5plugin", code).refusal(path);
    }
    to("h5", what, "h5py hdf5plugin", COPY_HDF5).refusal(path)
}

/// A Python string that means the same inside any shell's double quotes.
fn literal(path: &str) -> String {
    let spelt = |letter: char| match letter {
        _ if letter.is_alphanumeric() || " ._-/:+,=@()".contains(letter) => letter.to_string(),
        '\0'..='\u{ff}' => format!("\\x{:02x}", u32::from(letter)),
        _ => format!("\\U{:08x}", u32::from(letter)),
    };
    format!("'{}'", path.chars().map(spelt).collect::<String>())
}

impl Foreign {
    /// The error that names the format. Its last line is a command.
    pub fn refusal(&self, path: &Path) -> Error {
        self.refusal_of(self.what, path)
    }

    /// The refusal of a gzipped file of this format. Only R's and tar's converters unpack one themselves.
    pub fn refusal_of_gzipped(&self, path: &Path) -> Error {
        if [R_DATA, TAR].contains(self) {
            return self.refusal(path);
        }
        GZIPPED.refusal_of(&format!("a gzipped copy of {}", self.what), path)
    }

    fn refusal_of(&self, what: &str, path: &Path) -> Error {
        let Self { packages, code, output, caution, .. } = self;
        if !path.is_file() && !path.is_dir() {
            return Error(note!(
                "this is {what}, which dimloss does not read. Save it to a file and name that, to get a line that converts it"
            ));
        }
        let input = path.components().as_path().to_string_lossy();
        let (verb, written) = match output {
            Output::File(extension) if let Some(stem) = input.strip_suffix(&format!(".{extension}")) => {
                ("converts it to", format!("{stem}-converted.{extension}"))
            }
            Output::File(extension) => ("converts it to", format!("{input}.{extension}")),
            Output::Unpacked if path.extension().is_some() => {
                ("unpacks it to", path.with_extension("").to_string_lossy().into())
            }
            Output::Unpacked => ("unpacks it to", format!("{input}.unpacked")),
            Output::Folder => ("unpacks it into", format!("{input}.unpacked")),
        };
        let needs =
            if packages.is_empty() { String::new() } else { format!(" (after pip install {packages})") };
        let code = code.replace("{in}", &literal(&input)).replace("{out}", &literal(&written));
        Error(note!(
            "this is {what}, which dimloss does not read.{caution} This line {verb} {written}{needs}:\n  python -c \"{code}\""
        ))
    }
}
