"""What a job in a notebook needs: AnnData's keys, several maps, each row's scores, and data frames."""

import pickle

import anndata
import dimloss
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

pytestmark = pytest.mark.filterwarnings("ignore::dimloss.DimlossWarning")


@pytest.fixture
def adata(X, frame):
    genes = np.random.default_rng(1).poisson(3, (60, 9)).astype(float)
    obs = frame[["kind"]].astype("category")
    return anndata.AnnData(
        genes, obs=obs, obsm={"X_pca": X, "X_umap": X[:, :2].copy()}, layers={"log": np.log1p(genes)}
    )


def test_use_rep_names_the_array_and_key_added_stores_the_map(adata, X):
    returned = dimloss.embed(adata, "isomap", use_rep="X_pca", key_added="X_isomap")
    assert np.array_equal(adata.obsm["X_isomap"], dimloss.embed(X, "isomap"))
    assert np.array_equal(returned, adata.obsm["X_isomap"])
    assert np.array_equal(dimloss.embed(adata, "pca", use_rep="log"), dimloss.embed(np.log1p(adata.X), "pca"))
    assert np.array_equal(dimloss.embed(adata, "pca", use_rep="X"), dimloss.embed(adata.X, "pca"))


def test_a_printed_call_keeps_use_rep(adata):
    result = dimloss.compare(data := adata, use_rep="X_pca", methods="pca", dims=2)
    call = next(line.strip() for line in str(result).splitlines() if "dimloss.embed" in line)
    assert np.array_equal(eval(call, {"dimloss": dimloss, "data": data}), result.map("pca"))


def test_an_audit_is_stored_in_obs_and_shows_its_report(adata, X):
    found = dimloss.audit(adata, "X_umap", use_rep="X_pca", key_added="audit")
    plain = dimloss.audit(X, X[:, :2])
    assert found.scores == plain.scores
    for column in ("island", "group", "dubious"):
        assert list(adata.obs[f"audit_{column}"]) == list(plain.rows[column])
    adata.write_h5ad("stored.h5ad")
    assert list(anndata.read_h5ad("stored.h5ad").obs) == list(adata.obs)
    assert "X_umap" in pickle.loads(pickle.dumps(found))._repr_html_()
    assert list(found.to_pandas()["kind"]) == [finding["kind"] for finding in found.findings]


def test_rows_that_were_not_scored_get_no_value_in_obs(adata):
    scores = dimloss.score(adata, "umap", use_rep="X_pca", measures="q_nx", sample=30, key_added="own")
    assert len(scores.rows) == 30
    pd.testing.assert_series_equal(
        adata.obs["own_q_nx"].dropna(), scores.rows["q_nx"], check_names=False, check_index_type=False
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda adata: dimloss.embed(adata, "pca", use_rep="X_scvi"), "neither .layers nor .obsm, which holds 'X_pca'"),
        (lambda adata: dimloss.score(adata, "X_tsne"), "neither a file nor in .obsm"),
        (lambda adata: dimloss.embed(adata.X, "pca", use_rep="X_pca"), "use_rep= needs an AnnData"),
        (lambda adata: dimloss.audit(adata.X, adata.X, key_added="a"), "key_added= needs an AnnData"),
        (lambda adata: dimloss.score(adata, {}), "needs at least one"),
        (lambda adata: dimloss.score(adata, "X_umap").rows, "pointwise=True"),
    ],
)
def test_a_wrong_key_says_what_there_is(adata, call, message):
    with pytest.raises(ValueError, match=message):
        call(adata)


def test_a_map_judged_against_the_genes_is_warned_of(adata):
    with pytest.warns(dimloss.DimlossWarning, match='use_rep="X_pca"'):
        dimloss.score(adata, "X_umap")


def test_several_maps_are_scored_as_each_is_alone(X):
    maps = {"a": X[:, :2], "b": X[:, 2:5]}
    scores = pickle.loads(pickle.dumps(dimloss.score(X, maps)))
    assert list(scores) == ["a", "b"]
    for name, Y in maps.items():
        alone = dimloss.score(X, Y)
        assert dict(scores[name]) == dict(alone) == scores.to_pandas().loc[name].to_dict()
        assert alone.to_pandas()["value"].to_dict() == dict(alone)
    assert "a (2-D)" in repr(scores)
    assert "b (3-D)" in repr(scores)


def test_each_rows_scores_are_those_of_a_plain_count(X, frame):
    rows = dimloss.score(frame, {"a": X[:, :2]}, measures="q_nx", k=5, pointwise=True)["a"].rows
    assert list(rows.index) == list(frame.index)
    true, drawn = (np.argsort(cdist(Z, Z), axis=1)[:, 1:6] for Z in (X, X[:, :2]))
    for row, near, shown in zip(rows.itertuples(), true, drawn, strict=True):
        assert row.q_nx == pytest.approx(len({*near} & {*shown}) / 5)
        assert row.false_neighbors == [other for other in shown if other not in near]
        assert row.missing_neighbors == [other for other in near if other not in shown]


def test_a_search_prints_its_best_and_lists_its_trials(X):
    tuned = dimloss.tune(X, "isomap", trials=4)
    assert tuned["best"]["method"] in repr(tuned)
    assert len(repr(tuned)) < 120
    assert tuned.to_pandas()["auc_r_nx"].max() == tuned["best"]["score"]["value"]
