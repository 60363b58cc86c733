"""Raw tables in memory."""

import json
import pickle
from pathlib import Path

import anndata
import dimloss
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from dimloss._tables import Entries

STORED = json.loads((Path(__file__).parents[2] / "crates/dimloss/tests/fixtures/preparation.json").read_text())
COUNTS = np.array(STORED["cells"]["numbers"])
STEP = "counts:genes=40:dims=5"
SURVEY = pd.DataFrame(STORED["survey"]["numbers"], columns=["height", "income"]).assign(
    **STORED["survey"]["categories"]
)


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "lil"])
def test_sparse_counts_equal_scanpys_in_chunks_of_any_size(form, monkeypatch):
    monkeypatch.setattr(Entries, "CHUNK", 97)
    found = dimloss.prepare(scipy.sparse.csr_array(COUNTS).asformat(form), prepare=STEP, quiet=True)
    np.testing.assert_allclose(np.abs(found), np.abs(STORED["cells"]["steps"][STEP]), atol=1e-8)


def test_an_anndata_keeps_its_ids_and_is_never_made_dense():
    rng = np.random.default_rng(0)
    matrix = scipy.sparse.random(2000, 20000, 0.01, "csr", rng=rng, data_rvs=lambda count: rng.geometric(0.5, count))
    cells = anndata.AnnData(matrix, obs=pd.DataFrame(index=[f"c{row}" for row in range(2000)]))
    found = dimloss.prepare(cells, prepare="counts:genes=100:dims=2", memory="60MB", quiet=True).to_pandas()
    assert list(found) == ["PC1", "PC2"]
    assert found.index.equals(cells.obs_names)
    with pytest.raises((ValueError, MemoryError), match='prepare="counts" keeps them sparse'):
        dimloss.prepare(cells, memory="60MB")


def test_steps_may_be_a_list():
    found = dimloss.prepare(SURVEY, label="none", prepare=["mixed", "pca:dims=4"], quiet=True)
    np.testing.assert_allclose(np.abs(found), np.abs(STORED["survey"]["steps"]["mixed,pca:dims=4"]), atol=1e-8)
    assert np.array_equal(dimloss.prepare(COUNTS, prepare=[], quiet=True), COUNTS)


def test_advice_is_spelt_as_keywords():
    with pytest.warns(dimloss.DimlossWarning, match='use prepare="counts"'):
        dimloss.embed(COUNTS, "pca")


@pytest.mark.parametrize("options", [{"prepare": "mixed"}, {"metric": "gower"}])
def test_an_estimator_takes_raw_rows(options):
    fitted = pickle.loads(pickle.dumps(dimloss.Isomap(quiet=True, **options).fit(SURVEY)))
    assert fitted.model_.categories == ["town", "smoker"]
    assert fitted.n_features_in_ == 4
    assert np.array_equal(fitted.transform(SURVEY[3:5]), fitted.embedding_[3:5])
