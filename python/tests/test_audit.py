"""`dimloss.audit` gives what the command gives."""

import json
import pickle

import dimloss
import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def cloud():
    """One cloud, and a map that cuts it in two. Its columns are correlated, or it would have no structure."""
    x = np.random.default_rng(0).normal(size=(300, 3)) @ [[1, 1, 1], [0, 1, 0], [0, 0, 0.2]]
    return x, x[:, :2] + np.outer(x[:, 0] > 0, [10, 0])


def test_an_audit_is_the_commands(binary, cloud):
    np.save("data.npy", cloud[0])
    np.save("map.npy", cloud[1])
    found = dimloss.audit("data.npy", "map.npy", quiet=True)
    assert found.to_dict() == json.loads(binary("audit data.npy map.npy --json"))
    assert str(found) in binary("audit data.npy map.npy")
    assert (found.groups, found.findings[0]["kind"], found.findings[0]["islands"]) == (1, "false_gap", [1, 2])
    assert repr(found).startswith("<dimloss.Audit: It shows 2 islands; the data supports 1 group. Findings: false_gap")
    assert found.scores == dict(dimloss.score(*cloud, quiet=True))


def test_rows_follow_the_data_and_survive_a_pickle(cloud):
    ids = [f"r{row}" for row in range(300)]
    x, y = (pd.DataFrame(values, index=ids) for values in cloud)
    found = dimloss.audit(x, y[::-1], quiet=True)
    rows = pickle.loads(pickle.dumps(found)).rows
    assert (list(rows.index), list(rows.columns)) == (ids, ["island", "group", "dubious"])
    assert (pd.crosstab(rows["island"], x[0] > 0) > 0).to_numpy().sum() == 2


def test_rows_without_ids_keep_their_places_and_a_sample_leaves_gaps(cloud):
    x, y = cloud
    x[1, 0] = np.nan
    with pytest.warns(dimloss.DimlossWarning) as notes:
        rows = dimloss.audit(x, y, missing="drop-rows", sample=150).rows
    assert any("a sample of 150" in str(note.message) for note in notes)
    assert (list(rows.index[:3]), rows["dubious"].count()) == ([0, 2, 3], 150)
