"""Pairs and rank intervals for pools too large to compare whole."""

from __future__ import annotations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalshape.stats.comparing.clusters import Clusters, clustered_quantile, t_quantile
from evalshape.stats.comparing.differences import Columns, Rows, differences
from evalshape.stats.comparing.intervals import Confidence
from evalshape.stats.comparing.scores import joined, mean_errors, ranks
from evalshape.stats.frames import Floats, row_blocks, sums_and_counts

N_LEADERS = 50
N_NEIGHBOURS = 2
_BLOCK_MODELS = 16


def is_leading_or_near(a: Rows, b: Rows) -> NDArray[np.bool_]:
    """For places a < b in the order of the scores."""
    return (b < N_LEADERS) | (b - a <= N_NEIGHBOURS)


def leading_and_near_pairs(
    values: Floats, order: Rows, clusters: Clusters | None
) -> tuple[Columns, Rows, Rows]:
    """The statistics of those pairs and their places in `order`, which lists rows best first."""
    parts = []
    for start in [0, *range(N_LEADERS, len(order), _BLOCK_MODELS)]:
        first = max(0, start - N_NEIGHBOURS)
        rows = order[first : start + (_BLOCK_MODELS if start else N_LEADERS)]
        a, b = np.triu_indices(len(rows), 1)
        is_wanted = is_leading_or_near(a + first, b + first) & (b + first >= start)
        a, b = a[is_wanted], b[is_wanted]
        parts.append(differences(values[rows], a, b, clusters) | {"a": a + first, "b": b + first})
    pairs = joined(parts)
    return pairs, pairs.pop("a"), pairs.pop("b")


def bounded_rank_table(
    values: Floats, rows: Rows, score: pd.Series, clusters: Clusters | None, confidence: Confidence
) -> pd.DataFrame:
    """Like `all_pairs.rank_table` for the given rows, in linear time and somewhat wider.

    Each model gets an interval for its lead over the pool's pass shares, which takes out the
    difficulty that models share. Two models differ when their intervals do not meet: the error of
    a difference is at most the sum of the two errors. Bonferroni's correction replaces Holm's.
    """
    sums, counts = sums_and_counts(values, axis=0)
    pass_shares = (sums / np.maximum(counts, 1)).astype(values.dtype)
    blocks = row_blocks(values[: len(rows)])
    lead = joined([mean_errors(values[rows[block]] - pass_shares, clusters) for block in blocks])
    tail = confidence.alpha / 2 / (len(rows) - 1)
    n = lead["n_questions"]
    plain = t_quantile(n - 1, tail) * np.maximum(lead["sem"], 1 / n)
    clustered = clustered_quantile(lead, tail) * lead["cr2_sem"]
    table = {"rank": ranks(score).to_numpy(np.int64)}
    for prefix, half in (("", np.fmax(plain, clustered)), ("unclustered_", plain)):
        half = np.nan_to_num(half, nan=np.inf)
        low, high = lead["score"] - half, lead["score"] + half
        n_better = len(rows) - np.searchsorted(np.sort(low), high, side="right")
        n_worse = np.searchsorted(np.sort(high), low, side="left")
        table[f"{prefix}rank_low"] = np.minimum(1 + n_better, table["rank"])
        table[f"{prefix}rank_high"] = np.maximum(len(rows) - n_worse, table["rank"])
    return pd.DataFrame(table, score.index)
