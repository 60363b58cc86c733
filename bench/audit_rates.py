"""Prints the audit's error rates as Markdown, for docs/audit.md. Maps are kept in bench/work/audit."""

import argparse
import csv
import itertools
import json
import subprocess
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import audit_shapes as shapes
import numpy as np
from harness import BINARY, WORK, Array

FOLDER = WORK / "audit"
KINDS = ["false_gap", "hidden_gap", "touching", "too_few_rows", "size", "distance", "outlier"]
# No threshold was chosen on these sizes or seeds.
SIZES = [500, 700, 1500, 2500]
SEEDS = range(200, 204)


@dataclass
class Case:
    shape: str
    seed: int
    x: Array
    truth: shapes.Groups

    @property
    def groups(self) -> int:
        return len(set(self.truth))

    @property
    def family(self) -> str:
        return "continuous" if self.groups == 1 else "separated"


@dataclass
class Battery:
    binary: Path
    continuous: dict[str, shapes.Continuous]
    separated: dict[str, shapes.Separated]

    def cases(self, sizes: list[int], seeds: range) -> Iterator[Case]:
        for shape in self.continuous | self.separated:
            for n, seed in ((n, seed) for n in sizes for seed in seeds):
                rng = np.random.default_rng([seed, n, zlib.crc32(shape.encode())])
                if shape in self.continuous:
                    yield Case(shape, seed, self.continuous[shape](rng, n), np.zeros(n, dtype=np.int64))
                else:
                    yield Case(shape, seed, *self.separated[shape](rng, n))

    def dimloss(self, *args: object) -> str:
        command = [str(self.binary), *map(str, args), "--quiet", "--threads", "1"]
        return subprocess.run(command, cwd=FOLDER, capture_output=True, text=True, check=True).stdout

    def audit(self, x: Array, maps: dict[str, Array], *options: str) -> list[dict[str, Any]]:
        """Each map's audit, with each row's island under `of`."""
        for name, values in {"data": x, **maps}.items():
            np.save(FOLDER / f"{name}.npy", values)
        files = [f"{name}.npy" for name in maps]
        printed = self.dimloss(
            "audit", "data.npy", *files, "--measures", "q_nx", "--pointwise", "rows.csv", "--json", *options
        )
        with (FOLDER / "rows.csv").open() as rows:
            islands = np.array([int(row["island"]) for row in csv.DictReader(rows)]).reshape(len(maps), -1)
        return [found | {"of": of} for found, of in zip(json.loads(printed)["maps"], islands, strict=True)]

    def map(self, case: Case, method: str) -> Array:
        path = FOLDER / f"{case.shape}-{len(case.x)}-{case.seed}-{method}.npy"
        if path.exists():
            return np.asarray(np.load(path))
        if method in PEERS:
            np.save(path, PEERS[method](case.x, case.seed))
        else:
            np.save(FOLDER / "data.npy", case.x)
            self.dimloss("embed", "data.npy", "-m", OURS[method], "--seed", case.seed, "-o", path)
        return np.asarray(np.load(path))


def scikit_learn_tsne(x: Array, seed: int) -> Array:
    from sklearn.manifold import TSNE

    return np.asarray(TSNE(random_state=seed).fit_transform(x), dtype=float)


def umap_learn(x: Array, seed: int) -> Array:
    from umap import UMAP

    return np.asarray(UMAP(random_state=seed, n_jobs=1).fit_transform(x), dtype=float)


OURS = {"tsne-5": "tsne:perplexity=5", "tsne-30": "tsne", "umap-5": "umap:n_neighbors=5", "umap-15": "umap"}
PEERS: dict[str, Callable[[Array, int], Array]] = {"scikit-learn": scikit_learn_tsne, "umap-learn": umap_learn}


def table(corner: str, outcomes: dict[tuple[str, str], list[bool]]) -> None:
    """Prints how many of each cell's outcomes are true."""
    rows, columns = (list(dict.fromkeys(key[at] for key in outcomes)) for at in (0, 1))
    print(f"\n| {corner} | " + " | ".join(columns) + " |\n" + "| --- " * (len(columns) + 1) + "|")
    for row in rows:
        cells = [outcomes.get((row, column), []) for column in columns]
        print(f"| {row} | " + " | ".join(f"{sum(cell)} of {len(cell)}" for cell in cells) + " |", flush=True)


def principal(x: Array, dims: int) -> Array:
    centred = x - x.mean(0)
    return np.asarray(centred @ np.linalg.svd(centred, full_matrices=False)[2][:dims].T)


def groups(battery: Battery) -> None:
    """Groups are found from the data alone, so any map will do."""
    by_shape, by_family = defaultdict(list), defaultdict(list)
    for case in battery.cases(SIZES, SEEDS):
        (found,) = battery.audit(case.x, {"map": principal(case.x, 2)})
        is_right = found["groups"] == case.groups
        by_shape[case.shape, f"{len(case.x):,} rows"].append(is_right)
        by_family[case.family, "right number of groups"].append(is_right)
        by_family[case.family, "too many"].append(found["groups"] > case.groups)
        by_family[case.family, "said to touch"].append(bool(about(found, "touching")))
    table("right number of groups", by_shape)
    table("shapes", by_family)


def limits(battery: Battery) -> None:
    """Five Gaussian groups in 30 columns, as they come closer and have fewer rows."""
    right, warned = defaultdict(list), defaultdict(list)
    for apart, n, seed in itertools.product([4, 5, 6, 9], [120, 250, *SIZES[::2]], SEEDS):
        x, _ = shapes.blobs(np.random.default_rng([seed, n]), n, apart)
        (found,) = battery.audit(x, {"map": principal(x, 2)})
        right[f"{apart} deviations apart", f"{n:,} rows"].append(found["groups"] == 5)
        warned[f"{apart} deviations apart", f"{n:,} rows"].append(bool(about(found, "touching")))
    table("counted as five", right)
    table("said to touch", warned)


def metrics(battery: Battery) -> None:
    right = defaultdict(list)
    for case in battery.cases(SIZES[1:2], SEEDS[:2]):
        distances = np.array([np.abs(case.x - row).sum(1) for row in case.x])
        for metric, x in {"manhattan": case.x, "precomputed": distances}.items():
            (found,) = battery.audit(x, {"map": principal(case.x, 2)}, "--metric", metric)
            right[case.family, metric].append(found["groups"] == case.groups)
    table("right number of groups", right)


def cut(y: Array, island: Any, seed: int) -> tuple[Array, Any]:
    """Moves one side of a straight line through the `island` clear of the map. Also gives the rows that moved."""
    angle = np.random.default_rng(seed).uniform(0, shapes.TURN)
    way = np.array([np.cos(angle), np.sin(angle)])
    moved = island & (y @ way > np.median(y[island] @ way))
    return y + 1.2 * np.ptp(y @ way) * np.outer(moved, way), moved


def about(found: dict[str, Any], kind: str) -> list[list[int]]:
    return [finding.get("islands", []) for finding in found["findings"] if finding["kind"] == kind]


def sentences(battery: Battery) -> None:
    """Whether what is said of real maps agrees with the true groups, and whether a cut made by hand is found."""
    outcomes = defaultdict(list)
    for at, case in enumerate(battery.cases(SIZES[1:2], SEEDS[:1])):
        maps = {method: battery.map(case, method) for method in OURS | PEERS}
        whole = battery.audit(case.x, maps)
        cuts = {found["name"]: cut(maps[found["name"]], found["of"] == 1, at) for found in whole}
        torn = battery.audit(case.x, {name: y for name, (y, _) in cuts.items()})
        for found, after in zip(whole, torn, strict=True):
            name = found["name"]
            true_group = {island["id"]: mode(case.truth[found["of"] == island["id"]]) for island in found["islands"]}
            if case.groups == 1 and len(found["islands"]) > 1:
                outcomes["islands of one shape: a `false_gap` is told", name].append(bool(about(found, "false_gap")))
                outcomes["... and some are said to touch", name].append(bool(about(found, "touching")))
            wrong = any(len({true_group[island] for island in ids}) > 1 for ids in about(found, "false_gap"))
            if case.groups > 1:
                outcomes["a `false_gap` joins two true groups", name].append(wrong)
            moved = cuts[name][1]
            halves = {mode(after["of"][rows]) for rows in (moved, (found["of"] == 1) & ~moved)}
            if np.mean(case.truth[found["of"] == 1] == true_group[1]) > 0.9:
                is_found = len(halves) == 2 and any(halves <= set(ids) for ids in about(after, "false_gap"))
                outcomes["a cut through the largest island is found", name].append(is_found)
    table("maps", outcomes)


def mode(values: Any) -> int:
    return int(Counter(values.tolist()).most_common(1)[0][0])


def faithful(battery: Battery) -> None:
    """Findings on maps that are the data itself, flattened to two or three dimensions and turned."""
    fired = defaultdict(list)
    for case in battery.cases(SIZES[:3], SEEDS[:1]):
        for dims in (2, 3):
            x = principal(case.x, dims)
            turn = np.linalg.qr(np.random.default_rng(case.seed).normal(size=(x.shape[1],) * 2))[0]
            (found,) = battery.audit(x, {"map": 3 * x @ turn})
            for kind in KINDS:
                fired[f"{dims} dimensions", f"`{kind}`"].append(bool(about(found, kind)))
            fired[f"{dims} dimensions", "dubious rows"].append(found["dubious"] > 0)
    table("faithful maps with a finding", fired)


def main() -> None:
    parts = {part.__name__: part for part in (groups, limits, metrics, sentences, faithful)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--development", action="store_true", help="use the shapes that the thresholds were chosen on")
    parser.add_argument("--binary", type=Path, default=BINARY)
    args = parser.parse_args()
    FOLDER.mkdir(parents=True, exist_ok=True)
    if args.development:
        battery = Battery(args.binary.resolve(), shapes.DEVELOPMENT_CONTINUOUS, shapes.DEVELOPMENT_SEPARATED)
    else:
        battery = Battery(args.binary.resolve(), shapes.UNSEEN_CONTINUOUS, shapes.UNSEEN_SEPARATED)
    for name in args.parts:
        parts[name](battery)


if __name__ == "__main__":
    main()
