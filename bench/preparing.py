"""From a file of raw counts to principal components, beside scanpy."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import scipy.sparse
from harness import WORK, Row, dimloss

GENES = 20_000
BLOCK = 2_000

# It runs in a process of its own, for its peak memory. A small run first leaves imports and compiling out.
SCANPY = """
import json, resource, sys, time
import numpy as np, scanpy as sc

def prepare(cells):
    sc.pp.filter_genes(cells, min_cells=3)
    sc.pp.normalize_total(cells, target_sum=1e4)
    sc.pp.log1p(cells)
    sc.pp.highly_variable_genes(cells, n_top_genes=2000, subset=True)
    sc.pp.scale(cells, max_value=10)
    sc.pp.pca(cells, n_comps=50, svd_solver="covariance_eigh")
    return cells.obsm["X_pca"]

prepare(sc.read_h5ad(sys.argv[1], backed="r")[:2500].to_memory())
start = time.perf_counter()
np.save("scanpy.npy", prepare(sc.read_h5ad(sys.argv[1])))
print(json.dumps([time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss]))
"""


def counts_file(cells: int) -> Path:
    """Poisson counts of twenty kinds of cell at unequal depths, 5% of them non-zero, written a block at a time."""
    path = WORK / f"counts-{cells}.h5ad"
    if path.exists():
        return path
    rng = np.random.default_rng(0)
    rates = rng.lognormal(-4.45, 1.8, GENES) * rng.lognormal(
        0, rng.choice([0.1, 1.2], GENES, p=[0.9, 0.1]), (20, GENES)
    )
    totals, bounds = rates.sum(axis=1), np.cumsum(rates, axis=1)

    def drawn() -> scipy.sparse.csr_matrix:
        kinds = rng.integers(20, size=BLOCK)
        depths = rng.poisson(totals[kinds] * rng.lognormal(0, 0.4, BLOCK))
        genes = [
            np.searchsorted(bounds[k], np.sort(rng.random(n)) * totals[k]) for k, n in zip(kinds, depths, strict=True)
        ]
        stored = (np.ones(depths.sum(), np.float32), np.concatenate(genes), np.r_[0, np.cumsum(depths)])
        block = scipy.sparse.csr_matrix(stored, shape=(BLOCK, GENES))
        block.sum_duplicates()
        return block

    names = [
        pd.DataFrame(index=[f"{kind}{at}" for at in range(count)]) for kind, count in [("cell", cells), ("gene", GENES)]
    ]
    unfinished = path.with_suffix(".part")
    anndata.AnnData(obs=names[0], var=names[1]).write_h5ad(unfinished)
    with h5py.File(unfinished, "a") as file:
        group = file.create_group("X")
        group.attrs.update({"encoding-type": "csr_matrix", "encoding-version": "0.1.0", "shape": (cells, GENES)})
        data, indices = (
            group.create_dataset(name, (0,), kind, maxshape=(None,), chunks=(1 << 18,))
            for name, kind in [("data", "f4"), ("indices", "i4")]
        )
        lengths = []
        for _ in range(cells // BLOCK):
            block = drawn()
            for array, more in [(data, block.data), (indices, block.indices)]:
                array.resize((len(array) + block.nnz,))
                array[-block.nnz :] = more
            lengths.append(np.diff(block.indptr))
        group["indptr"] = np.r_[0, np.cumsum(np.concatenate(lengths), dtype=np.int64)]
    return unfinished.rename(path)


def counts() -> Iterator[Row]:
    path = counts_file(100_000)
    ours = dimloss("prepare", path, "--prepare", "counts", "-o", "components.npy")
    peer = subprocess.run([sys.executable, "-c", SCANPY, path], cwd=WORK, capture_output=True, text=True, check=True)
    seconds, peak = json.loads(peer.stdout)
    megabytes = peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6
    found, expected = (np.linalg.norm(np.load(WORK / name), axis=0) for name in ["components.npy", "scanpy.npy"])
    check = f"scanpy {megabytes:.0f} MB; the components' lengths agree to {abs(found / expected - 1).max():.0e}"
    yield Row("`counts`, 100,000 cells × 20,000 genes", ours, "scanpy", seconds, "3×, a fifth of its memory", check)


def million_cells() -> Iterator[Row]:
    """The file takes 8 GB of disk."""
    ours = dimloss("prepare", counts_file(1_000_000), "--prepare", "counts", "-o", "components.npy", runs=1)
    yield Row("`counts`, 1,000,000 cells × 20,000 genes", ours, target="2 GB")
