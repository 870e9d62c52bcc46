"""Making condensed sets from what a warehouse holds."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from evalshape.errors import InputError, TooLittleData, unknown_name
from evalshape.stats.condensing.choices import are_enough, from_long
from evalshape.stats.condensing.pool import MIN_MODELS
from evalshape.stats.condensing.results import Results
from evalshape.warehouse.benchmark import Benchmark

if TYPE_CHECKING:
    from evalshape.warehouse.opened import OpenHome

_MAX_PROBABILITY_CELLS = 6_000_000
_VECTORS_PER_CHUNK = 200


def results_of(benchmark: Benchmark, *, seed: int = 0, is_fitted: bool = True) -> Results:
    """The complete models' results."""
    count = int(benchmark.models["is_complete"].sum())
    min_models = MIN_MODELS if is_fitted else 1
    if count < min_models:
        raise TooLittleData(
            f"Condensing needs {min_models} complete models, and {benchmark.name} has {count}."
        )
    dates, bases = benchmark.models["date"], benchmark.models["base_model"]
    return Results.of(benchmark.complete, dates=dates, seed=seed, base_models=bases)


def with_probabilities(benchmark: Benchmark, results: Results) -> Results:
    """The same with per-choice probabilities, where there are enough; of many models, a sample."""
    query = "SELECT model, question, probabilities FROM choice_probabilities WHERE benchmark = $1"
    if not benchmark.connection.execute(f"{query} LIMIT 1", [benchmark.name]).fetchone():
        return results
    count = min(len(results.rows), max(100, _MAX_PROBABILITY_CELLS // len(results.questions)))
    by_score = results.rows[np.argsort(results.totals[results.rows], kind="stable")]
    rows = np.sort(by_score[np.linspace(0, len(by_score) - 1, count).astype(int)])
    models = benchmark.complete.index[rows]
    found = benchmark.connection.execute(
        f"{query} AND model IN (SELECT unnest($2))", [benchmark.name, list(models)]
    )

    def chunks() -> Iterator[pd.DataFrame]:
        while len(chunk := found.fetch_df_chunk(_VECTORS_PER_CHUNK)):
            yield chunk

    choices = from_long(chunks(), models, results.questions)
    if not are_enough(choices):
        return results
    return replace(
        results,
        scores=results.scores[rows],
        rows=np.arange(count),
        totals=results.totals[rows],
        families=results.families[rows],
        base_models=results.base_models.iloc[rows],
        choices=choices,
        dates=None if results.dates is None else results.dates[rows],
    )


def subjects_of(benchmark: Benchmark) -> pd.Series:
    skills = benchmark.questions["skill"]
    if skills.isna().all():
        raise InputError(
            f"{benchmark.name} has no subjects to choose within. Load a questions table with"
            " `benchmark`, `question` and `skill`."
        )
    return skills


def suite_of(home: OpenHome, name: str) -> tuple[dict[str, Benchmark], dict[str, float]]:
    """A suite's benchmarks and their weights. To leave one out would make it another suite."""
    if name not in home.settings.suites:
        raise unknown_name("suite in the settings", name, home.settings.suites)
    suite = home.settings.suites[name]
    query = "SELECT benchmark, is_score_only FROM benchmarks ORDER BY 1"
    is_score_only = dict(home.connection.execute(query).fetchall())
    weights = suite.weights_among(is_score_only)
    if lacking := suite.absent_among(is_score_only) + [b for b in weights if is_score_only[b]]:
        raise TooLittleData(
            f"The suite {name} has no per-question results for {', '.join(lacking)}. Load them, or"
            " take them out of the suite."
        )
    return {each: Benchmark(home.connection, each).common for each in weights}, weights
