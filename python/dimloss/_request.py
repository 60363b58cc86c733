"""Gathers a call's tables and keywords, from which the core builds a typed request."""

import json
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from types import FrameType
from typing import Any, TypeVar

import numpy as np

from ._anndata import is_anndata, representation, require_anndata, stored_map
from ._cluster import Dispatcher, Executor, dispatcher_for
from ._custom import Custom
from ._measure import CustomMeasures
from ._progress import Progress
from ._tables import Frame, Table, column_name, frame_of, is_path

Output = TypeVar("Output")


class DimlossWarning(UserWarning):
    """A note on how data was read or on an approximation that was made. `quiet=True` silences these."""


def warn(note: str) -> None:
    """Warns from the user's own line, however deep in this package or in scikit-learn the note arose."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in ("dimloss", "sklearn"):
        frame, level = frame.f_back, level + 1
    warnings.warn(note, DimlossWarning, stacklevel=level)


def literal(value: object) -> str:
    """The code for a value, with a string in double quotes as the core writes them."""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)


@dataclass
class Source:
    expression: str
    """How a printed call names the table, such as `data["iris"]`."""
    name: str | None
    """The table's name in results; by default its file's name, or else `expression`."""
    table: str | Frame


class Request:
    """`Call` in `src/call.rs` reads the attributes. `known` is the `TypedDict` of the options that are allowed."""

    def __init__(self, options: Mapping[str, Any], known: Any, color: str | Iterable[str] = ()) -> None:
        for option in options.keys() - known.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {option!r}")
        self.keywords = dict(options)
        self._color = color.split(",") if isinstance(color, str) else [str(name) for name in color]
        if self._color:
            self.keywords["color"] = self._color
        self.quiet = bool(self.keywords.pop("quiet", False))
        self.use_rep: str | None = self.keywords.pop("use_rep", None)
        self._anndata: Any = None
        self.has_label_array = np.ndim(self.keywords.get("label", "")) > 0
        self._labels = self.keywords.pop("label") if self.has_label_array else None
        self.data: list[Source] = []
        self.maps: list[Source] = []
        self.customs: dict[str, Custom] = {}
        self.measures: CustomMeasures | None = None
        self.dispatcher: Dispatcher | None = None
        self.progress: Callable[[str, int, int, str], None] | None = None
        self.notes: list[str] = []

    def _source(
        self,
        table: Table,
        expression: str,
        name: str | None,
        use_rep: str | None = None,
        with_annotations: bool = False,
    ) -> Source:
        if is_path(table):
            return Source(expression if name else literal(os.fspath(table)), name, os.fspath(table))
        wanted = None if with_annotations else [str(self.keywords.get(role)) for role in ("label", "id")] + self._color
        frame = frame_of(table, wanted) if use_rep is None else representation(table, use_rep, wanted)
        return Source(expression, name or None, frame)

    def add_data(
        self, table: Table, expression: str = "data", name: str | None = None, with_annotations: bool = False
    ) -> None:
        require_anndata(table, "use_rep", self.use_rep)
        self._anndata = table if is_anndata(table) else None
        self.data.append(self._source(table, expression, name, self.use_rep, with_annotations))
        if self.has_label_array:
            if self.keywords.get("label_file"):
                raise ValueError("with label_file=, label= names a column of that file; give the labels or the file")
            frame = self.data[0].table
            if isinstance(frame, str) or len(self.data) > 1:
                raise ValueError("an array of labels goes with one table in memory; name a column, or use label_file")
            own = column_name(table, self._labels)
            self.keywords["label"] = frame.add_labels(self._labels) if own is None else own

    def add_map(self, table: Table, name: str | None = None) -> None:
        """With an AnnData as the data, a string may be a key of its `obsm`."""
        if self._anndata is not None and isinstance(table, str) and (frame := stored_map(self._anndata, table)):
            table, name = frame, name or table
            self.keywords.setdefault("by_order", True)
        self.maps.append(self._source(table, "map", name))

    def measure_specs(self, measures: Any, by: Any = None) -> tuple[list[str] | None, Any]:
        """The specs of `measures` and of `by`, of which any may be the user's own."""
        own = CustomMeasures()
        specs = own.specs(measures, by, self.notes)
        self.measures = own or None
        return specs

    def run(self, job: Callable[["Request"], Output], executor: Executor | None = None, **keywords: Any) -> Output:
        """`job` is one of the core's functions. Its notes become warnings once it has succeeded."""
        self.keywords |= keywords
        if executor is not None:
            self.dispatcher = dispatcher_for(executor, self.customs, self.measures, self.keywords.get("threads") or 1)
        progress = Progress()
        self.progress = None if self.quiet else progress.show
        try:
            output = job(self)
        finally:
            progress.clear()
            if self.dispatcher:
                self.dispatcher.close()
        self.tell(self.notes)
        return output

    def tell(self, notes: Iterable[str]) -> None:
        for note in [] if self.quiet else notes:
            warn(note)
