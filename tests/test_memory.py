"""The command's peak resident memory stays within --memory, or its refusal names a budget that then works."""

import re
import subprocess
import sys

import numpy as np
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="peak memory is read as Linux reports it")

UNITS = {"kB": 1e3, "MB": 1e6, "GB": 1e9}
# A child's peak starts at that of the process which forked it, so a small process does the forking.
MEASURE = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(status, 1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def within(dimloss, line, budget):
    """Runs a command line, checks its peak, and returns its exit status and its messages."""
    number, unit = budget.split()
    words = [sys.executable, "-S", "-c", MEASURE, dimloss.binary, *line.split(), "--memory", budget]
    done = subprocess.run(words, capture_output=True, encoding="utf-8", check=True)
    status, peak = map(int, done.stdout.split())
    assert peak <= float(number) * UNITS[unit], done.stderr
    return status, done.stderr


def save_table(rows, columns):
    values = np.random.default_rng(0).normal(size=(rows, columns)) / np.arange(1, columns + 1)
    np.save("data.npy", values)
    np.save("map.npy", values[:, :2])


@pytest.mark.parametrize("threads", [1, 16])
def test_a_comparison_keeps_to_a_small_budget(dimloss, threads):
    save_table(2200, 20)
    status, messages = within(dimloss, f"compare data.npy --methods pca,isomap --dims 2,3 --threads {threads}", "70 MB")
    assert status == 0, messages
    assert "--memory" not in messages.replace("would not fit --memory", "")


@pytest.mark.parametrize(
    ("shape", "line"),
    [
        ((40, 50_000), "inspect data.npy"),
        ((40, 50_000), "embed data.npy -m lle -o out.csv --save out.model"),
        ((40, 50_000), "score data.npy map.npy --measures all"),
        ((40, 50_000), "compare data.npy --methods pca --dims 2"),
        ((100_000, 20), "embed data.npy -m pca -o out.csv"),
        ((100_000, 20), "score data.npy map.npy --sample 50"),
        ((100_000, 20), "audit data.npy map.npy --sample 300 --measures q_nx --pointwise rows.csv"),
        ((8000, 10), "embed data.npy -m isomap -o out.csv"),
        ((1500, 10), "tune data.npy -m isomap --trials 2"),
        ((1500, 10), "compare data.npy --methods isomap --dims 2"),
    ],
)
def test_a_refusal_names_a_budget_that_works(dimloss, shape, line):
    save_table(*shape)
    status, messages = within(dimloss, f"{line} --threads 16", "28 MB")
    assert status == 1
    budget = re.findall(r"(?:needs about|at least) ([\d.]+ [kMG]B)", messages)[-1]
    status, messages = within(dimloss, f"{line} --threads 16", budget)
    assert status == 0, messages
    # A cell's refusal names a budget for that cell. The audit that follows may need more, and then says how much.
    assert "more than the budget" not in re.sub("there is no audit of the best map: .*", "", messages)
