"""Runs the real binary in a folder of its own."""

import io
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from browsing import chromium, playwright, visit  # noqa: F401

ROOT = Path(__file__).resolve().parent.parent
BINARY = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve() / "debug" / "dimloss"


class Dimloss:
    binary = BINARY
    root = ROOT

    def run(self, line, **how):
        words = line.split() if isinstance(line, str) else line
        return subprocess.run([BINARY, *words], capture_output=True, encoding="utf-8", **how)

    def __call__(self, line, **how):
        done = self.run(line, **how)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, line):
        result = json.loads(self(f"{line} --json"))
        assert result["format"] == 1
        return result

    def error(self, line, status=1, **how):
        done = self.run(line, **how)
        assert done.returncode == status, done.stderr
        assert "bug" not in done.stderr
        return done.stderr

    def pca(self, arguments, **how):
        """A map that depends on every number read, with the ids and labels that were found."""
        text = self(f"embed {arguments} -m pca -d 3", **how)
        return pd.read_csv(io.StringIO(text), float_precision="round_trip", keep_default_na=False)


@pytest.fixture
def dimloss(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Dimloss()


@pytest.fixture(scope="module")
def run_once(tmp_path_factory):
    """Runs commands in a folder that the tests of a file share."""
    folder = tmp_path_factory.mktemp("shared")

    def run(line):
        Dimloss()(line, cwd=folder)

    run.folder = folder
    return run


@pytest.fixture
def frame():
    """Forty rows: an id, four features and a class."""
    values = np.round(np.random.default_rng(0).normal(size=(40, 4)) * [3, 2.5, 2, 1], 2)
    table = pd.DataFrame(values, columns=["width", "height", "größe", "mass"])
    table.insert(0, "sample", [f"s{row}" for row in range(40)])
    table["kind"] = ["Öl", "gas", "coal", "gas"] * 10
    return table


@pytest.fixture
def numbers(frame):
    return frame.iloc[:, 1:5].to_numpy()


@pytest.fixture
def same(frame, numbers):
    """Checks a map from `Dimloss.pca` against NumPy's PCA of the frame."""

    def check(found, ids=True, labels=True, values=numbers):
        centred = values.astype(float) - values.astype(float).mean(0)
        expected = centred @ np.linalg.svd(centred)[2][:3].T
        np.testing.assert_allclose(found[["dim1", "dim2", "dim3"]].abs(), abs(expected), atol=1e-9)
        texts = [found[name].tolist() for name in found.columns[:-3]]
        assert texts == [frame["sample"].tolist()] * ids + [frame["kind"].tolist()] * labels

    return check
