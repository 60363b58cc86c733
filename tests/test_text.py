"""Delimited text as people save it."""

import gzip
from pathlib import Path

import numpy as np
import pytest


def lines(change):
    return lambda frame: "\n".join(change(frame.to_csv(index=False).splitlines())).encode()


SAVED = {
    "plain": lambda f: f.to_csv(index=False).encode(),
    "tabs": lambda f: f.to_csv(index=False, sep="\t").encode(),
    "german": lambda f: f.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n").encode("cp1252"),
    "quoted decimal commas": lambda f: f.to_csv(index=False, decimal=",").encode(),
    "utf-16": lambda f: f.to_csv(index=False, sep="\t").encode("utf-16"),
    "byte-order mark": lambda f: f.to_csv(index=False, quoting=1).encode("utf-8-sig"),
    "old mac": lambda f: f.to_csv(index=False, lineterminator="\r").encode(),
    "aligned": lambda f: f.to_string(index=False).encode(),
    "gzip": lambda f: gzip.compress(f.to_csv(index=False).encode()),
    "pandas index": lambda f: f.set_index("sample").rename_axis(None).to_csv().encode(),
    "r row names": lambda f: f.set_index("sample").to_csv(index_label=False, sep=" ", quoting=2).encode(),
    "no header": lambda f: f.to_csv(index=False, header=False).encode(),
    "title": lines(lambda rows: ["Results of May, 2020", "", *rows]),
    "padded title": lines(lambda rows: ["Results,,,,,", "2020,,,,,", ",,,,,", *rows, ",,,,,"]),
    "comments": lines(lambda rows: ["# a, b", "# 1,2,3,4,5,6", *rows[:9], "# recalibrated", *rows[9:]]),
    "empty rows": lines(lambda rows: [row + "\n" for row in rows]),
    "trailing separators": lines(lambda rows: [rows[0], *(row + "," for row in rows[1:])]),
    "margin": lines(lambda rows: ["," + row for row in rows]),
    "spaces": lines(lambda rows: [row.replace(",", " , ") for row in rows]),
    "qiime": lines(lambda rows: ["# Made from a biom file", "#OTU " + rows[0], *rows[1:]]),
    "excel hint": lines(lambda rows: ["sep=;", *(row.replace(",", ";") for row in rows)]),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_reads_the_same(dimloss, frame, same, way):
    Path("data.CSV").write_bytes(SAVED[way](frame))
    same(dimloss.pca("data.CSV"))


def test_standard_input(dimloss, frame, same):
    same(dimloss.pca("-", input=frame.to_csv(index=False)))


def test_numbers_alone(dimloss, frame, numbers, same):
    np.savetxt("bare.txt", numbers)
    np.savetxt("headed.txt", numbers, header="a b c d")
    frame.iloc[:, 1:5].set_axis(range(4), axis=1).to_csv("counted.csv", index=False)
    for name in ["bare.txt", "headed.txt", "counted.csv"]:
        same(dimloss.pca(name), ids=False, labels=False)
    assert dimloss.json("inspect headed.txt --drop d")["features"] == 3


def test_genes_in_rows(dimloss, frame, same):
    frame.set_index("sample").iloc[:, :4].T.rename_axis("gene").to_csv("genes.tsv", sep="\t")
    assert any("--transpose" in note for note in dimloss.json("inspect genes.tsv")["notes"])
    frame[["sample", "kind"]][::-1].to_csv("labels.csv", index=False)
    same(dimloss.pca("genes.tsv --transpose --label-file labels.csv"))
    frame["kind"].to_csv("labels.txt", index=False)
    same(dimloss.pca("genes.tsv --transpose --label-file labels.txt"))


def test_a_header_in_a_comment_is_never_replaced_by_a_row(dimloss, numbers, same):
    np.savetxt("data.csv", numbers, header="sepal length,sepal width,c,d", delimiter=",")
    same(dimloss.pca("data.csv --header-rows 1"), ids=False, labels=False)
    assert dimloss.json("inspect data.csv --header-rows 1 --drop d")["features"] == 3
    np.savetxt("prose.csv", numbers, header="Run 5, id, by hand, raw units", delimiter=",")
    same(dimloss.pca("prose.csv"), ids=False, labels=False)


@pytest.mark.parametrize("name", ["ID_REF", "Unnamed: 0", "Entrez_Gene_Id"])
def test_numbered_genes_are_no_sample(dimloss, frame, same, name):
    genes = frame.set_index("sample").iloc[:, :4].T.set_axis([7157, 1956, 672, 7892501]).rename_axis(name)
    genes.to_csv("genes.csv")
    same(dimloss.pca("genes.csv --transpose"), labels=False)
    genes.reset_index().set_axis(list("abcd")).rename_axis("symbol").to_csv("both.csv")
    same(dimloss.pca("both.csv --transpose"), labels=False)
    genes.rename({7892501: "Total"}).set_axis(["a", "b", "c", "Total"]).to_csv("total.csv")
    assert any("--drop Total" in note for note in dimloss.json("inspect total.csv --transpose")["notes"])


def test_geo_and_feature_counts(dimloss, frame, same):
    genes = frame.set_index("sample").iloc[:, :4].T
    about = '!Series_title\t"x"\n\n!Sample_taxid' + '\t"9606"' * 40 + "\n!series_matrix_table_begin\n"
    Path("geo.txt").write_text(about + genes.to_csv(sep="\t", index_label="ID_REF") + "!series_matrix_table_end\n")
    same(dimloss.pca("geo.txt"), labels=False)
    loci = genes.assign(Chr=[1, 2, "X", 4], Start=[11, 900, 5, 70], End=999, Strand="+", Length=88)
    loci.iloc[:, [*range(40, 45), *range(40)]].to_csv("counts.txt", sep="\t", index_label="Geneid")
    same(dimloss.pca("counts.txt --transpose"), labels=False)


@pytest.mark.parametrize("classes", [["None", "drug"], ["-", "+"]])
def test_a_label_may_be_spelt_like_a_missing_cell(dimloss, frame, classes):
    frame.assign(kind=classes * 20).to_csv("data.csv", index=False)
    assert dimloss.pca("data.csv")["kind"].str.lstrip("'").tolist() == classes * 20


def test_label_files_as_people_save_them(dimloss, frame, same):
    frame.drop(columns="kind").to_csv("data.csv", index=False)
    frame[["sample", "kind"]][::-1].to_csv("spaced.txt", sep=" ", index=False, header=False)
    frame.set_index("sample")["kind"][::-1].to_csv("r.txt", sep=" ", index_label=False, quoting=1)
    frame.set_index("sample")["kind"][::-1].to_csv("r.csv", index_label=False, quoting=1)
    Path("gaps.txt").write_text("\n\n".join(frame["kind"]))
    for name in ["spaced.txt", "r.txt", "r.csv", "gaps.txt"]:
        same(dimloss.pca(f"data.csv --label-file {name}"))
    Path("words.txt").write_text("T cell\nB cell\n" * 20)
    assert dimloss.pca("data.csv --label-file words.txt")["label"].tolist() == ["T cell", "B cell"] * 20
    Path("blank.txt").write_text("\n".join(["species", *frame["kind"].mask(frame.index == 8, "")]))
    assert "line 10 is empty" in dimloss.error("inspect data.csv --label-file blank.txt")


def test_label_and_id_by_name_position_or_guess(dimloss, frame):
    frame.assign(CLASS=[1, 2] * 20, ID=range(40)).to_csv("data.csv", index=False)
    found = dimloss.json("inspect data.csv")
    assert (found["label"], found["id"], found["features"]) == ("CLASS", "ID", 4)
    found = dimloss.json("inspect data.csv --label KIND --id 1 --drop mass,2")
    assert (found["label"], found["id"], found["features"]) == ("kind", "sample", 2)
    assert 'Did you mean "kind"' in dimloss.error("inspect data.csv --label knid")


@pytest.mark.parametrize("spelling", ["", "NA", "NaN", "?", "inf", "#N/A", "null"])
def test_a_missing_cell_is_placed_and_each_way_out_works(dimloss, frame, numbers, same, spelling):
    frame.astype(object).mask((frame.index == 6)[:, None] & (frame.columns == "mass"), spelling).to_csv(
        "data.csv", index=False
    )
    message = dimloss.error("embed data.csv -m pca")
    assert 'data.csv: row 7 (line 8), column 5 ("mass")' in message
    assert "--missing" in message
    assert dimloss.json("inspect data.csv")["missing_cells"] == 1
    assert "s6" not in dimloss.pca("data.csv --missing drop-rows")["sample"].tolist()
    same(dimloss.pca("data.csv --missing drop-columns"), values=numbers[:, :3])
    filled = numbers.copy()
    filled[6, 3] = np.delete(numbers[:, 3], 6).mean()
    same(dimloss.pca("data.csv --missing mean"), values=filled)


ROWS = "".join(f"{row % 7}.5,{row * row % 11}.25,{row % 3}.75\n" for row in range(30))


@pytest.mark.parametrize(
    ("text", "words", "way_out"),
    [
        ("a,b,c\n\n" + ROWS + "1,oops,3\n", 'row 31 (line 33), column 2 ("b") holds "oops"', "--drop b"),
        ("a,b,c\n" + ROWS + "1,2\n", "line 32 has only 2", None),
        ("a,b,c\n1,2\n" + ROWS, "line 2", None),
        ("a,b,c\n" + ROWS + "1,2,3,4\n", "line 32 has more cells", None),
        ("a,b,c\ncm,kg,s\n" + ROWS, "lines 1 to 2 all look like headers", "--header-rows 2"),
        (
            "2019,2020,2021\n" + ROWS.replace("0.5,", "9.5,").replace(".75", ".75e-9"),
            "a header or a row",
            "--header-rows 1",
        ),
        ("1.5,x,0.5\n" + ROWS, "a header or a row", "--header-rows 1"),
        ("a;b\n" + "1,234;5\n2,345;7\n3,456;6\n", "a thousands comma", "--decimal point"),
        ("a,b,c\n" + ROWS.replace(".75", "%"), '"0%", which is not a plain number', "--drop c"),
        ('a,b,c,d\n1,2,3,"x\n' + ROWS.replace("\n", ",y\n"), "a quote that opens on line 2", None),
        ("a\n1,5\n1,7\n2,5\n1,1\n", "--separator", "--separator ;"),
        ("x,y\n1.5,\n2,3\n4,1\n7,9\n8,2\n", "row 1 (line 2), column 2", "--missing mean"),
        ("id,a,b\np,,\nq,2,3\nr,4,1\ns,7,9\n", "row 1 (line 2), column 2", "--missing mean"),
        ("1.5,,\n" + ROWS, "row 1 (line 1), column 2", "--missing mean"),
        ("#N/A,5\n1,2\n7,8\n2,9\n", "row 1 (line 1), column 1", "--missing mean"),
        ("a,b,c\nGroup one,,\n" + ROWS, "Group one", None),
        ("a;b\n621;2.334\n1.863;525\n369;1.338\n", "a thousands point", "--decimal comma"),
        ("a,b,c\n1,2,ND\n3,1,ND\n4,1,0.52\n7,9,ND\n", '"ND", which is not a plain number', "--drop c"),
        ("a,b,w\n1,2,7.5 kg\n3,1,8.1 kg\n4,1,9.2 kg\n", '"7.5 kg"', "--drop w"),
        ("400.5,401.0,401.5\n" + ROWS, "a header or a row", "--header-rows 1"),
        ("land,2000,2010,2015\np,1,2,3\nq,4,6,9\nr,2,7,8\ns,5,3,1\n", "a header or a row", "--header-rows 1"),
        ("7157,672,1956\n" + ROWS, "a header or a row", "--header-rows 1"),
        ("a,b,c\n" + ROWS + "Source: lab,,\n", "If that is a footer", None),
        ("0,1,2\n1,2,3\n4,1,1\n2,3,4\n", "a header or a row", "--header-rows 0"),
        ("", "no table of numbers", None),
        ("a,b,c\n", "no table of numbers", None),
        ("a,b\n" + "1,1\n" * 9, "all rows are identical", None),
        ("\0\1\2\3" * 99, "not text", None),
    ],
    ids=lambda value: str(value)[:12].replace("\0", ""),
)
def test_what_is_wrong_or_ambiguous_is_named(dimloss, text, words, way_out):
    Path("data.csv").write_text(text)
    assert words in dimloss.error("embed data.csv -m pca -d 1")
    if way_out:
        dimloss(f"embed data.csv -m pca -d 1 {way_out}")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a,b\n1,2\n,\n4,1\n7,9\n,\n", "all empty: 1"),
        ("name,a,b\np,1,2\nq,3,1\nr,4,7\nMean,2.7,3.3\n", "the last row looks like a total"),
        ("a,b\n1,2\n3,1\n4,7\n8,10\n", "the last row looks like a total"),
        ("name,a,b\np,1,2\nq,3,1\nr,4,7\nMean,2.7,3.3\nSD,1.5,3.2\n", "row 4 looks like a total"),
        ("class,a\nx,1\nX,2\nx,4\n", "differ only in letter case"),
    ],
)
def test_what_may_not_be_meant_is_told(dimloss, text, words):
    Path("data.csv").write_text(text)
    assert any(words in note for note in dimloss.json("inspect data.csv")["notes"])


def test_a_class_called_average_is_no_footer(dimloss, frame):
    frame.assign(kind=["good", "average"] * 20).to_csv("data.csv", index=False)
    assert not any("total" in note for note in dimloss.json("inspect data.csv")["notes"])


def test_formulas_stay_text_and_still_join(dimloss, frame):
    frame["sample"] = [f"{'=+-@'[row % 4]}A{row}" for row in range(40)]
    frame.to_csv("data.csv", index=False)
    dimloss("embed data.csv -m pca -d 4 -o map.csv")
    header, *rows = Path("map.csv").read_text().splitlines()
    assert all(row.startswith("'") for row in rows)
    Path("map.csv").write_text("\n".join([header, *rows[::-1]]))
    assert dimloss.json("score data.csv map.csv")["maps"][0]["scores"]["q_nx"]["value"] == 1
