"""Spreadsheets and ARFF: declared types, formulas and ways of parting cells."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

WRITERS = [("data.xlsx", "openpyxl"), ("data.xlsx", "xlsxwriter"), ("data.ods", "odf")]


@pytest.mark.parametrize(("name", "engine"), WRITERS)
def test_digits_stored_as_text_are_no_feature(dimloss, frame, same, name, engine):
    codes = [f"{row:03}" for row in range(40)]
    frame.assign(code=codes).to_excel(name, engine=engine, index=False, startrow=1, startcol=2)
    same(dimloss.pca(name))
    frame.drop(columns="sample").assign(code=codes).to_excel(name, engine=engine, index=False)
    assert pd.read_csv(io.StringIO(dimloss(f"embed {name} -m pca")), dtype=str)["code"].tolist() == codes
    frame.astype(str).to_excel(name, engine=engine, index=False)
    same(dimloss.pca(name))


@pytest.mark.parametrize(("name", "engine"), WRITERS)
@pytest.mark.parametrize("step", ["D", "12h"])
def test_dates_are_ids_as_in_a_csv_file(dimloss, numbers, name, engine, step):
    table = pd.DataFrame(numbers, columns=list("abcd"), index=pd.date_range("2020", periods=40, freq=step, name="day"))
    table.to_excel(name, engine=engine)
    table.to_csv("data.csv")
    assert dimloss.pca(name).equals(dimloss.pca("data.csv"))


@pytest.mark.parametrize("engine", ["openpyxl", "xlsxwriter"])
def test_formulas_that_were_never_calculated(dimloss, frame, same, engine):
    frame.assign(twice=[f"=B{line}*2" for line in range(2, 42)]).to_excel("data.xlsx", engine=engine, index=False)
    assert '"twice" were never calculated' in dimloss("inspect data.xlsx")
    message = dimloss.error("embed data.xlsx -m pca")
    assert '"twice" were never calculated' in message
    same(dimloss.pca(f"data.xlsx {message[message.index('--drop') :]}"))


def test_formulas_with_their_results_are_numbers(dimloss, frame, numbers, same):
    values = np.column_stack([numbers, np.maximum(numbers[:, 0], 0)])
    with pd.ExcelWriter("data.xlsx", engine="xlsxwriter") as book:
        frame.assign(positive=None).to_excel(book, index=False)
        for row, value in enumerate(values[:, 4], start=1):
            book.sheets["Sheet1"].write_formula(row, 6, f"=MAX(B{row + 1},0)", value=value)
    same(dimloss.pca("data.xlsx"), values=values)


def test_a_sheet_longer_than_its_first_rows(dimloss):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(1500, 3)).round(3), columns=list("abc"))
    table["id"] = [f"{row:05}" for row in range(1500)]
    table.to_excel("data.xlsx", engine="xlsxwriter", index=False)
    table.to_csv("data.csv", index=False)
    assert dimloss("embed data.xlsx -m pca") == dimloss("embed data.csv -m pca")


def test_a_file_is_read_by_its_content(dimloss, frame, same):
    frame.to_csv("text.xls", sep="\t", index=False)
    frame.to_excel("sheet.xlsx", index=False)
    Path("sheet.xlsx").rename("sheet.csv")
    frame.to_parquet("data.parquet.gz", compression="gzip")
    for name in ["text.xls", "sheet.csv", "data.parquet.gz"]:
        same(dimloss.pca(name))


@pytest.mark.parametrize("separator", [" ", "  ", "\t", " , ", ","])
@pytest.mark.parametrize("ending", ["", " % a remark", ", {2}"])
def test_arff_values_are_parted_as_weka_parts_them(dimloss, frame, numbers, same, separator, ending):
    head = "@relation r\n" + "".join(f"@attribute x{at} numeric\n" for at in range(4))
    head += "@attribute year date yyyy\n@attribute code {1,2}\n@attribute class {Öl,gas,coal}\n@data\n"
    rows = [[*row, 2000 + at % 9, 1 + at % 2, frame["kind"][at]] for at, row in enumerate(numbers.tolist())]
    body = "".join(separator.join(map(str, row)) + ending + "\n" for row in rows)
    Path("data.arff").write_text(head + body, encoding="utf-8")
    same(dimloss.pca("data.arff"), ids=False)
    for line in ["1 2 3 4 2000 1", "1,2,3,4,2000,1,gas,5"]:
        Path("data.arff").write_text(head + body + line, encoding="utf-8")
        assert "line 50 does not hold one value for each" in dimloss.error("inspect data.arff")
