"""The installed package is tested against the binary, which `cargo build` makes."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

TARGET = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).parents[2] / "target")).resolve()


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def target():
    return TARGET


@pytest.fixture
def binary():
    """Runs a command line, and returns what it prints, or its error."""

    def run(line, fails=False):
        done = subprocess.run([TARGET / "debug" / "dimloss", *line.split()], capture_output=True, encoding="utf-8")
        assert bool(done.returncode) == fails, done.stderr
        return done.stderr if fails else done.stdout

    return run


@pytest.fixture
def X():
    """Sixty positive rows near a curved sheet."""
    rng = np.random.default_rng(0)
    sheet = rng.uniform(size=(60, 2))
    return 2 + np.sin(2 * sheet @ rng.normal(size=(2, 6))) + 0.05 * rng.normal(size=(60, 6))


@pytest.fixture
def y(X):
    return np.array(["low", "middle", "high"])[np.argsort(np.argsort(X[:, 0])) // 20]


@pytest.fixture
def frame(X, y):
    return pd.DataFrame(X, columns=list("abcdef"), index=[f"s{row}" for row in range(60)]).assign(kind=y)


@pytest.fixture
def findings():
    """What of a comparison depends neither on the clock nor on how its data was read."""

    def of(results):
        results = results if isinstance(results, dict) else results.to_dict()
        cells = [cell | {"seconds": None} for cell in results["cells"]]
        datasets = [dataset | {"notes": None} for dataset in results["datasets"]]
        return cells, datasets, results["analysis"] | {"time": None}

    return of
