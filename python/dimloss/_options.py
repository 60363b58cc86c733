"""The options that functions share. Each is the command's, with `_` for `-`, and is checked by it."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike

FilePath: TypeAlias = str | os.PathLike[str]
Scale: TypeAlias = Literal["none", "standard", "minmax"]
Metric: TypeAlias = Literal["euclidean", "cosine", "correlation", "manhattan", "precomputed"]

_MAY_BE_EMPTY = {"drop", "map_columns", "figures"}


class Options(TypedDict, total=False):
    """How data is read, and how work is run."""

    label: str | int | ArrayLike | None
    id: str | int | None
    drop: str | Iterable[str | int]
    label_file: FilePath
    transpose: bool
    missing: Literal["error", "drop-rows", "drop-columns", "mean"]
    scale: Scale
    metric: Metric
    format: str
    separator: str
    decimal: Literal["point", "comma"]
    encoding: str
    skip: int
    header_rows: int

    seed: int
    threads: int | None
    memory: int | str
    quiet: bool


class ScoringOptions(Options, total=False):
    """Also, how a map is judged."""

    map_metric: Literal["euclidean", "cosine"]
    sample: int | None
    exact: bool


class MapOptions(ScoringOptions, total=False):
    """Also, how a given map is read."""

    map_columns: str | Iterable[str | int]
    by_order: bool
    by_id: bool


class StudyOptions(MapOptions, total=False):
    """Also, how a study is analysed and drawn."""

    threshold: Literal["median", "none"] | float
    clusters: int
    trend: tuple[int, int]
    figures: str | Iterable[str]


def flags(options: Mapping[str, Any]) -> Iterator[str]:
    """The options as they would be typed."""
    for name, value in options.items():
        flag = "-k" if name == "k" else "--" + name.replace("_", "-")
        if isinstance(value, bool | np.bool_):
            yield from [flag] if value else []
        elif isinstance(value, str | os.PathLike):
            yield f"{flag}={os.fspath(value)}"
        elif isinstance(value, Iterable):
            listed = ",".join(map(str, value))
            yield from [f"{flag}={listed}"] if listed or name not in _MAY_BE_EMPTY else []
        elif value is not None:
            yield f"{flag}={value}"
