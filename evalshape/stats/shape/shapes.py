"""Is a benchmark bell-shaped, where do its failures fall, and how does its floor shrink?"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalshape.errors import TooLittleData
from evalshape.rules import MIN_MODELS
from evalshape.stats.frames import Floats, aligned, as_scores, sums_and_counts
from evalshape.stats.shape.count_fits import Fit, fit_gaussian, fit_point_masses
from evalshape.stats.shape.geometry import regions_of
from evalshape.stats.shape.pool_sizes import by_pool_size
from evalshape.stats.shape.tally import Pool, independent_draws, poisson_binomial, tally

Columns = dict[str, Any]

_MOST_INNER_BINS = 24
# Fewer models give too few distinct counts to tell the fit's four parameters apart.
_MIN_MODELS_TO_FIT = 5
_MIN_QUESTIONS_TO_FIT = 10


@dataclass(frozen=True, eq=False)
class Shape:
    """The shape of one pool's outcomes on the questions that are not thin. Unknown is NaN."""

    n_models: int
    n_questions: int
    floor_share: float
    ceiling_share: float
    independent_floor_share: float
    """What independent models with the same scores would leave on the floor."""
    independent_ceiling_share: float
    n_draws: int | None
    """Simulated questions behind the histogram's `independent_share`; None when it is exact."""
    gini: float
    hardest_fifth_share: float
    """The share of all failures that falls on the hardest 20% of the questions."""
    n_sole_solved: int
    better_fit: str | None = None
    """`gaussian` or `point_masses`, whichever has the lower BIC."""
    gaussian_mean: float = np.nan
    gaussian_sd: float = np.nan
    gaussian_bic: float = np.nan
    floor_mass: float = np.nan
    ceiling_mass: float = np.nan
    beta_a: float = np.nan
    beta_b: float = np.nan
    point_masses_bic: float = np.nan
    histogram: pd.DataFrame = field(repr=False, kw_only=True)
    lorenz_curve: pd.DataFrame = field(repr=False, kw_only=True)
    by_pool_size: pd.DataFrame = field(repr=False, kw_only=True)
    sole_solvers: pd.DataFrame = field(repr=False, kw_only=True)
    by_skill: pd.DataFrame = field(repr=False, kw_only=True)


def shape(frame: pd.DataFrame, *, skills: Any = None, seed: int = 0) -> Shape:
    """The shape of the pool of models in `frame`: a row a model, a column a question.

    `skills` names each question's skill (a Series or dict by question, or a list) and fills
    `by_skill`. `seed` matters only with gaps or fractional scores.
    """
    values = as_scores(frame)
    checked = pd.DataFrame(values, index=frame.index, columns=frame.columns, copy=False)
    has_answers = sums_and_counts(values, axis=1)[1] > 0
    checked = checked if has_answers.all() else checked.loc[has_answers]
    labels = aligned(
        [None] * values.shape[1] if skills is None else skills, frame.columns, "skills"
    )
    figures, tables = pool_shape(lambda: [checked], labels, seed)
    return Shape(**figures, **{name: pd.DataFrame(columns) for name, columns in tables.items()})


def pool_shape(pool: Pool, skills: pd.Series, seed: int = 0) -> tuple[Columns, dict[str, Columns]]:
    """The figures of `Shape`, and its tables. `skills` is indexed by the pool's questions."""
    counts = tally(pool, len(skills))
    kept = np.flatnonzero(counts.n_models >= MIN_MODELS)
    if not len(kept):
        raise TooLittleData("A shape needs questions that three or more models answered.")
    n_models, n_zeros, n_ones = counts.n_models[kept], counts.n_zeros[kept], counts.n_ones[kept]
    all_shares = counts.sums / np.maximum(counts.n_models, 1)
    shares, size = all_shares[kept], len(counts.models)
    edges = _bin_edges(int(n_models.max()))
    n_draws = None
    if counts.is_pass_fail and np.isin(counts.n_models, (0, size)).all():
        independent = _binned(
            np.arange(size + 1) / size, edges, poisson_binomial(counts.model_scores)
        )
    else:
        drawn, floor, ceiling = independent_draws(pool, kept, size, seed)
        inner, n_draws = _binned(drawn, edges)[1:-1], len(drawn)
        independent = np.r_[
            floor, inner * max(0, 1 - floor - ceiling) / max(inner.sum(), 1), ceiling
        ]
    observed = _binned(shares, edges)
    fitted, curves = _fits(shares, n_models, edges)
    histogram = {
        "bin": np.arange(len(observed)),
        "pass_share_low": np.r_[0, edges],
        "pass_share_high": np.r_[edges, 1],
        "n_questions": observed.astype(np.int64),
        "observed_share": observed / len(kept),
        "independent_share": independent.clip(0, 1),
    }
    lorenz_curve, gini, hardest_fifth_share = _concentration(1 - shares)
    sole = kept[n_models - n_zeros == 1]
    sole_solvers = {
        "question": skills.index[sole].to_flat_index(),
        "model": counts.models[counts.solver[sole]],
        "score": counts.sums[sole],
        "n_models": counts.n_models[sole],
    }
    figures = {
        "n_models": size,
        "n_questions": len(kept),
        "floor_share": float(observed[0] / len(kept)),
        "ceiling_share": float(observed[-1] / len(kept)),
        "independent_floor_share": float(independent[0]),
        "independent_ceiling_share": float(independent[-1]),
        "n_draws": n_draws,
        "gini": gini,
        "hardest_fifth_share": hardest_fifth_share,
        "n_sole_solved": len(sole),
    }
    return figures | fitted, {
        "histogram": histogram | curves,
        "lorenz_curve": lorenz_curve,
        "by_pool_size": by_pool_size(n_models, n_zeros, n_ones),
        "sole_solvers": sole_solvers,
        "by_skill": _by_skill(all_shares, counts.n_models, skills),
    }


def _bin_edges(n_models: int) -> Floats:
    """Of the bins between floor and ceiling. They span equally many counts, or bars would jump."""
    step = -(-(n_models - 1) // _MOST_INNER_BINS)
    return np.concatenate([[0], (np.arange(step, n_models - 1, step) + 0.5) / n_models, [1]])


def _binned(shares: Floats, edges: Floats, weights: Floats | None = None) -> Floats:
    inner = np.searchsorted(edges, shares - 1e-9).clip(1, len(edges) - 1)
    bins = np.where(shares == 0, 0, np.where(shares == 1, len(edges), inner))
    return np.bincount(bins, weights, minlength=len(edges) + 1).astype(np.float64)


def _fits(shares: Floats, n_models: NDArray[np.int64], edges: Floats) -> tuple[Columns, Columns]:
    if n_models.max() < _MIN_MODELS_TO_FIT or len(shares) < _MIN_QUESTIONS_TO_FIT:
        return {}, {"gaussian_share": np.nan, "point_masses_share": np.nan}
    # Partial credit is rounded to a count of solvers, but never onto the floor or the ceiling.
    solvers = np.round(shares * n_models + 1e-9).clip(shares > 0, n_models - (shares < 1))
    gaussian, masses = fit_gaussian(solvers, n_models), fit_point_masses(solvers, n_models)
    sizes, repeats = np.unique(n_models, return_counts=True)

    def curve(fit: Fit) -> Floats:
        parts = [_binned(np.arange(size + 1) / size, edges, fit.chances(size)) for size in sizes]
        expected: Floats = np.average(parts, axis=0, weights=repeats).clip(0, 1)
        return expected

    floor_mass, rest_on_ceiling, log_a, log_b = masses.parameters.tolist()
    fitted = {
        "better_fit": "gaussian" if gaussian.bic <= masses.bic else "point_masses",
        "gaussian_mean": float(gaussian.parameters[0]),
        "gaussian_sd": float(np.exp(gaussian.parameters[1])),
        "gaussian_bic": gaussian.bic,
        "floor_mass": round(floor_mass, 6),
        "ceiling_mass": round((1 - floor_mass) * rest_on_ceiling, 6),
        "beta_a": float(np.exp(log_a)),
        "beta_b": float(np.exp(log_b)),
        "point_masses_bic": masses.bic,
    }
    return fitted, {"gaussian_share": curve(gaussian), "point_masses_share": curve(masses)}


def _concentration(failures: Floats) -> tuple[Columns, float, float]:
    if not failures.any():
        return {"question_share": [], "failure_share": []}, np.nan, np.nan
    cumulative = np.r_[0, np.cumsum(np.sort(failures))]
    cumulative /= cumulative[-1]
    steps, points = np.linspace(0, 1, len(cumulative)), np.arange(51) / 50
    curve = {"question_share": points, "failure_share": np.interp(points, steps, cumulative)}
    gini = max(0.0, float(1 - 2 * np.trapezoid(cumulative, steps)))
    return curve, gini, float(1 - np.interp(0.8, steps, cumulative))


def _by_skill(shares: Floats, n_models: NDArray[np.int64], skills: pd.Series) -> Columns:
    codes, names = pd.factorize(skills if n_models.all() else skills.where(n_models > 0))
    regions, has_skill = regions_of(shares, n_models), codes >= 0

    def count(is_counted: Any) -> NDArray[np.intp]:
        return np.bincount(codes[has_skill & is_counted], minlength=len(names))

    n_questions = count(True)
    counts = {f"n_{region}": count(regions == region) for region in ("floor", "ceiling", "thin")}
    n_counted = np.where(counts["n_thin"] < n_questions, n_questions, np.nan)
    ends = {f"{end}_share": counts[f"n_{end}"] / n_counted for end in ("floor", "ceiling")}
    return {"skill": names, "n_questions": n_questions, **counts, **ends}
