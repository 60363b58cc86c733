"""Which of the things that a map shows are in its data."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict, Unpack

from . import _core
from ._anndata import add_columns, require_anndata
from ._notebook import framed
from ._options import FilePath, MapOptions
from ._plot import LinearAxis
from ._request import Request
from ._tables import Table, row_frame

if TYPE_CHECKING:
    import pandas


class Finding(TypedDict):
    kind: str
    text: str
    islands: NotRequired[list[int]]
    rows: NotRequired[list[int]]
    classes: NotRequired[list[str]]


class Island(TypedDict):
    id: int
    rows: int
    group: int
    label: str | None
    centre: list[float]


class Audit:
    """What `audit` found. It prints as the command's text does, and shows its report in a notebook.

    Attributes
    ----------
    findings
        What would mislead a reader, or could not be decided, the gravest first. A finding's `rows` count from 0.
    confirmed
        Sentences on what the map shows and the data bears out.
    islands
        The islands that a reader sees, largest first.
    groups
        How many groups with clear gaps between them the data has.
    features
        How well each column of the table, used or not, can be read off the map: its `name` and `r2`, best first.
    markers
        For each `group`, the `columns` that most set it apart, with Cohen's d as their `effect`.
    axes
        The `share` and the `loadings` of each axis, or None unless the map is linear.
    scores
        The map's values, by measure.
    notes
        How the audit was made, and what limits it.
    """

    def __init__(self, found: dict[str, Any]) -> None:
        """`found` has the layout of `dimloss audit --json`, with `text`, `html` and `rows`. Pickles store it."""
        self._found, (own,) = found, found["maps"]
        self.findings: list[Finding] = own["findings"]
        self.confirmed: list[str] = own["confirmed"]
        self.islands: list[Island] = own["islands"]
        self.groups: int = own["groups"]
        self.features: list[dict[str, Any]] = own["features"]
        self.markers: list[dict[str, Any]] = own["markers"]
        self.axes: list[LinearAxis] | None = own.get("axes")
        values = {measure: score.get("value") for measure, score in own["scores"].items()}
        self.scores: dict[str, float] = {measure: value for measure, value in values.items() if value is not None}
        self.notes: list[str] = own["notes"]

    def __reduce__(self) -> tuple[Any, ...]:
        return Audit, (self._found,)

    @property
    def rows(self) -> "pandas.DataFrame":
        """Each row's `island`, `group` and whether it is `dubious`, by its id or else its place from 0.

        Outside the sample of a large table, `dubious` is missing, and so is `group` in an island that mixes groups.
        """
        return row_frame(self._found["rows"]).astype({"group": "Int64", "dubious": "boolean"})

    def to_pandas(self) -> "pandas.DataFrame":
        """One row for each finding, the gravest first."""
        import pandas

        return pandas.DataFrame(self.findings, columns=["kind", "text", "islands", "rows", "classes"])

    def to_dict(self) -> dict[str, Any]:
        """What `dimloss audit --json` prints."""
        return {key: value for key, value in self._found.items() if key not in ("text", "html", "rows")}

    def __str__(self) -> str:
        return str(self._found["text"]).rstrip()

    def __repr__(self) -> str:
        kinds = ", ".join(dict.fromkeys(finding["kind"] for finding in self.findings)) or "none"
        return f"<dimloss.Audit: {self._found['maps'][0]['summary']} Findings: {kinds}>"

    def _repr_html_(self) -> str | None:
        return framed(self._found["html"]) if self._found.get("html") else None


def audit(
    data: Table,
    map: Table,
    *,
    measures: str | Iterable[str] | None = None,
    k: int | None = None,
    pointwise: FilePath | None = None,
    report: FilePath | None = None,
    figures: str | Iterable[str] = (),
    color: str | Iterable[str] = (),
    key_added: str | None = None,
    **options: Unpack[MapOptions],
) -> Audit:
    """Say which of a map's islands, gaps, sizes, distances and strays are in the data. Labels are not needed.

    Parameters
    ----------
    data, map
        Arrays, data frames, sparse matrices, AnnData or paths. If both have ids, rows are joined by id.
        With an AnnData, `map` may be a key of its `obsm`, and `use_rep` names the array that it was made from.
    measures, k
        As for `score`. `k` also sets how many neighbours decide whether a row is dubious.
    pointwise
        A CSV file for each row's island, group, dubiousness and scores.
    report
        An HTML file for a report on the map.
    figures
        "png" or "pdf", to add to the SVG files that go with the report.
    color
        Columns of the data, of its sample sheet or of an AnnData's `obs`, by which the report can colour the
        map. The page then holds their values.
    key_added
        Stores `rows` in an AnnData's `obs`: "audit" gives `audit_island`, `audit_group` and `audit_dubious`.
    **options
        The command's other options, such as `scale`, `metric`, `label`, `exact`, `sample` and `quiet`.
    """
    require_anndata(data, "key_added", key_added)
    request = Request(options, MapOptions, color)
    request.add_data(data, with_annotations=True)
    request.add_map(map)
    found = request.run(_core.audit, measures=measures, k=k, pointwise=pointwise, report=report, figures=figures)
    audited = Audit(found)
    if key_added is not None:
        # As categories, islands and groups get distinct colours in scanpy's plots.
        rows = audited.rows.astype({"island": "category"})
        rows["group"] = rows["group"].astype(object).astype("category")
        add_columns(data, key_added, rows, found["rows"]["place"])
    return audited
