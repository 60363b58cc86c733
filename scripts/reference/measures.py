"""Every measure from its definition, slowly, on the three cases in fixtures/reference/.

δ and ρ are a pair's distance and rank in the data, ζ and r those in the map. `None` means undefined.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from scipy import optimize, special, stats

from . import common, groups
from .common import FIXTURES, Array, pairs
from .cross_checks import cross_check

# Each case's neighbourhood sizes. The curves and the terms for each row use the first.
CASES = {"smooth": [7, 35], "ties": [4, 25], "wide": [5]}
POINTWISE = ["trustworthiness", "continuity", "q_nx", "knn_recall", "q_nd", "procrustes", "nieqa_local"]
POINTWISE += ["checkviz_false", "checkviz_tear"]


class Case:
    def __init__(self, x: Array, y: Array) -> None:
        self.x, self.y, self.n = x, y, len(x)
        self.delta, self.zeta = common.distance_matrix(x), common.distance_matrix(y)
        self.rho, self.r = common.rank_matrix(self.delta), common.rank_matrix(self.zeta)
        self.x_order, self.y_order = common.neighbor_order(self.delta), common.neighbor_order(self.zeta)
        self.best_scale = float((self.delta * self.zeta).sum() / (self.zeta**2).sum())

    def kept(self, k: int) -> Array:
        """How many of its k nearest neighbours each row keeps."""
        return np.asarray((np.maximum(self.rho, self.r) <= k).sum(1) - 1)

    def q_nx_curve(self) -> Array:
        return np.array([self.kept(k).mean() / k for k in range(1, self.n)])

    def r_nx_curve(self) -> Array:
        sizes = np.arange(1, self.n - 1)
        return np.asarray(((self.n - 1) * self.q_nx_curve()[:-1] - sizes) / (self.n - 1 - sizes))

    def auc_r_nx(self) -> float:
        return float(np.average(self.r_nx_curve(), weights=1 / np.arange(1, self.n - 1)))


def rank_penalty(near: Array, other: Array, k: int, counted: Array | bool = True) -> Array:
    """Each row's trustworthiness if `near` holds the map's ranks, or its continuity if the data's."""
    n = len(near)
    worst = k * (2 * n - 3 * k - 1) / 2 if 2 * k < n else (n - k) * (n - k - 1) / 2
    return np.asarray(1 - ((other - k) * ((near <= k) & (other > k) & counted)).sum(1) / worst)


def relative_rank_error(near: Array, other: Array, k: int) -> float:
    n, inside = len(near), (near > 0) & (near <= k)
    worst = sum(abs(n - 2 * rank + 1) / rank for rank in range(1, k + 1))
    return float((abs(near - other)[inside] / near[inside]).sum() / worst / n)


def rank_measures(case: Case, k: int) -> dict[str, Any]:
    n, rho, r, q_nx = case.n, case.rho, case.r, case.q_nx_curve()
    trust, continuity = rank_penalty(r, rho, k), rank_penalty(rho, r, k)
    false, missing = relative_rank_error(r, rho, k), relative_rank_error(rho, r, k)
    k_max = max(range(1, n), key=lambda size: Fraction(int(case.kept(size).sum()), n * size) - Fraction(size, n - 1))
    credits = np.select([r == rho, r <= 4, r <= 10], [3, 2, 1])[(rho > 0) & (rho <= 4)]
    held = (rho > 0) & (rho <= k) & (abs(rho - r) <= k)
    in_map_by_data_rank = np.take_along_axis(r, case.x_order, axis=1)
    return {
        "trustworthiness": trust,
        "continuity": continuity,
        "q_t": (trust + continuity) / 2,
        "q_nx": case.kept(k) / k,
        "knn_recall": ((r > 0) & (r <= k) & (case.delta <= case.delta[rho == k][:, None])).sum(1) / k,
        "lcmc": q_nx[k - 1] - k / (n - 1),
        "r_nx": case.r_nx_curve()[k - 1],
        "b_nx": (((rho < r) & (r <= k)).sum() - ((r < rho) & (rho <= k)).sum()) / (k * n),
        "auc_r_nx": case.auc_r_nx(),
        "k_max": k_max,
        "q_local": q_nx[:k_max].mean(),
        "q_global": q_nx[k_max - 1 :].mean(),
        "mrre_false": false,
        "mrre_missing": missing,
        "mrre": (false + missing) / 2,
        "konig": credits.sum() / (3 * 4 * n),
        "q_nd": (held.sum(0) + held.sum(1)) / (2 * k),
        "triplet_accuracy": np.mean([pairs(ranks[:, None] < ranks).mean() for ranks in in_map_by_data_rank]),
    }


def kruskal_stress(delta: Array, zeta: Array, secondary_ties: bool) -> float:
    order = np.lexsort((zeta, delta))
    delta, zeta = delta[order], zeta[order]
    block = np.unique(delta, return_inverse=True)[1] if secondary_ties else np.arange(len(delta))
    sizes = np.bincount(block)
    fit = optimize.isotonic_regression(np.bincount(block, zeta) / sizes, weights=sizes).x[block]
    return float(np.linalg.norm(zeta - fit) / np.linalg.norm(zeta))


def topographic_product(case: Case, k: int) -> float | None:
    if not (pairs(case.delta).all() and pairs(case.zeta).all()):
        return None
    rows, in_x, in_y = np.arange(case.n)[:, None], case.x_order[:, :k], case.y_order[:, :k]
    errors = sum(np.log(distances[rows, in_y] / distances[rows, in_x]) for distances in (case.delta, case.zeta))
    return float((np.cumsum(errors, axis=1) / (2 * np.arange(1, k + 1))).mean())


def smoothed(in_data: Array, in_map: Array, k: int, prefix: str) -> dict[str, Any]:
    """Smoothed precision and recall, of two matrices of distances or of ranks."""
    others = ~np.eye(len(in_data), dtype=bool)
    data, mapped = ((d[others] / d[others].mean()).reshape(len(d), -1) ** 2 for d in (in_data, in_map))
    precision, recall = [], []
    for data_row, map_row in zip(data, mapped, strict=True):
        if (data_row == data_row.min()).sum() < k:
            beta = common.precision_for(data_row, k)
            log_p, log_q = special.log_softmax(-beta * data_row), special.log_softmax(-beta * map_row)
            precision.append(np.exp(log_q) @ (log_q - log_p))
            recall.append(np.exp(log_p) @ (log_p - log_q))
    return {f"{prefix}smoothed_precision": np.mean(precision), f"{prefix}smoothed_recall": np.mean(recall)}


def distance_measures(case: Case, k: int) -> dict[str, Any]:
    delta, zeta, norm = pairs(case.delta), pairs(case.zeta), np.linalg.norm
    apart, apart_in_map = delta[delta > 0], zeta[delta > 0]

    def sammon(scale: float) -> float:
        return float(((apart - scale * apart_in_map) ** 2 / apart).sum() / apart.sum())

    radius, scaled = case.delta[case.rho == k].mean(), case.best_scale * case.zeta
    return {
        "raw_stress": ((delta - zeta) ** 2).sum(),
        "normalized_stress": norm(delta - zeta) / norm(delta),
        "scale_normalized_stress": norm(delta - case.best_scale * zeta) / norm(delta),
        "s_stress": norm(delta**2 - zeta**2) / norm(delta**2),
        "sammon_stress": sammon(1),
        "sammon_stress_scaled": optimize.minimize_scalar(sammon).fun,
        "kruskal_stress": kruskal_stress(delta, zeta, secondary_ties=False),
        "spearman_rho": stats.spearmanr(delta, zeta).statistic,
        "topographic_product": topographic_product(case, k),
        "checkviz_false": ((case.delta - scaled) ** 2 * (scaled <= radius)).sum(1),
        "checkviz_tear": ((case.delta - scaled) ** 2 * (case.delta <= radius)).sum(1),
        **smoothed(case.delta, case.zeta, k, ""),
        **smoothed(case.rho, case.r, k, "rank_"),
    }


def path(parents: Array, source: int, target: int) -> list[int]:
    """The rows on the shortest path, after `source` and up to `target`."""
    return [] if target == source else [*path(parents, source, int(parents[source, target])), target]


def branch_tips(lengths: Array, parents: Array) -> tuple[int, list[int]]:
    """The graph's centre, and the farthest row of each long branch of its tree of shortest paths."""
    root, tips = int(lengths.max(1).argmin()), dict[int, int]()
    for row in sorted(set(range(len(lengths))) - {root}, key=lambda row: (-lengths[root, row], row)):
        tips.setdefault(path(parents, root, row)[0], row)
    return root, sorted(tip for tip in tips.values() if lengths[root, tip] > lengths[root].max() / 6)


def graph_measures(case: Case, k: int) -> dict[str, Any]:
    lengths, parents = common.shortest_paths(case.delta, common.neighbor_graph(case.delta, k)[0])
    (root, tips), paths, zeta = branch_tips(lengths, parents), pairs(lengths), pairs(case.zeta)
    q_gb = (1 + stats.spearmanr(lengths[root, tips], case.zeta[root, tips]).statistic) / 2
    return {
        "residual_variance": 1 - stats.pearsonr(paths, zeta).statistic ** 2,
        "relative_error": (abs(paths - zeta)[paths > 0] / paths[paths > 0]).mean(),
        "q_gb": q_gb,
        "q_y": (q_gb + case.kept(k).mean() / k - k / (case.n - 1)) / 2,
    }


def centred(patch: Array, floor: float = 0) -> Array:
    """The patch about its mean, with zeros for each column that is no longer than `floor`."""
    patch = (patch - patch[0]) - (patch - patch[0]).mean(0)
    return np.asarray(patch * (np.linalg.norm(patch, axis=0) > floor))


def unit_columns(matrix: Array) -> Array:
    lengths = np.linalg.norm(matrix, axis=0)
    return np.asarray(matrix[:, lengths > 0] / lengths[lengths > 0])


def asim(a: Array, b: Array) -> float:
    """The least `‖A − B S Pᵀ‖²/‖A‖²` over diagonal S and orthonormal P, found by improving each in turn."""
    if not b.any():
        return 1.0
    overlap = a.T @ unit_columns(b) / np.linalg.norm(a)
    scales, explained = np.ones(overlap.shape[1]), 0.0
    while True:
        left, _, right = np.linalg.svd(overlap * scales, full_matrices=False)
        scales = (left @ right * overlap).sum(0)
        if scales @ scales <= explained + 1e-16:
            return max(0.0, 1 - explained)
        explained = float(scales @ scales)


def nieqa_landmarks(case: Case, k: int) -> tuple[Array, Array]:
    """The rows that the most shortest paths pass through, and the path lengths between them."""
    tenth, passes = math.ceil(case.n / 10), np.zeros(case.n)
    lengths, parents = common.shortest_paths(case.delta, common.neighbor_graph(case.delta, max(k, tenth))[0])
    for source, target in np.ndindex(case.n, case.n):
        passes[path(parents, source, target)[:-1]] += 1
    landmarks = np.sort(np.argsort(-passes, kind="stable")[: max(tenth, case.y.shape[1] + 2)])
    return landmarks, lengths[np.ix_(landmarks, landmarks)]


def patch_measures(case: Case, k: int) -> dict[str, Any]:
    floor, terms = 1e-12 * abs(case.y).max(), np.full((case.n, 3), np.nan)
    for row in range(case.n):
        members = [row, *case.x_order[row, :k]]
        a, b = centred(case.x[members]), centred(case.y[members], floor)
        if a.any():
            size, map_size, trace = (a**2).sum(), (b**2).sum(), np.linalg.norm(a.T @ b, "nuc")
            conformal = 1 - trace**2 / (size * map_size) if map_size else 1
            terms[row] = np.maximum(0, [(size + map_size - 2 * trace) / size, conformal, asim(a, b)])
    landmarks, lengths = nieqa_landmarks(case, k)
    overall = asim(centred(common.classical_scaling(lengths, case.y.shape[1])), centred(case.y[landmarks], floor))
    x, y = centred(case.x), unit_columns(centred(case.y, floor))
    return {
        "procrustes": terms[:, 0],
        "procrustes_conformal": terms[:, 1],
        "nieqa_local": terms[:, 2],
        "nieqa_global": overall,
        "nieqa": (overall + np.nanmean(terms[:, 2])) / 2,
        "linear_reconstruction_error": ((x - y @ np.linalg.lstsq(y, x, rcond=1e-10)[0]) ** 2).sum() / (x**2).sum(),
    }


def label_measures(case: Case, labels: Array, k: int) -> dict[str, Any]:
    def accuracy(order: Array) -> float:
        # `max` returns the first of equal votes, which is the class with the nearest member.
        return float(np.mean([max(near, key=near.count) for near in labels[order[:, :k]].tolist()] == labels))

    classes, own = np.unique(labels, return_inverse=True)
    to_centroids = np.array([np.linalg.norm(case.y - case.y[labels == name].mean(0), axis=1) for name in classes])
    same = labels[:, None] == labels
    return {
        "knn_accuracy": accuracy(case.y_order),
        "classification_error": accuracy(case.x_order) - accuracy(case.y_order),
        "neighborhood_hit": (labels[case.y_order[:, :k]] == labels[:, None]).mean(),
        "distance_consistency": (to_centroids[own, np.arange(case.n)] == to_centroids.min(0)).mean(),
        "ca_trustworthiness": rank_penalty(case.r, case.rho, k, ~same),
        "ca_continuity": rank_penalty(case.rho, case.r, k, same),
    }


def intrinsic_dimension(x: Array, scaling: str) -> dict[str, Any]:
    x = np.unique(x, axis=0)
    x = (x - x.mean(0)) / {"variance": x.var(0) + 1e-7, "sd": np.where(x.std(0) > 0, x.std(0), 1), "none": 1}[scaling]
    logs = np.log(np.sort(common.distance_matrix(x), axis=1)[:, 1:])
    sums = [(k, (row[k - 1] - row[: k - 1]).sum()) for k in range(6, 13) for row in logs]
    mle = np.mean([(k - 2) / total for k, total in sums if total > 1e-12])
    variances = np.linalg.svd(x, compute_uv=False) ** 2
    count = min(int((variances > 0.025 * variances.sum()).sum()), x.shape[1] - 1)
    return {"mle": mle, "eigenvalue": count, "combined": max(1, math.floor((mle + count) / 2 + 0.5))}


def steps(case: Case, k: int) -> dict[str, Any]:
    """Intermediate results, which show where a wrong measure went wrong."""
    joined, bridges = common.neighbor_graph(case.delta, k)
    lengths, parents = common.shortest_paths(case.delta, joined)
    root, tips = branch_tips(lengths, parents)
    return {
        "neighbours_of_row_0_in_x": case.x_order[0],
        "neighbours_of_row_0_in_y": case.y_order[0],
        "coranking_top_left_5x5": [[((case.rho == a) & (case.r == b)).sum() for b in range(1, 6)] for a in range(1, 6)],
        "best_scale": case.best_scale,
        "graph_bridges": bridges,
        "q_gb_root": root,
        "q_gb_tips": tips,
        "q_gb_lengths": lengths[root, tips],
        "nieqa_landmarks": nieqa_landmarks(case, k)[0],
    }


def expected(name: str) -> dict[str, Any]:
    x, y, labels = (np.loadtxt(FIXTURES / "reference" / name / f"{f}.csv", delimiter=",") for f in ("X", "Y", "labels"))
    case, first = Case(x, y), CASES[name][0]
    of_groups = groups.without_k(x, y, labels)
    # An array holds a term for each row, with NaN for a skipped row, and the measure is the mean of the rest.
    terms = {
        k: rank_measures(case, k)
        | distance_measures(case, k)
        | graph_measures(case, k)
        | patch_measures(case, k)
        | label_measures(case, labels, k)
        | groups.at_k(x, y, k)
        | of_groups
        for k in CASES[name]
    }
    values = {
        k: {id: np.nanmean(value) if isinstance(value, np.ndarray) else value for id, value in measures.items()}
        for k, measures in terms.items()
    }
    secondary = kruskal_stress(pairs(case.delta), pairs(case.zeta), secondary_ties=True)
    cross_check(x, y, labels, first, values[first] | {"kruskal_stress_secondary_ties": secondary})
    return {
        "n": case.n,
        "D": x.shape[1],
        "d": y.shape[1],
        "k": first,
        "measures_by_k": values,
        "kruskal_stress_secondary_ties": secondary,
        "topographic_product_full": topographic_product(case, case.n - 1),
        "curves": {"q_nx": case.q_nx_curve(), "r_nx": case.r_nx_curve()},
        "pointwise": {id: [None if np.isnan(term) else term for term in terms[first][id]] for id in POINTWISE},
        "steps": steps(case, first),
        "intrinsic_dimension": {scaling: intrinsic_dimension(x, scaling) for scaling in ("variance", "sd", "none")},
    }


def files() -> dict[str, Any]:
    return {f"reference/{name}/expected.json": expected(name) for name in CASES}
