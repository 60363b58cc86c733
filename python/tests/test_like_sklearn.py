"""What scikit-learn's users reach for, against scikit-learn."""

import pickle

import dimloss
import numpy as np
import pytest
from sklearn import decomposition, impute, preprocessing
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

pytestmark = pytest.mark.filterwarnings("ignore::dimloss.DimlossWarning")


def test_pca_has_the_attributes_of_scikit_learns(X):
    ours, theirs = dimloss.PCA(3).fit(X), decomposition.PCA(3).fit(X)
    signs = np.sign((ours.components_ * theirs.components_).sum(axis=1, keepdims=True))
    assert ours.components_ * signs == pytest.approx(theirs.components_)
    assert ours.explained_variance_ratio_ == pytest.approx(theirs.explained_variance_ratio_)
    assert ours.explained_variance_ == pytest.approx(theirs.explained_variance_)
    assert ours.inverse_transform(ours.transform(X)) == pytest.approx(theirs.inverse_transform(theirs.transform(X)))


@pytest.mark.parametrize("scale", ["none", "standard", "minmax", "robust"])
@pytest.mark.parametrize("kind", ["PCA", "TruncatedSVD", "ICA"])
def test_the_inverse_of_a_whole_map_gives_the_raw_rows(X, kind, scale):
    raw = X * [1, 10, 100, 1, 1, 1] + 50
    table = raw if scale == "none" else np.insert(raw, 2, 7.0, axis=1)
    fitted = getattr(dimloss, kind)(6, scale=scale).fit(table)
    assert fitted.inverse_transform(fitted.embedding_) == pytest.approx(table)


def test_what_a_method_lacks_is_absent_or_refused(X):
    assert not hasattr(dimloss.TSNE().fit(X), "components_")
    assert not hasattr(dimloss.TSNE(), "inverse_transform")
    assert not hasattr(dimloss.PCA(), "components_")
    for estimator, Y, message in [
        (dimloss.PCA(prepare="log1p"), X[:, :2], "prepare= cannot be undone"),
        (dimloss.PCA(metric="cosine"), X[:, :2], "only under Euclidean"),
        (dimloss.PCA(), X, "have 2 columns, and this has 6"),
        (dimloss.Isomap(), X[:, :2], "isomap has no inverse"),
    ]:
        with pytest.raises(ValueError, match=message):
            estimator.fit(X).model_.inverse_transform(Y)


def test_a_few_rows_are_placed_as_many_are_and_checked_alike(X):
    fitted = dimloss.PCA(scale="standard").fit(X)
    assert np.array_equal(fitted.transform(X[:1]), fitted.transform(X)[:1])
    with pytest.raises(ValueError, match="NaN"):
        fitted.transform(np.full((1, 6), np.nan))
    with pytest.raises(ValueError, match="5 features"):
        fitted.transform(X[:1, :5])


def test_preparation_learns_from_the_fitted_rows_alone(X):
    X[[2, 50], [1, 4]] = np.nan
    ours = dimloss.Preparation("log1p", scale="standard", missing="median")
    steps = [impute.SimpleImputer(strategy="median"), preprocessing.FunctionTransformer(np.log1p)]
    theirs = make_pipeline(*steps, preprocessing.StandardScaler())
    assert ours.fit_transform(X[:40]) == pytest.approx(theirs.fit_transform(X[:40]))
    assert pickle.loads(pickle.dumps(ours)).transform(X[40:]) == pytest.approx(theirs.transform(X[40:]))


def test_preparation_encodes_categories_in_a_pipeline(frame):
    pipeline = make_pipeline(dimloss.Preparation("mixed"), decomposition.PCA(2)).set_output(transform="pandas")
    prepared = pipeline.fit(frame)[0].transform(frame[:3])
    assert list(prepared) == [*"abcdef", "kind=high", "kind=low", "kind=middle"]
    assert prepared.to_numpy() == pytest.approx(dimloss.prepare(frame, prepare="mixed", label="none").values[:3])


def test_preparation_passes_scikit_learns_checks():
    check_estimator(dimloss.Preparation(scale="standard"), on_skip=None)
