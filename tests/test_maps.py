"""Maps made elsewhere: which columns are their coordinates, and how their rows meet the data's."""

import os
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist


def scored(dimloss, line):
    return dimloss.json(f"score {line} --measures q_nx -k 5")["maps"][0]


def kept(dimloss, line):
    return scored(dimloss, line)["scores"]["q_nx"]["value"]


def overlap(data, map):
    """The share of each row's five nearest neighbours that the map keeps."""
    ours, theirs = (np.argsort(cdist(points, points), axis=1)[:, 1:6] for points in (data, map))
    return pytest.approx(np.mean([len(set(a) & set(b)) / 5 for a, b in zip(ours, theirs, strict=True)]))


@pytest.fixture
def noise():
    return np.random.default_rng(5).normal(size=(40, 2)) * 50


@pytest.mark.parametrize("map", ["both.csv", "./both.csv", "link.csv", "hard.csv", "copy.csv"])
def test_a_maps_columns_are_not_data(dimloss, frame, numbers, noise, map):
    frame.assign(u=noise[:, 0], v=noise[:, 1]).to_csv("both.csv", index=False)
    os.symlink("both.csv", "link.csv")
    os.link("both.csv", "hard.csv")
    shutil.copy("both.csv", "copy.csv")
    assert kept(dimloss, f"both.csv {map} --map-columns u,v") == overlap(numbers, noise)
    assert kept(dimloss, f"both.csv {map} --map-columns u,v --drop u,v") == overlap(numbers, noise)


def test_a_map_in_the_datas_file_however_it_is_found(dimloss, frame, numbers, noise):
    frame.assign(UMAP1=noise[:, 0], UMAP2=noise[:, 1]).to_csv("both.csv", index=False)
    np.save("both.npy", np.c_[numbers, noise])
    for line in ["both.csv both.csv", "both.npy both.npy --map-columns 5,6"]:
        assert kept(dimloss, line) == overlap(numbers, noise)
    frame[["sample", "width", "mass"]].to_csv("two.csv", index=False)
    assert "--drop width,mass" in str(scored(dimloss, "both.csv two.csv --drop UMAP1,UMAP2")["notes"])

    printed = dimloss("compare both.csv --map m=both.csv --methods pca --dims 2 -o out")
    command = next(line for line in printed.splitlines() if "dimloss embed" in line)
    dimloss(shlex.split(command[command.index("embed") :]))
    assert Path("both-pca-2d.csv").read_text() == Path("out/maps/both-pca-2d.csv").read_text()


def test_other_numbers_beside_a_maps_axes(dimloss, frame, numbers, noise):
    frame.to_csv("data.csv", index=False)
    table = pd.DataFrame({"depth": numbers[:, 0] * 999, "a": noise[:, 0], "b": noise[:, 1]})
    table.rename(columns={"a": "tSNE_1", "b": "tSNE_2"}).to_csv("named.csv", index=False)
    assert kept(dimloss, "data.csv named.csv") == overlap(numbers, noise)
    table.rename(columns={"a": "x", "b": "y"}).to_csv("xy.csv", index=False)
    assert "--map-columns x,y" in str(scored(dimloss, "data.csv xy.csv")["notes"])
    table.assign(PC1=1.5, PC2=2.5).rename(columns={"a": "UMAP1", "b": "UMAP2"}).to_csv("several.csv", index=False)
    assert "--map-columns UMAP1,UMAP2" in dimloss.error("score data.csv several.csv")
    assert kept(dimloss, "data.csv several.csv --map-columns UMAP1,UMAP2") == overlap(numbers, noise)
    pd.DataFrame({"place": map(str, noise.tolist())}).to_csv("cell.csv", index=False)
    np.savetxt("turned.txt", noise.T)
    assert kept(dimloss, "data.csv cell.csv") == kept(dimloss, "data.csv turned.txt") == overlap(numbers, noise)


IDS = {
    "zeros": [f"{row:04}" for row in range(40)],
    "long": [2**62 + row for row in range(40)],
    "fractions": np.arange(40) / 4,
    "dates": pd.date_range("2020-01-01", periods=40),
    "comments": [f"# {row}" for row in range(40)],
    "separators": [f"gi|{row}|ref;{row}\t{row}" for row in range(40)],
    "decimal commas": [f"{row},5" for row in range(40)],
    "quotes": [f'"{row}" \'' for row in range(40)],
    "formulas": ["'" * (row % 3) + f"=A{row // 3}" for row in range(40)],
    "missing": ["NA", "nan", "None", "-", "?", "inf", *(f"r{row}" for row in range(34))],
    "lists": [f"[{row}, 1, 2, 3, 4, 5, 6, 7, 8]" for row in range(40)],
    "alike": [f"{row // 2}{'.0' * (row % 2)}" for row in range(40)],
}


@pytest.mark.parametrize("kind", IDS)
@pytest.mark.parametrize("name", ["id", "cell"])
def test_ids_survive_the_trip_into_a_map(dimloss, frame, kind, name):
    frame.iloc[:, 1:].set_axis(pd.Index(IDS[kind], name=name)).to_parquet("data.parquet")
    dimloss("embed data.parquet -m pca -d 4 -o map.csv")
    header, *rows = Path("map.csv").read_text().splitlines()
    Path("map.csv").write_text("\n".join([header, *rows[1:], rows[0]]))
    assert kept(dimloss, "data.parquet map.csv") == 1


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("{:03}", "{}"), ("{}-ACGT-1", "X{}.ACGT.1"), ("2020-01-01 00:{:02}:01", "2020-01-01T00:{:02}:01")],
)
def test_ids_that_another_program_respelt(dimloss, frame, ours, theirs):
    table = frame.iloc[:, 1:5].add_prefix("f")
    table.assign(id=[ours.format(row + 1) for row in range(40)]).to_csv("data.csv", index=False)
    table.add_prefix("m").assign(id=[theirs.format(row + 1) for row in range(40)])[::-1].to_csv("map.csv", index=False)
    found = scored(dimloss, "data.csv map.csv")
    assert found["scores"]["q_nx"]["value"] == 1
    assert "spelt differently" in str(found["notes"])


def test_ids_keep_their_spelling_in_any_column_and_hold_separators(dimloss, frame):
    for ids in [["007", "1e5", *(f"r{row}" for row in range(38))], [f"gi|{row}|x;{row}" for row in range(40)]]:
        frame.assign(sample=ids).iloc[:, ::-1].to_csv("data.csv", index=False)
        assert dimloss.pca("data.csv")["sample"].tolist() == ids


def test_shared_rows(dimloss, frame, numbers, noise):
    frame[:35].to_csv("data.csv", index=False)
    map = pd.DataFrame(noise, index=frame["sample"], columns=["x", "y"])
    map[5:][::-1].to_csv("map.csv")
    assert "--shared-rows" in dimloss.error("score data.csv map.csv")
    assert kept(dimloss, "data.csv map.csv --shared-rows") == overlap(numbers[5:35], noise[5:35])

    map.mask(map.index.to_series().eq("s7"), axis=0).to_csv("holed.csv")
    both = [row for row in range(5, 35) if row != 7]
    assert kept(dimloss, "data.csv map.csv holed.csv --shared-rows") == overlap(numbers[both], noise[both])
    dimloss("refine data.csv map.csv --shared-rows -o better.csv")
    assert pd.read_csv("better.csv")["sample"].tolist() == frame["sample"][5:35].tolist()
    results = dimloss.json("compare data.csv --map m=map.csv --shared-rows --methods pca --dims 2 -o out")
    assert (results["datasets"][0]["rows"], results["settings"]["input"]["shared_rows"]) == (30, True)

    pd.DataFrame(cdist(numbers, numbers), frame["sample"], frame["sample"]).to_csv("distances.csv")
    assert kept(dimloss, "distances.csv map.csv --shared-rows --metric precomputed") == overlap(numbers[5:], noise[5:])


def test_an_index_made_afresh_does_not_tell_which_rows_are_shared(dimloss, numbers, noise):
    pd.DataFrame(numbers).add_prefix("f").to_csv("data.csv")
    pd.DataFrame(noise[:30], columns=["x", "y"]).to_csv("map.csv")
    assert "--shared-rows with --by-id" in dimloss.error("score data.csv map.csv --shared-rows")
    assert kept(dimloss, "data.csv map.csv --shared-rows --by-id") == overlap(numbers[:30], noise[:30])


def test_an_ordination_is_a_map(dimloss, frame, numbers):
    frame.to_csv("data.csv", index=False)
    sites = frame.iloc[::-1, :5].to_csv(sep="\t", header=False, index=False)
    sections = ["Eigvals\t4\n4\t3\t2\t1\n", "Proportion explained\t0\n", "Species\t1\t4\nf\t1\t2\t3\t4\n"]
    sections += [f"Site\t40\t4\n{sites}", "Biplot\t0\t0\n", "Site constraints\t0\t0\n"]
    Path("ordination.txt").write_text("\n".join(sections))
    assert kept(dimloss, "data.csv ordination.txt") == 1
    assert kept(dimloss, "data.csv ordination.txt --map-columns PC1,PC2") == overlap(numbers, numbers[:, :2])


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (lambda map: "x,y\ncm,cm\n" + map.to_csv(header=False, index=False), "--map-header-rows 2"),
        (lambda map: "x,y\ncm,cm\n" + map.to_csv(header=False, index=False), "--map-skip 1"),
        (lambda map: "2019,2020\n" + map.to_csv(header=False, index=False), "--map-header-rows 1"),
        (lambda map: (map / 100 + 5).to_csv(sep=";", decimal=",", float_format="%.3f"), "--map-decimal comma"),
    ],
)
def test_advice_for_a_map_reaches_the_map_alone(dimloss, numbers, noise, text, advice):
    noise = np.round(noise, 1)
    np.savetxt("data.csv", numbers, delimiter=",")
    Path("map.csv").write_text(text(pd.DataFrame(noise, columns=["x", "y"])))
    assert advice in dimloss.error("score data.csv map.csv")
    assert kept(dimloss, f"data.csv map.csv {advice}") == overlap(numbers, noise)


def test_the_datas_options_reach_a_map_only_if_it_needs_them(dimloss, frame, numbers, noise):
    def with_units(table):
        header, rows = table.to_csv(index=False).split("\n", 1)
        return f"{header}\n{','.join(['cm'] * table.shape[1])}\n{rows}"

    map = pd.DataFrame(noise, columns=["x", "y"])
    Path("data.csv").write_text(with_units(frame.iloc[:, 1:5]))
    Path("units.csv").write_text(with_units(map))
    map.to_csv("plain.csv", index=False)
    assert kept(dimloss, "data.csv plain.csv --header-rows 2") == overlap(numbers, noise)
    found = scored(dimloss, "data.csv units.csv --header-rows 2")
    assert found["scores"]["q_nx"]["value"] == overlap(numbers, noise)
    assert "read with the data's options" in str(found["notes"])
