"""The shape of a table whose header names models, questions or benchmarks."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from evalshape.errors import ReadError
from evalshape.readers.tables import roles, vocabulary
from evalshape.readers.tables.columns import Columns
from evalshape.readers.tables.facts import question_column

Side = Literal["rows", "columns"]

_MANY_COLUMNS = 100
_NEVER_A_QUESTION = ("benchmark", "attempt", "weight", "cluster", "skill", "cost", "latency")
_ABOUT_A_QUESTION = roles.keys(
    "answer correct_answer gold label target expected reference ground_truth difficulty level"
)


@dataclass(frozen=True)
class Matrix:
    label: int | None
    """The column that names the rows."""
    values: list[int]
    models_in: Side
    is_leaderboard: bool
    notes: tuple[str, ...] = ()


def find_matrix(columns: Columns) -> Matrix:
    if _is_data(columns.names):
        raise columns.error("its first row is data, not column names", "Add a header row.")
    label, named_side = _label_column(columns)
    values = [p for p in range(len(columns.names)) if p != label and _holds_scores(columns, p)]
    if not values:
        raise _lacks_columns(columns)
    headers = [columns.names[position] for position in values]
    rows = [] if label is None else columns.sample(label)
    if _may_be_long(columns, label, rows, values):
        raise _lacks_columns(columns)
    notes: list[str] = []
    models_in = columns.options.models_in or named_side
    if models_in is None:
        models_in = _side_of_models(columns, headers, rows)
        notes.append(f"Its {models_in} were taken for the models; --models-in says otherwise.")
    if label is None and models_in == "rows" and not columns.options.model:
        raise columns.missing("model")
    if models_in == "columns":
        values = [p for p in values if roles.key(columns.names[p]) not in _ABOUT_A_QUESTION]
    scored = headers if models_in == "rows" else list(dict.fromkeys(rows))
    is_leaderboard = label is not None and _is_leaderboard(columns, label, scored, values, notes)
    if not is_leaderboard and len(values) < 20 * _MANY_COLUMNS:
        values = [p for p in values if not _is_other_number(columns, p)]
    if not values:
        raise _lacks_columns(columns)
    return Matrix(label, values, models_in, is_leaderboard, tuple(notes))


def _lacks_columns(columns: Columns) -> ReadError:
    absent = [role for role in ("model", "question", "score") if not columns.all(role)] or ["score"]
    flags = " ".join(f"--column {role}=NAME" for role in absent)
    return columns.error(
        f"there is no {' or '.join(absent)} column among {columns.listed()}",
        f"Point to the columns with {flags}, or pass --reader wide if it is a matrix of scores.",
    )


def _is_unnamed(name: str) -> bool:
    return not name or bool(re.fullmatch(r"Unnamed: \d+|\.\.\.\d+", name))


def _is_data(names: list[str]) -> bool:
    """Whether the header ends in a score, rather than in one of several numbered questions."""
    is_figure = re.fullmatch(r"(?i)[\d.,]+%?|true|false", names[-1])
    if _is_unnamed(names[0]) or roles.candidates(names) or not is_figure:
        return False
    are_ids = len(names) > 3 and all(map(str.isdigit, names[1:])) and len(set(names)) == len(names)
    return not are_ids


def _is_all_verdicts(columns: Columns, position: int) -> bool:
    profile = columns.profile
    has_only_numbers = profile.n_numbers[position] > 0 and profile.n_others[position] == 0
    return bool(has_only_numbers and profile.is_pass_fail([position]))


def _holds_scores(columns: Columns, position: int) -> bool:
    """False for a cost, a weight or an average beside them. A question may be named so too."""
    name = columns.names[position]
    if _is_unnamed(name) or not columns.profile.is_numeric(position):
        return False
    if any(position in positions for positions in columns.stated.values()):
        return False
    role = roles.role_of(name)
    if role and role[0] in _NEVER_A_QUESTION and len(columns.names) < _MANY_COLUMNS:
        return False
    if role and roles.key(name) == "test":
        return True
    return not (role or vocabulary.is_summary(name)) or _is_all_verdicts(columns, position)


def _is_other_number(columns: Columns, position: int) -> bool:
    is_named_so = vocabulary.is_about_a_model(columns.names[position])
    return is_named_so and bool((columns.profile.numbers([position]) > 1).any())


def _label_column(columns: Columns) -> tuple[int | None, Side | None]:
    """The column that names the rows, and where its heading says that the models are."""
    profile, n_rows = columns.profile, columns.grid.sample.n_rows
    headed: list[tuple[int | None, Side]] = [
        (columns.first("model"), "rows"),
        (question_column(columns), "columns"),
        (columns.named(roles.TASK), "columns"),
        (columns.first("benchmark"), "columns"),
    ]
    for position, side in headed:
        if position is None or (position and n_rows > 2 and _is_all_verdicts(columns, position)):
            continue
        names_a_group = position in (*columns.all("benchmark"), columns.named(roles.TASK))
        if not names_a_group or len(set(columns.sample(position))) > 1 or n_rows == 1:
            is_vague = roles.key(columns.names[position]) in roles.BARE_IDS
            return position, None if is_vague else side
    if (named := columns.named(("name",))) is not None:
        return named, None
    everything = range(len(columns.names))
    texts = [p for p in everything if not profile.is_numeric(p)]
    if texts := [p for p in texts if not roles.role_of(columns.names[p])][:20]:
        return max(texts, key=lambda position: len(set(columns.sample(position)))), None
    for position in everything:
        numbers = profile.numbers([position])
        counts_up = len(numbers) > 2 and bool((np.diff(numbers) == 1).all())
        if (_is_unnamed(columns.names[position]) and len(numbers)) or (position == 0 and counts_up):
            return position, None
    return None, None


def _may_be_long(columns: Columns, label: int | None, rows: list[str], values: list[int]) -> bool:
    """A long table with unusual column names must not pass for a matrix."""
    headers = [columns.names[position] for position in values]
    is_stated = columns.options.reader in ("wide", "leaderboard") or columns.options.models_in
    if is_stated or vocabulary.are_question_ids(headers):
        return False
    if vocabulary.model_share(headers) or vocabulary.benchmark_share(headers):
        return False
    is_explained = columns.all("attempt") or columns.all("benchmark") or columns.all("snapshot")
    subjects = map(columns.sample, columns.all("skill")[:1])
    n_distinct = len(set(zip(rows, *subjects, strict=False)))
    labels_repeat = 0 < n_distinct <= len(rows) / 2 and not is_explained
    if len(values) == 1:
        is_ranking = label == columns.first("model") and not columns.profile.is_pass_fail(values)
        return labels_repeat or not is_ranking
    other_texts = [
        position
        for position, name in enumerate(columns.names)
        if position != label
        and not roles.role_of(name)
        and not columns.profile.is_numeric(position)
    ]
    if labels_repeat:
        return bool(other_texts) or len(values) == 2
    if label == columns.first("model") or vocabulary.model_share(rows) > 0.3:
        return False
    return any(vocabulary.model_share(columns.sample(p)) > 0.5 for p in other_texts)


def _side_of_models(columns: Columns, headers: list[str], rows: list[str]) -> Side:
    across, down = _model_likeness(headers), _model_likeness(rows)
    if across != down:
        return "columns" if across > down else "rows"
    if not rows:
        return "rows"
    raise columns.error(
        f"the models may be its rows ({', '.join(map(repr, rows[:2]))}) "
        f"or its columns ({', '.join(map(repr, headers[:2]))})",
        "Pass --models-in rows or --models-in columns.",
    )


def _model_likeness(names: list[str]) -> int:
    """Above zero for models, below for what they are scored on."""
    if not names:
        return -3
    if vocabulary.are_question_ids(names):
        return -2 if all(map(str.isdigit, names)) else -3
    share = vocabulary.model_share(names)
    if share >= 0.3 and share > vocabulary.benchmark_share(names):
        return 1
    is_prose = sum(name.count(" ") > 3 for name in names) > len(names) / 2
    is_long_series = len(names) > 10 and vocabulary.are_numbered(names)
    return -int(is_prose or is_long_series or vocabulary.benchmark_share(names) >= 0.3)


def _is_leaderboard(
    columns: Columns, label: int, scored: list[str], values: list[int], notes: list[str]
) -> bool:
    """`scored` are the names of the questions, or of the benchmarks."""
    if columns.options.reader in ("wide", "leaderboard"):
        return columns.options.reader == "leaderboard"
    if label == columns.first("benchmark"):
        return True
    is_headed_question = label == columns.first("question")
    if is_headed_question and roles.key(columns.names[label]) not in roles.BARE_IDS:
        return False
    is_numbered = vocabulary.are_numbered(scored)
    is_series = is_numbered and (len(scored) > 10 or "/" in scored[0])
    if is_series or vocabulary.are_question_ids(scored):
        return False
    is_few = len(scored) < _MANY_COLUMNS
    if is_few:
        values = [p for p in values if not vocabulary.is_about_a_model(columns.names[p])] or values
    numbers = columns.profile.numbers(values)
    if not len(numbers):
        return False
    is_percent = (numbers > 1).mean() > 0.3
    extreme_share = np.isin(numbers, (0, 100 if is_percent else 1)).mean()
    if extreme_share >= 0.75 or (extreme_share >= 0.1 and not is_few):
        return False
    is_named_so = "leaderboard" in columns.grid.title.lower()
    if is_percent or is_named_so or vocabulary.benchmark_share(scored) >= 0.2:
        return True
    # A question's score is often 0, 1 or a round share of a few attempts; a benchmark's seldom is.
    is_fine_grained = (np.abs(numbers * 10 - np.round(numbers * 10)) > 1e-6).mean() > 0.6
    are_words = not is_numbered and all(len(name) > 2 for name in scored)
    if is_few and are_words and is_fine_grained and extreme_share < 0.05:
        notes.append("It was taken for a leaderboard; --reader wide reads it as questions.")
        return True
    raise columns.error(
        f"{', '.join(map(repr, scored[:3]))} may be questions (a matrix) "
        "or benchmarks (a leaderboard)",
        "Pass --reader wide or --reader leaderboard.",
    )
