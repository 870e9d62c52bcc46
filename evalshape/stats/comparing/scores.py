"""Each model's score with its error bars (Miller, "Adding Error Bars to Evals", 2411.00640)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalshape.errors import InputError
from evalshape.stats.comparing.clusters import (
    CLUSTER_FIELDS,
    Clusters,
    cluster_errors,
    without_correction,
)
from evalshape.stats.comparing.intervals import Confidence, Interval, score_interval
from evalshape.stats.frames import (
    Floats,
    aligned,
    as_scores,
    is_complete,
    narrowed_blocks,
    row_blocks,
)


def scores(
    frame: pd.DataFrame,
    *,
    clusters: Any = None,
    level: float = 0.95,
    interval: Interval = "small_sample",
    cluster_correction: bool = True,
) -> pd.DataFrame:
    """By model: `score`, `sem`, `clustered_sem`, `sem_ratio`, `ci_low`, `ci_high` and `rank`.

    `frame` has a row a model and a column a question, with attempts averaged and NaN for missing.
    `clusters` names each question's cluster: a Series or dict by question, or a list.
    `interval="textbook"` gives score ± z·SEM, and `cluster_correction=False` gives Miller's
    clustered SEM, without G/(G − 1). Partial models have no rank.

    >>> scores(pd.DataFrame([[1, 0, 1, 1]], index=["a"])).loc["a", ["score", "sem"]].tolist()
    [0.75, 0.25]
    """
    values, confidence = as_scores(frame), Confidence(level, interval)
    errors = mean_errors(values, Clusters.of(clusters, frame.columns))
    if not cluster_correction:
        errors["clustered_sem"] = without_correction(errors)
    table = error_bars(errors, confidence, frame.index)
    table["is_complete"] = is_complete(values)
    table["rank"] = ranks(table["score"], table["is_complete"])
    return table


def skill_scores(
    frame: pd.DataFrame, skills: Any, *, clusters: Any = None, level: float = 0.95
) -> pd.DataFrame:
    """As `scores`, a row for each `model` and each `skill` of which it answered a question.

    `skills` names each question's skill, in the same forms as `clusters`.
    """
    values, confidence = as_scores(frame), Confidence(level)
    codes, names = pd.factorize(aligned(skills, frame.columns, "skills"))
    if not len(names):
        raise InputError("`skills` gives no question a skill.")
    grouping = Clusters.of(clusters, frame.columns)
    parts = []
    for code in range(len(names)):
        columns = np.flatnonzero(codes == code)
        parts.append(mean_errors(values, grouping and grouping.among(columns), columns))
    table = error_bars(joined(parts), confidence)
    table.insert(0, "skill", names.repeat(len(frame)))
    table.insert(0, "model", frame.index.to_flat_index()[np.tile(range(len(frame)), len(names))])
    return table[table["n_questions"] > 0].reset_index(drop=True)


def mean_errors(
    values: Floats, clusters: Clusters | None, columns: NDArray[np.intp] | None = None
) -> dict[str, Floats]:
    """By row: `n_questions`, `score`, `squares` (about the mean), `sem` and `CLUSTER_FIELDS`."""
    if columns is None:
        return joined(
            [
                _block_errors(block, clusters and clusters.among(seen))
                for _, seen, block in narrowed_blocks(values)
            ]
        )
    if columns[-1] - columns[0] + 1 == len(columns):
        return mean_errors(values[:, columns[0] : columns[-1] + 1], clusters)
    blocks = row_blocks(values[:, : len(columns)])
    return joined([_block_errors(values[rows][:, columns], clusters) for rows in blocks])


def error_bars(
    errors: dict[str, Floats], confidence: Confidence, index: pd.Index | None = None
) -> pd.DataFrame:
    with np.errstate(divide="ignore", invalid="ignore"):
        low, high = score_interval(errors, confidence)
        ratio = np.where(errors["sem"] > 0, errors["clustered_sem"] / errors["sem"], np.nan)
    columns = {
        "n_questions": errors["n_questions"].astype(np.int64),
        "n_clusters": pd.array(errors["n_clusters"], dtype="Int64"),
        "score": errors["score"],
        "sem": errors["sem"],
        "clustered_sem": errors["clustered_sem"],
        "sem_ratio": ratio,
        "ci_low": low,
        "ci_high": high,
    }
    return pd.DataFrame(columns, index=index)


def ranks(score: Any, is_ranked: Any = True) -> pd.arrays.IntegerArray:
    """1 for the best. Scores that differ only by rounding share the better rank."""
    losses = np.where(is_ranked, -np.asarray(score, np.float64).round(10), np.nan)
    return pd.arrays.IntegerArray(1 + np.sort(losses).searchsorted(losses), np.isnan(losses))


def joined(parts: Sequence[dict[str, Any]]) -> dict[str, Any]:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _block_errors(scores: Floats, clusters: Clusters | None) -> dict[str, Floats]:
    block = scores.astype(np.float64, order="C")
    totals, n = block.sum(axis=1), np.full(len(block), float(block.shape[1]))
    is_missing = np.isnan(block) if np.isnan(totals).any() else None
    if is_missing is not None:
        block[is_missing] = 0
        totals, n = block.sum(axis=1), n - is_missing.sum(axis=1)
    score = totals / np.where(n > 0, n, np.nan)
    block -= score[:, None]
    if is_missing is not None:
        block[is_missing] = 0
    squares = np.vecdot(block, block)
    squares[squares < 1e-24] = 0
    sem = np.sqrt(squares / np.where(n > 1, n * (n - 1), np.nan))
    errors = {"n_questions": n, "score": score, "squares": squares, "sem": sem}
    if clusters is None:
        return errors | dict.fromkeys(CLUSTER_FIELDS, np.full(len(block), np.nan))
    sizes = clusters.sizes[None] if is_missing is None else clusters.sums(~is_missing)
    return errors | cluster_errors(clusters.sums(block), sizes)
