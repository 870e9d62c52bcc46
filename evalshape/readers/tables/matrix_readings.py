"""The evidence that a table's headings name models, questions or benchmarks."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from evalshape.readers.tables import evidence, roles, vocabulary
from evalshape.readers.tables.columns import MANY_COLUMNS, Column, Columns
from evalshape.readers.tables.readings import Matrix, Reading, Side
from evalshape.readers.tables.surroundings import Surroundings

_PLAUSIBLE = 1.5
_NEVER_A_QUESTION = ("benchmark", "attempt", "weight", "cluster", "skill", "cost", "latency")
_ABOUT_A_QUESTION = roles.keys("difficulty level")
_ONLY_WORDS_FOR_FACTS = {"true", "false", "yes", "no"}


def matrix_readings(columns: Columns, surroundings: Surroundings) -> Iterator[Reading]:
    """Each direction, as questions and as benchmarks. Each objection takes 1 from the weight."""
    options = columns.options
    label, headed_side = _label(columns)
    values = [c for c in columns.free if c is not label and _holds_scores(columns, c)]
    if not values:
        return
    is_stated = options.reader != "table" or options.models_in is not None
    may_be_long = not is_stated and _may_be_long(columns, label, values)
    likelier_side = headed_side or _likelier_side(columns, label, values)
    sides: tuple[Side, ...] = (options.models_in,) if options.models_in else ("rows", "columns")
    for side in sides:
        kept = [column for column in values if side == "rows" or not _describes_a_question(column)]
        weight, notes = _PLAUSIBLE - may_be_long, []
        if not options.models_in:
            weight -= (likelier_side not in (side, None)) * (3 if headed_side else 1)
            weight -= side == "columns" and _are_measures(columns, kept, surroundings)
            notes += [f"Its {side} were taken for the models; --models-in says otherwise."] * (
                not headed_side
            )
        is_unlabelled = label is None and side == "rows" and not columns.grid.is_headless
        lacks = ["model"] * (is_unlabelled and not (options.model or surroundings.model))
        weight -= len(lacks) + (is_unlabelled and columns.n_rows > 1)
        scored = (
            [column.name for column in kept] if side == "rows" else label.distinct if label else []
        )
        towards_board, guess = _board_likeness(columns, label, scored, kept)
        if not is_stated and side == "rows" and _is_an_unclear_summary(columns, kept):
            towards_board = int(vocabulary.benchmark_share(scored) >= 0.5)
            weight = weight if towards_board else min(weight, evidence.BEST_GUESS)
        if questions := [column for column in kept if not _is_other(column)]:
            against = (towards_board > 0) + (not is_stated and _are_facts(questions, side))
            matrix = Matrix(label, questions, side, tuple(notes))
            yield Reading("wide", weight - against, matrix=matrix, lacks=lacks)
        if towards_board < 0 and len(kept) > MANY_COLUMNS:
            continue
        boards = [column for column in kept if not column.verdict_words]
        boards = boards if side == "columns" else evidence.benchmark_columns(columns, boards)
        if boards and (label or (side == "rows" and columns.n_rows == 1)):
            against = int(towards_board < 0)
            if not is_stated and (side == "rows" or likelier_side is None):
                against += _lacks_a_score(columns, label, boards, surroundings)
            matrix = Matrix(label, boards, side, (*notes, *guess))
            yield Reading("leaderboard", weight - against, matrix=matrix, lacks=lacks)


def _is_an_unclear_summary(columns: Columns, values: list[Column]) -> bool:
    """One row that is mostly 0 and 1 may count crashes, or give totals, as well as score questions.

    Only a CSV of nothing but passes and failures, under names that mean nothing else, is spared.
    """
    if columns.n_rows > 1 or len(values) > MANY_COLUMNS:
        return False
    names, numbers = [c.name for c in values], np.concatenate([c.numbers for c in values])
    if not evidence.may_be_a_summary(names, numbers) or np.isin(numbers, (0, 1)).mean() < 0.75:
        return False
    are_verdicts = all(column.is_pass_fail and not column.meaning.role for column in values)
    return not (columns.grid.delimiter and are_verdicts) or vocabulary.benchmark_share(names) >= 0.5


def _likelier_side(columns: Columns, label: Column | None, values: list[Column]) -> Side | None:
    """Where the names look more like those of models."""
    down = vocabulary.model_likeness(label.distinct if label else [])
    if columns.grid.is_headless:
        return "rows" if down > 0 else "columns" if label and down < 0 else None
    across = vocabulary.model_likeness([column.name for column in values])
    return "columns" if across > down else "rows" if across < down or not label else None


def _label(columns: Columns) -> tuple[Column | None, Side | None]:
    """The column that names the rows, and where its heading says that the models are."""
    models, questions = evidence.model_fits(columns), evidence.question_fits(columns, None)
    named_models = [
        c for c, weight in models if weight > roles.WORDED and c in columns.all("model")
    ]
    named_questions = [c for c, _ in questions if c in columns.all("question")]
    headed: list[tuple[Column | None, Side]] = [
        (next(iter(named_models), None), "rows"),
        (next(iter(named_questions), None), "columns"),
        (columns.named(roles.TASK), "columns"),
        (columns.first("benchmark"), "columns"),
    ]
    likeliest = models[0].column if models and models[0].weight > 1.4 else None
    for column, side in headed:
        if column is None or (column.position and columns.n_rows > 2 and column.is_pass_fail):
            continue
        if roles.key(column.name) in roles.BARE_IDS:
            return (likeliest if likeliest and likeliest.is_unique else column), None
        names_a_group = column in columns.all("benchmark") or evidence.is_task(column)
        if not names_a_group or not column.is_constant or columns.n_rows == 1:
            return column, side
    if named := likeliest or columns.named(("name",)):
        return named, None
    texts = [column for column in columns if not (column.is_numeric or roles.role_of(column.name))]
    if texts:
        return max(texts[:20], key=lambda column: len(column.distinct)), None
    for column in [] if columns.grid.is_headless else columns:
        counts_up = not column.position and len(column.numbers) > 2
        if (column.has_numbers and column.is_unnamed) or (
            counts_up and (np.diff(column.numbers) == 1).all()
        ):
            return column, None
    return None, None


def _holds_scores(columns: Columns, column: Column) -> bool:
    """False for a cost, a weight or an average beside them. A question may be named so too."""
    if not column.is_numeric or (column.is_unnamed and not columns.grid.is_headless):
        return False
    if column.setting and not (column.is_pass_fail and len(columns.names) > MANY_COLUMNS):
        return False
    role = column.meaning.role and roles.role_of(column.name)
    if role and role[0] in _NEVER_A_QUESTION and len(columns.names) < MANY_COLUMNS:
        return False
    if not (role or vocabulary.is_summary(column.name)) or roles.key(column.name) == "test":
        return True
    return column.is_pass_fail and not column.n_unreadable


def _describes_a_question(column: Column) -> bool:
    return column.meaning.role in ("answer", "target") or column.name.lower() in _ABOUT_A_QUESTION


def _is_other(column: Column) -> bool:
    return bool(column.meaning.role and roles.is_amount(column.name) and (column.numbers > 1).any())


def _are_measures(columns: Columns, values: list[Column], surroundings: Surroundings) -> bool:
    """Whether these headings name what was measured of one model, rather than models."""
    first = values[:MANY_COLUMNS]
    if any(vocabulary.FAMILY.search(column.name.lower()) for column in first):
        return False
    n_measures = sum(bool(column.meaning.role) or evidence.is_fact(column) for column in first)
    if n_measures > len(first) / 2 or any(map(evidence.is_overall, first)):
        return True
    if vocabulary.model_likeness([column.name for column in first]) > 0:
        return False
    texts = [column for column in columns.free if not (column.meaning.role or column.is_numeric)]
    has_one_response = any(roles.key(c.name) != "answer" for c in columns.all("answer"))
    return len(texts) > len(values) or has_one_response or surroundings.model is not None


def _are_facts(values: list[Column], side: Side) -> bool:
    """A few columns of yes and no under plain words describe the rows, and score nothing."""
    if len(values) > 12 or evidence.are_ids([column.name for column in values]):
        return False
    are_worded = all(c.verdict_words and c.verdict_words <= _ONLY_WORDS_FOR_FACTS for c in values)
    is_named_so = sum(map(evidence.is_fact, values)) > len(values) / 2
    return is_named_so or (are_worded and side == "rows" and len(values) < 5)


def _lacks_a_score(
    columns: Columns, label: Column | None, boards: list[Column], surroundings: Surroundings
) -> bool:
    """Whether nothing suggests that these headings are benchmarks, and something speaks against."""
    benchmark = columns.first("benchmark") or columns.named(roles.TASK)
    if benchmark not in (None, label) or all(map(evidence.is_overall, boards)):
        return True
    if any(map(evidence.is_named_like_a_benchmark, boards)):
        return False
    is_a_model = label is None or label.named_as("model") or label.model_likeness > 0
    are_counts = all(map(evidence.may_be_a_count, boards))
    are_plural = sum(column.name.lower().endswith("s") for column in boards) > max(
        1, len(boards) / 2
    )
    return (are_counts and are_plural) or (
        not is_a_model and (are_counts or bool(surroundings.model))
    )


def _may_be_long(columns: Columns, label: Column | None, values: list[Column]) -> bool:
    """A long table with unusual column names must not pass for a matrix."""
    headers = [column.name for column in values]
    model = columns.first("model")
    questions = evidence.question_fits(columns, model) if model or columns.all("score") else []
    if (
        questions
        and questions[0].weight > 1.75
        and not evidence.is_task(questions[0].column)
        and (model or columns.first("score") in values)
    ):
        return True
    if columns.grid.is_headless:
        return len(values) < 3 or len(columns.names) - len(values) > 1
    if vocabulary.are_question_ids(headers):
        return False
    if vocabulary.model_share(headers) or vocabulary.benchmark_share(headers):
        return False
    is_explained = any(map(columns.all, ("attempt", "benchmark", "snapshot"))) or any(
        column.setting for column in columns.free[:MANY_COLUMNS]
    )
    n_labels = columns.n_groups([label, columns.first("skill")]) if label else columns.n_rows
    labels_repeat = n_labels <= columns.n_rows / 2 and not is_explained
    is_a_model = label is not None and (label is model or label.model_likeness > 0)
    if len(values) == 1:
        return labels_repeat or not is_a_model or values[0].is_pass_fail
    texts = [
        column
        for column in columns.free
        if column is not label and not column.is_numeric and not roles.role_of(column.name)
    ]
    if labels_repeat:
        return bool(texts) or len(values) == 2
    return not is_a_model and any(vocabulary.model_share(c.distinct) > 0.5 for c in texts)


def _board_likeness(
    columns: Columns, label: Column | None, scored: list[str], values: list[Column]
) -> tuple[int, list[str]]:
    """1 if `scored` name benchmarks, -1 if they name questions, else 0; and a note on a guess."""
    if columns.options.reader in ("wide", "leaderboard"):
        return 1 if columns.options.reader == "leaderboard" else -1, []
    if label and label is columns.first("benchmark"):
        return 1, []
    if (label is None and columns.n_rows > 1) or not (scored and values):
        return -1, []
    if label and label in columns.all("question") and roles.key(label.name) not in roles.BARE_IDS:
        return -1, []
    if vocabulary.are_sentences(scored):
        return -1, []
    is_numbered = vocabulary.are_numbered(scored)
    if (is_numbered and (len(scored) > 10 or "/" in scored[0])) or vocabulary.are_question_ids(
        scored
    ):
        return -1, []
    is_few = len(scored) < MANY_COLUMNS
    if is_few:
        values = [column for column in values if not roles.is_amount(column.name)] or values
        values = [column for column in values if not column.verdict_words] or values
    numbers = np.concatenate([column.numbers for column in values[: 5 * MANY_COLUMNS]])
    if not len(numbers):
        return -1, []
    is_percent = (numbers > 1).mean() > 0.3
    extreme_share = np.isin(numbers, (0, 100 if is_percent else 1)).mean()
    is_titled_so = "leaderboard" in columns.grid.title.lower()
    if extreme_share >= 0.75 or (extreme_share >= 0.1 and not is_few):
        return (0 if is_titled_so and is_few else -1), []
    is_named_so = is_titled_so or any(column.named_as("score") for column in values[:MANY_COLUMNS])
    if is_percent or is_named_so or vocabulary.benchmark_share(scored) >= 0.2:
        return 1, []
    # A question's score is often 0, 1 or a round share of a few attempts; a benchmark's seldom is.
    is_fine_grained = (np.abs(numbers * 10 - np.round(numbers * 10)) > 1e-6).mean() > 0.6
    are_words = not is_numbered and all(len(name) > 2 for name in scored)
    if is_few and are_words and is_fine_grained and extreme_share < 0.05:
        return 1, ["It was taken for a leaderboard; --reader wide reads it as questions."]
    return 0, []
