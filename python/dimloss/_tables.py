"""Arrays, data frames, sparse matrices and AnnData, in the one form that the core reads.

Reading imports no library but NumPy: whoever has such an object has imported its library already.
"""

import os
import sys
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Table: TypeAlias = Any
"""An array, a data frame, a SciPy sparse matrix, an AnnData or a path."""


class Entries:
    """The stored cells of a SciPy matrix. The core asks for a chunk at a time, so they are never copied whole."""

    CHUNK = 1 << 18

    def __init__(self, matrix: Any) -> None:
        if matrix.dtype.kind not in "biuf":
            raise ValueError(f"the array's type is {matrix.dtype}, and real numbers are needed")
        self.matrix = matrix if matrix.format in ("csr", "csc", "coo") else matrix.tocsr()

    def chunk(self, index: int) -> tuple[NDArray[np.uint32], NDArray[np.uint32], Array] | None:
        """The rows, the columns and the values of one chunk, or None after the last."""
        matrix = self.matrix
        start, end = index * self.CHUNK, min((index + 1) * self.CHUNK, matrix.nnz)
        if start >= end:
            return None
        if matrix.format == "coo":
            rows, columns = matrix.row[start:end], matrix.col[start:end]
        else:
            first, last = np.searchsorted(matrix.indptr, [start, end - 1], side="right") - 1
            lengths = np.diff(np.clip(matrix.indptr[first : last + 2], start, end))
            lines, places = np.repeat(np.arange(first, last + 1), lengths), matrix.indices[start:end]
            rows, columns = (lines, places) if matrix.format == "csr" else (places, lines)
        return rows.astype(np.uint32), columns.astype(np.uint32), matrix.data[start:end].astype(np.float64)


@dataclass
class Frame:
    shape: tuple[int, int]
    values: Array
    entries: Entries | None = None
    """The numbers in the place of `values`, if the table is sparse."""
    names: list[str] | None = None
    texts: list[tuple[int, list[str], bool]] = field(default_factory=list)
    """Each text column's place, its cells, and whether they are categories."""
    booleans: list[int] = field(default_factory=list)
    vectors: list[tuple[int, Array]] = field(default_factory=list)
    """The place of each column whose cells are vectors, and those as the rows of an array."""
    index: tuple[str, list[str]] | None = None
    side: list[tuple[str, list[str]]] = field(default_factory=list)
    components: str | None = None
    """How to name the principal components that are stored beside the numbers."""

    def add_labels(self, labels: Any) -> str:
        """Returns the name that the labels were given."""
        if np.ndim(labels) != 1 or len(labels) != self.shape[0]:
            raise ValueError(f"the labels have the shape {np.shape(labels)}, and the data has {self.shape[0]} rows")
        if self.index and is_a(labels, "pandas", "Series") and _texts(labels.index) != self.index[1]:
            raise ValueError("the labels' index is not the data's; reindex them, or pair by order with .to_numpy()")
        name = "label" if getattr(labels, "name", None) is None else str(labels.name)
        others = [*self.side, *filter(None, [self.index])]
        while name in [*(self.names or []), *(other[0] for other in others)]:
            name += "_"
        self.side.append((name, _texts(labels)))
        return name


def is_a(thing: object, module: str, kind: str) -> bool:
    return isinstance(thing, getattr(sys.modules.get(module), kind, ()))


def column_names(table: Table) -> list[Any]:
    """The names of a data frame's columns. The `columns` of an Arrow table are its cells instead."""
    is_arrow = is_a(table, "pyarrow", "Table") or is_a(table, "pyarrow", "RecordBatch")
    return list(table.column_names if is_arrow else getattr(table, "columns", []))


def column_name(table: Table, cells: Any) -> str | None:
    """The name of the data frame's own column, if `cells` is one. It must not stay among the features."""
    # An Arrow column does not know its name.
    names = [name for name in column_names(table) if name == getattr(cells, "name", name)]
    own = (name for name in names if type(table[name]) is type(cells) and table[name].equals(cells))
    return next(map(str, own), None)


def is_path(thing: object) -> bool:
    return isinstance(thing, str | os.PathLike)


def are_several(tables: Any) -> bool:
    """Whether this is a list of tables, and not a table given as a list of rows."""
    return isinstance(tables, list | tuple) and all(
        is_path(table) or len(getattr(table, "shape", ())) == 2 for table in tables
    )


def is_sparse(table: Table) -> bool:
    return is_a(table, "scipy.sparse", "spmatrix") or is_a(table, "scipy.sparse", "sparray")


def floats(table: Any) -> Array:
    """Real numbers of any type and layout as a matrix, with NaN for those that are masked."""
    array = np.asanyarray(table)
    if array.ndim == 0:
        raise ValueError(f"a table is needed, such as an array or a data frame, not a {type(table).__name__}")
    if array.dtype.kind not in "biufO":
        raise ValueError(f"the array's type is {array.dtype}, and real numbers are needed")
    if array.ndim not in (1, 2):
        raise ValueError(f"the array has the shape {array.shape}; reshape it to one row for each item")
    try:
        numbers = np.ma.filled(array.astype(np.float64, copy=False), np.nan)
    except (TypeError, ValueError, OverflowError) as cause:
        raise ValueError(f"the array holds something that is not a number: {cause}") from None
    return np.require(numbers if array.ndim == 2 else numbers[:, None], np.float64, ["C", "A", "E"])


def frame_of(table: Table, wanted: Collection[str] | None = ()) -> Frame:
    """`wanted` names the columns of an AnnData's `obs` that may be needed; None stands for all."""
    if isinstance(table, Frame):
        return table
    if is_a(table, "anndata", "AnnData"):
        return _of_anndata(table, wanted)
    if is_a(table, "pandas", "DataFrame") or is_a(table, "pandas", "Series"):
        return _of_pandas(table if table.ndim == 2 else table.to_frame())
    if hasattr(table, "to_pandas") and hasattr(table, "columns"):
        converted = table.to_pandas()
        frame = _of_pandas(converted)
        # An Arrow table may have kept a pandas index. Without one, its rows are only counted.
        if converted.index.name is None and converted.index.equals(sys.modules["pandas"].RangeIndex(len(converted))):
            frame.index = None
        return frame
    if is_sparse(table):
        matrix = table if table.ndim == 2 else table.reshape(-1, 1)
        return Frame(matrix.shape, np.empty(0), Entries(matrix))
    values = floats(table)
    return Frame((values.shape[0], values.shape[1]), values)


def _texts(cells: Iterable[Any]) -> list[str]:
    def is_missing(cell: Any) -> bool:
        return cell is None or cell is getattr(sys.modules.get("pandas"), "NA", None) or bool(cell != cell)

    if hasattr(cells, "to_pylist"):
        cells = cells.to_pylist()
    return ["" if is_missing(cell) else str(cell) for cell in cells]


def _stacked(column: Any) -> Array | None:
    """A column's cells as the rows of an array, if each that is not missing is a vector of one length."""
    present = column.notna().to_numpy()
    cells = list(column[present])
    if not cells or not all(isinstance(cell, list | tuple | np.ndarray) for cell in cells):
        return None
    try:
        vectors = np.array(cells)
    except ValueError:
        return None
    if vectors.dtype.kind not in "biuf" or vectors.ndim != 2 or vectors.shape[1] < 2:
        return None
    stacked = np.full((len(column), vectors.shape[1]), np.nan)
    stacked[present] = vectors
    return stacked


def _of_pandas(table: Any) -> Frame:
    kinds = [dtype.kind for dtype in table.dtypes]
    if "c" in kinds:
        raise ValueError(f"column {table.columns[kinds.index('c')]!r} is complex, and real numbers are needed")
    numeric = [kind in "biuf" for kind in kinds]
    values = np.full(table.shape, np.nan)
    values[:, numeric] = table.iloc[:, numeric].to_numpy(dtype=np.float64, na_value=np.nan)
    texts, vectors = [], []
    for at, dtype in enumerate(table.dtypes):
        if dtype.kind in "iu" and (abs(values[:, at]) >= 2**53).any():
            # As text too, so that a long id keeps every digit.
            texts.append((at, _texts(table.iloc[:, at]), False))
        elif not numeric[at] and (stacked := _stacked(table.iloc[:, at])) is not None:
            vectors.append((at, stacked))
        elif not numeric[at]:
            cells = (str(cell.tolist()) if isinstance(cell, np.ndarray) else cell for cell in table.iloc[:, at])
            texts.append((at, _texts(cells), dtype.name not in ("object", "str", "string")))
    booleans = [at for at, kind in enumerate(kinds) if kind == "b"]
    names = [str(name) for name in table.columns]
    title = "" if table.index.name is None or str(table.index.name) in names else str(table.index.name)
    return Frame(
        table.shape,
        values,
        names=names,
        texts=texts,
        booleans=booleans,
        vectors=vectors,
        index=(title, _texts(table.index)),
    )


def _of_anndata(table: Any, wanted: Collection[str] | None) -> Frame:
    matrix = (table.to_memory() if table.isbacked else table).X
    if matrix is None:
        raise ValueError("the AnnData has no X; name one of its layers or of its obsm with use_rep=")
    frame = annotated(matrix, table.var_names, table.obs, wanted)
    frame.components = 'its components (use_rep="X_pca")' if "X_pca" in table.obsm else None
    return frame


def annotated(matrix: Table, names: Iterable[Any], obs: Any, wanted: Collection[str] | None) -> Frame:
    """One of an AnnData's arrays, with the `names` of its columns and the `wanted` columns of `obs`."""
    frame = frame_of(matrix)
    frame.names, frame.index = _texts(names), ("id", _texts(obs.index))
    needed = {name.lower() for name in [*(map(str, obs) if wanted is None else wanted), "class", "label"]}
    frame.side = [
        (str(name), _texts(column) if str(name).lower() in needed else [])
        for name, column in obs.items()
        if str(name).lower() != "id"
    ]
    return frame


def row_frame(columns: Mapping[str, list[Any]]) -> Any:
    """The core's columns about rows as a data frame, indexed by the rows' ids or else their places."""
    import pandas

    own = {name: cells for name, cells in columns.items() if name not in ("index", "place")}
    return pandas.DataFrame(own, index=columns["index"])
