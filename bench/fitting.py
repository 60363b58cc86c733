"""Methods and whole sweeps beside scikit-learn, ZADU and cvxpy."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import cvxpy
import numpy as np
import openTSNE
from harness import WORK, Array, Row, clusters, dimloss, saved, timed
from scipy.spatial.distance import pdist, squareform
from scoring import NEAR, K
from sklearn import decomposition, manifold
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import scale
from zadu import ZADU

SCS_SECONDS = 60


def wdbc() -> Array:
    return np.asarray(scale(load_breast_cancer().data))


def sweep() -> Iterator[Row]:
    x, dims = wdbc(), range(2, 11)
    specs = [*NEAR, {"id": "proc", "params": {"k": K}}]
    nested = {
        "pca": decomposition.PCA(10),
        "kpca_gaussian": decomposition.KernelPCA(10, kernel="rbf", gamma=np.median(pdist(x)) ** -2),
        "isomap": manifold.Isomap(n_neighbors=12, n_components=10, n_jobs=-1),
        "lle": manifold.LocallyLinearEmbedding(n_neighbors=12, n_components=10, random_state=0),
        "laplacian": manifold.SpectralEmbedding(10, n_neighbors=12, random_state=0),
    }

    def theirs() -> dict[str, float]:
        fits = {name: method.fit_transform(x) for name, method in nested.items()}
        maps = {name: [fit[:, :d] for d in dims] for name, fit in fits.items()}
        tsne = partial(manifold.TSNE, random_state=0, n_jobs=-1)
        maps["tsne"] = [tsne(d, method="barnes_hut" if d <= 3 else "exact").fit_transform(x) for d in dims]
        scorer = ZADU(specs, x)
        return {name: float(np.mean([scorer.measure(y)[2]["lcmc"] for y in ys])) for name, ys in maps.items()}

    measures = "trustworthiness,continuity,mrre,lcmc,procrustes"
    methods = ",".join([*nested, "tsne"])
    ours = dimloss("compare", saved("x", x), "--methods", methods, "--dims", "2..10", "--measures", measures)
    ZADU(specs, x).measure(x[:, :2])
    seconds, quality = timed(theirs)
    cells = ours.result["cells"]
    own = {name: np.mean([c["scores"]["lcmc"]["value"] for c in cells if c["method"] == name]) for name in quality}
    gaps = [own[name] - quality[name] for name in quality]
    check = f"our mean `lcmc` by method is {min(gaps):+.3f} to {max(gaps):+.3f} from theirs"
    yield Row("the sweep: 6 methods, d = 2..10, 5 measures", ours, "scikit-learn with ZADU", seconds, "20×", check)


def tsne() -> Iterator[Row]:
    x = wdbc()
    for dims in (2, 10, 30):
        ours = dimloss("embed", saved("x", x), "-m", "tsne", "-d", dims, "-o", "y.npy")
        peer = manifold.TSNE(dims, method="exact", random_state=0)
        seconds, _ = timed(partial(peer.fit, x))
        found = ours.result["diagnostics"]
        check = f"divergence {found['kl_divergence']:.3f}, theirs {peer.kl_divergence_:.3f}"
        each = replace(ours, seconds=ours.seconds / found["evaluations"])
        yield Row(
            f"exact `tsne`, one gradient; d = {dims}", each, "scikit-learn", seconds / (peer.n_iter_ + 1), "25×", check
        )


def mvu() -> Iterator[Row]:
    x = wdbc()[:200]
    ours = dimloss("embed", saved("x", x), "-m", "mvu:n_neighbors=7", "-d", 199, "-o", "y.npy")
    nearest = kneighbors_graph(x, 7).toarray()
    i, j = np.nonzero(np.triu(nearest + nearest.T))
    gram, limits = cvxpy.Variable((200, 200), PSD=True), squareform(pdist(x))[i, j] ** 2
    lengths = gram[i, i] + gram[j, j] - 2 * gram[i, j]
    problem = cvxpy.Problem(cvxpy.Maximize(cvxpy.trace(gram)), [lengths <= limits, cvxpy.sum(gram) == 0])
    seconds, trace = timed(lambda: problem.solve(solver=cvxpy.SCS, time_limit_secs=SCS_SECONDS))
    stopped = f", stopped after {SCS_SECONDS} s" if seconds >= SCS_SECONDS else ""
    stretch = (lengths.value / limits).max() - 1
    own = (np.load(WORK / "y.npy") ** 2).sum()
    check = f"trace {own:.0f}; theirs {trace:.0f} with an edge {stretch:.1%} too long{stopped}"
    yield Row("`mvu`; 200 rows, 7 neighbours", ours, "cvxpy with SCS", seconds, "50×", check)


def default_run() -> Iterator[Row]:
    yield Row("`compare` with no options; WDBC", dimloss("compare", "example:wdbc", "--scale", "standard"))
    tables = [
        ("1,000 × 100", clusters(1000, 100)[0], "300 MB"),
        ("digits, 1,797 × 64", load_digits().data, "0.5×"),
        ("10,000 × 50", clusters(10_000)[0], "2×"),
    ]
    for name, x, target in tables:
        ours = dimloss("compare", saved("x", x), runs=1)
        seconds, _ = timed(partial(openTSNE.TSNE(n_jobs=-1, random_state=0).fit, x))
        yield Row(f"`compare` with no options; {name}", ours, "one openTSNE fit", seconds, target)
