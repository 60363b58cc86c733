"""What each command prints and writes."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(autouse=True)
def _data(dimloss, frame):
    frame.to_csv("data.csv", index=False)


def test_the_first_command_gives_a_verdict(dimloss):
    text = dimloss("compare example:wdbc --scale standard")
    assert text.startswith('wdbc: 569 rows x 30 features, label "class", intrinsic dimension about 8')
    assert re.search(r"^To look at: +rankmap\..*\nTo measure on: +mds\.$", text, re.MULTILINE)
    assert "\nrankmap on noise " in text
    assert "\nchance " in text


def test_json_equals_the_stored_results_and_the_table_of_scores(dimloss):
    results = dimloss.json("compare data.csv --methods pca,isomap:n_neighbors=5,lle:n_neighbors=99 --dims 2,3..4")
    assert results == json.loads(Path("dimloss-out/results.json").read_text())
    assert {"by", "max_loss", "best", "tied", "smallest", "closest"} <= set(results["datasets"][0]["verdict"])
    assert set(results["cells"][-1]) == {"dataset", "method", "dims", "repeat", "skipped"}
    table = pd.read_csv("dimloss-out/scores.csv", float_precision="round_trip")
    assert list(table) == ["dataset", "method", "dims", "repeat", "measure", "value", "quality", "note"]
    stored = {(row.method, row.dims, row.measure): row.value for row in table.dropna(subset="measure").itertuples()}
    scores = [(cell, name, score) for cell in results["cells"] for name, score in cell.get("scores", {}).items()]
    assert stored == {(cell["method"], cell["dims"], name): score["value"] for cell, name, score in scores}
    assert len(stored) == 2 * 3 * 7


@pytest.mark.parametrize("options", ["--methods tsne,cca --repeats 2", "--paper --methods diffusion,isomap"])
def test_a_printed_command_makes_the_map_that_was_scored(dimloss, options):
    text = dimloss(f"compare data.csv {options} --scale minmax --seed 3 --drop mass")
    commands = [shlex.split(line)[1:] for line in text.splitlines() if line.startswith("    dimloss embed")]
    assert len({command[-1] for command in commands}) == len(commands) >= 2
    for command in commands:
        dimloss(command)
        assert command[-1] == f"data-{command[3].split(':')[0]}-{command[5]}d.csv"
        assert Path(command[-1]).read_bytes() == Path("dimloss-out/maps", command[-1]).read_bytes()


def test_any_thread_count_writes_the_same_bytes(dimloss):
    for threads in (1, 2, 8):
        dimloss(f"compare data.csv --methods all --measures all --threads {threads} -o out{threads}")
    written = [[path.read_bytes() for path in sorted(Path(f"out{threads}").glob("**/*.csv"))] for threads in (1, 2, 8)]
    assert written[0] == written[1] == written[2]
    assert len(written[0]) > 20


def test_maps_from_elsewhere_join_a_comparison(dimloss, numbers):
    np.save("two.npy", numbers[:, :2])
    np.save("four.npy", numbers)
    results = dimloss.json("compare data.csv --methods lle --map cut=two.npy --map cut=four.npy")
    assert [cell["dims"] for cell in results["cells"] if cell["method"] == "cut"] == [2, 4]
    assert results["datasets"][0]["verdict"]["smallest"]["method"] == "cut"


def test_given_maps_alone_are_judged_in_their_own_dimension(dimloss, numbers):
    np.save("good.npy", numbers[:, :3])
    np.save("bad.npy", numbers[::-1, :3])
    text = dimloss("compare data.csv --methods none --map a=bad.npy --map b=good.npy")
    assert re.search(r"To look at: +b in 3 dimensions\.", text)
    assert "not reached" in text
    assert "never" not in text


def test_what_a_race_did_not_try_is_shown_as_that(dimloss):
    text = dimloss("compare example:wdbc --scale standard --effort Quick")
    assert re.search(r"^tsne .* not tried past 2$", text, re.MULTILINE)
    assert re.search(r"^pca .* 13$", text, re.MULTILINE)
    assert "rankmap" not in text
    assert "quick, normal, full" in dimloss.error("compare example:wdbc --effort most", status=2)


def test_each_advised_map_has_a_command_in_the_report(dimloss):
    text = dimloss("compare example:wdbc --scale standard --methods tsne,mds --dims 4,30")
    assert re.search(r"Best for neighbours: +tsne in 4 dimensions\.\nTo measure on: +mds in 4 dimensions\.", text)
    assert "-m mds -d 4" in re.sub("</?span[^>]*>", "", Path("dimloss-out/report.html").read_text())


def test_tuning_overrides_the_papers_settings(dimloss):
    verdict = dimloss.json("compare data.csv --paper --methods isomap --dims 2 --tune 3")["datasets"][0]["verdict"]
    assert verdict["methods"][0]["optimises"] == ["q_nx"]


def test_an_axis_may_share_the_labels_name(dimloss, numbers):
    np.savez("data.npz", X=numbers, y=np.arange(40) % 3)
    table = pd.DataFrame({"x": numbers[:, 0], "y": numbers[:, 1]})
    table.to_csv("plain.csv", index=False)
    table.assign(z=numbers[:, 2], y=np.arange(40) % 3).to_csv("labelled.csv", index=False)
    table.round().to_csv("grid.csv", index=False)
    assert [found["dims"] for found in dimloss.json("score data.npz plain.csv labelled.csv")["maps"]] == [2, 2]
    assert "--map-columns" in str(dimloss.json("score data.npz grid.csv")["maps"][0]["notes"])
    assert dimloss.json("score data.npz grid.csv --map-columns x,y")["maps"][0]["dims"] == 2


@pytest.mark.parametrize("line", ["score data.csv data.csv --pointwise", "embed data.csv -m pca --save"])
def test_an_output_replaces_only_its_own_kind(dimloss, line):
    Path("mine.csv").write_text("x,y\n1,2\n")
    assert "would be overwritten" in dimloss.error(f"{line} mine.csv")
    assert Path("mine.csv").read_text() == "x,y\n1,2\n"
    dimloss(f"{line} out")
    dimloss(f"{line} out")


def test_a_map_wider_than_its_data_is_queried(dimloss, frame):
    frame.assign(east=frame["width"], north=frame["mass"]).to_csv("full.csv", index=False)
    assert "it has 6 columns, and the data only 4" in str(dimloss.json("score data.csv full.csv")["maps"][0]["notes"])


def test_a_study_leads_with_the_mean_ranks_unless_it_is_the_papers(dimloss, frame):
    frame[5:].to_csv("other.csv", index=False)
    printed = dimloss("compare data.csv other.csv --methods pca,lle")
    assert printed.startswith("Mean ranks over 2 data sets")
    assert "Guarded ranking" in printed
    assert dimloss("compare data.csv other.csv --methods pca,lle --paper").startswith("The procedure of Gracia")


def test_rows_are_joined_by_id_and_a_mismatch_is_an_error(dimloss):
    dimloss("embed data.csv -m pca -o map.csv")
    dimloss("embed data.csv -m pca -o map.npy")
    table = pd.read_csv("map.csv", dtype=str)
    table[::-1].to_csv("reversed.csv", index=False)
    maps = dimloss.json("score data.csv map.csv map.npy reversed.csv")["maps"]
    assert maps[0]["scores"] == maps[1]["scores"] == maps[2]["scores"]
    assert len(maps[0]["curves"]["r_nx"]["value"]) == 38
    table.replace("s7", "t7").to_csv("wrong.csv", index=False)
    assert 'lacks these ids of the data: "s7"' in dimloss.error("score data.csv wrong.csv")
    assert dimloss.json("score data.csv wrong.csv --by-order")["maps"][0]["scores"] == maps[0]["scores"]
    np.save("short.npy", np.load("map.npy")[1:])
    assert "it has 39 rows, and the data has 40" in dimloss.error("score data.csv short.npy")


def test_an_index_that_pandas_wrote_never_pairs_the_wrong_rows(dimloss, frame, numbers):
    def kept(line):
        return dimloss.json(f"score {line}")["maps"][0]["scores"]["q_nx"]["value"]

    shuffled = pd.DataFrame(numbers).sample(frac=1, random_state=0)
    shuffled.to_csv("shuffled.csv")
    shuffled.reset_index(drop=True).to_csv("fresh.csv")
    shuffled.sort_index().to_csv("sorted.csv")
    assert "--by-order" in dimloss.error("score shuffled.csv fresh.csv")
    assert kept("shuffled.csv fresh.csv --by-order") == kept("shuffled.csv sorted.csv --by-id") == 1
    shuffled.set_axis(shuffled.index.astype(float)).rename_axis("id")[::-1].to_csv("floats.csv")
    pd.DataFrame(numbers).to_csv("headerless.csv", header=False)
    assert kept("shuffled.csv floats.csv") == kept("data.csv headerless.csv") == 1
    frame.to_csv("indexed.csv")
    frame[::-1].reset_index(drop=True).to_csv("named.csv")
    assert kept("indexed.csv named.csv") == 1


def test_rows_dropped_from_the_data_are_dropped_from_the_map(dimloss, frame, numbers):
    frame.loc[3, "mass"] = np.nan
    frame.to_csv("holed.csv", index=False)
    np.save("map.npy", numbers)
    for name in ["map.npy", "data.csv"]:
        assert dimloss.json(f"score holed.csv {name} --missing drop-rows")["maps"][0]["scores"]["q_nx"]["value"] == 1


def test_pointwise_names_the_false_and_missing_neighbours(dimloss):
    Path("line.csv").write_text("id,x\na,0\nb,1\nc,3\nd,7\n")
    Path("map.csv").write_text("id,dim1,cluster\na,0,1\nb,2,1\nc,3,2\nd,7,2\n")
    dimloss("score line.csv map.csv -k 1 --measures q_nx,spearman_rho --pointwise rows.csv")
    assert Path("rows.csv").read_text().splitlines() == [
        "map,id,q_nx,false_neighbors,missing_neighbors",
        "map,a,1.0,,",
        "map,b,0.0,c,a",
        "map,c,1.0,,",
        "map,d,1.0,,",
    ]


def test_cosine_on_both_sides_ignores_the_rows_lengths(dimloss, numbers):
    np.save("map.npy", numbers * np.arange(1, 41)[:, None])
    found = dimloss.json("score data.csv map.npy --metric cosine --map-metric cosine")
    assert found["maps"][0]["scores"]["q_nx"] == {"value": 1, "quality": 1}
    assert found["chance"]["q_nx"] == 7 / 39


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("compare data.csv --methods isomp", 2, 'did you mean "isomap"'),
        ("compare data.csv --measures trustworthyness", 2, 'did you mean "trustworthiness"'),
        ("compare data.csv --by raw_stress", 2, "--by needs a measure with a quality"),
        ("compare data.csv --max-loss 10", 2, "from 0 to 1"),
        ("compare data.csv --dims 5..2", 2, "2,3,5..10"),
        ("compare data.csv -k 40", 1, "k must be from 1 to 39"),
        ("compare absent.csv", 1, "absent.csv"),
        ("embed data.csv -m isomap:neighbors=3", 2, 'did you mean "n_neighbors"'),
        ("embed data.csv -m isomap:n_neighbors=0", 2, "a whole number from 1"),
        ("embed data.csv -m pca --json", 2, "--json needs -o"),
        ("embed data.csv -m pca -o data.csv", 1, "would be overwritten"),
        ("embed data.csv -m pca --metric manhattan", 1, "needs coordinates"),
    ],
)
def test_mistakes_get_their_status_and_a_way_out(dimloss, line, status, words):
    assert words in dimloss.error(line, status)


@pytest.mark.parametrize("registry", ["methods", "measures"])
def test_the_reference_pages_are_current(dimloss, registry):
    page = (dimloss.root / "docs" / f"{registry}-reference.md").read_text(encoding="utf-8")
    assert page == dimloss(f"list {registry} --markdown")
    assert all(f"\n## {entry['id']}\n" in page for entry in dimloss.json(f"list {registry}")[registry])


def test_every_command_has_an_example_and_completes(dimloss):
    script = dimloss("completions bash")
    for command in ["compare", "score", "embed", "transform", "refine", "tune", "inspect", "list", "report"]:
        assert f"Example: dimloss {command} " in dimloss(f"{command} --help")
        assert f"dimloss,{command})" in script


@pytest.mark.parametrize("registry", ["methods", "measures"])
def test_every_source_is_among_the_references(dimloss, registry):
    page = (dimloss.root / "docs" / "references.md").read_text(encoding="utf-8")
    sources = {source for entry in dimloss.json(f"list {registry}")[registry] for source in entry["source"].split("; ")}
    assert [source for source in sources if source.removeprefix("dimloss, after ") not in page] == []
