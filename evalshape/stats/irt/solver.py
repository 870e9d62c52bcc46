"""Fitting P(pass) = σ(α·θ − β) by alternating batched Newton steps.

Every model and every question has a Gaussian posterior (variational Bayes). The questions' prior is
learnt from the questions themselves, so there is no penalty to tune, floors and ceilings stay
finite, and a dimension that the data do not support shrinks away.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_BLOCK_CELLS = 100_000
_MAX_STEP = 1.5
# The learnt prior is itself pulled towards α ~ N(1, 1) and β ~ N(0, 2²) by this many questions.
_PRIOR_QUESTIONS = 4.0
# Then it is held. Models that fail everything would widen it without end, and predict no better.
_LEARNING_SWEEPS = 8


@dataclass(frozen=True)
class Gaussians:
    """A posterior for each row: (θ, −1) of a model, or (α, β) of a question.

    The solver keeps both arrays in Fortran order, as numpy is slow along an axis of two.
    """

    mean: Array
    covariance: Array

    def __getitem__(self, rows: Any) -> Gaussians:
        return Gaussians(self.mean[rows], self.covariance[rows])

    @cached_property
    def moments(self) -> Array:
        """By row, the lower triangle of the mean's outer product, then of the covariance."""
        (i, j, _), mean = _triangle(self.mean.shape[1]), self.mean.T
        return np.concatenate([mean[i] * mean[j], self.covariance.T[i, j]], dtype=np.float32).T

    def transformed(self, matrix: Array) -> Gaussians:
        halfway = matrix @ self.covariance.T
        covariance = (matrix @ halfway.reshape(len(matrix), -1)).reshape(halfway.shape)
        return Gaussians((matrix @ self.mean.T).T, covariance.T)


@dataclass(frozen=True)
class Cells:
    """Scores with 0 where missing, and each cell's trials (None: one each, none missing)."""

    scores: Array
    trials: Array | None

    @classmethod
    def of(cls, scores: Array, trials: Array | None = None) -> Cells:
        scores = np.ascontiguousarray(scores, np.float32)
        missing = np.isnan(scores)
        if trials is None and not missing.any():
            return cls(scores, None)
        weights = np.where(missing, np.float32(0), np.float32(1) if trials is None else trials)
        return cls(np.where(missing, np.float32(0), scores), weights.astype(np.float32, copy=False))

    def columns(self, columns: Array) -> Cells:
        trials = None if self.trials is None else self.trials.take(columns, axis=1)
        return Cells(self.scores.take(columns, axis=1), trials)

    def blocks(self) -> Iterator[slice]:
        step = max(32, _BLOCK_CELLS // max(1, self.scores.shape[1]))
        return (slice(start, start + step) for start in range(0, len(self.scores), step))


def sigmoid(logits: Array) -> Array:
    return _sigmoid_of_minus(np.array(-logits))


def _sigmoid_of_minus(values: Array) -> Array:
    """In place. It takes half the time of `tanh`."""
    with np.errstate(over="ignore"):
        np.exp(values, out=values)
    values += 1
    return np.divide(1, values, out=values)


def pass_probabilities(models: Gaussians, questions: Gaussians) -> Array:
    """P(pass) averaged over both posteriors."""
    widening = models.moments @ _widening_by(questions)
    return sigmoid(models.mean @ questions.mean.T / np.sqrt(widening))


def solve(
    cells: Cells,
    *,
    dims: int = 1,
    equal_slopes: bool = False,
    max_sweeps: int = 40,
    tolerance: float = 4e-3,
) -> tuple[Gaussians, Gaussians]:
    """The models' and the questions' posteriors. Abilities have mean 0 and variance 1."""
    models, questions = _start(cells, dims, equal_slopes)
    centre, spread = _fixed_prior(dims)
    for sweep in range(max_sweeps):
        before = models.mean, questions.mean
        questions = _update_questions(cells, models, questions, centre, spread, equal_slopes)
        models = _update_models(cells, models, questions, np.zeros(dims), 1.0)
        models, questions = _standardise(models, questions)
        if sweep < _LEARNING_SWEEPS:
            centre, spread = _learnt_prior(questions)
        moves = (before[0] - models.mean, before[1] - questions.mean)
        if max(np.sqrt(np.mean(move**2)) for move in moves) < tolerance:
            break
    return _orient(models, questions)


def score_models(
    cells: Cells, questions: Gaussians, *, centre: Array | None = None, variance: float = 1.0
) -> Gaussians:
    """Abilities against fixed questions, under the prior N(`centre`, `variance`)."""
    dims = questions.mean.shape[1] - 1
    centre = np.zeros((len(cells.scores), dims)) if centre is None else centre
    models = _models_at(centre, min(variance, 0.1))
    for step in range(60):
        before = models.mean
        # Steep questions can make full steps jump to and fro, so later steps are shorter.
        models = _update_models(cells, models, questions, centre, variance, _MAX_STEP * 0.9**step)
        if np.abs(before - models.mean).max(initial=0) < 1e-3:
            break
    return models


@cache
def _triangle(width: int) -> tuple[Array, Array, Array]:
    """The rows and the columns of a lower triangle, and each cell's place among them."""
    i, j = np.tril_indices(width)
    places = np.empty((width, width), int)
    places[i, j] = places[j, i] = range(len(i))
    return i, j, places


def _widening_by(questions: Gaussians) -> Array:
    """A model's `moments` times this give 1 + π/8 × the variance of each of its logits."""
    i, j, _ = _triangle(questions.mean.shape[1])
    weights = np.where(i == j, np.float32(np.pi / 8), np.float32(np.pi / 4))[:, None]
    outer, blur = questions.moments.T.reshape(2, len(i), -1) * weights
    found = np.concatenate([blur, outer + blur])
    found[len(i) - 1] += 1  # it meets the square of the model's −1
    return found


def _slopes(
    cells: Cells, models: Gaussians, questions: Gaussians
) -> Iterator[tuple[slice, Array, Array]]:
    """The expected log likelihood's slope and curvature in each cell's logit, block by block."""
    by_question = _widening_by(questions)
    opposites = -models.mean.astype(np.float32)
    parameters = np.ascontiguousarray(questions.mean.T, np.float32)
    for rows in cells.blocks():
        widening = models.moments[rows] @ by_question
        np.sqrt(widening, out=widening)
        chance = opposites[rows] @ parameters
        chance /= widening
        chance = _sigmoid_of_minus(chance)
        curvature = 1 - chance
        curvature *= chance
        curvature /= widening
        slope = np.subtract(cells.scores[rows], chance, out=chance)
        if cells.trials is not None:
            slope *= cells.trials[rows]
            curvature *= cells.trials[rows]
        yield rows, slope, curvature


def _newton(
    own: Gaussians, sums: tuple[Array, Array], free: slice, pull: Array, prior: Array, limit: float
) -> Gaussians:
    """One step in the `free` coordinates, given the prior's gradient and precision.

    Here, and in `sums` and `pull`, the rows run along the last axis.
    """
    mean, before = own.mean.T.copy(), own.covariance.T
    outer, blur = sums[1].reshape(2, len(sums[1]) // 2, -1)[:, _triangle(len(mean))[2][free]]
    gradient = sums[0][free] - (blur * mean).sum(axis=1) + pull
    covariance = np.zeros(before.shape)
    covariance[free, free] = inverse = _invert((outer + blur)[:, free] + prior[:, :, None])
    step = (inverse * gradient).sum(axis=1)
    if before.any():
        # Undamped, the mean and the variance of a floor or a ceiling chase each other for ever.
        covariance = (covariance + before) / 2
    mean[free] += step / np.maximum(1, np.abs(step).max(axis=0) / limit)
    return Gaussians(mean.T, covariance.T)


def _invert(matrices: Array) -> Array:
    """Gauss-Jordan in place, on width × width × many. Positive definite ones need no pivoting."""
    for k in range(len(matrices)):
        column = matrices[:, k].copy()
        matrices[:, k], matrices[k, k] = 0, 1
        matrices[k] /= column[k]
        column[k] = 0
        matrices -= column[:, None] * matrices[k]
    return matrices


def _update_models(
    cells: Cells,
    models: Gaussians,
    questions: Gaussians,
    centre: Array,
    variance: float,
    limit: float = _MAX_STEP,
) -> Gaussians:
    first, second = questions.mean.astype(np.float32), questions.moments
    sums = np.zeros(models.mean.T.shape), np.zeros(models.moments.T.shape)
    for rows, slope, curvature in _slopes(cells, models, questions):
        sums[0].T[rows], sums[1].T[rows] = slope @ first, curvature @ second
    pull = (centre - models.mean[:, :-1]).T / variance
    return _newton(models, sums, slice(-1), pull, np.eye(len(pull)) / variance, limit)


def _update_questions(
    cells: Cells,
    models: Gaussians,
    questions: Gaussians,
    centre: Array,
    spread: Array,
    equal_slopes: bool,
) -> Gaussians:
    first, second = models.mean.astype(np.float32), models.moments
    slopes = np.zeros(questions.mean.T.shape)
    curvatures = np.zeros((second.shape[1], len(questions.mean)))
    for rows, slope, curvature in _slopes(cells, models, questions):
        slopes += first[rows].T @ slope
        curvatures += second[rows].T @ curvature
    # With equal slopes, only `_standardise` moves α, and it moves all of them together.
    free = slice(-1, None) if equal_slopes else slice(None)
    prior = np.linalg.inv(spread[free, free])
    pull = prior @ (centre - questions.mean).T[free]
    return _newton(questions, (slopes, curvatures), free, pull, prior, _MAX_STEP)


@cache
def _fixed_prior(dims: int) -> tuple[Array, Array]:
    return np.eye(dims + 1)[0], np.diag([1.0, *[0.25] * (dims - 1), 4.0])


def _learnt_prior(questions: Gaussians) -> tuple[Array, Array]:
    fixed_centre, fixed_spread = _fixed_prior(questions.mean.shape[1] - 1)
    total = len(questions.mean) + _PRIOR_QUESTIONS
    centre = (questions.mean.sum(axis=0) + _PRIOR_QUESTIONS * fixed_centre) / total
    offsets = questions.mean - centre
    scatter = offsets.T @ offsets + questions.covariance.sum(axis=0)
    return centre, (scatter + _PRIOR_QUESTIONS * fixed_spread) / total


def _change_basis(
    models: Gaussians, questions: Gaussians, matrix: Array, origin: Array
) -> tuple[Gaussians, Gaussians]:
    """θ becomes matrix · (θ − origin), and no logit changes."""
    change = np.eye(len(origin) + 1)
    change[:-1, :-1], change[:-1, -1] = matrix, matrix @ origin
    return models.transformed(change), questions.transformed(np.linalg.inv(change).T)


def _standardise(models: Gaussians, questions: Gaussians) -> tuple[Gaussians, Gaussians]:
    origin = models.mean[:, :-1].mean(axis=0)
    offsets = models.mean[:, :-1] - origin
    scatter = offsets.T @ offsets + models.covariance[:, :-1, :-1].sum(axis=0)
    variances, axes = np.linalg.eigh(scatter / len(offsets))
    return _change_basis(models, questions, axes / np.sqrt(variances) @ axes.T, origin)


def _orient(models: Gaussians, questions: Gaussians) -> tuple[Gaussians, Gaussians]:
    """Turn to the principal axes of α, strongest first, each rising with the typical question."""
    slopes = questions.mean[:, :-1]
    axes = np.linalg.eigh(slopes.T @ slopes)[1][:, ::-1]
    axes = axes * np.where(slopes.sum(axis=0) @ axes < 0, -1, 1)
    return _change_basis(models, questions, axes.T, np.zeros(len(axes)))


def _models_at(abilities: Array, variance: float) -> Gaussians:
    count, dims = abilities.shape
    covariance = np.tile(np.diag([*[variance] * dims, 0.0]), (count, 1, 1))
    return Gaussians(np.column_stack([abilities, -np.ones(count)]), covariance)


def _start(cells: Cells, dims: int, equal_slopes: bool) -> tuple[Gaussians, Gaussians]:
    scores, trials = cells.scores, cells.trials
    n_models, n_questions = scores.shape
    if trials is None:
        shares = (scores.sum(axis=0, dtype=float) + 0.5) / (n_models + 1)
        leads = scores.mean(axis=1, dtype=float) - shares.mean()
    else:
        shares = (np.einsum("mq,mq->q", scores, trials) + 0.5) / (trials.sum(axis=0) + 1)
        passes = np.einsum("mq,mq->m", scores, trials)
        leads = (passes - trials @ shares) / np.maximum(trials.sum(axis=1), 1)
    abilities = np.zeros((n_models, dims))
    abilities[:, 0] = (leads - leads.mean()) / max(float(leads.std()), 1e-3)
    if dims > 1:
        residuals = scores - shares.astype(np.float32)
        if trials is not None:
            residuals *= trials > 0
        general = (abilities[:, :1] / np.sqrt(n_models)).astype(np.float32)
        residuals -= general @ (general.T @ residuals)
        axes = leading_axes(residuals, dims - 1)
        abilities[:, 1 : 1 + axes.shape[1]] = axes * np.sqrt(n_models)
    mean = np.zeros((n_questions, dims + 1), order="F")
    mean[:, 0], mean[:, -1] = 1.0 if equal_slopes else 0.5, np.log((1 - shares) / shares)
    covariance = np.zeros((n_questions, dims + 1, dims + 1), order="F")
    return _models_at(abilities, 0.01), Gaussians(mean, covariance)


def leading_axes(matrix: Array, count: int) -> Array:
    """About the first `count` left singular vectors, by seeded subspace iteration."""
    probe = np.random.default_rng(0).standard_normal((matrix.shape[1], count + 5), np.float32)
    basis = np.linalg.qr(matrix @ probe)[0]
    for _ in range(2):
        basis = np.linalg.qr(matrix @ (matrix.T @ basis))[0]
    projected = basis.T @ matrix
    return np.asarray(basis @ np.linalg.eigh(projected @ projected.T)[1][:, ::-1][:, :count])
