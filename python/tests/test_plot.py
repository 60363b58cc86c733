"""`dimloss.plot`, and the axes of a linear estimator."""

import pickle
from pathlib import Path

import dimloss
import numpy as np
import pytest
from sklearn.decomposition import PCA

pytestmark = pytest.mark.filterwarnings("ignore::dimloss.DimlossWarning")


def test_the_figure_is_the_commands_and_shows_in_a_notebook(X, frame, binary):
    frame.to_csv("data.csv")
    np.save("map", PCA(2).fit_transform(X))
    binary("plot data.csv map.npy -o command.png --names --arrows 2 --width 100 --axes 2,1")
    figure = dimloss.plot("data.csv", np.load("map.npy"), "call.svg", names=True, arrows=2, width=100, axes=(2, 1))
    pickle.loads(pickle.dumps(figure)).save("saved.png")
    assert Path("saved.png").read_bytes() == Path("command.png").read_bytes()
    assert figure._repr_svg_() == Path("call.svg").read_text(encoding="utf-8")
    assert [axis["share"] for axis in figure.axes] == pytest.approx(PCA(2).fit(X).explained_variance_ratio_)
    with pytest.raises(ValueError, match="must end in .pdf"):
        figure.save("figure.jpg")
    with pytest.raises(ValueError, match="width= is in millimetres"):
        dimloss.plot(X, X, width=3.3)


def test_values_colour_the_rows_as_a_column_does(X, frame):
    frame.iloc[3, 1] = np.nan
    for column in [frame.columns[0], "kind"]:
        named, given = (
            dimloss.plot(frame, X[:, :2], color=color, missing="drop-rows") for color in [column, frame[column]]
        )
        assert named.svg == given.svg
    with pytest.raises(ValueError, match="color= has 3 values"):
        dimloss.plot(X, X, color=[1, 2, 3])


def test_a_linear_estimator_knows_its_axes(X, frame):
    table = frame.drop(columns="kind")
    own, theirs = dimloss.PCA(2).fit(table), PCA(2).fit(X)
    assert [axis["share"] for axis in own.axes_] == pytest.approx(theirs.explained_variance_ratio_)
    loadings = [own.axes_[1]["loadings"][column] for column in table.columns]
    np.testing.assert_allclose((X - X.mean(0)) @ loadings, own.embedding_[:, 1], atol=1e-9)
    isomap = dimloss.Isomap(2).fit(X)
    assert isomap.axes_ is None
    assert isomap.diagnostics_["eigenvalue_2"] == pytest.approx((isomap.embedding_[:, 1] ** 2).sum())
