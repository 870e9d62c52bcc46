"""The common scale in its own units, with the names of its models and benchmarks."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csgraph

from evalshape.errors import TooLittleData
from evalshape.rules import MIN_MODELS, TOP_MODELS
from evalshape.stats.frames import Positions
from evalshape.stats.trends.benchmark_curves import fit_curves
from evalshape.stats.trends.factors import Cells, Factors, fit_factors


@dataclass(frozen=True)
class ScaleFit:
    """Capability 0 scores 50% on the average benchmark, and a unit is one of log-odds there."""

    capabilities: pd.Series
    curves: pd.DataFrame
    """As from `fit_curves`, by benchmark."""
    factors: Factors
    """Counts models as `capabilities` does, and benchmarks as `curves` does."""


def fit_linked(scores: pd.DataFrame) -> ScaleFit:
    """Fit the linked benchmarks among rows of `model`, `benchmark`, `score` and `upper_limit`."""
    linked = scores[_is_linked(scores)]
    model, models = _coded(linked["model"])
    benchmark, benchmarks = _coded(linked["benchmark"])
    if len(benchmarks) < 2 or len(models) < MIN_MODELS:
        raise TooLittleData(
            f"A common scale needs {MIN_MODELS} models, on two or more benchmarks that have a model"
            " in common. Check that a model has the same name on every benchmark."
        )
    order, values = np.lexsort((benchmark, model)), linked["score"].to_numpy(float)
    factors = fit_factors(Cells(model[order], benchmark[order], values[order]))
    limits = np.ones(len(benchmarks))
    np.minimum.at(limits, benchmark, linked["upper_limit"].to_numpy(float))
    curves = fit_curves(factors, limits).set_axis(benchmarks)
    return ScaleFit(pd.Series(factors.capabilities(), models), curves, factors)


def leading_models(capabilities: pd.Series, base_models: pd.Series, share: float) -> pd.Series:
    """The capabilities of the best `share` of the base models, or of five if that is more."""
    standings = capabilities.groupby(base_models).max()
    return standings.nlargest(max(TOP_MODELS, round(share * len(standings))))


def _coded(labels: pd.Series) -> tuple[Positions, pd.Index]:
    """Positions among the sorted names, so that the order of the rows decides nothing."""
    codes, names = pd.factorize(labels, use_na_sentinel=False)
    order = np.argsort(np.array([str(name) for name in names], dtype=object), kind="stable")
    return np.argsort(order)[codes], names[order].rename(labels.name)


def _is_linked(scores: pd.DataFrame) -> Any:
    """Which rows are in the largest group of benchmarks that shared models join together."""
    if scores.empty:
        return np.zeros(0, bool)
    model, benchmark = _coded(scores["model"])[0], _coded(scores["benchmark"])[0]
    taken = sparse.csr_array((np.ones(len(scores)), (model, benchmark)))
    groups = csgraph.connected_components(taken.T @ taken, directed=False)[1]
    # One run's many checkpoints must not outweigh a whole leaderboard.
    counts = ~scores.duplicated(["base_model" if "base_model" in scores else "model", "benchmark"])
    n_benchmarks, n_scores = np.bincount(groups), np.bincount(groups[benchmark], counts)
    return groups[benchmark] == np.argmax(n_scores * (n_benchmarks > 1))
