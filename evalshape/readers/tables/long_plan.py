"""Deciding what the columns of a long table mean: a row is one attempt at one question."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from evalshape.readers.base import UNNAMED_METRIC
from evalshape.readers.tables import roles, vocabulary
from evalshape.readers.tables.columns import Columns
from evalshape.readers.tables.facts import question_column, question_columns

_COUNTERS = (*roles.BARE_IDS, *roles.keys("sample sample_id"))
"""These may number the rows or the attempts rather than the questions."""


@dataclass
class LongPlan:
    names: dict[str, list[int]]
    """For benchmark, model, question and metric: the columns whose cells are joined to name it."""
    scores: dict[str, int]
    trials: int | None
    """Set when the one score column counts successes out of these."""
    about_questions: dict[str, int]
    about_models: dict[str, int]
    split: int | None = None
    system: str | None = None
    unvarying: dict[int, tuple[str, str]] = field(default_factory=dict)
    """Columns that had one value in the sample and must keep it: the role and that value."""
    other_metrics: set[str] = field(default_factory=set)
    """Values of the metric column that are not scores, such as a latency."""
    notes: list[str] = field(default_factory=list)

    def naming(self) -> list[int]:
        return [*(p for parts in self.names.values() for p in parts), *_present(self.split)]

    def positions(self) -> list[int]:
        facts = (*self.about_questions.values(), *self.about_models.values())
        scores = (*self.scores.values(), *_present(self.trials))
        return sorted({*self.naming(), *self.unvarying, *facts, *scores})


def score_columns(columns: Columns) -> list[int]:
    if columns.first("score") is not None:
        return columns.all("score")
    for name in roles.VAGUE_SCORES:
        position = columns.named((name,))
        if position is None or not columns.profile.is_numeric(position):
            continue
        # A response of 0 or 1 is item response theory's term; "yes" is a model's answer.
        if name != "response" or not any(map(str.isalpha, set(columns.sample(position)) - {"NA"})):
            return [position]
    return []


def plan_long(columns: Columns) -> LongPlan:
    benchmark, model = columns.first("benchmark"), columns.first("model")
    question, task = _question_and_task(columns)
    scores, trials = _scores(columns)
    if model is None and not columns.options.model:
        raise columns.missing("model")
    about_questions = question_columns(columns, question)
    if benchmark is None:
        benchmark, task = task, None
    if task is not None:
        about_questions.setdefault("skill", task)
    found = {"benchmark": benchmark, "model": model, "question": question}
    found["metric"] = columns.first("metric")
    about_models = {role: columns.first(role) for role in ("date", "cost", "latency")}
    plan = LongPlan(
        names={role: list(columns.stated.get(role) or _present(p)) for role, p in found.items()},
        scores=scores,
        trials=trials,
        about_questions=about_questions,
        about_models={role: p for role, p in about_models.items() if p is not None},
    )
    _keep_conditions_apart(columns, plan)
    _keep_namesakes_apart(columns, plan, task)
    _find_other_metrics(columns, plan)
    _note_choices(columns, plan)
    return plan


def _present(*positions: int | None) -> list[int]:
    return [position for position in positions if position is not None]


def _question_and_task(columns: Columns) -> tuple[int, int | None]:
    """The question's column, and the one named `task` if it groups the questions."""
    question, task = question_column(columns), columns.named(roles.TASK)
    if question is None:
        if fallbacks := _present(task, columns.first("text")):
            return fallbacks[0], None
        raise columns.missing("question")
    if task is None:
        return question, None
    ids, tasks = columns.sample(question), columns.sample(task)
    n_ids, n_tasks = len(set(ids)), len(set(tasks))
    if "question" not in columns.stated and roles.key(columns.names[question]) in _COUNTERS:
        n_models = len({m for p in columns.all("model")[:1] for m in columns.sample(p)})
        numbers_rows = n_ids == len(ids) and n_models > 1 and n_tasks > 1
        numbers_attempts = n_tasks > n_ids and vocabulary.are_numbered(sorted(set(tasks)))
        if numbers_rows or numbers_attempts:
            return task, None
    is_the_question_again = n_tasks > max(2, 0.8 * len(set(zip(ids, tasks, strict=True))))
    is_named_with_its_id = roles.key(columns.names[question]) == "taskid" and n_tasks == n_ids
    return question, None if is_the_question_again or is_named_with_its_id else task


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
    is_a_count = roles.key(columns.names[positions[0]]) in ("correct", "passed", "solved")
    if is_a_count and trials is not None and (columns.profile.numbers(positions) > 1).any():
        return {UNNAMED_METRIC: positions[0]}, trials
    return {UNNAMED_METRIC: positions[0]}, None


def _holds_scores(columns: Columns, position: int) -> bool:
    numbers = columns.profile.numbers([position])
    if not (len(numbers) and columns.profile.is_numeric(position)):
        return False
    is_percent = "%" in columns.names[position] + "".join(columns.sample(position)[:50])
    top = 100 if is_percent or columns.options.scale == "percent" else 1
    return bool(((numbers < 0) | (numbers > top)).sum() <= len(numbers) / 4)


def _keep_conditions_apart(columns: Columns, plan: LongPlan) -> None:
    """Rows that differ in split, filter or agent are not attempts at the same thing."""
    has_own_models = plan.names["model"] and "model" not in columns.stated
    conditions = {
        "benchmark": columns.first("split"),
        "metric": columns.named(("filter",)),
        "model": columns.named(roles.AGENT) if has_own_models else None,
    }
    for role, position in conditions.items():
        if position is None or position in plan.naming():
            continue
        values, name = set(columns.sample(position)), columns.names[position]
        if len(values) == 1:
            value = values.pop()
            plan.unvarying[position] = (role, value)
            if role == "model" and value:
                plan.system = f"agent {value}"
            continue
        plan.notes.append(f"The column {name!r} has several values, so it is part of the {role}.")
        if role == "benchmark":
            plan.split = position
        else:
            plan.names[role].insert(0 if role == "model" else len(plan.names[role]), position)


def _keep_namesakes_apart(columns: Columns, plan: LongPlan, task: int | None) -> None:
    """Where ids start again in each subject, or a model has versions, that is part of the name."""
    about = plan.about_questions
    scopes = [
        *(("model", p) for p in columns.all("model")),
        *(("question", p) for p in _present(task, about.get("skill"), about.get("cluster"))),
        *(("question", p) for p in (*columns.all("benchmark"), *columns.all("question"))),
    ]
    for role, position in scopes:
        name = columns.names[position]
        if role in columns.stated or position in plan.naming() or roles.key(name) in _COUNTERS:
            continue
        if _varies_within(columns, plan.naming(), position):
            plan.names[role].insert(0 if role == "question" else len(plan.names[role]), position)
            plan.notes.append(
                f"Rows with one {role} differ in {name!r}, so it is part of the {role}'s name."
            )


def _varies_within(columns: Columns, key_columns: Sequence[int], position: int) -> bool:
    """Whether rows with one key differ in this column, more often than by a slip."""
    keys = zip(*map(columns.sample, key_columns), strict=True)
    values = defaultdict(set)
    for key, value in zip(keys, columns.sample(position), strict=True):
        if value:
            values[key].add(value)
    return sum(len(distinct) > 1 for distinct in values.values()) > len(values) / 20


def _find_other_metrics(columns: Columns, plan: LongPlan) -> None:
    if not plan.names["metric"] or plan.trials is not None:
        return
    if len(plan.scores) > 1:
        listed = columns.listed(list(plan.scores.values()))
        raise columns.error(
            f"there is a metric or filter column and several score columns ({listed})",
            "Choose one with --column score=NAME.",
        )
    top = 100 if columns.options.scale == "percent" else 1
    metrics = columns.sample(plan.names["metric"][0])
    values = columns.profile.values[plan.scores[UNNAMED_METRIC]].tolist()
    role = {metric: (roles.role_of(metric) or ("",))[0] for metric in set(metrics)}
    outside = {m for m, value in zip(metrics, values, strict=False) if value < 0 or value > top}
    others = {
        m for m in role if role[m] in ("cost", "latency") or (m in outside and role[m] != "score")
    }
    if others and others != set(role):
        plan.other_metrics = others
        plan.notes.append(f"Not scores between 0 and 1, and left out: {', '.join(sorted(others))}.")


def _note_choices(columns: Columns, plan: LongPlan) -> None:
    if not plan.names["benchmark"]:
        plan.notes += columns.title_note(columns.grid.title)
    if len(plan.scores) > 1:
        plan.notes.append(f"Its metrics are {', '.join(plan.scores)}; the first is the default.")
    plan.notes += columns.unused_note({*plan.positions(), *columns.all("attempt")})
