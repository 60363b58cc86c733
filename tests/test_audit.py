"""The audit's batteries, and what the command prints and writes. bench/audit_rates.py has the full rates."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "bench"))

import audit_shapes as shapes  # noqa: E402
from audit_rates import cut  # noqa: E402

STORED = np.load(ROOT / "tests" / "fixtures" / "audit.npz")
QUICK = "--measures q_nx --threads 1"


def of_kind(audit, kind):
    return [finding for finding in audit["findings"] if finding["kind"] == kind]


def audited(dimloss, x, options=""):
    np.save("data.npy", x)
    np.save("map.npy", x[:, [0, -1]])
    return dimloss.json(f"audit data.npy map.npy {QUICK} {options}")["maps"][0]


def count_groups(dimloss, x, options=""):
    return audited(dimloss, x, options)["groups"]


def test_continuous_shapes_are_one_group(dimloss):
    every = shapes.DEVELOPMENT_CONTINUOUS | shapes.UNSEEN_CONTINUOUS
    found = {name: count_groups(dimloss, make(np.random.default_rng(60), 450)) for name, make in every.items()}
    assert found["helix"] == 1
    assert np.mean([groups == 1 for groups in found.values()]) >= 0.95, found


def test_separated_groups_are_counted(dimloss):
    every = shapes.DEVELOPMENT_SEPARATED | shapes.UNSEEN_SEPARATED
    tables = {name: make(np.random.default_rng(60), 650) for name, make in every.items()}
    errors = {name: count_groups(dimloss, x) - len(set(truth)) for name, (x, truth) in tables.items()}
    assert np.mean([error == 0 for error in errors.values()]) >= 0.9, errors


@pytest.mark.parametrize("metric", ["euclidean", "braycurtis", "jaccard", "gower"])
def test_a_gradient_of_species_is_one_group_under_every_metric(dimloss, metric):
    for seed in range(3):
        counts = shapes.species(np.random.default_rng(seed), 600, niche=0.08, abundance=20)
        assert count_groups(dimloss, counts, f"--metric {metric}") == 1, seed


def test_a_curve_is_one_group_under_distances_that_are_not_euclidean(dimloss):
    x = shapes.spring(np.random.default_rng(60), 700)
    assert count_groups(dimloss, np.abs(x[:, None] - x).sum(2), "--metric precomputed") == 1


def test_several_groups_four_deviations_apart_are_said_to_touch(dimloss):
    for seed in range(60, 63):
        audit = audited(dimloss, shapes.blobs(np.random.default_rng(seed), 1000, apart=4)[0])
        assert (audit["groups"], len(of_kind(audit, "touching"))) == (1, 1), seed


@pytest.mark.parametrize("shape", ["helix", "square", "rings", "blobs"])
def test_real_maps_are_judged_by_the_true_groups_and_a_cut_is_found(dimloss, shape):
    np.save("data.npy", STORED[f"{shape}/data"])
    truth, names = STORED[f"{shape}/groups"], ["scikit-learn", "umap-learn", "ours"]
    for peer in names[:2]:
        np.save(f"{peer}.npy", STORED[f"{shape}/{peer}"])
    dimloss("embed data.npy -m umap:n_neighbors=5:n_epochs=100 -o ours.npy --threads 1")

    def audits():
        files = " ".join(f"{name}.npy" for name in names)
        found = dimloss.json(f"audit data.npy {files} --pointwise rows.csv {QUICK}")["maps"]
        return zip(found, pd.read_csv("rows.csv")["island"].to_numpy().reshape(len(names), -1), strict=True)

    halves = []
    for audit, islands in audits():
        assert audit["groups"] == len(set(truth))
        for gap in of_kind(audit, "false_gap"):
            # A finding may be about a part of an island.
            assert set.intersection(*(set(truth[islands == island]) for island in gap["islands"])), gap
        torn, moved = cut(np.load(f"{audit['name']}.npy").astype(float), islands == 1, seed=0)
        np.save(f"{audit['name']}.npy", torn)
        # The island may hold a second group, which the cut rightly parts from the first.
        main = (islands == 1) & (truth == np.median(truth[islands == 1]))
        halves.append([main & moved, main & ~moved])
    for (audit, islands), sides in zip(audits(), halves, strict=True):
        parted = {np.bincount(islands[side]).argmax() for side in sides}
        assert len(parted) == 2
        assert any(parted <= set(gap["islands"]) for gap in of_kind(audit, "false_gap")), audit


@pytest.fixture
def torn(dimloss):
    """Two labelled blobs in a plane: their faithful map, and one with the larger cut in two and a row thrown out."""
    x = np.random.default_rng(0).normal(size=(320, 2)) + np.outer(np.arange(320) >= 220, [12, 0])
    table = pd.DataFrame(x, columns=["a", "b"], index=pd.Index([f"s{row}" for row in range(320)], name="id"))
    table.assign(island=["Dream"] * 220 + ["Biscoe"] * 100).to_csv("data.csv")
    np.save("whole.npy", x)
    y = x + np.outer((np.arange(320) < 220) & (x[:, 1] > 0), [0, 8])
    y[np.argmin(np.linalg.norm(x - [12, 0], axis=1))] = [30, 0]
    np.save("torn.npy", y)
    return int(np.argmax(y[:, 0]))


def test_the_text_the_json_and_the_rows_agree(dimloss, torn):
    line = "audit data.csv whole.npy torn.npy --label island"
    result = dimloss.json(f"{line} --pointwise rows.csv")
    whole, cut_up = result["maps"]
    assert (result["k"], whole["name"], whole["groups"], whole["findings"]) == (7, "whole", 2, [])
    assert whole["scores"]["trustworthiness"]["value"] == 1
    assert [(island["id"], island["rows"], island["group"]) for island in whole["islands"]] == [
        (1, 220, 1),
        (2, 100, 2),
    ]
    [gap], [stray] = of_kind(cut_up, "false_gap"), of_kind(cut_up, "outlier")
    assert gap["text"].count("(Dream)") == 2
    assert (stray["rows"], stray["text"].split()[1]) == ([torn], f"s{torn}")

    printed = dimloss(line)
    assert all(sentence in printed for sentence in [cut_up["summary"], gap["text"], *whole["confirmed"]])
    rows = pd.read_csv("rows.csv").query("map == 'torn'")
    assert list(rows.columns[:6]) == ["map", "id", "data_island", "island", "group", "dubious"]
    assert rows["island"].value_counts().to_dict() == {island["id"]: island["rows"] for island in cut_up["islands"]}
    assert rows["group"].tolist() == [1] * 220 + [2] * 100
    assert rows["dubious"].sum() == cut_up["dubious"]


def test_a_sample_still_lists_every_row(dimloss, torn):
    done = dimloss.run("audit data.csv whole.npy --label island --sample 200 --pointwise rows.csv")
    assert "a sample of 200 of the 320 rows" in done.stderr
    rows = pd.read_csv("rows.csv")
    assert (rows["island"].count(), rows["dubious"].count(), rows["q_nx"].count()) == (320, 200, 200)


def test_scores_that_rank_a_torn_map_say_that_it_is_torn(dimloss, torn):
    line = f"score data.csv whole.npy torn.npy --label island {QUICK}"
    [caution] = dimloss.json(line)["cautions"]
    assert caution.startswith("The map torn has a false gap")
    assert caution in dimloss(f"{line} --report page.html")
    assert "The map torn has a false gap" in Path("page.html").read_text(encoding="utf-8")
    assert "cautions" not in dimloss.json(f"score data.csv whole.npy whole.npy --label island {QUICK}")


def test_an_audit_writes_the_report(dimloss, torn):
    assert "Report: page.html" in dimloss(f"audit data.csv torn.npy --label island --report page.html {QUICK}")
    assert "are one group in the data" in Path("page.html").read_text(encoding="utf-8")
