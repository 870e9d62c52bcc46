"""Deciding what the columns of a long table mean: a row is one attempt at one question."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

from evalshape.readers.base import UNNAMED_METRIC
from evalshape.readers.tables import roles
from evalshape.readers.tables.columns import Columns
from evalshape.readers.tables.facts import question_column, question_columns


@dataclass
class LongPlan:
    """Names are made of the cells at these positions; several are joined."""

    benchmark: list[int]
    model: list[int]
    question: list[int]
    metric: list[int]
    split: int | None
    scores: dict[str, int]
    trials: int | None
    """Set when the one score column counts successes out of these."""
    about_questions: dict[str, int]
    about_models: dict[str, int]
    unvarying: dict[int, tuple[str, str]] = field(default_factory=dict)
    """Columns that had one value in the sample and must keep it: the role and that value."""
    other_metrics: set[str] = field(default_factory=set)
    """Values of the metric column that are not scores, such as a latency."""
    notes: list[str] = field(default_factory=list)

    def positions(self) -> list[int]:
        optional = [position for position in (self.split, self.trials) if position is not None]
        named = (*self.benchmark, *self.model, *self.question, *self.metric, *self.unvarying)
        facts = (*self.about_questions.values(), *self.about_models.values())
        return sorted({*named, *optional, *facts, *self.scores.values()})


def score_columns(columns: Columns) -> list[int]:
    if columns.first("score") is not None:
        return columns.all("score")
    vague = (columns.named((name,)) for name in roles.VAGUE_SCORES)
    return [p for p in vague if p is not None and columns.profile.is_numeric(p)][:1]


def plan_long(columns: Columns) -> LongPlan:
    task = columns.named(roles.TASK)
    benchmark, model = columns.first("benchmark"), columns.first("model")
    question = question_column(columns)
    if task is not None and (question is None or _is_attempt_number(columns, question, task)):
        question, task = task, None
    if question is None and (prompt := columns.first("text")) is not None:
        question = prompt
    if benchmark is None:
        benchmark, task = task, None
    if question is None:
        raise columns.missing("question")
    scores, trials = _scores(columns)
    if model is None and not columns.options.model:
        raise columns.missing("model")
    about_questions = question_columns(columns, question)
    if task is not None:
        about_questions.setdefault("skill", task)
    about_models = {role: columns.first(role) for role in ("date", "cost", "latency")}
    metric = (columns.first("metric"), columns.named(("filter",)))
    plan = LongPlan(
        benchmark=columns.stated.get("benchmark") or ([] if benchmark is None else [benchmark]),
        model=columns.stated.get("model") or ([] if model is None else [model]),
        question=columns.stated.get("question") or [question],
        metric=columns.stated.get("metric") or [p for p in metric[:1] if p is not None],
        split=None,
        scores=scores,
        trials=trials,
        about_questions=about_questions,
        about_models={role: p for role, p in about_models.items() if p is not None},
    )
    _keep_apart(columns, plan, metric[1], task)
    _find_other_metrics(columns, plan)
    _note_choices(columns, plan)
    return plan


def _is_attempt_number(columns: Columns, question: int, task: int) -> bool:
    """Beside `task`, a bare `id` that never repeats numbers the rows."""
    if "question" in columns.stated or roles.key(columns.names[question]) not in (
        "id",
        "index",
        "idx",
    ):
        return False
    ids, model = columns.sample(question), columns.first("model")
    return (
        model is not None
        and len(set(ids)) == len(ids)
        and len(set(columns.sample(model))) > 1
        and len(set(columns.sample(task))) > 1
    )


def _scores(columns: Columns) -> tuple[dict[str, int], int | None]:
    positions, trials = score_columns(columns), columns.first("trials")
    successes = columns.first("successes")
    if successes is not None and "score" not in columns.stated:
        trials = trials if trials is not None else columns.named(roles.keys("n total"))
        if trials is not None:
            return {UNNAMED_METRIC: successes}, trials
        if not positions:
            raise columns.missing("trials")
    if not positions:
        raise columns.missing("score")
    if len(positions) > 1 and "score" not in columns.stated:
        positions = [p for p in positions if _holds_scores(columns, p)] or positions[:1]
    if len(positions) > 1:
        return {roles.without_unit(columns.names[p]).casefold(): p for p in positions}, None
    if trials is not None and columns.options.scale is None:
        counts, totals = columns.profile.values[positions[0]], columns.profile.values[trials]
        if (counts > 1).any() and not (counts > totals).any() and not (counts % 1 > 0).any():
            return {UNNAMED_METRIC: positions[0]}, trials
    return {UNNAMED_METRIC: positions[0]}, None


def _holds_scores(columns: Columns, position: int) -> bool:
    numbers = columns.profile.numbers([position])
    if not columns.profile.is_numeric(position):
        return False
    is_percent = "%" in columns.names[position] + "".join(columns.sample(position)[:50])
    top = 100 if is_percent or columns.options.scale == "percent" else 1
    return bool(((numbers < 0) | (numbers > top)).sum() <= len(numbers) / 4)


def _keep_apart(columns: Columns, plan: LongPlan, filtered: int | None, task: int | None) -> None:
    """Rows that differ in split, filter, agent or subject are not attempts at the same thing."""
    split = columns.first("split")
    agent = columns.named(roles.keys("agent agent_name scaffold"))
    if agent in plan.model or "model" in columns.stated or not plan.model:
        agent = None
    for position, role in ((split, "benchmark"), (filtered, "metric"), (agent, "model")):
        if position is None or position in (*plan.benchmark, *plan.question, *plan.metric):
            continue
        values, name = set(columns.sample(position)), columns.names[position]
        if len(values) == 1:
            plan.unvarying[position] = (role, values.pop())
            continue
        plan.notes.append(f"The column {name!r} has several values, so it is part of the {role}.")
        if role == "benchmark":
            plan.split = position
        elif role == "metric":
            plan.metric.append(position)
        else:
            plan.model.insert(0, position)
    for subject in (task, plan.about_questions.get("skill"), plan.about_questions.get("cluster")):
        if (
            subject is not None
            and "question" not in columns.stated
            and _ids_restart(columns, plan, subject)
        ):
            plan.question.insert(0, subject)
            plan.notes.append(
                f"Question ids start again in each {columns.names[subject]!r}, "
                "so it is part of the question's name."
            )


def _ids_restart(columns: Columns, plan: LongPlan, subject: int) -> bool:
    """Whether one model meets the same ids under several subjects, more often than a slip would."""
    split = [] if plan.split is None else [plan.split]
    keys = zip(
        *map(columns.sample, (*plan.benchmark, *split, *plan.model, *plan.question)), strict=True
    )
    subjects = defaultdict(set)
    for key, value in zip(keys, columns.sample(subject), strict=True):
        if value:
            subjects[key].add(value)
    return sum(len(values) > 1 for values in subjects.values()) > len(subjects) / 20


def _find_other_metrics(columns: Columns, plan: LongPlan) -> None:
    if not plan.metric or plan.trials is not None:
        return
    if len(plan.scores) > 1:
        raise columns.error(
            "there is a metric column and several score columns "
            f"({columns.listed(list(plan.scores.values()))})",
            "Choose one with --column score=NAME.",
        )
    top = 100 if columns.options.scale == "percent" else 1
    metrics = columns.sample(plan.metric[0])
    values = columns.profile.values[plan.scores[UNNAMED_METRIC]].tolist()
    outside = {m for m, value in zip(metrics, values, strict=False) if value < 0 or value > top}
    others = {m for m in outside if (roles.role_of(m) or ("",))[0] != "score"}
    others |= {m for m in set(metrics) if (roles.role_of(m) or ("",))[0] in ("cost", "latency")}
    if others and others != set(metrics):
        plan.other_metrics = others
        plan.notes.append(f"Not scores between 0 and 1, and left out: {', '.join(sorted(others))}.")


def _note_choices(columns: Columns, plan: LongPlan) -> None:
    if not plan.benchmark and not columns.options.benchmark:
        plan.notes.append(
            f"It names no benchmark, so it is {columns.grid.title!r}; --benchmark names another."
        )
    if len(plan.scores) > 1:
        plan.notes.append(f"Its metrics are {', '.join(plan.scores)}; the first is the default.")
    used = {*plan.positions(), *columns.all("attempt")}
    if unused := [p for p, name in enumerate(columns.names) if name and p not in used]:
        plan.notes.append(f"Columns not used: {columns.listed(unused)}.")
