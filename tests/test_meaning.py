"""What an audit says that a map means."""

import anndata
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score
from sklearn.neighbors import KNeighborsRegressor


@pytest.fixture
def birds(dimloss):
    """Three years of measurements, and a map whose bands are the years."""
    rng = np.random.default_rng(0)
    birds = pd.DataFrame(rng.normal(size=(240, 3)), columns=["bill", "wing", "mass"])
    birds.insert(0, "ring", [f"r{row}" for row in range(240)])
    birds["year"] = rng.integers(2007, 2010, 240)
    birds["observer"] = np.where(birds["year"] == 2008, "Ann", "Bo")
    birds["species"] = rng.choice(["tern", "gull"], 240)
    birds.to_csv("birds.csv", index=False)
    pd.DataFrame({"ring": birds["ring"], "x": birds["bill"], "y": 10 * birds["year"]}).to_csv("map.csv", index=False)
    return birds


def features(dimloss, arguments):
    return {feature["name"]: feature for feature in dimloss.json(f"audit {arguments}")["maps"][0]["features"]}


def test_r2_is_scikit_learns_for_a_row_left_out(dimloss, birds):
    found = features(dimloss, "birds.csv map.csv --label species")
    for name in ["bill", "wing", "year"]:
        guesses = KNeighborsRegressor(15).fit(birds[["bill", "year"]] * [1, 10], birds[name]).predict(None)
        assert found[name]["r2"] == pytest.approx(r2_score(birds[name], guesses), abs=1e-9)
    assert {name: feature["used"] for name, feature in found.items()} == {
        **dict.fromkeys(["bill", "wing", "mass", "year"], True),
        **dict.fromkeys(["observer", "species"], False),
    }
    assert (found["observer"]["accuracy"], found["observer"]["baseline"]) == (1, (birds["year"] != 2008).mean())


@pytest.mark.parametrize(
    ("options", "used"), [("--drop year", False), ("--prepare mixed,pca:dims=3", True), ("--metric gower", True)]
)
def test_the_files_own_columns_explain_the_map_however_it_was_prepared(dimloss, birds, options, used):
    found = features(dimloss, f"birds.csv map.csv --label species {options}")
    assert set(found) == set(birds.columns[1:])
    assert (found["year"]["r2"], found["year"]["used"]) == (pytest.approx(1), used)


def test_a_sample_sheet_and_obs_are_searched_too(dimloss, birds):
    birds[["ring", "bill", "wing"]].to_csv("numbers.csv", index=False)
    birds[["ring", "species", "observer", "year"]][::-1].to_csv("sheet.csv", index=False)
    obs = birds.set_index("ring")[["species", "observer", "year"]]
    anndata.AnnData(birds[["bill", "wing"]].to_numpy(), obs=obs).write_h5ad("birds.h5ad")
    for data in ["numbers.csv map.csv --label-file sheet.csv", "birds.h5ad map.csv"]:
        found = features(dimloss, f"{data} --label species")
        assert [found[name]["r2"] > 0.99 for name in ["year", "observer", "species"]] == [True, True, False]


def test_the_text_names_what_sets_the_groups_apart(dimloss, birds):
    birds.assign(year=20 * birds["year"]).to_csv("apart.csv", index=False)
    lines = dimloss("audit apart.csv map.csv --label species").splitlines()
    assert "It says next to nothing of" in " ".join(lines)
    assert sum("observer=Ann +10.0" in line for line in lines if line.startswith("  group")) == 1
