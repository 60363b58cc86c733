"""Ranks, graphs and affinities, each written as plainly as its definition."""

import heapq
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform

Array = NDArray[Any]
FIXTURES = Path(__file__).resolve().parents[2] / "crates" / "dimloss" / "tests" / "fixtures"


def distance_matrix(points: Array) -> Array:
    return np.asarray(squareform(pdist(points)))


def pairs(matrix: Array) -> Array:
    """The entries with i < j."""
    return matrix[np.triu_indices(len(matrix), 1)]


def neighbor_order(distances: Array) -> Array:
    """For each row, the other rows by distance, and on a tie by index."""
    return np.argsort(np.where(np.eye(len(distances)), -1, distances), axis=1, kind="stable")[:, 1:]


def rank_matrix(distances: Array) -> Array:
    """`[i, j]` is j's place among i's neighbours, from 1. The diagonal is 0."""
    ranks = np.zeros(distances.shape, dtype=int)
    np.put_along_axis(ranks, neighbor_order(distances), np.arange(1, len(distances)), axis=1)
    return ranks


def neighbor_graph(distances: Array, k: int) -> tuple[Array, int]:
    """Which rows are joined, and how many shortest links had to be added to connect the graph."""
    ranks = rank_matrix(distances)
    joined, bridges = (ranks > 0) & (np.minimum(ranks, ranks.T) <= k), 0
    while (piece := connected_components(joined)[1]).any():
        i, j = np.unravel_index(np.where(piece[:, None] != piece, distances, np.inf).argmin(), joined.shape)
        joined[i, j] = joined[j, i] = True
        bridges += 1
    return joined, bridges


def shortest_paths(distances: Array, joined: Array) -> tuple[Array, Array]:
    """Dijkstra's path lengths, and the row before the last on each path.

    SciPy's would drop edges of length 0, and does not say which of two equal paths it takes.
    """
    lengths, parents = np.full(distances.shape, np.inf), np.full(distances.shape, -1)
    for source in range(len(distances)):
        lengths[source, source], queue = 0, [(0.0, source)]
        while queue:
            length, row = heapq.heappop(queue)
            for other in np.flatnonzero(joined[row] & (length + distances[row] < lengths[source])):
                lengths[source, other], parents[source, other] = length + distances[row, other], row
                heapq.heappush(queue, (lengths[source, other], int(other)))
    return lengths, parents


def classical_scaling(distances: Array, dims: int) -> Array:
    centring = np.eye(len(distances)) - 1 / len(distances)
    values, vectors = np.linalg.eigh(-0.5 * centring @ distances**2 @ centring)
    values = np.where(values > 1e-12 * values[-1], values, 0)
    return np.asarray(vectors * np.sqrt(values))[:, ::-1][:, :dims]


def precision_for(squares: Array, perplexity: float) -> float:
    """The β at which the distribution proportional to `exp(−β·squares)` has this perplexity."""

    def excess_entropy(log_precision: float) -> float:
        return float(special.entr(special.softmax(-np.exp(log_precision) * squares)).sum() - np.log(perplexity))

    return float(np.exp(optimize.brentq(excess_entropy, -40, 40, xtol=1e-14)))
