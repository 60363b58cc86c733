"""A table as it would be analysed."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._options import FilePath, Options
from ._request import Request
from ._tables import Array, Table

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, eq=False, repr=False)
class Prepared:
    """Prepared numbers with their names. NumPy, and every function here, takes it as an array."""

    values: Array
    columns: list[str]
    ids: list[str] | None
    """The rows' ids, if the table has any."""

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype=dtype, copy=copy)

    def to_pandas(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame(self.values, index=self.ids, columns=self.columns)

    def __repr__(self) -> str:
        return f"<dimloss.Prepared: {self.shape[0]} rows x {self.shape[1]} columns>"


def prepare(data: Table, *, output: FilePath | None = None, **options: Unpack[Options]) -> Prepared:
    """The table after the steps of `prepare`, such as "counts" or "log1p,pca:dims=30", and after `scale`.

    `output` also writes it to a .csv or .npy file. `python -m dimloss list steps` describes the steps.
    """
    request = Request(options, Options)
    request.add_data(data)
    prepared, _ = request.run(_core.prepare, output=output)
    return Prepared(*prepared)
