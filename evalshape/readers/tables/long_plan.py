"""What the other columns of a long table are for, once its model, question and score are known."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

import numpy as np

from evalshape.readers.base import UNNAMED_METRIC
from evalshape.readers.options import ReadOptions
from evalshape.readers.tables import evidence, roles
from evalshape.readers.tables.attempts import Attempts
from evalshape.readers.tables.columns import Column, Columns, stating
from evalshape.readers.tables.conditions import Tagging, find_tags, share_split
from evalshape.readers.tables.facts import question_columns
from evalshape.readers.tables.failures import Failures
from evalshape.readers.tables.readings import Reading
from evalshape.readers.tables.scaling import evident_options
from evalshape.readers.tables.surroundings import Surroundings

_PART_OF_A_QUESTION = re.compile(r"(turn|part|sub ?question|sub ?task|round)( (id|idx|index|no))?")


@dataclass
class LongPlan:
    names: dict[str, list[Column]]
    """For benchmark, model, question and metric: the columns whose cells are joined to name it."""
    defaults: dict[str, str]
    """The names that no column gives."""
    scores: dict[str, Column]
    trials: Column | None
    """Set when the one score column counts successes out of these."""
    options: ReadOptions
    about_questions: dict[str, Column]
    notes: list[str]
    editions: list[Column] = field(default_factory=list)
    """A version or a split, which is added to the benchmark's name."""
    tagging: Tagging = field(default_factory=Tagging)
    system: str | None = None
    watched: dict[Column, str] = field(default_factory=dict)
    """Columns that may tell later rows apart, with the role that they would take."""
    other_metrics: set[str] = field(default_factory=set)
    """Values of the metric column that are not scores, such as a latency."""

    def naming(self) -> list[Column]:
        return [*(column for parts in self.names.values() for column in parts), *self.editions]

    def used(self) -> set[Column]:
        scores = (*self.scores.values(), *_present(self.trials))
        return {
            *self.naming(),
            *self.tagging.columns.values(),
            *self.about_questions.values(),
            *scores,
        }


def plan_long(
    columns: Columns, reading: Reading, surroundings: Surroundings
) -> tuple[LongPlan, Attempts, Failures]:
    question = reading.question
    assert question is not None
    notes: list[str] = []
    scores, trials = _scores(columns, reading), reading.trials
    about_questions = question_columns(columns, question)
    benchmark, task = columns.first("benchmark"), _grouping_task(columns, reading.model, question)
    if task and not benchmark:
        is_a_filler = task.is_constant and not reading.model and surroundings.is_benchmark_stated
        benchmark, task = None if is_a_filler else task, None
    if task:
        about_questions.setdefault("skill", task)
    found = {"benchmark": benchmark, "model": reading.model, "question": question}
    found["metric"] = columns.first("metric")
    place = surroundings.naming(reading.model, has_benchmark=bool(benchmark))
    plan = LongPlan(
        names={role: list(columns.stated.get(role) or _present(c)) for role, c in found.items()},
        defaults={"benchmark": place.benchmark, "model": place.model},
        scores=scores,
        trials=trials,
        options=evident_options(
            columns.options, [] if trials else list(scores.values()), notes, are_attempts=True
        ),
        about_questions=about_questions,
        notes=notes + place.notes,
    )
    _keep_conditions_apart(columns, plan)
    _keep_namesakes_apart(columns, plan, task)
    _find_other_metrics(columns, plan)
    _find_tags(columns, plan, place.tags)
    attempts = Attempts(columns, plan.used(), reading, [benchmark, *plan.names["question"]])
    failures = Failures(columns, plan.used())
    used = {*plan.used(), *attempts.used(), *failures.columns, *columns.all("attempt")}
    if not columns.grid.is_whole:
        plan.watched |= {
            c: "tag"
            for c in columns.free
            if c not in {*used, *plan.watched} and _may_change(columns, plan, c)
        }
    plan.notes += columns.score_notes(list(scores.values()), ", ".join(scores))
    plan.notes += columns.unused_note(
        {*used, *(c for c in plan.watched if plan.watched[c] != "tag")}
    )
    return plan, attempts, failures


def _present(*columns: Column | None) -> list[Column]:
    return [column for column in columns if column]


def _grouping_task(columns: Columns, model: Column | None, question: Column) -> Column | None:
    """The column named `task`, or a key above the records, unless it is the question again."""
    keys = (
        c
        for c in columns.free
        if c.name.startswith("key") and c.is_unnamed and c not in (model, question)
    )
    task = columns.named(roles.TASK) or next(keys, None)
    if task is None or task is question or not task.distinct:
        return None
    n_tasks = len(task.distinct)
    is_the_question_again = n_tasks > max(2, 0.8 * columns.n_groups([question, task]))
    is_named_with_its_id = roles.key(question.name) == "taskid" and n_tasks == len(
        question.distinct
    )
    return None if is_the_question_again or is_named_with_its_id else task


def _scores(columns: Columns, reading: Reading) -> dict[str, Column]:
    scores = reading.scores
    if len(scores) > 1 and "score" not in columns.stated:
        scores = [column for column in scores if _is_on_the_scale(columns, column)] or scores[:1]
    if len(scores) == 1:
        return {UNNAMED_METRIC: scores[0]}
    return {roles.without_unit(column.name).casefold(): column for column in scores}


def _bounds(columns: Columns, column: Column) -> tuple[float, float]:
    is_percent = column.has_percent_sign or columns.options.scale == "percent"
    return columns.options.judge_scale or (0, 100 if is_percent else 1)


def _is_on_the_scale(columns: Columns, column: Column) -> bool:
    low, high = _bounds(columns, column)
    is_outside = (column.numbers < low) | (column.numbers > high)
    return column.has_numbers and bool(is_outside.mean() <= 0.25)


def _keep_conditions_apart(columns: Columns, plan: LongPlan) -> None:
    """Rows that differ in version, split, filter or agent are not attempts at the same thing."""
    plan.editions += columns.all("benchmark_version")[:1]
    has_own_models = plan.names["model"] and "model" not in columns.stated
    conditions = {
        "benchmark": columns.first("split"),
        "metric": columns.named(("filter",)),
        "model": columns.named(roles.AGENT) if has_own_models else None,
    }
    for role, column in conditions.items():
        if column is None or column in plan.naming():
            continue
        if len(column.texts) == 1:
            plan.watched[column] = role
            if role == "model" and column.distinct:
                plan.system = f"agent {column.distinct[0]}"
            continue
        plan.notes.append(
            f"The column {column.name!r} has several values, so it is part of the {role}."
        )
        if role == "benchmark":
            plan.editions.append(column)
        else:
            plan.names[role].insert(0 if role == "model" else len(plan.names[role]), column)


def _keep_namesakes_apart(columns: Columns, plan: LongPlan, task: Column | None) -> None:
    """Where ids start again in each subject, or a model has versions, that is part of the name."""
    about = plan.about_questions
    scopes = [*_present(task, about.get("skill"), about.get("cluster")), *columns.all("benchmark")]
    scopes += [column for column in columns.all("question") if not column.setting]
    parts = [c for c in columns.free if _PART_OF_A_QUESTION.fullmatch(roles.words_of(c.name))]
    models = [column for column in columns.all("model") if column.meaning.strength > roles.WORDED]
    for role, column in (
        *(("model", c) for c in models),
        *(("question", c) for c in scopes + parts),
    ):
        if column in plan.naming() or evidence.is_counter(column) or len(column.distinct) < 2:
            continue
        if share_split(columns, columns.groups(plan.naming()), column) > 0.05:
            is_a_scope = role == "question" and column not in parts
            plan.names[role].insert(0 if is_a_scope else len(plan.names[role]), column)
            plan.notes.append(
                f"Rows with one {role} differ in {column.name!r}, "
                f"so it is part of the {role}'s name."
            )


def _find_tags(columns: Columns, plan: LongPlan, fixed: dict[str, str]) -> None:
    question, wording = plan.names["question"], plan.about_questions.get("text")
    run = [column for column in plan.naming() if column not in question]
    taken = plan.used() - {wording}
    offered = [
        c for c in columns.free if c not in taken or (c.setting and c in plan.names["model"][1:])
    ]
    plan.tagging = find_tags(columns, run, question, offered, fixed)
    plan.notes += plan.tagging.notes()
    if wording in plan.tagging.columns.values():
        del plan.about_questions["text"]
    elif wording and wording.setting and not columns.all("attempt"):
        rows = columns.groups([*plan.naming(), *plan.tagging.columns.values()])
        if share_split(columns, rows, wording) > 0.5:
            problem = f"rows of one model and question differ in {wording.name!r}"
            raise columns.doubt(
                problem, [stating(question=[*question, wording]), stating(attempt=wording)]
            )


def _may_change(columns: Columns, plan: LongPlan, column: Column) -> bool:
    """Whether it has one value for each run of the sample, as a setting would."""
    if (column.meaning.role and not column.setting) or column.length > 100:
        return False
    run = [part for part in plan.naming() if part not in plan.names["question"]]
    return not share_split(columns, columns.groups([*run, *plan.tagging.columns.values()]), column)


def _find_other_metrics(columns: Columns, plan: LongPlan) -> None:
    if not plan.names["metric"] or plan.trials is not None:
        return
    if len(plan.scores) > 1:
        listed = columns.listed(plan.scores.values())
        raise columns.doubt(
            f"there is a metric or filter column and several score columns ({listed})",
            [stating(score=column) for column in plan.scores.values()],
        )
    metric, score = plan.names["metric"][0], plan.scores[UNNAMED_METRIC]
    (low, high), values = _bounds(columns, score), score.by_row
    is_outside = ((values < low) & (values != -1)) | (values > high)
    outside = {metric.texts[code] for code in np.unique(metric.codes[: len(values)][is_outside])}
    others = {
        name
        for name in metric.distinct
        if roles.meaning(name).role in ("cost", "latency", "sem")
        or (name in outside and not (roles.role_of(name) and roles.meaning(name).role == "score"))
    }
    if others and others != set(metric.distinct):
        plan.other_metrics = others
        plan.notes.append(
            f"Not scores between {low:g} and {high:g}, and left out: {', '.join(sorted(others))}."
        )
