"""The tutorial's and the recipes' commands and programs run, in order, and the manual's links lead somewhere."""

import glob
import re
import shlex
import subprocess
import sys
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from embeddings import embeddings

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
STEP = re.compile(r"^    dimloss (?P<command>.*)|^```python\n(?P<program>(?s:.*?))```", re.MULTILINE)


def cells(rng):
    kinds = np.arange(240) % 3
    counts = rng.poisson(rng.gamma(1, 2, (3, 150))[kinds] * rng.uniform(0.5, 2, (240, 1))).astype(np.float32)
    logs = np.log1p(counts / counts.sum(axis=1, keepdims=True) * 300)
    components = np.linalg.svd(logs - logs.mean(axis=0), full_matrices=False)
    pca = (components.U * components.S)[:, :10]
    obs = pd.DataFrame({"cell_type": pd.Categorical(np.array(["B", "T", "NK"])[kinds])})
    obs.index = [f"cell{row}" for row in range(240)]
    anndata.AnnData(counts, obs=obs, obsm={"X_pca": pca, "X_umap": pca[:, :2].copy()}).write_h5ad("cells.h5ad")


def survey(rng):
    table = pd.DataFrame(rng.normal(size=(200, 3)) * [1, 10, 500] + 3000, columns=["depth", "length", "mass"])
    table.loc[[3, 170], "mass"] = np.nan
    table.assign(sex=rng.choice(["f", "m"], 200), year=rng.integers(2007, 2010, 200)).to_csv("survey.csv", index=False)


def community(rng):
    sites = pd.Index([f"site{row}" for row in range(24)], name="site")
    abundances = rng.poisson(9 * np.exp(-((np.linspace(0, 3, 24)[:, None] - rng.uniform(0, 3, 15)) ** 2)))
    pd.DataFrame(abundances, index=sites).add_prefix("species_").to_csv("species.csv")
    pd.DataFrame({"management": ["farmed", "wild"] * 12}, index=sites).to_csv("sites.csv")


def vectors(rng):
    np.save("vectors.npy", embeddings(600))
    np.save("queries.npy", embeddings(200, seed=1))


def tables(rng):
    Path("tables").mkdir()
    for name in "abcdef":
        curved = np.sin(2 * rng.uniform(size=(50, 2)) @ rng.normal(size=(2, 6))) + 0.1 * rng.normal(size=(50, 6))
        pd.DataFrame(curved).add_prefix("x").to_csv(f"tables/{name}.csv", index=False)


INPUTS = {
    "tutorial": lambda rng: None,
    "single-cells": cells,
    "mixed-table": survey,
    "ecology": community,
    "embeddings": vectors,
    "new-method": tables,
}


@pytest.mark.parametrize(
    "page", [ROOT / "docs/tutorial.md", *sorted(ROOT.glob("docs/recipes/*"))], ids=lambda p: p.stem
)
def test_a_lesson_runs_from_top_to_bottom(dimloss, page):
    INPUTS[page.stem](np.random.default_rng(0))
    steps = list(STEP.finditer(page.read_text(encoding="utf-8")))
    assert len(steps) >= 2
    for step in steps:
        if step["program"]:
            done = subprocess.run([sys.executable, "-c", step["program"]], capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            continue
        words = shlex.split(step["command"], comments=True)
        words = [name for word in words for name in (sorted(glob.glob(word)) if "*" in word else [word])]
        written = [Path(words[at + 1]) for at, word in enumerate(words) if word in ("-o", "--save", "--report")]
        printed = dimloss(words)
        assert all(path.stat().st_size > 0 for path in written) if written else printed, words


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
