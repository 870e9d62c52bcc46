"""What a long table records of each attempt beside its score: the answer, the key, the cost."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalshape.readers.tables import dates
from evalshape.readers.tables.arrays import as_text
from evalshape.readers.tables.cells import Cells
from evalshape.readers.tables.columns import Column, Columns
from evalshape.readers.tables.conditions import Key, share_split
from evalshape.readers.tables.evidence import CLEAR
from evalshape.readers.tables.facts import model_numbers
from evalshape.readers.tables.readings import Reading

_LONGEST_ANSWER = 200
"""A column of longer texts holds whole responses, which are not read."""
_FIELD_OF_AMOUNT = {
    "cost": "cost",
    "latency": "seconds",
    "input_tokens": "input_tokens",
    "output_tokens": "output_tokens",
}
_A_TIME_OF_A_RUN = re.compile(r"eval|run|created|^time$")


class Attempts:
    def __init__(
        self, columns: Columns, taken: Collection[Column], reading: Reading, question: Key
    ) -> None:
        def offered(role: str) -> Iterator[Column]:
            free = (column for column in columns.all(role) if column not in taken)
            return (column for column in free if not (columns.grid.is_whole and column.is_empty))

        self._answer, self._target = _answer_and_target(columns, taken, question, reading.scores[0])
        self._amounts = {
            role: column
            for role in _FIELD_OF_AMOUNT
            for column in reversed(list(offered(role)))
            if role in columns.stated or _holds_amounts(column)
        }
        self.whole_cost = None
        """A column that repeats the cost of a model's whole run on each of its rows."""
        if (cost := self._amounts.get("cost")) and "total" in cost.name.lower():
            runs = columns.groups([reading.model, columns.first("benchmark")])
            if runs.max() + 1 < columns.n_rows and not share_split(columns, runs, cost):
                self.whole_cost = self._amounts.pop("cost")
        self.date = next(offered("date"), None)
        self._time = next(offered("timestamp"), None) or _time_of_the_run(columns, self.date)

    def used(self) -> set[Column]:
        others = (self.date, self.whole_cost, self._time, self._answer, self._target)
        return {*self._amounts.values(), *filter(None, others)}

    def fields(self, cells: Cells) -> dict[str, pa.Array]:
        """The result columns that are the same for each of a row's metrics."""
        batch, fields = cells.batch, {}
        if self._answer:
            fields["answer"] = _trimmed(batch.columns[self._answer.position]).fill_null("")
        if self._target:
            key = _trimmed(batch.columns[self._target.position])
            fields["target"] = pc.if_else(pc.equal(key, ""), None, key)
        for role, column in self._amounts.items():
            values = model_numbers(cells, role, column)
            is_known = (values >= 0) & (values < 2**53)
            kind = np.int64 if role.endswith("_tokens") else np.float64
            known = np.where(is_known, values, 0).astype(kind)
            fields[_FIELD_OF_AMOUNT[role]] = pa.array(known, mask=~is_known)
        if fields:
            fields["place"] = batch.place.of_all()
        if self._time:
            times = batch.columns[self._time.position]
            fields["answered_at"] = dates.parse_times(times, cells.options.date_order)
        return fields


def _trimmed(cells: pa.Array) -> pa.Array:
    return pc.utf8_trim_whitespace(as_text(cells))


def _holds_amounts(column: Column) -> bool:
    """A usual name is believed. Under another, a `time` may be a clock's rather than a duration."""
    if column.meaning.strength > CLEAR:
        return True
    return column.has_numbers and not column.verdict_words and column.numbers.max() < 1e9


def _time_of_the_run(columns: Columns, date: Column | None) -> Column | None:
    clock = columns.named(("time",))
    offered = (date, clock if clock and not _holds_amounts(clock) else None)
    return next((c for c in offered if c and _A_TIME_OF_A_RUN.search(c.name.lower())), None)


def _answer_and_target(
    columns: Columns, taken: Collection[Column], question: Key, score: Column
) -> tuple[Column | None, Column | None]:
    """A column named just `answer` is the key as often as it is the model's answer."""
    answers, targets = (
        [
            column
            for column in columns.all(role)
            if role in columns.stated
            or (column not in taken and not column.is_empty and column.length <= _LONGEST_ANSWER)
        ]
        for role in ("answer", "target")
    )
    bare = columns.named(("answer",))
    if bare in answers and not targets:
        assert bare is not None
        questions = columns.groups(question)
        has_other_answers = len(columns.all("answer")) > 1
        has_one_a_question = not share_split(columns, questions, bare)
        is_tested = share_split(columns, questions, score) > 0
        if has_one_a_question and (has_other_answers or is_tested):
            return next((column for column in answers if column is not bare), None), bare
    return next(iter(answers), None), next(iter(targets), None)
