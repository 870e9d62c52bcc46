"""The scale of a table's scores: what the values show, and what to try where they do not."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evalshape.readers.options import ReadOptions
from evalshape.readers.scales import SENTINELS
from evalshape.readers.tables import roles
from evalshape.readers.tables.columns import MANY_COLUMNS, Column

_A_RATE = re.compile(r"\b(acc|accuracy|percent|percentage|pct|rate|winrate|pass (@|at) \d+|em)\b")
_A_PREFERENCE = re.compile(r"\b(win|winner|preference|comparison|delta|diff|reward|margin)\b")


def is_named_a_rate(name: str) -> bool:
    return bool(_A_RATE.search(roles.words_of(name)))


def evident_options(
    options: ReadOptions, scores: Sequence[Column], notes: list[str], *, are_attempts: bool
) -> ReadOptions:
    """The options, with what the scores themselves show of their scale and of unknown values."""
    if options.judge_scale or not scores:
        return options
    numbers = np.concatenate([column.numbers for column in scores[:MANY_COLUMNS]])
    negative = list(set(numbers[numbers < 0].tolist()))
    if len(negative) == 1 and negative[0] in SENTINELS:
        n_negative, n_zeros = np.sum(numbers < 0), np.sum(numbers == 0)
        # With more of them than zeros, -1, 0 and 1 are more likely a loss, a tie and a win.
        may_be_losses = np.isin(numbers, (-1, 0, 1)).all() and (
            n_negative > n_zeros or _A_PREFERENCE.search(roles.words_of(scores[0].name))
        )
        if n_negative <= len(numbers) / 3 and not may_be_losses:
            options = replace(options, missing=[*options.missing, f"{negative[0]:g}"])
            notes.append(f"A score of {negative[0]:g} marks a failed judgment, and is missing.")
    if are_attempts and options.scale is None and numbers.max(initial=0) == 100:
        is_mostly_above_one = np.sum(numbers > 1) > np.sum(numbers > 0) / 2
        if is_mostly_above_one and all(is_named_a_rate(column.name) for column in scores):
            options = replace(options, scale="percent")
            notes.append(f"{scores[0].name!r} runs to 100, so it was read as a percentage.")
    return options
