"""What an estimator takes from scikit-learn, or the little that stands in for it where that is not installed."""

from dataclasses import fields
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from ._tables import Table

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

    _INSTALLED = True
except ImportError:
    _INSTALLED = False


def _is_plain(X: Any) -> bool:
    is_matrix = type(X) is np.ndarray and X.ndim == 2 and X.dtype == np.float64
    return is_matrix and min(X.shape) > 1 and bool(np.isfinite(X).all())


if TYPE_CHECKING or _INSTALLED:

    class Base(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
        _min_features: ClassVar[int] = 1

        def _validated(self, X: Table, y: Any, fitting: bool, raw: bool) -> tuple[Table, Any]:
            if raw:
                return validate_data(self, X, reset=fitting, skip_check_array=True), y
            tags = self.__sklearn_tags__()
            rules = {"reset": fitting, "accept_sparse": "csr", "dtype": np.float64, "ensure_min_samples": 1 + fitting}
            rules["ensure_min_features"] = self._min_features if fitting else 1
            if fitting and tags.target_tags.required:
                X, y = validate_data(self, X, y, **rules)
            elif fitting and _is_plain(X):
                # On a tiny table, scikit-learn's checks would take a third of the fit.
                self.n_features_in_ = X.shape[1]
                self.__dict__.pop("feature_names_in_", None)
            else:
                X = validate_data(self, X, **rules)
            if tags.input_tags.positive_only:
                check_non_negative(X, type(self).__name__)
            return X, y

        def _check_fitted(self) -> None:
            check_is_fitted(self)

else:

    class Base:
        def get_params(self, deep: bool = True) -> dict[str, Any]:
            return {field.name: getattr(self, field.name) for field in fields(self)}

        def set_params(self, **params: Any) -> Self:
            for name in params.keys() - self.get_params().keys():
                raise ValueError(f"{type(self).__name__} has no parameter {name!r}")
            vars(self).update(params)
            return self

        def _validated(self, X: Table, y: Any, fitting: bool, raw: bool) -> tuple[Table, Any]:
            return X, y

        def _check_fitted(self) -> None:
            if not hasattr(self, "model_"):
                raise ValueError(f"this {type(self).__name__} is not fitted yet; call fit first")

        def __repr__(self) -> str:
            changed = [field.name for field in fields(self) if getattr(self, field.name) != field.default]
            return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in changed)})"
