"""The figures, and rebuilding a report from stored results."""

import base64
import gzip
import json
import re
import shutil
import struct
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

LINE = "compare example:wdbc --methods pca,isomap --dims 2,3 -o out"
SVG = "{http://www.w3.org/2000/svg}"


def report_files(folder):
    return {path.name: path.read_bytes() for path in [Path(folder, "report.html"), *Path(folder, "figures").iterdir()]}


def test_the_default_report_of_the_example_can_be_mailed(dimloss):
    assert "Report: dimloss-out/report.html" in dimloss("compare example:wdbc")
    assert Path("dimloss-out/report.html").stat().st_size < 8e6


def test_a_rebuilt_report_has_the_same_bytes(dimloss):
    dimloss(LINE)
    first = report_files("out")
    Path("out").rename("moved")
    shutil.rmtree("moved/figures")
    Path("moved/report.html").unlink()
    dimloss("report moved")
    assert report_files("moved") == first


def test_png_and_pdf_come_on_request_and_go_when_outdated(dimloss):
    dimloss(f"{LINE} --measures q_nx --figures png,pdf")
    for svg in Path("out/figures").glob("*.svg"):
        size = [3 * int(ElementTree.parse(svg).getroot().get(side)) for side in ["width", "height"]]
        assert list(struct.unpack(">II", svg.with_suffix(".png").read_bytes()[16:24])) == size
        pdf = svg.with_suffix(".pdf").read_bytes()
        assert pdf.startswith(b"%PDF")
        assert b"/FontFile" in pdf
    Path("out/figures/mine.png").write_text("mine")
    first = report_files("out")
    dimloss("report out")
    assert report_files("out") == first
    dimloss(f"{LINE} --scale standard")
    # The spectrum does not depend on the columns' units, so its figure is still right.
    assert {path.stem for path in Path("out/figures").glob("*.p*")} == {"mine", "wdbc-spectrum"}


def test_a_method_keeps_its_colour(dimloss):
    def colour(folder, figure):
        groups = ElementTree.parse(f"{folder}/figures/wdbc-{figure}.svg").iter(f"{SVG}g")
        return {
            path.get("stroke")
            for group in groups
            if group.get("data-method") == "isomap"
            for path in group.iter(f"{SVG}path")
        }

    dimloss(LINE)
    dimloss("compare example:wdbc --methods isomap --dims 2 -o alone")
    assert len(colour("out", "quality-q_nx") | colour("out", "3d-r_nx") | colour("alone", "quality-continuity")) == 1


def test_names_stay_text_in_figures(dimloss, frame):
    frame["kind"] = ["<a>&\x01", "]]>"] * 20
    frame.to_csv("a&b.csv", index=False)
    np.save("<i>", frame[["width", "mass"]].to_numpy())
    dimloss("score a&b.csv <i>.npy --report page.html")
    figures = {path.name: ElementTree.parse(path) for path in Path("page-figures").glob("*.svg")}
    assert {"<i>", "<a>&\ufffd", "]]>"} <= {text.text for text in figures["a_b-2d-maps-label.svg"].iter(f"{SVG}text")}


@pytest.mark.parametrize(
    ("file", "harm", "message"),
    [
        ("results.json", lambda text: text[: len(text) // 2], "results.json is damaged"),
        ("results.json", lambda text: text.replace(b'"value":0.', b'"value":1.'), "has changed"),
        ("results.json", lambda text: b'{"format": 2}', "from a newer version"),
        ("results.json", lambda text: re.sub(rb'"version":"\d+', b'"version":"99', text), "from a newer version"),
        (".dimloss/details", lambda text: text[:-100], "details is damaged"),
        (".dimloss/details", lambda text: b"2" + text[1:], "from another version"),
    ],
)
def test_bad_stored_results_are_refused_and_the_report_is_left(dimloss, file, harm, message):
    dimloss(LINE)
    first, path = report_files("out"), Path("out", file)
    path.write_bytes(harm(path.read_bytes()))
    assert message in dimloss.error("report out")
    assert report_files("out") == first


def test_results_alone_give_a_report_without_maps(dimloss):
    assert "a folder that `dimloss compare` wrote" in dimloss.error("report bare")
    assert not Path("bare").exists()
    Path("bare").mkdir()
    Path("bare/results.json").write_text(json.dumps(dimloss.json(LINE), indent=1))
    assert "has no maps" in dimloss.run("report bare").stderr
    assert "has no maps" in Path("bare/report.html").read_text()
    assert Path("bare/figures/wdbc-quality-q_nx.svg").read_bytes() == report_files("out")["wdbc-quality-q_nx.svg"]


@pytest.mark.parametrize("name", ["report.html", "figures/wdbc-quality-q_nx.svg"])
def test_an_edited_report_or_figure_is_never_replaced(dimloss, name):
    dimloss(LINE)
    Path("out", name).write_text("mine")
    for line in [LINE, "report out"]:
        assert "has been edited" in dimloss.error(line)
    assert Path("out", name).read_text() == "mine"


def test_a_report_cannot_take_the_place_of_a_map(dimloss):
    assert "must end in .html" in dimloss.error("score example:wdbc --report a.csv b.csv", status=2)
    assert "needs --report" in dimloss.error("score example:wdbc a.csv --figures png", status=2)


def test_the_paragraph_for_a_paper_tells_of_dropped_rows(dimloss, frame):
    frame.mask(frame == frame["mass"][3]).to_csv("gaps.csv", index=False)
    dimloss("compare gaps.csv --missing drop-rows --methods pca --dims 2")
    dimloss("score gaps.csv gaps.csv --missing drop-rows --map-columns größe,height --report page.html")
    for page in ["dimloss-out/report.html", "page.html"]:
        assert "Any row with a missing cell had been left out." in Path(page).read_text()


def test_only_notes_that_bear_on_the_advice_stand_beside_it(dimloss, frame):
    frame.to_csv("data.csv", index=False)
    line = "compare data.csv --methods pca --dims 3 -k 2 --sample 30 --measures q_nx,nieqa_local -o out"
    for by, is_shown in [("q_nx", False), ("nieqa_local", True)]:
        sampling, of_nieqa = dimloss.json(f"{line} --by {by}")["cells"][0]["notes"]
        assert sampling.startswith("estimated from")
        dimloss("report out")
        page = Path("out/report.html").read_text(encoding="utf-8")
        assert "Note: estimated from" not in page
        assert (f"Note: {of_nieqa[:20]}" in page) == is_shown


def test_the_page_has_the_terminals_sentences(dimloss):
    printed = dimloss(f"{LINE} --max-loss 0.001")
    sentences = [" ".join(line.split()) for line in printed.splitlines() if line.startswith(("To ", "Above"))]
    claims = re.findall(r'<p class="claim">(.*?)</p>', Path("out/report.html").read_text(encoding="utf-8"))
    assert len(claims) == 5
    assert re.sub("</?b>", "", " ".join(claims)) == " ".join(sentences)


def test_a_page_holds_a_columns_values_only_if_asked(dimloss, frame):
    def payload():
        packed = re.search(r'application/gzip">(.*?)<', Path("out/report.html").read_text(encoding="utf-8"))[1]
        return json.loads(gzip.decompress(base64.b64decode(packed)).split(b"\n")[0])["viewer"]

    frame.to_csv("data.csv", index=False)
    line = "compare data.csv --methods pca --dims 2 -o out"
    dimloss(line)
    assert not any(colouring["values"] for colouring in payload()["colourings"])
    dimloss(f"{line} --color mass")
    Path("out/report.html").unlink()
    dimloss("report out")
    (values,) = [colouring["values"] for colouring in payload()["colourings"] if colouring["values"]]
    assert sorted(values) == sorted(frame["mass"])
    assert 'did you mean "mass"' in dimloss.error(f"{line} --color mas")
    assert "--color needs --report" in dimloss.error("score data.csv data.csv --color mass", status=2)
