"""`dimloss plot`. Chromium measures the text, so that nothing rests on our own guess at its width."""

import re
import struct
import zlib
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from figures import SVG, boxes, overlaps, texts
from sklearn.decomposition import PCA

LINE = "plot data.csv map.npy -o figure.svg"


def write(rows, seed=0, stretch=1.0):
    """A labelled table with long, wide and hostile names, and its PCA."""
    values = np.random.default_rng(seed).normal(size=(rows, 6)) * [3 * stretch, 2.5, 2, 1, 1, 1]
    table = pd.DataFrame(
        values, columns=["WOW MOM", "<b>&amp;", "ЖЮЩ площадь", "x", "a very long name " * 4 + "!", "y"]
    )
    table.insert(0, "id", [["s", "GOOG WWW ", "Щука-", "illi"][row % 4] + str(row) for row in range(rows)])
    table["class"] = [["<i>", "b", ""][row % 3] for row in range(rows)]
    table.to_csv("data.csv", index=False)
    pca = PCA(3).fit(values)
    np.save("map", pca.transform(values))
    return table, pca


def group(name, path="figure.svg"):
    return ElementTree.parse(path).find(f".//{SVG}g[@class='{name}']")


def centres():
    return np.array([[float(circle.get("cx")), float(circle.get("cy"))] for circle in group("points")])


@pytest.mark.parametrize(("rows", "stretch", "width"), [(35, 6, 85), (150, 1, 180), (900, 1, 85)])
def test_no_label_covers_a_point_or_another_label_or_leaves_the_figure(dimloss, rows, stretch, width):
    table, _ = write(rows, rows, stretch)
    notes = dimloss.json(f"{LINE} --names --arrows 4 --width {width}")["notes"]
    figure, labels, marks = boxes("figure.svg", "svg", "text", ".points > *")
    assert len(marks) == rows
    assert not overlaps(labels, marks).any()
    assert overlaps(labels, labels).sum() == len(labels)
    assert (labels[:, :2] >= figure[:, :2]).all()
    assert (labels[:, 2:] <= figure[:, 2:]).all()
    named = texts(group("names"))
    assert set(named) <= set(table["id"])
    assert len(named) >= 12
    assert (f"{len(named)} of the {rows} rows are named" in str(notes)) == (len(named) < rows)


def test_each_name_is_beside_its_own_point_or_led_to_it(dimloss):
    table, _ = write(30)
    dimloss(f"{LINE} --names --color none --width 120")
    drawn, points = centres(), np.load("map.npy")
    by_row = drawn[drawn[:, 0].argsort()][points[:, 0].argsort().argsort()]
    start = None
    for element in group("names"):
        if element.tag == f"{SVG}path":
            start = [float(number) for number in element.get("d")[1:].split()[:2]]
            continue
        own = by_row[table["id"].tolist().index(element.text)]
        x, y = start or (float(element.get("x")), float(element.get("y")) - 3)
        assert (abs(own - [x, y]) < (3.5 if start else [50, 10])).all()
        start = None
    assert len(texts(group("names"))) == 30


def test_the_axes_have_one_scale_and_the_arrows_are_the_longest_loadings(dimloss):
    table, pca = write(60, stretch=1.5)
    dimloss(f"{LINE} --axes 3,1 --arrows 3 --axis-name PC --color none")
    drawn, points = centres(), np.load("map.npy")[:, [2, 0]] * [1, -1]
    scale = np.ptp(drawn[:, 0]) / np.ptp(points[:, 0])
    np.testing.assert_allclose(np.sort(drawn - drawn.mean(0), 0), np.sort(scale * points, 0), atol=0.05)
    shares = 100 * pca.explained_variance_ratio_
    assert {f"PC3 ({shares[2]:.1f}%)", f"PC1 ({shares[0]:.1f}%)"} <= set(texts(ElementTree.parse("figure.svg")))

    loadings = pca.components_[[2, 0]].T * [1, -1]
    longest = np.argsort(-np.hypot(*loadings.T))[:3]
    assert texts(group("arrows")) == table.columns[1:][longest].tolist()
    shafts = [np.array(path.get("d")[1:].split(), float) for path in group("arrows").findall("*[@class='shaft']")]
    for shaft, loading in zip(shafts, loadings[longest], strict=True):
        np.testing.assert_allclose(shaft[:2], drawn.mean(0), atol=0.1)
        step = shaft[2:] - shaft[:2]
        assert step @ loading / np.hypot(*step) / np.hypot(*loading) > 0.999


def test_a_map_that_is_not_linear_gets_no_shares_and_no_arrows(dimloss):
    write(60)
    np.save("map", np.tanh(np.load("map.npy")))
    found = dimloss.json(f"{LINE} --arrows 3")
    assert "axes" not in found
    assert "not a linear map" in str(found["notes"])
    assert "%" not in Path("figure.svg").read_text(encoding="utf-8")
    assert not texts(group("arrows"))


@pytest.mark.parametrize("width", [85, 120.5])
def test_every_format_has_the_width_that_was_asked_for(dimloss, width):
    write(20)
    for extension in ["svg", "PNG", "pdf"]:
        dimloss(f"plot data.csv map.npy -o figure.{extension}" + f" --width {width}" * (width != 85))
    assert ElementTree.parse("figure.svg").getroot().get("width") == f"{width:.2f}mm"
    png, pdf = Path("figure.PNG").read_bytes(), Path("figure.pdf").read_bytes()
    chunk = png[png.index(b"pHYs") :][:17]
    _, per_metre, _, unit, checksum = struct.unpack(">4sIIBI", chunk)
    assert (round(0.0254 * per_metre), unit, checksum) == (600, 1, zlib.crc32(chunk[:-4]))
    assert 1000 * struct.unpack(">I", png[16:20])[0] / per_metre == pytest.approx(width, abs=0.05)
    assert float(re.search(rb"/MediaBox \[0 0 ([\d.]+)", pdf)[1]) / 72 * 25.4 == pytest.approx(width, abs=0.05)
    assert b"/FontFile" in pdf


def test_many_classes_keep_symbols_of_their_own_and_names_stay_text(dimloss):
    table, _ = write(200)
    names = [f"{'<b>a long name ' * 3}{kind}{' & a long end' * 3}" for kind in range(40)]
    table.assign(**{"class": names * 5}).to_csv("data.csv", index=False)
    dimloss(LINE)
    shapes = {(mark.get("fill"), len(mark.get("points", "").split())) for mark in group("points")}
    assert len({colour for colour, _ in shapes}) == 40
    assert len({corners for _, corners in shapes}) >= 5
    legend = [text for text in ElementTree.parse("figure.svg").iter(f"{SVG}text") if len(text)]
    assert sorted(text[0].text for text in legend) == sorted(names)
    assert len({text[0].tail for text in legend}) == 40

    table.assign(**{"class": [f"k{row % 50}" for row in range(200)]}).to_csv("data.csv", index=False)
    assert "only the 20 largest" in str(dimloss.json(LINE)["notes"])
    assert "30 more" in texts(ElementTree.parse("figure.svg"))


def test_a_column_without_a_name_colours_by_its_position(dimloss):
    values = np.random.default_rng(0).random((50, 3)) + [0, 700, 0]
    np.save("data", values)
    np.save("map", values[:, ::2])
    dimloss("plot data.npy map.npy -o figure.svg --color 2")
    assert any(text.startswith("700.") for text in texts(ElementTree.parse("figure.svg")))


def test_a_column_of_numbers_colours_its_own_rows(dimloss):
    table, _ = write(200)
    across = np.load("map.npy")[:, 0]
    sheet = pd.DataFrame({"id": table["id"], "kind": "k", "depth": across, "year": 2007 + (across > 0)})
    sheet.loc[across.argmin(), "depth"] = np.nan
    sheet.assign(spike=across + 1e4 * (across == across.max()))[::-1].to_csv("sheet.csv", index=False)
    line = f"{LINE} --drop class --label-file sheet.csv --label kind --color"
    dimloss(f"{line} depth")
    missing, *fills = [group("points")[int(at)].get("fill") for at in centres()[:, 0].argsort()]
    lightness = [np.dot(list(bytes.fromhex(fill[1:])), [0.3, 0.6, 0.1]) for fill in fills]
    assert missing == group("points")[0].get("fill") == "#c9cdd3"
    assert np.corrcoef(lightness, np.sort(across)[1:])[0, 1] > 0.98
    assert {"depth", "missing"} <= set(texts(ElementTree.parse("figure.svg")))
    assert "stops short of 4 outlying values" in str(dimloss.json(f"{line} spike")["notes"])
    dimloss(f"{line} year")
    assert texts(ElementTree.parse("figure.svg"))[-3:] == ["year", "2007", "2008"]
    assert "depht" in dimloss.error(f"{line} depht")


def test_a_hundred_thousand_points_make_a_small_file_that_favours_no_class(dimloss):
    values = np.random.default_rng(0).normal(size=(100_000, 3))
    np.save("data", values)
    np.save("map", values[:, :2])
    Path("labels.txt").write_text("a\n" * 50_000 + "b\n" * 50_000)
    dimloss("plot data.npy map.npy -o figure.svg --label-file labels.txt --names --arrows 2")
    assert Path("figure.svg").stat().st_size < 2e6
    on_top = [path.get("d").count("M") for path in list(group("points").iter(f"{SVG}path"))[-20:]]
    assert sum(on_top[::2]) == pytest.approx(sum(on_top[1::2]), rel=0.1)


def test_what_cannot_be_drawn_is_refused_and_nothing_is_written(dimloss):
    write(20)
    np.save("line", np.load("map.npy")[:, :1])
    assert "end the name in .pdf, .svg or .png" in dimloss.error("plot data.csv map.npy -o data2.csv", status=2)
    assert "has one axis" in dimloss.error("plot data.csv line.npy -o figure.svg")
    for option, message in [
        ("--axes 1,4", "has 3 axes"),
        ("--axes 2,2", "two different"),
        ("--width 3.5", "millimetres"),
    ]:
        assert message in dimloss.error(f"{LINE} {option}", status=2)
    assert not Path("figure.svg").exists()
    np.save("map", np.ones((20, 2)))
    dimloss(f"{LINE} --names --arrows 2")
    assert "NaN" not in Path("figure.svg").read_text(encoding="utf-8")
