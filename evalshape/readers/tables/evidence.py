"""How well a column fits a role, by its name and its values together.

A weight is about 3 where a usual name and the values agree. Below 1 it is a guess, which is
offered as advice and never acted on.
"""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np

from evalshape.readers.tables import roles, vocabulary
from evalshape.readers.tables.arrays import Floats
from evalshape.readers.tables.columns import MANY_COLUMNS, Column, Columns

STATED = 9.0
CLEAR = 2.55
ENOUGH = 1.0
BEST_GUESS = 0.95
GUESS = 0.5

_FIGURES_IN_A_SUMMARY = 20
_VERDICTS = roles.keys("correct is_correct passed resolved solved")
_LABELS = roles.keys("name method approach alias team entry display_name run_name solver policy")
_COUNTERS = (*roles.BARE_IDS, *roles.keys("sample sample_id sample_idx sample_index"))
_AN_ID = re.compile(r"(.* )?(id|uid|uuid|key|hash|slug|file|filename|title|name)")
_A_FACT = re.compile(r"(is|has|uses?|was|can|supports) .*")
_SAYS_HOW_IT_RAN = {"success", "ok"}


class Fit(NamedTuple):
    column: Column
    weight: float


def _ranked(fits: list[Fit]) -> list[Fit]:
    return sorted((fit for fit in fits if fit.weight > 0), key=lambda fit: -fit.weight)


def _may_name_things(columns: Columns) -> list[Column]:
    is_wide = len(columns.names) > MANY_COLUMNS
    return [
        column
        for column in columns.free
        if not is_wide or column.meaning.role or not column.position or not column.is_numeric
    ]


def is_counter(column: Column) -> bool:
    """A name that may number the rows or the attempts as well as the questions."""
    return roles.key(column.name.rpartition(".")[2]) in _COUNTERS


def is_task(column: Column) -> bool:
    return roles.key(column.name) in roles.TASK


def model_fits(columns: Columns) -> list[Fit]:
    if stated := columns.stated.get("model"):
        return [Fit(stated[-1], STATED)]
    return _ranked([Fit(column, _as_model(column)) for column in _may_name_things(columns)])


def _as_model(column: Column) -> float:
    named = column.named_as("model")
    if named > roles.WORDED:
        has_verdicts = column.n_texts <= 3 and any(len(w) > 1 for w in column.verdict_words)
        is_scores = has_verdicts and not column.n_unreadable and len(column.codes) > 2
        return GUESS if is_scores else ENOUGH if column.is_empty else named
    is_bare_id = roles.key(column.name) in roles.BARE_IDS
    if (column.meaning.role and not (named or is_bare_id)) or column.is_numeric:
        return 0
    if column.setting or column.length > 100:
        return 0
    by_name = 1.25 if roles.key(column.name) in _LABELS else 1.2 if column.is_unnamed else 0.4
    weight = min(2.8, (named or by_name) + 1.1 * max(-1, column.model_likeness))
    is_mostly_empty = "" in column.texts and np.mean(column.codes == column.texts.index("")) > 0.5
    return min(weight, ENOUGH) if is_mostly_empty else weight


def question_fits(columns: Columns, model: Column | None) -> list[Fit]:
    if stated := columns.stated.get("question"):
        return [Fit(stated[-1], STATED)]
    named = {
        column: weight
        for column in _may_name_things(columns)
        if column is not model and (weight := _named_as_question(column))
    }
    return _ranked(
        [Fit(c, w + _acts_as_question(columns, c, model, named)) for c, w in named.items()]
    )


def _named_as_question(column: Column) -> float:
    if is_counter(column):
        return 2.0 + column.meaning.strength / 100
    if is_task(column):
        return 1.9
    if named := column.named_as("question"):
        return max(named, roles.WORDED + 0.2)
    if column.meaning.role:
        return 1.1 * bool(column.named_as("text"))
    if column.setting:
        return 0
    if (column.is_pass_fail or column.is_constant) and len(column.codes) > 2:
        return 0
    if column.is_unnamed or _AN_ID.fullmatch(roles.words_of(column.name)):
        return 0.9 if column.is_numeric else 1.1
    return 0.2 if column.is_numeric else 0.4


def _acts_as_question(
    columns: Columns, column: Column, model: Column | None, rivals: dict[Column, float]
) -> float:
    """What the values add to the name's weight, or take from it."""
    is_clearly_named = rivals[column] > CLEAR
    if column.is_empty:
        return -1.5
    may_be_scores = (
        not is_clearly_named or roles.key(column.name) == "test"
    ) and column.has_numbers
    if may_be_scores and (not column.is_whole_numbers or column.verdict_words):
        return -STATED
    others = [
        c
        for c, weight in rivals.items()
        if c is not column and weight > ENOUGH and not c.named_as("text")
    ]
    if column.named_as("text"):
        return 0.0 if others else 0.7  # a question's wording stands in for an id that it lacks
    weight = -1.0 * bool(others and column.is_prose)
    if (
        not is_clearly_named
        and column.is_constant
        and any(len(other.distinct) > 1 for other in others)
    ):
        weight -= 1.5
    if model and _no_two_models_share(columns, column, model):
        is_conclusive = columns.grid.is_whole and (len(model.distinct) > 2 or columns.n_rows >= 20)
        if not is_clearly_named or is_conclusive:
            return weight + GUESS / 2 - rivals[column]
    if is_clearly_named:
        return weight
    group = columns.first("benchmark") or columns.named(roles.TASK)
    if (
        group not in (None, column)
        and column.is_unique
        and columns.n_groups([model, group]) == columns.n_rows
    ):
        return GUESS / 2 - rivals[column]  # no benchmark has a second row
    if column.is_unique and any(_repeats_evenly(other) for other in others):
        weight -= 1.0  # it numbers the attempts at another column's questions
    names = column.distinct
    if vocabulary.benchmark_share(names) >= 0.2 and not vocabulary.are_numbered(names):
        return weight - 1.2
    if column.model_likeness > 0:
        return weight - column.model_likeness
    has_most = all(len(other.distinct) <= len(names) for other in others)
    has_digits = sum(any(map(str.isdigit, name)) for name in names[:100]) > 0.8 * len(names[:100])
    if (
        has_most
        and not column.is_numeric
        and (are_ids(names) or (has_digits and not column.is_prose))
    ):
        weight += 0.7
    return weight


def are_ids(names: list[str]) -> bool:
    return vocabulary.are_numbered(names) or vocabulary.are_question_ids(names)


def may_be_a_summary(names: list[str], numbers: Floats) -> bool:
    """One figure under each of a few plain words. That most are 0 or 1 then shows nothing."""
    is_short = 1 < len(numbers) <= len(names) <= _FIGURES_IN_A_SUMMARY
    return is_short and not (are_ids(names) or vocabulary.are_sentences(names))


def _no_two_models_share(columns: Columns, column: Column, model: Column) -> bool:
    if model.n_texts < 2:
        return False
    benchmarks = columns.groups([columns.first("benchmark")])
    if columns.n_groups([model], benchmarks) == benchmarks.max() + 1:
        return False  # no two models share a benchmark either
    questions = columns.groups([column])
    return columns.n_groups([model], questions) == int(questions.max()) + 1


def _repeats_evenly(column: Column) -> bool:
    counts = np.bincount(column.codes)
    is_a_question = column.is_prose or column.named_as("question") or are_ids(column.distinct)
    return bool(is_a_question and len(counts) > 1 and counts.min() == counts.max() > 1)


def score_fits(columns: Columns) -> list[Fit]:
    is_wide = len(columns.names) > MANY_COLUMNS
    offered = columns.all("score") if is_wide else columns.free
    fits = _ranked([Fit(column, _as_score(columns, column)) for column in offered])
    if len(fits) < 2 or columns.n_rows < 3:
        return fits
    varied = [fit for fit in fits if not fit.column.is_constant and fit.column.has_numbers]
    if not varied:
        return fits
    return _ranked([Fit(c, weight - _for_telling_nothing(c, varied[0])) for c, weight in fits])


def _as_score(columns: Columns, column: Column) -> float:
    named, name = column.named_as("score"), roles.key(column.name)
    if named > roles.WORDED:
        return named if column.is_numeric else 1.1
    if name == "response":  # 0 or 1 is item response theory's term; "yes" is a model's answer
        return (roles.HINTED + 0.1) * (
            column.is_pass_fail and not column.verdict_words - {"true", "false"}
        )
    if column.named_as("successes") and column.has_numbers:
        return 0.9  # out of how many is for a scale to say
    if (roles.is_amount(column.name) and not named) or not column.has_numbers:
        return 0
    if name == "status" and set() < column.verdict_words <= _SAYS_HOW_IT_RAN:
        return 0
    if np.mean((column.numbers < -1) | (column.numbers > 100)) > 0.25 and not columns.all("metric"):
        return 0
    if named or not (column.is_unnamed and column.is_unique and column.is_whole_numbers):
        return named or (0.3 if may_be_a_count(column) or is_fact(column) else 0.8)
    return 0


def _for_telling_nothing(column: Column, best_varied: Fit) -> float:
    """A column with one value loses to a column that tells the rows apart."""
    if column.has_numbers and not column.is_constant:
        return 0
    is_a_status = column.is_pass_fail and column.numbers.all() and column.verdict_words
    is_a_verdict = roles.key(column.name) in _VERDICTS  # a model may get every question right
    if column.meaning.strength > roles.WORDED and (is_a_verdict or not is_a_status):
        return 1.5 * (not column.has_numbers and best_varied.weight >= roles.WORDED)
    return max(
        0, column.meaning.strength - best_varied.weight + 0.6 * (best_varied.weight > ENOUGH)
    )


def may_be_a_count(column: Column) -> bool:
    is_large = column.numbers.max(initial=0) > 1
    return bool(is_large and column.is_whole_numbers and not column.has_percent_sign)


def is_fact(column: Column) -> bool:
    """A yes or no about the row, such as `is_public`."""
    return bool(_A_FACT.fullmatch(roles.words_of(column.name))) and not column.named_as("score")


def benchmark_columns(columns: Columns, offered: list[Column]) -> list[Column]:
    """Of the columns of a leaderboard, those that may each hold a benchmark's scores."""
    numeric = [column for column in offered if _may_be_a_benchmark(columns, column)]
    measured = [c for c in numeric if c.has_percent_sign or not c.is_whole_numbers]
    are_plainly_shares = all(c.has_percent_sign or c.numbers.max() <= 1 for c in measured)

    def is_no_score(column: Column) -> bool:
        if not column.has_numbers or is_named_like_a_benchmark(column):
            return False
        if len(numeric) > 1 and _is_swept(columns, column):
            return True
        if column.is_constant and columns.n_rows > 2 and len(numeric) > 1:
            return True
        if not (measured and may_be_a_count(column)):
            return False
        is_plural = bool(re.search(r"[ _][a-z]+[^s]s$", column.name.lower()))
        is_mostly_small = columns.n_rows >= 8 and bool(np.median(column.numbers) <= 5)
        has_decimals = any("." in text or "," in text for text in column.distinct)
        return are_plainly_shares or (not has_decimals and (is_plural or is_mostly_small))

    scored = [column for column in numeric if not is_no_score(column)]
    return [column for column in scored if not is_overall(column)] or scored


def _may_be_a_benchmark(columns: Columns, column: Column) -> bool:
    numbers = column.numbers
    if roles.is_amount(column.name) or column.verdict_words or column is columns.date():
        return False
    if len(numbers) > 3 and numbers.any() and column.is_pass_fail:
        return False
    return column.is_numeric and ((numbers > 100) | (numbers < 0)).sum() <= len(numbers) / 2


def is_named_like_a_benchmark(column: Column) -> bool:
    is_shouted = column.name.isupper() and re.search("[A-Z] [A-Z]", column.name)
    is_an_acronym = re.search(r"[A-Z]{2}|[a-z][A-Z]", column.name) and not is_shouted
    is_a_score = column.named_as("score") and not column.name[-1].isdigit()
    return bool(is_an_acronym or is_a_score or vocabulary.benchmark_share([column.name]))


def is_overall(column: Column) -> bool:
    """Named for a score or a mean, and for no benchmark."""
    return column.named_as("score") > roles.HINTED or vocabulary.is_average(column.name)


def _is_swept(columns: Columns, column: Column) -> bool:
    """Whether each model was tried at each of the column's few values."""
    model = columns.first("model")
    if model is None or len(column.distinct) >= columns.n_rows / 2:
        return False
    return 2 * model.n_texts <= columns.n_groups([model, column]) == columns.n_rows
