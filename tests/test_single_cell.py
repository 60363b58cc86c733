"""AnnData and 10x Genomics files."""

import gzip
import io
import json
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

BARCODES = [f"AAAC{row:02}-1" for row in range(40)]
GENES = [f"Gene{at}" for at in range(6)]
TYPES = ["Gene Expression"] * 2 + ["Antibody Capture"] * 3 + ["Gene Expression"] * 6
NAMES = [*GENES[:2], "CD3", "CD4", "CD8", *GENES[2:], "Gene6", "Gene7"]
COUNTS = np.random.default_rng(0).poisson(np.linspace(0.5, 5, 11), size=(40, 11))
IS_GENE = np.array(TYPES) == "Gene Expression"


def check(same, found, values):
    assert found.pop("id").tolist() == BARCODES
    same(found, ids=False, labels=False, values=values)


def write_folder(names, *, with_types=True, counts=COUNTS.T):
    matrix = io.BytesIO()
    scipy.io.mmwrite(matrix, scipy.sparse.coo_matrix(counts))
    fields = [[f"ENSG{at}" for at in range(11)], NAMES, TYPES][: 2 + with_types]
    features = "".join("\t".join(line) + "\n" for line in zip(*fields, strict=True))
    Path("counts").mkdir(exist_ok=True)
    for name, data in zip(names, [matrix.getvalue(), features.encode(), "\r\n".join(BARCODES).encode()], strict=True):
        Path("counts", name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)


@pytest.mark.parametrize(
    "names",
    [
        ["matrix.mtx.gz", "features.tsv.gz", "barcodes.tsv.gz"],
        ["GSM1_a_matrix.mtx.gz", "GSM1_a_features.tsv.gz", "GSM1_a_barcodes.tsv.gz"],
        ["GSM1.mtx.gz", "GSM1.genes.tsv.gz", "GSM1.barcodes.tsv"],
    ],
)
def test_a_folder_and_its_matrix(dimloss, same, names):
    write_folder(names)
    check(same, dimloss.pca("counts"), COUNTS[:, IS_GENE])
    check(same, dimloss.pca("counts/ --transpose"), COUNTS[:, IS_GENE])
    check(same, dimloss.pca("counts --drop Gene0"), COUNTS[:, IS_GENE][:, 1:])
    check(same, dimloss.pca("counts:all"), COUNTS)
    check(same, dimloss.pca(f"counts/{names[0]} --transpose"), COUNTS)
    assert dimloss.pca(f"counts/{names[0]}")["id"].tolist() == NAMES
    assert 'leaving out 3 of "Antibody Capture"' in dimloss("inspect counts")
    assert json.loads(dimloss(["inspect", "counts:antibody capture", "--json"]))["features"] == 3
    assert '"Antibody Capture"' in dimloss.error("inspect counts:ADT")


def test_a_map_is_joined_to_the_barcodes(dimloss, same):
    write_folder(["matrix.mtx", "genes.tsv", "barcodes.tsv"], with_types=False)
    check(same, dimloss.pca("counts"), COUNTS)
    jitter = np.random.default_rng(1).normal(size=COUNTS.shape) * 1e-9
    pd.DataFrame(COUNTS + jitter, index=BARCODES, columns=NAMES)[::-1].to_csv("map.csv")
    for data in ["counts", "counts/matrix.mtx --transpose"]:
        scores = dimloss.json(f"score {data} map.csv --measures s_stress")["maps"][0]["scores"]
        assert scores["s_stress"]["value"] < 1e-6


def test_a_matrix_with_a_row_for_each_cell(dimloss, same):
    write_folder(["matrix.mtx", "genes.tsv", "barcodes.tsv"], with_types=False, counts=COUNTS)
    for data in ["counts", "counts/matrix.mtx"]:
        check(same, dimloss.pca(data), COUNTS)


def test_folders_that_cannot_be_read_say_why(dimloss):
    write_folder(["a_matrix.mtx", "a_genes.tsv", "a_barcodes.tsv"], counts=COUNTS[1:].T)
    assert "lists 40 barcodes" in dimloss.error("inspect counts")
    assert "names are not used" in dimloss("inspect counts/a_matrix.mtx")
    assert '"counts"' in dimloss.error("inspect .")
    write_folder(["b_matrix.mtx", "b_genes.tsv", "b_barcodes.tsv"])
    assert '"a_matrix.mtx", "b_matrix.mtx"' in dimloss.error("inspect counts")


def write_hdf5(group, names, **how):
    matrix = scipy.sparse.csc_matrix(COUNTS.T)
    arrays = {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr, "shape": matrix.shape}
    arrays |= {name: np.array(cells, "S") for name, cells in (names | {"barcodes": BARCODES}).items()}
    with h5py.File("counts.h5", "a") as file:
        for name, array in arrays.items():
            file.create_dataset(f"{group}/{name}", data=array, **how)


def test_hdf5_of_version_3(dimloss, same):
    write_hdf5("matrix", {"features/name": NAMES, "features/feature_type": TYPES}, compression="gzip", shuffle=True)
    check(same, dimloss.pca("counts.h5"), COUNTS[:, IS_GENE])
    check(same, dimloss.pca("counts.h5:all --transpose --drop CD3"), np.delete(COUNTS, 2, axis=1))


def test_hdf5_of_version_2(dimloss, same):
    write_hdf5("hg19", {"gene_names": NAMES})
    check(same, dimloss.pca("counts.h5"), COUNTS)
    write_hdf5("mm10", {"gene_names": NAMES})
    assert '"hg19", "mm10"' in dimloss.error("inspect counts.h5")
    check(same, dimloss.pca("counts.h5:mm10"), COUNTS)


def write_h5ad(values, obs=None, **parts):
    obs = pd.DataFrame(obs).set_axis(BARCODES) if obs else pd.DataFrame(index=BARCODES)
    with anndata.settings.override(allow_write_nullable_strings=True):
        anndata.AnnData(values, obs=obs, **parts).write_h5ad("cells.h5ad", convert_strings_to_categoricals=False)


@pytest.mark.parametrize("name", ["ID", "id"])
def test_a_column_named_like_the_index(dimloss, frame, numbers, name):
    write_h5ad(numbers, {name: pd.Categorical(frame["kind"])})
    assert dimloss.pca("cells.h5ad").iloc[:, 0].tolist() == BARCODES
    found = dimloss.pca(f"cells.h5ad --label {name}")
    assert [found.iloc[:, 0].tolist(), found[name].tolist()] == [BARCODES, frame["kind"].tolist()]
    found[::-1].to_csv("map.csv", index=False)
    for arguments in ["cells.h5ad", f"cells.h5ad --label {name}"]:
        scores = dimloss.json(f"score cells.h5ad {arguments} --measures q_nx")["maps"][0]["scores"]
        assert scores["q_nx"]["value"] == 1
    scores = dimloss.json(f"score cells.h5ad map.csv --label {name} --measures q_nx")["maps"][0]["scores"]
    assert scores["q_nx"]["value"] > 0.8


@pytest.mark.parametrize(
    ("column", "spelt"),
    [
        (np.array([0.1, 2.5], "f2"), ["0.1", "2.5"]),
        (np.array([0.1, 2.5], "f4"), ["0.1", "2.5"]),
        (np.array([2**64 - 1, 2**64 - 2], "u8"), ["18446744073709551615", "18446744073709551614"]),
        (np.array([-3, 4], "i1"), ["-3", "4"]),
        (np.array([True, False]), ["true", "false"]),
        (pd.array([7, None], "Int64"), ["7", ""]),
        (pd.array([True, None], "boolean"), ["true", ""]),
        (pd.array(["007", None], "string"), ["007", ""]),
        (pd.Categorical([2**60 + 1, 2**60]), [str(2**60 + 1), str(2**60)]),
        (pd.Categorical(["b", None]), ["b", ""]),
    ],
)
def test_labels_of_every_type(dimloss, numbers, column, spelt):
    write_h5ad(numbers, {"dose": column.take([0, 1] * 20)})
    text = dimloss("embed cells.h5ad --label dose -m pca")
    assert pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)["dose"].tolist() == spelt * 20


@pytest.mark.parametrize("kind", ["f2", ">f4", "u2", "?"])
def test_matrices_of_every_type(dimloss, same, kind):
    values = COUNTS.astype(kind)
    write_h5ad(None, obsm={"X_emb": values})
    check(same, dimloss.pca("cells.h5ad:obsm/X_emb"), values)
    assert '"obsm/X_emb"' in dimloss.error("inspect cells.h5ad")


def test_a_data_frame_keeps_its_declared_types(dimloss, numbers, same):
    table = pd.DataFrame(numbers.astype("f2"), columns=list("abcd"), index=BARCODES)
    table["count"] = pd.array(COUNTS[:, 0], "Int64")
    table["leiden"], table["zip"] = pd.Categorical(np.arange(40) % 3), [f"{row % 5:05}" for row in range(40)]
    write_h5ad(numbers, table.to_dict("series"), obsm={"table": table})
    for part in ["obsm/table", "obs"]:
        found = dimloss.pca(f"cells.h5ad:{part} --label leiden")
        assert found.pop("leiden").tolist() == table["leiden"].tolist()
        check(same, found, table.iloc[:, :5].to_numpy(float))


@pytest.mark.parametrize("layout", [np.asarray, scipy.sparse.csr_matrix])
def test_a_matrix_of_many_windows(dimloss, layout):
    values = np.random.default_rng(0).normal(size=(4000, 80)).round(1)
    anndata.AnnData(layout(values)).write_h5ad("cells.h5ad", compression="lzf")
    np.save("cells.npy", values)
    assert dimloss.pca("cells.h5ad").drop(columns="id").equals(dimloss.pca("cells.npy"))
