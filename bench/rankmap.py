"""Prints rankmap's results on the given tables, standardised, beside t-SNE's. Run it after `bench/run`."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from harness import dimloss, saved
from sklearn.manifold import TSNE
from sklearn.preprocessing import scale

MEASURES = ["auc_r_nx", "q_nx", "trustworthiness", "continuity", "spearman_rho", "knn_accuracy"]
METHODS = ["rankmap", "ms_tsne", "tsne", "umap", "mds"]


def table(frame: pd.DataFrame) -> str:
    rows = [[name, *(f"{value:.3f}" for value in values)] for name, values in frame.iterrows()]
    lines = [["", *frame.columns], ["---"] * (frame.shape[1] + 1), *rows]
    return "".join("| " + " | ".join(map(str, line)) + " |\n" for line in lines)


def study(paths: list[Path], *options: object) -> pd.DataFrame:
    chosen = ["--methods", ",".join(METHODS), "--measures", ",".join(MEASURES), "--dims", 2, "--scale", "standard"]
    cells = dimloss("compare", *paths, *chosen, "--missing", "mean", *options, runs=1).result["cells"]
    values = {(c["dataset"], c["method"]): {id: c["scores"][id]["value"] for id in MEASURES} for c in cells}
    return pd.DataFrame(values, dtype=float).T


def best_tsne(path: Path) -> float:
    features = pd.read_csv(path).drop(columns="class").select_dtypes("number")
    x = scale(features.fillna(features.mean()))
    maps = [saved(f"p{p}", TSNE(perplexity=p, random_state=0).fit_transform(x)) for p in (5, 15, 30)]
    scored = dimloss("score", saved("x", np.asarray(x)), *maps, "--measures", "auc_r_nx", runs=1).result["maps"]
    return float(max(found["scores"]["auc_r_nx"]["value"] for found in scored))


def main(paths: list[Path]) -> None:
    fitted, held = study(paths), study(paths, "--holdout", 0.2)
    areas = fitted["auc_r_nx"].unstack()[["rankmap", "ms_tsne"]]
    areas["scikit-learn's t-SNE"] = pd.Series({path.name.split(".")[0]: best_tsne(path) for path in paths})
    areas["lead"] = areas["rankmap"] - areas.iloc[:, 1:].max(axis=1)
    print(table(areas), f"mean lead {areas['lead'].mean():.4f}\n", sep="\n")
    for scores in (fitted, held):
        print(table(scores.groupby(level=1).mean().loc[METHODS].dropna(axis=1)))
    others = fitted.drop("rankmap", level=1).groupby(level=0).max()
    print("tables on which it leads:", (fitted.xs("rankmap", level=1) >= others).sum().to_dict())


if __name__ == "__main__":
    main([Path(name).resolve() for name in sys.argv[1:]])
