import multiprocessing
import os
import signal
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import dimloss
import numpy as np
import pytest
from distributed import Client, LocalCluster
from scipy.spatial.distance import cdist
from sklearn.random_projection import GaussianRandomProjection

pytestmark = pytest.mark.filterwarnings("ignore::dimloss.DimlossWarning")
METHODS = ["pca", "lda", "isomap", "sammon", "tsne", GaussianRandomProjection()]


@pytest.fixture(scope="module")
def client():
    settings = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster, Client(cluster) as client:
        yield client


class Counting(ThreadPoolExecutor):
    """Counts the tasks that it is given, and breaks down after `limit` of them."""

    def __init__(self, limit=None):
        super().__init__(1)
        self.tasks, self.limit = 0, limit

    def submit(self, *task):
        if self.tasks == self.limit:
            raise ConnectionError("the cluster is gone")
        self.tasks += 1
        return super().submit(*task)


@pytest.mark.parametrize(
    "options",
    [
        {"repeats": 2, "seed": 3, "scale": "standard"},
        {"holdout": 0.3, "metric": "cosine", "dims": [2, 3], "k": 4},
        {"metric": "manhattan", "dims": 2, "sample": 40, "tune": 3, "paper": True},
    ],
)
def test_a_study_on_dask_equals_the_local_one(client, frame, findings, options):
    data = {"a": frame, "b": frame.iloc[10:, 2:]}
    local = dimloss.compare(data, methods=METHODS, **options)
    remote = dimloss.compare(data, methods=METHODS, executor=client, **options)
    assert findings(remote) == findings(local)
    assert np.array_equal(remote.map("tsne", dataset="b"), local.map("tsne", dataset="b"))


@pytest.mark.parametrize("options", [{"exact": True}, {"sample": 35}, {"metric": "precomputed"}])
@pytest.mark.parametrize("measures", ["all", ["trustworthiness", "sammon_stress"]])
def test_a_score_split_by_rows_equals_the_local_one(client, X, y, measures, options):
    data = cdist(X, X) if "metric" in options else X
    local = dimloss.score(data, X[:, :2], measures=measures, label=y, pointwise="local.csv", **options)
    for executor in (client.get_executor(), counting := Counting()):
        split = dimloss.score(
            data, X[:, :2], measures=measures, label=y, pointwise="split.csv", executor=executor, **options
        )
        assert vars(split) == vars(local)
        assert Path("split.csv").read_bytes() == Path("local.csv").read_bytes()
    assert counting.tasks > 4


def test_a_large_table_is_split_with_the_same_result():
    # Past the size at which every rank of the data is kept.
    data = np.random.default_rng(0).normal(size=(1500, 4))
    options = {"measures": ["continuity", "sammon_stress"], "memory": "20MB"}
    assert dimloss.score(data, data[:, :2], executor=Counting(), **options) == dimloss.score(
        data, data[:, :2], **options
    )


def test_a_killed_worker_changes_nothing(client, X, findings, tmp_path):
    def fatal(X, dims, own=os.getpid(), mark=tmp_path / "killed"):  # noqa: B008
        if os.getpid() != own and dims == 3 and not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return X[:, :dims]

    options = {"methods": ["pca", fatal, "sammon", "cca"], "dims": [2, 3, 4], "repeats": 3}
    assert findings(dimloss.compare(X, executor=client, **options)) == findings(dimloss.compare(X, **options))
    assert (tmp_path / "killed").exists()


def test_a_process_gets_the_data_once(X, findings):
    class Pool(ProcessPoolExecutor):
        def submit(self, *task):
            parcels.append(task[-1])
            return super().submit(*task)

    parcels, options = [], {"methods": ["pca", "sammon", "cca"], "repeats": 2}
    with Pool(1, multiprocessing.get_context("spawn")) as pool:
        assert findings(dimloss.compare(X, executor=pool, **options)) == findings(dimloss.compare(X, **options))
    assert len(parcels) > 10
    assert sum(parcel is not None for parcel in parcels) == 1


def test_a_study_resumes_from_the_cells_that_arrived(X, findings):
    options = {"methods": ["pca", "sammon", "cca"], "dims": [2, 3, 4]}
    # One task for the nested method, three for each of the others, and one that asks for the data.
    whole = Counting()
    expected = findings(dimloss.compare(X, executor=whole, **options))
    assert whole.tasks == 8
    with pytest.raises(ConnectionError):
        dimloss.compare(X, executor=Counting(limit=5), output="out", **options)
    for tasks in (1 + 3, 0):
        rest = Counting()
        assert findings(dimloss.compare(X, executor=rest, output="out", **options)) == expected
        assert rest.tasks == tasks
