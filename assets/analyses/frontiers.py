"""Scores under each weighting rule, and the frontier against each number known of the models."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from evalshape.assets.analyses import Analysis
from evalshape.errors import InputError, TooLittleData
from evalshape.stats.clusters import Clusters
from evalshape.stats.frames import Floats
from evalshape.stats.frontier import dominance, standings
from evalshape.stats.pareto import draw_questions, resampled_scores
from evalshape.stats.scores import joined, ranks
from evalshape.stats.weighting import (
    mix_weights,
    pool_weights,
    rule_table,
    target_weights,
    usable,
    weighted_errors,
)
from evalshape.warehouse.benchmark import Benchmark

_MOST_AXES = 8
_MOST_MODELS_FOR_ALL_DOMINANCE = 200


def rules_of(benchmark: Benchmark) -> dict[str, Callable[[], Floats]]:
    """For each rule that the benchmark has, what gives its weights or raises `InputError`."""
    from_pool = pool_weights(block.scores.to_numpy() for block in benchmark.blocks())
    rules = {rule: partial(usable, weights, rule) for rule, weights in from_pool.items()}
    questions = benchmark.questions
    if questions["weight"].notna().any():
        rules["target"] = partial(target_weights, questions["weight"])
    for name, mix in sorted(benchmark.settings.mixes.items()):
        rules[f"target:{name}"] = partial(mix_weights, mix, questions["skill"])
    return dict(rules)


def axes_of(benchmark: Benchmark) -> pd.DataFrame:
    """By model: every number known of any, cost and latency first."""
    if benchmark.models.empty:
        own = benchmark.table("reported_scores").set_index("model")[["cost"]]
        numbers = benchmark.table("model_numbers").pivot(index="model", columns="name", values="value")
    else:
        own, numbers = benchmark.models[["cost", "latency"]], benchmark.model_numbers
    columns = {name: own[name] for name in own if own[name].notna().any()}
    columns |= {name: numbers[name] for name in numbers if name not in columns}
    axes = pd.DataFrame(columns, index=own.index, dtype=np.float64)
    return axes.where(np.isfinite(axes)).dropna(axis=1, how="all")


def rule_tables(benchmark: Benchmark, weights: dict[str, Floats]) -> dict[str, pd.DataFrame]:
    """By rule, every model's weighted score. The first of `weights` is the equal rule."""
    clusters = Clusters.of(benchmark.questions["cluster"], benchmark.questions.index)
    matrix = np.column_stack(list(weights.values()))
    parts, models = [], []
    for block in benchmark.blocks():
        parts.append(weighted_errors(block.scores.to_numpy(), matrix, clusters))
        models += block.scores.index.tolist()
    errors, is_ranked = joined(parts), benchmark.models["is_complete"].loc[models]
    return {rule: rule_table(errors, column, is_ranked) for column, rule in enumerate(weights)}


def reported_table(benchmark: Benchmark) -> pd.DataFrame:
    """The equal rule for a benchmark that has only reported scores."""
    reported = benchmark.table("reported_scores").dropna(subset="score").set_index("model")
    return reported[["score", "sem"]].assign(
        unclustered_sem=np.nan,
        effective_size=reported["n_questions"].astype(np.float64),
        rank=ranks(reported["score"]),
        rank_shift=0,
    )


def resampled_tables(
    benchmark: Benchmark, axes: pd.DataFrame, weights: dict[str, Floats]
) -> dict[str, pd.DataFrame]:
    """By rule: models × draws, for the complete models that have any axis."""
    if axes.empty or len(benchmark.questions) < 2:
        return {}
    frame = benchmark.outcomes.scores
    contends = axes.notna().any(axis=1) & benchmark.models["is_complete"]
    rows = np.flatnonzero(contends.loc[frame.index])
    if not len(rows):
        return {}
    clusters = Clusters.of(benchmark.questions["cluster"], frame.columns)
    draws = draw_questions((len(rows), frame.shape[1]), clusters, seed=0)
    return {
        rule: pd.DataFrame(resampled_scores(frame.to_numpy(), rows, own, draws), frame.index[rows])
        for rule, own in weights.items()
    }


def _frontiers(benchmark: Benchmark) -> dict[str, pd.DataFrame]:
    axes = axes_of(benchmark).iloc[:, :_MOST_AXES]
    parts: dict[str, list[pd.DataFrame]] = {name: [] for name in (*_TABLES, "notices")}
    if benchmark.models.empty:
        tables, resampled = {"equal": reported_table(benchmark)}, {}
    else:
        weights = {}
        for rule, weigh in rules_of(benchmark).items():
            try:
                weights[rule] = weigh()
            except TooLittleData:
                continue
            except InputError as error:
                message = f"No scores under the rule {rule}: {error}"
                parts["notices"].append(pd.DataFrame({"kind": ["bad_weights"], "message": message}))
        tables, resampled = rule_tables(benchmark, weights), resampled_tables(benchmark, axes, weights)
    for rule, table in tables.items():
        score = table["score"].where(table["rank"].notna())
        on_frontier = pd.Series(pd.NA, index=table.index, dtype="boolean")
        for axis in axes:
            standing = standings(score, axes[[axis]], resampled.get(rule))
            if axis == "cost":
                on_frontier = standing["on_frontier"].astype("boolean")
            if len(standing) <= _MOST_MODELS_FOR_ALL_DOMINANCE:
                beaten = dominance(score, axes[[axis]])
            else:
                beaten = standing["dominated_by"].dropna().reset_index()
            standing = standing.join(score).join(axes[axis].rename("value")).reset_index()
            parts["frontiers"].append(standing.assign(rule=rule, axis=axis))
            parts["dominance"].append(beaten.assign(rule=rule, axis=axis))
        table = table.join(axes.reindex(columns=["cost"])).join(on_frontier.rename("on_frontier"))
        parts["weighted_scores"].append(table.assign(rule=rule).reset_index())
    filled = {name: [part for part in frames if len(part)] for name, frames in parts.items()}
    return {name: pd.concat(frames, ignore_index=True) for name, frames in filled.items() if frames}


_TABLES = ("weighted_scores", "frontiers", "dominance")
ANALYSES = [
    Analysis(
        "frontiers",
        _TABLES,
        _frontiers,
        reads=("model_numbers", "reported_scores"),
        on_scores_alone=True,
    )
]
