"""How keywords are read, and how messages and printed calls name them."""

import inspect
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dimloss
import numpy as np
import pytest
from dimloss._options import Options, StudyOptions

pytestmark = pytest.mark.filterwarnings("ignore::dimloss.DimlossWarning")

FUNCTIONS = [dimloss.compare, dimloss.score, dimloss.embed, dimloss.plot, dimloss.refine, dimloss.tune]
KEYWORDS = StudyOptions.__optional_keys__.union(*(inspect.signature(function).parameters for function in FUNCTIONS))
# A value other than the default for each option of reading and running.
CHANGED = {
    "label": "none",
    "id": 1,
    "drop": ["f"],
    "label_file": "labels.csv",
    "vectors": "none",
    "booleans": "numbers",
    "missing_code": [-999, "ND"],
    "transpose": True,
    "missing": "mean",
    "prepare": "quantile",
    "scale": "minmax",
    "metric": "cosine",
    "format": "csv",
    "separator": "\t",
    "decimal": "point",
    "encoding": "utf-8",
    "skip": 0,
    "header_rows": 1,
    "seed": 3,
    "memory": 10**9,
}


def printed_call(result):
    return next(line.strip() for line in str(result).splitlines() if "dimloss.embed" in line)


def test_every_option_that_a_message_names_is_a_keyword():
    hinted = {keyword.removesuffix("=") for keyword in dimloss._core.hinted_keywords()}
    assert {"scale", "missing", "maps", "figures"} <= hinted <= KEYWORDS


@pytest.mark.parametrize("function", FUNCTIONS)
def test_every_flag_is_a_keyword(function, binary):
    flags = re.findall(r"^ +(?:-\w, )?--([\w-]+)", binary(f"help {function.__name__}"), re.MULTILINE)
    parameters = inspect.signature(function).parameters
    (options,) = parameters["options"].annotation.__args__
    keywords = options.__optional_keys__ | parameters.keys()
    # A function returns its result, and `--map` is `maps`.
    assert {flag.replace("-", "_") for flag in flags} - keywords <= {"help", "json", "output", "map"}
    assert "scale" in flags


@pytest.mark.parametrize("name", sorted(Options.__optional_keys__ - {"threads", "quiet", "use_rep"}))
def test_a_printed_call_repeats_each_option(name, frame):
    table = frame.drop(columns="kind")
    (table.T if name == "transpose" else table).to_csv("table.txt", sep="\t")
    frame["kind"].to_csv("labels.csv")
    result = dimloss.compare("table.txt", methods="random_projection", dims=2, **{name: CHANGED[name]})
    assert f", {name}=" in printed_call(result)
    assert np.array_equal(eval(printed_call(result)), result.map("random_projection"))


def test_a_printed_call_names_the_users_table_and_labels(X, y):
    result = dimloss.compare({'a "b"': X}, methods="pca", dims=2, label=y)
    assert printed_call(result) == r'dimloss.embed(data["a \"b\""], "pca", dims=2, label=labels)'


def test_names_may_hold_commas_and_other_signs(frame, X):
    table = frame.rename(columns={"f": "weight, kg", "a": "x, cm"})
    result = dimloss.compare(table, methods="pca", dims=2, drop=["weight, kg"], maps={"k=5": X[:, [5, 0]]})
    assert np.array_equal(result.map("pca"), dimloss.embed(X[:, :5], "pca"))
    assert np.array_equal(result.map("k=5"), X[:, [5, 0]])
    assert np.array_equal(eval(printed_call(result), {"dimloss": dimloss, "data": table}), result.map("pca"))
    assert dict(dimloss.score(X, table, map_columns=["x, cm", "b"])) == dict(dimloss.score(X, X[:, :2]))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("dims", [[2, 3, 4], "2..4", "2,3-4", range(2, 5), np.arange(2, 5), ["2", "3..4"], {4, 3, 2}]),
        ("methods", [["pca", "svd"], "pca,svd", ["pca,svd"], ("pca", "none", "svd")]),
        ("k", [5, "5", np.int8(5), [5]]),
        ("drop", [["a", "b"], "a,b", (1, 2), np.array(["a", "b"])]),
        ("scale", ["standard", "Standard"]),
        ("memory", [10**9, "1GB", "1 gb"]),
        ("trend", [(4, 2), "4,2", [4, 2]]),
        ("threshold", [-0.5, "-0.5"]),
        ("max_loss", [0.1, None, "0.1"]),
        ("tune", [None, False]),
        ("exact", [True, np.True_]),
        ("output", ["out", Path("out")]),
    ],
)
def test_a_value_may_be_given_in_several_ways(name, values, frame, findings):
    def found(value):
        result = dimloss.compare(frame, **{"methods": "pca", "dims": 2, name: value}).to_dict()
        return findings(result), result["settings"] | {"input": None}

    first, *others = map(found, values)
    assert all(other == first for other in others)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"scale": "standrd"},
            '\'standrd\' for scale: it must be "none", "standard", "minmax" or "robust"; did you mean "standard"?',
        ),
        ({"map_metric": "manhattan"}, 'for map_metric: it must be "euclidean" or "cosine"'),
        ({"format": "doc"}, 'for format: it must be "csv", "xlsx"'),
        ({"k": 0}, "invalid value '0' for k: it must be a whole number from 1"),
        ({"seed": -1}, "for seed: it must be a whole number from 0"),
        ({"repeats": 2.5}, "'2.5' for repeats: it must be a whole number"),
        ({"holdout": True}, "for holdout: it is not a switch"),
        ({"paper": "no"}, "for paper: it must be True or False"),
        ({"memory": "lots"}, 'for memory: it must be a number of bytes, or a size such as "8GB"'),
        ({"methods": ["pca", "isomp"]}, "'isomp' for methods: "),
        ({"figures": ["jpg"], "output": "out"}, 'for figures: it must be "svg", "png" or "pdf"'),
        ({"exact": True, "sample": 30}, "exact= cannot be used with sample="),
        ({"by_id": True, "by_order": True}, "by_order= cannot be used with by_id="),
        ({"label": [1, 2], "label_file": "labels.csv"}, "label= names a column of that file"),
        ({"max_loss": 10}, "max_loss= must be from 0 to 1"),
    ],
)
def test_a_bad_value_is_refused_by_its_keyword(options, message, X):
    with pytest.raises(ValueError, match=re.escape(message)):
        dimloss.compare(X, **options)


@pytest.mark.parametrize("executor", [None, ThreadPoolExecutor(1)])
def test_notes_and_reports_name_keywords_and_no_flag(executor, frame):
    frame["a"] *= 1000
    with pytest.warns(dimloss.DimlossWarning) as warnings:
        result = dimloss.compare(frame, methods="pca", dims=2, sample=30, executor=executor)
    for text in ["\n".join(str(warning.message) for warning in warnings), str(result.to_dict())]:
        assert 'scale="standard"' in text
        assert "exact=True" in text
        assert "--" not in text
    assert "scale=&quot;standard&quot;" in result._core.html()
