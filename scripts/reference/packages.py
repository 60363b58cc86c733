"""Makes packages.json: what phate, prince, umap-learn and scikit-learn's other estimators give on seeded tables."""

import json
from typing import Any

import numpy as np
import pandas
import phate
import prince
import umap
from sklearn import cross_decomposition, decomposition, neighbors

from . import common
from .common import FIXTURES, Array
from .groups import density_correlation

SEEDS = 5


def kept(x: Array, y: Array) -> float:
    """The share of the seven nearest that the map keeps."""
    data, drawn = (common.rank_matrix(common.distance_matrix(points)) for points in (x, y))
    return float(((data > 0) & (data <= 7) & (drawn <= 7)).sum() / (7 * len(x)))


def factor_table(rng: np.random.Generator) -> Array:
    loadings = np.kron(np.eye(3), np.ones(3)) * rng.uniform(1, 2, 9) + 0.2 * rng.normal(size=(3, 9))
    return np.round(rng.normal(size=(150, 3)) @ loadings + rng.normal(size=(150, 9)) * rng.uniform(0.7, 1.2, 9), 3)


def factors(x: Array, rotation: str | None) -> dict[str, Array]:
    fitted = decomposition.FactorAnalysis(3, tol=1e-12, max_iter=100_000, svd_method="lapack", rotation=rotation).fit(x)
    order = np.argsort(-(fitted.components_**2).sum(1)) if rotation else np.arange(3)
    return {"map": fitted.transform(x)[:, order].round(6), "loadings": fitted.components_[order].round(6)}


def picks_own_class(y: Array, labels: Array) -> float:
    squares = common.distance_matrix(y) ** 2 + np.diag(np.full(len(y), np.inf))
    weights = np.exp(squares.min(1, keepdims=True) - squares)
    return float(((weights * (labels[:, None] == labels)).sum(1) / weights.sum(1)).mean())


def files() -> dict[str, Any]:
    peers, rng = json.loads((FIXTURES / "peers.json").read_text()), np.random.default_rng(0)
    x, labels = np.array(peers["x"]), np.array(peers["labels"])
    counts, table = rng.poisson(rng.gamma(2, 3, (20, 6))), factor_table(rng)
    # Three clusters of unlike spread, each stretched along an arc.
    classes, along = np.arange(450) % 3, rng.uniform(0, 3, 450)
    arcs = np.c_[np.cos(along), np.sin(along), np.zeros((450, 4))] * 4 + rng.normal(size=(450, 6))
    blobs = np.round(arcs * np.array([0.3, 1, 2])[classes, None] + 9 * np.eye(6)[classes + 2], 3)

    def mean_scores(fit: Any) -> dict[str, float]:
        maps = [fit(seed) for seed in range(SEEDS)]
        scores = [[kept(blobs, y), density_correlation(blobs, y, 7)] for y in maps]
        return dict(zip(("q_nx", "density_correlation"), np.mean(scores, axis=0).round(3), strict=True))

    walk = phate.PHATE(random_state=0, verbose=0)
    walk.fit_transform(blobs)
    nca = neighbors.NeighborhoodComponentsAnalysis(2, random_state=0).fit_transform(x, labels)
    return {
        "packages.json": {
            "maps": {
                "pls": cross_decomposition.PLSRegression(3, scale=False, tol=1e-24)
                .fit(x, np.eye(4)[labels])
                .transform(x)
            },
            "counts": counts,
            "correspondence": prince.CA(3, engine="scipy")
            .fit(pandas.DataFrame(counts))
            .row_coordinates(pandas.DataFrame(counts))
            .to_numpy(),
            "factors": {"x": table, "none": factors(table, None), "varimax": factors(table, "varimax")},
            "nca_expected_accuracy": round(picks_own_class(nca, labels), 4),
            "blobs": blobs,
            "phate_t": walk.optimal_t,
            "scores": {
                "phate": mean_scores(lambda seed: phate.PHATE(random_state=seed, verbose=0).fit_transform(blobs)),
                "phate:n_landmark=150": mean_scores(
                    lambda seed: phate.PHATE(n_landmark=150, random_state=seed, verbose=0).fit_transform(blobs)
                ),
                "densmap": mean_scores(lambda seed: umap.UMAP(densmap=True, random_state=seed).fit_transform(blobs)),
                "umap_supervised": mean_scores(lambda seed: umap.UMAP(random_state=seed).fit_transform(blobs, classes)),
            },
        }
    }
