"""The results folder survives whatever ends a run."""

import fcntl
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

STUDY = "compare example:wdbc --methods pca,sammon,tsne --dims 2..9 --threads 1"


def outcome(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).glob("**/*.csv")}


def saved_cells(folder):
    journal = Path(folder, ".dimloss", "cells")
    return journal.read_bytes().splitlines()[1:] if journal.exists() else []


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_killed_run_goes_on_to_the_same_results(dimloss, ending):
    with subprocess.Popen([dimloss.binary, *STUDY.split(), "-o", "out", "--quiet"]) as run:
        while len(saved_cells("out")) < 3 and run.poll() is None:
            time.sleep(0.002)
        run.send_signal(ending)
    before = saved_cells("out")
    dimloss(f"{STUDY} -o out")
    dimloss(f"{STUDY} -o whole")
    assert outcome("out") == outcome("whole")
    assert saved_cells("out")[:2] == before[:2]
    # Only a line that the signal cut short is made twice.
    assert len(saved_cells("out")) <= len(saved_cells("whole")) + 1


def test_a_full_disk_is_reported_and_loses_nothing(dimloss):
    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    assert "could not be saved" in dimloss.error(f"{STUDY} -o out", preexec_fn=small_disk)
    assert not Path("out/results.json").exists()
    dimloss(f"{STUDY} -o out")
    dimloss(f"{STUDY} -o whole")
    assert outcome("out") == outcome("whole")
    assert len(saved_cells("out")) == len(saved_cells("whole")) + 1


def test_a_damaged_cell_is_made_again(dimloss):
    line = "compare example:wdbc --methods pca --dims 2,3"
    first = dimloss.json(line)
    assert dimloss.json(line) == first
    journal = Path("dimloss-out/.dimloss/cells")
    journal.write_bytes(journal.read_bytes().replace(b'"value":0.', b'"value":1.'))
    assert [cell["scores"] for cell in dimloss.json(line)["cells"]] == [cell["scores"] for cell in first["cells"]]


def test_a_second_run_into_the_folder_is_turned_away(dimloss):
    line = "compare example:wdbc --methods pca --dims 2 -o out"
    dimloss(line)
    with open("out/.dimloss/lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another run is using out" in dimloss.error(line)
    dimloss(line)


@pytest.mark.parametrize("name", ["results.json", "scores.csv", "maps/wdbc-pca-2d.csv"])
def test_a_file_that_dimloss_did_not_write_is_never_replaced(dimloss, name):
    Path("out/maps").mkdir(parents=True)
    Path("out", name).write_text("mine")
    assert "was not written by dimloss" in dimloss.error("compare example:wdbc --methods pca --dims 2 -o out")
    assert Path("out", name).read_text() == "mine"


def test_only_its_own_outdated_maps_are_removed(dimloss):
    dimloss("compare example:wdbc --methods pca --dims 2,3 -o out")
    Path("out/maps/wdbc-pca-3d.csv").write_text("edited")
    dimloss("compare example:wdbc --methods isomap --dims 2 -o out")
    assert sorted(path.name for path in Path("out/maps").iterdir()) == ["wdbc-isomap-2d.csv", "wdbc-pca-3d.csv"]
