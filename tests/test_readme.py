"""The README's commands run, and print what it shows."""

import re
import shlex
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from embeddings import embeddings

README = (Path(__file__).resolve().parent.parent / "README.md").read_text(encoding="utf-8")
NUMBER = re.compile(r"\d+(?:\.\d+)?%?")


def test_the_first_command_prints_the_verdict_that_is_shown(dimloss):
    [command] = re.findall(r"^    cargo run --release -- (.*)", README, re.MULTILINE)
    shown = re.search(r"```text\n(.*?)```", README, re.DOTALL)[1]
    printed = dimloss(shlex.split(command, comments=True))
    solvers = {method["id"]: method["solver"] for method in dimloss.json("list methods")["methods"]}

    def parts(output):
        """Each method's row of the table, and the other lines."""
        lines = output.splitlines()
        rows = {line.split("  ")[0]: line for line in lines if line.split(" ")[0] in solvers}
        return rows, [line for line in lines if line not in rows.values()]

    (shown_rows, shown_lines), (rows, lines) = parts(shown), parts(printed)
    assert lines == shown_lines
    assert rows.keys() == shown_rows.keys()
    for method, row in rows.items():
        assert NUMBER.sub("#", row).split() == NUMBER.sub("#", shown_rows[method]).split()
        # A descent in single precision ends a little apart on another kind of processor, which can also
        # reorder the rows. Nothing else moves by as much as a printed digit.
        slack = 0.03 if solvers[method.split()[0]] == "descent" else 0
        for found, expected in zip(NUMBER.findall(row), NUMBER.findall(shown_rows[method]), strict=True):
            # A whole number is a count of dimensions.
            unit = 100 if found.endswith("%") else 1 if "." in found else 50
            assert float(found.rstrip("%")) == pytest.approx(float(expected.rstrip("%")), abs=unit * slack), row
    for table in (rows, shown_rows):
        kept = [float(NUMBER.search(row)[0].rstrip("%")) for name, row in table.items() if "noise" not in name]
        assert kept == sorted(kept, reverse=True)
    for name in ["results.json", "scores.csv", "maps", "figures", "report.html"]:
        assert Path("dimloss-out", name).exists()


def test_every_command_runs_in_order_and_writes_what_it_names(dimloss, frame, numbers):
    frame[:30].to_csv("data.csv", index=False)
    frame[30:].to_csv("new.csv", index=False)
    genes = pd.DataFrame(numbers.T, index=pd.Index(list("ABCD"), name="gene"), columns=frame["sample"])
    genes.to_csv("expression.tsv", sep="\t")
    frame[["sample", "kind"]].to_csv("samples.csv", index=False)
    cells = pd.DataFrame({"cell_type": pd.Categorical(frame["kind"])}, index=frame["sample"].to_numpy())
    counts = np.random.default_rng(0).poisson(2, size=(40, 120)).astype(float)
    maps = {"X_pca": np.array(numbers), "X_umap": np.array(numbers[:, :2])}
    anndata.AnnData(counts, obs=cells, obsm=maps).write_h5ad("cells.h5ad")
    frame.assign(answer=["yes", "no"] * 20).to_csv("survey.csv", index=False)
    pd.DataFrame(counts[:, :12]).add_prefix("species_").to_csv("sites.csv", index=False)
    np.save("vectors.npy", embeddings(600))
    pd.DataFrame(numbers[:30, :2], columns=["x", "y"]).to_csv("map.csv", index=False)

    commands = re.findall(r"^    dimloss (.*)", README, re.MULTILINE)
    assert len(commands) > 10
    for words in (shlex.split(command, comments=True) for command in commands):
        written = [Path(words[at + 1]) for at, word in enumerate(words) if word in ("-o", "--save", "--report")]
        for path in written:
            path.unlink(missing_ok=True)
        printed = dimloss(words)
        assert all(path.stat().st_size > 0 for path in written) if written else printed, words


def test_the_methods_and_measures_are_counted_rightly(dimloss):
    assert f"It has {len(dimloss.json('list methods')['methods'])} methods and over fifty measures" in README
    assert len(dimloss.json("list measures")["measures"]) > 50
