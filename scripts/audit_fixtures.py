"""Writes tests/fixtures/audit.npz: small tables of known groups, with their maps by scikit-learn and umap-learn.

Run it with the packages of bench/requirements.txt.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "bench"))

import audit_shapes as shapes  # noqa: E402
from audit_rates import PEERS  # noqa: E402

ROWS, SEED = 500, 50


def main() -> None:
    rng = np.random.default_rng(SEED)
    one_group = np.zeros(ROWS, dtype=np.int64)
    tables = {name: (shapes.DEVELOPMENT_CONTINUOUS[name](rng, ROWS), one_group) for name in ("helix", "square")}
    tables |= {"rings": shapes.rings(rng, ROWS), "blobs": shapes.blobs(rng, ROWS, 7, count=4, width=10)}
    arrays: dict[str, NDArray[Any]] = {}
    for name, (x, truth) in tables.items():
        arrays |= {f"{name}/data": x, f"{name}/groups": truth}
        arrays |= {f"{name}/{peer}": fit(x, SEED) for peer, fit in PEERS.items()}
    single = {name: values.astype(np.float32) for name, values in arrays.items()}
    np.savez_compressed(ROOT / "tests" / "fixtures" / "audit.npz", allow_pickle=False, **single)


if __name__ == "__main__":
    main()
