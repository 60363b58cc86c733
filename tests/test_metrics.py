"""Bray-Curtis and Jaccard from a file, and the ordinations that go with them."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform


@pytest.fixture
def counts(dimloss):
    table = pd.DataFrame(np.random.default_rng(0).poisson(1.2, size=(25, 12)), columns=list("abcdefghijkl"))
    table.index = pd.Index([f"plot{row}" for row in range(25)], name="site")
    table.to_csv("counts.csv")
    return table


@pytest.mark.parametrize("metric", ["braycurtis", "jaccard"])
def test_pcoa_is_that_of_scipys_distances_and_its_model_takes_raw_rows(dimloss, counts, metric):
    found = dimloss.json(f"embed counts.csv --metric {metric} -m pcoa -o map.csv --save pcoa.model")
    squares = squareform(pdist(counts > 0 if metric == "jaccard" else counts, metric)) ** 2
    centring = np.eye(25) - 1 / 25
    values, vectors = np.linalg.eigh(-0.5 * centring @ squares @ centring)
    expected = (vectors * np.sqrt(abs(values)))[:, :-3:-1]
    np.testing.assert_allclose(pd.read_csv("map.csv", index_col=0).abs(), abs(expected), atol=1e-9)
    assert found["method"] == "pcoa"
    assert f"axis 1, {values[-1] / values.sum():.1%}" in " ".join(found["notes"])
    dimloss("transform pcoa.model counts.csv -o placed.csv")
    assert pd.read_csv("placed.csv").equals(pd.read_csv("map.csv"))


def test_faults_are_named_as_the_file_names_them(dimloss, counts):
    counts.loc["plot3"] = 0
    counts.to_csv("empty.csv")
    assert "plot3" in dimloss.run("embed empty.csv --metric braycurtis -m nmds").stderr
    counts.loc["plot5", "c"] = -2
    counts.to_csv("negative.csv")
    assert "row 6, column c is -2" in dimloss.error("inspect negative.csv --metric braycurtis")
    assert "leave out --scale" in dimloss.error("inspect counts.csv --metric jaccard --scale standard")
    assert "pcoa" in dimloss.error("embed counts.csv --metric braycurtis -m pca")
