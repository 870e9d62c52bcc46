"""How many questions and resamples a paired comparison needs (Miller, arXiv:2411.00640)."""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from evalshape.errors import InputError
from evalshape.stats.comparing.clusters import Clusters
from evalshape.stats.comparing.pair_variances import PairVariances, pair_variances
from evalshape.stats.comparing.paired import pair_of
from evalshape.stats.comparing.power_goal import Goal, check_range
from evalshape.stats.comparing.variance import attempts_of
from evalshape.stats.frames import row_of
from evalshape.wording import counted, points

# An eval is too small to be worth running when it would more likely miss the effect than find it,
# or, with no effect named, when it detects only gaps that need no statistics.
_LEAST_POWER = 0.5
_LARGEST_EFFECT = 0.25
_FEW_QUESTIONS = 30
_MOST_RESAMPLES_PRICED = 10_000


@dataclass(frozen=True)
class Plan:
    """An eval of two models, each attempting every question `n_resamples` times."""

    solved_for: str
    """`n_questions`, `n_resamples`, `detectable_effect`, `power` or `cost`."""
    n_questions: int
    n_resamples: int | None
    """None when no number will do; the effect and power are then those of unlimited resamples."""
    effect: float | None
    detectable_effect: float
    """The smallest difference that this plan detects with the power asked for."""
    power: float
    """The chance that it detects `effect`, or `detectable_effect` where none was given."""
    alpha: float
    cost: float | None
    between_variance: float
    within_variance: float | None
    design_effect: float
    is_too_small: bool
    verdict: str
    notes: tuple[str, ...]


def power(
    frame: pd.DataFrame | None = None,
    a: Hashable = None,
    b: Hashable = None,
    *,
    effect: float | None = None,
    n_questions: int | None = None,
    n_resamples: int | None = None,
    power: float | None = None,
    alpha: float = 0.05,
    between_variance: float | None = None,
    within_variance: float | None = None,
    n_attempts: int | pd.DataFrame | None = None,
    clusters: Any = None,
    cost_per_attempt: float | None = None,
    cost_per_question: float = 0.0,
) -> Plan:
    """Solve for whichever of `n_questions`, `effect`, `power` and `n_resamples` is first left out.

    The variances are given, or come from models `a` and `b` of `frame`, whose scores are means of
    `n_attempts` pass/fail attempts. `within_variance` is that of one attempt by one model.
    With `effect` and `cost_per_attempt` but no `n_resamples`, the plan is the cheapest, and
    `n_questions` is the most that it may use. Power is 0.8 and resamples are 1 unless given.

    >>> power(effect=0.03, between_variance=1 / 9).n_questions
    969
    """
    goal = Goal(effect, n_questions, n_resamples, power, alpha, cost_per_attempt, cost_per_question)
    if frame is None:
        return plan(given_variances(between_variance, within_variance), goal)
    if between_variance is not None:
        raise InputError("Give either results or `between_variance`, not both.")
    check_range("The within-question variance", within_variance, 0, 0.5)
    values, attempts, within = pair_of(frame, a, b), None, None
    if n_attempts is not None:
        attempts, within = attempts_of(
            frame.iloc[[row_of(frame, a), row_of(frame, b)]], n_attempts, None
        )
    grouping = Clusters.of(clusters, frame.columns)
    return plan(
        pair_variances(values, grouping, attempts, within, known_within=within_variance), goal
    )


def given_variances(between: float | None, within: float | None) -> PairVariances:
    if between is None:
        raise InputError("Give two models' results, or the between-question variance.")
    check_range("The between-question variance", between, 0, 1)
    check_range("The within-question variance", within, 0, 0.5)
    if not between and not within:
        raise InputError("Both variances are zero. Give at least one above zero.")
    return PairVariances(between, within)


def plan(variances: PairVariances, goal: Goal) -> Plan:
    solved_for, n, k = _solve(variances, goal)
    sem = math.sqrt(variances.at(k or math.inf) / n)
    chance = goal.wanted_power if goal.effect is None else _power(goal.effect, sem, goal)
    detectable = goal.z_sum * sem
    is_too_small = chance < _LEAST_POWER if goal.effect else detectable > _LARGEST_EFFECT
    cost = None if k is None else goal.cost(n, k)
    verdict = _verdict(solved_for, n, k, detectable, chance, goal)
    if cost is not None:
        verdict += f", at a cost of {cost:,.2f}" if cost >= 1 else f", at a cost of {cost:.3g}"
    if is_too_small:
        verdict += ": this eval is too small to be worth running"
    return Plan(
        solved_for=solved_for,
        n_questions=n,
        n_resamples=k,
        effect=goal.effect,
        detectable_effect=detectable,
        power=chance,
        alpha=goal.alpha,
        cost=cost,
        between_variance=variances.between,
        within_variance=variances.within,
        design_effect=variances.design_effect,
        is_too_small=is_too_small,
        verdict=f"{verdict}.",
        notes=tuple(_notes(variances, goal, solved_for, n, k)),
    )


def _solve(variances: PairVariances, goal: Goal) -> tuple[str, int, int | None]:
    n, k = goal.n_questions, goal.n_resamples
    if goal.effect is None:
        n = n or variances.n_questions
        if n is None:
            raise InputError("Give the effect to detect, or the number of questions.")
        return "detectable_effect", n, k or 1
    if k is None and goal.cost_per_attempt is not None:
        fewest = 1 if n is None else _resamples_needed(variances, goal, n)
        if fewest is None:
            return "cost", n or 0, None
        resamples = fewest + np.arange(_MOST_RESAMPLES_PRICED)
        questions = _questions_needed(variances, goal, resamples)
        cheapest = np.argmin(goal.cost(questions, resamples))
        return "cost", int(questions[cheapest]), int(resamples[cheapest])
    if n is None:
        return "n_questions", int(_questions_needed(variances, goal, k or 1)), k or 1
    if goal.power is None:
        return "power", n, k or 1
    if k is not None:
        raise InputError(
            "The effect, questions, resamples and power are all given. Leave out the one to find."
        )
    return "n_resamples", n, _resamples_needed(variances, goal, n)


def _questions_needed(variances: PairVariances, goal: Goal, n_resamples: Any) -> Any:
    return np.maximum(np.ceil(variances.at(n_resamples) / goal.sem_needed**2 - 1e-9), 2)


def _resamples_needed(variances: PairVariances, goal: Goal, n_questions: int) -> int | None:
    room = n_questions * goal.sem_needed**2 - variances.at(math.inf)
    if room > 0:
        return max(1, math.ceil(2 * (variances.within or 0) / room))
    if variances.within is None and variances.n_questions is not None:
        raise InputError(
            f"{n_questions:,} questions are too few at one attempt each, and what resamples would"
            " buy is unknown, as no question was attempted twice. Give the within-question"
            " variance."
        )
    return None


def _power(effect: float, sem: float, goal: Goal) -> float:
    return float(special.ndtr(effect / sem - goal.z) + special.ndtr(-effect / sem - goal.z))


def _verdict(
    solved_for: str, n: int, k: int | None, detectable: float, chance: float, goal: Goal
) -> str:
    if goal.effect is None and detectable > 1:
        return f"{_size(n, k or 1)} cannot detect any difference with {_percent(chance)} power"
    gap = f"a difference of {points(goal.effect or detectable, 3)}"
    if k is None:
        return (
            f"No number of resamples will do: {n:,} questions detect {gap} with at most"
            f" {_percent(chance)} power"
        )
    lead = "The cheapest plan: " if solved_for == "cost" else ""
    return f"{lead}{_size(n, k)} detect {gap} with {_percent(chance)} power"


def _notes(
    variances: PairVariances, goal: Goal, solved_for: str, n: int, k: int | None
) -> list[str]:
    notes, available = [], variances.n_questions
    if goal.effect and (k is None or solved_for == "power"):
        needed = int(_questions_needed(variances, goal, k or 1))
        if needed > n:
            notes.append(f"{_percent(goal.wanted_power)} power needs {_size(needed, k or 1)}.")
    if goal.effect and available and available < n and goal.n_questions is None:
        notes.append(_on_the_questions_at_hand(variances, goal, available, k or 1))
    if variances.within is None and (available or (k or 1) > 1):
        notes.append(
            "The within-question variance is unknown, so resamples are taken to buy nothing."
        )
    if variances.n_clusters and variances.degrees_of_freedom < _FEW_QUESTIONS:
        quantiles = special.stdtrit(
            variances.degrees_of_freedom, [1 - goal.alpha / 2, goal.wanted_power]
        )
        reach = quantiles.sum() * variances.cr2_sem
        if reach > goal.z_sum * math.sqrt(variances.at(k or math.inf) / n):
            notes.append(
                f"The plan takes questions to come from many clusters. With the present"
                f" {variances.n_clusters}, `compare` needs a difference of about"
                f" {points(reach, 3)}."
            )
    if n < _FEW_QUESTIONS:
        notes.append(f"Below {_FEW_QUESTIONS} questions the formula overstates the power.")
    return notes


def _on_the_questions_at_hand(variances: PairVariances, goal: Goal, n: int, k: int) -> str:
    chance = _power(goal.effect or 0, math.sqrt(variances.at(k) / n), goal)
    note = f"The {n:,} questions at hand give {_percent(chance)} power"
    if chance < _LEAST_POWER:
        note += ", too little to be worth running"
    if variances.within is None:
        return f"{note}."
    needed = _resamples_needed(variances, goal, n)
    if needed is None:
        return f"{note}, and no number of resamples will do."
    cost = goal.cost(n, needed)
    price = "" if cost is None else f", at a cost of {cost:,.2f}"
    return f"{note}; {needed:,} resamples of each would reach {_percent(goal.wanted_power)}{price}."


def _size(n_questions: int, n_resamples: int) -> str:
    return f"{n_questions:,} questions with {counted(n_resamples, 'attempt')} each"


def _percent(share: float) -> str:
    return "over 99%" if share > 0.995 else f"{share:.0%}"
