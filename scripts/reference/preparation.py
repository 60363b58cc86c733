"""Preparation steps on made-up tables, by scanpy, prince, scikit-learn and SciPy."""

from typing import Any

import anndata
import numpy as np
import pandas as pd
import prince
import scanpy
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.preprocessing import OneHotEncoder, RobustScaler, normalize

from .common import Array


def made_up_counts(rng: np.random.Generator, cells: int = 150, genes: int = 120) -> Array:
    """Three kinds of cell at unequal depths. Some genes are too rare to keep, and one is rare enough to be clipped."""
    rates = rng.lognormal(-1.2, 1.2, genes) * rng.lognormal(0, 0.8, (3, genes))
    counts = rng.poisson(rates[np.arange(cells) % 3] * rng.lognormal(0, 0.5, (cells, 1)))
    counts[:, :4] = 0
    counts[7, 1], counts[[8, 9], 2] = 5, 3
    counts[counts.sum(axis=1).argsort()[-2:], 3], counts[counts.sum(axis=1).argmin(), 3] = 1, 60
    return np.asarray(counts)


def by_scanpy(counts: Array, genes: int, dims: int) -> dict[str, Array]:
    cells = anndata.AnnData(counts.astype(float))
    scanpy.pp.filter_genes(cells, min_cells=3)
    scanpy.pp.normalize_total(cells, target_sum=1e4)
    scanpy.pp.log1p(cells)
    logged = cells.X.copy()
    scanpy.pp.highly_variable_genes(cells, n_top_genes=genes, flavor="seurat")
    variable = np.flatnonzero(cells.var["highly_variable"])
    cells = cells[:, variable].copy()
    scanpy.pp.scale(cells, max_value=10)
    assert cells.X.max() == 10
    assert logged.shape[1] < counts.shape[1]
    scanpy.pp.pca(cells, n_comps=dims, svd_solver="full", dtype="float64")
    return {"variable": variable, "components": cells.obsm["X_pca"]}


def files() -> dict[str, Any]:
    rng = np.random.default_rng(17)
    amounts = np.column_stack([rng.poisson(rng.lognormal(1, 1, (20, 4))), rng.uniform(0, 9, 20).round(1)])
    logs = np.log(amounts + 0.5)
    skewed = stats.skew(amounts) > 1
    assert 0 < skewed.sum() < 5

    survey = pd.DataFrame(rng.normal([170, 3], [9, 1], (40, 2)).round(1), columns=["height", "income"])
    survey["town"] = rng.permutation(["Ayr"] * 17 + ["Bath"] * 12 + ["Cork"] * 8 + ["Derry"] * 2 + ["Ely"])
    survey["smoker"] = rng.choice(["no", "yes"], 40)
    numbers, categories = survey[["height", "income"]].to_numpy(), survey[["town", "smoker"]]
    indicators = OneHotEncoder(min_frequency=0.1, sparse_output=False).fit_transform(categories)
    famd = prince.FAMD(n_components=4, engine="scipy").fit(survey).row_coordinates(survey)

    counts = made_up_counts(rng)
    scanpys = by_scanpy(counts, genes=40, dims=5)
    return {
        "preparation.json": {
            "amounts": {
                "numbers": amounts,
                "robust": RobustScaler().fit_transform(amounts),
                "steps": {
                    "log1p": np.log1p(amounts),
                    "log1p:skew=1": np.where(skewed, np.log1p(amounts), amounts),
                    "sqrt": np.sqrt(amounts),
                    "shares:total=100": 100 * normalize(amounts, "l1"),
                    "hellinger": np.sqrt(normalize(amounts, "l1")),
                    "clr:pseudocount=0.5": logs - logs.mean(axis=1, keepdims=True),
                    "quantile": stats.norm.ppf((stats.rankdata(amounts, axis=0) - 0.5) / len(amounts)),
                    "pca:dims=3": PCA(3, svd_solver="full").fit_transform(amounts),
                },
            },
            "survey": {
                "numbers": numbers,
                "categories": {name: list(cells) for name, cells in categories.items()},
                "steps": {
                    "onehot:rare=0.1": np.hstack([numbers, indicators]),
                    "mixed,pca:dims=4": famd.to_numpy(),
                },
            },
            "cells": {
                "numbers": counts,
                "variable": scanpys["variable"],
                "steps": {"counts:genes=40:dims=5": scanpys["components"]},
            },
        }
    }
