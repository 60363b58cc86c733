"""Recomputes the cases in worked.json, which are small enough to do by hand, from the inputs that it holds."""

import json
from typing import Any

import numpy as np
from scipy import stats
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist

from .common import FIXTURES


def stability(dims: list[int], quality: list[float]) -> float | None:
    if len(dims) < 2:
        return None
    run, rise = np.diff(dims), np.diff(quality)
    rise = np.where(abs(rise) <= 1e-9, 0, rise)
    trend = 2 / np.pi * np.arctan((rise / run).mean())
    return float(np.average(np.where(rise == 0, trend, np.sign(rise)), weights=np.hypot(run, rise)))


def modified_correlation(a: list[float], b: list[float]) -> float | None:
    if min(np.ptp(a), np.ptp(b)) <= 1e-9:
        return None
    variations = [stats.variation(a), stats.variation(b)]
    return float(abs(stats.pearsonr(a, b).statistic) - 1 + min(variations) / max(variations))


def wilcoxon_tests(a: list[float], b: list[float]) -> dict[str, float]:
    """One-sided p-values that `a` is less than `b`. They are exact under 50 values with no ties."""
    gaps = np.array([first - second for first, second in zip(a, b, strict=True) if first != second])
    rank_sum, signed = (
        "exact" if len(a) < 50 and len(set(values)) == len(values) else "asymptotic" for values in (a + b, abs(gaps))
    )
    return {
        "rank_sum_p": stats.mannwhitneyu(a, b, alternative="less", method=rank_sum).pvalue,
        "signed_rank_p": stats.wilcoxon(gaps, alternative="less", method=signed, correction=True).pvalue,
    }


def farthest_first(profiles: list[list[float]], clusters: int) -> dict[str, Any]:
    distances, centres = cdist(profiles, profiles), [np.mean(profiles, axis=1).argmin()]
    while len(centres) < clusters:
        centres.append(distances[centres].min(0).argmax())
    return {"centres": centres, "assignment": distances[centres].argmin(0)}


def topographic_function(case: dict[str, Any]) -> list[float]:
    grid, units = case["grid"], len(case["grid"])
    first, second = np.argsort(cdist(case["X"], case["prototypes"]), axis=1, kind="stable")[:, :2].T
    linked = np.zeros((units, units), dtype=bool)
    linked[first, second] = linked[second, first] = True

    def phi(s: int) -> float:
        if s > 0:
            return float((linked & (cdist(grid, grid, "chebyshev") > s)).sum() / units)
        if s < 0:
            return float(((cdist(grid, grid, "cityblock") == 1) & (shortest_path(linked) > -s)).sum() / units)
        return phi(1) + phi(-1)

    return [phi(s) for s in case["s"]]


def files() -> dict[str, Any]:
    cases = json.loads((FIXTURES / "reference" / "worked.json").read_text())
    for case in cases["stability"]:
        case["value"] = stability(case["dims"], case["quality"])
    for case in cases["modified_correlation"]:
        case["value"] = modified_correlation(case["a"], case["b"])
    for case in cases["tests"]:
        case |= wilcoxon_tests(case["a"], case["b"])
    cases["farthest_first"] |= farthest_first(cases["farthest_first"]["profiles"], cases["farthest_first"]["clusters"])
    cases["topographic_function"]["value"] = topographic_function(cases["topographic_function"])
    rng = np.random.default_rng(0)
    # Whole numbers from a small range have ties.
    tables = [
        rng.integers(most, size=(count, k)) + np.arange(k) for count, k, most in [(6, 3, 99), (11, 7, 6), (5, 40, 90)]
    ]
    cases["friedman"] = [
        {
            "blocks": blocks,
            "p": stats.friedmanchisquare(*blocks.T).pvalue,
            "range": stats.studentized_range.ppf(0.95, blocks.shape[1], np.inf),
        }
        for blocks in tables
    ]
    return {"reference/worked.json": cases}
