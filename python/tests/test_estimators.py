import inspect
import json
import pickle
import runpy
from pathlib import Path

import dimloss
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.manifold import trustworthiness
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.estimator_checks import check_estimator

pytestmark = pytest.mark.filterwarnings("ignore::dimloss.DimlossWarning")

GENERATOR = runpy.run_path(str(Path(__file__).parents[1] / "generate_estimators.py"))
IDS = [method["info"]["id"] for method in json.loads(dimloss._core.methods())]
# Only to keep the tests short.
BRIEF = {"autoencoder": {"steps": 30}}


class Curvilinear(dimloss.CCA):
    pass


def estimator(id):
    return getattr(dimloss, GENERATOR["class_name"](id))(**BRIEF.get(id, {}))


def test_the_generated_classes_are_current():
    assert GENERATOR["TARGET"].read_text(encoding="utf-8") == GENERATOR["source"](), "run scripts/develop"


@pytest.mark.parametrize("id", IDS)
def test_scikit_learns_checks_pass(id):
    # The checks take any class called CCA for canonical correlation analysis, and give its transform two tables.
    results = check_estimator(Curvilinear() if id == "cca" else estimator(id), on_fail=None, on_skip=None)
    assert len(results) > 40
    assert {result["check_name"]: result["exception"] for result in results if result["status"] == "failed"} == {}


@pytest.mark.parametrize("id", IDS)
def test_an_estimator_gives_the_bytes_of_the_command(id, frame, y, binary):
    own = clone(estimator(id)).set_params(random_state=3, scale="minmax").set_output(transform="pandas")
    frame.to_csv("x.csv")
    spec = id + "".join(f":{name}={value}" for name, value in BRIEF.get(id, {}).items())
    binary(f"embed x.csv -m {spec} -d {own.n_components} --seed 3 --scale minmax -o y.npy")
    features = frame.drop(columns="kind")
    made = own.fit_transform(features, y)
    assert np.array_equal(made, np.load("y.npy"))
    assert made.index.equals(frame.index)
    assert made.columns[0] == f"{type(own).__name__.lower()}0"
    assert np.array_equal(pickle.loads(pickle.dumps(own)).transform(features), made)


def test_a_class_has_a_real_signature_and_documents_it():
    parameters = inspect.signature(dimloss.UMAP).parameters
    assert (parameters["min_dist"].default, parameters["min_dist"].annotation) == (0.1, float)
    assert parameters["n_neighbors"].annotation == int | None
    assert all(name in dimloss.UMAP.__doc__ for name in parameters)
    assert {"PCA", "Isomap", "TSNE", "UMAP", "Sammon", "MVU", "RankMap"} <= set(dir(dimloss))


def test_a_grid_search_scores_held_out_rows(X):
    pipeline = make_pipeline(MinMaxScaler(), dimloss.Isomap())
    grid, folds = {"isomap__n_neighbors": np.array([3, 12])}, KFold(2)
    search = GridSearchCV(pipeline, grid, scoring=dimloss.scorer("trustworthiness", k=5), cv=folds).fit(X)
    for count, found in zip([3, 12], search.cv_results_["mean_test_score"], strict=True):
        pipeline.set_params(isomap__n_neighbors=count)
        scores = [trustworthiness(X[new], pipeline.fit(X[old]).transform(X[new])) for old, new in folds.split(X)]
        assert found == pytest.approx(np.mean(scores))
    assert pickle.loads(pickle.dumps(search)).score(X) == search.score(X)


def test_a_scorer_negates_a_loss_and_passes_on_labels(X, y):
    pca = dimloss.PCA().fit(X)
    scores = dimloss.score(X, pca.embedding_, label=y)
    assert dimloss.scorer("scale_normalized_stress")(pca, X) == -scores["scale_normalized_stress"]
    assert dimloss.scorer("knn_accuracy")(pca, X, y) == scores["knn_accuracy"]


def test_every_column_of_a_frame_is_a_feature(frame, X, y):
    renamed = frame.iloc[:, :6].rename(columns={"a": "id", "b": "class"})
    for kind in (dimloss.PCA, dimloss.LDA):
        assert np.array_equal(kind().fit(renamed, y).transform(renamed), kind().fit_transform(X, y))


def test_a_file_is_read_as_the_command_reads_it(frame, X, y):
    frame.to_csv("x.csv")
    assert np.array_equal(dimloss.LDA().fit("x.csv").transform("x.csv"), dimloss.LDA().fit_transform(X, y))


def test_a_bad_parameter_or_a_newer_pickle_is_refused(X):
    with pytest.raises(ValueError, match="bad n_neighbors for isomap"):
        dimloss.Isomap(n_neighbors=0).fit(X)
    with pytest.raises(ValueError, match="invalid value 'None'"):
        dimloss.PCA(None).fit(X)
    with pytest.raises(ValueError, match="newer version"):
        dimloss.PCA().__setstate__(dimloss.PCA().__getstate__() | {"_format": 2})
