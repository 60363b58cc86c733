"""t-SNE, UMAP and PaCMAP beside the fastest implementations that install from PyPI."""

import os
from collections.abc import Iterator
from dataclasses import replace

import manifolds_rs
import numpy as np
import pacmap
import scranpy
from harness import Array, Row, clusters, dimloss, saved
from methods import beside
from sklearnex.manifold import TSNE


def scran_tsne(x: Array) -> Array:
    return np.asarray(scranpy.run_tsne(x.T, num_threads=os.cpu_count()))


def rivals() -> Iterator[Row]:
    small, large = clusters(10_000)[0], clusters(50_000)[0]
    yield beside("tsne", small, "scikit-learn-intelex", TSNE(random_state=0, n_jobs=-1).fit_transform, "5×")
    yield beside("tsne", large, "scranpy", scran_tsne, "4×")
    yield beside("tsne", large, "manifolds-rs", manifolds_rs.TSNE(approx="qd").fit_transform, "")
    for x, epochs in [(small, 500), (large, 200)]:
        yield beside("umap", x, "manifolds-rs", manifolds_rs.UMAP(min_dist=0.1, n_epochs=epochs).fit_transform, "6×")
    x = clusters(2000)[0]
    pacmap.PaCMAP().fit_transform(x[:200])
    yield beside("pacmap", x, "pacmap", pacmap.PaCMAP(random_state=0).fit_transform, "3×")


def tsne_growth() -> Iterator[Row]:
    sizes = [10_000, 100_000]
    runs = [dimloss("embed", saved("x", clusters(rows)[0]), "-m", "tsne", "-o", "y.npy", runs=1) for rows in sizes]
    small, large = (run.result["seconds"] for run in runs)
    expected = 10 * np.log(sizes[1]) / np.log(sizes[0])
    check = f"{large / small:.0f} times the {small:.2g} s of 10,000 rows; n log n gives {expected:.1f}"
    yield Row("`tsne`; 100,000 × 50", replace(runs[1], seconds=large), check=check)
