"""The measures of densities, gaps, groups and classes, beside ZADU."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from harness import Row, cluster_labels, clusters, dimloss, saved, timed
from zadu import ZADU

# Our ids, ZADU's id and parameters, and its name for the first of ours.
PAIRS = [
    ("pearson_r", "pr", {}, "pearson_r"),
    ("distance_to_measure", "dtm", {}, "distance_to_measure"),
    ("density_divergence", "kl_div", {}, "kl_divergence"),
    ("gap_index", "gi", {}, "gap_index"),
    ("neighbor_dissimilarity", "nd", {"k": 7}, "neighbor_dissimilarity"),
    ("steadiness,cohesiveness", "snc", {"random_state": 0}, "steadiness"),
    ("silhouette", "ivm", {}, "silhouette"),
    ("cluster_agreement", "c_evm", {}, "kmeans_arand"),
    ("label_trustworthiness,label_continuity", "l_tnc", {}, "label_trustworthiness"),
    ("class_angular_distortion", "cadi", {}, "class_angular_distortion_index"),
]


def group_measures() -> Iterator[Row]:
    (x, y), labels = clusters(5000), cluster_labels(5000)
    files = [saved("x", x), saved("y", y), "--label-file", saved("labels", labels)]

    def in_zadu(specs: list[dict[str, object]], rows: int = len(x)) -> list[dict[str, float]]:
        return list(ZADU(specs, x[:rows]).measure(y[:rows], labels[:rows]))

    specs: list[dict[str, object]] = [{"id": id, "params": params} for _, id, params, _ in PAIRS]
    in_zadu(specs, 300)  # leaves any compiling out of the time
    for (ids, _, _, name), spec in zip(PAIRS, specs, strict=True):
        ours, (seconds, (theirs,)) = dimloss("score", *files, "--measures", ids), timed(partial(in_zadu, [spec]))
        own = ours.result["maps"][0]["scores"][ids.split(",")[0]]["value"]
        work = ", ".join(f"`{id}`" for id in ids.split(","))
        yield Row(f"{work}; n = 5,000", ours, "ZADU", seconds, check=f"{own:.4g}, theirs {theirs[name]:.4g}")
    ours = dimloss("score", *files, "--measures", ",".join(ids for ids, *_ in PAIRS))
    yield Row("Those twelve together", ours, "ZADU", timed(partial(in_zadu, specs))[0], "20×")


def all_measures() -> Iterator[Row]:
    x, y = clusters(10_000, 784)
    labels = saved("labels", cluster_labels(*np.shape(x)))
    ours = dimloss("score", saved("x", x), saved("y", y), "--label-file", labels, "--measures", "all", runs=1)
    yield Row("`--measures all`; 10,000 × 784", ours)
