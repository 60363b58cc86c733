"""Single fits beside their fastest peers. Both sides are timed on the fit alone, and scored by dimloss."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import openTSNE
import umap
from harness import Array, Row, clusters, dimloss, saved, timed
from minisom import MiniSom
from numpy.typing import NDArray
from sklearn import decomposition, manifold, random_projection

Fit = Callable[[Array], Array]

warnings.simplefilter("ignore")


def beside(
    spec: str,
    x: Array,
    peer: str,
    fit: Fit,
    target: str,
    measure: str = "q_nx",
    labels: NDArray[np.int64] | None = None,
) -> Row:
    data = saved("x", x)
    labelled = [] if labels is None else ["--label-file", saved("labels", labels)]
    ours = dimloss("embed", data, *labelled, "-m", spec, "-o", "y.npy", runs=3 if len(x) <= 5000 else 1)
    seconds, theirs = timed(lambda: fit(x))
    if seconds < 2:
        seconds = sorted([seconds, timed(lambda: fit(x))[0], timed(lambda: fit(x))[0]])[1]
    both = ["y.npy", saved("z", np.array(theirs))]
    maps = dimloss("score", data, *both, *labelled, "--measures", measure, runs=1).result["maps"]
    own, other = (found["scores"][measure]["value"] for found in maps)
    work = f"`{spec}`; {len(x):,} × {x.shape[1]}"
    fitting = replace(ours, seconds=ours.result["seconds"])
    return Row(work, fitting, peer, seconds, target, f"`{measure}` {own:.4f}, theirs {other:.4f}")


def local(method: str) -> Fit:
    # ARPACK takes minutes on the tangent methods' many tiny eigenvalues.
    solver = "arpack" if method == "standard" else "dense"
    peer = manifold.LocallyLinearEmbedding(n_neighbors=12, method=method, eigen_solver=solver, n_jobs=-1)
    fit: Fit = peer.set_params(random_state=0).fit_transform
    return fit


def spectral() -> Iterator[Row]:
    yield beside("pca", clusters(20_000, 784)[0], "scikit-learn", decomposition.PCA(2).fit_transform, "2×")
    x = clusters(5000)[0]
    kernel = decomposition.KernelPCA(2, kernel="rbf", gamma=1 / 196, random_state=0)
    yield beside("kpca_gaussian:sigma=14", x, "scikit-learn", kernel.fit_transform, "4×")
    yield beside("lle", x, "scikit-learn", local("standard"), "3×")
    modes = manifold.SpectralEmbedding(n_neighbors=13, random_state=0, n_jobs=-1)
    yield beside("laplacian", x, "scikit-learn", modes.fit_transform, "3×")
    yield beside("isomap", x, "scikit-learn", manifold.Isomap(n_neighbors=12, n_jobs=-1).fit_transform, "10×")


def neighbours() -> Iterator[Row]:
    umap.UMAP().fit(clusters(4200)[0])
    for rows, gradient, target in [(10_000, "bh", "5×"), (50_000, "fft", "4×")]:
        x, peer = clusters(rows)[0], openTSNE.TSNE(negative_gradient_method=gradient, n_jobs=-1, random_state=0)
        yield beside("tsne", x, f"openTSNE ({gradient})", peer.fit, target)
        yield beside("umap", x, "umap-learn", umap.UMAP(n_jobs=-1).fit_transform, "2×")
    tsne = manifold.TSNE(random_state=0, n_jobs=-1).fit_transform
    yield beside("rankmap", clusters(500)[0], "scikit-learn's t-SNE", tsne, "1×", "auc_r_nx")


def minisom(x: Array) -> Array:
    som = MiniSom(20, 20, x.shape[1], sigma=5, random_seed=0, sigma_decay_function="inverse_decay_to_one")
    som.pca_weights_init(x)
    som.train(x, 5, use_epochs=True)
    return np.array([som.winner(row) for row in x], dtype=float)


def others() -> Iterator[Row]:
    x, peer = clusters(2000)[0], "scikit-learn"
    metric, ordinal = (manifold.MDS(metric_mds=metric, init="classical_mds") for metric in (True, False))
    yield beside("mds", x, peer, metric.fit_transform, "20×", "normalized_stress")
    yield beside("mds_nonmetric", x, peer, ordinal.fit_transform, "1×", "kruskal_stress")
    yield beside("som:units=400", x, "MiniSom", minisom, "1×")
    yield beside("nmf", x - x.min(), peer, decomposition.NMF(2).fit_transform, "1×", "linear_reconstruction_error")


def algebraic() -> Iterator[Row]:
    x, peer = clusters(2000)[0], "scikit-learn"
    fits: dict[str, Fit] = {
        "mds_classical": manifold.ClassicalMDS().fit_transform,
        "hessian_lle": local("hessian"),
        "ltsa": local("ltsa"),
        "svd": decomposition.TruncatedSVD(random_state=0).fit_transform,
        "random_projection": random_projection.GaussianRandomProjection(2, random_state=0).fit_transform,
        "ica": decomposition.FastICA(2, random_state=0).fit_transform,
    }
    for spec, fit in fits.items():
        yield beside(spec, x, peer, fit, "1×")


def growth() -> Iterator[Row]:
    for rows in (1000, 10_000, 100_000):
        data = saved("x", clusters(rows)[0])
        for spec in ("pca", "isomap", "sammon", "umap", "tsne"):
            ours = dimloss("embed", data, "-m", spec, "-o", "y.npy", runs=1)
            landmarks = ours.result["params"].get("landmarks")
            yield Row(f"`embed -m {spec}`; {rows:,} rows", ours, check=f"{landmarks} landmarks" if landmarks else "")
        yield Row(f"`score`; {rows:,} rows", dimloss("score", data, "y.npy", runs=1))


def large_comparisons(rows: int = 100_000) -> Iterator[Row]:
    data = saved("x", clusters(rows)[0])
    for effort in ("quick", "normal"):
        ours = dimloss("compare", data, "--effort", effort, runs=1)
        methods = ", ".join(ours.result["settings"]["methods"])
        yield Row(f"`compare --effort {effort}`; {rows:,} × 50", ours, target="2 GB", check=methods)


def million_rows() -> Iterator[Row]:
    ours = dimloss("compare", saved("x", clusters(1_000_000)[0]), "--memory", "4GB", runs=1)
    methods = ", ".join(ours.result["settings"]["methods"])
    yield Row("`compare --memory 4GB`; 1,000,000 × 50", ours, target="1,200 s", check=methods)
