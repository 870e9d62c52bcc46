"""The scale and the rounding of a leaderboard's printed scores."""

from __future__ import annotations

import math
from dataclasses import dataclass
from statistics import median_low

import numpy as np

from evalshape.readers.base import Scale
from evalshape.readers.scales import SENTINELS, likely_scales
from evalshape.readers.tables.arrays import Floats, texts
from evalshape.readers.tables.cells import Cells, scales_to_try, without
from evalshape.readers.tables.scaling import is_named_a_rate
from evalshape.readers.tables.spelling import Score, parse_score
from evalshape.readers.tables.vocabulary import benchmark_share
from evalshape.sqltext import quote

_HIGHEST_GRADE = 10

Cell = tuple[int, int]
"""Row and column."""


@dataclass
class Series:
    """The printed scores of one benchmark and metric, which share a scale."""

    name: str
    heading: str
    scores: dict[Cell, Score]
    is_percent: bool | None = None
    """Set if a heading says so; else `settle_scales` sets it."""
    scale: Scale | None = None

    def highest(self) -> float:
        return max(score.value for score in self.scores.values())

    def has_percent_signs(self) -> bool:
        return any(score.is_percent for score in self.scores.values())

    def n_above_one(self) -> int:
        return sum(score.value > 1 or score.is_percent for score in self.scores.values())

    def n_nonzero(self) -> int:
        return sum(score.value != 0 for score in self.scores.values())


def printed_scores(cells: Cells, position: int) -> dict[int, Score]:
    """By row, without the unknown ones."""
    cells.parsed([position])
    parsed = enumerate(
        map(parse_score, texts(without(cells.batch.columns[position], cells.options.missing)))
    )
    return {row: score for row, score in parsed if score and not math.isnan(score.value)}


def settle_scales(cells: Cells, every: list[Series]) -> None:
    """A stated scale speaks for the series in doubt, so one table can have several kinds."""
    stated, grades = cells.options.scale, cells.options.kept_scale
    unsettled = [series for series in every if series.is_percent is None]
    above_one = [series for series in unsettled if series.n_above_one()]
    percents = [s for s in above_one if s.n_above_one() >= s.n_nonzero() / 2]
    if grades:
        fitting = [s for s in unsettled if s.highest() <= grades[1] and not s.has_percent_signs()]
        for series in fitting or unsettled:
            series.scale, series.is_percent = grades, False
        unsettled = [series for series in unsettled if not series.scale]
    has_large = any(series.highest() > _HIGHEST_GRADE for series in every)
    for series in unsettled:
        if stated in ("fraction", "0:1"):
            series.is_percent = series in percents and len(above_one) < len(unsettled)
        elif stated == "percent" or not series.n_nonzero():
            series.is_percent = stated == "percent" or bool(percents)
        else:
            _check_evident(cells, series, percents, has_large)
            series.is_percent = bool(series.n_above_one())


def _check_evident(cells: Cells, series: Series, percents: list[Series], has_large: bool) -> None:
    values = np.array([score.value for score in series.scores.values()])
    highest = max(series.scores, key=lambda cell: series.scores[cell].value)
    if series.n_above_one() and series not in percents and (not percents or _has_a_gap(values)):
        problem = (
            f"{cells.shown(*highest)} is above 1, while most scores of {series.name!r} are not"
        )
        name = quote(cells.grid.names[highest[1]])
        mended = f"SELECT * REPLACE (if({name} > 1, {name} / 100, {name}) AS {name}) FROM file"
        tries = (
            [{"sql": mended}]
            if _has_a_gap(values) and not cells.options.sql
            else [{"scale": "percent"}]
        )
        raise cells.doubt(*highest, problem, tries, "Put the scores on one scale.")
    if percents and not series.n_above_one():
        problem = (
            f"no score of {series.name!r} is above 1, while {percents[0].name!r} is in percent"
        )
        remedy = "Say which it is in, with --scale."
        is_printed_alike = max(score.n_decimals for score in series.scores.values()) < 2
        scales = ["fraction", "percent"] if is_printed_alike or values.max() < 0.2 else ["fraction"]
        raise cells.doubt(*highest, problem, [{"scale": scale} for scale in scales], remedy)
    if not series.n_above_one() or values.max() > _HIGHEST_GRADE:
        return
    is_like_grades = not has_large or (
        len(values) > 2 and values.min() > 3 and not benchmark_share([series.name])
    )
    if is_like_grades and not (series.has_percent_signs() or is_named_a_rate(series.heading)):
        problem = (
            f"the scores of {series.name!r} stop at {values.max():g}, "
            "so they may be a judge's grades"
        )
        scales = sorted(likely_scales(values.min(), max(5, values.max())), key=lambda s: s[0])
        may_be_hard = has_large or values.min() < 1 or benchmark_share([series.name]) > 0
        tries = [{"scale": scale} for scale in scales[:2] + ["percent"] * bool(may_be_hard)]
        raise cells.doubt(*highest, problem, tries, "Give their range with --scale LOW:HIGH.")


def _has_a_gap(values: Floats) -> bool:
    """Whether these look like fractions among percentages, and not like low percentages."""
    return bool(
        values[values > 1].min(initial=100) > _HIGHEST_GRADE
        and np.median(values[values <= 1]) > 0.2
    )


def on_unit_scale(cells: Cells, series: Series) -> dict[Cell, tuple[float, float]]:
    """Each score on [0, 1], with half a unit of its last digit."""
    # Programs drop trailing zeros, so 0.8 among 0.71 and 0.39 was rounded to two places.
    inexact = [s.n_decimals for s in series.scores.values() if s.value not in (0, 1, 100)]
    usual = median_low(inexact) if inexact else 2 * (not (series.is_percent or series.scale))
    scaled = {}
    for cell, score in series.scores.items():
        low, high = series.scale or (0, 100 if series.is_percent or score.is_percent else 1)
        if score.value < low and score.value in SENTINELS and cells.options.judge_scale:
            continue
        if not low <= score.value <= high:
            problem = f"the score {cells.shown(*cell)} is not between {low:g} and {high:g}"
            tries = scales_to_try(
                np.array([s.value for s in series.scores.values()]), cells.options
            )
            raise cells.doubt(
                *cell, problem, tries, "Correct it, or remove the column if it is not a benchmark."
            )
        n_decimals = max(usual, score.n_decimals)
        share = round((score.value - low) / (high - low), 12 if series.scale else n_decimals + 2)
        scaled[cell] = share, 0.5 * 10.0**-n_decimals / (high - low)
    return scaled
