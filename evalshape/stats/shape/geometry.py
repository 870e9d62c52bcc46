"""Floors, ceilings and the regions between them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalshape.rules import MIN_MODELS
from evalshape.stats.frames import Floats, as_scores, stray_questions, sums_and_counts

REGIONS = ("floor", "hard", "middle", "easy", "ceiling", "thin")
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Geometry:
    """How much of a benchmark no model solves, and how much every model solves."""

    n_models: int
    n_questions: int
    n_floor: int
    n_hard: int
    n_middle: int
    n_easy: int
    n_ceiling: int
    n_thin: int
    floor_share: float
    """NaN when every question is thin, as is `ceiling_share`."""
    ceiling_share: float
    pass_shares: pd.Series = field(repr=False)
    """By question: the mean score of the models that answered it."""
    regions: pd.Series = field(repr=False)
    """By question: `floor`, `hard`, `middle`, `easy`, `ceiling` or `thin`."""


def geometry(frame: pd.DataFrame) -> Geometry:
    """The floor, the ceiling and each question's region, for the pool of models in `frame`.

    `frame` has a row a model and a column a question, with NaN for missing. A question that
    fewer than three models answered is `thin`, and one that none answered is not counted. The
    two shares leave out stray questions, which only an odd model or two have seen.

    >>> geometry(pd.DataFrame([[0, 1, 1], [0, 0, 1], [0, 1, 1]])).regions.tolist()
    ['floor', 'middle', 'ceiling']
    """
    values = as_scores(frame)
    sums, n_models = sums_and_counts(values, axis=0)
    is_asked = n_models > 0
    questions, shares = frame.columns[is_asked], sums[is_asked] / n_models[is_asked]
    regions = regions_of(shares, n_models[is_asked])
    return Geometry(
        n_models=int(np.count_nonzero(sums_and_counts(values, axis=1)[1])),
        **region_sizes(Counter(regions.tolist()), int(stray_questions(values).sum())),
        pass_shares=pd.Series(shares, index=questions, name="pass_share"),
        regions=pd.Series(regions, index=questions, name="region"),
    )


def region_sizes(n_in: Mapping[str, int], n_stray: int) -> dict[str, Any]:
    """The counts and shares of `Geometry`. `n_stray` of the thin questions are in no share."""
    counts = {f"n_{region}": n_in.get(region, 0) for region in REGIONS}
    n_questions = sum(counts.values())
    n_counted = np.nan if counts["n_thin"] == n_questions else n_questions - n_stray
    return {
        "n_questions": n_questions,
        **counts,
        "floor_share": counts["n_floor"] / n_counted,
        "ceiling_share": counts["n_ceiling"] / n_counted,
    }


def regions_of(pass_shares: Floats, n_models: NDArray[np.int64]) -> NDArray[Any]:
    rules = {
        "thin": n_models < MIN_MODELS,
        "floor": pass_shares == 0,
        "ceiling": pass_shares == 1,
        "hard": pass_shares <= 1 / 3 + _ROUNDING,
        "easy": pass_shares > 2 / 3 + _ROUNDING,
    }
    return np.select(list(rules.values()), list(rules), "middle")
