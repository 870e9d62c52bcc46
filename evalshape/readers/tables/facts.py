"""Models and questions tables, and the same facts where they stand beside results."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from datetime import date

import numpy as np

from evalshape.readers.base import Dump, ModelFact, QuestionFact
from evalshape.readers.tables import roles
from evalshape.readers.tables.cells import Cells, Floats, texts
from evalshape.readers.tables.columns import Columns
from evalshape.readers.tables.grid import Batch
from evalshape.readers.tables.spelling import UNKNOWN, folded, split_amount

QUESTION_ROLES = ("cluster", "skill", "weight", "text")


def read_models(columns: Columns) -> Dump:
    model = _first_of(columns.first("model"), columns.named(roles.keys("name id")))
    if model is None:
        raise columns.missing("model")
    benchmark, dated = columns.first("benchmark"), columns.date()
    others = [p for p in range(len(columns.names)) if p not in (model, benchmark, dated)]
    numbers = number_columns(columns, others)
    cells = Cells(columns.grid, columns.grid.whole(range(len(columns.names))), columns.options)
    models = cells.names(model, "model").to_pylist()
    benchmarks = [""] * len(models) if benchmark is None else texts(cells.batch.columns[benchmark])
    facts = model_facts(cells, models, benchmarks, dated, numbers)
    seen: dict[tuple[str, str | None, str], object] = {}
    for row, fact in enumerate(facts):
        for name, value in {"date": fact.date, **fact.numbers}.items():
            if (
                value is not None
                and seen.setdefault((fact.model, fact.benchmark, name), value) != value
            ):
                problem = f"{fact.model!r} is listed again with another {name}"
                raise cells.error(row, model, problem, "Keep one row for each model.")
    if not seen:
        raise columns.error(
            f"there is no date or number for any model among {columns.listed()}",
            "Add a date, cost or other numeric column, or point to one with --column date=NAME.",
        )
    return Dump(model_facts=facts, is_metadata=True)


def read_questions(columns: Columns) -> Dump:
    task = columns.named(roles.TASK)
    question = _first_of(question_column(columns), task)
    if question is None:
        raise columns.missing("question")
    benchmark = _first_of(columns.first("benchmark"), task if task != question else None)
    described = question_columns(columns, question)
    if not described:
        raise columns.error(
            f"there is no cluster, skill, weight or text column among {columns.listed()}",
            "Add one, or point to one with --column skill=NAME.",
        )
    default = columns.options.benchmark or columns.grid.title.rpartition(".")[0]
    if benchmark is None and not default:
        raise columns.missing("benchmark")
    cells = Cells(columns.grid, columns.grid.whole(range(len(columns.names))), columns.options)
    questions = cells.names(question, "question").to_pylist()
    benchmarks = [default] * len(questions)
    if benchmark is not None:
        benchmarks = cells.names(benchmark, "benchmark").to_pylist()
    facts: dict[tuple[str, str], QuestionFact] = {}
    for row, fact in enumerate(question_facts(cells, benchmarks, questions, described)):
        if facts.setdefault((fact.benchmark, fact.question), fact) != fact:
            problem = f"{fact.question!r} is listed again with other values"
            raise cells.error(row, question, problem, "Keep one row for each question.")
    return Dump(question_facts=list(facts.values()), is_metadata=True)


def question_column(columns: Columns) -> int | None:
    """The best-named one, except that an `id` beside a `question` in prose is the question's id."""
    best, identifier = columns.first("question"), columns.named(roles.keys("id uid"))
    if best is None or identifier in (None, best) or "question" in columns.stated:
        return best
    assert identifier is not None
    wordings, ids = columns.sample(best), columns.sample(identifier)
    is_prose = sum(" " in wording for wording in wordings) > len(wordings) / 2
    is_row_number = len(set(ids)) == len(ids) and len(set(wordings)) < 0.75 * len(wordings)
    return identifier if is_prose and not is_row_number else best


def question_columns(columns: Columns, question: int) -> dict[str, int]:
    found = {role: columns.first(role) for role in QUESTION_ROLES}
    if "text" not in columns.stated:
        wording = columns.named(roles.keys("question problem"))
        found["text"] = _first_of(wording if wording != question else None, found["text"])
    return {role: p for role, p in found.items() if p is not None and p != question}


def question_facts(
    cells: Cells, benchmarks: Sequence[str], questions: Sequence[str], described: dict[str, int]
) -> list[QuestionFact]:
    def optional(role: str) -> list[str]:
        has_column = role in described
        return texts(cells.batch.columns[described[role]]) if has_column else [""] * len(questions)

    weights = np.full(len(questions), np.nan)
    if "weight" in described:
        weights = cells.numbers(described["weight"])
        if (weights < 0).any():
            row = int((weights < 0).argmax())
            raise cells.error(row, described["weight"], "the weight is negative", "Give 0 or more.")
    rows = zip(
        benchmarks,
        questions,
        optional("cluster"),
        optional("skill"),
        weights.tolist(),
        optional("text"),
        strict=True,
    )
    return [
        QuestionFact(
            benchmark,
            question,
            cluster or None,
            skill or None,
            None if math.isnan(weight) else weight,
            text or None,
        )
        for benchmark, question, cluster, skill, weight, text in rows
    ]


def number_columns(columns: Columns, positions: Sequence[int]) -> dict[str, int]:
    """Those that hold numbers about a model, by the name they are stored under."""
    found = {
        role: p
        for role in ("cost", "latency")
        if (p := columns.first(role)) in positions and p is not None
    }
    for position in positions:
        name = re.sub(r"\W+", "_", folded(columns.names[position])).strip("_")
        if name and not name.startswith("unnamed_") and position not in found.values():
            cells = [cell for cell in set(columns.sample(position)) if folded(cell) not in UNKNOWN]
            if cells and sum(map(bool, map(split_amount, cells))) >= 0.8 * len(cells):
                found.setdefault(name, position)
    return found


def model_numbers(cells: Cells, name: str, position: int) -> Floats:
    """Costs and latencies decide things, so a bad one is an error; other numbers may have gaps."""
    is_required = name in ("cost", "latency")
    values = cells.numbers(position, is_required=is_required)
    if is_required and (values < 0).any():
        row = int((values < 0).argmax())
        raise cells.error(
            row, position, f"the {name} is negative", "Leave it empty if it is unknown."
        )
    return values / 1000 if name == "latency" and "(ms)" in cells.grid.names[position] else values


def model_facts(
    cells: Cells,
    models: Sequence[str],
    benchmarks: Sequence[str],
    dated: int | None,
    numbers: dict[str, int],
) -> list[ModelFact]:
    """One for each row. An empty benchmark means all of them."""
    days: Sequence[date | None] = [None] * len(models) if dated is None else cells.dates(dated)
    values = {name: model_numbers(cells, name, p).tolist() for name, p in numbers.items()}
    return [
        ModelFact(
            model,
            benchmarks[row] or None,
            days[row],
            {name: column[row] for name, column in values.items() if not math.isnan(column[row])},
        )
        for row, model in enumerate(models)
    ]


def rows_of(batch: Batch, rows: np.typing.NDArray[np.intp], positions: Sequence[int]) -> Batch:
    columns = {position: batch.columns[position].take(rows) for position in positions}
    return Batch(columns, len(rows), lambda row: batch.place(int(rows[row])))


def _first_of(*positions: int | None) -> int | None:
    return next((position for position in positions if position is not None), None)
