"""Saved models, and the commands that optimise."""

import io
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from interface import interface

STORED = Path(__file__).with_name("stored")


@pytest.fixture(autouse=True)
def _data(dimloss, frame):
    frame[:30].to_csv("old.csv", index=False)
    frame[30:].to_csv("new.csv", index=False)


def table(text):
    return pd.read_csv(io.StringIO(text), float_precision="round_trip")


def test_new_rows_get_the_training_rows_scaling_and_axes(dimloss, numbers):
    dimloss("embed old.csv -m pca --scale standard --save pca.model")
    placed = table(dimloss("transform pca.model new.csv"))
    scaled = (numbers - numbers[:30].mean(0)) / numbers[:30].std(0)
    np.testing.assert_allclose(placed[["dim1", "dim2"]].abs(), abs(scaled[30:] @ np.linalg.svd(scaled[:30])[2][:2].T))
    assert placed["sample"].tolist() == [f"s{row}" for row in range(30, 40)]
    assert dimloss.json("transform pca.model new.csv -o placed.npy")["rows"] == 10


def test_columns_are_found_by_name_and_one_row_is_enough(dimloss, frame):
    dimloss("embed old.csv -m umap --save umap.model")
    expected = table(dimloss("transform umap.model new.csv"))[["dim1", "dim2"]]
    frame[30:31].assign(extra=np.nan).iloc[:, ::-1].rename(columns=str.title).to_csv("one.csv", index=False)
    assert table(dimloss("transform umap.model one.csv"))[["dim1", "dim2"]].equals(expected[:1])
    frame.drop(columns="mass").to_csv("narrow.csv", index=False)
    assert "mass" in dimloss.error("transform umap.model narrow.csv")


@pytest.mark.parametrize("names", [[2019, 2020, 2021, 2022], [0, 1, 2, 3]])
def test_numbers_are_names_too(dimloss, numbers, names):
    years = pd.DataFrame(numbers, columns=names)
    years.to_csv("old.csv", index=False)
    years.iloc[:, ::-1].to_csv("new.csv", index=False)
    np.save("bare.npy", numbers)
    made = dimloss("embed old.csv --header-rows 1 -m pca --save pca.model")
    assert dimloss("transform pca.model new.csv --header-rows 1") == dimloss("transform pca.model bare.npy") == made
    years.set_axis([2020, 2021, 2022, 2023], axis=1).to_csv("later.csv", index=False)
    if names[0]:
        assert "2019" in dimloss.error("transform pca.model later.csv --header-rows 1")


def test_one_bare_row_is_placed(dimloss, numbers):
    first = table(dimloss("embed old.csv -m pca --save pca.model"))[["dim1", "dim2"]][:1]
    assert table(dimloss("transform pca.model -", input=",".join(map(str, numbers[0])))).equals(first)


def test_a_missing_cell_takes_the_training_mean(dimloss, frame):
    dimloss("embed old.csv -m pca --save pca.model")
    frame[30:].assign(mass=np.nan).to_csv("holed.csv", index=False)
    frame[30:].assign(mass=frame["mass"][:30].mean()).to_csv("filled.csv", index=False)
    assert "--missing" in dimloss.error("transform pca.model holed.csv")
    found, expected = (table(dimloss(f"transform pca.model {name}.csv --missing mean")) for name in ("holed", "filled"))
    pd.testing.assert_frame_equal(found, expected)


def test_what_is_not_a_whole_model_is_refused_by_name(dimloss):
    dimloss("embed old.csv -m isomap --save whole.model")
    Path("cut.model").write_bytes(Path("whole.model").read_bytes()[:-9])
    assert "cut.model: the model is cut short" in dimloss.error("transform cut.model new.csv")
    assert "not a model" in dimloss.error("transform old.csv new.csv")
    assert "leave out --prepare, --scale" in dimloss.error("transform whole.model new.csv --scale minmax", 2)
    assert "would be overwritten" in dimloss.error("embed old.csv -m pca --save old.csv")


@pytest.mark.parametrize(
    "model", sorted(STORED.glob("*/models/*.model")), ids=lambda path: f"{path.parents[1].name}-{path.stem}"
)
def test_a_stored_model_still_places_rows_where_it_did(dimloss, model):
    expected = json.loads(model.with_name("placed.json").read_text())[model.stem]
    placed = table(dimloss(["transform", model, model.parent.with_name("new.csv")])).filter(like="dim")
    # A descent in single precision ends a little apart on another kind of processor.
    np.testing.assert_allclose(placed, expected, atol=0.02 * np.abs(expected).max())


@pytest.mark.parametrize("folder", sorted(STORED.glob("*/results")), ids=lambda path: path.parent.name)
def test_stored_results_still_give_their_report(dimloss, folder):
    shutil.copytree(folder, "kept")
    dimloss("report kept")
    best = json.loads(Path("kept/results.json").read_text())["datasets"][0]["verdict"]["best"]
    assert f"<b>{best}</b>" in Path("kept/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("promise", sorted(STORED.glob("*/interface.txt")), ids=lambda path: path.parent.name)
def test_every_released_flag_id_and_key_is_still_there(dimloss, promise):
    shutil.copy(promise.with_name("old.csv"), "old.csv")
    assert set(promise.read_text().splitlines()) <= interface(dimloss)


def test_refine_keeps_the_ids_and_reports_what_score_finds(dimloss):
    dimloss("embed old.csv -m pca -o map.csv")
    refined = dimloss.json("refine old.csv map.csv -o better.csv --by q_nx -k 4")
    maps = dimloss.json("score old.csv map.csv better.csv -k 4")["maps"]
    assert [refined["before"], refined["after"]] == [found["scores"]["q_nx"] for found in maps]
    assert refined["after"]["value"] > refined["before"]["value"]
    assert list(table(dimloss("refine old.csv map.csv"))) == ["sample", "kind", "dim1", "dim2"]


def test_tune_prints_a_command_that_makes_its_best_map(dimloss):
    line = "tune old.csv -m tsne --trials 6 --seed 2 --scale standard"
    tuned = dimloss.json(line)
    assert [len(tuned["trials"]), tuned["trials"][0]["method"]] == [6, "tsne"]
    dimloss(dimloss(line).splitlines()[-1].split()[1:])
    assert (
        dimloss.json("score old.csv map.csv --scale standard")["maps"][0]["scores"]["auc_r_nx"]
        == tuned["best"]["score"]
    )


def test_the_verdict_marks_an_advantage(dimloss):
    text = dimloss("compare old.csv --methods pca,rankmap --dims 2 --by auc_r_nx")
    assert "rankmap (optimised for this measure)" in text
    assert "+ auc_r_nx is optimised by rankmap" in text
