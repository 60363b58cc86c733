"""Ranks over data sets, tables for a paper, a user's own measures, and a given start."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dimloss
import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import pdist

pytestmark = pytest.mark.filterwarnings("ignore::dimloss.DimlossWarning")

METHODS = ["pca", "isomap", "random_projection", "truncate"]


@pytest.fixture
def tables():
    rng = np.random.default_rng(0)
    sheet = lambda: np.sin(2 * rng.uniform(size=(50, 2)) @ rng.normal(size=(2, 6)))  # noqa: E731
    return {f"t_{at}": sheet() + 0.1 * rng.normal(size=(50, 6)) for at in range(7)}


def worst_error(X, Y):
    return np.abs(pdist(X) - pdist(Y)).max()


def test_ranks_and_their_tests_are_scipys(tables):
    study = dimloss.compare(tables, methods=METHODS, dims=2, focus="isomap")
    values = study.to_pandas().query("measure == 'q_nx'").pivot(index="dataset", columns="method", values="value")
    means, ranks = values.rank(axis=1, ascending=False).mean(), study.ranks
    assert ranks["mean_ranks"] == pytest.approx(means.to_dict())
    assert ranks["friedman_p"] == pytest.approx(stats.friedmanchisquare(*values.T.to_numpy()).pvalue)
    error = np.sqrt(4 * 5 / (6 * 7))
    assert ranks["critical_difference"] == pytest.approx(stats.studentized_range.ppf(0.95, 4, np.inf) / 2**0.5 * error)
    assert len(ranks["focus"]) == 3
    for test in ranks["focus"]:
        assert test["p"] == pytest.approx(2 * stats.norm.sf(abs(means[test["method"]] - means["isomap"]) / error))
        assert test["wins"] == (values["isomap"] > values[test["method"]]).sum()
    assert "Friedman" in str(study)


def test_too_few_data_sets_are_said_to_be(tables):
    assert "too few data sets" in str(dimloss.compare(dict([*tables.items()][:3]), methods=METHODS, dims=2))


def test_tables_hold_the_scores_and_keep_names_as_text(tables):
    study = dimloss.compare(tables, methods=["pca", ("50% & <b>|", lambda X, dims: X[:, :dims])], dims=2)
    value = study.to_pandas().query("measure == 'q_nx' and method == 'pca'")["value"].iloc[0]
    latex, markdown = study.to_latex(), study.to_markdown()
    assert f"{value:.3f}" in latex
    assert r"t\_0" in latex
    assert r"50\% \&" in latex
    assert f"{value:.3f}" in markdown
    assert "<b>" not in markdown.replace("\\<", "")
    study.save("out")
    assert [Path(f"out/tables/scores.{kind}").read_text("utf-8") for kind in ("tex", "md")] == [latex, markdown]
    assert list(Path("out/figures").glob("*critical-difference*.svg"))


def test_the_command_ranks_and_refuses_an_unknown_focus(tables, binary):
    for name, table in tables.items():
        np.save(name, table)
    line = f"compare {' '.join(f'{name}.npy' for name in tables)} --methods pca,truncate --dims 2"
    assert "Friedman" in binary(f"{line} --focus pca")
    assert "pca" in binary(f"{line} --focus tsne", fails=True)


@pytest.mark.parametrize("is_remote", [False, True])
def test_ones_own_measure_decides_in_its_direction(X, is_remote):
    own = dimloss.Measure(worst_error, "lower")
    with ThreadPoolExecutor(1) as pool:
        executor = pool if is_remote else None
        result = dimloss.compare(X, methods=METHODS, dims=2, measures=["q_nx", own], by=own, executor=executor)
    expected = {method: worst_error(X, result.map(method)) for method in METHODS}
    found = result.to_pandas().query("measure == 'worst_error'").set_index("method")["value"]
    assert found.to_dict() == pytest.approx(expected)
    assert result.verdict["best"] == min(expected, key=expected.get)
    assert dimloss.score(X, result.map("pca"), measures=own)["worst_error"] == pytest.approx(expected["pca"])


@pytest.mark.parametrize(("broken", "reason"), [(lambda X, Y: 1 / 0, "ZeroDivisionError"), (lambda X, Y: np.nan, "")])
def test_a_failing_measure_is_a_marked_cell(X, broken, reason):
    result = dimloss.compare(X, methods="pca", dims=2, measures=["q_nx", ("mine", broken)])
    scores = result.to_pandas().set_index("measure")
    assert scores.loc["q_nx", "value"] > 0.5
    assert np.isnan(scores.loc["mine", "value"])
    assert scores.loc["mine", "note"]
    assert reason in scores.loc["mine", "note"]


def test_a_descent_ends_near_where_init_starts_it(X):
    start = dimloss.embed(X, "mds")
    for mirrored in (start, -start):
        for ended in (dimloss.embed(X, "sammon", init=mirrored), dimloss.Sammon(init=mirrored).fit_transform(X)):
            assert np.corrcoef(ended.ravel(), mirrored.ravel())[0, 1] > 0.95
    with pytest.raises(ValueError, match="init has the shape"):
        dimloss.embed(X, "tsne", init=start[:5])
