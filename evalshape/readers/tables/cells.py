"""Whole columns as names, scores, numbers or dates. Each distinct text is looked at once."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalshape.errors import ReadError
from evalshape.readers.doubt import Change, Doubt
from evalshape.readers.options import ReadOptions
from evalshape.readers.scales import SENTINELS, likely_scales, on_unit_scale
from evalshape.readers.tables import dates, spelling
from evalshape.readers.tables.arrays import (
    Codes,
    Flags,
    Floats,
    encoded,
    is_text,
    joined,
    recoded,
    texts,
)
from evalshape.readers.tables.grid import SHORT_COLUMN, Batch, Grid
from evalshape.sqltext import literal, quote

_ROUNDING_NOISE = 1e-9
_FEW_DISTINCT = 256
_UNITS = {
    **dict.fromkeys(("", "$", "€", "£", "¥", "usd", "eur"), ("", 1.0)),
    "ms": ("s", 0.001),
    "s": ("s", 1.0),
    "sec": ("s", 1.0),
    "min": ("s", 60.0),
    "h": ("s", 3600.0),
    "k": ("count", 1e3),
    "m": ("count", 1e6),
    "b": ("count", 1e9),
    "t": ("count", 1e12),
}
"""The kind of each unit, and its size. A column's units must be of one kind."""


@dataclass(frozen=True)
class Parsed:
    """Cells as printed numbers, before any scale is applied."""

    values: Floats
    """NaN where the cell is unknown or unreadable."""
    is_percent: Flags | None = None
    is_unreadable: Flags | None = None


def without(column: pa.Array, missing: Sequence[str]) -> pa.Array:
    """With these values made empty. `-1` stands for `-1.0` too."""
    if not missing:
        return column
    unknown = {spelling.folded(text) for text in missing}
    numbers = {
        s.value for t in unknown - spelling.VERDICTS.keys() if (s := spelling.parse_score(t))
    }

    def is_unknown(text: str) -> bool:
        score = None if spelling.folded(text) in spelling.VERDICTS else spelling.parse_score(text)
        return spelling.folded(text) in unknown or (score is not None and score.value in numbers)

    column = encoded(column)
    kept = ["" if is_unknown(text) else text for text in column.dictionary.to_pylist()]
    return recoded(column.indices.to_numpy(), kept)


def parse_scores(column: pa.Array) -> Parsed:
    kind = column.type
    if pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        return Parsed(column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))
    is_long_text = kind == pa.string() and len(column) > SHORT_COLUMN
    if is_long_text and len(column[:SHORT_COLUMN].unique()) > _FEW_DISTINCT:
        try:
            filled = pc.if_else(pc.equal(column, ""), None, column)
            return Parsed(filled.cast(pa.float64()).to_numpy(zero_copy_only=False))
        except pa.ArrowInvalid:
            pass
    column = encoded(column)
    codes = column.indices.to_numpy()
    scores = [spelling.parse_score(text) for text in column.dictionary.to_pylist()]
    percents = [score is not None and score.is_percent for score in scores]
    unreadable = [score is None for score in scores]
    return Parsed(
        np.array([math.nan if score is None else score.value for score in scores])[codes],
        np.array(percents)[codes] if any(percents) else None,
        np.array(unreadable)[codes] if any(unreadable) else None,
    )


class Cells:
    """Reads the cells of one batch, and names the cell when one is wrong."""

    def __init__(self, grid: Grid, batch: Batch, options: ReadOptions) -> None:
        self.grid, self.batch, self.options = grid, batch, options

    def error(self, row: int, position: int, problem: str, remedy: str) -> ReadError:
        return self.grid.file.error(problem, remedy, self._place(row, position))

    def doubt(
        self, row: int, position: int, problem: str, tries: list[Change], remedy: str = ""
    ) -> Doubt:
        return Doubt(self.grid.file, problem, tries, self._place(row, position), remedy)

    def _place(self, row: int, position: int) -> str:
        name = self.grid.names[position]
        return f"{self.batch.place(int(row))}, column {repr(name) if name else position + 1}"

    def shown(self, row: int, position: int) -> str:
        return repr(str(self.batch.columns[position][int(row)].as_py()).strip()[:60])

    def names(self, position: int, role: str) -> pa.DictionaryArray:
        """Labels that every row must have."""
        return self.filled(self.batch.labels(position), position, role)

    def filled(self, column: pa.DictionaryArray, position: int, role: str) -> pa.DictionaryArray:
        if "" in column.dictionary.to_pylist():
            row = pc.index(column.dictionary_decode(), "").as_py()
            if row >= 0:
                raise self.error(
                    row, position, f"the {role} is empty", "Fill it in, or remove the row."
                )
        return column

    def parsed(self, positions: Sequence[int]) -> Parsed:
        """These columns, one under another."""
        if len(positions) == 1:
            cells = self.batch.compact(positions[0])
        else:
            cells = joined([self.batch.columns[position] for position in positions])
        parsed = parse_scores(without(cells, self.options.missing))
        if parsed.is_unreadable is not None and parsed.is_unreadable.any():
            index, row = divmod(int(parsed.is_unreadable.argmax()), self.batch.n_rows)
            words = set(texts(cells.filter(parsed.is_unreadable)))
            are_few = len(words) <= 5 and bool(parsed.is_unreadable.mean() < 0.5)
            raise self.doubt(
                row,
                positions[index],
                f"{self.shown(row, positions[index])} is not a score",
                self._remedies_for(sorted(words), positions) if are_few else [],
                "Write a number, true or false, or leave the cell empty if it is unknown.",
            )
        return parsed

    def _remedies_for(self, words: list[str], positions: Sequence[int]) -> list[Change]:
        """Words among scores are either unknown results or kinds of failure."""
        as_missing: Change = {"missing": [*self.options.missing, *words]}
        if len(positions) > 1 or self.options.sql:
            return [as_missing]
        name = quote(self.grid.names[positions[0]])
        zeroed = f"if({name} IN ({', '.join(map(literal, words))}), '0', {name})"
        as_wrong: Change = {"sql": f"SELECT * REPLACE ({zeroed} AS {name}) FROM file"}
        are_failures = any("fail" in word.lower() for word in words)
        return [as_wrong, as_missing] if are_failures else [as_missing, as_wrong]

    def scores(self, positions: Sequence[int]) -> Floats:
        """Per-question scores on [0, 1], NaN where unknown, one column under another."""
        parsed = self.parsed(positions)
        values, scale = parsed.values, self.options.scale
        if grades := self.options.judge_scale:
            values = on_unit_scale(values, grades)
        elif scale == "percent" or (
            scale is None and all("%" in self.grid.names[p] for p in positions)
        ):
            values = values / 100
        elif parsed.is_percent is not None:
            values = np.where(parsed.is_percent, values / 100, values)
        if not (np.fmin.reduce(values) < 0 or np.fmax.reduce(values) > 1):
            return values
        is_outside = (values < -_ROUNDING_NOISE) | (values > 1 + _ROUNDING_NOISE)
        if not is_outside.any():
            return np.clip(values, 0, 1)
        index, row = divmod(int(is_outside.argmax()), self.batch.n_rows)
        low, high = grades or (0, 100 if scale == "percent" else 1)
        shown = self.shown(row, positions[index])
        problem = f"the score {shown} is not between {low:g} and {high:g}"
        tries = scales_to_try(parsed.values[~np.isnan(parsed.values)], self.options)
        raise self.doubt(row, positions[index], problem, tries, "Correct the score.")

    def numbers(self, position: int, *, is_required: bool = True) -> Floats:
        """Costs, counts and the like, NaN where unknown. Durations with a unit become seconds."""
        column = self.batch.columns[position]
        is_long_text = len(column) > SHORT_COLUMN and is_text(column)
        is_numeric = pa.types.is_floating(column.type) or pa.types.is_integer(column.type)
        if is_numeric or (is_long_text and self.grid.decimal_mark != ","):
            with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
                values = column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
                return np.where(np.isinf(values), np.nan, values)
        column = encoded(column)
        codes = column.indices.to_numpy()
        distinct = np.full(len(column.dictionary), np.nan)
        column_kind: str | None = None
        for code, text in enumerate(column.dictionary.to_pylist()):
            if spelling.folded(text) in spelling.NO_VALUE:
                continue
            digits, unit = spelling.split_amount(text) or ("", "")
            mark = self._decimal_mark(digits)
            number = spelling.parse_amount(digits, mark) if mark else None
            kind, size = _UNITS.get(unit, (unit, 1.0))
            if number is not None and column_kind in (None, kind):
                distinct[code] = number * size
                column_kind = kind
            elif is_required and (codes == code).any():
                problem = "is not a plain number in the unit of the others"
                if not mark:
                    problem = "may have a decimal comma or a thousands separator"
                remedy = "Write it with a decimal point and no separator or unit."
                raise self.error((codes == code).argmax(), position, f"{text!r} {problem}", remedy)
        return np.asarray(distinct[codes], np.float64)

    def _decimal_mark(self, digits: str) -> str | None:
        if not spelling.could_be_grouped(digits):
            return "."
        if self.grid.delimiter == "," and "." in digits:
            return "."
        return self.grid.decimal_mark or (
            "." if "." in digits or self.grid.delimiter == "," else None
        )

    def dates(self, position: int) -> list[date | None]:
        codes, distinct = self.distinct_dates(position)
        return [distinct[code] for code in codes.tolist()]

    def distinct_dates(self, position: int) -> tuple[Codes, list[date | None]]:
        column = self.batch.columns[position]
        if pa.types.is_timestamp(column.type):
            column = column.cast(pa.date32(), safe=False)
        column = encoded(column)
        codes, values = column.indices.to_numpy(), column.dictionary.to_pylist()
        order = self.options.date_order or dates.order_shown(values)
        distinct: list[date | None] = []
        for code, text in enumerate(values):
            distinct.append(dates.parse_date(text, order))
            if order is None and dates.needs_order(text):
                problem = f"the date {text!r} may have the day or the month first"
                remedy = "Pass --date-order day-first or --date-order month-first."
                tries = [{"date_order": "day-first"}, {"date_order": "month-first"}]
                raise self.doubt((codes == code).argmax(), position, problem, tries, remedy)
            if distinct[-1] is None and spelling.folded(text) not in spelling.UNKNOWN:
                problem = f"{text!r} is not a date"
                remedy = "Write it as 2025-01-31, or leave it empty."
                raise self.error((codes == code).argmax(), position, problem, remedy)
        return codes, distinct


def scales_to_try(numbers: Floats, options: ReadOptions) -> list[Change]:
    """Options under which these printed scores would lie on their scale."""
    known = numbers[~np.isin(numbers, SENTINELS)]
    sentinels = [f"{value:g}" for value in np.unique(numbers[np.isin(numbers, SENTINELS)])]
    tries: list[Change] = []
    if len(known) and known.max() <= 1 and sentinels:
        tries.append({"missing": [*options.missing, *sentinels]})
    elif len(known) and np.sum(known > 1) >= np.sum(known > 0) / 4:  # more than a few slips
        scales = likely_scales(known.min(), known.max())
        scales = ["percent" if scale == "0:100" and not sentinels else scale for scale in scales]
        tries += [{"scale": scale} for scale in scales]
    if numbers.min() < 0 and numbers.max() <= -numbers.min():
        tries += [{"scale": scale} for scale in likely_scales(numbers.min(), -numbers.min())]
    return tries
