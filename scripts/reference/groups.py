"""The measures of densities, gaps, groups and classes: ZADU's values, and two that it lacks from their definitions."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
from zadu.measures import (
    class_angular_distortion_index,
    clustering_and_external_validation_measure,
    distance_to_measure,
    gap_index,
    internal_validation_measure,
    kl_divergence,
    label_trustworthiness_and_continuity,
    neighbor_dissimilarity,
    pearson_r,
    steadiness_cohesiveness,
)

from . import common
from .common import Array

SEEDS = 20


def spread(draw: Callable[[int], float]) -> dict[str, float]:
    """Of a measure that depends on its seed."""
    values = [draw(seed) for seed in range(SEEDS)]
    return {"mean": float(np.mean(values)), "deviation": float(np.std(values, ddof=1))}


def density_correlation(x: Array, y: Array, k: int) -> float:
    squares = np.array([(np.sort(common.distance_matrix(points))[:, 1 : k + 1] ** 2).mean(1) for points in (x, y)])
    return float(np.corrcoef(np.log(squares[:, squares.all(0)]))[0, 1])


def centroid_triplet_accuracy(x: Array, y: Array, labels: Array) -> float | None:
    classes = list(dict.fromkeys(labels))
    data, drawn = (common.distance_matrix(np.array([p[labels == name].mean(0) for name in classes])) for p in (x, y))
    places = range(len(classes))
    triplets = [(i, j, m) for i in places for j, m in combinations(set(places) - {i}, 2)]
    kept = [(data[i, j] <= data[i, m]) == (drawn[i, j] <= drawn[i, m]) for i, j, m in triplets]
    return float(np.mean(kept)) if kept else None


def at_k(x: Array, y: Array, k: int) -> dict[str, Any]:
    nearest = tuple(common.neighbor_order(common.distance_matrix(points))[:, :k] for points in (x, y))
    shared = neighbor_dissimilarity.measure(x, y, k, knn_info=nearest)
    return {"density_correlation": density_correlation(x, y, k), **shared}


def without_k(x: Array, y: Array, labels: Array) -> dict[str, Any]:
    nearest = tuple(common.neighbor_order(common.distance_matrix(points)) for points in (x, y))
    snc = [steadiness_cohesiveness.measure(x, y, knn_info=nearest, random_state=seed) for seed in range(SEEDS)]
    clustering, cadi = clustering_and_external_validation_measure, class_angular_distortion_index
    return {
        **pearson_r.measure(x, y),
        **distance_to_measure.measure(x, y),
        "density_divergence": kl_divergence.measure(x, y)["kl_divergence"],
        **(gap_index.measure(x, y) if y.shape[1] == 2 else {"gap_index": None}),
        **{id: spread([found[id] for found in snc].__getitem__) for id in ("steadiness", "cohesiveness")},
        **internal_validation_measure.measure(y, labels),
        **label_trustworthiness_and_continuity.measure(x, y, labels),
        "cluster_agreement": spread(
            lambda seed: clustering.measure(y, labels, clustering_args={"random_state": seed})["kmeans_arand"]
        ),
        "class_angular_distortion": spread(
            lambda seed: cadi.measure(x, y, labels, 40_000, seed)["class_angular_distortion_index"]
        ),
        "centroid_triplet_accuracy": centroid_triplet_accuracy(x, y, labels),
    }
