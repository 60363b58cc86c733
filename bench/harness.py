"""Runs the dimloss binary and times a peer, on the same input."""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
T = TypeVar("T")

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "bench" / "work"
BINARY = ROOT / "target" / "release" / "dimloss"

# A child's peak memory starts at its parent's, so a small process starts dimloss and measures it.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[1:]).returncode
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
sys.exit(status)
"""


@dataclass
class Ours:
    seconds: float
    megabytes: float
    result: Any


@dataclass
class Row:
    work: str
    ours: Ours
    peer: str = ""
    peer_seconds: float | None = None
    target: str = ""
    check: str = ""

    def __str__(self) -> str:
        theirs = f"{self.peer_seconds:.3g}" if self.peer_seconds else ""
        ratio = f"{self.peer_seconds / self.ours.seconds:.1f}×" if self.peer_seconds else ""
        ours = [f"{self.ours.seconds:.3g}", f"{self.ours.megabytes:.0f}"]
        return "| " + " | ".join([self.work, self.peer, theirs, *ours, ratio, self.target, self.check]) + " |"


def dimloss(*args: object, runs: int = 3) -> Ours:
    """The median of whole-process runs, each into an empty folder."""
    timed = []
    for _ in range(runs):
        shutil.rmtree(WORK / "dimloss-out", ignore_errors=True)
        command = [sys.executable, "-S", "-c", LAUNCHER, str(BINARY), *map(str, args), "--json", "--quiet"]
        done = subprocess.run(command, cwd=WORK, capture_output=True, text=True, check=True)
        seconds, peak = map(float, done.stderr.split()[-2:])
        megabytes = peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6
        timed.append(Ours(seconds, megabytes, json.loads(done.stdout)))
    return sorted(timed, key=lambda run: run.seconds)[runs // 2]


def timed(work: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def saved(name: str, values: NDArray[Any]) -> Path:
    np.save(WORK / f"{name}.npy", values)
    return WORK / f"{name}.npy"


def _drawn(rows: int, columns: int) -> tuple[Array, NDArray[np.int64]]:
    rng = np.random.default_rng(0)
    noise, centres, labels = (
        rng.normal(size=(rows, columns)),
        rng.normal(size=(10, columns)),
        rng.integers(10, size=rows),
    )
    return noise + centres[labels], labels


def cluster_labels(rows: int, columns: int = 50) -> NDArray[np.int64]:
    return _drawn(rows, columns)[1]


def clusters(rows: int, columns: int = 50) -> tuple[Array, Array]:
    """Ten overlapping clusters, and their first two principal components."""
    x = _drawn(rows, columns)[0]
    axes = np.linalg.eigh(np.cov(x.T))[1][:, :-3:-1]
    return x, x @ axes
