import subprocess
import sys
from pathlib import Path

import dimloss
import nbformat
from nbclient import NotebookClient

ROOT = Path(__file__).parents[2]
WITH_NUMPY_ALONE = """
import importlib.util, pickle, dimloss
assert not any(importlib.util.find_spec(name) for name in ["sklearn", "pandas", "scipy", "distributed"])
result = dimloss.compare("example:wdbc", scale="standard", methods=["pca", dimloss.Isomap(n_neighbors=9)], dims=2)
isomap = dimloss.Isomap(scale="standard").set_params(n_neighbors=9).fit("example:wdbc")
assert (pickle.loads(pickle.dumps(isomap)).transform("example:wdbc") == result.map("isomap:n_neighbors=9")).all()
assert dimloss.PCA(1).fit_transform([[0, 0], [3, 4], [15, 20]]).round(9).tolist() == [[-10], [-5], [15]]
print(isomap, result)
"""


def output(*words):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def test_the_wheel_works_in_a_fresh_environment(target):
    (wheel,) = (target / "wheels").glob(f"dimloss-{dimloss.__version__}-*-abi3-*.whl")
    output(sys.executable, "-m", "venv", "--without-pip", "fresh")
    output(sys.executable, "-m", "pip", "--python", "fresh/bin/python", "install", "--no-compile", wheel)
    printed = output("fresh/bin/python", "-c", WITH_NUMPY_ALONE)
    assert printed.startswith("Isomap(scale='standard', n_neighbors=9) wdbc: 569 rows x 30 features")
    assert "wdbc: 569 rows" in output("fresh/bin/dimloss", "compare", "example:wdbc", "--methods=pca", "--dims=2")
    assert subprocess.run(["fresh/bin/dimloss", "compare"], capture_output=True).returncode == 2
    assert list(Path("fresh").glob("lib/*/site-packages/dimloss/py.typed"))


def test_the_example_notebook_runs_and_shows_the_report():
    notebook = nbformat.read(ROOT / "docs" / "example.ipynb", as_version=4)
    NotebookClient(notebook, timeout=600).execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    (report,) = [data for data in shown if "<iframe" in data.get("text/html", "")]
    assert "The verdict" in report["text/html"]
    assert "To look at:" in report["text/plain"]
