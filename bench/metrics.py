"""The dissimilarities beside SciPy, the neighbour methods under them, and the search in a sparse table."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
from harness import Array, Row, dimloss, saved, timed
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.neighbors import NearestNeighbors


def community(rows: int, columns: int) -> Array:
    """Counts of species that each favour one place on four gradients."""
    rng = np.random.default_rng(0)
    sites, optima = rng.random((rows, 4)), rng.random((columns, 4))
    squares = (sites**2).sum(axis=1)[:, None] + (optima**2).sum(axis=1) - 2 * sites @ optima.T
    return np.asarray(rng.poisson(rng.lognormal(2, 0.7, columns) * np.exp(-4 * squares)), dtype=float)


def dissimilarities(rows: int = 5000, columns: int = 500) -> Iterator[Row]:
    x = community(rows, columns)
    y = x[:, :2].copy()
    for metric, given in [("braycurtis", x), ("jaccard", x > 0)]:
        ours = dimloss("score", saved("x", x), saved("y", y), "--metric", metric, "--measures=raw_stress", "--exact")
        seconds, theirs = timed(partial(pdist, given, metric))
        ratio = ours.result["maps"][0]["scores"]["raw_stress"]["value"] / ((theirs - pdist(y)) ** 2).sum()
        check = f"`raw_stress` differs by {abs(ratio - 1):.0e} of itself"
        yield Row(f"`{metric}` distances; {rows:,} × {columns}", ours, "SciPy's `pdist`", seconds, "5×", check)


def large_metrics(rows: int = 100_000) -> Iterator[Row]:
    data = saved("x", community(rows, 50))
    for spec, metric in product(("umap", "tsne"), ("manhattan", "braycurtis", "jaccard", "gower")):
        ours = dimloss("embed", data, "--metric", metric, "-m", spec, "-o", "y.npy", runs=1)
        recall = re.search(r"[\d.]+% of the true ones", " ".join(ours.result["notes"]))
        yield Row(f"`{spec}` under `{metric}`; {rows:,} rows", ours, check=recall[0] if recall else "")


def sparse_search(rows: int = 3774, columns: int = 16_791) -> Iterator[Row]:
    """`inspect` searches twice, and its time includes reading the table."""
    rng = np.random.default_rng(0)
    x = rng.poisson(rng.lognormal(-4, 1.6, columns), size=(rows, columns)).astype(np.float64)
    ours, table = dimloss("inspect", saved("x", x), runs=1), sparse.csr_array(x)
    seconds, _ = timed(lambda: NearestNeighbors(n_neighbors=12, n_jobs=-1).fit(table).kneighbors())
    work = f"`inspect`; {rows:,} × {columns:,}, {table.nnz / x.size:.0%} non-zero"
    yield Row(work, ours, "scikit-learn's sparse neighbours", seconds, "1×")
