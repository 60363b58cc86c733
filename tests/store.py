"""Keeps what this version writes and offers, for later versions to be tested on: `tests/store.py FOLDER`."""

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

SMALL = {"autoencoder": "autoencoder:width=4", "gtm": "gtm:units=16"}


def store(folder):
    dimloss, placed = Dimloss(), {}
    (folder / "models").mkdir(parents=True)
    rows = pd.DataFrame(np.random.default_rng(0).uniform(0, 1, (43, 5)).round(2) * [4, 3, 2, 1, 1], columns=[*"vwxyz"])
    rows = rows.round(2).assign(label=[*"abc"] * 14 + ["a"])
    rows[:40].to_csv("old.csv", index=False)
    rows[40:].to_csv("new.csv", index=False)
    for method in [entry["id"] for entry in dimloss.json("list methods")["methods"]]:
        model, dims = folder / "models" / f"{method}.model", 1 if method == "principal_curve" else 2
        dimloss(f"embed old.csv -m {SMALL.get(method, method)} -d {dims} --scale minmax --save {model}")
        dimloss(f"transform {model} new.csv -o placed.npy")
        placed[method] = np.load("placed.npy").tolist()
    (folder / "models" / "placed.json").write_text(json.dumps(placed) + "\n")
    dimloss("compare old.csv --methods pca,isomap --dims 2..4 -o results")
    shutil.copytree("results", folder / "results", ignore=shutil.ignore_patterns("cells*", "figures", "*.html", "lock"))
    (folder / "interface.txt").write_text("".join(f"{line}\n" for line in sorted(interface(dimloss))))
    for name in ("old.csv", "new.csv"):
        shutil.copy(name, folder)


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        store(target)
