"""Long tables: a row is one attempt by one model at one question."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalshape.readers.base import Dump, ModelFact, QuestionFact, Run
from evalshape.readers.tables.cells import Cells, constant, labels
from evalshape.readers.tables.columns import Columns
from evalshape.readers.tables.facts import model_numbers, question_facts, rows_of
from evalshape.readers.tables.long_plan import LongPlan, plan_long
from evalshape.readers.tables.results import (
    composed,
    pair_codes,
    pair_names,
    score_fields,
    success_fields,
)

Pair = tuple[str, str]


def read_long(columns: Columns) -> Dump:
    plan = plan_long(columns)
    dump = Dump(notes=plan.notes)
    dump.results = _results(columns, plan, dump)
    return dump


def _results(columns: Columns, plan: LongPlan, dump: Dump) -> Iterator[pa.Table]:
    grid, options = columns.grid, columns.options
    questions, models = _Questions(plan, columns), _Models(plan)
    for batch in grid.batches(plan.positions()):
        if plan.other_metrics:
            is_other = pc.is_in(
                labels(batch.columns[plan.names["metric"][0]]), pa.array(plan.other_metrics)
            )
            kept = np.flatnonzero(~is_other.to_numpy(zero_copy_only=False))
            batch = rows_of(batch, kept, plan.positions())
            if not batch.n_rows:
                continue
        cells = Cells(grid, batch, options)
        _check_unvarying(cells, plan)
        keys = {
            "benchmark": _names(
                cells, plan.names["benchmark"], "benchmark", "/", options.benchmark or grid.title
            ),
            "model": _names(cells, plan.names["model"], "model", " + ", options.model or ""),
            "question": _names(cells, plan.names["question"], "question", "/", ""),
        }
        if plan.split is not None:
            keys["benchmark"] = composed(
                [keys["benchmark"], labels(batch.columns[plan.split])], "/"
            )
        if plan.names["metric"]:
            keys["metric"] = _names(cells, plan.names["metric"], "metric", ",", "")
        for metric, position in plan.scores.items():
            if len(plan.scores) > 1:
                keys["metric"] = constant(metric, batch.n_rows)
            if plan.trials is None:
                yield pa.table(
                    keys | score_fields(cells.scores([position]), batch.columns[position])
                )
            else:
                yield pa.table(keys | success_fields(cells, position, plan.trials))
        questions.add(cells, keys["benchmark"], keys["question"])
        models.add(cells, keys["benchmark"], keys["model"])
    dump.question_facts = questions.facts(dump.notes)
    dump.model_facts = models.facts(dump.notes)
    if len(plan.scores) > 1 or plan.system:
        metrics = tuple(plan.scores) if len(plan.scores) > 1 else ()
        dump.runs = [Run(*pair, metrics=metrics, system=plan.system) for pair in models.pairs]


def _names(
    cells: Cells, positions: list[int], role: str, separator: str, default: str
) -> pa.DictionaryArray:
    if not positions:
        return constant(default, cells.batch.n_rows)
    if len(positions) == 1:
        return cells.names(positions[0], role)
    whole = composed([labels(cells.batch.columns[p]) for p in positions], separator)
    return cells.filled(whole, positions[-1], role)


def _check_unvarying(cells: Cells, plan: LongPlan) -> None:
    for position, (role, value) in plan.unvarying.items():
        column = labels(cells.batch.columns[position])
        is_other = np.array([text != value for text in column.dictionary.to_pylist()])
        if is_other.any() and (by_row := is_other[column.indices.to_numpy()]).any():
            name, row = cells.grid.names[position], int(by_row.argmax())
            parts = plan.names[role]
            joined = "+".join([*(cells.grid.names[part] for part in parts), name])
            raise cells.error(
                row,
                position,
                f"{cells.shown(row, position)} follows many rows of {value!r}, and the two "
                "must not be averaged",
                f"Keep them apart with --column {role}={joined}.",
            )


class _Questions:
    """Collects what the rows say about their questions."""

    def __init__(self, plan: LongPlan, columns: Columns) -> None:
        self._plan, self._columns = plan, columns
        self._facts: dict[Pair, QuestionFact] = {}
        self._disputed: dict[str, set[Pair]] = defaultdict(set)

    def add(self, cells: Cells, benchmarks: pa.Array, questions: pa.Array) -> None:
        described = self._plan.about_questions
        if not described:
            return
        combinations = pair_codes(benchmarks, questions)
        for position in described.values():
            combinations = pair_codes(combinations, labels(cells.batch.columns[position]))
        # Codes are given in order of appearance, so each first row raises the running maximum.
        rows = np.flatnonzero(
            np.diff(np.maximum.accumulate(combinations.indices.to_numpy()), prepend=-1)
        )
        firsts = Cells(
            cells.grid, rows_of(cells.batch, rows, list(described.values())), cells.options
        )
        names = [
            column.take(rows).dictionary_decode().to_pylist() for column in (benchmarks, questions)
        ]
        for fact in question_facts(firsts, names[0], names[1], described):
            pair = (fact.benchmark, fact.question)
            known = self._facts.setdefault(pair, fact)
            if known != fact:
                self._facts[pair] = self._merged(known, fact)

    def _merged(self, known: QuestionFact, later: QuestionFact) -> QuestionFact:
        values = {name: value for name, value in vars(known).items() if value is not None}
        for name, value in vars(later).items():
            if value is not None and values.setdefault(name, value) != value:
                self._disputed[name].add((known.benchmark, known.question))
        return QuestionFact(**values)

    def facts(self, notes: list[str]) -> list[QuestionFact]:
        names, facts = self._columns.names, list(self._facts.values())
        for role, pairs in self._disputed.items():
            name = names[self._plan.about_questions[role]]
            problem = (
                f"{len(pairs)} question ids, such as {min(pairs)[1]!r}, have more than one {name!r}"
            )
            if len(pairs) <= max(1, len(facts) / 20):
                notes.append(f"{problem}; the first was kept.")
            elif role == "skill" and "question" not in self._columns.stated:
                question = names[self._plan.names["question"][-1]]
                raise self._columns.error(
                    problem,
                    f"If they are different questions, pass --column question={name}+{question}; "
                    f"if not, --column question={question}.",
                )
            else:
                notes.append(f"{problem}, so that column was not used.")
                unknown: dict[str, Any] = {role: None}
                facts = [replace(fact, **unknown) for fact in facts]
        return facts


class _Models:
    """Collects each model's earliest date, and its mean cost and latency."""

    def __init__(self, plan: LongPlan) -> None:
        self._about = plan.about_models
        self._is_needed = bool(plan.about_models or plan.system) or len(plan.scores) > 1
        self.pairs: dict[Pair, None] = {}
        self._dates: dict[Pair, date] = {}
        self._sums: dict[Pair, dict[str, tuple[float, int]]] = defaultdict(dict)

    def add(self, cells: Cells, benchmarks: pa.Array, models: pa.Array) -> None:
        if not self._is_needed:
            return
        encoded = pair_codes(benchmarks, models)
        codes, pairs = encoded.indices.to_numpy(), pair_names(encoded, benchmarks, models)
        self.pairs.update(dict.fromkeys(pairs))
        for name, position in self._about.items():
            if name == "date":
                day_codes, days = cells.distinct_dates(position)
                ordinals = np.array([(day or date.max).toordinal() for day in days])
                earliest = np.full(len(pairs), date.max.toordinal())
                np.minimum.at(earliest, codes, ordinals[day_codes])
                for pair, day in zip(pairs, map(date.fromordinal, earliest.tolist()), strict=True):
                    if day < self._dates.get(pair, date.max):
                        self._dates[pair] = day
                continue
            values = model_numbers(cells, name, position)
            is_known = ~np.isnan(values)
            sums = np.bincount(codes[is_known], values[is_known], len(pairs)).tolist()
            counts = np.bincount(codes[is_known], minlength=len(pairs)).tolist()
            for pair, total, count in zip(pairs, sums, counts, strict=True):
                before = self._sums[pair].get(name, (0.0, 0))
                self._sums[pair][name] = (before[0] + total, before[1] + count)

    def facts(self, notes: list[str]) -> list[ModelFact]:
        if averaged := [name for name in self._about if name != "date"]:
            notes.append(f"A model's {' and '.join(averaged)} is the mean over its rows.")
        facts = []
        for pair in self.pairs:
            # 12 digits, so that a cost repeated on every row comes back as it was written.
            means = {
                name: float(f"{total / n:.12g}")
                for name, (total, n) in self._sums[pair].items()
                if n
            }
            if means or pair in self._dates:
                facts.append(ModelFact(pair[1], pair[0], self._dates.get(pair), means))
        return facts
