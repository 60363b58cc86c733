"""Which columns and rows of a file are analysed, and what is said when that is in doubt."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


def warnings(dimloss, line):
    return [note for note in dimloss.json(f"inspect {line}")["notes"] if note.startswith("warning")]


@pytest.fixture
def vectors():
    return np.round(np.random.default_rng(1).normal(size=(40, 30)), 4)


SPELLINGS = {
    "list": lambda row: str(row.tolist()),
    "numpy": str,
    "repr": repr,
    "numpy scalars": lambda row: str(list(row)),
    "tuple": lambda row: str(tuple(row.tolist())),
    "postgres": lambda row: "{" + ",".join(map(str, row)) + "}",
    "batch of one": lambda row: str([row.tolist()]),
    "spaces": lambda row: " ".join(map(str, row)),
    "commas": lambda row: ",".join(map(str, row)),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("length", [6, 30])
def test_a_vector_in_one_cell_is_the_features(dimloss, frame, vectors, same, spelling, length):
    cells = [SPELLINGS[spelling](row) for row in vectors[:, :length]]
    frame[["sample", "mass", "kind"]].assign(embedding=cells).to_csv("data.csv", index=False)
    same(dimloss.pca("data.csv"), values=vectors[:, :length])


@pytest.mark.parametrize("name", ["data.tsv", "data.xlsx", "alone.csv"])
def test_vectors_in_other_files(dimloss, frame, vectors, same, name):
    table = frame[["sample", "kind"]].assign(embedding=[str(row) for row in vectors.tolist()])
    table.to_csv("data.tsv", sep="\t", index=False, header=False)
    table.to_excel("data.xlsx", index=False)
    table[["embedding"]].to_csv("alone.csv", index=False)
    same(dimloss.pca(name), values=vectors, ids=name != "alone.csv", labels=name != "alone.csv")


def test_which_vectors_is_never_a_silent_choice(dimloss, frame, numbers, vectors, same):
    lists = {"title": [str(row) for row in vectors.tolist()], "body": [str(row[:9]) for row in vectors.tolist()]}
    frame.assign(**lists).to_csv("two.csv", index=False)
    assert "--vectors title" in dimloss.error("inspect two.csv")
    same(dimloss.pca("two.csv --vectors body"), values=vectors[:, :9])
    same(dimloss.pca("two.csv --drop body"), values=vectors)
    same(dimloss.pca("two.csv --vectors none"))

    frame.assign(place=[str(tuple(row[:3])) for row in vectors.tolist()]).to_csv("places.csv", index=False)
    same(dimloss.pca("places.csv"))
    assert "--vectors place" in str(warnings(dimloss, "places.csv"))
    same(dimloss.pca("places.csv --vectors place"), values=vectors[:, :3])

    frame.assign(tokens=[str(list(range(50 - row))) for row in range(40)]).to_csv("tokens.csv", index=False)
    same(dimloss.pca("tokens.csv"))


def test_a_vector_that_is_missing_short_or_abridged(dimloss, frame, vectors, same):
    cells = [str(row) for row in vectors.tolist()]
    frame.assign(embedding=["", *cells[1:]]).to_csv("gap.csv", index=False)
    assert "row 1 (line 2)" in dimloss.error("embed gap.csv -m pca")
    found = dimloss.pca("gap.csv --missing drop-rows")
    assert found["sample"].tolist() == frame["sample"][1:].tolist()
    frame.assign(embedding=[*cells[:9], "[1.5, 2.5]", *cells[10:]]).to_csv("short.csv", index=False)
    assert "row 10 (line 11)" in dimloss.error("inspect short.csv")
    frame.assign(embedding=list(np.tile(vectors, 40))).to_csv("abridged.csv", index=False)
    assert "--drop embedding" in dimloss.error("inspect abridged.csv")
    same(dimloss.pca("abridged.csv --drop embedding"))
    Path("unquoted.csv").write_text("".join(f"r{row},{cell}\n" for row, cell in enumerate(cells)))
    assert "put each list in quotes" in dimloss.error("inspect unquoted.csv")


def test_intervals_stay_classes(dimloss, frame):
    frame.assign(kind=["[0, 10]", "(10, 20]"] * 20).to_csv("data.csv", index=False)
    assert dimloss.pca("data.csv")["kind"].tolist() == ["[0, 10]", "(10, 20]"] * 20


def test_json(dimloss, frame, numbers, vectors, same):
    frame.to_json("flat.jsonl", orient="records", lines=True)
    frame.to_json("array.json", orient="records", indent=2)
    same(dimloss.pca("flat.jsonl"))
    same(dimloss.pca("array.json"))
    rows = zip(frame["sample"], frame["kind"], vectors.tolist(), strict=True)
    nested = [{"id": id, "text": 'a "[{\\', "about": {"kind": kind}, "vector": row} for id, kind, row in rows]
    Path("nested.txt").write_text("# exported\n" + "\n".join(map(json.dumps, nested)))
    same(dimloss.pca("nested.txt"), values=vectors)
    Path("lists.jsonl").write_text("\n".join(map(json.dumps, numbers.tolist())))
    Path("lists.json").write_text(json.dumps(numbers.tolist()))
    same(dimloss.pca("lists.jsonl"), ids=False, labels=False)
    same(dimloss.pca("lists.json"), ids=False, labels=False)
    nested[4]["vector"][2] = float("nan")
    Path("gap.jsonl").write_text("\n".join(map(json.dumps, nested)))
    assert "row 5 (line 5)" in dimloss.error("embed gap.jsonl -m pca")
    frame.to_json("columns.json")
    assert 'orient="records"' in dimloss.error("inspect columns.json")


@pytest.mark.parametrize("sizes", ["40 6\n", ""])
def test_any_token_is_a_word(dimloss, vectors, same, sizes):
    odd = [
        ",",
        '"',
        "#",
        "nan",
        "1999",
        "007",
        "id",
        "a,b",
        "1;2",
        "'",
        "-",
        '"x',
        "été",
        "a\u00a0b",
        "<unk>",
        "[",
        "{",
    ]
    words = odd + [f"w{row}" for row in range(40 - len(odd))]
    lines = [f"{word} {' '.join(map(str, row))} \n" for word, row in zip(words, vectors[:, :6], strict=True)]
    Path("words.vec").write_text(sizes + "".join(lines), encoding="utf-8")
    found = dimloss.pca("words.vec")
    assert found.pop("id").replace("'-", "-").tolist() == words
    same(found, ids=False, labels=False, values=vectors[:, :6])


@pytest.mark.parametrize("separator", [" ", "\t"])
def test_plink_describes_people_before_their_genotypes(dimloss, frame, same, separator):
    genotypes = np.random.default_rng(2).integers(3, size=(40, 9))
    people = {
        "FID": np.arange(40) // 2,
        "IID": frame["sample"],
        "PAT": 0,
        "MAT": 0,
        "SEX": 2,
        "PHENOTYPE": [-9, 2] * 20,
    }
    table = pd.DataFrame(people).join(pd.DataFrame(genotypes).add_prefix("rs").add_suffix("_A"))
    table.to_csv("geno.raw", sep=separator, index=False)
    same(dimloss.pca("geno.raw"), labels=False, values=genotypes)
    assert dimloss.json("inspect geno.raw --label PHENOTYPE --missing-code -9")["label"] == "PHENOTYPE"


def test_oranges_header_in_one_line(dimloss, frame, same):
    table = frame.assign(depth=np.linspace(0, 900, 40), junk=7)
    table.set_axis(["mS#sample", "C#w", "x", "y", "z", "cD#kind", "mC#depth", "i#junk"], axis=1).to_csv(
        "data.tab", sep="\t", index=False
    )
    same(dimloss.pca("data.tab"))
    frame.iloc[:, 1:5].set_axis(["S#1", "S#2", "C#", "D#4"], axis=1).to_csv("samples.csv", index=False)
    same(dimloss.pca("samples.csv"), ids=False, labels=False)


def test_an_axis_among_the_samples_is_named_with_its_way_out(dimloss, frame, vectors, same):
    nanometres = np.linspace(1100.5, 1158.5, 30)
    spectra = pd.DataFrame(vectors, index=frame["sample"], columns=nanometres)
    wavenumbers = pd.DataFrame([1e7 / nanometres], index=["per cm"], columns=nanometres)
    pd.concat([wavenumbers, spectra]).to_csv("two.csv", index_label="nm")
    warning, outlier = warnings(dimloss, "two.csv --header-rows 1")
    assert 'row 1 ("per cm") lies over' in outlier
    assert "line 2 is unlike" in warning
    assert "--header-rows 2" in warning
    same(dimloss.pca("two.csv --header-rows 2"), labels=False, values=vectors)

    spectra.T.to_csv("columns.csv", index_label="lambda")
    assert "--drop lambda" in str(warnings(dimloss, "columns.csv --transpose"))
    same(dimloss.pca("columns.csv --transpose --drop lambda"), labels=False, values=vectors)
    spectra.T.assign(padj=0.5).to_csv("tested.csv", index_label="gene")
    assert "--drop padj" in str(warnings(dimloss, "tested.csv --transpose"))


def test_a_table_of_another_sort_is_warned_of(dimloss, frame, numbers):
    frame.assign(UMAP_1=numbers[::-1, 0], UMAP_2=numbers[::-1, 1]).to_csv("mapped.csv", index=False)
    assert "--drop UMAP_1,UMAP_2" in str(warnings(dimloss, "mapped.csv"))
    frame.drop(columns="kind").melt("sample").to_csv("long.csv", index=False)
    assert "pivot" in str(warnings(dimloss, "long.csv"))
    np.save("correlations.npy", np.corrcoef(numbers))
    assert "similarities" in str(warnings(dimloss, "correlations.npy"))
    frame.to_csv("sound.csv", index=False)
    assert warnings(dimloss, "sound.csv") == []


def test_booleans_can_be_read_alike_in_every_format(dimloss, frame, numbers, same):
    flags = numbers[:, :2] > 0
    table = frame.assign(smoker=flags[:, 0], runner=flags[:, 1])
    table.to_csv("survey.csv", index=False)
    table.to_json("survey.jsonl", orient="records", lines=True)
    assert "--booleans numbers" in dimloss("inspect survey.csv")
    assert "--booleans text" in dimloss("inspect survey.jsonl")
    for line in ["survey.csv", "survey.jsonl --booleans text"]:
        same(dimloss.pca(line))
    for line in ["survey.csv --booleans numbers", "survey.jsonl"]:
        same(dimloss.pca(line), values=np.c_[numbers, flags])
    pd.DataFrame(np.where(numbers > 0, "Yes", "No"), columns=list("abcd")).to_csv("answers.csv", index=False, sep=";")
    assert "--booleans numbers" in dimloss.error("inspect answers.csv")
    same(dimloss.pca("answers.csv --booleans numbers"), ids=False, labels=False, values=numbers > 0)


@pytest.mark.parametrize("code", [-9999, 999, -999.9, "ND"])
def test_a_missing_code_is_a_missing_cell(dimloss, frame, numbers, same, code):
    frame.astype({"mass": object}).assign(mass=lambda f: f["mass"].mask(f.index.isin([6, 20]), code)).to_csv(
        "data.csv", index=False
    )
    filled = numbers.copy()
    filled[[6, 20], 3] = np.delete(numbers[:, 3], [6, 20]).mean()
    same(dimloss.pca(f"data.csv --missing-code 77,{code} --missing mean"), values=filled)
    assert "row 7 (line 8)" in dimloss.error(f"embed data.csv -m pca --missing-code {code}")
    if code != -999.9:
        done = dimloss.run("inspect data.csv")
        assert f"--missing-code {code}" in done.stdout + done.stderr


def test_a_missing_code_spares_ids_and_labels_and_reaches_arrays(dimloss):
    genotypes = np.random.default_rng(3).integers(3, size=(40, 6)).astype("f4")
    genotypes[[2, 5], [1, 3]] = 9
    pd.DataFrame(genotypes).add_prefix("snp").assign(label=[8, 9] * 20).to_csv("data.csv", index_label="id")
    assert "--missing-code 9" in str(warnings(dimloss, "data.csv"))
    found = dimloss.pca("data.csv --missing-code 9 --missing drop-rows")
    assert found["id"].tolist() == [row for row in range(40) if row not in (2, 5)]
    assert set(found["label"]) == {8, 9}
    np.save("single.npy", np.where(genotypes == 9, np.float32(-999.9), genotypes))
    assert dimloss.json("inspect single.npy --missing-code -999.9")["missing_cells"] == 2


def test_blank_labels_are_no_class_and_amounts_are_queried(dimloss, frame):
    frame.assign(kind=["a", "b", "", "NA", "?"] * 8).to_csv("data.csv", index=False)
    assert dimloss.pca("data.csv")["kind"].tolist() == ["a", "b", "", "", ""] * 8
    assert dimloss.json("inspect data.csv")["classes"] == 2
    assert "24 of 40 rows have no label" in str(warnings(dimloss, "data.csv"))
    assert "looks like amounts" in str(warnings(dimloss, "data.csv --label mass"))
    frame.assign(kind=np.arange(40) % 10).to_csv("digits.csv", index=False)
    assert warnings(dimloss, "digits.csv --label kind") == []


def test_a_column_of_a_sample_sheet(dimloss, frame, numbers, same):
    frame.drop(columns="kind").to_csv("data.csv", index=False)
    sheet = pd.DataFrame({"batch": np.arange(40) % 3, "kind": frame["kind"], "barcode": frame["sample"]})
    larger = pd.concat([sheet[::-1], pd.DataFrame({"batch": [1], "kind": ["peat"], "barcode": ["other"]})])
    larger.to_csv("sheet.csv", index=False)
    larger.to_excel("sheet.xlsx", index=False)
    larger.to_parquet("sheet.parquet")
    larger.set_index("barcode").to_csv("r.txt", sep="\t", index_label=False)
    assert "--label" in dimloss.error("inspect data.csv --label-file sheet.csv")
    for name in ["sheet.csv", "sheet.xlsx", "sheet.parquet", "r.txt"]:
        same(dimloss.pca(f"data.csv --label-file {name} --label kind"))
    assert 'Did you mean "kind"' in dimloss.error("inspect data.csv --label-file sheet.csv --label knid")
    sheet[1:].to_csv("short.csv", index=False)
    assert '"s0"' in dimloss.error("inspect data.csv --label-file short.csv --label kind")

    # TensorFlow's projector keeps the rows of its two files in one order.
    np.savetxt("vectors.tsv", numbers, delimiter="\t")
    sheet.to_csv("metadata.tsv", sep="\t", index=False)
    same(dimloss.pca("vectors.tsv --label-file metadata.tsv --label kind"), ids=False)
