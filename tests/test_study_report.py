"""What a comparison's figures, ranking and methods paragraph say, against what its results hold."""

import html
import json
import re
import struct
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from figures import boxes, overlaps


def write_tables(count, rows=40):
    """Tables with two classes, whose later columns are faint."""
    for seed in range(count):
        values = np.random.default_rng(seed).normal(size=(rows, 5)) * [3, 2, 0.4, 0.2, 0.1]
        table = pd.DataFrame(values, columns=list("abcde")).assign(**{"class": ["x", "y"] * (rows // 2)})
        table.to_csv(f"t{seed}.csv", index=False)
    return " ".join(f"t{seed}.csv" for seed in range(count))


def paragraph(path="dimloss-out/report.html"):
    page = Path(path).read_text(encoding="utf-8")
    return html.unescape(re.search(r'id="paragraph">(.*?)</p>', page)[1])


def words(figure):
    return " ".join(ElementTree.parse(f"dimloss-out/figures/{figure}.svg").getroot().itertext())


def test_a_study_is_told_as_it_ran(dimloss):
    line = f"compare {write_tables(2)} --paper --methods pca,lda,isomap,lle,diffusion,sammon"
    printed = dimloss(f"{line} --measures q_nx,r_nx,sammon_stress")
    analysis = json.loads(Path("dimloss-out/results.json").read_text())["analysis"]
    told = paragraph()
    assert "No map could be scored for lda." in told
    assert "lda (" not in told
    assert "isomap:n_neighbors=7" in told
    assert "diffusion (set for each data set)" in told
    ranked_by = re.search(r"That loss was by (.*?) only", told)[1]
    assert re.split(", | and ", ranked_by) == analysis["guarded"]["measures"]
    assert "q_nx" not in ranked_by
    assert "sammon_stress_scaled" not in set(pd.read_csv("dimloss-out/scores.csv")["measure"])
    assert re.search(r"sammon_stress_scaled \([^)]+\) served this ranking alone", told)
    assert "descriptive only" in told
    assert "one mean loss for each data set" not in told
    assert "descriptive" in words("study-rankings")
    assert "descriptive" in words("study-ranking-tests")

    ranges = re.findall(r"^(\d+)(?: to (\d+))? +(\w+) ", printed[printed.index("Guarded") :], re.MULTILINE)
    places = {method: (int(first), int(last or first)) for first, last, method in ranges}
    assert len(places) == 5
    assert list(places.values()) == sorted(places.values())
    wins = [(test["a"], test["b"]) for test in analysis["guarded"]["tests"] if test["p_holm"] <= 0.05]
    assert wins
    for method, (first, last) in places.items():
        assert (first, last) == (1 + sum(b == method for _, b in wins), 5 - sum(a == method for a, _ in wins))

    assert re.search(r"lda 0 of 0 ", words("study-stability"))
    assert all(int(share) <= 100 for share in re.findall(r"\((\d+)%\)", words("study-last-step")))
    assert all(name in words(f"study-{kind}") for name in ["t0", "t1"] for kind in ["quality-r_nx", "scores"])
    assert "intrinsic dimension" in words("study-intrinsic-dimensions")
    assert len(list(Path("dimloss-out/figures").glob("t0-*"))) <= 4


def test_five_data_sets_are_tested_as_such(dimloss):
    dimloss(f"compare {write_tables(5)} --methods pca,truncate --dims 2 --measures q_nx")
    assert "one mean loss for each data set" in paragraph()
    assert "descriptive" not in paragraph()


@pytest.mark.parametrize(
    ("options", "said", "unsaid"),
    [
        ("--methods pca --tune 3 --repeats 3", ["We examined pca"], ["tuned", "3 times", "ranked", "enough"]),
        ("--methods pca,isomap --tune 3", ["The parameters of isomap were tuned for q_nx"], ["optimised"]),
        ("--methods isomap:n_neighbors=5 --tune 3", ["isomap:n_neighbors=5 ("], ["tuned"]),
        ("--methods pca,random_projection --repeats 2", ["We ran random_projection 2 times", "ranked by q_nx"], []),
        ("--methods mds --prepare pca:dims=3 --metric manhattan", ["3 principal", "was Manhattan"], ["Euclidean"]),
        ("--methods pca,lda", ["labels were used by lda"], ["ranked"]),
        ("--methods pca --holdout 0.2 --drop e", ["random 20% of the rows", "these columns: e"], ["landmark"]),
        ("--methods isomap:landmarks=20 --sample 30", ["landmark rows", "q_nx were estimated"], ["held out"]),
        ("--methods pca --metric manhattan --map m=m.npy --tune 3", ["m (computed outside"], ["arameters", "tuned"]),
    ],
)
def test_the_paragraph_claims_only_what_ran(dimloss, options, said, unsaid):
    np.save("m", pd.read_csv(write_tables(1))[["a", "b"]].to_numpy())
    dimloss(f"compare t0.csv --dims 2 --measures q_nx {options}")
    told = paragraph()
    assert [clause for clause in said + unsaid if clause in told] == said, told


def test_the_paragraph_tells_of_a_baseline_and_an_audit_only_if_they_ran(dimloss):
    line = f"compare {write_tables(1)} --methods isomap --dims 2 --measures q_nx"
    for options, has_run in [("", True), ("--metric manhattan", False)]:
        (dataset,) = dimloss.json(f"{line} {options}")["datasets"]
        assert (dataset["verdict"]["noise"] is not None) == has_run
        assert ("we scored isomap on Gaussian noise" in paragraph()) == has_run
        assert ("cross-validated" in paragraph()) == has_run
    dimloss("embed t0.csv -m pca -o flat.csv")
    dimloss("audit t0.csv flat.csv --report page.html")
    assert "We audited flat:" in paragraph("page.html")


@pytest.mark.parametrize(("by", "target"), [("spearman_rho", "0.9"), ("mrre", "0.05"), ("continuity", "0.95")])
def test_a_loss_budget_is_given_in_its_measures_own_units(dimloss, by, target):
    printed = dimloss(f"compare {write_tables(1)} --methods pca --dims 2,3 --by {by} --max-loss 0.05")
    for text in [printed, paragraph(), words(f"t0-quality-{by}")]:
        assert f"{by} = {target}" in text
        assert "quality of" not in text
    assert "logarithm" not in words(f"t0-quality-{by}")


def test_figures_fit_a_page_and_no_label_covers_a_curve(dimloss):
    methods = ",".join([f"isomap:n_neighbors={count}" for count in range(8, 29)] + ["random_projection"])
    dimloss(f"compare {write_tables(1)} --methods {methods} --dims 2,4 --measures q_nx,continuity")
    figures = {path.stem: ElementTree.parse(path).getroot() for path in Path("dimloss-out/figures").iterdir()}
    for name, figure in figures.items():
        size = [float(figure.get(side)) for side in ["width", "height"]]
        assert (np.array(size) * 25.4 / 96 <= [180, 240]).all(), name
        assert size == [float(side) for side in figure.get("viewBox").split()[2:]], f"{name} was shrunk"
    assert (words("t0-2d-shepard") + words("t0-2d-shepard-2")).count("isomap:n_neighbors=") == 21
    assert "0.99 0.999" in words("t0-quality-continuity")
    labels, curves = boxes("dimloss-out/figures/t0-quality-q_nx.svg", "text", "g[data-method]:has(> title)")
    assert len(curves) == 22
    assert not overlaps(labels, curves).any()
    assert overlaps(labels, labels).sum() == len(labels)


def test_settings_and_titles_are_in_plain_words(dimloss):
    values = pd.read_csv(write_tables(1))[["a", "b"]].to_numpy()
    np.savez("cells", **{"obsm/X_umap": values, "other": values})
    dimloss("compare t0.csv --methods pca --dims 2 --map cells:obsm/X_umap=cells.npz:other --figures png")
    page = Path("dimloss-out/report.html").read_text(encoding="utf-8")
    assert "<dd>2 GB</dd>" in page
    assert "not set" not in page
    assert "X_umap (cells)" in words("t0-2d-maps-label")
    assert "obsm" not in paragraph()
    png = Path("dimloss-out/figures/t0-2d-r_nx.png").read_bytes()
    assert round(0.0254 * struct.unpack(">I", png[png.index(b"pHYs") + 4 :][:4])[0]) == 288
