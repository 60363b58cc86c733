"""Scores of given maps, also in the forms that scikit-learn takes."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, Unpack, overload

import numpy as np

from . import _core, _held_out
from ._anndata import add_columns, require_anndata
from ._cluster import Executor
from ._custom import steps_of
from ._measure import Measure
from ._options import FilePath, MapOptions, ScoringOptions
from ._request import Request
from ._scores import Scores, ScoresByMap
from ._tables import Frame, Table, floats, frame_of, is_sparse

_METRICS = {name: name for name in ("euclidean", "cosine", "correlation", "manhattan", "gower", "precomputed")}
_METRICS |= {"l2": "euclidean", "minkowski": "euclidean", "l1": "manhattan", "cityblock": "manhattan"}


# A table may be anything, so the signatures overlap.
@overload
def score(
    data: Table,
    map: dict[str, Table],
    *,
    measures: str | Measure | Iterable[Any] | None = ...,
    k: int | None = ...,
    pointwise: bool | FilePath | None = ...,
    report: FilePath | None = ...,
    figures: str | Iterable[str] = ...,
    color: str | Iterable[str] = ...,
    executor: Executor | None = ...,
    key_added: str | None = ...,
    **options: Unpack[MapOptions],
) -> ScoresByMap: ...
@overload
def score(
    data: Table,
    map: Table,
    *,
    measures: str | Measure | Iterable[Any] | None = ...,
    k: int | None = ...,
    pointwise: bool | FilePath | None = ...,
    report: FilePath | None = ...,
    figures: str | Iterable[str] = ...,
    color: str | Iterable[str] = ...,
    executor: Executor | None = ...,
    key_added: str | None = ...,
    **options: Unpack[MapOptions],
) -> Scores: ...
def score(
    data: Table,
    map: Table,
    *,
    measures: str | Measure | Iterable[Any] | None = None,
    k: int | None = None,
    pointwise: bool | FilePath | None = None,
    report: FilePath | None = None,
    figures: str | Iterable[str] = (),
    color: str | Iterable[str] = (),
    executor: Executor | None = None,
    key_added: str | None = None,
    **options: Unpack[MapOptions],
) -> Scores | ScoresByMap:
    """Score a map made by any tool, or a dictionary of maps by their names.

    Parameters
    ----------
    data, map
        Arrays, data frames, sparse matrices, AnnData or paths. If both have ids, rows are joined by id.
        With an AnnData, a map may be a key of its `obsm`, and `use_rep` names the array that it was made from.
    measures
        Specs such as "q_t:alpha=0.3", or "all", or "paper", or a `dimloss.Measure`.
    k
        The neighbourhood size; by default 7.
    pointwise
        True keeps each row's own scores, and its false and missing neighbours, in `.rows`. A path also writes
        them to a CSV file.
    report
        An HTML file for a report on the map.
    figures
        "png" or "pdf", to add to the SVG files that go with the report.
    color
        Columns of the data, of its sample sheet or of an AnnData's `obs`, by which the report can colour the
        map. The page then holds their values.
    executor
        A Dask client or a `concurrent.futures` executor, whose workers share the rows.
    key_added
        Stores each row's scores in an AnnData's `obs`: "umap" gives `umap_q_nx`, and so on. With several maps,
        the map's name comes after the key.
    **options
        The command's other options, such as `scale`, `metric`, `label`, `exact`, `sample` and `quiet`.
    """
    require_anndata(data, "key_added", key_added)
    request = Request(options, MapOptions, color)
    request.add_data(data)
    are_several = isinstance(map, Mapping)
    if are_several and not (map and all(str(name) for name in map)):
        raise ValueError("a dictionary of maps needs at least one, and each needs a name")
    for name, table in map.items() if are_several else [(None, map)]:
        request.add_map(table, str(name) if are_several else None)
    specs, _ = request.measure_specs(measures)
    found = request.run(
        lambda request: _core.score(request, pointwise is True or key_added is not None),
        executor,
        measures=specs,
        k=k,
        pointwise=None if isinstance(pointwise, bool) else pointwise,
        report=report,
        figures=figures,
    )
    by_map = ScoresByMap(found)
    for own, (name, scores) in zip(found["maps"], by_map.items(), strict=True):
        subject = f"{name}: " if are_several else ""
        request.tell(f"{subject}{measure} is undefined: {reason}" for measure, reason in scores.undefined.items())
        if key_added is not None:
            numbers = scores.rows.drop(columns=["false_neighbors", "missing_neighbors"])
            add_columns(data, f"{key_added}_{name}" if are_several else key_added, numbers, own["rows"]["place"])
    return by_map if are_several else Scores(found)


def _features(table: Table) -> Frame:
    """Reads a table as scikit-learn does: every column is a feature, and rows go by their order."""
    return frame_of(table if isinstance(table, Frame) or is_sparse(table) else floats(table))


def _score_by(spec: str, data: Table, map: Table, k: int | None, options: MapOptions) -> Scores:
    scores = score(_features(data), _features(map), measures=spec, k=k, **options)
    for measure, reason in scores.undefined.items():
        raise ValueError(f"{measure} is undefined: {reason}")
    return scores


def trustworthiness(
    X: Table, X_embedded: Table, *, n_neighbors: int = 5, metric: str | Callable[..., float] = "euclidean"
) -> float:
    """How few of each row's neighbours in the map are strangers in the data, from 0 to 1.

    It replaces `sklearn.manifold.trustworthiness`. It is always exact, and builds no n × n array, except for a
    metric that dimloss lacks and so leaves to scikit-learn. Of tied distances, the earlier row counts as nearer.
    """
    data = _features(X)
    if n_neighbors >= data.shape[0] / 2:
        raise ValueError(f"n_neighbors ({n_neighbors}) should be less than n_samples / 2 ({data.shape[0] / 2})")
    own: Any = _METRICS.get(metric) if isinstance(metric, str) else None
    if own is None:
        from sklearn.metrics import pairwise_distances

        data, own = frame_of(pairwise_distances(X, metric=metric)), "precomputed"
    # This function has no `memory` keyword, so the budget grows with the data.
    memory = 2 * 10**9 + 64 * data.shape[0] * (data.shape[1] + 2 * int(n_neighbors))
    options = MapOptions(metric=own, exact=True, memory=memory, quiet=True)
    return _score_by("trustworthiness", data, X_embedded, n_neighbors, options)["trustworthiness"]


def scorer(
    measure: str = "auc_r_nx", *, k: int | None = None, **options: Unpack[ScoringOptions]
) -> Callable[..., float]:
    """A `scoring=` for scikit-learn's searches, which judges `estimator.transform(X)` against `X`.

    It gives the measure's value, negated if lower is better. `y` serves as the labels if the measure needs them.
    The options are those of `score`; pass `scale` here too if the estimator scales the columns.

    On precomputed distances, a search gives only each held-out row's distances to the fitted rows. The row's
    neighbours among those are then judged, by auc_r_nx, q_nx, trustworthiness or continuity.
    """
    _judged_by(measure)
    return partial(_judge, measure=measure, k=k, options=options)


def _judged_by(measure: str) -> tuple[str, float, bool]:
    """A measure's key in results, the sign that makes a higher value better, and whether it needs labels."""
    key, sign, needs_labels = _core.measure(measure)
    if sign is None:
        raise ValueError(f"{measure} does not say which map is better; try auc_r_nx")
    return key, sign, needs_labels


# Pickled scorers name this function and its keywords.
def _judge(estimator: Any, X: Table, y: Any = None, *, measure: str, k: int | None, options: Any) -> float:
    key, sign, needs_labels = _judged_by(measure)
    first, *_ = steps_of(estimator) or [None]
    if "precomputed" in (options.get("metric"), getattr(first, "metric", None)):
        options = options | {"metric": "precomputed"}
        if not is_sparse(X) and not _held_out.is_distance_matrix(distances := floats(X)):
            return sign * _held_out.judge(estimator, distances, key, k, options.get("map_metric"))
    if needs_labels and y is not None:
        options = options | {"label": np.asarray(y)}
    return sign * _score_by(measure, X, estimator.transform(X), k, options)[key]
