"""The paired statistics of many pairs of models at once, from matrix products."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from evalshape.stats.comparing.clusters import (
    CLUSTER_FIELDS,
    Clusters,
    cluster_errors,
    clustered_quantile,
    clustered_tail,
    t_quantile,
)
from evalshape.stats.comparing.intervals import Confidence
from evalshape.stats.comparing.scores import joined, mean_errors
from evalshape.stats.frames import Floats, has_missing, is_pass_fail

Rows = NDArray[np.intp]
Columns = dict[str, Any]

# The error is never taken to be less than if this many questions had differed by the largest
# difference seen. Without it, two models that agree on a short eval would get a zero width.
_FEWEST_DIFFERING = 4
_CHUNK_CELLS = 250_000


def differences(values: Floats, a: Rows, b: Rows, clusters: Clusters | None) -> Columns:
    """For each i, row a[i] minus row b[i] over the questions that both answered."""
    is_binary = is_pass_fail(values)
    with np.errstate(divide="ignore", invalid="ignore"):
        pairs = _moments(values, a, b, is_binary)
    largest = np.ones(len(a))
    if not is_binary:
        # It is at most 1, so it matters only where the squares fall short of the minimum.
        close = np.flatnonzero(pairs["squares"] < _FEWEST_DIFFERING + 1)
        for chunk in _chunks(len(close), values.shape[1]):
            gaps = np.abs(values[a[close[chunk]]] - values[b[close[chunk]]])
            largest[close[chunk]] = np.fmax.reduce(gaps, axis=1)
        is_same = largest < 1e-12
        pairs["difference"][is_same] = pairs["squares"][is_same] = 0
        largest[is_same] = 1
    n = pairs["n_questions"]
    pairs["paired_sem"] = np.sqrt(pairs["squares"] / np.where(n > 1, n * (n - 1), np.nan))
    pairs["least_sem"] = least_sem(n, largest)
    pairs["unclustered_degrees"] = n - 1
    squares, cubes = pairs.pop("squares"), pairs.pop("cubes")
    # The mean's third cumulant over its variance.
    pairs["skew"] = np.where(squares > 1e-9, cubes / np.maximum(squares * n, 1e-9), 0)
    return pairs | _clustered(values, a, b, clusters)


def least_sem(n_questions: Floats, largest: Floats | float = 1.0) -> Floats:
    sem: Floats = (
        np.sqrt(_FEWEST_DIFFERING) * largest / np.where(n_questions > 1, n_questions, np.nan)
    )
    return sem


def p_values(pairs: Columns, confidence: Confidence) -> tuple[Floats, Floats]:
    """Two-sided, for no difference: allowing for clusters, then not. NaN below two questions."""

    def t(sem: str) -> Floats:
        size = np.abs(pairs["difference"])
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio: Floats = np.where(size > 0, size / pairs[sem], 0 * pairs[sem])
        return ratio

    plain = 2 * special.stdtr(pairs["unclustered_degrees"], -t("paired_sem"))
    if confidence.interval == "textbook":
        clustered = 2 * special.stdtr(pairs["n_clusters"] - 1, -t("clustered_sem"))
        return np.where(np.isnan(clustered), plain, clustered), plain
    plain = np.maximum(plain, 2 * special.ndtr(-t("least_sem")))
    return np.fmax(plain, 2 * clustered_tail(pairs, t("cr2_sem"))), plain


def tested(pairs: Columns, confidence: Confidence) -> Columns:
    """With `p_values` as two more columns."""
    p, unclustered_p = p_values(pairs, confidence)
    return pairs | {"p_value": p, "unclustered_p_value": unclustered_p}


def difference_interval(pairs: Columns, confidence: Confidence) -> tuple[Floats, Floats]:
    """It leaves out zero exactly when the p-value is under 1 − level."""
    difference, tail = pairs["difference"], confidence.alpha / 2
    half = t_quantile(pairs["unclustered_degrees"], tail) * pairs["paired_sem"]
    if confidence.interval == "textbook":
        clustered = t_quantile(pairs["n_clusters"] - 1, tail) * pairs["clustered_sem"]
        half = np.where(np.isnan(clustered), half, clustered)
        return difference - half, difference + half
    half = np.maximum(half, confidence.z * pairs["least_sem"])
    half = np.fmax(half, clustered_quantile(pairs, tail) * pairs["cr2_sem"])
    low, high = difference - half, difference + half
    # When a few wins all go one way, the truth lies beyond the t interval on that side more
    # often than it should. The Cornish-Fisher term for skew moves that end out.
    shift = (2 * confidence.z**2 + 1) / 6 * pairs["skew"]
    low = np.maximum(low + np.minimum(shift, 0), np.where(low > 0, low / 2, -1))
    high = np.minimum(high + np.maximum(shift, 0), np.where(high < 0, high / 2, 1))
    return low, high


def _moments(values: Floats, a: Rows, b: Rows, is_binary: bool) -> Columns:
    # Counts are exact in float32, which is twice as fast.
    x: Floats = values.astype(np.float32 if is_binary else np.float64, copy=False)
    is_known = None
    if has_missing(x):
        is_known = (~np.isnan(x)).astype(x.dtype)
        x = np.fmax(x, 0)

    def both_ways(left: Floats, right: Floats | None) -> tuple[Floats, Floats]:
        """Σ left·right with left from a and right from b, then the reverse. None is all ones."""
        if right is None:
            totals = left.sum(axis=1, dtype=np.float64)
            return totals[a], totals[b]
        product = left @ right.T
        return product[a, b].astype(np.float64), product[b, a].astype(np.float64)

    n = np.full(len(a), float(x.shape[1])) if is_known is None else both_ways(is_known, is_known)[0]
    sum_a, sum_b = both_ways(x, is_known)
    cross = both_ways(x, x)[0]
    if is_binary:
        square_a, square_b, cubes = sum_a, sum_b, sum_a - sum_b
        solved_a, solved_b, solved_by_both = sum_a, sum_b, cross
    else:
        squared, is_solved = x * x, (x > 0).astype(np.float32)
        square_a, square_b = both_ways(squared, is_known)
        (aaa, bbb), (aab, abb) = both_ways(squared * x, is_known), both_ways(squared, x)
        cubes = aaa - 3 * aab + 3 * abb - bbb
        solved_a, solved_b = both_ways(is_solved, is_known)
        solved_by_both = both_ways(is_solved, is_solved)[0]
    difference = (sum_a - sum_b) / n
    squares = square_a + square_b - 2 * cross
    spread_a, spread_b = square_a - sum_a**2 / n, square_b - sum_b**2 / n
    varies = np.minimum(spread_a, spread_b) > 1e-13 * n
    correlation = (cross - sum_a * sum_b / n) / np.sqrt(spread_a * spread_b)
    return {
        "n_questions": n,
        "score_a": sum_a / n,
        "score_b": sum_b / n,
        "difference": difference,
        "squares": np.maximum(squares - n * difference**2, 0),
        "cubes": cubes - 3 * difference * squares + 2 * n * difference**3,
        "correlation": np.where(varies, correlation.clip(-1, 1), np.nan),
        "n_only_a": solved_a - solved_by_both,
        "n_only_b": solved_b - solved_by_both,
    }


def _clustered(values: Floats, a: Rows, b: Rows, clusters: Clusters | None) -> Columns:
    columns = {name: np.full(len(a), np.nan) for name in CLUSTER_FIELDS}
    if clusters is None:
        return columns
    sums = clusters.sums(values)
    has_gaps = np.isnan(sums.sum(axis=1))
    is_gapped = has_gaps[a] | has_gaps[b]
    whole, gapped = np.flatnonzero(~is_gapped), np.flatnonzero(is_gapped)
    parts = [
        cluster_errors(sums[a[whole[chunk]]] - sums[b[whole[chunk]]], clusters.sizes[None])
        for chunk in _chunks(len(whole), sums.shape[1])
    ] + [
        mean_errors(values[a[gapped[chunk]]] - values[b[gapped[chunk]]], clusters)
        for chunk in _chunks(len(gapped), values.shape[1])
    ]
    found = joined([{name: part[name] for name in CLUSTER_FIELDS} for part in parts])
    for name, column in columns.items():
        column[np.concatenate([whole, gapped])] = found[name]
    return columns


def _chunks(n_pairs: int, width: int) -> Iterator[slice]:
    step = max(1, _CHUNK_CELLS // width)
    return (slice(start, start + step) for start in range(0, n_pairs, step))
