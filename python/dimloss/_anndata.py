"""Finds arrays in an AnnData by their keys, and stores results in it."""

import os
from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ._tables import Array, Frame, Table, annotated, floats, frame_of, is_a

if TYPE_CHECKING:
    import pandas


def is_anndata(table: Table) -> bool:
    return is_a(table, "anndata", "AnnData")


def require_anndata(table: Table, keyword: str, value: str | None) -> None:
    if value is not None and not is_anndata(table):
        raise ValueError(f"{keyword}= needs an AnnData as the data")


def _keys(adata: Any) -> str:
    return ", ".join(map(repr, adata.obsm)) or "nothing"


def representation(adata: Any, key: str, wanted: Collection[str] | None) -> Frame:
    """The array of this key in `obsm` or `layers`, with the rows' names and the `wanted` columns of `obs`."""
    if key == "X":
        return replace(frame_of(adata, wanted), components=None)
    if key in adata.obsm:
        values = adata.obsm[key]
        stem = "PC" if key == "X_pca" else key.removeprefix("X_") + "_"
        names = getattr(values, "columns", [f"{stem}{place + 1}" for place in range(values.shape[1])])
    elif key in adata.layers:
        values, names = adata.layers[key], adata.var_names
    else:
        raise ValueError(f"use_rep={key!r} is in neither .layers nor .obsm, which holds {_keys(adata)}")
    return annotated(values, names, adata.obs, wanted)


def stored_map(adata: Any, key: str) -> Frame | None:
    """The map of this key in `obsm`, with or without its "X_". None if the key is a file's path instead."""
    for name in (key, f"X_{key}"):
        if name in adata.obsm:
            return frame_of(floats(adata.obsm[name]))
    if os.path.exists(key) or os.path.exists(key.rpartition(":")[0]):
        return None
    raise ValueError(f"the map {key!r} is neither a file nor in .obsm, which holds {_keys(adata)}")


def add_map(adata: Any, key: str | None, map: Array) -> Array:
    if key is not None:
        if len(map) != adata.n_obs:
            raise ValueError(f"key_added= needs a place for each of the {adata.n_obs} rows, and {len(map)} have one")
        adata.obsm[key] = map
    return map


def add_columns(adata: Any, key: str, rows: "pandas.DataFrame", places: list[int]) -> None:
    """`rows` stand at these `places` of the AnnData; its other rows get missing values."""
    whole = rows.set_axis(places).reindex(range(adata.n_obs))
    for name, column in whole.items():
        adata.obs[f"{key}_{name}"] = column.array
