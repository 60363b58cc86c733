"""A researcher's own method, as the core calls it."""

import copy
import inspect
import sys
import time
import warnings
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from ._tables import Array, floats, is_a, is_sparse

_LONGEST_NAME = 40
_SEED_NAMES = ("random_state", "seed")


@dataclass
class Custom:
    method: Any
    """An object with `fit_transform`, or a function of (X, dims)."""

    def __post_init__(self) -> None:
        if isinstance(self.method, type):
            raise ValueError(f"{self.method.__name__} is a class; pass {self.method.__name__}() instead")
        if not (hasattr(self.method, "fit_transform") or callable(self.method)):
            raise ValueError(
                f"{self.method!r} is no method: give a spec, an object with fit_transform, or a function of (X, dims)"
            )

    def name(self) -> str:
        spelt = " ".join(repr(self.method).removesuffix("()").split())
        if hasattr(self.method, "get_params") and len(spelt) <= _LONGEST_NAME and " at 0x" not in spelt:
            return spelt
        return str(getattr(self.method, "__name__", type(self.method).__name__)).strip("<>")

    def __call__(
        self, rows: Array, new_rows: Array | None, dims: int, seed: int, repeat: int
    ) -> tuple[Array, Array | None, float] | str:
        """The maps of the rows and the new rows, and the seconds they took; or why the cell is skipped."""
        started = time.perf_counter()
        try:
            if new_rows is not None and not hasattr(self.method, "transform"):
                return "it has no transform, so it cannot place the held-out rows"
            if not hasattr(self.method, "fit_transform"):
                made = self.method(rows, dims, **_seed_keywords(self.method, seed, repeat))
                return _dense(made), None, time.perf_counter() - started
            estimator = _copy(self.method)
            _set_dims(estimator, len(rows), dims)
            _set_seeds(estimator, seed, repeat)
            started = time.perf_counter()
            fitted = _dense(estimator.fit_transform(rows))
            seconds = time.perf_counter() - started
            return fitted, None if new_rows is None else _dense(estimator.transform(new_rows)), seconds
        except Exception as failure:
            return f"{type(failure).__name__}: {failure}"


def _copy(estimator: Any) -> Any:
    if is_a(estimator, "sklearn.base", "BaseEstimator"):
        return sys.modules["sklearn.base"].clone(estimator)
    return copy.deepcopy(estimator)


def _seed_of_repeat(own: object, seed: int, repeat: int) -> int | None:
    """A method's own seed comes before the run's. A generator of its own is left alone, and gives None."""
    if own is None:
        return (seed + repeat) % 2**32
    return (int(own) + repeat) % 2**32 if isinstance(own, Integral) else None


def _seed_keywords(function: Any, seed: int, repeat: int) -> dict[str, int]:
    """The seeds that a function takes beside its rows and dimensions. One that `partial` bound is its own."""
    try:
        parameters = inspect.signature(function).parameters
    except ValueError:
        # A compiled function may not tell.
        return {}
    bound = function.keywords if isinstance(function, partial) else {}
    by_name = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
    taken = [name for name in _SEED_NAMES if name in parameters and parameters[name].kind in by_name]
    seeds = {name: _seed_of_repeat(bound.get(name), seed, repeat) for name in taken}
    return {name: value for name, value in seeds.items() if value is not None}


def _set_seeds(estimator: Any, seed: int, repeat: int) -> None:
    inner = estimator.get_params(deep=True).values() if is_a(estimator, "sklearn.base", "BaseEstimator") else []
    for step in {id(step): step for step in [estimator, *inner]}.values():
        for name in _SEED_NAMES:
            if _has(step, name) and (value := _seed_of_repeat(getattr(step, name), seed, repeat)) is not None:
                _set(step, name, value)


def steps_of(estimator: Any) -> list[Any]:
    """The steps that do something, through nested pipelines."""
    if is_a(estimator, "sklearn.pipeline", "Pipeline"):
        return [inner for _, step in estimator.steps for inner in steps_of(step)]
    return [] if estimator is None or isinstance(estimator, str) else [estimator]


def _set_dims(estimator: Any, rows: int, dims: int) -> None:
    """Gives the dimensions to the step that decides the map's width, if that step can be told them."""
    steps = steps_of(estimator)
    while len(steps) > 1 and not _has(steps[-1], "n_components") and _keeps_width(steps[-1], rows, dims):
        steps.pop()
    # A plain object may read the attribute without declaring it.
    if steps and (_has(steps[-1], "n_components") or not hasattr(steps[-1], "set_params")):
        _set(steps[-1], "n_components", dims)


def _keeps_width(step: Any, rows: int, dims: int) -> bool:
    """Whether a step returns as many columns as it gets, as a scaler does. It is tried on random numbers."""
    if is_a(step, "sklearn.base", "OneToOneFeatureMixin"):
        return True
    generator = np.random.default_rng(0)
    try:
        with warnings.catch_warnings(action="ignore"):
            # A step with a fixed width of its own can match at most one of the two.
            trials = (generator.random((rows, width)) for width in (dims, dims + 1))
            return all(_copy(step).fit_transform(trial).shape == trial.shape for trial in trials)
    except Exception:
        return False


def _has(step: Any, name: str) -> bool:
    if is_a(step, "sklearn.base", "BaseEstimator"):
        return name in step.get_params(deep=False) and hasattr(step, name)
    return hasattr(step, name) and not isinstance(step, type)


def _set(estimator: Any, name: str, value: int) -> None:
    if hasattr(estimator, "set_params"):
        estimator.set_params(**{name: value})
    else:
        setattr(estimator, name, value)


def _dense(made: Any) -> Array:
    return floats(made.toarray() if is_sparse(made) else made)
