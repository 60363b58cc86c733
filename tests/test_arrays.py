"""NumPy's and SciPy's files, and sparse matrices of distances in every format that has them."""

import io

import anndata
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from scipy.spatial.distance import cdist

ROWS = np.arange(40)


@pytest.mark.parametrize("layout", ["csr", "csc", "coo"])
@pytest.mark.parametrize("kind", ["f4", "i8", "?"])
def test_sparse_npz(dimloss, numbers, same, layout, kind):
    values = np.maximum(numbers * 10, 0).astype(kind)
    scipy.sparse.save_npz("data.npz", scipy.sparse.csr_array(values).asformat(layout), compressed=kind == "f4")
    same(dimloss.pca("data.npz"), ids=False, labels=False, values=values)


def test_entries_outside_a_sparse_matrix_are_refused(dimloss):
    good = {"format": b"csr", "shape": [3, 2], "data": [1.0, 2, 3], "indices": [0, 1, 0], "indptr": [0, 1, 2, 3]}
    for change in [{"indices": [0, 2, 0]}, {"indices": [0, -1, 0]}, {"indptr": [0, 2, 1, 3]}, {"indptr": [0, 1, 2, 9]}]:
        np.savez("data.npz", **good | change)
        assert "damaged" in dimloss.error("inspect data.npz")


@pytest.mark.parametrize(
    "ids",
    [
        2**62 + ROWS,
        (ROWS / 10 + 0.05).astype("f4"),
        np.array([f"é{row:03}" for row in ROWS], ">U9"),
        np.array([f"{row:03}" for row in ROWS], "S5"),
        np.datetime64("1969-12-20") + ROWS,
        np.datetime64("1969-06") + ROWS,
    ],
)
def test_ids_of_every_type(dimloss, numbers, ids):
    np.savez("data.npz", X=numbers, names=ids)
    found = pd.read_csv(io.StringIO(dimloss("embed data.npz --id names -m pca")), dtype=str)
    assert found["names"].tolist() == ids.astype(str).tolist()


def save_arff(name, matrix):
    head = "@relation r\n" + "".join(f"@attribute a{at} real\n" for at in ROWS) + "@data\n"
    rows = [",".join(f"{at} {value}" for at, value in enumerate(row) if value) for row in matrix.toarray()]
    with open(name, "w") as file:
        file.write(head + "".join(f"{{{row}}}\n" for row in rows))


def save_h5ad(name, matrix):
    anndata.AnnData(np.zeros((40, 1)), obsp={"distances": matrix}).write_h5ad(name.split(":")[0])


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("d.mtx", scipy.io.mmwrite),
        ("d.npz", scipy.sparse.save_npz),
        ("d.arff", save_arff),
        ("d.h5ad:obsp/distances", save_h5ad),
    ],
)
def test_sparse_distances_must_hold_every_pair(dimloss, numbers, name, save):
    distances = cdist(numbers, numbers)
    np.save("map.npy", numbers)
    save(name, scipy.sparse.csr_matrix(distances))
    scores = dimloss.json(f"score {name} map.npy --metric precomputed --measures q_nx")["maps"][0]["scores"]
    assert scores["q_nx"]["value"] == 1
    is_near = distances <= np.sort(distances)[:, [5]]
    for graph in [is_near, is_near | is_near.T]:
        save(name, scipy.sparse.csr_matrix(distances * graph))
        assert "nearest neighbours" in dimloss.error(f"score {name} map.npy --metric precomputed")
