"""What the command does for a file, a function does for a table in memory."""

import dimloss
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from scipy.spatial.distance import cdist, pdist

pytestmark = pytest.mark.filterwarnings("ignore::dimloss.DimlossWarning")

POINTS = np.random.default_rng(0).normal(size=(40, 6))
NOISE = np.random.default_rng(1).normal(size=(40, 2)) * 50
TABLE = pd.DataFrame(POINTS, [f"r{row}" for row in range(40)], list("abcdef"))


def kept(data, map, **options):
    return dimloss.score(data, map, measures="q_nx", **options)["q_nx"]


def assert_read_as(table, values, **options):
    np.testing.assert_allclose(dimloss.embed(table, "pca", **options), dimloss.embed(values, "pca"), atol=1e-9)


@pytest.mark.parametrize("cell", [list, tuple, np.asarray, lambda row: str(row.tolist())])
def test_a_column_of_vectors_is_the_features(cell):
    cells = [cell(row) for row in POINTS]
    assert_read_as(pd.DataFrame({"stars": np.arange(40) % 5, "embedding": cells}), POINTS)
    assert_read_as(pd.Series([None, *cells[1:]]), POINTS[1:], missing="drop-rows")
    assert_read_as(TABLE.assign(tags=[["x"] * row for row in range(40)], place=[cell(row) for row in NOISE]), POINTS)


def test_booleans_are_features_unless_they_are_asked_for_as_text():
    table = TABLE.assign(smoker=NOISE[:, 0] > 0)
    with pytest.warns(dimloss.DimlossWarning, match='booleans="text"'):
        assert_read_as(table, np.c_[POINTS, NOISE[:, 0] > 0])
    assert_read_as(table, POINTS, booleans="text")


def test_a_maps_columns_are_not_data():
    table = TABLE.assign(u=NOISE[:, 0], v=NOISE[:, 1])
    assert kept(table, table, map_columns=["u", "v"]) == kept(POINTS, NOISE) < 0.5
    with pytest.warns(dimloss.DimlossWarning, match=r'drop=\["u", "v"\]'):
        kept(table, table[["u", "v"]])


def test_long_ids_keep_every_digit():
    table = TABLE.reset_index(drop=True).assign(id=2**62 + np.arange(40))
    assert kept(table, table[::-1].reset_index(drop=True)) == 1


def test_shared_rows():
    map = pd.DataFrame(NOISE, TABLE.index)[10:][::-1]
    with pytest.raises(ValueError, match="shared_rows=True"):
        kept(TABLE, map)
    assert kept(TABLE, map, shared_rows=True) == kept(POINTS[10:], NOISE[10:])


def test_missing_codes():
    holed = np.where(POINTS > 2, np.nan, POINTS)
    filled = np.where(np.isnan(holed), np.nanmean(holed, axis=0), holed)
    for code in [-999, [-999, 9], "-999"]:
        assert_read_as(np.nan_to_num(holed, nan=-999), filled, missing_code=code, missing="mean")


def test_distances_in_other_shapes():
    full = pd.DataFrame(cdist(POINTS, POINTS), TABLE.index, TABLE.index)
    for shape in [pdist(POINTS), full.iloc[:, ::-1], full.stack().reset_index(), scipy.sparse.csr_array(full)]:
        assert kept(shape, POINTS, metric="precomputed") == 1
    neighbours = scipy.sparse.csr_array(full.where(full < 2.5, 0))
    with pytest.raises(ValueError, match="nearest neighbours"):
        kept(neighbours, POINTS, metric="precomputed")
    with pytest.raises(ValueError, match="nearest neighbours"):
        dimloss.Isomap(metric="precomputed").fit(neighbours)
    with pytest.raises(ValueError, match="nearest neighbours"):
        dimloss.Isomap(metric="precomputed").fit(full.to_numpy()).transform(neighbours[:5])
