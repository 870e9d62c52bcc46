"""A benchmark's history, its first solves, the evidence of a plateau, and the forecast."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from evalshape.assets.analyses import Analysis
from evalshape.stats.forecast import forecast_from
from evalshape.stats.geometry import MIN_MODELS
from evalshape.stats.history import (
    TOP_MODELS,
    Milestones,
    first_solves,
    history_of,
    in_date_order,
    saturation_index,
)
from evalshape.stats.paired import compare
from evalshape.stats.scores import mean_errors
from evalshape.warehouse.benchmark import Benchmark


def _history(benchmark: Benchmark) -> dict[str, pd.DataFrame]:
    has_outcomes = not benchmark.models.empty
    if has_outcomes:
        models, n_questions = benchmark.models, float(len(benchmark.questions))
    else:
        reported = benchmark.table("reported_scores").dropna(subset="score").set_index("model")
        models = reported.assign(is_complete=True)
        n_questions = reported["n_questions"].astype(float).max()
    complete = models.loc[models["is_complete"].astype(bool), "score"]
    top = complete.round(12).sort_values(ascending=False, kind="stable").head(TOP_MODELS)
    dated = in_date_order(models)

    tables = {}
    if len(top) == TOP_MODELS:
        row = _bunching(top, n_questions) | _rise(dated, top.iloc[0], benchmark)
        tables["saturation"] = pd.DataFrame([row | (_lead(benchmark, top) if has_outcomes else {})])
    if dated.empty:
        return tables

    milestones = None
    if has_outcomes:
        milestones = Milestones(len(benchmark.questions))
        for block in benchmark.blocks():
            milestones.add(block.scores.to_numpy(), dated.index.get_indexer(block.scores.index))
        tables["first_solves"] = first_solves(dated, milestones, benchmark.questions.index)
    history = tables["geometry_history"] = history_of(dated, milestones, n_questions)
    forecast = forecast_from(history, benchmark.settings.flags.saturation)
    is_saturated = len(top) >= MIN_MODELS and round(top.mean(), 9) >= forecast.threshold
    if is_saturated and forecast.status != "saturated":  # by undated models, so on no known day
        unknown: dict[str, Any] = dict.fromkeys(("date", "date_low", "date_high", "reason"))
        forecast = replace(forecast, status="saturated", **unknown)
    tables["saturation_forecasts"] = pd.DataFrame([asdict(forecast)])
    if len(dated) < len(models):
        message = (
            f"{len(models) - len(dated):,} of {len(models):,} models have no date, and are left out"
            " of the history and the forecast. Give their dates in a models.csv."
        )
        tables["notices"] = pd.DataFrame([{"kind": "undated_models", "message": message}])
    return tables


def _bunching(top: pd.Series, n_questions: float) -> dict[str, Any]:
    best, fifth = top.iloc[0], top.iloc[-1]
    return {
        "best_model": top.index[0],
        "best_score": best,
        "fifth_model": top.index[-1],
        "fifth_score": fifth,
        "n_questions": n_questions,
        "saturation_index": saturation_index(best, fifth, n_questions or np.nan),
    }


def _rise(dated: pd.DataFrame, best: float, benchmark: Benchmark) -> dict[str, Any]:
    """Counted back from the newest result, not from today: silence is no sign of a plateau."""
    ranked = dated[dated["is_complete"].astype(bool)]
    since = ranked["date"].max() - pd.Timedelta(days=benchmark.settings.flags.plateau_days)
    earlier = ranked.loc[ranked["date"] <= since, "score"].round(12)
    # An undated best model counts as recent, which can only hold a flag back.
    return {"best_rise": best - earlier.max(), "rise_since": since} if len(earlier) else {}


def _lead(benchmark: Benchmark, top: pd.Series) -> dict[str, Any]:
    if len(benchmark.questions) < 2:
        return {}
    pair = benchmark.outcomes.scores.loc[top.index[[0, -1]]]
    test = compare(pair, *pair.index, clusters=benchmark.questions["cluster"])
    return {
        "best_sem": mean_errors(pair.to_numpy(), None)["sem"][0],
        "p_value": np.fmin(test.p_value, test.unclustered_p_value),
    }


ANALYSES = [
    Analysis(
        "history",
        ("geometry_history", "first_solves", "saturation", "saturation_forecasts"),
        _history,
        reads=("reported_scores",),
        on_scores_alone=True,
    )
]
