"""Draws every method's map of the built-in tables, and rankmap beside its rivals, for docs/."""

import json
import subprocess
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

ROOT = Path(__file__).resolve().parent.parent
ACROSS = 7


def dimloss(*args: object) -> str:
    command = [str(ROOT / "target" / "release" / "dimloss"), *map(str, args)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def draw(name: str, data: list[str], methods: list[str], measure: str, across: int = ACROSS) -> None:
    """One panel for each method that can map the data, coloured by class or else along the first one's map."""
    with tempfile.TemporaryDirectory() as folder:
        panels = []
        for dims, specs in [(2, methods), (1, [spec for spec in methods if spec == "principal_curve"])]:
            if not specs:
                continue
            out = Path(folder) / str(dims)
            options = ["--methods", ",".join(specs), "--dims", dims, "-o", out, "--json"]
            for cell in json.loads(dimloss("compare", *data, *options))["cells"]:
                if "scores" in cell:
                    [path] = out.glob(f"maps/*-{cell['method'].replace(':', '?').replace('=', '?')}-{dims}d.csv")
                    panels.append((cell["method"], cell["scores"][measure]["value"], pd.read_csv(path)))
    guide = {method: table for method, _, table in panels}.get("isomap", panels[0][2])
    colours = pd.factorize(guide["class"])[0] if "class" in guide else guide["dim1"]
    down = -(-len(panels) // across)
    figure, axes = plt.subplots(down, across, figsize=(11.2, 11.9 * down / across), layout="constrained")
    for axis in axes.flat:
        axis.set_axis_off()
    for axis, (method, value, table) in zip(axes.flat, panels, strict=False):
        spread = np.random.default_rng(0).uniform(0, table["dim1"].std() / 2, len(table))
        axis.scatter(table["dim1"], table.get("dim2", spread), c=colours, s=21 / across, cmap="coolwarm", linewidths=0)
        axis.set_title(f"{method.split(':')[0]}  {value:.2f}", fontsize=9)
        axis.set_aspect("equal", "datalim")
    figure.savefig(ROOT / "docs" / "images" / f"{name}.png", dpi=100)


def main() -> None:
    ids = [method["id"] for method in json.loads(dimloss("list", "methods", "--json"))["methods"]]
    methods = ["mvu:n_neighbors=6" if id == "mvu" else id for id in ids]
    draw("swiss-roll", ["example:swiss-roll"], methods, "q_nx")
    draw("wdbc", ["example:wdbc", "--scale", "minmax"], methods, "q_nx")
    draw("rankmap", ["example:wdbc", "--scale", "standard"], ["umap", "tsne", "ms_tsne", "rankmap"], "auc_r_nx", 4)


if __name__ == "__main__":
    main()
