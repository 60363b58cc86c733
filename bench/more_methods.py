"""PHATE, densMAP, the supervised methods and the classical ones, beside their packages."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import phate
import prince
import umap
from harness import Array, Row, cluster_labels, clusters
from methods import Fit, beside
from sklearn import cross_decomposition, decomposition, neighbors


def correspondence(x: Array) -> Array:
    table = pd.DataFrame(x)
    return np.asarray(prince.CA(2).fit(table).row_coordinates(table))


def packages() -> Iterator[Row]:
    x, labels = clusters(10_000)[0], cluster_labels(10_000)
    umap.UMAP(densmap=True).fit(x[:4200])
    umap.UMAP().fit(x[:4200], labels[:4200])
    yield beside("phate", x, "phate", phate.PHATE(n_jobs=-1, verbose=0, random_state=0).fit_transform, "5×")
    yield beside("densmap", x, "umap-learn", umap.UMAP(densmap=True, n_jobs=-1).fit_transform, "5×")
    guided: Fit = lambda x: umap.UMAP(n_jobs=-1).fit_transform(x, labels)  # noqa: E731
    yield beside("umap_supervised", x, "umap-learn", guided, "1×", labels=labels)
    pls = cross_decomposition.PLSRegression(2, scale=False)
    yield beside("pls", x, "scikit-learn", lambda x: pls.fit(x, np.eye(10)[labels]).transform(x), "1×", labels=labels)
    yield beside("factor_analysis", x, "scikit-learn", decomposition.FactorAnalysis(2).fit_transform, "1×")
    yield beside("correspondence", np.asarray(np.exp(x / 2).round(), float), "prince", correspondence, "1×")
    x, few = clusters(2000)[0], cluster_labels(2000)
    nca = neighbors.NeighborhoodComponentsAnalysis(2, random_state=0)
    yield beside("nca", x, "scikit-learn", lambda x: nca.fit_transform(x, few), "1×", "knn_accuracy", few)
