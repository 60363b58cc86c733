"""Made-up embeddings, and recall by plain NumPy."""

import importlib.util

import numpy as np


def embeddings(rows, columns=48, seed=0):
    """Topics with a falling spectrum, turned at random, off the origin and of unlike lengths."""
    model, rng = np.random.default_rng(99), np.random.default_rng(seed)
    turn = np.linalg.qr(model.normal(size=(columns, columns)))[0]
    points = model.normal(size=(30, columns))[rng.integers(30, size=rows)] + rng.normal(size=(rows, columns))
    return ((points * 0.93 ** np.arange(columns) + 0.2) @ turn * rng.uniform(0.8, 1.2, (rows, 1))).astype(np.float32)


def true_nearest(vectors, queries, metric, k=10, own=None):
    x, q = vectors.astype(float), queries.astype(float)
    lengths = np.linalg.norm(x, axis=1)
    scores = {"cosine": q @ x.T / lengths, "dot": q @ x.T, "euclidean": 2 * q @ x.T - lengths**2}[metric]
    return nearest(scores, k, own)


def nearest(scores, k=10, own=None):
    if own is not None:
        scores[np.arange(len(own)), own] = -np.inf
    return np.argsort(-scores, axis=1, kind="stable")[:, :k]


def recall(found, truth):
    return np.mean([len(set(a) & set(b)) for a, b in zip(found, truth, strict=True)]) / truth.shape[1]


def load_codec(folder):
    spec = importlib.util.spec_from_file_location("codec", f"{folder}/codec.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def chosen(result):
    return next(codec for codec in result["codecs"] if codec["codec"] == result["smallest"]["codec"])
