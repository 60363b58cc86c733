"""One map as a figure for a paper."""

from functools import partial
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._options import FilePath, MapReadingOptions
from ._request import Request
from ._tables import Table


class LinearAxis(TypedDict):
    """One axis of a linear map: its share of the data's variance, and the weight of each column in it."""

    share: float
    loadings: dict[str, float]


class Figure:
    """What `plot` drew. It shows in a notebook.

    Attributes
    ----------
    svg
        The figure, as the text of an SVG file.
    axes
        The `share` and the `loadings` of each of the map's axes, or None unless the map is linear.
    """

    def __init__(self, svg: str, axes: list[LinearAxis] | None) -> None:
        self.svg = svg
        self.axes = axes

    def save(self, path: FilePath) -> None:
        """Write a .pdf, .svg or .png file."""
        _core.save_figure(self.svg, path)

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return "<dimloss.Figure; .save(path) writes it as PDF, SVG or PNG>"


def _cells(color: Any) -> tuple[str, list[float] | list[str]]:
    """The name and the values of an array or a series. Numbers stay numbers unless pandas calls them categories."""
    name, values = getattr(color, "name", None), np.asarray(color)
    if values.ndim != 1:
        raise ValueError(f"color= takes one value for each row, not an array of shape {values.shape}")
    title = "" if name is None else str(name)
    if values.dtype.kind in "iuf" and str(getattr(color, "dtype", "")) != "category":
        return title, values.astype(float).tolist()
    is_missing = color.isna() if hasattr(color, "isna") else [value is None or value != value for value in values]
    return title, ["" if missing else str(value) for value, missing in zip(color, is_missing, strict=True)]


def plot(
    data: Table,
    map: Table,
    output: FilePath | None = None,
    *,
    color: str | ArrayLike | None = None,
    names: bool = False,
    arrows: int = 0,
    axes: tuple[int, int] = (1, 2),
    axis_name: str = "Axis",
    width: float = 85,
    **options: Unpack[MapReadingOptions],
) -> Figure:
    """Draw a map made by any tool, at a journal's column width.

    Parameters
    ----------
    data, map
        Arrays, data frames, sparse matrices, AnnData or paths. If both have ids, rows are joined by id.
    output
        A .pdf, .svg or .png file to write.
    color
        The column that colours the points, or "none", or a value for each row, in the data's order. By default
        it is the label.
    names
        Whether to write each row's id beside its point, where there is room.
    arrows
        How many of the strongest columns get an arrow, if the map is linear.
    axes
        The map's axes that run across and up, counted from 1.
    axis_name
        What an axis is called before its number, such as "PC" or "UMAP".
    width
        The figure's width, in millimetres.
    **options
        The command's other options, such as `scale`, `label` and `quiet`. Give those that the map was made with.
    """
    request = Request(options, MapReadingOptions)
    given = _cells(color) if color is not None and np.ndim(color) > 0 else None
    request.add_data(data, with_annotations=isinstance(color, str))
    request.add_map(map)
    keywords = {
        "color": None if given else color,
        "names": names,
        "arrows": arrows,
        "axes": axes,
        "axis_name": axis_name,
        "width": width,
    }
    return Figure(*request.run(partial(_core.plot, given=given), None, output=output, **keywords))
