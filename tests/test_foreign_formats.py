"""Formats that dimloss does not read: each is named, and the line that it prints converts it."""

import bz2
import gzip
import json
import lzma
import os
import re
import sqlite3
import subprocess
import sys
import tarfile
import zipfile
from contextlib import closing
from pathlib import Path

import anndata
import biom
import flowio
import h5py
import hdf5plugin
import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadr
import pyreadstat
import pytest
import safetensors.numpy
import scipy.io
import scipy.sparse
import zarr

# Whole numbers, which every format keeps exactly.
VALUES = np.random.default_rng(0).poisson([9, 6, 4, 2], size=(40, 4)).astype(float)
IDS = [f"s{row}" for row in range(40)]
TABLE = pd.DataFrame(VALUES, columns=list("abcd"))
CSV = TABLE.to_csv(index=False).encode()


def cells():
    return anndata.AnnData(TABLE.set_axis(IDS))


def write_hdf5(name, arrays, how=None, **file_options):
    with h5py.File(name, "w", **file_options) as file:
        for path, array in arrays.items():
            file.create_dataset(path, data=array, **(how or {}))


def write_tenx(name):
    matrix = scipy.sparse.csr_matrix(VALUES)
    arrays = {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr, "shape": [4, 40]}
    arrays |= {"barcodes": np.array(IDS, "S"), "features/name": np.array(list("abcd"), "S")}
    write_hdf5(name, {f"matrix/{path}": array for path, array in arrays.items()}, hdf5plugin.LZ4())


def write_loom(name):
    names = {"col_attrs/CellID": np.array(IDS, h5py.string_dtype()), "row_attrs/Gene": np.array(list("abcd"), "S")}
    write_hdf5(name, {"matrix": VALUES.T} | names)


def write_matlab_hdf5(name):
    write_hdf5(name, {"X": VALUES.T}, userblock_size=512)
    with open(name, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")


def write_mudata(name):
    with h5py.File(name, "w") as file:
        anndata.io.write_elem(file, "obs", cells().obs)
        anndata.io.write_elem(file, "mod", {"adt": cells()[:, :2].copy(), "rna": cells()})


def write_biom(name):
    table = biom.Table(VALUES.T, list("abcd"), IDS)
    if "json" in name:
        Path(name).write_text(table.to_json("a test"))
    else:
        with h5py.File(name, "w") as file:
            table.to_hdf5(file, "a test")


def write_fcs(name):
    with open(name, "wb") as file:
        flowio.create_fcs(file, VALUES.ravel(), list("abcd"))


def write_sqlite(name):
    with closing(sqlite3.connect(name)) as database:
        TABLE.to_sql("my table", database, index=False)


def write_arrow_stream(name):
    table = pa.Table.from_pandas(TABLE)
    with pa.ipc.new_stream(name, table.schema) as stream:
        stream.write_table(table)


def write_netcdf(name):
    with scipy.io.netcdf_file(name, "w") as file:
        file.createDimension("rows", 40)
        file.createDimension("columns", 4)
        file.createVariable("X", "d", ("rows", "columns"))[:] = VALUES


def write_zip(name):
    with zipfile.ZipFile(name, "w") as archive:
        archive.writestr("table.csv", CSV)


def write_tar(name):
    Path("table.csv").write_bytes(CSV)
    with tarfile.open(name, "w:gz") as archive:
        archive.add("table.csv")


def write_gzipped_h5ad(name):
    cells().write_h5ad("plain.h5ad")
    Path(name).write_bytes(gzip.compress(Path("plain.h5ad").read_bytes()))


def packed(compress, data=CSV):
    return lambda name: Path(name).write_bytes(compress(data))


FORMATS = {
    "a.feather": ("Feather", TABLE.to_feather),
    "a.arrow": ("Arrow stream", write_arrow_stream),
    "a.orc": ("ORC", TABLE.to_orc),
    "old.dta": ("Stata", lambda name: TABLE.to_stata(name, write_index=False)),
    "new.dta": ("Stata", lambda name: TABLE.to_stata(name, write_index=False, version=118)),
    "a.sav": ("SPSS", lambda name: pyreadstat.write_sav(TABLE, name)),
    "a.xpt": ("SAS", lambda name: pyreadstat.write_xport(TABLE, name)),
    "a.rds": ("R data", lambda name: pyreadr.write_rds(name, TABLE, compress="gzip")),
    "a.RData": ("R data", lambda name: pyreadr.write_rdata(name, TABLE)),
    "a.mat": ("MATLAB", lambda name: scipy.io.savemat(name, {"X": scipy.sparse.csc_matrix(VALUES)})),
    "v73.mat": ("MATLAB 7.3", write_matlab_hdf5),
    'it\'s $HOME `x` "é" {out}!.pkl': ("pickle", TABLE.to_pickle),
    "a.safetensors": ("safetensors", lambda name: safetensors.numpy.save_file({"vectors": VALUES}, name)),
    "a.db": ("SQLite", write_sqlite),
    "a.fcs": ("FCS", write_fcs),
    "a.biom": ("BIOM", write_biom),
    "json.biom": ("BIOM", write_biom),
    "a.loom": ("Loom", write_loom),
    "a.h5mu": ("MuData", write_mudata),
    "a.h5": ("HDF5", lambda name: write_hdf5(name, {"run/vectors": VALUES})),
    "a.nc": ("NetCDF", write_netcdf),
    "zstd.h5ad": ("zstd", lambda name: cells().write_h5ad(name, compression=hdf5plugin.FILTERS["zstd"])),
    "lz4.h5": ("LZ4", write_tenx),
    "cells.zarr": ("AnnData in a Zarr", lambda name: cells().write_zarr(name)),
    "array.zarr": ("Zarr", lambda name: zarr.save(name, VALUES)),
    "parts": ("Parquet data set", lambda name: TABLE.assign(k="x").to_parquet(name, partition_cols=["k"])),
    "bsr.npz": ("SciPy sparse", lambda name: scipy.sparse.save_npz(name, scipy.sparse.bsr_matrix(VALUES))),
    "a.parquet.gz": ("gzipped", packed(gzip.compress, TABLE.to_parquet())),
    "a.h5ad.gz": ("gzipped", write_gzipped_h5ad),
    "a.csv.bz2": ("bzip2", packed(bz2.compress)),
    "a.csv.xz": ("xz", packed(lzma.compress)),
    "a.csv.zst": ("Zstandard", packed(lambda data: pa.compress(data, "zstd", asbytes=True))),
    "a.csv.lz4": ("LZ4", packed(lambda data: pa.compress(data, "lz4", asbytes=True))),
    "a.zip": ("zip", write_zip),
    "a.tar.gz": ("tar", write_tar),
}


@pytest.mark.parametrize("name", FORMATS)
def test_the_printed_line_converts(dimloss, same, name):
    called, write = FORMATS[name]
    write(name)
    message, line = dimloss.error(["inspect", name]).rstrip().split("\n")
    assert called in re.search("this is (.*), which dimloss does not read", message)[1]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    subprocess.run(line, shell=True, check=True, env=os.environ | {"PATH": path})
    converted = Path(re.search(r" it (?:in)?to (.*?)(?: \(after .*\))?:$", message)[1])
    converted = converted / "table.csv" if converted.is_dir() else converted
    found = dimloss.pca(converted.rename(f"converted{converted.suffix}"))
    if "id" in found:
        assert found["id"].tolist() == IDS
    same(found[["dim1", "dim2", "dim3"]], ids=False, labels=False, values=VALUES)


def test_formats_whose_converters_are_heavy_are_named(dimloss):
    with zipfile.ZipFile("a.pt", "w") as archive:
        archive.writestr("a/data.pkl", b"\x80\x02")
    Path("a.sas7bdat").write_bytes(bytes(12) + bytes.fromhex("c2ea8160b31411cf") + bytes(99))
    Path("a.xls").write_text(TABLE.to_html())
    for name, called in [("a.pt", "PyTorch"), ("a.sas7bdat", "SAS"), ("a.xls", "HTML")]:
        message, line = dimloss.error(f"inspect {name}").rstrip().split("\n")
        assert called in message
        compile(json.loads(line.removeprefix("  python -c ")), "line", "exec")


@pytest.mark.parametrize("first", ["ORC1", "PAR1", "BZh", "ARROW1", "FCS3.0", "$FL2", "MATLAB 5.0"])
def test_text_that_starts_like_a_signature_is_text(dimloss, same, first):
    TABLE.rename(columns={"a": first}).to_csv("data.mat", index=False)
    same(dimloss.pca("data.mat"), ids=False, labels=False, values=VALUES)
