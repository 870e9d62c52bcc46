"""The scale and the rounding of a leaderboard's printed scores."""

from __future__ import annotations

import math
from dataclasses import dataclass
from statistics import median_low

from evalshape.errors import ReadError
from evalshape.readers.tables.cells import Cells, texts
from evalshape.readers.tables.spelling import Score, parse_score

Cell = tuple[int, int]
"""Row and column."""


@dataclass
class Series:
    """The printed scores of one benchmark and metric, which share a scale."""

    name: str
    scores: dict[Cell, Score]
    is_percent: bool | None = None
    """Set if a heading says so; else `settle_scales` sets it."""

    def n_above_one(self) -> int:
        return sum(score.value > 1 or score.is_percent for score in self.scores.values())

    def n_nonzero(self) -> int:
        return sum(score.value != 0 for score in self.scores.values())


def printed_scores(cells: Cells, position: int) -> dict[int, Score]:
    """By row, without the unknown ones."""
    cells.parsed([position])
    parsed = enumerate(map(parse_score, texts(cells.batch.columns[position])))
    return {row: score for row, score in parsed if score and not math.isnan(score.value)}


def settle_scales(cells: Cells, every: list[Series]) -> None:
    stated = cells.options.scale
    unsettled = [series for series in every if series.is_percent is None]
    above_one = [series for series in unsettled if series.n_above_one()]
    plainly_percent = [s for s in above_one if s.n_above_one() >= s.n_nonzero() / 2]
    for series in unsettled:
        if stated == "fraction":
            # The flag speaks for the columns in doubt, so a table can have both kinds.
            series.is_percent = series in plainly_percent and len(above_one) < len(unsettled)
        elif stated == "percent" or not series.n_nonzero():
            series.is_percent = stated == "percent" or bool(plainly_percent)
        elif series.n_above_one() and not plainly_percent:
            cell = max(series.scores, key=lambda cell: series.scores[cell].value)
            problem = (
                f"{cells.shown(*cell)} is above 1, while most scores of {series.name!r} are not"
            )
            raise cells.error(*cell, problem, "Correct it, or pass --scale percent.")
        elif plainly_percent and not series.n_above_one():
            raise cells.error(
                *next(iter(series.scores)),
                f"no score of {series.name!r} is above 1, while {plainly_percent[0].name!r} "
                "is in percent",
                "Say which it is in, with --scale percent or --scale fraction.",
            )
        else:
            series.is_percent = bool(series.n_above_one())


def on_unit_scale(cells: Cells, series: Series) -> dict[Cell, tuple[float, float]]:
    """Each score on [0, 1], with half a unit of its last digit."""
    # Programs drop trailing zeros, so 0.8 among 0.71 and 0.39 was rounded to two places.
    inexact = [s.n_decimals for s in series.scores.values() if s.value not in (0, 1, 100)]
    usual = median_low(inexact) if inexact else 2 * (not series.is_percent)
    scaled = {}
    for cell, score in series.scores.items():
        top = 100 if series.is_percent or score.is_percent else 1
        if not 0 <= score.value <= top:
            raise _out_of_range(cells, cell, top)
        n_decimals = max(usual, score.n_decimals)
        scaled[cell] = round(score.value / top, n_decimals + 2), 0.5 * 10.0**-n_decimals / top
    return scaled


def _out_of_range(cells: Cells, cell: Cell, top: int) -> ReadError:
    return cells.error(
        *cell,
        f"the score {cells.shown(*cell)} is not between 0 and {top}",
        "Correct it, or remove the column if it is not a benchmark.",
    )
