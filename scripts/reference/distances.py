"""Bray-Curtis, Jaccard and Gower on made-up tables, and the ordinations of the first."""

from typing import Any

import gower
import numpy as np
from scipy.optimize import isotonic_regression
from scipy.spatial.distance import pdist, squareform
from sklearn.manifold import smacof

from .common import Array, pairs

SITES = 24
SPECIES = 70
STARTS = 200


def community(rng: np.random.Generator) -> Array:
    """Counts of species that each favour one place on three gradients."""
    sites, optima = rng.random((SITES, 3)), rng.random((SPECIES, 3))
    squares = ((sites[:, None] - optima) ** 2).sum(axis=2)
    return np.asarray(rng.poisson(rng.lognormal(1, 1, SPECIES) * np.exp(-squares / 0.1)))


def kruskal_stress(dissimilarities: Array, points: Array) -> float:
    """Formula 1, in which tied dissimilarities may part."""
    lengths = pdist(points)
    lengths = lengths[np.lexsort((lengths, pairs(dissimilarities)))]
    return float(np.linalg.norm(lengths - isotonic_regression(lengths).x) / np.linalg.norm(lengths))


def least_stress(dissimilarities: Array) -> float:
    fits = (smacof(dissimilarities, metric=False, n_init=1, eps=1e-9, random_state=seed) for seed in range(STARTS))
    return min(kruskal_stress(dissimilarities, points) for points, _ in fits)


def files() -> dict[str, Any]:
    rng = np.random.default_rng(0)
    counts = community(rng)
    bray_curtis = squareform(pdist(counts, "braycurtis"))
    centring = np.eye(SITES) - 1 / SITES
    numbers = rng.lognormal(size=(SITES, 3)) * [1, 30, 1000]
    codes = rng.integers([2, 3, 7], size=(SITES, 3))
    return {
        "distances.json": {
            "counts": counts,
            "braycurtis": bray_curtis,
            "jaccard": squareform(pdist(counts > 0, "jaccard")),
            "eigenvalues": np.linalg.eigvalsh(-0.5 * centring @ bray_curtis**2 @ centring)[::-1],
            "stress": least_stress(bray_curtis),
            "encoded": np.hstack([(numbers - numbers.min(axis=0)) / np.ptp(numbers, axis=0), codes]),
            "gower": gower.gower_matrix(np.hstack([numbers, codes]), cat_features=[False] * 3 + [True] * 3),
        }
    }
