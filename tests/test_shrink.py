"""`dimloss shrink`: its figures, the codec that it hands over, and what it refuses."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from embeddings import chosen, embeddings, load_codec, nearest, recall, true_nearest

X, Q = embeddings(3600), embeddings(200, seed=1)


@pytest.fixture(autouse=True)
def files(dimloss):
    np.save("x.npy", X)
    np.save("q.npy", Q)
    np.save("few.npy", X[:400])


@pytest.mark.parametrize("metric", ["cosine", "dot", "euclidean"])
def test_the_python_file_gets_the_recall_that_is_printed(dimloss, metric):
    families = set()
    choices = ["", "--max-loss 0.002", "--max-loss 0.6", "--for faiss", "--for faiss --max-loss 0.04"]
    for options in [*choices, "--for faiss --max-loss 0.5", "--for pgvector", "--for pgvector --max-loss 0.85"]:
        result = dimloss.json(f"shrink x.npy --metric {metric} -o out {options}")
        codec, best, rows = load_codec("out"), chosen(result), result["reporting_queries"]
        codes = codec.encode(X)
        assert (codes.dtype, codes.shape) == (np.uint8, (len(X), best["bytes"]))
        found = nearest(codec.similarity(X[rows], codes), own=rows)
        # NumPy sums in another order, which can move a number across the edge between two levels.
        assert recall(found, true_nearest(X, X[rows], metric, own=rows)) == pytest.approx(
            best["recall"]["value"], abs=1e-3
        )
        families.add(re.sub(r".*\+|[\dx]+$", "", best["codec"]))
    assert len(families) >= 4, families


def test_the_choice_is_made_on_other_queries_than_those_that_report(dimloss):
    result = dimloss.json("shrink x.npy --queries q.npy")
    reporting = result["reporting_queries"]
    assert (result["choosing_queries"], len(reporting), result["rows"], result["full_bytes"]) == (100, 100, 3600, 192)
    spoilt = Q.copy()
    spoilt[reporting] = np.random.default_rng(0).normal(size=(100, 48))
    np.save("q.npy", spoilt)
    again = dimloss.json("shrink x.npy --queries q.npy")
    assert again["smallest"] == result["smallest"]
    assert chosen(again)["recall"]["value"] < 0.8 < chosen(result)["recall"]["value"]
    assert "short of what it kept when it was chosen" in dimloss("shrink x.npy --queries q.npy")


def test_the_text_and_the_page_show_the_frontier(dimloss):
    Path("<b>x.npy").write_bytes(Path("few.npy").read_bytes())
    text = dimloss("shrink <b>x.npy -o out --figures png")
    result = json.loads(Path("out/shrink.json").read_text())
    frontier, best = [codec["codec"] for codec in result["codecs"] if codec["frontier"]], chosen(result)
    assert re.findall(r"^\d+ +(\S+) +[\d.]+%", text, re.MULTILINE) == frontier
    assert f"To keep 90%: {best['codec']}, at {best['bytes']} bytes a row" in text
    assert f"It keeps {100 * best['recall']['value']:.1f}%" in text
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert "<b>x" not in page
    assert all(f">{codec['codec']}<" in page for codec in result["codecs"])
    assert {path.name for path in Path("out/figures").iterdir()} == {"frontier.svg", "frontier.png"}


def test_every_form_of_the_file_gives_the_same_result(dimloss):
    few = X[:400]
    np.savez_compressed("few.npz", other=Q, X=few)
    np.save("wide.npy", few.astype(">f8"))
    np.save("turned.npy", np.asfortranarray(few))
    pd.DataFrame({"text": [f"t{row}" for row in range(400)], "embedding": list(few)}).to_parquet("few.parquet")
    pd.DataFrame(few.astype(float)).add_prefix("e").to_csv("few.csv", sep=";", decimal=",", index=False)
    expected = dimloss.json("shrink few.npy --threads 1")["codecs"]
    for name in ["few.npz", "wide.npy", "turned.npy", "few.parquet", "few.csv"]:
        assert dimloss.json(f"shrink {name}")["codecs"] == expected, name


def test_vectors_that_are_larger_than_the_budget_are_streamed(dimloss):
    np.save("many.npy", np.tile(X, (100, 1)) + np.random.default_rng(0).random((360_000, 48), dtype=np.float32))
    np.save("q.npy", Q[:20])
    assert dimloss.json("shrink many.npy --queries q.npy --for pgvector --memory 90MB")["rows"] == 360_000
    assert "raise --memory" in dimloss.error("shrink many.npy --memory 30MB")


def test_zero_and_repeated_rows_are_told(dimloss):
    np.save("odd.npy", np.r_[np.zeros((2, 48)), X[:400], X[:50]])
    done = dimloss.run("shrink odd.npy --queries few.npy --json")
    assert json.loads(done.stdout)["rows"] == 450
    assert "2 zero vectors (rows 1, 2): left out" in done.stderr
    assert "repeated rows: 50 of 450" in done.stderr
    assert "400 of the 400 queries are among the vectors" in done.stderr


def test_any_copy_of_a_true_neighbour_counts(dimloss):
    np.save("copies.npy", np.tile(X[:120], (60, 1)))
    codecs = {codec["codec"]: codec for codec in dimloss.json("shrink copies.npy")["codecs"]}
    assert codecs["sq8"]["recall"]["value"] == 1


@pytest.mark.parametrize(
    ("vectors", "options", "message"),
    [
        (X[:30], "", "too few rows: 30 vectors that differ, where at least 100"),
        (np.tile(X[:5], (99, 1)), "", "too few rows: 5 vectors"),
        (X[:400], "-k 60", "at least 480"),
        (np.zeros((200, 8)), "", "every vector is zero"),
        (X[:400, :40], "--queries q.npy", "the queries have 48 columns, and the vectors 40"),
        (np.r_[X[:400], np.full((1, 48), np.nan)], "", "row 401 has a number that is missing"),
        (X[:400] * 1e20, "--metric l2", "rescale them"),
        (X[:400, 0], "", "from 2 to 8192 numbers"),
    ],
)
def test_bad_vectors_are_refused_with_the_cause(dimloss, vectors, options, message):
    np.save("bad.npy", vectors)
    assert message in dimloss.error(f"shrink bad.npy -o out {options}")
    assert not list(Path("out").glob("[!.]*"))


def test_bad_options_and_a_cut_file_are_refused(dimloss):
    assert "--max-loss must be a share" in dimloss.error("shrink x.npy --max-loss 10", status=2)
    np.save("q.npy", Q[:5])
    assert "the queries: there are too few: 5" in dimloss.error("shrink x.npy --queries q.npy")
    Path("cut.npy").write_bytes(Path("x.npy").read_bytes()[:-100])
    assert "cut short" in dimloss.error("shrink cut.npy")


def test_if_nothing_meets_the_loss_it_says_so_and_leaves_no_old_codec(dimloss):
    dimloss("shrink few.npy -o out")
    # Tight groups far apart: no code of 16 bits can order the rows within one.
    np.save("hard.npy", 1e4 * X[:20].repeat(40, axis=0) + X[:800])
    assert "no codec that is smaller than float32 does" in dimloss("shrink hard.npy --metric euclidean -o out")
    assert json.loads(Path("out/shrink.json").read_text())["smallest"] is None
    assert not list(Path("out").glob("codec.*"))


def test_no_file_of_the_users_or_of_a_comparison_is_replaced(dimloss):
    Path("codec.py").write_text("mine")
    assert "was not written by dimloss" in dimloss.error("shrink few.npy -o .")
    dimloss("compare few.npy --methods pca --dims 2 -o out")
    assert "another command's results" in dimloss.error("shrink few.npy -o out")


def test_compare_mentions_shrink_for_embeddings_alone(dimloss):
    rng = np.random.default_rng(0)
    for values, is_mentioned in [
        (rng.normal(size=(80, 128)), True),
        (rng.poisson(3, (80, 128)), False),
        (X[:80], False),
    ]:
        np.save("table.npy", values)
        assert ("`dimloss shrink`" in dimloss.run("compare table.npy --methods pca --dims 2").stderr) == is_mentioned
