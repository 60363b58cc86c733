"""The package does what a user of scikit-learn expects, or warns."""

import fcntl
import multiprocessing
import os
import pickle
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import dimloss
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.metrics import pairwise_distances
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

pytestmark = pytest.mark.filterwarnings("ignore::dimloss.DimlossWarning")


@pytest.mark.parametrize("name", ["UMAP", "Isomap", "LLE", "HessianLLE", "LTSA"])
def test_a_first_argument_that_means_neighbours_elsewhere_warns(name):
    kind = getattr(dimloss, name)
    with pytest.warns(dimloss.DimlossWarning, match="n_neighbors=15 or n_components=15") as heard:
        made = kind(15)
    assert (made.n_components, heard[0].filename) == (15, __file__)
    with warnings.catch_warnings(action="error"):
        kind(2), kind(n_components=15), kind(15, n_neighbors=20), dimloss.PCA(15)
        clone(made), pickle.loads(pickle.dumps(made))


@pytest.mark.parametrize("share", [0.3, 0.8, 0.95, np.float32(0.99), 0.999999])
@pytest.mark.parametrize("shape", [(60, 8), (7, 30)])
def test_pca_keeps_a_share_of_the_variance_as_scikit_learn_does(share, shape):
    X = np.random.default_rng(1).normal(size=shape) * np.geomspace(10, 1, shape[1])
    for scale, scaled in [("none", X), ("standard", StandardScaler().fit_transform(X))]:
        ours, theirs = dimloss.PCA(share, scale=scale).fit(X), PCA(float(share)).fit(scaled)
        assert (ours.n_components, ours.n_components_) == (share, theirs.n_components_)
        np.testing.assert_allclose(abs(ours.transform(X)), abs(theirs.transform(scaled)), atol=1e-9)


def test_a_function_gets_a_seed_if_it_takes_one(X):
    def seeds(function, **options):
        seen.clear()
        dimloss.compare(X, methods=[function], dims=2, repeats=2, measures="q_nx", **options)
        return sorted(set(seen))

    def by_seed(X, dims, seed):
        seen.append(seed)
        return X[:, :dims]

    def by_state(X, dims, *, random_state=0):
        return by_seed(X, dims, random_state)

    seen = []
    assert seeds(by_seed, seed=7) == seeds(by_state, seed=7) == [7, 8]
    assert seeds(partial(by_seed, seed=40), seed=7) == [40, 41]


def test_a_method_that_always_fails_is_announced_even_in_silence(X):
    def broken(X, dims):
        raise RuntimeError("no GPU")

    def flat(X, dims):
        return X[:, :2]

    for data in [X, {"a": X, "b": X[:, :4]}]:
        with pytest.warns(dimloss.DimlossWarning) as heard:
            result = dimloss.compare(data, methods=["pca", flat, broken], dims=[2, 3], quiet=True)
        (message,) = (str(warning.message) for warning in heard)
        assert message.startswith("broken made no map")
        assert "no GPU" in message
        assert "broken" in str(result)


def test_the_step_that_decides_the_width_of_a_pipeline_gets_the_dimensions(X):
    methods = {
        "scaled": make_pipeline(PCA(), StandardScaler()),
        "squashed": make_pipeline(make_pipeline(PCA(), FunctionTransformer(np.tanh)), "passthrough"),
        "cut": make_pipeline(PCA(4), FunctionTransformer(lambda X: X[:, -2:])),
    }
    result = dimloss.compare(X, methods=methods, dims=[2, 3])
    for dims in (2, 3):
        axes = PCA(dims).fit_transform(X)
        np.testing.assert_allclose(result.map("scaled", dims), StandardScaler().fit_transform(axes))
        np.testing.assert_allclose(result.map("squashed", dims), np.tanh(axes))
    np.testing.assert_allclose(result.map("cut", 2), PCA(4).fit_transform(X)[:, -2:])


@pytest.mark.parametrize("measure", ["auc_r_nx", "q_nx", "q_nx:k=3", "trustworthiness", "continuity:k=20"])
def test_a_search_on_distances_scores_each_held_out_row_as_if_it_alone_were_added(X, measure):
    distances, folds = pairwise_distances(X), KFold(2)
    isomap = dimloss.Isomap(metric="precomputed")
    search = GridSearchCV(isomap, {"n_neighbors": [8]}, scoring=dimloss.scorer(measure), cv=folds, error_score="raise")
    search.fit(distances)
    old, new = next(folds.split(X))
    isomap.set_params(n_neighbors=8).fit(distances[np.ix_(old, old)])
    terms = []
    for row, place in zip(new, isomap.transform(distances[np.ix_(new, old)]), strict=True):
        dimloss.score(X[[*old, row]], np.vstack([isomap.embedding_, place]), measures=measure, pointwise="rows.csv")
        terms.append(pd.read_csv("rows.csv")[measure].iloc[-1])
    assert search.cv_results_["split0_test_score"][0] == pytest.approx(np.mean(terms))
    whole = dimloss.score(X, search.best_estimator_.embedding_, measures=measure)
    assert search.score(distances) == pytest.approx(whole[measure])


def test_a_measure_that_held_out_distances_cannot_give_names_those_that_they_can(X):
    distances = pairwise_distances(X)
    isomap = dimloss.Isomap(metric="precomputed").fit(distances[:40, :40])
    with pytest.raises(ValueError, match="score by one of auc_r_nx"):
        dimloss.scorer("raw_stress", metric="precomputed")(isomap, distances[40:, :40])


@pytest.mark.parametrize("names", [[5, 4, 3, 2, 1], list("54321")])
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_columns_without_names_are_never_reordered(X, binary, names):
    table = pd.DataFrame(X[:, :5], columns=names)
    pca, expected = dimloss.PCA().fit(table), abs(PCA(2).fit(table).transform(table.to_numpy()))
    pca.model_.save("model")
    np.save("new.npy", table.to_numpy())
    binary("transform model new.npy -o placed.npy")
    for placed in [pca.transform(table.to_numpy()), pca.model_.transform(table.to_numpy()), np.load("placed.npy")]:
        np.testing.assert_allclose(abs(placed), expected)


def test_numbered_columns_in_another_order_are_taken_as_they_stand_with_a_warning(X):
    table = pd.DataFrame(X, columns=range(2001, 2007))
    turned = table.iloc[:, ::-1]
    with pytest.warns(dimloss.DimlossWarning, match="another order"):
        placed = dimloss.PCA().fit(table).transform(turned)
    np.testing.assert_allclose(abs(placed), abs(PCA(2).fit(table).transform(turned)))


def test_an_arrow_table_is_read_as_its_data_frame(frame, X):
    expected = dimloss.PCA().fit_transform(X)
    features = pa.Table.from_pandas(frame.drop(columns="kind"), preserve_index=False)
    pca = dimloss.PCA().fit(features)
    assert pca.model_.columns == list("abcdef")
    assert np.array_equal(pca.transform(features), expected)

    coded = pa.Table.from_pandas(frame.assign(kind=pd.factorize(frame["kind"])[0]))
    assert np.array_equal(dimloss.embed(coded, "pca", label=coded["kind"]), expected)
    backwards = pd.DataFrame(expected, index=frame.index).iloc[::-1]
    assert dimloss.score(coded, backwards, label="kind")["q_nx"] == dimloss.score(X, expected)["q_nx"]


def is_locked(folder):
    with open(Path(folder, ".dimloss", "lock")) as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def lacks_the_lock_file(X, dims):
    assert not any(os.path.realpath(file).endswith("lock") for file in Path("/dev/fd").iterdir())
    return X[:, :dims]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_processes_do_not_keep_the_folder_locked(X):
    def with_a_pool_of_its_own(X, dims):
        assert is_locked("out")
        return own.submit(np.array, X[:, :dims]).result()

    forking = partial(ProcessPoolExecutor, 1, multiprocessing.get_context("fork"))
    with forking() as pool:
        dimloss.compare(X, methods=[lacks_the_lock_file], dims=2, output="out", executor=pool)
        assert not is_locked("out")
    with forking() as own:
        dimloss.compare(X, methods=[with_a_pool_of_its_own], dims=2, output="out")
        assert not is_locked("out")


def test_a_saved_model_keeps_its_mode_and_spares_its_data(frame):
    frame.to_csv("x.csv")
    os.link("x.csv", "same.csv")
    with pytest.raises(ValueError, match="is an input"):
        dimloss.embed("x.csv", "pca", save="same.csv")
    Path("model").touch(0o600)
    dimloss.PCA().fit("x.csv").model_.save("model")
    assert Path("model").stat().st_mode & 0o777 == 0o600
