"""What the estimators share: how they read rows, transform new ones, and are pickled."""

from typing import Any, ClassVar

import numpy as np

from ._anndata import is_anndata
from ._options import Options
from ._request import warn
from ._sklearn import Base
from ._stored import Model
from ._tables import Array, Table, column_names, floats, frame_of, is_path

_PICKLE_FORMAT = 1
_FEW_ROWS = 16


class Transformer(Base):
    threads: int | None
    memory: int | str
    quiet: bool
    model_: Model

    _supervised: ClassVar[bool] = False
    _non_negative: ClassVar[bool] = False

    def transform(self, X: Table) -> Array:
        """Transform rows, each alone. A row that was fitted gets what it got then."""
        if self._are_few_and_plain(X) and (placed := self.model_._core.place_few(floats(X))) is not None:
            return placed
        self._check_fitted()
        table, options = self._input(X, None, fitting=False)
        return self.model_.transform(table, **options)

    def _are_few_and_plain(self, X: Table) -> bool:
        """Whether these rows need no check but the core's. scikit-learn's would cost more than the work."""
        is_plain = type(X) is np.ndarray and X.ndim == 2 and X.dtype.kind == "f"
        is_unnamed = hasattr(self, "model_") and not hasattr(self, "feature_names_in_")
        return is_plain and is_unnamed and 0 < len(X) <= _FEW_ROWS and not self._non_negative

    def _takes_categories(self, X: Table) -> bool:
        """Whether X may hold categories or gaps, which scikit-learn's checks would refuse."""
        raise NotImplementedError

    def _input(self, X: Table, y: Any, fitting: bool) -> tuple[Table, Options]:
        """A file or an AnnData is read as the command reads it. Of anything else, every column is a feature."""
        options = Options(threads=self.threads, memory=self.memory, quiet=self.quiet)
        if is_path(X) or is_anndata(X):
            table = X
            if fitting:
                self.__dict__.pop("feature_names_in_", None)
                self._by_position = False
        else:
            values, y = self._validated(X, y, fitting, raw=self._takes_categories(X))
            table, options["label"], options["id"] = frame_of(values), "none", "none"
            names = self._column_names(X, fitting)
            # To the reader of tables, these names mean no column, or the column of labels.
            reserved = {"none", "class", "label"} if self._supervised else {"none"}
            table.names = names if names and reserved.isdisjoint(map(str.lower, names)) else None
        if self._supervised and y is not None:
            options["label"] = np.asarray(y)
        return table, options

    def _column_names(self, X: Table, fitting: bool) -> list[str]:
        """As in scikit-learn, new columns go by their position unless the fitted ones were named by strings."""
        given = column_names(X)
        names = [str(name) for name in given]
        if fitting:
            self._by_position = not (given and all(isinstance(name, str) for name in given))
        elif getattr(self, "_by_position", False):
            if names != self.model_.columns and sorted(names) == sorted(self.model_.columns):
                warn("the columns are in another order than the fitted ones, and are taken as they stand")
            return []
        return names

    @property
    def _n_features_out(self) -> int:
        return self.model_.dims

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_format": _PICKLE_FORMAT}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state.pop("_format") > _PICKLE_FORMAT:
            raise ValueError("this estimator was pickled by a newer version of dimloss; upgrade to read it")
        self.__dict__.update(state)
