"""Distances in the shapes in which people save them."""

import textwrap
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from scipy.spatial.distance import pdist, squareform

N = 14
NAMES = [f"s{item}" for item in range(N)]
POINTS = np.random.default_rng(0).normal(size=(N, 3)) * [5, 3, 1]
FULL = squareform(pdist(POINTS)).round(9)
TABLE = pd.DataFrame(FULL, NAMES, NAMES)
LOWER, SHUFFLE = np.tri(N, dtype=bool), np.random.default_rng(1).permutation(N)


def lines(part, names=NAMES, separator="\t", count=True, wrap=False):
    rows = [separator.join([*names[row : row + 1], *map(str, part(row))]) for row in range(N)]
    rows = [textwrap.fill(row, 70, subsequent_indent=" ") for row in rows] if wrap else rows
    return f"  {N}\n" * count + "\n".join(rows)


def pairs(kept, names=NAMES, **how):
    return pd.DataFrame(FULL, names, names).where(kept).stack().dropna().to_csv(**how)


SHAPES = {
    "qiime": TABLE.to_csv(sep="\t"),
    "r": TABLE.to_csv(sep=" ", index_label=False, quoting=2),
    "columns in another order": TABLE.iloc[:, SHUFFLE].to_csv(),
    "numbered ids": pd.DataFrame(FULL, SHUFFLE + 100, SHUFFLE + 100).to_csv(),
    "numbered ids with a name": pd.DataFrame(FULL, SHUFFLE + 100, SHUFFLE + 100).to_csv(index_label="sample"),
    "upper blank": TABLE.where(LOWER).to_csv(),
    "lower blank": TABLE.where(LOWER.T).to_csv(),
    "upper and diagonal blank": TABLE.where(~LOWER.T).to_csv(),
    "lower and diagonal blank": TABLE.where(~LOWER).to_csv(sep="\t"),
    "upper NA": TABLE.where(LOWER).to_csv(na_rep="NA"),
    "upper zero": TABLE.where(LOWER, 0).to_csv(),
    "nameless, upper blank": TABLE.where(LOWER).to_csv(header=False, index=False),
    "phylip square": lines(lambda row: FULL[row], separator="  "),
    "phylip lower": lines(lambda row: FULL[row, :row]),
    "phylip lower with diagonal": lines(lambda row: FULL[row, : row + 1]),
    "phylip upper": lines(lambda row: FULL[row, row + 1 :], separator=" "),
    "phylip wrapped": lines(lambda row: FULL[row], separator=" ", wrap=True),
    "phylip numbered": lines(lambda row: FULL[row, :row], [str(item + 1) for item in range(N)]),
    "phylip strict": lines(lambda row: FULL[row, :row], [f"Taxon {item:<4}" for item in range(N)], " "),
    "nameless with a count": lines(lambda row: FULL[row], [], " "),
    "ragged": lines(lambda row: FULL[row, : row + 1], separator=",", count=False),
    "nameless ragged": lines(lambda row: FULL[row, : row + 1], [], " ", count=False),
    "nameless ragged without diagonal": lines(lambda row: FULL[row, :row], [], ",", count=False),
    "nameless upper": lines(lambda row: FULL[row, row + 1 :], [], " ", count=False),
    "lower pairs": pairs(~LOWER.T, sep="\t", header=False),
    "upper pairs": pairs(~LOWER, header=["distance"], index_label=["from", "to"]),
    "all pairs": pairs(LOWER | True, sep=" ", header=False),
    "numbered pairs": pairs(~LOWER, range(N), header=False),
    "nameless condensed": "\n".join(map(str, squareform(FULL))),
    "nameless condensed in a line": ",".join(map(str, squareform(FULL))),
}


def recovered(dimloss, name):
    """The ids, and the distances in a map that keeps them all."""
    dimloss(f"embed {name} --metric precomputed -m mds_classical -d 3 -o map.csv")
    map = pd.read_csv("map.csv")
    return map.iloc[:, :-3].to_numpy().ravel().tolist(), squareform(pdist(map.iloc[:, -3:]))


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_distances(dimloss, shape):
    Path("distances.txt").write_text(SHAPES[shape])
    ids, distances = recovered(dimloss, "distances.txt")
    np.testing.assert_allclose(distances, FULL, atol=1e-6)
    if "nameless" in shape:
        assert ids == []
    elif "numbered" in shape or "strict" in shape:
        assert len(set(ids)) == N
    else:
        assert ids == NAMES


def test_shapes_in_other_formats(dimloss):
    np.save("condensed.npy", squareform(FULL))
    np.save("triangle.npy", np.triu(FULL))
    TABLE.where(LOWER).to_excel("blank.xlsx")
    TABLE.stack().rename("distance").rename_axis(["a", "b"]).reset_index().to_parquet("pairs.parquet")
    for name in ["condensed.npy", "triangle.npy", "blank.xlsx", "pairs.parquet"]:
        np.testing.assert_allclose(recovered(dimloss, name)[1], FULL, atol=1e-6)


@pytest.mark.parametrize("shape", ["qiime", "phylip square", "phylip lower", "lower pairs", "upper zero"])
def test_distances_read_as_features_name_the_metric(dimloss, shape):
    Path("distances.txt").write_text(SHAPES[shape])
    done = dimloss.run("inspect distances.txt")
    assert "--metric precomputed" in done.stdout + done.stderr


def test_an_absent_distance_is_never_zero(dimloss):
    nearest = np.sort(FULL, axis=1)[:, [4]] >= FULL
    scipy.io.mmwrite("directed.mtx", scipy.sparse.coo_array(FULL * nearest))
    scipy.io.mmwrite("mutual.mtx", scipy.sparse.coo_array(FULL * (nearest | nearest.T)))
    Path("neighbours.csv").write_text(pairs(nearest, header=False))
    for name in ["directed.mtx", "mutual.mtx", "neighbours.csv"]:
        assert "nearest neighbours" in dimloss.error(f"inspect {name} --metric precomputed")
    TABLE.mask(np.isin(FULL, FULL[2, 5])).to_csv("hole.csv")
    assert 'between "s2" and "s5"' in dimloss.error("inspect hole.csv --metric precomputed --missing mean")

    # Two items that coincide leave an entry out of a matrix that is whole.
    twins = squareform(pdist(POINTS[[0, *range(N)]]))
    scipy.io.mmwrite("whole.mtx", scipy.sparse.coo_array(twins))
    np.testing.assert_allclose(recovered(dimloss, "whole.mtx")[1], twins, atol=1e-6)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (SHAPES["phylip lower"].rsplit("\n", 1)[0], "announces 14 items and holds 13"),
        (SHAPES["phylip lower"].rsplit("\t", 1)[0], "item 14 has 12 distances, where 13 are expected"),
        (SHAPES["lower pairs"] + "s1\ts0\t99\n", 'a second distance from "s1" to "s0"'),
        (SHAPES["nameless condensed"] + "\n1.5", "92 distances in one list"),
    ],
    ids=["cut", "short row", "repeated pair", "no triangle"],
)
def test_what_is_wrong_with_distances_is_named(dimloss, text, words):
    Path("distances.txt").write_text(text)
    assert words in dimloss.error("inspect distances.txt --metric precomputed")


def test_pairs_with_more_columns(dimloss):
    Path("mash.tsv").write_text(SHAPES["all pairs"].replace(" ", "\t").replace("\n", "\t0.01\t5/1000\n"))
    assert "--drop 4,5" in dimloss.error("inspect mash.tsv --metric precomputed")
    np.testing.assert_allclose(recovered(dimloss, "mash.tsv --drop 4,5")[1], FULL, atol=1e-6)
