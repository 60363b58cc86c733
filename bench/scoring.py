"""Scoring beside ZADU, scikit-learn and NumPy, and reading beside pandas and pyarrow."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from harness import WORK, Array, Ours, Row, clusters, dimloss, saved, timed
from scipy.spatial.distance import cdist
from sklearn.manifold import trustworthiness
from zadu import ZADU

K = 7
NEAR = [{"id": name, "params": {"k": K}} for name in ("tnc", "mrre", "lcmc")]


def score(x: Array, y: Array, measures: str) -> tuple[Ours, dict[str, float]]:
    ours = dimloss("score", saved("x", x), saved("y", y), "--measures", measures)
    return ours, {name: found["value"] for name, found in ours.result["maps"][0]["scores"].items()}


def zadu(specs: list[dict[str, Any]], x: Array, y: Array) -> tuple[float, dict[str, float]]:
    ZADU(specs, x[:300]).measure(y[:300])  # leaves any compiling out of the time
    seconds, found = timed(lambda: ZADU(specs, x).measure(y))
    return seconds, {name: value for part in found for name, value in part.items()}


def differing(*pairs: tuple[float, float]) -> str:
    return f"values differ by {max(abs(a - b) for a, b in pairs):.0e}"


def near_ranks() -> Iterator[Row]:
    x, y = clusters(10_000)
    ours, values = score(x, y, "trustworthiness,continuity,mrre,lcmc")
    seconds, theirs = zadu(NEAR, x, y)
    theirs["mrre"] = 1 - (theirs["mrre_false"] + theirs["mrre_missing"]) / 2
    check = differing(*((value, theirs[name]) for name, value in values.items()))
    yield Row("trustworthiness, continuity, `mrre`, `lcmc`; n = 10,000", ours, "ZADU", seconds, "150×", check)


def large_trustworthiness() -> Iterator[Row]:
    x, y = clusters(20_000)
    ours, values = score(x, y, "trustworthiness")
    seconds, theirs = timed(lambda: trustworthiness(x, y, n_neighbors=K))
    check = differing((values["trustworthiness"], theirs))
    yield Row("trustworthiness; n = 20,000", ours, "scikit-learn", seconds, "50×, 150 MB", check)


def pairs() -> Iterator[Row]:
    x, y = clusters(5_000)
    for measure, spec, name, target in [
        ("spearman_rho", "srho", "spearman_rho", "12×"),
        ("kruskal_stress", "nm_stress", "non_metric_stress", "15×"),
        ("normalized_stress", "stress", "stress", "10×"),
    ]:
        ours, values = score(x, y, measure)
        seconds, theirs = zadu([{"id": spec, "params": {}}], x, y)
        yield Row(f"`{measure}`; n = 5,000", ours, "ZADU", seconds, target, differing((values[measure], theirs[name])))


def procrustes() -> Iterator[Row]:
    x, y = clusters(10_000)
    ours, _ = score(x, y, "procrustes")
    seconds, _ = zadu([{"id": "proc", "params": {"k": K}}], x, y)
    yield Row("`procrustes`; n = 10,000", ours, "ZADU", seconds, "30×", "ZADU uses other patches")


def curve() -> Iterator[Row]:
    x, y = clusters(5_000)

    def r_nx() -> Array:
        n = len(x)
        ranks = np.empty((2, n, n), dtype=np.int32)
        for out, points in zip(ranks, (x, y), strict=True):
            np.put_along_axis(out, cdist(points, points).argsort(1), np.arange(n, dtype=np.int32)[None], 1)
        sizes = np.arange(1, n - 1)
        kept = np.bincount(ranks.max(0).ravel())[1:-1].cumsum() / (sizes * n)
        return np.asarray(((n - 1) * kept - sizes) / (n - 1 - sizes))

    ours, _ = score(x, y, "rank_curves")
    seconds, theirs = timed(r_nx)
    check = differing(*zip(ours.result["maps"][0]["curves"]["r_nx"]["value"], theirs, strict=True))
    yield Row("the whole `r_nx` curve; n = 5,000", ours, "NumPy's argsort", seconds, "15×", check)


def million() -> Iterator[Row]:
    x, y = clusters(1_000_000)
    ours = dimloss("score", saved("x", x), saved("y", y), runs=1)
    widest = max(found["interval"][1] - found["interval"][0] for found in ours.result["maps"][0]["scores"].values())
    yield Row("the default measures; n = 1,000,000", ours, target="2 GB", check=f"intervals up to {widest:.4f} wide")


def read_parquet(path: Path, as_rows: Callable[[Any], Any]) -> Any:
    return as_rows(pq.read_table(path))


def reading() -> Iterator[Row]:
    x, path = clusters(205_000)[0], WORK / "large.csv"
    np.savetxt(path, x, fmt="%.17g", delimiter=",", header=",".join(f"c{at}" for at in range(50)), comments="")
    # The cheapest command that reads a whole table: a score that takes one pass over the labels.
    np.save(WORK / "labels.npy", np.arange(len(x)) % 2)
    cheap = ["--label-file", "labels.npy", "--measures", "distance_consistency"]
    ours = dimloss("score", path, saved("y", x[:, :1]), *cheap)
    seconds, _ = timed(lambda: pd.read_csv(path))
    work = f"reading {path.stat().st_size / 1e6:.0f} MB of CSV"
    size = f"its numbers take {x.nbytes / 1e6:.0f} MB"
    yield Row(work, ours, "pandas", seconds, "1×", size)

    path = WORK / "large.parquet"
    layouts = {
        "columns": (pd.DataFrame(x).add_prefix("c"), lambda table: np.column_stack(table.columns)),
        "vectors": (pd.DataFrame({"v": list(x)}), lambda table: table["v"].combine_chunks().flatten().to_numpy()),
    }
    for layout, (frame, as_rows) in layouts.items():
        frame.to_parquet(path)
        ours = dimloss("score", path, WORK / "y.npy", *cheap)
        seconds, _ = timed(partial(read_parquet, path, as_rows))
        work = f"reading {path.stat().st_size / 1e6:.0f} MB of Parquet, in {layout}, into rows"
        yield Row(work, ours, "pyarrow", seconds, check=size)
