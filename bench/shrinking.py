"""`shrink` beside FAISS. EMBEDDINGS may name an .npy of real vectors, in the place of made-up ones."""

import os
from collections.abc import Iterator
from functools import partial
from typing import Any

import faiss
import numpy as np
from harness import WORK, Row, dimloss, saved, timed
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
QUERIES = 1000


def made_up(rows: int, seed: int) -> Vectors:
    """Topics with a falling spectrum, turned at random."""
    model, rng = np.random.default_rng(0), np.random.default_rng(seed)
    turn = np.linalg.qr(model.normal(size=(384, 384)))[0] / np.sqrt(np.arange(10, 394))[:, None]
    points = model.normal(size=(500, 384))[rng.integers(500, size=rows)] + rng.normal(size=(rows, 384))
    return np.asarray(points @ turn, np.float32)


def in_faiss(factory: str, x: Vectors, queries: Vectors) -> Any:
    """The 40 candidates of each query, after training on as many rows as dimloss does."""
    index = faiss.index_factory(x.shape[1], factory)
    index.train(x[:16_384])
    index.add(x)
    return index.search(queries, 40)[1]


def shrink() -> Iterator[Row]:
    vectors = np.load(os.environ["EMBEDDINGS"]) if "EMBEDDINGS" in os.environ else made_up(100_000 + QUERIES, 1)
    x, queries = vectors[QUERIES:], vectors[:QUERIES]
    files = [saved("x", x), "--queries", saved("q", queries), "-o", "codec"]
    ours, everything = dimloss("shrink", *files, "--for", "faiss", runs=1), dimloss("shrink", *files, runs=1)
    reporting = ours.result["reporting_queries"]
    truth = in_faiss("L2norm,Flat", x, queries[reporting])[:, :10]
    seconds, gaps, leads = 0.0, [], []
    for codec in ours.result["codecs"]:
        took, found = timed(partial(in_faiss, codec["faiss"], x, queries))
        recall = (found[reporting, :10, None] == truth[:, None]).any(2).mean()
        best = max(own["recall"]["value"] for own in everything.result["codecs"] if own["bytes"] <= codec["bytes"])
        seconds += took
        gaps.append(abs(recall - codec["recall"]["value"]))
        leads += [best - recall] if recall < 0.99 else []
    work = f"{len(x):,} × {x.shape[1]}"
    check = f"recalls differ by {np.mean(gaps):.3f} on average, and {max(gaps):.3f} at most"
    yield Row(f"`shrink --for faiss`, {len(gaps)} codecs; {work}", ours, "FAISS", seconds, "3×", check)
    check = f"at no more bytes, its frontier leads each of those by {min(leads):.3f} to {max(leads):.3f}"
    yield Row(f"`shrink`, {len(everything.result['codecs'])} codecs; {work}", everything, check=check)


def million_vectors() -> Iterator[Row]:
    many = np.lib.format.open_memmap(WORK / "many.npy", "w+", np.float32, (1_000_000, 384))
    for part in range(10):
        many[100_000 * part : 100_000 * (part + 1)] = made_up(100_000, part + 1)
    many.flush()
    yield Row("`shrink`; 1,000,000 × 384", dimloss("shrink", "many.npy", "-o", "codec", runs=1), target="2 GB")
    (WORK / "many.npy").unlink()
