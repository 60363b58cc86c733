"""Judges rows of which only the distances to the fitted rows are known.

A search on precomputed distances hands a scorer nothing else, and the core's measures need every pair. So each
row is scored as the core would score it if it alone were added to the fitted rows.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._custom import steps_of
from ._tables import Array, floats

_DEFAULT_K = 7
_Ranks = NDArray[np.intp]


def _intrusions(ranks: _Ranks, others: _Ranks, k: int) -> float:
    """1 less the share of the worst possible sum of `ranks` beyond k, among the k nearest by `others`."""
    n = len(ranks) + 1
    worst = k * (2 * n - 3 * k - 1) / 2 if 2 * k < n else (n - k) * (n - k - 1) / 2
    return float(1 - np.maximum(ranks[others <= k] - k, 0).sum() / worst)


def _auc_r_nx(in_data: _Ranks, in_map: _Ranks, _: int) -> float:
    count = len(in_data)
    sizes = np.arange(1, count)
    kept = np.cumsum(np.bincount(np.maximum(in_data, in_map)))[1:count] / sizes
    return float(np.average((count * kept - sizes) / (count - sizes), weights=1 / sizes))


_MEASURES: dict[str, Callable[[_Ranks, _Ranks, int], float]] = {
    "auc_r_nx": _auc_r_nx,
    "q_nx": lambda in_data, in_map, k: float((np.maximum(in_data, in_map) <= k).sum() / k),
    "trustworthiness": _intrusions,
    "continuity": lambda in_data, in_map, k: _intrusions(in_map, in_data, k),
}


def is_distance_matrix(distances: Array) -> bool:
    """Whether these are distances among one set of rows. Those from one half to the other are square too."""
    if distances.shape[0] != distances.shape[1]:
        return False
    return bool(abs(distances.diagonal()).max() <= 1e-6 * abs(distances).max())


def _fitted_map(estimator: Any) -> Array:
    first, *later = steps_of(estimator)
    if not hasattr(first, "embedding_"):
        raise ValueError(f"held-out distances are judged against embedding_, which {type(first).__name__} lacks")
    fitted = first.embedding_
    for step in later:
        fitted = step.transform(fitted)
    return floats(fitted)


def judge(estimator: Any, distances: Array, spec: str, k: int | None, map_metric: str | None) -> float:
    """The mean score of the rows that `estimator` places from their `distances` to the fitted rows."""
    measure, _, own_k = spec.partition(":k=")
    if measure not in _MEASURES:
        raise ValueError(
            f"{spec} needs the distances among the held-out rows, which a search on precomputed distances does "
            f"not pass on; score by one of {', '.join(_MEASURES)}, or use dimloss.tune"
        )
    fitted, placed = _fitted_map(estimator), floats(estimator.transform(distances))
    size = int(own_k) if own_k else _DEFAULT_K if k is None else k
    if measure != "auc_r_nx" and not 0 < size < len(fitted):
        raise ValueError(f"k must be from 1 to {len(fitted) - 1}, not {size}")
    if map_metric == "cosine":
        fitted, placed = (rows / np.linalg.norm(rows, axis=1, keepdims=True) for rows in (fitted, placed))
    # Ties are broken alike on both sides, and not by the rows' order, which may follow their classes.
    order = np.random.default_rng(0).permutation(len(fitted))

    def ranks(lengths: Array) -> _Ranks:
        return np.argsort(np.argsort(lengths[order], kind="stable")) + 1

    each = (
        _MEASURES[measure](ranks(row), ranks(np.linalg.norm(fitted - place, axis=1)), size)
        for row, place in zip(distances, placed, strict=True)
    )
    return float(np.mean(list(each)))
