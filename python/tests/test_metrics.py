"""The dissimilarities and the names of the ordinations."""

import pickle

import dimloss
import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

COUNTS = np.random.default_rng(0).poisson(1.2, size=(25, 12)).astype(float)


@pytest.mark.parametrize("metric", ["braycurtis", "jaccard"])
def test_an_ordination_is_that_of_scipys_distances(metric: str) -> None:
    distances = squareform(pdist(COUNTS > 0 if metric == "jaccard" else COUNTS, metric))
    own = dimloss.PCoA(metric=metric, quiet=True).fit(COUNTS)
    given = dimloss.ClassicalMDS(metric="precomputed", quiet=True).fit(distances)
    np.testing.assert_allclose(own.embedding_, given.embedding_, atol=1e-9)
    assert own.diagnostics_ == pytest.approx(given.diagnostics_)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(own)).transform(COUNTS), own.embedding_)


def test_nmds_reports_the_stress_of_its_map() -> None:
    with pytest.warns(dimloss.DimlossWarning, match="of 5"):
        fitted = dimloss.NMDS(metric="braycurtis", n_init=5).fit(COUNTS)
    scores = dimloss.score(COUNTS, fitted.embedding_, metric="braycurtis", measures=["kruskal_stress"], quiet=True)
    assert fitted.diagnostics_["stress"] == pytest.approx(scores["kruskal_stress"], abs=1e-5)
