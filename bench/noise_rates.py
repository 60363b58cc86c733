"""Prints the error rates of docs/dimensions.md, on tables of random sizes whose truth is known.

    python bench/noise_rates.py [TABLES_OF_EACH_KIND [FIRST_SEED]]

It needs the dimloss package.
"""

import sys
from collections.abc import Callable

import dimloss
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Array = NDArray[np.float64]


def noise(rng: Generator) -> Array:
    return rng.normal(size=(rng.integers(100, 600), rng.integers(8, 60)))


def wide_noise(rng: Generator) -> Array:
    return rng.normal(size=(rng.integers(60, 150), rng.integers(150, 1000)))


def mixed_units(rng: Generator) -> Array:
    values = noise(rng)
    return values * 10 ** rng.uniform(-2, 2, values.shape[1])


def planted(rank: int, rng: Generator, make_noise: Callable[[Generator], Array]) -> Array:
    values = np.hstack([base := make_noise(rng), rng.normal(size=(len(base), 2 * rank))])
    signal = rng.normal(size=(len(values), rank)) @ rng.normal(size=(rank, values.shape[1]))
    return signal + rng.uniform(0.1, 1.5) * values


def clusters(rng: Generator) -> Array:
    values = rng.normal(size=(rng.integers(200, 600), rng.integers(20, 60)))
    values[:, :3] += rng.uniform(4, 10) * rng.integers(2, size=(len(values), 3))
    return values


def roll(rng: Generator) -> Array:
    turn = 1.5 * np.pi * rng.uniform(1, 3, rng.integers(400, 900))
    return np.column_stack([turn * np.cos(turn), rng.uniform(0, 21, len(turn)), turn * np.sin(turn)])


def sphere(rng: Generator) -> Array:
    values = rng.normal(size=(rng.integers(300, 600), rng.integers(4, 7)))
    return np.asarray(values / np.linalg.norm(values, axis=1, keepdims=True))


def hidden_rings(rng: Generator) -> Array:
    values = rng.normal(size=(rng.integers(300, 600), 8))
    angle = rng.uniform(0, 2 * np.pi, len(values))
    values[:, :2] += 8 * rng.integers(1, 3, (len(values), 1)) * np.column_stack([np.cos(angle), np.sin(angle)])
    return values


# What a kind of table is called, its true dimension if it has a clear one, and how it is drawn.
KINDS: list[tuple[str, int | None, Callable[[Generator], Array]]] = [
    ("Gaussian noise, long", 0, noise),
    ("Gaussian noise, wide", 0, wide_noise),
    ("Gaussian noise in mixed units", 0, mixed_units),
    ("Uniform noise", 0, lambda rng: rng.random(noise(rng).shape)),
    ("Log-normal noise", 0, lambda rng: np.exp(noise(rng))),
    ("Rank 6 and noise, long", 6, lambda rng: planted(6, rng, noise)),
    ("Rank 12 and noise, long", 12, lambda rng: planted(12, rng, noise)),
    ("Rank 12 and noise, wide", 12, lambda rng: planted(12, rng, wide_noise)),
    ("Eight clusters in 3 of many columns", 3, clusters),
    ("Swiss roll", 3, roll),
    ("Two rings in 2 of 8 columns", None, hidden_rings),
    ("A sphere in 4 to 6 columns", None, sphere),
]


def main(tables: int = 20, first_seed: int = 0) -> None:
    print("| table | true dimension | counted rightly | `no_structure` | a map for random labels |")
    print("| --- " * 5 + "|")
    for kind, (name, truth, draw) in enumerate(KINDS):
        right = structureless = fooled = 0
        for seed in range(first_seed, first_seed + tables):
            rng = np.random.default_rng([kind, seed])
            values = draw(rng)
            labels = rng.integers(rng.integers(2, 5), size=len(values))
            methods = ["pca", "lda", "tsne"]
            found = dimloss.compare(values, methods=methods, dims=[2], measures="q_nx", label=labels, quiet=True)
            right += found.to_dict()["datasets"][0]["signal_dimension"] == truth
            structureless += any(finding["kind"] == "no_structure" for finding in found.verdict["findings"])
            fooled += found.verdict["for_labels"] is not None
        counts = ["", ""] if truth is None else [truth, right]
        print("| " + " | ".join(map(str, [name, *counts, structureless, fooled])) + " |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
