"""A linear map's shares of the variance and loadings, against scikit-learn and NumPy."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis


def table(rows, columns):
    return np.random.default_rng(rows).normal(size=(rows, columns)) / np.sqrt(np.arange(1, columns + 1)) + 40


def assert_same_axes(axes, pca, tolerance=1e-9):
    np.testing.assert_allclose([axis["share"] for axis in axes], pca.explained_variance_ratio_, atol=tolerance)
    loadings = np.array([list(axis["loadings"].values()) for axis in axes])
    signs = np.sign((loadings * pca.components_).sum(1, keepdims=True))
    np.testing.assert_allclose(signs * loadings, pca.components_, atol=tolerance)


@pytest.mark.parametrize("shape", [(300, 8), (25, 60), (30, 2000)])
def test_pca_has_the_axes_of_scikit_learn_whoever_made_the_map(dimloss, shape):
    np.save("data", values := table(*shape))
    pca = PCA(3, svd_solver="full").fit(values)
    made = dimloss.json("embed data.npy -m pca -d 3 -o own.npy")
    assert_same_axes(made["axes"], pca)
    assert made["diagnostics"]["explained_variance_ratio"] == pytest.approx(pca.explained_variance_ratio_.sum())
    np.savetxt("theirs.csv", pca.transform(values), "%.4f", ",")
    assert_same_axes(dimloss.json("plot data.npy theirs.csv -o figure.svg")["axes"], pca, 1e-4)


def test_embed_prints_the_shares_and_names_the_columns_that_were_used(dimloss, frame, numbers):
    frame.insert(2, "same", 1.0)
    frame.to_csv("data.csv", index=False)
    first, second = 100 * PCA(2).fit(numbers / numbers.std(0)).explained_variance_ratio_
    line = "embed data.csv --scale standard -o map.csv -m"
    assert f"hold {first:.1f}% and {second:.1f}% of the variance" in dimloss.run(f"{line} pca").stderr
    assert list(dimloss.json(f"{line} pca")["axes"][0]["loadings"]) == ["width", "height", "größe", "mass"]
    assert "axes" not in dimloss.json(f"{line} isomap")

    dimloss(f"{line} pca")
    assert "add --scale standard" in dimloss.run("plot data.csv map.csv -o figure.svg").stderr
    assert "warning" not in dimloss.run("plot data.csv map.csv -o figure.svg --scale standard").stderr


def test_an_audit_gives_the_axes_of_the_maps_that_are_linear(dimloss, frame, numbers):
    frame.to_csv("data.csv", index=False)
    pca = PCA(2).fit(numbers)
    np.save("flat", pca.transform(numbers))
    np.save("bent", np.tanh(pca.transform(numbers)))
    bent, flat = dimloss.json("audit data.csv bent.npy flat.npy")["maps"]
    assert "axes" not in bent
    assert_same_axes(flat["axes"], pca)
    greatest = abs(pca.components_[0]).argmax()
    share, name, weight = pca.explained_variance_ratio_[0], frame.columns[1 + greatest], pca.components_[0, greatest]
    assert f"1 {share:.1%} {name} {weight:+.2g}" in " ".join(dimloss("audit data.csv flat.npy").split())


def test_columns_of_one_name_each_keep_their_loading(dimloss, numbers):
    pd.DataFrame(numbers, columns=["a", "a", "b", "a"]).to_csv("data.csv", index=False)
    assert_same_axes(dimloss.json("embed data.csv -m pca -o map.csv")["axes"], PCA(2).fit(numbers))


def test_diagnostics_hold_what_a_method_knows_of_each_axis(dimloss, frame, numbers):
    frame.to_csv("data.csv", index=False)
    centring = np.eye(40) - 1 / 40
    eigenvalues = np.linalg.eigvalsh(centring @ cdist(numbers, numbers, "cityblock") ** 2 @ centring / -2)
    found = dimloss.json("embed data.csv -m mds_classical --metric manhattan -o map.csv")["diagnostics"]
    expected = {"eigenvalue_1": eigenvalues[-1], "eigenvalue_2": eigenvalues[-2], "eigenvalue_sum": eigenvalues.sum()}
    assert {name: found[name] for name in expected} == pytest.approx(expected)

    found = dimloss.json("embed data.csv -m lda -o map.csv")["diagnostics"]
    shares = LinearDiscriminantAnalysis().fit(numbers, frame["kind"]).explained_variance_ratio_
    assert [found["separation_share_1"], found["separation_share_2"]] == pytest.approx(shares)
