"""Weighing the ways in which a table could be read.

A table loads only if one reading has enough weight and no other comes close.
"""

from __future__ import annotations

from evalshape.readers.doubt import Change, Doubt
from evalshape.readers.tables.columns import Columns
from evalshape.readers.tables.evidence import BEST_GUESS, CLEAR, ENOUGH
from evalshape.readers.tables.matrix_readings import matrix_readings
from evalshape.readers.tables.readings import Reading
from evalshape.readers.tables.row_readings import may_be_totals, row_readings
from evalshape.readers.tables.surroundings import Surroundings

_MARGIN = 0.45


def weighed(columns: Columns, surroundings: Surroundings) -> list[Reading]:
    """Every reading that the options allow, the likeliest first."""
    layout = columns.options.reader
    readings = list(row_readings(columns, surroundings))
    is_plainly_rows = any(reading.weight > CLEAR for reading in readings)
    is_said_to_be_rows = layout == "long" or {"score", "successes"} & columns.stated.keys()
    if layout == "wide" or not (is_plainly_rows or is_said_to_be_rows):
        readings += matrix_readings(columns, surroundings)
    allowed = [reading for reading in readings if layout in ("table", reading.layout)]
    allowed.sort(key=lambda reading: -reading.weight)
    if allowed and layout == "table" and not columns.stated and may_be_totals(allowed[0]):
        for reading in allowed:
            reading.weight = min(reading.weight, BEST_GUESS)
    return allowed


def is_settled(readings: list[Reading]) -> bool:
    """A mere guess is no rival."""
    weights = [reading.weight for reading in readings[:2] if reading.weight >= ENOUGH]
    return len(weights) == 1 or (len(weights) == 2 and weights[0] - weights[1] > _MARGIN)


def unsettled(columns: Columns, readings: list[Reading], surroundings: Surroundings) -> Doubt:
    absent = [role for role in ("model", "question", "score") if not columns.all(role)]
    lacking = absent if not readings or readings[0].matrix else readings[0].lacks
    flags = " ".join(
        f"--column {role}=NAME" for role in dict.fromkeys([*absent, *lacking, "score"])
    )
    remedy = f"Point to the columns with {flags}"
    remedy += ", or name the model with --model." if "model" in lacking else "."
    if readings and readings[0].weight >= ENOUGH:
        best, second = readings[:2]
        problem = f"it may hold {best.described()}, or {second.described()}"
        if best.matrix and second.matrix and best.layout != second.layout:
            remedy = "Pass --reader wide or --reader leaderboard, with --models-in if need be."
    elif lacking := [role for role in lacking if role in absent] or absent * (not lacking):
        problem = f"there is no {' or '.join(lacking)} column among {columns.listed()}"
    else:
        problem = f"names and values do not settle what {columns.listed()} hold"
    return columns.doubt(problem, changes(readings, surroundings), remedy)


def changes(readings: list[Reading], surroundings: Surroundings) -> list[Change]:
    """The options for each of these readings that is worth a try."""
    return [
        reading.as_change() | naming
        for reading in readings[:8]
        if reading.weight >= min(readings[0].weight, ENOUGH) - 1.5
        for naming in (surroundings.guesses() if reading.lacks_a_name else [{}])
    ]
