"""No output destroys or exposes a file, whatever it is called and however the run ends."""

import contextlib
import os
import pty
import re
import resource
import shlex
import signal
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

EMBED = "embed d.csv -m pca"
COMPARE = "compare d.csv --methods pca --dims 2"


@pytest.fixture(autouse=True)
def _data(dimloss, frame):
    frame.to_csv("d.csv", index=False)


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    """Makes an environment in which the system misbehaves as `faulty_system.c` describes."""
    if sys.platform != "linux":
        pytest.skip("it needs LD_PRELOAD")
    library = tmp_path_factory.mktemp("faulty") / "faulty.so"
    source = Path(__file__).with_name("faulty_system.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)
    return lambda **faults: os.environ | {"LD_PRELOAD": str(library)} | {key: str(how) for key, how in faults.items()}


def files(folder="."):
    return {str(path): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def shell(dimloss, script):
    environment = os.environ | {"PATH": f"{dimloss.binary.parent}:{os.environ['PATH']}"}
    return subprocess.run(["sh", "-c", script], capture_output=True, encoding="utf-8", env=environment)


@pytest.mark.parametrize(
    "script",
    [
        "dimloss embed - -m pca -o d.csv < d.csv",
        "dimloss embed /dev/stdin -m pca -o d.csv < d.csv",
        f"dimloss {EMBED} -o ./d.csv",
        f"dimloss {EMBED} -o here/d.csv",
        f"dimloss {EMBED} -o symbolic.csv",
        "dimloss embed symbolic.csv -m pca -o d.csv",
        f"dimloss {EMBED} -o hard.csv",
        f"dimloss {EMBED} --save hard.csv",
        f"dimloss {EMBED} >> d.csv",
        f"dimloss {EMBED} -o /dev/stdout >> d.csv",
        f"dimloss {EMBED} -o /dev/fd/3 3>> d.csv",
        "dimloss inspect d.csv >> d.csv",
        "dimloss embed parts.npz:X -m pca -o parts.npz",
        "dimloss embed d.csv -m pca --label-file labels.csv -o ./labels.csv",
        "dimloss embed d.csv -m pca --label-file parts.npz:y -o parts.npz",
        "dimloss embed tenx -m pca -o tenx/barcodes.tsv",
        "dimloss embed tenx/matrix.mtx -m pca -o barcodes.csv",
        "dimloss transform model d.csv -o here/model",
        "dimloss refine d.csv map.csv -o map.csv",
        "dimloss score d.csv - --pointwise map.csv < map.csv",
    ],
)
def test_an_input_is_never_an_output(dimloss, frame, numbers, script):
    dimloss(f"{EMBED} -o map.csv --save model")
    np.savez("parts.npz", X=numbers, y=np.arange(40) % 3)
    frame[["kind"]].to_csv("labels.csv", index=False)
    Path("tenx").mkdir()
    for name in ["matrix.mtx", "barcodes.tsv"]:
        Path("tenx", name).write_text("never read")
    for link, target in {"symbolic.csv": "d.csv", "here": ".", "barcodes.csv": "tenx/barcodes.tsv"}.items():
        os.symlink(target, link)
    os.link("d.csv", "hard.csv")
    before = files()
    done = shell(dimloss, script)
    assert (done.returncode, "an input" in done.stderr) == (1, True), done.stderr
    assert files() == before


@pytest.mark.parametrize(
    "line",
    [
        "score absent.csv absent.csv --pointwise y.html --report y.html",
        "score absent.csv absent.csv --pointwise y-figures --report y.html",
        "embed absent.csv -m pca -o y --save here/y",
        "embed absent.csv -m pca -o y --save dangling",
        "embed absent.csv -m pca -o /dev/stdout --save /dev/fd/1",
    ],
)
def test_two_outputs_are_never_one_file(dimloss, line):
    os.symlink(".", "here")
    os.symlink("y", "dangling")
    assert "name the same file" in dimloss.error(line, status=2)


@pytest.mark.parametrize("name", ["x.mtx", "x.MTX", "x.h5", "x.csv.gz", "x.feather", "x.tsv", "x.rds", "x.html"])
def test_a_name_that_promises_another_format_is_refused_before_reading(dimloss, name):
    for line in ["embed absent -m pca", "refine absent absent", "transform absent absent"]:
        assert "end the name in .csv or .npy" in dimloss.error(f"{line} -o {name}", status=2)
    assert "end the name in .csv" in dimloss.error(f"score absent absent --pointwise {name}", status=2)


@pytest.mark.parametrize("name", ["x.txt", "x", "x.v2"])
def test_a_name_that_promises_nothing_gets_csv(dimloss, name):
    dimloss(f"{EMBED} -o {name}")
    assert Path(name).read_text(encoding="utf-8") == dimloss(EMBED)


@pytest.mark.parametrize("name", ["new/", "absent/x.csv", "x" * 300, "loop"])
def test_an_impossible_output_is_refused_before_reading(dimloss, name):
    os.symlink("loop", "loop")
    assert f"error: {name} " in dimloss.error(f"embed nothing.csv -m pca -o {name}")


@pytest.mark.parametrize("output", ["/dev/stdout >> log", "/dev/stderr 2>> log", "/dev/fd/3 3>> log", "log >> log"])
def test_a_file_that_the_shell_has_opened_is_added_to(dimloss, output):
    Path("log").write_text("earlier\n")
    assert shell(dimloss, f"dimloss {EMBED} --quiet -o {output}").returncode == 0
    assert Path("log").read_text(encoding="utf-8") == "earlier\n" + dimloss(EMBED)


def test_standard_output_keeps_its_position(dimloss):
    dimloss(f"{EMBED} -o map.csv")
    dimloss("score d.csv map.csv --pointwise rows.csv")
    shell(dimloss, "{ echo before; dimloss score d.csv map.csv --pointwise /dev/stdout; echo after; } > log")
    expected = ["before\n", Path("rows.csv").read_text(encoding="utf-8"), dimloss("score d.csv map.csv"), "after\n"]
    assert Path("log").read_text(encoding="utf-8") == "".join(expected)


def test_a_pipe_or_a_device_is_written_to(dimloss):
    os.mkfifo("pipe")
    assert shell(dimloss, f"dimloss {EMBED} -o pipe & cat pipe").stdout == dimloss(EMBED)
    assert Path("pipe").is_fifo()
    assert dimloss(f"{EMBED} -o /dev/null --save /dev/null") == ""


def test_a_link_is_written_through(dimloss):
    os.symlink("real.csv", "link.csv")
    for dims in (2, 3):
        dimloss(f"{EMBED} -d {dims} -o link.csv")
        assert Path("real.csv").read_text(encoding="utf-8") == dimloss(f"{EMBED} -d {dims}")


def test_a_map_of_an_earlier_comparison_stays_if_it_is_an_input(dimloss):
    dimloss(f"{COMPARE} -o out")
    old = Path("out/maps/d-pca-2d.csv").read_bytes()
    dimloss(f"{COMPARE} -o out --scale standard --map old=out/maps/d-pca-2d.csv")
    assert Path("out/maps/d-pca-2d.csv").read_bytes() == old
    assert Path("out/maps/d-pca-2d-2.csv").read_text(encoding="utf-8") == dimloss(f"{EMBED} --scale standard")


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666])
def test_a_replaced_file_keeps_its_mode_and_is_private_until_then(dimloss, faulty, mode):
    dimloss(f"{EMBED} --save model", umask=0o022)
    assert Path("model").stat().st_mode & 0o777 == 0o644
    os.chmod("model", mode)
    done = dimloss.run(f"{EMBED} -d 3 --save model --quiet", env=faulty(SHOW_MODES=1), umask=0o022)
    assert done.stderr == "mode before: 600\n"
    assert Path("model").stat().st_mode & 0o777 == mode


def test_a_replaced_file_keeps_its_access_control_list(dimloss):
    # The owner and user 12345 may read, and the group may not, though the mode reads 640.
    entries = [(0x01, 6, -1), (0x02, 4, 12345), (0x04, 0, -1), (0x10, 4, -1), (0x20, 0, -1)]
    rights = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    dimloss(f"{EMBED} --save model")
    try:
        os.setxattr("model", "system.posix_acl_access", rights)
    except (AttributeError, OSError):
        pytest.skip("the file system has no access control lists")
    dimloss(f"{EMBED} -d 3 --save model")
    assert os.getxattr("model", "system.posix_acl_access") == rights


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupt_waits_for_the_files_that_are_being_written(dimloss, faulty, ending):
    line = f"{EMBED} -o map.csv --save model"
    dimloss(f"{line} -d 3")
    expected = files()
    dimloss(f"{line} -d 2")
    done = dimloss.run(f"{line} -d 3", env=faulty(SIGNAL=ending.value))
    # Once the files are in place, the run may reach its end before the signal acts.
    assert done.returncode in (-ending, 0)
    assert files() == expected


def test_an_interrupt_leaves_a_whole_results_folder(dimloss, faulty):
    dimloss(f"{COMPARE} -o out")
    dimloss.run(f"{COMPARE} -o out --scale standard", env=faulty(SIGNAL=signal.SIGTERM.value))
    left = files("out")
    assert left["out/maps/d-pca-2d.csv"].decode() == dimloss(f"{EMBED} --scale standard")
    dimloss("report out")
    assert files("out") == left
    assert not list(Path().rglob(".dimloss-*"))


@pytest.mark.parametrize(("action", "status"), [(signal.SIG_DFL, -signal.SIGHUP), (signal.SIG_IGN, 0)])
def test_a_signal_ends_other_work_at_once_unless_it_is_ignored(dimloss, action, status):
    os.mkfifo("pipe")
    line = [dimloss.binary, "inspect", "pipe"]
    with (
        subprocess.Popen(line, preexec_fn=lambda: signal.signal(signal.SIGHUP, action)) as run,
        open("pipe", "wb") as pipe,
    ):
        run.send_signal(signal.SIGHUP)
        if action == signal.SIG_IGN:
            pipe.write(Path("d.csv").read_bytes())
            pipe.close()
        assert run.wait() == status


def test_a_killed_run_replaces_nothing_and_is_tidied_later(dimloss, faulty):
    line = f"{EMBED} -o map.csv --save model"
    dimloss(line)
    Path(".dimloss-backup").write_text("mine")
    before = files()
    dimloss.run(f"{line} -d 3", env=faulty(SIGNAL=signal.SIGKILL.value))
    (staged,) = files().keys() - before.keys()
    assert before.items() < files().items()
    dimloss(line)
    assert Path(staged).exists(), "it might have been another run's"
    for name in [staged, ".dimloss-backup"]:
        os.utime(name, (0, 0))
    dimloss(line)
    assert files() == before


def test_no_file_is_replaced_unless_all_can_be(dimloss):
    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    line = "score d.csv map.csv --pointwise rows.csv --report page.html"
    dimloss(f"{EMBED} -o map.csv")
    dimloss(line)
    before = files()
    assert len(before["rows.csv"]) < 8_000 < 10_000 < len(before["page.html"])
    assert "page.html could not be written" in dimloss.error(f"{line} -k 3", preexec_fn=small_disk)
    assert [files()[name] for name in ["rows.csv", "page.html"]] == [before["rows.csv"], before["page.html"]]
    assert files().keys() == before.keys()


def test_a_file_system_without_locks_is_used_with_a_note(dimloss, faulty):
    dimloss(f"{EMBED} -o map.csv")
    for line in [f"{COMPARE} -o out", "report out", "score d.csv map.csv --report page.html"]:
        done = dimloss.run(line, env=faulty(NO_FLOCK=1))
        assert (done.returncode, "cannot lock" in done.stderr) == (0, True), done.stderr


@pytest.mark.parametrize(
    "line",
    [EMBED, f"{EMBED} -o /dev/stdout", "transform model d.csv", "score d.csv map.csv --pointwise /dev/stdout"],
)
def test_only_a_terminal_is_spared_the_escape_sequences_of_an_id(dimloss, frame, line):
    name = "\x1b]0;title\x07\x9b2J"
    frame.head(12).replace({"s0": name}).to_csv("d.csv", index=False)
    dimloss(f"{EMBED} -o map.csv --save model")
    assert name in Path("map.csv").read_text(encoding="utf-8")
    assert name in dimloss(line)
    screen, terminal = pty.openpty()
    with subprocess.Popen([dimloss.binary, *line.split()], stdout=terminal):
        os.close(terminal)
        shown = b""
        with open(screen, "rb", buffering=0) as reader, contextlib.suppress(OSError):
            while part := reader.read(4096):
                shown += part
    assert "\ufffd]0;title\ufffd\ufffd2J" in shown.decode()
    assert b"\x1b" not in shown


@pytest.mark.parametrize("name", ["-d.csv", "map.csv", "-a $b.csv"])
def test_a_printed_command_works_for_any_name(dimloss, frame, name):
    frame.rename(columns={"mass": "-mass"}).to_csv(name, index=False)
    for words in [["compare", "--methods=pca", "--dims=2"], ["tune", "-m", "isomap", "--trials=2"]]:
        printed = dimloss([*words, "--drop=-mass", "--", name])
        command = next(line for line in printed.splitlines() if "dimloss embed" in line)
        assert shell(dimloss, command).returncode == 0, command
        assert "dim2" in Path(shlex.split(command)[-1]).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["-n", "$n", "row number"])
def test_an_advised_option_works_for_any_name(dimloss, frame, name):
    frame.assign(**{name: range(40)}).to_csv("d.csv", index=False)
    advice = re.search(r"--drop[ =].*", dimloss("inspect d.csv"))[0]
    assert "40 rows x 4 features" in shell(dimloss, f"dimloss inspect d.csv {advice}").stdout
