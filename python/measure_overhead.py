"""Prints what an executor costs: the same work on two threads, and on two workers of one thread each."""

import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import dimloss
import numpy as np
from distributed import Client, LocalCluster

WORKERS = 2
ROUNDS = 3
ROWS = np.random.default_rng(0).normal(size=(20_000, 20))
METHODS = ["pca", "isomap", "lle", "sammon", "tsne"]
WORK: dict[str, Callable[..., object]] = {
    "`compare`, 60 × 20, five methods": lambda **how: dimloss.compare(ROWS[:60], methods=METHODS, **how),
    "`compare`, `example:wdbc`, five methods": lambda **how: dimloss.compare(
        "example:wdbc", scale="standard", methods=METHODS, **how
    ),
    "exact `score`, 20,000 × 20": lambda **how: dimloss.score(
        ROWS, ROWS[:, :2], measures=["trustworthiness", "auc_r_nx"], exact=True, **how
    ),
}


def seconds(work: Callable[..., object], how: dict[str, Any]) -> float:
    started = time.perf_counter()
    work(quiet=True, **how)
    return time.perf_counter() - started


def main() -> None:
    with (
        LocalCluster(
            n_workers=WORKERS, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        Client(cluster) as client,
        ProcessPoolExecutor(WORKERS, multiprocessing.get_context("spawn")) as pool,
    ):
        ways: list[dict[str, Any]] = [{"threads": WORKERS}, {"executor": client}, {"executor": pool}]
        print("| work | local, s | Dask, s | process pool, s |\n| --- | --- | --- | --- |")
        for name, work in WORK.items():
            best = np.min([[seconds(work, how) for how in ways] for _ in range(ROUNDS)], axis=0)
            print(f"| {name} |" + "".join(f" {least:.2f} |" for least in best), flush=True)


if __name__ == "__main__":
    main()
