"""What the verdict and `inspect` say of noise, of the labels and of new rows."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.decomposition import PCA
from sklearn.model_selection import ShuffleSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale


def answers(printed):
    return dict(re.findall(r"^([A-Z][a-z ]+): {3,}(.*)$", printed, re.MULTILINE))


def test_inspect_names_outliers_by_id_and_counts_no_signal_without_coordinates(dimloss, frame):
    frame.iloc[11, 1:5] = 5000.0
    frame.to_csv("data.csv", index=False)
    found = dimloss.json("inspect data.csv")
    assert (found["outliers"], found["signal_dimension"]) == (["s11"], 0)
    assert re.search(r"outlying rows +s11\n.*\nabove noise +0 dimensions", dimloss("inspect data.csv"))
    assert dimloss.json("inspect data.csv --metric manhattan")["signal_dimension"] is None


def test_the_accuracies_are_those_that_scikit_learn_finds_on_new_rows(dimloss):
    results = dimloss.json("compare example:wdbc --scale standard --methods pca --dims 2 --measures q_nx")
    found = results["datasets"][0]["verdict"]["for_labels"]
    X, y = load_breast_cancer(return_X_y=True)
    splits = ShuffleSplit(20, test_size=0.2, random_state=0)
    for key, steps in [("accuracy", [PCA(found["dims"])]), ("full_accuracy", [])]:
        expected = cross_val_score(make_pipeline(*steps, KNeighborsClassifier(7)), scale(X), y, cv=splits).mean()
        assert found[key] == pytest.approx(expected, abs=0.015)
    assert found["baseline"] == 357 / 569
    assert 3 <= found["dims"] <= 8


def test_a_winner_that_is_not_parametric_is_for_the_fitted_rows(dimloss):
    turn, height = np.random.default_rng(0).uniform(0, 1, (2, 150))
    sheet = pd.DataFrame({"x": np.cos(5 * turn), "y": 3 * height, "z": np.sin(5 * turn)})
    sheet.to_csv("sheet.csv", index=False)
    line = "compare sheet.csv --methods pca,cca --measures q_nx --max-loss 0.2"
    said = answers(dimloss(line))
    assert said["To look at"].startswith("cca (curvilinear component analysis)")
    assert said["To keep neighbours"] == (
        "cca (curvilinear component analysis) in 2 dimensions keeps 80% for the fitted rows; for new rows, pca in 3."
    )
    assert Path("dimloss-out/figures/sheet-spectrum.svg").exists()
    assert "fitted rows" not in answers(dimloss(f"{line} --holdout 0.2 -o held"))["To keep neighbours"]


def test_the_verdict_on_noise_leads_with_that_and_advises_no_map_to_look_at(dimloss):
    np.save("noise.npy", np.random.default_rng(0).normal(size=(200, 10)))
    printed = dimloss("compare noise.npy --methods pca,tsne --dims 2 --measures q_nx,spearman_rho")
    said = answers(printed)
    assert list(said) == ["No structure", "To look at", "Above noise", "To keep neighbours"]
    assert said["To look at"].startswith("no map")
    assert "dimloss embed" not in printed
    assert said["No structure"] in Path("dimloss-out/report.html").read_text(encoding="utf-8")
    [audited] = dimloss.json("audit noise.npy dimloss-out/maps/noise-tsne-2d.csv")["maps"]
    assert audited["findings"][0]["kind"] == "no_structure"


def test_a_given_map_that_wins_is_audited_and_its_rows_are_named(dimloss):
    rng = np.random.default_rng(0)
    plane = rng.uniform(size=(400, 2))
    ids = pd.Index([f"s{row}" for row in range(400)], name="id")
    pd.DataFrame(plane, ids, ["a", "b"]).to_csv("plane.csv")
    torn = plane + [[2, 0]] * (plane[:, :1] > 0.5)
    torn[7] = [1.5, 9]
    pd.DataFrame(torn, ids, ["x", "y"]).to_csv("torn.csv")
    line = "compare plane.csv --methods none --map torn=torn.csv --measures q_nx"
    said = answers(dimloss(line))
    assert said["To look at"] == "torn. It shows 2 islands; the data supports 1 group."
    assert "one group in the data" in said["Take care"]
    findings = {finding["kind"]: finding for finding in dimloss.json(line)["datasets"][0]["verdict"]["findings"]}
    assert findings["false_gap"]["islands"] == [1, 2]
    assert "s7" in findings["outlier"]["text"]
    page = Path("dimloss-out/report.html").read_bytes()
    dimloss("report dimloss-out")
    assert Path("dimloss-out/report.html").read_bytes() == page
