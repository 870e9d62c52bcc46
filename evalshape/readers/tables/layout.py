"""Telling long tables, matrices and leaderboards apart, or saying which flag would."""

from __future__ import annotations

import re
from typing import Literal

from evalshape.readers.tables import roles, vocabulary
from evalshape.readers.tables.columns import Columns
from evalshape.readers.tables.long_plan import score_columns
from evalshape.readers.tables.matrix import Matrix, find_matrix

_ANOTHER_METRIC = re.compile(r"(?i)pass\W?(at)?\W?\d|precision|recall|maj@")


def choose_layout(columns: Columns) -> Matrix | Literal["long", "leaderboard"]:
    """A matrix, "long", or "leaderboard" for one with a single score column."""
    reader = columns.options.reader
    if reader == "long":
        return "long"
    has_scores = bool(score_columns(columns) or columns.all("successes"))
    if reader == "wide" or (columns.options.models_in and not has_scores):
        return find_matrix(columns)
    has_model = columns.first("model") is not None
    if reader != "leaderboard" and (has_model or has_scores) and _has_questions(columns):
        return "long"
    if has_scores and not _score_is_an_average(columns):
        return "leaderboard" if reader == "leaderboard" or _rows_are_totals(columns) else "long"
    matrix = find_matrix(columns)
    has_benchmark = columns.all("benchmark") or columns.named(roles.TASK) is not None
    if has_model and has_benchmark and (matrix.is_leaderboard or len(matrix.values) < 2):
        raise columns.missing("score")
    return matrix


def _has_questions(columns: Columns) -> bool:
    """False where the candidate is a column of scores named Test, or an id for each model."""
    question, model = columns.first("question"), columns.first("model")
    if question is None or model is None or "question" in columns.stated:
        return question is not None
    name = roles.key(columns.names[question])
    if name == "test":
        return not (columns.profile.numbers([question]) % 1).any()
    if name not in roles.BARE_IDS:
        return True
    models, ids = columns.sample(model), columns.sample(question)
    return not 1 < len(models) == len(set(models)) == len(set(ids))


def _score_is_an_average(columns: Columns) -> bool:
    """Whether the column named like a score stands beside one for each benchmark or question."""
    if "score" in columns.stated or columns.all("benchmark") or not columns.all("model"):
        return False
    others = [
        name
        for position, name in enumerate(columns.names)
        if name
        and columns.profile.n_numbers[position] > columns.profile.n_others[position]
        and not (roles.role_of(name) or roles.key(name) in roles.VAGUE_SCORES)
        and not (vocabulary.is_about_a_model(name) or vocabulary.is_average(name))
        and not _ANOTHER_METRIC.match(name)
    ]
    has_task = columns.named(roles.TASK) is not None
    return not has_task and (len(others) >= 2 or vocabulary.benchmark_share(others) > 0)


def _rows_are_totals(columns: Columns) -> bool:
    """With a score column and no question column: is a row a model's whole result?"""
    scores, task = score_columns(columns)[:1], columns.named(roles.TASK)
    if not scores:
        return False
    numbers = columns.profile.numbers(scores)
    is_extreme = (numbers == 0) | (numbers == 1) | (numbers == 100)
    if len(numbers) and is_extreme.all():
        return False
    if task is not None:
        tasks = sorted(set(columns.sample(task)))
        if vocabulary.are_numbered(tasks) or vocabulary.are_question_ids(tasks):
            return False
        is_few = len(tasks) < 100 and not is_extreme.any()
        if not columns.all("benchmark") and (vocabulary.benchmark_share(tasks) >= 0.2 or is_few):
            return True
        raise columns.error(
            f"the column {columns.names[task]!r} may name questions or whole benchmarks",
            "Pass --reader long if each is one question, or --reader leaderboard.",
        )
    if not columns.all("model") and not columns.options.model:
        return columns.named(("name",)) is not None
    apart = ("model", "benchmark", "metric", "date", "snapshot", "skill", "split")
    positions = [position for role in apart for position in columns.all(role)]
    n_distinct = len(set(zip(*map(columns.sample, positions), strict=True))) or 1
    return n_distinct > columns.grid.sample.n_rows / 2
