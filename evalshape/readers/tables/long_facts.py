"""What the rows of a long table say about their questions and their models."""

from __future__ import annotations

import json
from collections import defaultdict
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa

from evalshape.readers.base import ModelFact, QuestionFact
from evalshape.readers.tables.attempts import Attempts
from evalshape.readers.tables.cells import Cells
from evalshape.readers.tables.columns import Columns, stating
from evalshape.readers.tables.facts import model_numbers, question_facts
from evalshape.readers.tables.long_plan import LongPlan
from evalshape.readers.tables.results import RunName, combined, first_rows, run_names

Pair = tuple[str, str]

_AVERAGED = {"cost": "cost_per_question", "seconds": "latency"}


class QuestionFacts:
    def __init__(self, plan: LongPlan, columns: Columns) -> None:
        self._plan, self._columns = plan, columns
        self._facts: dict[Pair, QuestionFact] = {}
        self._disputed: dict[str, set[Pair]] = defaultdict(set)

    def add(self, cells: Cells, benchmarks: pa.Array, questions: pa.Array) -> None:
        described = self._plan.about_questions
        if not described:
            return
        parts = [cells.batch.labels(column.position) for column in described.values()]
        rows = first_rows(combined([benchmarks, questions, *parts]))
        firsts = Cells(cells.grid, cells.batch.only(rows), cells.options)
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
        facts = list(self._facts.values())
        for role, pairs in self._disputed.items():
            column, question = self._plan.about_questions[role], self._plan.names["question"]
            problem = (
                f"{len(pairs)} question ids, such as {min(pairs)[1]!r}, "
                f"have more than one {column.name!r}"
            )
            if len(pairs) <= max(1, len(facts) / 20):
                notes.append(f"{problem}; the first was kept.")
            elif role == "skill" and "question" not in self._columns.stated:
                tries = [stating(question=[column, *question]), stating(question=question)]
                raise self._columns.doubt(problem, tries)
            else:
                notes.append(f"{problem}, so that column was not used.")
                unknown: dict[str, Any] = {role: None}
                facts = [replace(fact, **unknown) for fact in facts]
        return facts


class ModelFacts:
    """Each run's earliest date, and its mean cost and latency."""

    def __init__(self, attempts: Attempts) -> None:
        self._date, self._whole_cost = attempts.date, attempts.whole_cost
        self._dates: dict[RunName, date] = {}
        self._sums: dict[RunName, dict[str, tuple[float, int]]] = defaultdict(dict)

    def add(self, cells: Cells, keys: dict[str, pa.Array], details: dict[str, pa.Array]) -> None:
        averaged = {
            name: details[field].to_numpy(zero_copy_only=False)
            for field, name in _AVERAGED.items()
            if field in details
        }
        if self._whole_cost:
            averaged["cost"] = model_numbers(cells, "cost", self._whole_cost)
        if not (averaged or self._date):
            return
        codes, runs = run_names(keys)
        if self._date:
            day_codes, days = cells.distinct_dates(self._date.position)
            ordinals = np.array([(day or date.max).toordinal() for day in days])
            earliest = np.full(len(runs), date.max.toordinal())
            np.minimum.at(earliest, codes, ordinals[day_codes])
            for run, day in zip(runs, map(date.fromordinal, earliest.tolist()), strict=True):
                if day < self._dates.get(run, date.max):
                    self._dates[run] = day
        for name, values in averaged.items():
            is_known = ~np.isnan(values)
            sums = np.bincount(codes[is_known], values[is_known], len(runs)).tolist()
            counts = np.bincount(codes[is_known], minlength=len(runs)).tolist()
            for run, total, count in zip(runs, sums, counts, strict=True):
                before = self._sums[run].get(name, (0.0, 0))
                self._sums[run][name] = (before[0] + total, before[1] + count)

    def facts(self) -> list[ModelFact]:
        facts = []
        for run in {**self._sums, **self._dates}:
            # 12 digits, so that a cost repeated on every row comes back as it was written.
            sums = self._sums[run].items()
            means = {name: float(f"{total / n:.12g}") for name, (total, n) in sums if n}
            if means or run in self._dates:
                tags = json.loads(run.tags) if run.tags else None
                facts.append(ModelFact(run.model, run.benchmark, self._dates.get(run), means, tags))
        return facts
