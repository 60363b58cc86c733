"""Keeps what this version writes and offers, for later versions to be tested on: `tests/store.py FOLDER`.

Models with default settings go in FOLDER, and those of each other kind in FOLDER-KIND.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from conftest import Dimloss
from interface import interface
from scipy.spatial.distance import cdist

SMALL = {"autoencoder": "autoencoder:width=4", "gtm": "gtm:units=16"}
# For each kind of model: the parameter that it sets, if any, and its options.
KINDS = {
    "radius": ("radius=0.8", "--scale minmax"),
    "landmarks": ("landmarks=25", "--scale standard"),
    "manhattan": ("", "--metric manhattan"),
    "cosine": ("", "--metric cosine"),
    "correlation": ("", "--metric correlation"),
    "braycurtis": ("", "--metric braycurtis"),
    "gower": ("", "--metric gower"),
    "prepared": ("", "--prepare log1p,quantile,mixed,pca:dims=4 --scale robust"),
    "precomputed": ("", "--metric precomputed"),
}


def write_tables(precomputed=False):
    rows = pd.DataFrame(np.random.default_rng(0).uniform(0, 1, (43, 5)).round(2) * [4, 3, 2, 1, 1], columns=[*"vwxyz"])
    if precomputed:
        rows = pd.DataFrame(cdist(rows, rows[:40], "chebyshev"), columns=[f"to{row}" for row in range(40)])
    rows = rows.round(2).assign(label=[*"abc"] * 14 + ["a"])
    rows[:40].to_csv("old.csv", index=False)
    rows[40:].to_csv("new.csv", index=False)


def store_models(dimloss, folder, setting, options):
    """A model of each method that accepts the setting and the options, and where it places the new rows."""
    (folder / "models").mkdir(parents=True)
    placed = {}
    for method in [entry["id"] for entry in dimloss.json("list methods")["methods"]]:
        model, dims = folder / "models" / f"{method}.model", 1 if method == "principal_curve" else 2
        spec = ":".join(filter(None, [SMALL.get(method, method), setting]))
        done = dimloss.run(f"embed old.csv -m {spec} -d {dims} {options} --save {model}")
        if done.returncode:
            print(f"{folder.name} has no {method}: {done.stderr.strip().splitlines()[-1]}")
            continue
        dimloss(f"transform {model} new.csv -o placed.npy")
        placed[method] = np.load("placed.npy").tolist()
    (folder / "models" / "placed.json").write_text(json.dumps(placed) + "\n")
    for name in ("old.csv", "new.csv"):
        shutil.copy(name, folder)


def store(folder):
    dimloss = Dimloss()
    for kind, (setting, options) in KINDS.items():
        write_tables(precomputed=kind == "precomputed")
        store_models(dimloss, folder.with_name(f"{folder.name}-{kind}"), setting, options)
    write_tables()
    store_models(dimloss, folder, "", "--scale minmax")
    dimloss("compare old.csv --methods pca,isomap --dims 2..4 -o results")
    shutil.copytree("results", folder / "results", ignore=shutil.ignore_patterns("cells*", "figures", "*.html", "lock"))
    (folder / "interface.txt").write_text("".join(f"{line}\n" for line in sorted(interface(dimloss))))


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        store(target)
