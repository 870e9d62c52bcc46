"""Models and questions tables, and the same facts where they stand beside results."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Sequence
from datetime import date

import numpy as np

from evalshape.readers.base import Dump, ModelFact, QuestionFact
from evalshape.readers.tables import roles
from evalshape.readers.tables.arrays import Floats, texts
from evalshape.readers.tables.cells import Cells
from evalshape.readers.tables.columns import Column, Columns
from evalshape.readers.tables.evidence import question_fits
from evalshape.readers.tables.spelling import UNKNOWN, folded, split_amount

QUESTION_ROLES = ("cluster", "skill", "weight", "text")


def metadata_kind(name: str) -> str | None:
    """`models` or `questions`, for a stem or sheet named so."""
    last = name.rpartition(".")[2].strip().lower()
    return last if last in ("models", "questions") else None


def read_models(columns: Columns) -> Dump:
    model = columns.first("model") or columns.named(roles.keys("name id"))
    if model is None:
        raise columns.missing("model")
    benchmark, dated = columns.first("benchmark"), columns.date()
    numbers = number_columns(columns, {model, benchmark, dated})
    cells = all_cells(columns)
    models = cells.names(model.position, "model").to_pylist()
    facts = model_facts(cells, models, optional(cells, benchmark), dated, numbers)
    seen: dict[tuple[str, str | None, str], object] = {}
    for row, fact in enumerate(facts):
        for name, value in {"date": fact.date, **fact.numbers}.items():
            if (
                value is not None
                and seen.setdefault((fact.model, fact.benchmark, name), value) != value
            ):
                problem = f"{fact.model!r} is listed again with another {name}"
                raise cells.error(row, model.position, problem, "Keep one row for each model.")
    if not seen:
        raise columns.error(
            f"there is no date or number for any model among {columns.listed()}",
            "Add a date, cost or other numeric column, or point to one with --column date=NAME.",
        )
    return Dump(model_facts=facts, is_metadata=True)


def read_questions(columns: Columns) -> Dump:
    task = columns.named(roles.TASK)
    question = next(
        (c for c, _ in question_fits(columns, None) if c in columns.all("question")), task
    )
    if question is None:
        raise columns.missing("question")
    benchmark = columns.first("benchmark") or (task if task is not question else None)
    described = question_columns(columns, question)
    if not described:
        raise columns.error(
            f"there is no cluster, skill, weight or text column among {columns.listed()}",
            "Add one, or point to one with --column skill=NAME.",
        )
    default = columns.options.benchmark or columns.grid.title.rpartition(".")[0]
    if benchmark is None and not default:
        raise columns.missing("benchmark")
    cells = all_cells(columns)
    questions = cells.names(question.position, "question").to_pylist()
    benchmarks = [default] * len(questions)
    if benchmark is not None:
        benchmarks = cells.names(benchmark.position, "benchmark").to_pylist()
    facts: dict[tuple[str, str], QuestionFact] = {}
    for row, fact in enumerate(question_facts(cells, benchmarks, questions, described)):
        if facts.setdefault((fact.benchmark, fact.question), fact) != fact:
            problem = f"{fact.question!r} is listed again with other values"
            raise cells.error(row, question.position, problem, "Keep one row for each question.")
    return Dump(question_facts=list(facts.values()), is_metadata=True)


def question_columns(columns: Columns, question: Column) -> dict[str, Column]:
    found = {role: columns.first(role) for role in QUESTION_ROLES}
    if "text" not in columns.stated:
        wording = columns.named(roles.keys("question problem"))
        found["text"] = (wording if wording is not question else None) or found["text"]
    return {role: column for role, column in found.items() if column and column is not question}


def all_cells(columns: Columns) -> Cells:
    return Cells(columns.grid, columns.grid.whole(range(len(columns.names))), columns.options)


def optional(cells: Cells, column: Column | None) -> list[str]:
    return texts(cells.batch.columns[column.position]) if column else [""] * cells.batch.n_rows


def question_facts(
    cells: Cells, benchmarks: Sequence[str], questions: Sequence[str], described: dict[str, Column]
) -> list[QuestionFact]:
    weights = np.full(len(questions), np.nan)
    if "weight" in described:
        weights = cells.numbers(described["weight"].position)
        if (weights < 0).any():
            row = int((weights < 0).argmax())
            raise cells.error(
                row, described["weight"].position, "the weight is negative", "Give 0 or more."
            )
    rows = zip(
        benchmarks,
        questions,
        optional(cells, described.get("cluster")),
        optional(cells, described.get("skill")),
        weights.tolist(),
        optional(cells, described.get("text")),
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


def number_columns(columns: Columns, taken: Collection[Column | None]) -> dict[str, Column]:
    """The other columns that hold numbers about a model, by the name they are stored under."""
    usual = {
        role: column
        for role in ("cost", "latency")
        if (column := columns.first(role)) and column not in taken and _is_believed(columns, column)
    }
    found = dict(usual)
    for column in columns:
        name = re.sub(r"\W+", "_", folded(column.name)).strip("_")
        if name and not (column.is_unnamed or column in taken or column in usual.values()):
            cells = [cell for cell in column.distinct[:500] if folded(cell) not in UNKNOWN]
            if cells and sum(map(bool, map(split_amount, cells))) >= 0.8 * len(cells):
                found.setdefault(name, column)
                if column is columns.first("cost"):
                    found.setdefault("cost", column)
    return found


def _is_believed(columns: Columns, column: Column) -> bool:
    return column not in columns.free or roles.role_of(column.name) is not None


def model_numbers(cells: Cells, name: str, column: Column) -> Floats:
    """Costs and latencies decide things, so a bad one is an error; other numbers may have gaps."""
    if name not in ("cost", "latency"):
        return cells.numbers(column.position, is_required=False)
    is_required = name in cells.options.columns or roles.role_of(column.name) is not None
    values = cells.numbers(column.position, is_required=is_required)
    if is_required and (values < 0).any():
        row, remedy = int((values < 0).argmax()), "Leave it empty if it is unknown."
        raise cells.error(row, column.position, f"the {name} is negative", remedy)
    unit = roles.words_of(column.name).rpartition(" ")[2] if name == "latency" else ""
    values = values / 1000 if unit == "ms" else values * 60 if unit == "minutes" else values
    return np.where(values < 0, np.nan, values)


def model_facts(
    cells: Cells,
    models: Sequence[str],
    benchmarks: Sequence[str],
    dated: Column | None,
    numbers: dict[str, Column],
) -> list[ModelFact]:
    """One for each row. An empty benchmark means all of them."""
    days: Sequence[date | None] = (
        [None] * len(models) if dated is None else cells.dates(dated.position)
    )
    values = {name: model_numbers(cells, name, c).tolist() for name, c in numbers.items()}
    return [
        ModelFact(
            model,
            benchmarks[row] or None,
            days[row],
            {name: column[row] for name, column in values.items() if not math.isnan(column[row])},
        )
        for row, model in enumerate(models)
    ]
