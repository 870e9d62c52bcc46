"""Long tables: a row is one attempt by one model at one question."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalshape.readers.base import Dump
from evalshape.readers.doubt import Doubt
from evalshape.readers.tables.arrays import constant, labels
from evalshape.readers.tables.attempts import Attempts
from evalshape.readers.tables.cells import Cells
from evalshape.readers.tables.columns import Column, Columns, stating
from evalshape.readers.tables.failures import Failures
from evalshape.readers.tables.grid import Batch
from evalshape.readers.tables.long_facts import ModelFacts, QuestionFacts
from evalshape.readers.tables.long_plan import LongPlan, plan_long
from evalshape.readers.tables.readings import Reading
from evalshape.readers.tables.results import composed, score_fields, success_fields, with_runs
from evalshape.readers.tables.surroundings import Surroundings

Keys = dict[str, pa.DictionaryArray]

_SEPARATORS = {"benchmark": "/", "model": " + ", "question": "/", "metric": ","}


def read_long(columns: Columns, reading: Reading, surroundings: Surroundings) -> Dump:
    plan, attempts, failures = plan_long(columns, reading, surroundings)
    dump = Dump(notes=plan.notes)
    dump.results = with_runs(
        _results(columns, plan, attempts, failures, dump),
        dump,
        plan.options,
        metrics=tuple(plan.scores) if len(plan.scores) > 1 else (),
        system=plan.system,
    )
    return dump


def _results(
    columns: Columns, plan: LongPlan, attempts: Attempts, failures: Failures, dump: Dump
) -> Iterator[pa.Table]:
    questions, models, watch = QuestionFacts(plan, columns), ModelFacts(attempts), _Watch(plan)
    needed = {*plan.used(), *attempts.used(), *failures.columns, *plan.watched}
    for batch in columns.grid.batches([column.position for column in needed]):
        if not (batch := _without_other_metrics(batch, plan)).n_rows:
            continue
        cells = Cells(columns.grid, batch, plan.options)
        keys, details = _keys(cells, plan), attempts.fields(cells)
        watch.check(cells, keys)
        tables = [pa.table(keys | scores | details) for scores in _scores(cells, plan)]
        yield from failures.applied(tables, batch, list(keys.values()))
        questions.add(cells, keys["benchmark"], keys["question"])
        models.add(cells, keys, details)
    dump.question_facts = questions.facts(dump.notes)
    dump.model_facts = models.facts()
    dump.notes += failures.notes()


def _scores(cells: Cells, plan: LongPlan) -> Iterator[dict[str, pa.Array]]:
    for metric, column in plan.scores.items():
        position = column.position
        if plan.trials:
            yield success_fields(cells, position, plan.trials.position)
        else:
            named = {"metric": constant(metric, cells.batch.n_rows)} if len(plan.scores) > 1 else {}
            yield named | score_fields(cells.scores([position]), cells.batch.columns[position])


def _without_other_metrics(batch: Batch, plan: LongPlan) -> Batch:
    if not plan.other_metrics:
        return batch
    metrics = batch.labels(plan.names["metric"][0].position)
    is_other = pc.is_in(metrics, pa.array(plan.other_metrics)).to_numpy(zero_copy_only=False)
    return batch.only(np.flatnonzero(~is_other))


def _keys(cells: Cells, plan: LongPlan) -> Keys:
    batch, keys = cells.batch, {}
    for role, parts in plan.names.items():
        if parts:
            whole = composed([batch.labels(c.position) for c in parts], _SEPARATORS[role])
            keys[role] = cells.filled(whole, parts[-1].position, role)
        elif role in plan.defaults:
            keys[role] = constant(plan.defaults[role], batch.n_rows)
    editions = [batch.labels(column.position) for column in plan.editions]
    keys["benchmark"] = composed([keys["benchmark"], *editions], "/")
    if (tags := plan.tagging.of(batch)) is not None:
        keys["tags"] = tags
    return keys


class _Watch:
    """Refuses a large file in which a column starts to tell rows apart after the sample."""

    def __init__(self, plan: LongPlan) -> None:
        self._plan = plan
        self._question: str | None = None
        self._seen: dict[tuple[object, ...], set[str]] = {}

    def check(self, cells: Cells, keys: Keys) -> None:
        if cells.grid.is_whole or not self._plan.watched:
            return
        questions = keys["question"]
        self._question = self._question or questions[0].as_py()
        code = pc.index(questions.dictionary, self._question).as_py()
        rows = np.flatnonzero(questions.indices.to_numpy() == code)
        runs = list(zip(*(names.take(rows).to_pylist() for names in keys.values()), strict=True))
        for column, role in self._plan.watched.items():
            if role != "tag":
                texts = cells.batch.labels(column.position)
                is_other = np.array([t != column.texts[0] for t in texts.dictionary.to_pylist()])
                if is_other.any() and (by_row := is_other[texts.indices.to_numpy()]).any():
                    raise self._doubt(cells, column, int(by_row.argmax()))
            else:
                self._check_one_question(cells, column, rows, runs)

    def _check_one_question(
        self,
        cells: Cells,
        column: Column,
        rows: np.typing.NDArray[np.intp],
        runs: list[tuple[str, ...]],
    ) -> None:
        texts = labels(cells.batch.columns[column.position].take(rows)).to_pylist()
        for row, run, text in zip(rows.tolist(), runs, texts, strict=True):
            seen = self._seen.setdefault((column, *run), set())
            seen.add(text)
            if len(seen) > 1:
                raise self._doubt(cells, column, row)

    def _doubt(self, cells: Cells, column: Column, row: int) -> Doubt:
        role = self._plan.watched[column]
        tries = [stating(**{role: [*self._plan.names.get(role, ()), column]})]
        if role == "tag":
            tries.append(stating(attempt=column))
        problem = (
            f"{cells.shown(row, column.position)} follows many rows of another value, and the two "
            "must not be averaged"
        )
        return cells.doubt(row, column.position, problem, tries)
