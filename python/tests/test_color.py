"""The columns by which a report can colour its maps."""

import base64
import gzip
import json
import re

import anndata
import dimloss
import numpy as np
import pandas as pd
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::dimloss.DimlossWarning")


def colourings(page):
    packed = re.search(r'application/gzip">(.*?)<', page.read_text(encoding="utf-8"))[1]
    viewer = json.loads(gzip.decompress(base64.b64decode(packed)).split(b"\n")[0])["viewer"]
    return {colouring["title"]: colouring for colouring in viewer["colourings"] if colouring["isColumn"]}


@pytest.mark.parametrize("function", ["score", "audit", "compare"])
def test_a_report_has_the_named_columns_of_obs_and_of_the_features(function, tmp_path):
    values = np.random.default_rng(0).normal(size=(40, 3))
    obs = pd.DataFrame({"batch": ["one", "two"] * 20, "donor": ["x", "y"] * 20}, index=[f"c{at}" for at in range(40)])
    cells = anndata.AnnData(values, obs=obs, var=pd.DataFrame(index=["g1", "g2", "g3"]))
    page = tmp_path / "report.html"
    if function == "compare":
        dimloss.compare(cells, methods="pca", dims=2, color="batch,g2", output=tmp_path)
    else:
        getattr(dimloss, function)(cells, values[:, :2], color=["batch", "g2"], report=page)
    found = colourings(page)
    assert list(found) == ["batch", "g2"]
    assert found["batch"]["names"] == ["one", "two", "missing"]
    assert sorted(found["g2"]["values"]) == sorted(values[:, 1])
