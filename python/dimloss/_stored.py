"""What can be saved and loaded: the results of a comparison, and a fitted model."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from . import _core
from ._notebook import framed
from ._options import FilePath, Options
from ._request import Request, warn
from ._tables import Array, Table, floats

if TYPE_CHECKING:
    import pandas


class Choice(TypedDict):
    method: str
    dims: int
    quality: float


class Verdict(TypedDict):
    by: str
    max_loss: float
    dims: int
    best: str | None
    tied: list[str]
    smallest: Choice | None
    closest: Choice | None
    smallest_parametric: Choice | None
    noise: dict[str, Any] | None
    for_clusters: dict[str, Any] | None
    for_labels: dict[str, Any] | None
    label_test: dict[str, Any] | None
    audit: dict[str, Any] | None
    methods: list[dict[str, Any]]
    findings: list[dict[str, Any]]


class Comparison:
    """What `compare` found. It prints its verdict, and shows its report in a notebook."""

    def __init__(self, core: _core.Comparison) -> None:
        self._core = core

    def __reduce__(self) -> tuple[Any, ...]:
        return Comparison, (self._core,)

    def to_dict(self) -> dict[str, Any]:
        """Everything, as in `results.json`."""
        return self._core.results()

    @property
    def verdicts(self) -> dict[str, Verdict]:
        """Each data set's verdict, by its name."""
        return {dataset["name"]: dataset["verdict"] for dataset in self.to_dict()["datasets"]}

    @property
    def verdict(self) -> Verdict:
        """The `best` method, those `tied` with it, and the `smallest` map within the loss or else the `closest`."""
        first, *others = self.verdicts.values()
        if others:
            raise ValueError("each data set of a study has a verdict of its own; see .verdicts")
        return first

    def to_pandas(self) -> "pandas.DataFrame":
        """One row for each score, and one with no measure for each skipped cell, as in `scores.csv`."""
        import pandas

        columns = ["dataset", "method", "dims", "repeat", "measure", "value", "quality", "note"]
        return pandas.DataFrame(self._core.scores(), columns=columns).astype({"value": float, "quality": float})

    @property
    def ranks(self) -> dict[str, Any] | None:
        """A study's `mean_ranks` by the deciding measure, with `friedman_p`, `critical_difference` and `focus`."""
        ranks: dict[str, Any] | None = self.to_dict()["analysis"]["ranks"]
        return ranks

    def to_latex(self) -> str:
        """The scores in the lowest dimension as a table for booktabs: by data set for a study, else by measure."""
        return self._core.tables()[0]

    def to_markdown(self) -> str:
        """The table of `to_latex`, in Markdown."""
        return self._core.tables()[1]

    def map(self, method: str, dims: int = 2, dataset: str | None = None) -> Array:
        """A map that was scored. Those of up to three dimensions are kept, and the recommended ones."""
        kept = self._core.kept()
        if dataset is None and len(names := list(self.verdicts)) > 1:
            raise ValueError(f"name the data set: one of {names}")
        for place, own in enumerate(kept):
            if own[1:] == (method, dims) and dataset in (None, own[0]):
                return self._core.map(place)
        others = ", ".join(f"{own[1]} in {own[2]}-D" for own in kept if dataset in (None, own[0]))
        raise ValueError(f"no {dims}-D map by {method} was kept. There are: {others or 'none'}")

    def save(self, folder: FilePath, *, figures: str | Iterable[str] = ()) -> None:
        """Write the folder that `dimloss compare` writes. `figures` adds "png" or "pdf" to the SVG files."""
        if note := self._core.save(folder, {"figures": figures}):
            warn(note)

    def __repr__(self) -> str:
        return self._core.summary().rstrip()

    def _repr_html_(self) -> str:
        return framed(self._core.html())


class Model:
    """A method fitted to a table, with the preparation that the table had."""

    def __init__(self, core: _core.Model) -> None:
        self._core = core

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self._core,)

    @property
    def method(self) -> str:
        """The spec of the model's method."""
        return self._core.method

    @property
    def dims(self) -> int:
        """The number of columns of the model's maps."""
        return self._core.dims

    @property
    def columns(self) -> list[str]:
        """The columns of numbers that the model was fitted on: their names, or their positions from 1."""
        return self._core.columns

    @property
    def categories(self) -> list[str]:
        """The columns of categories that the model needs too."""
        return self._core.categories

    @property
    def preparation(self) -> list[str]:
        """The specs of the steps with which the model prepares rows."""
        return self._core.preparation

    def transform(self, data: Table, **options: Unpack[Options]) -> Array:
        """Place new rows, which are raw. Columns are matched by name if both sides have names."""
        request = Request(options, Options)
        request.add_data(data)
        return request.run(lambda request: _core.transform(request, self._core))

    def inverse_transform(self, map: Table) -> Array:
        """The rows that places on the map stand for, in the raw table's units. Only some methods have an inverse."""
        return self._core.inverse_transform(floats(map))

    def save(self, path: FilePath) -> None:
        """Write the file that `load` and `dimloss transform` read."""
        self._core.save(path)

    def __repr__(self) -> str:
        return f"<dimloss.Model: {self.method}, from {len(self.columns)} columns to {self.dims}>"


def load(path: FilePath) -> Comparison | Model:
    """Read the folder of a comparison, or the file of a model. Neither can run code."""
    if os.path.basename(path) == "results.json":
        path = os.path.dirname(path) or "."
    if not os.path.isdir(path):
        return Model(_core.Model.load(path))
    core, warning = _core.Comparison.load(path)
    if warning:
        warn(warning)
    return Comparison(core)
