"""Methods × dimensions × measures."""

import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, Unpack

from . import _core
from ._cluster import Executor
from ._custom import Custom
from ._measure import Measure
from ._options import FilePath, StudyOptions
from ._request import Request, literal, warn
from ._stored import Comparison
from ._tables import Table, are_several


def compare(
    data: Table | Mapping[str, Table],
    *,
    methods: str | Iterable[Any] | None = None,
    dims: int | str | Iterable[int] | None = None,
    effort: Literal["quick", "normal", "full"] = "normal",
    measures: str | Measure | Iterable[Any] | None = None,
    k: int | None = None,
    by: str | Measure | Callable[..., float] = "q_nx",
    focus: str | None = None,
    max_loss: float = 0.1,
    repeats: int = 1,
    holdout: float | None = None,
    tune: int | None = None,
    paper: bool = False,
    maps: Mapping[str, Table] | None = None,
    output: FilePath | None = None,
    color: str | Iterable[str] = (),
    executor: Executor | None = None,
    **options: Unpack[StudyOptions],
) -> Comparison:
    """Find which method loses the least of a table, and how few dimensions are enough.

    Parameters
    ----------
    data
        An array, data frame, sparse matrix, AnnData or path. A dictionary of them makes a study.
    methods
        By default, those that suit the data's size. Each is a spec such as "isomap:n_neighbors=12",
        "all", "paper", an estimator, or a function of (X, dims), which also gets a `seed` or `random_state` if
        it takes one. A pair ("name", method) names your own.
    dims
        Just these dimensions. By default, those that the verdict needs.
    effort
        How much is tried beyond what `methods` and `dims` name.
    measures
        Specs such as "trustworthiness", or "all", or "paper". Your own is a function of (X, Y), in a
        `dimloss.Measure` that says which way is better; a pair ("name", measure) names it.
    k
        The neighbourhood size; by default 7.
    by
        The measure that decides the verdict.
    focus
        The name of a method to test against each of the others, over the data sets.
    max_loss
        The loss that the smallest map may have.
    repeats
        The runs of each method that has randomness.
    holdout
        Fits on the other rows, and scores how this share of them is then placed.
    tune
        First gives each built-in method this many trials to find its parameters.
    paper
        Takes the methods, parameters, measures and dimensions of Gracia et al. (2014).
    maps
        Maps made elsewhere, by name. A name may have a list of maps, one for each dimension.
    output
        A folder for the results. Cells are stored there as they finish, so the same call resumes.
    color
        Columns of the data, of its sample sheet or of an AnnData's `obs`, by which the report can colour the
        maps. The page then holds their values.
    executor
        A Dask client or a `concurrent.futures` executor, on which the cells are run.
    **options
        The command's other options, such as `scale`, `metric`, `label`, `seed`, `threads`, `memory`
        and `quiet`. `label` may also be an array.
    """
    request = Request(options, StudyOptions, color)
    if isinstance(data, Mapping) or are_several(data):
        if not data:
            raise ValueError("a comparison needs a data set")
        for key, table in data.items() if isinstance(data, Mapping) else enumerate(data):
            request.add_data(table, f"data[{literal(key)}]", str(key) if isinstance(data, Mapping) else None)
    else:
        request.add_data(data)
    for name, given in (maps or {}).items():
        if not str(name):
            raise ValueError("a map needs a name")
        for table in given if are_several(given) else [given]:
            request.add_map(table, str(name))
    specs = None if methods is None else _split_methods(methods, request) or ["none"]
    if tune and request.customs:
        request.tell(["only the built-in methods are tuned, which gives them an advantage over yours"])
    if options.get("figures") and output is None:
        raise ValueError("figures are written to a folder; give output= too, or pass them to .save()")
    measure_specs, by_spec = request.measure_specs(measures, by)
    compared = request.run(
        lambda request: _core.compare(request, list(request.customs.items())),
        executor,
        methods=specs,
        dims=dims,
        effort=effort,
        measures=measure_specs,
        k=k,
        by=by_spec,
        focus=focus,
        max_loss=max_loss,
        repeats=repeats,
        holdout=holdout,
        tune=tune,
        paper=paper,
        output=output,
    )
    if request.quiet:
        # Even in silence, the result must not lack a method unannounced.
        for failure in compared.failures():
            warn(failure)
    return Comparison(compared)


def _split_methods(methods: Any, request: Request) -> list[str]:
    """Returns the specs of the built-in methods, and adds the others to the request's custom methods."""
    built_in = getattr(sys.modules.get("dimloss._estimator"), "is_built_in", lambda _: False)
    if isinstance(methods, Mapping):
        methods = methods.items()
    elif isinstance(methods, str) or hasattr(methods, "fit_transform") or not isinstance(methods, Iterable):
        methods = [methods]
    specs = []
    for entry in methods:
        given, method = entry if isinstance(entry, tuple) and len(entry) == 2 else (None, entry)
        if isinstance(method, str) or built_in(method):
            specs.append(method if isinstance(method, str) else method._spec_within(request.keywords))
            if given not in (None, specs[-1]):
                request.tell([f"a built-in method goes by its spec, so {given!r} is called {specs[-1]}"])
        else:
            custom = Custom(method)
            name = stem = custom.name() if given is None else str(given)
            for copy in range(2, len(request.customs) + 2):
                name = f"{stem} {copy}" if name in request.customs else name
            request.customs[name] = custom
    return specs
