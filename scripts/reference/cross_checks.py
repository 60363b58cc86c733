"""Checks the plain measures against ZADU and scikit-learn, where those have the same measure."""

import math
from typing import Any

import numpy as np
from scipy.spatial.distance import pdist
from sklearn import linear_model, manifold, metrics
from zadu import ZADU

from .common import Array


def from_zadu(x: Array, y: Array, labels: Array, k: int, has_copies: bool) -> dict[str, float]:
    with_k = ["tnc", "ca_tnc", "lcmc", "mrre", "nh"] + ([] if has_copies else ["topo"])
    specs: list[dict[str, Any]] = [{"id": id, "params": {"k": k}} for id in with_k]
    specs += [{"id": id} for id in ("stress", "sn_stress", "nm_stress", "srho", "dsc")]
    found = {name: value for scores in ZADU(specs, x).measure(y, labels.astype(int)) for name, value in scores.items()}
    found["normalized_stress"] = found.pop("stress")
    found["kruskal_stress_secondary_ties"] = found.pop("non_metric_stress")
    return found | {id: 1 - found[id] for id in ("mrre_false", "mrre_missing")}


def from_scikit_learn(x: Array, y: Array, k: int) -> dict[str, float]:
    paths = manifold.Isomap(n_neighbors=k).fit(x).dist_matrix_[np.triu_indices(len(x), 1)]
    rebuilt = linear_model.LinearRegression().fit(y, x).predict(y)
    return {
        "trustworthiness": manifold.trustworthiness(x, y, n_neighbors=k),
        "continuity": manifold.trustworthiness(y, x, n_neighbors=k),
        "residual_variance": 1 - np.corrcoef(paths, pdist(y))[0, 1] ** 2,
        "linear_reconstruction_error": 1 - metrics.r2_score(x, rebuilt, multioutput="variance_weighted"),
    }


def cross_check(x: Array, y: Array, labels: Array, k: int, ours: dict[str, Any]) -> None:
    has_copies = not pdist(x).all()
    peers = {"ZADU": from_zadu(x, y, labels, k, has_copies)}
    # scikit-learn does not order tied distances by index.
    if not has_copies:
        peers["scikit-learn"] = from_scikit_learn(x, y, k)
    for peer, values in peers.items():
        for id, value in values.items():
            if not math.isclose(ours[id], value, abs_tol=1e-9):
                raise SystemExit(f"{id} is {ours[id]} here, but {value} in {peer}")
