"""Tied distances and unlabelled rows, as the command tells of them."""

import base64
import gzip
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd


def test_a_rotation_of_bits_loses_nothing_and_the_verdict_tells_of_the_ties(dimloss):
    np.save("bits.npy", np.random.default_rng(0).integers(2, size=(300, 12)).astype(float))
    printed = dimloss("compare bits.npy --methods pca -o out")
    verdict = json.loads(Path("out/results.json").read_text())["datasets"][0]["verdict"]
    assert verdict["smallest"] == {"method": "pca", "dims": 12, "quality": 1}
    [finding] = [finding for finding in verdict["findings"] if finding["kind"] == "ties"]
    assert "--by knn_recall" in finding["text"]
    assert finding["text"] in printed
    assert finding["text"] in Path("out/report.html").read_text(encoding="utf-8")
    advised = dimloss.json("compare bits.npy --methods pca --by knn_recall -o advised")
    assert "ties" not in [finding["kind"] for finding in advised["datasets"][0]["verdict"]["findings"]]


def test_unlabelled_rows_are_no_class(dimloss):
    classes = np.arange(90) % 3
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 4)) + 20 * np.eye(4)[classes])
    table = table.add_prefix("f").assign(label=[f"k{c}" if row % 2 else "" for row, c in enumerate(classes)])
    table.to_csv("partial.csv", index=False)
    assert dimloss.json("inspect partial.csv")["classes"] == 3
    dimloss("embed partial.csv -m pca -o map.csv")
    scores = dimloss.json("score partial.csv map.csv --report page.html")
    assert scores["maps"][0]["scores"]["knn_accuracy"]["value"] == 1
    assert scores["chance"]["knn_accuracy"] == 1 / 3
    # The page's data is gzipped, which in Base64 starts with H4sI.
    packed = re.search(r"H4sI[\w+/=]+", Path("page.html").read_text(encoding="utf-8"))[0]
    viewer = json.loads(gzip.decompress(base64.b64decode(packed)).split(b"\n")[0])["viewer"]
    assert sorted(viewer["colourings"][0]["names"]) == ["k0", "k1", "k2", "no label"]
