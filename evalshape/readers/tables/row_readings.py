"""The evidence that one column holds a table's scores, by question or as each model's total.

A reading is as strong as its weakest column. The shape of the whole table adds to that, or takes
from it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from evalshape.readers.tables import evidence, roles, vocabulary
from evalshape.readers.tables.columns import Column, Columns
from evalshape.readers.tables.evidence import BEST_GUESS, CLEAR, ENOUGH, GUESS, STATED, Fit
from evalshape.readers.tables.readings import Reading
from evalshape.readers.tables.surroundings import Surroundings

_SUPPORTED, _UNLIKELY, _OUTWEIGHED, _RULED_OUT = 0.5, -1.0, -2.5, -4.0
_MANY_ATTEMPTS = 25
_COUNTS_SUCCESSES = re.compile(r"(.* )?(correct|passed|(re)?solved|successes|wins)( count)?")
_DESCRIBING = ("metric", "date", "snapshot", "skill", "split", "attempt", "benchmark_version")


class _Scores(NamedTuple):
    columns: list[Column]
    weight: float
    trials: Column | None = None


def row_readings(columns: Columns, surroundings: Surroundings) -> Iterator[Reading]:
    score_choices = _score_choices(columns)
    for model, model_weight in _model_choices(columns, surroundings) if score_choices else ():
        questions = evidence.question_fits(columns, model)
        if questions and questions[0].weight >= ENOUGH:
            questions = questions[:1]  # a finer column joins it later, so no choice is lost
        for question, scores in product([*questions[:2], None], score_choices):
            if model in scores.columns or (question and question.column in scores.columns):
                continue
            reading = Reading("long", model=model, scores=scores.columns, trials=scores.trials)
            parts = {"model": model_weight, "score": scores.weight}
            if question:
                reading.question, parts["question"] = question
                shape = _as_attempts(columns, reading, question)
            else:
                reading.layout = "leaderboard"
                reading.benchmark = _benchmark_of_totals(columns, model)
                shape = _as_totals(columns, reading, questions)
            if columns.options.reader == reading.layout:
                shape = max(shape, 0)
            reading.lacks = [role for role, weight in parts.items() if weight < ENOUGH]
            if shape <= _RULED_OUT and not questions:
                reading.lacks.append("question")
            # The other columns count for a little, so that equal guesses keep their order.
            tie_break = sum(min(weight, roles.USUAL) for weight in parts.values()) / 200
            reading.weight = min(parts.values()) + shape + tie_break
            if reading.lacks:
                reading.weight = min(reading.weight, 0.9 * ENOUGH + reading.weight / 100)
            yield reading


def _score_choices(columns: Columns) -> list[_Scores]:
    """Columns that are named as clearly as each other are the metrics of one reading."""
    fits, counted = evidence.score_fits(columns), _counted(columns)
    if "score" in columns.stated:
        return [_Scores(columns.stated["score"], STATED)]
    fits = [fit for fit in fits if not any(fit.column in each.columns for each in counted)]
    has_questions = columns.all("question") or columns.named(roles.TASK)
    is_usual = counted and counted[0].weight > CLEAR and has_questions
    if counted and (is_usual or counted[0].weight == STATED or not fits or fits[0].weight < ENOUGH):
        return counted[:1] if counted[0].weight > CLEAR else counted[:3]
    if not fits:
        return []
    best = fits[0].weight
    tier = next((tier for tier in (CLEAR - 0.3, roles.WORDED) if best >= tier), best)
    peers = [
        fit.column for fit in (fits if tier >= roles.WORDED else fits[:1]) if fit.weight >= tier
    ]
    if tier == roles.WORDED:
        peers = [column for column in peers if not evidence.may_be_a_count(column)] or peers

    def as_a_rival(weight: float) -> float:
        """A name such as `style_score` is a rival only to another such, or to a vague one."""
        return weight if best < roles.WORDED and weight <= roles.HINTED else min(weight, GUESS)

    others = [
        _Scores([column], as_a_rival(weight)) for column, weight in fits if column not in peers
    ]
    choices = [_Scores(peers, best), *others[:3]]
    if best < roles.HINTED + 0.1 and any(each.weight > GUESS for each in others):
        # So slight a hint does not rule out another column that could hold scores.
        return [each._replace(weight=min(each.weight, BEST_GUESS)) for each in choices]
    return choices


def _counted(columns: Columns) -> list[_Scores]:
    """Columns of successes, each with the column that says out of how many."""
    totals = [*columns.all("trials"), *columns.all("n_questions")]
    if not totals:
        return []
    found = [
        _Scores([column], STATED if column not in columns.free else roles.USUAL, totals[0])
        for column in columns.all("successes")
    ]
    for column in columns.all("score"):
        if _COUNTS_SUCCESSES.fullmatch(roles.words_of(column.name)) and evidence.may_be_a_count(
            column
        ):
            fitting = (t for t in totals if t.has_numbers and not (column.by_row > t.by_row).any())
            if total := next(fitting, None):
                found.append(_Scores([column], column.meaning.strength, total))
    return found


def _model_choices(
    columns: Columns, surroundings: Surroundings
) -> list[tuple[Column | None, float]]:
    """None stands for the model that a flag, a recipe or the file's surroundings name."""
    fits = evidence.model_fits(columns)
    named = fits[0].column.named_as("model") if fits else 0
    if "model" in columns.stated or named > roles.WORDED:
        return [fits[0]]
    if columns.options.model and not named:
        return [(None, roles.USUAL)]
    if fits and fits[0].weight >= ENOUGH:
        fits[1:] = [fit for fit in fits[1:] if not _name_the_same(columns, fits[0], fit)]
    elif questions := evidence.question_fits(columns, None):
        # Of mere guesses, the likeliest is a column whose values each met the same questions.
        n_questions = columns.n_groups([questions[0].column])
        fits = [
            Fit(
                column,
                weight + 0.3 * (columns.n_groups([column, questions[0].column]) > n_questions),
            )
            for column, weight in fits
        ]
        fits = sorted((Fit(c, min(weight, 0.9)) for c, weight in fits), key=lambda fit: -fit.weight)
    is_clear = bool(fits) and fits[0].weight >= roles.WORDED
    return [*fits[:2], (None, roles.WORDED if not is_clear and surroundings.model else GUESS)]


def _name_the_same(columns: Columns, one: Fit, other: Fit) -> bool:
    n_pairs = columns.n_groups([one.column, other.column])
    return n_pairs == len(one.column.texts) == len(other.column.texts)


def _extreme_share(column: Column) -> float:
    top = 100 if column.numbers.max(initial=0) > 1 else 1
    return float(np.isin(column.numbers, (0, top)).mean()) if column.has_numbers else 0.0


def _as_attempts(columns: Columns, reading: Reading, question: Fit) -> float:
    """A question's score is often 0 or 1; a benchmark's hardly ever is."""
    if question.weight > CLEAR:
        return _SUPPORTED
    share, names = _extreme_share(reading.scores[0]), question.column.distinct
    if reading.trials and reading.trials.has_numbers:
        return _SUPPORTED if np.median(reading.trials.numbers) <= _MANY_ATTEMPTS else _UNLIKELY
    if share > 0.5:
        return _SUPPORTED
    if evidence.are_ids(names) or len(names) >= 100 or question.column.is_prose:
        return 0.0
    if reading.scores[0].is_whole_numbers and reading.scores[0].numbers.max(initial=0) <= 10:
        return 0.0  # a judge's grades
    has_benchmarks = bool(columns.all("benchmark"))
    return (
        0.0 if share > 0.1 or has_benchmarks or evidence.is_counter(question.column) else _UNLIKELY
    )


def may_be_totals(reading: Reading) -> bool:
    """A few keys with mostly 0 and 1, and a figure between, may be benchmarks or questions."""
    if reading.question is None or not reading.question.is_unnamed:
        return False
    keys, score = reading.question, reading.scores[0]
    is_mixed = _extreme_share(score) > 0.5 and not score.is_pass_fail
    return is_mixed and evidence.may_be_a_summary(keys.distinct, score.numbers)


def _benchmark_of_totals(columns: Columns, model: Column | None) -> Column | None:
    if named := columns.first("benchmark") or columns.named(roles.TASK):
        return named
    n_models = columns.n_groups([model])
    for column in columns.free:
        if column is model or column.meaning.role or column.is_numeric:
            continue
        is_named_so = vocabulary.benchmark_share(column.distinct) >= 0.5
        if (is_named_so or column.is_unnamed) and columns.n_groups([model, column]) > n_models:
            return column
    return None


def _as_totals(columns: Columns, reading: Reading, questions: list[Fit]) -> float:
    """What speaks against each row's being a model's whole result on a benchmark."""
    score, model, benchmark = reading.scores[0], reading.model, reading.benchmark
    if questions and questions[0].weight > CLEAR:
        return _RULED_OUT
    if not reading.trials and (score.verdict_words or _extreme_share(score) == 1):
        return _RULED_OUT
    if questions and (question := questions[0]).weight >= ENOUGH:
        may_be_benchmarks = question.column is benchmark or evidence.is_task(question.column)
        if _as_attempts(columns, reading, question) >= 0:
            is_open = question.column is not benchmark or 0 < _extreme_share(score) <= 0.5
            is_open &= may_be_benchmarks and not evidence.are_ids(question.column.distinct)
            as_likely_as_attempts = question.weight - score.meaning.strength
            return as_likely_as_attempts if is_open else _RULED_OUT
        if not (may_be_benchmarks or reading.trials):
            return _UNLIKELY
    key = [model, benchmark, columns.named(roles.TASK), *columns.all("model"), *columns.all("tag")]
    key += [column for role in _DESCRIBING for column in columns.all(role)]
    key += [column for column in columns.free if column.setting]
    if columns.n_rows > (2 if model else 1) * columns.n_groups(key):
        return -1.5 if model and vocabulary.is_average(score.name) else _RULED_OUT
    if benchmark or reading.trials or "score" in columns.stated:
        return 0.0
    return _OUTWEIGHED if _stands_beside_benchmarks(columns, score) else 0.0


def _stands_beside_benchmarks(columns: Columns, score: Column) -> bool:
    """Whether there is a column for each benchmark, and this is one of them or their mean."""
    if score.meaning.strength <= roles.HINTED:
        return True
    offered = [column for column in columns.free if column.has_numbers and not column.is_unnamed]
    others = [c for c in evidence.benchmark_columns(columns, offered) if not evidence.is_overall(c)]
    if vocabulary.benchmark_share([column.name for column in others]):
        return True
    if len(others) < 2 or any(
        roles.key(score.name) in roles.key(c.name)
        for c in others
        if score.name.lower() not in ("score", "accuracy", "acc")
    ):
        return False  # `length_controlled_winrate` is another metric, not another benchmark
    parts = np.array([column.by_row for column in others])
    is_outside = (score.by_row < np.fmin.reduce(parts)) | (score.by_row > np.fmax.reduce(parts))
    return bool(is_outside.mean() <= 0.2)
