"""The fewest bytes a row that keep the results of a search."""

import runpy
import tempfile
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._notebook import framed
from ._options import FilePath, ReadingOptions
from ._request import Request
from ._tables import Table, is_path

if TYPE_CHECKING:
    import pandas

_NUMBERS_AT_ONCE = 1 << 20
# With none but these, the columns of an array are taken as they are.
_RUN_OPTIONS = {"seed", "threads", "memory", "quiet"}


class Blocks:
    """An array that the core reads some rows at a time."""

    def __init__(self, name: str, array: NDArray[Any]) -> None:
        self.name, self.shape, self._array = name, array.shape, array

    def read(self, first: int) -> NDArray[np.float32]:
        with np.errstate(over="ignore"):
            block = self._array[first : first + 1 + _NUMBERS_AT_ONCE // self.shape[1]]
            return np.require(block, np.float32, ["C", "A", "E"])


class Shrunk:
    """What `shrink` found. It prints the frontier, and shows its report in a notebook.

    Attributes
    ----------
    smallest
        The `codec` and the `bytes` of the smallest codec within the loss, or None if only the whole vectors are.
    codecs
        For each codec that was tried, its `bytes`, `recall` and `rescored`, and its `faiss` string or `sql`.
    notes
        How the vectors were read, and what changes how to read the results.
    """

    def __init__(self, found: dict[str, Any], text: str, page: str, files: tuple[bytes, bytes] | None) -> None:
        self._found, self._text, self._page, self._files = found, text, page, files
        self.smallest: dict[str, Any] | None = found["smallest"]
        self.codecs: list[dict[str, Any]] = found["codecs"]
        self.notes: list[str] = found["notes"]

    def __reduce__(self) -> tuple[Any, ...]:
        return Shrunk, (self._found, self._text, self._page, self._files)

    @cached_property
    def _codec(self) -> dict[str, Any]:
        if self._files is None:
            raise ValueError("no codec that is smaller than float32 is within the loss; raise max_loss=")
        with tempfile.TemporaryDirectory() as folder:
            for name, content in zip(("codec.py", "codec.npz"), self._files, strict=True):
                Path(folder, name).write_bytes(content)
            return runpy.run_path(str(Path(folder, "codec.py")))

    def encode(self, vectors: ArrayLike) -> NDArray[np.uint8]:
        """The smallest codec's row of bytes for each vector."""
        return np.asarray(self._codec["encode"](vectors))

    def similarity(self, queries: ArrayLike, codes: NDArray[np.uint8]) -> NDArray[np.float32]:
        """For each query, a number for each code, which is higher for a nearer one."""
        return np.asarray(self._codec["similarity"](queries, codes))

    def project(self, vectors: ArrayLike) -> NDArray[np.float32]:
        """The numbers that the smallest codec quantises, which the SQL for pgvector may ask for."""
        return np.asarray(self._codec["project"](vectors))

    def to_dict(self) -> dict[str, Any]:
        """What `dimloss shrink --json` prints."""
        return dict(self._found)

    def to_pandas(self) -> "pandas.DataFrame":
        """One row for each codec. `low` and `high` are the ends of the 95% interval of its recall."""
        import pandas

        def flat(codec: dict[str, Any]) -> dict[str, Any]:
            low, high = codec["recall"]["interval"]
            return codec | {name: codec[name]["value"] for name in ("recall", "rescored")} | {"low": low, "high": high}

        return pandas.DataFrame(map(flat, self.codecs)).set_index("codec")

    def __str__(self) -> str:
        return self._text.rstrip()

    def __repr__(self) -> str:
        found = (
            "{codec}, {bytes} bytes a row".format(**self.smallest) if self.smallest else "no codec is within the loss"
        )
        return f"<dimloss.Shrunk: {found}>"

    def _repr_html_(self) -> str:
        return framed(self._page)


def shrink(
    data: Table,
    queries: Table | None = None,
    *,
    k: int = 10,
    max_loss: float = 0.1,
    metric: Literal["cosine", "dot", "euclidean"] = "cosine",
    for_: Literal["faiss", "pgvector"] | None = None,
    output: FilePath | None = None,
    figures: str | Iterable[str] = (),
    **options: Unpack[ReadingOptions],
) -> Shrunk:
    """Find the fewest bytes a row that keep the results of a nearest-neighbour search.

    Parameters
    ----------
    data
        One embedding in each row. An array, a `numpy.memmap` or the path of an .npy or .npz is never copied whole.
    queries
        Real queries from the same model. Without them, held-out rows serve.
    k, max_loss
        The smallest codec may miss the share `max_loss` of a query's `k` nearest.
    metric
        What the search ranks by. "dot" is the inner product.
    for_
        Try only what this store has. The result then prints what to paste into it.
    output
        A folder for `codec.py`, `codec.npz` and the report.
    figures
        "png" or "pdf", to add to the SVG file that goes with the report.
    **options
        The command's other options, such as `vectors` for a column of a table, `seed`, `memory` and `quiet`.
    """
    request = Request(options, ReadingOptions)
    arrays: list[Blocks | None] = []
    for name, table in [("vectors", data)] + ([] if queries is None else [("queries", queries)]):
        is_plain = type(table) in (np.ndarray, np.memmap) and table.ndim == 2 and table.dtype.kind in "iuf"
        arrays.append(Blocks(name, table) if is_plain and options.keys() <= _RUN_OPTIONS else None)
        if arrays[-1] is None:
            request.add_data(table, name, None if is_path(table) else name)
    settings = {"k": k, "max_loss": max_loss, "metric": metric, "for_": for_, "output": output, "figures": figures}
    return Shrunk(*request.run(lambda call: _core.shrink(call, arrays), None, **settings))
