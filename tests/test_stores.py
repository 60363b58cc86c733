"""What `shrink --for` prints, run in FAISS and in PostgreSQL with pgvector."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import faiss
import numpy as np
import pytest
from embeddings import embeddings, load_codec, recall, true_nearest

X, Q = embeddings(3000), embeddings(200, seed=1)
METRICS = ["cosine", "dot", "euclidean"]
POSTGRES = Path(os.environ.get("POSTGRES", Path(__file__).parents[1] / ".postgres"))


@pytest.fixture(autouse=True)
def files(dimloss):
    np.save("x.npy", X)
    np.save("q.npy", Q)


@pytest.mark.parametrize("metric", METRICS)
def test_every_factory_string_has_our_size_and_recall(dimloss, metric):
    result = dimloss.json(f"shrink x.npy --queries q.npy --metric {metric} --for faiss")
    queries, misses = Q[result["reporting_queries"]], []
    truth = true_nearest(X, queries, metric)
    for codec in result["codecs"]:
        index = faiss.index_factory(48, codec["faiss"], getattr(faiss, codec["faiss_metric"]))
        index.train(X)
        index.add(X)
        assert index.sa_code_size() == codec["bytes"], codec
        found, (low, high) = recall(index.search(queries, 10)[1], truth), codec["recall"]["interval"]
        # FAISS draws its own rotations and centroids, so it is a second run of the same codec.
        misses.append((found - codec["recall"]["value"]) / ((high - low) / 2))
    assert np.mean(np.abs(misses) <= 1) >= 0.8
    assert np.abs(misses).max() < 2.2
    assert abs(np.mean(misses)) < 0.4


def test_the_printed_lines_run(dimloss):
    lines = re.findall(r"^    (index.*)", dimloss("shrink x.npy --queries q.npy --for faiss"), re.MULTILINE)
    names = {"faiss": faiss, "vectors": X}
    exec("\n".join(lines), names)
    assert recall(names["index"].search(Q, 10)[1], true_nearest(X, Q, "cosine")) > 0.88


@pytest.fixture(scope="module")
def psql():
    """Runs SQL on a server of its own, which listens only on a socket in a temporary folder."""
    folder = tempfile.mkdtemp()
    # PostgreSQL refuses to run as root.
    user, programs = {"user": "nobody"} if os.getuid() == 0 else {}, POSTGRES / "bin"
    if user:
        shutil.chown(folder, "nobody")
        # That user may not be allowed into the checkout.
        if subprocess.run(["test", "-x", programs / "initdb"], **user).returncode:
            programs = shutil.copytree(POSTGRES, Path(folder, "postgres"), symlinks=True) / "bin"

    def run(program, *arguments, **how):
        done = subprocess.run(
            [programs / program, *arguments], cwd=folder, capture_output=True, text=True, **user, **how
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    run("initdb", "-D", "data", "-U", "test", "-A", "trust", "--no-sync", "--locale=C")
    run("pg_ctl", "-D", "data", "-l", "log", "-w", "-o", f"-c listen_addresses= -k {folder} -c fsync=off", "start")
    yield lambda sql: run("psql", "-XqAt", "-v", "ON_ERROR_STOP=1", "-h", folder, "-U", "test", "postgres", input=sql)
    run("pg_ctl", "-D", "data", "-w", "stop")
    shutil.rmtree(folder)


def found_by(psql, sql, vectors, queries):
    *setup, insert, select = sql.splitlines()
    script = ["DROP TABLE IF EXISTS codes;", *setup, f"PREPARE put AS {insert}", f"PREPARE near AS {select}", "BEGIN;"]
    script += [f"EXECUTE put({row}, '{vector}');" for row, vector in enumerate(vectors.tolist())]
    script += [f"EXECUTE near('{query}');" for query in queries.tolist()]
    return np.array(psql("\n".join([*script, "COMMIT;"])).split(), int).reshape(len(queries), -1)


@pytest.mark.parametrize("metric", METRICS)
def test_the_sql_has_our_recall(dimloss, psql, metric):
    kinds = set()
    for loss in [0.001, 0.1, 0.7, 0.9]:
        line = f"shrink x.npy --queries q.npy --metric {metric} --for pgvector --max-loss {loss} -o out"
        result, text, codec = dimloss.json(line), dimloss(line), load_codec("out")
        queries = Q[result["reporting_queries"]]
        for tried in result["codecs"]:
            is_chosen, is_raw = tried["codec"] == result["smallest"]["codec"], "as they are" in tried["sql"]
            assert not is_chosen or all(statement in text for statement in tried["sql"].splitlines())
            if is_chosen or is_raw and loss == 0.1:
                inputs = (X, queries) if is_raw else (codec.project(X), codec.project(queries))
                low, high = tried["recall"]["interval"]
                assert low <= recall(found_by(psql, tried["sql"], *inputs), true_nearest(X, queries, metric)) <= high, (
                    tried
                )
                kinds.add((re.search(r"code (\w+)\(", tried["sql"])[1], is_raw))
    assert kinds >= {("halfvec", True), ("bit", True), ("halfvec", False)}
