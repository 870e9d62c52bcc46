"""Telling long tables, matrices and leaderboards apart, or saying which flag would."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from evalshape.readers.tables import roles, vocabulary
from evalshape.readers.tables.columns import Columns
from evalshape.readers.tables.long_plan import score_columns
from evalshape.readers.tables.spelling import parse_score

_MANY_BENCHMARKS = 100
_ABOUT_ROWS = ("benchmark", "model", "question", "date", "snapshot", "cost", "latency", "attempt")
_ABOUT_QUESTIONS = ("cluster", "skill", "weight", "text", "split", "metric", "sem", "n_questions")


@dataclass(frozen=True)
class Matrix:
    """A table whose header names the models, or what they were scored on."""

    label: int | None
    """The column that names the rows."""
    values: list[int]
    models_in: Literal["rows", "columns"]
    is_leaderboard: bool
    notes: tuple[str, ...] = ()


def choose_layout(columns: Columns) -> Matrix | Literal["long", "leaderboard"]:
    """A matrix, "long", or "leaderboard" for one with a single score column."""
    reader, options = columns.options.reader, columns.options
    if reader == "long":
        return "long"
    if reader == "wide" or (options.models_in and not score_columns(columns)):
        return _matrix(columns)
    has_model = columns.first("model") is not None
    has_question = columns.first("question") is not None and not _numbers_the_models(columns)
    has_scores = bool(score_columns(columns) or columns.all("successes"))
    if reader != "leaderboard" and has_question and (has_model or has_scores):
        return "long"
    if not has_scores or _has_several_benchmark_columns(columns):
        if has_model and columns.first("benchmark") is not None and len(_unexplained(columns)) < 2:
            raise columns.missing("score")
        return _matrix(columns)
    return "leaderboard" if reader == "leaderboard" or _rows_are_totals(columns) else "long"


def _numbers_the_models(columns: Columns) -> bool:
    """Whether the only candidate for the question is an `id` that counts one row for each model."""
    question, model = columns.all("question"), columns.first("model")
    if model is None or "question" in columns.stated:
        return False
    if any(roles.key(columns.names[p]) not in ("id", "uid", "idx", "index") for p in question):
        return False
    models, ids = columns.sample(model), columns.sample(question[0])
    return len(models) > 1 and len(set(models)) == len(models) == len(set(ids))


def _unexplained(columns: Columns) -> list[int]:
    """Numeric columns that are neither known roles nor numbers about a model."""
    return [
        position
        for position, name in enumerate(columns.names)
        if name
        and columns.profile.n_numbers[position]
        and columns.profile.is_numeric(position)
        and not (roles.role_of(name) or roles.key(name) in roles.VAGUE_SCORES)
        and not (vocabulary.is_about_a_model(name) or vocabulary.is_average(name))
    ]


def _has_several_benchmark_columns(columns: Columns) -> bool:
    """With those, a column named Score is their average."""
    if "score" in columns.stated or columns.first("benchmark") is not None:
        return False
    if columns.named(roles.TASK) is not None or columns.first("model") is None:
        return False
    others = _unexplained(columns)
    return len(others) >= 2 and not all(
        re.match(r"(?i)pass\W?(at)?\W?\d|precision|recall", columns.names[p]) for p in others
    )


def _rows_are_totals(columns: Columns) -> bool:
    """With a score column and no question column: is a row a model's whole result?"""
    scores, task = score_columns(columns)[:1], columns.named(roles.TASK)
    if not scores:
        return False
    numbers = columns.profile.numbers(scores)
    is_extreme = (numbers == 0) | (numbers == 1) | (numbers == 100)
    if len(numbers) and is_extreme.all() and (len(numbers) > 1 or task is not None):
        return False
    if task is not None:
        tasks = sorted(set(columns.sample(task)))
        if vocabulary.are_numbered(tasks) or vocabulary.are_question_ids(tasks):
            return False
        if columns.first("benchmark") is None and (
            vocabulary.benchmark_share(tasks) or not is_extreme.any()
        ):
            return True
        raise columns.error(
            f"the column {columns.names[task]!r} may name questions or whole benchmarks",
            "Pass --reader long if each is one question, or --reader leaderboard.",
        )
    model = columns.first("model")
    if model is None:
        return bool(columns.options.model) or columns.named(("name",)) is not None
    apart = [
        columns.first(role)
        for role in ("benchmark", "metric", "date", "snapshot", "skill", "split")
    ]
    keys = list(zip(*(columns.sample(p) for p in (model, *apart) if p is not None), strict=True))
    return len(set(keys)) > len(keys) / 2


def _matrix(columns: Columns) -> Matrix:
    label, models_in = _label_column(columns)
    explained = {label, *columns.stated.get("model", ()), columns.named(roles.TASK)}
    values, notes = [], []
    for position, name in enumerate(columns.names):
        if position in explained or _is_unnamed(name) or not columns.profile.is_numeric(position):
            continue
        if not _describes_rows(columns, position):
            values.append(position)
    if not values:
        raise columns.missing("score")
    headers = [columns.names[position] for position in values]
    if label is not None and _is_data(columns.names[label], headers):
        raise columns.error("its first row is data, not column names", "Add a header row.")
    rows = [] if label is None else columns.sample(label)
    _check_not_long(columns, label, rows, values)
    stated = columns.options.models_in
    if stated is None and models_in is None:
        models_in = _orientation(columns, headers, rows)
        notes.append(f"Its {models_in} were taken for the models; --models-in says otherwise.")
    models_in = stated or models_in
    assert models_in is not None
    if (
        models_in == "rows"
        and label is None
        and not (columns.options.model and columns.grid.sample.n_rows == 1)
    ):
        raise columns.missing("model")
    scored = headers if models_in == "rows" else list(dict.fromkeys(rows))
    is_leaderboard = label is not None and _is_leaderboard(columns, label, scored, values, notes)
    return Matrix(label, values, models_in, is_leaderboard, tuple(notes))


def _is_unnamed(name: str) -> bool:
    return not name or bool(re.fullmatch(r"Unnamed: \d+|\.\.\.\d+", name))


def _is_data(label_name: str, headers: list[str]) -> bool:
    if _is_unnamed(label_name) or roles.role_of(label_name):
        return False
    scores = [parse_score(header) for header in headers]
    return all(scores) and (
        len(set(headers)) < len(headers)
        or any(s and s.n_decimals for s in scores)
        or len(headers) < 3
    )


def _describes_rows(columns: Columns, position: int) -> bool:
    """A cost, a weight or an average beside the scores. A question may have such a name too."""
    name = columns.names[position]
    if any(position in positions for positions in columns.stated.values()):
        return True
    role = (roles.role_of(name) or ("",))[0]
    if (
        role in ("benchmark", "attempt", "weight", "cluster", "skill", "cost", "latency")
        and len(columns.names) < 30
    ):
        return True
    if role in (*_ABOUT_ROWS, *_ABOUT_QUESTIONS, "score") or vocabulary.is_summary(name):
        return not (
            columns.profile.n_numbers[position] and columns.profile.is_pass_fail([position])
        )
    return False


def _label_column(columns: Columns) -> tuple[int | None, Literal["rows", "columns"] | None]:
    profile, wanted = columns.profile, columns.options.models_in
    model = columns.first("model")
    if model is not None and ("model" in columns.stated or not _holds_verdicts(columns, model)):
        return model, "rows"
    for position in (
        columns.first("question"),
        columns.named(roles.TASK),
        columns.first("benchmark"),
    ):
        if position is None or (position and _holds_verdicts(columns, position)):
            continue
        is_vague = roles.key(columns.names[position]) in ("id", "uid", "idx", "index")
        is_constant = len(set(columns.sample(position))) == 1 < columns.grid.sample.n_rows
        if not is_constant:
            return position, None if is_vague or wanted else "columns"
    everything = range(len(columns.names))
    named = columns.named(("name",))
    texts = [
        p for p in everything if not profile.is_numeric(p) and not roles.role_of(columns.names[p])
    ]
    if named is not None or texts:
        # Of several text columns, the one that tells the rows apart names them.
        return named if named is not None else max(
            texts[:20], key=lambda p: len(set(columns.sample(p)))
        ), None
    for position in everything:
        numbers = profile.numbers([position])
        counts_up = len(numbers) > 2 and bool((np.diff(numbers) == 1).all())
        if (_is_unnamed(columns.names[position]) and len(numbers)) or (position == 0 and counts_up):
            return position, None
    return None, None


def _holds_verdicts(columns: Columns, position: int) -> bool:
    profile = columns.profile
    return bool(
        profile.n_numbers[position] > 2
        and not profile.n_others[position]
        and profile.is_pass_fail([position])
    )


def _check_not_long(
    columns: Columns, label: int | None, rows: list[str], values: list[int]
) -> None:
    """A long table with unusual column names must not pass for a matrix."""
    if columns.options.reader == "wide" or columns.options.models_in:
        return
    known = {p for role in (*_ABOUT_ROWS, *_ABOUT_QUESTIONS) for p in columns.all(role)}
    has_other_text = any(
        p != label and p not in known and name and not columns.profile.is_numeric(p)
        for p, name in enumerate(columns.names)
    )
    repeats = (
        len(set(rows)) <= len(rows) / 2
        and bool(rows)
        and not columns.all("attempt")
        and not columns.all("benchmark")
        and columns.date() is None
    )
    headers = [columns.names[position] for position in values]
    is_lone = len(values) == 1 and not (
        vocabulary.model_share(headers)
        or vocabulary.benchmark_share(headers)
        or vocabulary.are_question_ids(headers)
    )
    is_lone = is_lone and not (
        columns.options.reader == "leaderboard"
        or (
            columns.first("model") == label
            and not columns.profile.is_pass_fail(values)
            and not repeats
        )
    )
    if is_lone or (
        repeats
        and (has_other_text or len(values) <= 2)
        and not vocabulary.are_question_ids(headers)
    ):
        absent = [role for role in ("model", "question", "score") if not columns.all(role)]
        flags = " ".join(f"--column {role}=NAME" for role in absent)
        raise columns.error(
            f"there is no {' or '.join(absent)} column among {columns.listed()}",
            f"Point to the columns with {flags}, or pass --reader wide if it is a matrix.",
        )


def _orientation(
    columns: Columns, headers: list[str], rows: list[str]
) -> Literal["rows", "columns"]:
    def evidence(names: list[str]) -> int:
        """Above zero for models, below for what they are scored on."""
        if vocabulary.are_question_ids(names) or not names:
            return -2
        share = vocabulary.model_share(names)
        if share >= 0.3 and share > vocabulary.benchmark_share(names):
            return 2
        is_prose = sum(name.count(" ") > 3 for name in names) > len(names) / 2
        return (
            -1
            if is_prose
            or vocabulary.are_numbered(names)
            or vocabulary.benchmark_share(names) >= 0.3
            else 0
        )

    across, down = evidence(headers), evidence(rows)
    if across == down == -2 and not rows:
        return "rows"
    if across == down == -2 and all(map(str.isdigit, rows)) != all(map(str.isdigit, headers)):
        return "rows" if all(map(str.isdigit, rows)) else "columns"
    if across != down:
        return "columns" if across > down else "rows"
    raise columns.error(
        f"the models may be its rows ({', '.join(map(repr, rows[:2]))}) "
        f"or its columns ({', '.join(map(repr, headers[:2]))})",
        "Pass --models-in rows or --models-in columns.",
    )


def _is_leaderboard(
    columns: Columns, label: int, scored: list[str], values: list[int], notes: list[str]
) -> bool:
    """`scored` are the names of the questions, or of the benchmarks."""
    if columns.options.reader in ("wide", "leaderboard"):
        return columns.options.reader == "leaderboard"
    if label == columns.first("benchmark"):
        return True
    if len(values) < _MANY_BENCHMARKS:
        values = [p for p in values if not vocabulary.is_about_a_model(columns.names[p])] or values
    numbers = columns.profile.numbers(values)
    extreme_share = (
        np.isin(numbers, (0, 1) if (numbers > 1).sum() < len(numbers) / 10 else (0, 100)).mean()
        if len(numbers)
        else 1.0
    )
    is_question = label == columns.first("question") and not roles.key(
        columns.names[label]
    ).startswith(("id", "index", "uid"))
    if extreme_share >= 0.75 or is_question or vocabulary.are_question_ids(scored):
        return False
    is_numbered = vocabulary.are_numbered(scored)
    if is_numbered and (len(scored) > 10 or "/" in scored[0]):
        return False
    if (numbers > 1).mean() > 0.3 or "leaderboard" in columns.grid.title.lower():
        return True
    if vocabulary.benchmark_share(scored) >= 0.2 or any(
        "%" in cell for cell in columns.sample(values[0])[:20]
    ):
        return True
    if len(scored) >= _MANY_BENCHMARKS and extreme_share >= 0.1:
        return False
    are_words = not is_numbered and all(len(name) > 2 for name in scored)
    is_fine_grained = (np.abs(numbers * 20 - np.round(numbers * 20)) > 1e-6).mean() > 0.4
    if are_words and is_fine_grained and extreme_share < 0.05 and len(scored) < _MANY_BENCHMARKS:
        notes.append(
            "It was taken for a leaderboard; --reader wide reads it as per-question scores."
        )
        return True
    raise columns.error(
        f"{', '.join(map(repr, scored[:3]))} may be questions (a matrix) or benchmarks (a "
        "leaderboard)",
        "Pass --reader wide or --reader leaderboard.",
    )
