"""The functions that work on one table: making a map, improving it, and measuring the table."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict, Unpack, cast

from numpy.typing import ArrayLike

from . import _core
from ._anndata import add_map, require_anndata
from ._options import FilePath, MapOptions, Options, ScoringOptions
from ._request import Request
from ._tables import Array, Table, floats

if TYPE_CHECKING:
    import pandas


class Trial(TypedDict):
    method: str
    score: dict[str, Any]
    scores: NotRequired[dict[str, dict[str, Any]]]


class Tuned(dict[str, Any]):
    """What `tune` found: the measure `by`, the `best` trial, all the `trials`, and the `notes`.

    Each is a key, and also an attribute.
    """

    by: str
    best: Trial
    trials: list[Trial]
    notes: list[str]

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]

    def to_pandas(self) -> "pandas.DataFrame":
        """One row for each trial, in the order tried: its `method`, and its value by each measure."""
        import pandas

        def row(trial: Trial) -> dict[str, Any]:
            scores = {self["by"]: trial["score"]} | trial.get("scores", {})
            return {"method": trial["method"]} | {measure: score["value"] for measure, score in scores.items()}

        return pandas.DataFrame(map(row, self["trials"]))

    def __repr__(self) -> str:
        best, trials = self["best"], len(self["trials"])
        return (
            f"<dimloss.Tuned: {best['method']} is the best of {trials}, with {self['by']} {best['score']['value']:.4g}>"
        )


class Dimension(TypedDict):
    estimate: int | None
    mle: float | None
    eigenvalue: int | None
    paper: int | None


class Inspection(TypedDict):
    rows: int
    features: int
    label: str | None
    classes: int | None
    id: str | None
    missing_cells: int
    duplicate_rows: int
    constant_columns: list[str]
    intrinsic_dimension: Dimension
    signal_dimension: int | None
    outliers: list[str]


def _spec(method: str) -> str:
    if not isinstance(method, str):
        raise ValueError(f'method must be a spec such as "isomap:n_neighbors=12", not {method!r}')
    return method


def embedding_from(init: str | ArrayLike | None) -> Callable[[Request], _core.Fit]:
    """The core's `embed`, with `init` if that is an array. A word belongs in the method's spec."""
    return lambda request: _core.embed(request, None if init is None or isinstance(init, str) else floats(init))


def embed(
    data: Table,
    method: str,
    dims: int = 2,
    *,
    init: str | ArrayLike | None = None,
    save: FilePath | None = None,
    key_added: str | None = None,
    **options: Unpack[Options],
) -> Array:
    """Make one map, with one row for each row of the data.

    `method` is a spec such as "tsne:perplexity=15". `save` keeps the fitted model in a file, for `load`.
    `init` is where a descent starts: "pca", "spectral", "random", or an array with the shape of the map.
    The options are the command's, such as `scale`, `metric`, `label`, `seed` and `quiet`.
    Under `missing="drop-rows"` the map lacks the rows that have a missing cell; the others keep their order.
    Of an AnnData, `use_rep` names the array to map, such as "X_pca", and `key_added` stores the map in `obsm`.
    """
    require_anndata(data, "key_added", key_added)
    request = Request(options, Options)
    request.add_data(data)
    spec = _spec(method) + (f":init={init}" if isinstance(init, str) else "")
    return add_map(data, key_added, request.run(embedding_from(init), method=spec, dims=dims, save=save).map)


def refine(
    data: Table,
    map: Table,
    *,
    by: str = "auc_r_nx",
    k: int | None = None,
    key_added: str | None = None,
    **options: Unpack[MapOptions],
) -> Array:
    """Improve anyone's map by optimising the measure `by` itself. The rows come back in the data's order."""
    require_anndata(data, "key_added", key_added)
    request = Request(options, MapOptions)
    request.add_data(data)
    request.add_map(map)
    return add_map(data, key_added, request.run(_core.refine, by=by, k=k))


def tune(
    data: Table,
    method: str,
    dims: int = 2,
    *,
    trials: int = 20,
    by: str = "auc_r_nx",
    measures: str | Iterable[str] | None = None,
    k: int | None = None,
    **options: Unpack[ScoringOptions],
) -> Tuned:
    """Search the parameters that the spec `method` leaves unset. `["best"]["method"]` is a spec for `embed`."""
    request = Request(options, ScoringOptions)
    request.add_data(data)
    found = request.run(_core.tune, method=_spec(method), dims=dims, trials=trials, by=by, measures=measures, k=k)
    return Tuned(by=found["by"], best=found["best"], trials=found["trials"], notes=found["notes"])


def inspect(data: Table, **options: Unpack[Options]) -> Inspection:
    """How the table is read, and what is in it, under the keys of `dimloss inspect --json`.

    `signal_dimension` counts the dimensions that stand above noise. `outliers` has the ids of the rows that lie
    far outside the rest, or else their numbers from 1.
    """
    request = Request(options, Options)
    request.add_data(data)
    found, notes = request.run(lambda request: _core.inspect(request, True))
    request.tell(notes)
    return cast(Inspection, found)


def intrinsic_dimension(data: Table, **options: Unpack[Options]) -> Dimension:
    """How many dimensions the data really has.

    `estimate` is the rounded `mle`, by Levina & Bickel's likelihood. `eigenvalue` counts the large principal
    axes, and `paper` is the recipe of Gracia et al. (2014). One that the data cannot give is None.
    """
    request = Request(options, Options)
    request.add_data(data)
    found, notes = request.run(lambda request: _core.inspect(request, False))
    request.tell(notes)
    dimension: Dimension = found["intrinsic_dimension"]
    return dimension
