"""What `score` returns."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from ._tables import row_frame

if TYPE_CHECKING:
    import pandas


class Scores(Mapping[str, float]):
    """One map's values, by measure. A measure that is undefined here is in `undefined` instead.

    Attributes
    ----------
    qualities
        The values on the scale where 1 is best, for the measures that have one.
    intervals
        The 95% intervals of the values that were estimated from a sample.
    chance
        What a map with shuffled rows would score.
    curves
        The curves and tables, each a dictionary of lists.
    undefined
        Why a measure has no value.
    k
        The neighbourhood size.
    notes
        Every approximation.
    """

    def __init__(self, report: dict[str, Any]) -> None:
        """`report` has the layout of `dimloss score --json`, for one map. Pickles store it, with its version."""
        self._report, (own,) = report, report["maps"]

        def by_measure(key: str) -> dict[str, Any]:
            return {measure: score[key] for measure, score in own["scores"].items() if score.get(key) is not None}

        self._values: dict[str, float] = by_measure("value")
        self.qualities: dict[str, float] = by_measure("quality")
        self.intervals: dict[str, list[float]] = by_measure("interval")
        self.undefined: dict[str, str] = by_measure("reason")
        self.curves: dict[str, dict[str, list[Any]]] = own["curves"]
        self.chance: dict[str, float] = report["chance"]
        self.k: int = report["k"]
        self.notes: list[str] = own["notes"]

    def __reduce__(self) -> tuple[Any, ...]:
        return Scores, (self._report,)

    def __getitem__(self, measure: str) -> float:
        if measure in self.undefined:
            raise KeyError(f"{measure} is undefined: {self.undefined[measure]}")
        return self._values[measure]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return f"Scores({{{', '.join(f'{measure!r}: {value:.4g}' for measure, value in self.items())}}})"

    def __str__(self) -> str:
        return str(self._report.get("text", repr(self))).rstrip()

    @property
    def rows(self) -> "pandas.DataFrame":
        """Each scored row's own scores, by its id or else its place from 0.

        `false_neighbors` and `missing_neighbors` list rows by their places. It needs `pointwise=True`.
        """
        (own,) = self._report["maps"]
        if "rows" not in own:
            raise ValueError("each row's scores are kept only with pointwise=True")
        return row_frame(own["rows"])

    def to_pandas(self) -> "pandas.DataFrame":
        """One row for each measure: its `value`, its `quality`, its `chance` level, and an estimate's interval."""
        import pandas

        low, high = ({measure: ends[end] for measure, ends in self.intervals.items()} for end in (0, 1))
        columns = {"value": self._values, "quality": self.qualities, "chance": self.chance, "low": low, "high": high}
        return pandas.DataFrame(columns, index=pandas.Index(self._values, name="measure"), dtype=float)


class ScoresByMap(Mapping[str, Scores]):
    """The `Scores` of several maps, by their names. It prints them side by side.

    Attributes
    ----------
    cautions
        What the scores do not show: a sentence for each map that has false gaps.
    """

    def __init__(self, report: dict[str, Any]) -> None:
        """`report` has the layout of `dimloss score --json`. Pickles store it, with its version."""
        self._report = report
        shared = {key: value for key, value in report.items() if key != "text"}
        self._maps = {own["name"]: Scores(shared | {"maps": [own]}) for own in report["maps"]}
        self.cautions: list[str] = report.get("cautions", [])

    def __reduce__(self) -> tuple[Any, ...]:
        return ScoresByMap, (self._report,)

    def __getitem__(self, name: str) -> Scores:
        return self._maps[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._maps)

    def __len__(self) -> int:
        return len(self._maps)

    def __repr__(self) -> str:
        return str(self._report["text"]).rstrip()

    def to_pandas(self) -> "pandas.DataFrame":
        """The values, with a row for each map and a column for each measure."""
        import pandas

        return pandas.DataFrame(map(dict, self.values()), index=pandas.Index(self._maps, name="map"))
