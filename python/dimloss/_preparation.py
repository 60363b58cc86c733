"""Preparation as a step of a scikit-learn pipeline."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._options import Options, Scale
from ._request import Request
from ._stored import Model
from ._tables import Array, Table, column_names
from ._transformer import Transformer


@dataclass(eq=False, repr=False)
class Preparation(Transformer):
    """Prepares a table as `dimloss.prepare` does, and new rows by what it learnt from the fitted ones.

    Parameters
    ----------
    prepare
        Steps such as "counts", "mixed" or "log1p,pca:dims=30". `python -m dimloss list steps` describes them.
    scale
        How the columns are rescaled, after the steps.
    missing
        What fills a missing cell. New rows get the fitted columns' means or medians.
    threads, memory, quiet
        As the options of `dimloss.embed`.

    Attributes
    ----------
    model_
        The `dimloss.Model`, which can be saved.
    """

    prepare: str | Iterable[str] | None = None
    _: KW_ONLY
    scale: Scale = "none"
    missing: Literal["error", "mean", "median"] = "error"
    threads: int | None = None
    memory: int | str = "2GB"
    quiet: bool = False

    def fit(self, X: Table, y: Any = None) -> Self:
        """Learn the preparation. y is not used."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Table, y: Any = None) -> Array:
        """Fit, and return X prepared."""
        if self.missing not in ("error", "mean", "median"):
            raise ValueError(f'missing must be "error", "mean" or "median" in a pipeline, not {self.missing!r}')
        table, options = self._input(X, None, fitting=True)
        request = Request(options | {"prepare": self.prepare, "scale": self.scale}, Options)
        request.add_data(table, "X")
        (values, self._names, _), model = request.run(_core.prepare)
        self.model_ = Model(model)
        self.n_features_in_ = len(self.model_.columns) + len(self.model_.categories)
        return values

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The names of the prepared columns."""
        self._check_fitted()
        return np.array(self._names, dtype=object)

    def _input(self, X: Table, y: Any, fitting: bool) -> tuple[Table, Options]:
        table, options = super()._input(X, y, fitting)
        return table, options | {"missing": self.missing}

    def _takes_categories(self, X: Table) -> bool:
        return self.missing != "error" or bool(self.prepare and column_names(X))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse, tags.input_tags.allow_nan = True, self.missing != "error"
        return tags


Preparation.__module__ = "dimloss"
