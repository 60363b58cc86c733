import _thread
import json
import pickle
import signal
import threading
from pathlib import Path

import dimloss
import numpy as np
import pytest
import sklearn.manifold
from scipy.spatial.distance import cdist


@pytest.fixture(autouse=True)
def _files(X, _own_folder):
    np.save("x.npy", X)
    np.save("y.npy", X[:, :2])


def test_scores_equal_the_commands(X, binary):
    printed = json.loads(binary("score x.npy y.npy --measures all -k 5 --sample 40 --seed 3 --json"))
    expected = printed["maps"][0]["scores"]
    with pytest.warns(dimloss.DimlossWarning):
        scores = dimloss.score(X, X[:, :2], measures="all", k=5, sample=40, seed=3)
    scores = pickle.loads(pickle.dumps(scores))
    assert dict(scores) == {id: score["value"] for id, score in expected.items() if "reason" not in score}
    assert scores.intervals["q_nx"] == expected["q_nx"]["interval"]
    assert (scores.chance, scores.curves) == (printed["chance"], printed["maps"][0]["curves"])
    with pytest.raises(KeyError, match="label"):
        scores["knn_accuracy"]


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "l1", "chebyshev", "precomputed"])
def test_trustworthiness_equals_scikit_learns(X, metric):
    data = cdist(X, X) if metric == "precomputed" else X
    expected = sklearn.manifold.trustworthiness(data, X[:, :2], n_neighbors=9, metric=metric)
    assert dimloss.trustworthiness(data, X[:, :2], n_neighbors=9, metric=metric) == pytest.approx(expected, abs=1e-14)
    with pytest.raises(ValueError, match="should be less than n_samples / 2"):
        dimloss.trustworthiness(data, X[:, :2], n_neighbors=30, metric=metric)


def test_refine_tune_and_the_dimension_equal_the_commands(X, binary):
    binary("refine x.npy y.npy --by trustworthiness -k 5 -o refined.npy")
    assert np.array_equal(dimloss.refine(X, X[:, :2], by="trustworthiness", k=5, quiet=True), np.load("refined.npy"))
    tuned = json.loads(binary("tune x.npy -m isomap --trials 5 --json"))
    assert dimloss.tune(X, "isomap", trials=5, quiet=True)["trials"] == tuned["trials"]
    assert dimloss.intrinsic_dimension(X) == json.loads(binary("inspect x.npy --json"))["intrinsic_dimension"]


def test_a_model_passes_between_the_command_and_python(X, frame, binary):
    frame[:40].to_csv("old.csv")
    frame[40:].to_csv("new.csv")
    binary("embed old.csv -m isomap --scale standard --save theirs.model -o old.npy")
    binary("transform theirs.model new.csv -o new.npy")
    model = pickle.loads(pickle.dumps(dimloss.load("theirs.model")))
    assert np.array_equal(model.transform(frame[40:][list("fedcba")]), np.load("new.npy"))
    dimloss.Isomap(scale="standard").fit(X[:40]).model_.save("ours.model")
    binary("transform ours.model new.csv -o again.npy")
    assert np.array_equal(np.load("again.npy"), np.load("new.npy"))

    Path("theirs.model").write_bytes(Path("theirs.model").read_bytes()[:-9])
    with pytest.raises(ValueError, match="cut short or damaged"):
        dimloss.load("theirs.model")


@pytest.mark.parametrize("quiet", [False, True])
def test_progress_is_shown_on_a_terminal_and_then_cleared(X, quiet, capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    monkeypatch.setattr("dimloss._progress._PATIENCE", 0)
    monkeypatch.setattr("dimloss._progress._BETWEEN_DRAWINGS", 0)
    dimloss.compare(X, methods=[lambda X, dims: X[:, :dims]], dims=[2, 3], threads=1, quiet=quiet)
    shown = capsys.readouterr().err
    assert shown == "" if quiet else "comparing 0%" in shown and shown.endswith(" \r")


def test_ctrl_c_ends_work_that_would_never_end(X):
    # A background job starts with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer's thread can run only if the interpreter lock is released.
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        dimloss.compare(X, methods=["pca", "autoencoder:steps=2000000000"], dims=2, output="out")
    # The folder's lock is free, so the work has ended, and no stopped cell was stored as a failure.
    assert dimloss.compare(X, methods="pca", dims=2, output="out").verdict["best"] == "pca"
    assert "skipped" not in Path("out/.dimloss/cells").read_text()


def test_inspect_counts_the_signal_and_names_the_outliers():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(200, 3)) @ rng.normal(size=(3, 20)) + 0.5 * rng.normal(size=(200, 20))
    values[6] += 5000
    found = dimloss.inspect(values, quiet=True)
    assert (found["signal_dimension"], found["outliers"]) == (3, ["7"])


def test_effort_chooses_the_methods(X):
    settings = dimloss.compare(X, effort="quick", quiet=True).to_dict()["settings"]
    assert (settings["effort"], settings["methods"]) == ("quick", ["pca", "tsne", "umap", "squad_mds"])
    with pytest.raises(ValueError, match='for effort: it must be "quick", "normal" or "full"'):
        dimloss.compare(X, effort="most")
