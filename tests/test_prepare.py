"""Raw tables through the command: steps, categories, sparse files, models and advice."""

import gzip
import io
import json
import shlex
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from conftest import ROOT

STORED = json.loads((ROOT / "crates/dimloss/tests/fixtures/preparation.json").read_text())
COUNTS = np.array(STORED["cells"]["numbers"])
STEP = "counts:genes=40:dims=5"
CELLS = [f"AAAC{row:03}-1" for row in range(len(COUNTS))]
GENES = [f"Gene{at}" for at in range(COUNTS.shape[1])]


def table(text):
    return pd.read_csv(io.StringIO(text), float_precision="round_trip", keep_default_na=False)


def assert_scanpys(found):
    expected = np.array(STORED["cells"]["steps"][STEP])
    np.testing.assert_allclose(found.filter(like="PC").abs(), abs(expected), atol=1e-8)


def cells(matrix):
    kinds = pd.Categorical.from_codes(np.arange(len(CELLS)) % 3, ["B", "NK", "T"])
    return anndata.AnnData(matrix, obs=pd.DataFrame({"kind": kinds}, index=CELLS), var=pd.DataFrame(index=GENES))


def write_counts(form):
    """Returns the arguments that read it."""
    sparse = scipy.sparse.csr_matrix(COUNTS.astype(np.float32))
    if form in ("csr", "csc", "dense"):
        cells(COUNTS if form == "dense" else sparse.asformat(form)).write_h5ad("cells.h5ad", compression="gzip")
        return "cells.h5ad"
    if form == "npz":
        scipy.sparse.save_npz("cells.npz", sparse.tocoo())
        return "cells.npz"
    if form == "csv":
        pd.DataFrame(COUNTS.T, index=pd.Index(GENES, name="gene"), columns=CELLS).to_csv("cells.csv")
        return "cells.csv --transpose"
    if form == "h5":
        with h5py.File("cells.h5", "w") as file:
            arrays = {"data": sparse.data.astype(int), "indices": sparse.indices, "indptr": sparse.indptr.astype("u8")}
            names = {"barcodes": np.array(CELLS, "S"), "features/name": np.array(GENES, "S")}
            for name, array in (arrays | names | {"shape": COUNTS.T.shape}).items():
                file[f"matrix/{name}"] = array
        return "cells.h5"
    matrix = io.BytesIO()
    scipy.io.mmwrite(matrix, sparse.T)
    Path("tenx").mkdir()
    Path("tenx/matrix.mtx.gz").write_bytes(gzip.compress(matrix.getvalue()))
    if form != "mtx":
        Path("tenx/barcodes.tsv").write_text("\n".join(CELLS))
        Path("tenx/features.tsv").write_text("\n".join(GENES))
    return "tenx" if form == "folder" else "tenx/matrix.mtx.gz --transpose"


@pytest.fixture
def survey(dimloss):
    survey = pd.DataFrame(STORED["survey"]["numbers"], columns=["height", "income"])
    survey = survey.assign(**STORED["survey"]["categories"])
    survey.to_csv("survey.csv", index=False)
    return survey


def test_the_reference_lists_the_steps(dimloss):
    assert (ROOT / "docs/steps-reference.md").read_text() == dimloss("list steps --markdown")
    steps = {step["id"]: step for step in dimloss.json("list steps")["steps"]}
    assert [param["default"] for param in steps["counts"]["params"]] == ["2000", "50", "3", "10000.0"]
    assert 'did you mean "hellinger"' in dimloss.error("prepare example:wdbc --prepare helinger", status=2)
    assert "alone" in dimloss.error("prepare example:wdbc --prepare auto,pca", status=2)


@pytest.mark.parametrize("form", ["csr", "csc", "dense", "npz", "csv", "h5", "mtx", "named_mtx", "folder"])
def test_counts_equal_scanpys_in_every_format(dimloss, form):
    data = write_counts(form)
    found = table(dimloss(f"prepare {data} --prepare {STEP}"))
    assert_scanpys(found)
    assert form in ("npz", "mtx") or found["id"].tolist() == CELLS
    assert dimloss.json(f"inspect {data}")["advice"] == ["--prepare counts"]

    fitted = dimloss(f"embed {data} --prepare {STEP} -m isomap --save cells.model")
    assert dimloss(f"transform cells.model {data}") == fitted


@pytest.mark.parametrize("form", ["csr", "csc"])
def test_counts_that_would_not_fit_dense_are_streamed(dimloss, form):
    rng = np.random.default_rng(0)
    matrix = scipy.sparse.random(3000, 20000, 0.01, form, rng=rng, data_rvs=lambda count: rng.geometric(0.5, count))
    anndata.AnnData(matrix).write_h5ad("cells.h5ad")
    assert "--prepare counts keeps them sparse" in dimloss.error("inspect cells.h5ad --memory 70MB")
    dimloss("prepare cells.h5ad --prepare counts:genes=200:dims=3 --memory 70MB -o tight.npy")
    dimloss("prepare cells.h5ad --prepare counts:genes=200:dims=3 -o roomy.npy")
    assert np.load("tight.npy").shape == (3000, 3)
    assert Path("tight.npy").read_bytes() == Path("roomy.npy").read_bytes()


def test_a_stream_loses_dropped_genes_and_unshared_rows_as_a_dense_table_does(dimloss):
    pd.DataFrame(np.random.default_rng(0).normal(size=(100, 2)), index=CELLS[149:49:-1]).to_csv("map.csv")
    scores = []
    for form in ["csc", "dense"]:
        line = f"score {write_counts(form)} map.csv --prepare {STEP} --shared-rows --drop Gene9 --label Gene20"
        scores.append(dimloss.json(line)["maps"][0]["scores"])
    assert scores[0] == scores[1]


def test_new_cells_may_have_their_genes_in_another_order(dimloss):
    fitted = table(dimloss(f"embed {write_counts('csr')} --prepare {STEP} -m pca --save cells.model"))
    cells(scipy.sparse.csc_matrix(COUNTS))[:5, ::-1].copy().write_h5ad("new.h5ad")
    pd.testing.assert_frame_equal(table(dimloss("transform cells.model new.h5ad")), fitted[:5])
    assert "leave out --prepare" in dimloss.error("transform cells.model new.h5ad --prepare sqrt", status=2)


def test_bad_counts_are_named_by_cell_and_gene(dimloss):
    bad = COUNTS.astype(float)
    bad[3, 7] = -1
    cells(scipy.sparse.csc_matrix(bad)).write_h5ad("bad.h5ad")
    assert 'row 4 ("AAAC003-1"), column Gene7 is -1' in dimloss.error("prepare bad.h5ad --prepare counts -o out.csv")
    assert not Path("out.csv").exists()
    cells(scipy.sparse.csr_matrix(np.log1p(COUNTS))).write_h5ad("logged.h5ad")
    assert "normalised already" in dimloss.run("prepare logged.h5ad --prepare counts").stderr


def test_a_map_is_pointed_to_the_components_that_it_came_from(dimloss):
    stored = cells(scipy.sparse.csr_matrix(COUNTS))
    stored.obsm["X_pca"] = np.array(STORED["cells"]["steps"][STEP])
    stored.obsm["X_umap"] = stored.obsm["X_pca"][:, :2]
    stored.write_h5ad("cells.h5ad")
    assert "give cells.h5ad:obsm/X_pca as the data" in dimloss.run("score cells.h5ad cells.h5ad:obsm/X_umap").stderr
    assert "principal components" not in dimloss.run("score cells.h5ad:obsm/X_pca cells.h5ad:obsm/X_umap").stderr


def test_mixed_equals_princes_famd_however_the_categories_are_stored(dimloss, survey):
    typed = survey.assign(town=pd.Categorical(survey["town"]), smoker=survey["smoker"] == "yes")
    typed.to_parquet("typed.parquet")
    typed.assign(town=" " + survey["town"]).to_csv("typed.csv", sep=";", decimal=",", index=False)
    for data in ["survey.csv", "typed.parquet", "typed.csv"]:
        found = table(dimloss(f"prepare {data} --label none --prepare mixed,pca:dims=4"))
        np.testing.assert_allclose(found.abs(), abs(np.array(STORED["survey"]["steps"]["mixed,pca:dims=4"])), atol=1e-8)


def test_the_label_is_never_a_feature(dimloss, survey):
    names = ["town", "height", "income", "smoker=no", "smoker=yes"]
    for label in ["", "--label town"]:
        assert list(table(dimloss(f"prepare survey.csv --prepare onehot {label}"))) == names


def test_a_table_of_categories_alone(dimloss, survey):
    survey[["town", "smoker"]].to_csv("answers.csv", index=False)
    assert "--prepare mixed" in dimloss.error("inspect answers.csv --label none")
    assert dimloss.json("inspect answers.csv --label none --prepare mixed")["features"] == 7
    assert dimloss.json("inspect answers.csv --label none --metric gower")["features"] == 2


@pytest.mark.parametrize("options", ["--prepare mixed --missing median", "--metric gower"])
def test_one_raw_row_returns_to_its_place(dimloss, survey, options):
    survey["rooms"] = ["01", "2", "many", "many"] * 10
    survey.loc[0, "income"] = np.nan
    survey.assign(rooms=pd.Categorical(survey["rooms"])).to_parquet("survey.parquet")
    fitted = table(dimloss(f"embed survey.parquet --label none {options} -m isomap --save survey.model"))
    survey[survey.columns[::-1]][:1].to_csv("one.csv", index=False)
    placed = table(dimloss(f"transform survey.model one.csv {options}"))
    pd.testing.assert_frame_equal(placed, fitted[:1])

    survey[1:3].assign(town=["Ayr", "Fife"]).to_csv("new.csv", index=False)
    assert 'has not seen, first in row 2: "Fife"' in dimloss.run("transform survey.model new.csv").stderr
    survey[1:3].drop(columns="town").to_csv("new.csv", index=False)
    assert "categories that the data lacks: town" in dimloss.error("transform survey.model new.csv")


def test_gower_equals_its_definition_on_a_raw_file(dimloss, survey):
    survey.loc[[2, 9], "income"], survey.loc[[3, 9], "town"] = np.nan, None
    survey.to_csv("gaps.csv", index=False, na_rep="NA")
    terms = []
    for _, column in survey.items():
        own = column.to_numpy()
        term = abs(own[:, None] - own) / (column.max() - column.min()) if own.dtype == float else own[:, None] != own
        terms.append(np.where(column.isna().to_numpy()[:, None] | column.isna().to_numpy(), np.nan, term))
    np.save("distances.npy", np.nanmean(terms, axis=0))
    ours = table(dimloss("embed gaps.csv --label none --metric gower -m pcoa"))
    theirs = table(dimloss("embed distances.npy --metric precomputed -m pcoa"))
    np.testing.assert_allclose(ours, theirs, atol=1e-9)


def test_missing_cells_get_the_median(dimloss):
    Path("gaps.csv").write_text("a,b\n1,5\n2,\n10,6\n,8\n40,100\n")
    assert table(dimloss("prepare gaps.csv --missing median")).to_numpy()[[1, 3]].tolist() == [[2, 7], [6, 8]]
    assert "--missing median" in dimloss.json("inspect gaps.csv")["advice"]


def test_auto_prints_options_that_do_the_same(dimloss, survey):
    survey["income"] = np.exp(8 + 2 * np.random.default_rng(0).normal(size=40))
    survey.loc[4, "height"] = np.nan
    survey.to_csv("raw.csv", index=False)
    auto = dimloss.run("prepare raw.csv --prepare auto")
    (said,) = [line.split("stands for ")[1] for line in auto.stderr.splitlines() if "stands for" in line]
    assert said == "--missing median --prepare log1p,mixed"
    assert dimloss(f"prepare raw.csv {said}") == auto.stdout
    assert dimloss.json("inspect raw.csv")["advice"] == ["--prepare log1p,mixed", "--missing median"]


def test_a_comparison_records_the_preparation(dimloss, survey):
    done = dimloss.run("compare survey.csv --prepare auto --methods pca --dims 2")
    results = json.loads(Path("dimloss-out/results.json").read_text())
    assert results["settings"]["input"]["prepare"] == "auto"
    assert results["datasets"][0]["preparation"] == ["mixed"]
    assert "prepared as mixed" in done.stdout.splitlines()[0]
    assert "factor analysis of mixed data" in Path("dimloss-out/report.html").read_text()

    command = next(shlex.split(line) for line in done.stdout.splitlines() if "dimloss embed" in line)
    assert "auto" not in command
    assert dimloss(command[1:-2]) == dimloss("embed survey.csv --prepare auto -m pca")
    held_out = dimloss.run("compare survey.csv --prepare mixed --methods pca --dims 2 --holdout 0.3").stderr
    assert "mixed learnt from all the rows" in held_out


def test_lost_categories_are_warned_of_unless_they_were_dropped(dimloss, survey):
    assert "ignore these columns of categories: smoker" in dimloss.run("embed survey.csv -m pca").stderr
    assert "categories" not in dimloss.run("embed survey.csv -m pca --drop smoker").stderr
