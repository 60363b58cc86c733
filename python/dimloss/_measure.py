"""A researcher's own measure, as the core calls it."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np

from . import _core
from ._tables import Array


@dataclass(frozen=True)
class Measure:
    """Your own measure, for `measures` and `by`.

    Parameters
    ----------
    function
        Takes the prepared data and a map, and returns a number. If it has a parameter `labels`, it also gets each
        row's class as a number from 0, or -1 for none.
    better
        Whether a "higher" or a "lower" value is better. As `by`, 1 is taken as perfect, or 0 if lower is better.
    name
        Its name in results; by default the function's.
    """

    function: Callable[..., Any]
    better: Literal["higher", "lower"]
    _: KW_ONLY
    name: str | None = None

    def __post_init__(self) -> None:
        if self.better not in ("higher", "lower"):
            raise ValueError(f'better must be "higher" or "lower", not {self.better!r}')
        if not callable(self.function):
            raise ValueError(f"{self.function!r} is no measure: give a spec, or a function of (X, Y)")


def _is_built_in(name: str) -> bool:
    with suppress(ValueError):
        return bool(_core.measure(name))
    return name.lower() in ("all", "paper")


def _takes_labels(function: Callable[..., Any]) -> bool:
    # A compiled function may not tell.
    with suppress(ValueError):
        return "labels" in inspect.signature(function).parameters
    return False


class CustomMeasures(dict[str, Measure]):
    """The measures of one call, by name."""

    def __call__(self, name: str, data: Array, map: Array, classes: list[int | None] | None) -> float | str:
        """The value, or why there is none."""
        function = self[name].function
        try:
            if not _takes_labels(function):
                return float(function(data, map))
            if classes is None:
                return "it needs class labels; name their column with label="
            return float(function(data, map, labels=np.array([-1 if one is None else one for one in classes])))
        except Exception as failure:
            return f"{type(failure).__name__}: {failure}"

    def specs(self, measures: Any, by: Any, notes: list[str]) -> tuple[list[str] | None, Any]:
        """Takes in the functions among `measures` and `by`, and returns the specs that the core reads."""
        if isinstance(measures, Mapping):
            measures = measures.items()
        elif measures is not None and (isinstance(measures, str) or not isinstance(measures, Iterable)):
            measures = [measures]
        names = None if measures is None else [self._add(entry, notes) for entry in measures]
        by = by and self._add(by, notes)

        def spec(name: str) -> str:
            if name not in self:
                return name
            better = self[name].better
            return f"@{ {'higher': 'quality', 'lower': 'loss'}[better] if name == by else better }@{name}"

        return None if names is None else [spec(name) for name in names], by and spec(by)

    def _add(self, entry: Any, notes: list[str]) -> str:
        name, given = entry if isinstance(entry, tuple) and len(entry) == 2 else (None, entry)
        if isinstance(given, str):
            if name is not None:
                raise ValueError(
                    'a pair is ("name", function); state a direction with dimloss.Measure(function, "lower")'
                )
            return given
        function = given.function if isinstance(given, Measure) else given
        known = [known for known, own in self.items() if own.function is function and name in (None, known)]
        if known and not isinstance(given, Measure) or known and self[known[0]] == given:
            return known[0]
        own_name = getattr(given, "name", None) or getattr(function, "__name__", type(function).__name__).strip("<>")
        name = stem = str(own_name if name is None else name).replace(",", ";").strip()
        for copy in range(2, len(self) + 4):
            name = f"{stem} {copy}" if name in self or not name or _is_built_in(name) else name
        self[name] = given if isinstance(given, Measure) else Measure(function, "higher")
        if not isinstance(given, Measure):
            notes.append(f'a higher {name} is taken as better; dimloss.Measure(function, "lower") says otherwise')
        return name
