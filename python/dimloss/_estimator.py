"""What every estimator does. `_estimators.py` adds each method's name and parameters."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, fields
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np

from . import _core
from ._maps import embedding_from
from ._options import Metric, Options, Scale
from ._plot import LinearAxis
from ._prepare import prepare
from ._request import Request, warn
from ._stored import Model
from ._tables import Array, Table, column_names
from ._transformer import Transformer

# The methods that another library gives the number of neighbours first, and that library.
_NEIGHBOURS_FIRST = {"umap": "umap-learn"} | dict.fromkeys(
    ["isomap", "lle", "hessian_lle", "ltsa"], "code written for scikit-learn before 1.0"
)
# Nobody asks for so few neighbours, and most people ask for no more dimensions.
_SURELY_DIMENSIONS = 3


@dataclass(eq=False, repr=False)
class Estimator(Transformer):
    n_components: int = 2
    _: KW_ONLY
    prepare: str | None = None
    scale: Scale = "none"
    metric: Metric = "euclidean"
    random_state: int | np.random.RandomState | None = 0
    threads: int | None = None
    memory: int | str = "2GB"
    quiet: bool = False

    _id: ClassVar[str]
    _takes_share: ClassVar[bool] = False

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        # Only here can a positional argument be told from a keyword.
        peer = _NEIGHBOURS_FIRST.get(getattr(cls, "_id", ""))
        first = args[0] if args and "n_neighbors" not in kwargs and Estimator in cls.__bases__ else None
        if peer and isinstance(first, Integral) and int(first) > _SURELY_DIMENSIONS:
            warn(
                f"{cls.__name__}({first}) asks for {first} dimensions here, but for {first} neighbours in {peer}; "
                f"write n_neighbors={first} or n_components={first}"
            )
        return object.__new__(cls)

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        # A pickle names its class's module, which must be the public one.
        if cls.__module__ == "dimloss._estimators":
            cls.__module__ = "dimloss"

    def fit(self, X: Table, y: Any = None) -> Self:
        """Make the map of X, and the model that places new rows. Only a supervised method looks at y."""
        table, options = self._input(X, y, fitting=True)
        options |= {"prepare": self.prepare, "scale": self.scale, "metric": self.metric, "seed": self._seed()}
        dims: object = self.n_components
        if self._takes_share and isinstance(dims, Real) and 0 < float(dims) < 1:
            dims = self._dims_for_share(float(dims), table, options)
        fit = self._embed(table, dims, options)
        self.model_ = Model(fit.model)
        self.embedding_: Array = fit.map
        self.params_: dict[str, Any] = fit.params
        self.diagnostics_: dict[str, float] = fit.diagnostics
        self.n_features_in_ = len(self.model_.columns) + len(self.model_.categories)
        self.axes_: list[LinearAxis] | None = fit.axes
        if "iterations" in fit.diagnostics:
            self.n_iter_ = int(fit.diagnostics["iterations"])
        return self

    def _embed(self, table: Table, dims: object, options: Options) -> _core.Fit:
        request = Request(options, Options)
        request.add_data(table, "X")
        # As text, None is refused, and does not stand for the default.
        return request.run(embedding_from(getattr(self, "init", None)), method=self._spec(), dims=str(dims))

    def _dims_for_share(self, share: float, table: Table, options: Options) -> int:
        """The fewest axes that hold more than this share of the variance."""
        options = options | {"quiet": True}
        # A file's shape is known only once it has been read.
        first = self._embed(table, 1, options)
        width = len(first.model.columns)
        if self.prepare:
            width = prepare(table, **options).shape[1]
        every = self._embed(table, min(width, len(first.map) - 1), options)
        held = np.cumsum(every.map.var(axis=0))
        return min(int(np.searchsorted(held / held[-1], share, side="right")) + 1, len(held))

    @property
    def n_components_(self) -> int:
        """The number of dimensions of the fitted map."""
        return self.model_.dims

    @property
    def components_(self) -> Array:
        """Of a linear method, the weights of the prepared columns, in a row for each axis."""
        return np.array([list(axis["loadings"].values()) for axis in self._linear_axes()])

    @property
    def explained_variance_ratio_(self) -> Array:
        """Of a linear method, the share of the variance that each axis adds to those before it."""
        return np.array([axis["share"] for axis in self._linear_axes()])

    @property
    def explained_variance_(self) -> Array:
        """Of a linear method, the variance of the map along each axis."""
        self._linear_axes()
        return np.asarray(self.embedding_.var(axis=0, ddof=1))

    def _linear_axes(self) -> list[LinearAxis]:
        self._check_fitted()
        if not (axes := getattr(self, "axes_", None)):
            raise AttributeError(f"the map of this {type(self).__name__} has no linear axes")
        return list(axes)

    def fit_transform(self, X: Table, y: Any = None) -> Array:
        """Fit, and return the map of X."""
        return self.fit(X, y).embedding_.copy()

    def _takes_categories(self, X: Table) -> bool:
        return self.metric == "gower" or bool(self.prepare and column_names(X))

    def _seed(self) -> int:
        if self.random_state is None or isinstance(self.random_state, np.random.RandomState):
            return int((self.random_state or np.random).randint(2**31 - 1))
        return self.random_state

    def _spec(self) -> str:
        shared = {field.name for field in fields(Estimator)}
        parts = [self._id]
        for field in fields(_built_in_class(self)):
            value = getattr(self, field.name)
            value = "array" if field.name == "init" and np.ndim(value) > 0 else value
            if field.name not in shared and value is not None and value != field.default:
                parts.append(f"{field.name}={value}")
        return ":".join(parts)

    def _spec_within(self, options: Mapping[str, Any]) -> str:
        """The estimator's spec in a comparison, where all methods share the data's preparation and the seed."""
        for own, shared in [("prepare", "prepare"), ("scale", "scale"), ("metric", "metric"), ("random_state", "seed")]:
            value = getattr(self, own)
            if value not in (None, getattr(Estimator, own), options.get(shared)):
                raise ValueError(f"{self!r} has a {own} of its own; give compare {shared}={value!r} instead")
        return self._spec()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = self.metric == "precomputed"
        tags.input_tags.positive_only = self._non_negative and self.scale != "minmax" or tags.input_tags.pairwise
        tags.target_tags.required = self._supervised
        return tags


class Invertible:
    """Of the methods that can rebuild a row from its place."""

    model_: Model
    _check_fitted: Callable[[], None]

    def inverse_transform(self, X: Table) -> Array:
        """The rows that these places on the map stand for, in the units of the fitted table."""
        self._check_fitted()
        return self.model_.inverse_transform(X)


def _built_in_class(estimator: Estimator) -> type[Estimator]:
    return next(kind for kind in type(estimator).__mro__ if Estimator in kind.__bases__)


def is_built_in(method: object) -> bool:
    """Whether this is one of dimloss's estimators. A user's subclass is not, since it may fit in its own way."""
    return isinstance(method, Estimator) and type(method) is _built_in_class(method)
