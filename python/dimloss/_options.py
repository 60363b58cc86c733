"""The options that functions share. Each is named as the command's, with `_` for `-`; `src/keywords.rs` checks them."""

import os
from collections.abc import Iterable
from typing import Literal, TypeAlias, TypedDict

from numpy.typing import ArrayLike

FilePath: TypeAlias = str | os.PathLike[str]
Scale: TypeAlias = Literal["none", "standard", "minmax", "robust"]
Metric: TypeAlias = Literal[
    "euclidean", "cosine", "correlation", "manhattan", "braycurtis", "jaccard", "gower", "precomputed"
]


class ReadingOptions(TypedDict, total=False):
    """How data is read, and how work is run."""

    label: str | int | ArrayLike | None
    id: str | int | None
    drop: str | Iterable[str | int]
    vectors: str | int
    booleans: Literal["numbers", "text"]
    transpose: bool
    missing: Literal["error", "drop-rows", "drop-columns", "mean", "median"]
    missing_code: str | float | Iterable[str | float]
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


class Options(ReadingOptions, total=False):
    """How data is read and prepared, and how work is run."""

    use_rep: str | None
    label_file: FilePath
    prepare: str | Iterable[str] | None
    scale: Scale
    metric: Metric


class ScoringOptions(Options, total=False):
    """How data is read, how work is run, and how a map is scored."""

    map_metric: Literal["euclidean", "cosine"]
    sample: int | None
    exact: bool


class MapReadingOptions(Options, total=False):
    """How data and a given map are read, and how work is run."""

    map_columns: str | Iterable[str | int]
    by_order: bool
    by_id: bool
    shared_rows: bool
    map_format: str
    map_separator: str
    map_decimal: Literal["point", "comma"]
    map_encoding: str
    map_skip: int
    map_header_rows: int


class MapOptions(ScoringOptions, MapReadingOptions, total=False):
    """The options of scoring, and how a given map is read."""


class StudyOptions(MapOptions, total=False):
    """The options of scoring given maps, and how a study is analysed and drawn."""

    threshold: Literal["median", "none"] | float
    clusters: int
    trend: tuple[int, int]
    figures: str | Iterable[str]
