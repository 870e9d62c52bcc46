"""`disco`: the questions on which models disagree most (Rubinstein et al., 2510.07959).

A model's signature is its probabilities on those questions. Without probabilities, a score s
stands for the two choices (s, 1 − s); that is DISCO's recipe, but not the published method.
"""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd

from evalshape.errors import InputError
from evalshape.stats.condensing.base import Estimates, Method, Predictor, with_sampling_interval
from evalshape.stats.irt.solver import Array

DISAGREEMENTS = ("pds", "jsd")
_COMPONENTS = 256
_N_TREES = 100
_N_NEIGHBOURS = 5


@dataclass(frozen=True, eq=False)
class _Signatures(Predictor):
    centre: Array
    """The mean signature, by question and choice. One choice wide, it holds scores."""
    axes: Array
    """The principal axes of the flattened signatures. There are none without PCA."""

    SHAPES: ClassVar[dict[str, tuple[str, ...]]] = {
        "centre": ("size", "choices"),
        "axes": ("components?", "flat"),
    }

    @property
    def needs_choices(self) -> bool:
        return bool(self.centre.shape[1] > 1)

    @property
    def _n_features(self) -> int:
        return len(self.axes) or self.centre.size

    def predict(self, answers: Array, choices: Array | None, n_questions: int) -> Estimates:
        outputs = answers[:, :, None]
        if self.needs_choices:
            assert choices is not None
            outputs = _at_width(choices, self.centre.shape[1])
        offsets = _offsets(outputs, self.centre)
        features = offsets @ self.axes.T if len(self.axes) else offsets
        return with_sampling_interval(self._score(features), answers, n_questions)

    def is_sound(self) -> bool:
        return bool(self.axes.shape[1] == self.centre.size)

    @abstractmethod
    def _score(self, features: Array) -> Array: ...


@dataclass(frozen=True, eq=False)
class Neighbours(_Signatures):
    SHAPES: ClassVar[dict[str, tuple[str, ...]]] = _Signatures.SHAPES | {
        "features": ("models", "features"),
        "scores": ("models",),
    }
    features: Array
    scores: Array

    def _score(self, features: Array) -> Array:
        known = self.features.astype(float)
        return _mean_of_nearest((known**2).sum(axis=1) - 2 * features @ known.T, self.scores)

    def is_sound(self) -> bool:
        return super().is_sound() and self.features.shape[1] == self._n_features


@dataclass(frozen=True, eq=False)
class Forest(_Signatures):
    """The trees' nodes, end to end. A leaf is its own child."""

    SHAPES: ClassVar[dict[str, tuple[str, ...]]] = _Signatures.SHAPES | {
        "roots": ("trees",),
        **dict.fromkeys(("left", "right", "feature", "threshold", "value"), ("nodes",)),
    }
    roots: Array
    left: Array
    right: Array
    feature: Array
    threshold: Array
    value: Array

    def _score(self, features: Array) -> Array:
        features = features.astype(np.float32)
        rows = np.arange(len(features))[:, None]
        nodes = np.tile(self.roots, (len(features), 1))
        while True:
            goes_left = features[rows, self.feature[nodes]] <= self.threshold[nodes]
            nodes, before = np.where(goes_left, self.left[nodes], self.right[nodes]), nodes
            if np.array_equal(nodes, before):
                return np.asarray(self.value[nodes].mean(axis=1))

    def is_sound(self) -> bool:
        own = np.arange(len(self.value))
        ranges = (
            (self.roots, 0, len(own)),
            (self.left, own, len(own)),
            (self.right, own, len(own)),
            (self.feature, 0, self._n_features),
        )
        return super().is_sound() and all(
            found.dtype.kind == "i" and ((low <= found) & (found < end)).all()
            for found, low, end in ranges
        )


class Disco(Method):
    ESTIMATORS = ("forest", "neighbours")

    def choose(self, size: int) -> Array:
        return self._order[:size]

    def predictor(self, size: int) -> Predictor:
        outputs = self._outputs[:, self.choose(size)]
        centre = outputs.mean(axis=0, dtype=float)
        features = _offsets(outputs, centre)
        axes = np.empty((0, centre.size), np.float32)
        if self.recipe.pca:
            count = min(_COMPONENTS, len(features) - 1)
            axes = np.linalg.svd(features, full_matrices=False)[2][:count].astype(np.float32)
            features = features @ axes.T
            if self.recipe.estimator == "neighbours":
                count = _useful_components(features, self.pool.totals)
                axes, features = axes[:count], features[:, :count]
        if self.recipe.estimator == "neighbours":
            return Neighbours(centre, axes, features.astype(np.float32), self.pool.totals)
        return Forest(centre, axes, *_grow(features, self.pool.totals, self.pool.seed))

    @cached_property
    def _outputs(self) -> Array:
        choices = self.pool.choices
        if choices is None:
            return self.pool.filled[:, :, None]
        is_missing = np.isnan(choices)
        if not is_missing.any():
            return choices
        means = np.nansum(choices, axis=0) / np.maximum((~is_missing).sum(axis=0), 1)
        return np.where(is_missing, means.astype(np.float32), choices)

    @cached_property
    def _order(self) -> Array:
        outputs, random = self._outputs, np.random.default_rng(self.pool.seed)
        ties = random.permutation(self.pool.n_questions)
        if count := self.recipe.disagreement_models:
            outputs = outputs[random.permutation(len(outputs))[:count]]
        if self.pool.choices is None:
            outputs = np.concatenate([outputs, 1 - outputs], axis=2)
        scores = pds(outputs) if self.recipe.disagreement == "pds" else jsd(outputs)
        order = np.lexsort((ties, -scores.round(6), self.pool.is_doubtful))
        if self.recipe.subjects is None:
            return order
        # The subjects take turns, each giving its best question that is left.
        subjects = self.recipe.subjects[order]
        turns = pd.Series(subjects).groupby(subjects).cumcount().to_numpy()
        return order[np.lexsort((subjects, turns, self.pool.is_doubtful[order]))]


def pds(outputs: Array) -> Array:
    """By question: the sum over choices of the highest probability that any model gives it."""
    return np.asarray(outputs.max(axis=0).sum(axis=1, dtype=float))


def jsd(outputs: Array) -> Array:
    """By question: the models' mean KL divergence from their mean distribution."""
    from scipy import special  # Here, as predicting with a stored set must start quickly.

    own = special.entr(outputs).mean(axis=0, dtype=float)
    return np.asarray((special.entr(outputs.mean(axis=0, dtype=float)) - own).sum(axis=1))


def _mean_of_nearest(distances: Array, scores: Array) -> Array:
    # Ties are common on pass/fail data, and all who tie count.
    edge = np.sort(distances, axis=-1)[..., :_N_NEIGHBOURS][..., -1:]
    is_near = distances <= edge + 1e-4
    return np.asarray(is_near @ scores / is_near.sum(axis=-1))


def _useful_components(features: Array, scores: Array) -> int:
    """By leave-one-out. A forest ignores noisy components, but a distance drowns in them."""
    rows = np.arange(0, len(features), 1 + len(features) // 100)
    counts = sorted({min(2**power, features.shape[1]) for power in range(9)})
    parts = np.split(features, counts, axis=1)[:-1]
    distances = np.cumsum([(part**2).sum(axis=1) - 2 * part[rows] @ part.T for part in parts], 0)
    distances[:, np.arange(len(rows)), rows] = np.inf
    errors = np.abs(_mean_of_nearest(distances, scores) - scores[rows]).mean(axis=1)
    return int(counts[errors.argmin()])


def _offsets(outputs: Array, centre: Array) -> Array:
    """Flattened, with an unanswered question at the centre."""
    return np.asarray(np.nan_to_num(outputs - centre)).reshape(len(outputs), -1)


def _at_width(choices: Array, width: int) -> Array:
    if np.nansum(choices[:, :, width:]) > 0:
        raise InputError(
            f"These probabilities have {choices.shape[2]} choices, and the set's have {width}."
            " Run the same task that the set was made from."
        )
    padded = np.pad(choices[:, :, :width], ((0, 0), (0, 0), (0, max(0, width - choices.shape[2]))))
    return np.where(np.isnan(choices[:, :, :1]), np.nan, padded)


def _grow(features: Array, scores: Array, seed: int) -> list[Array]:
    from sklearn.ensemble import RandomForestRegressor

    forest = RandomForestRegressor(_N_TREES, random_state=seed).fit(features, scores)
    trees, start = [], 0
    for tree in (grown.tree_ for grown in forest.estimators_):
        own, is_leaf = np.arange(tree.node_count), tree.children_left < 0
        left = start + np.where(is_leaf, own, tree.children_left)
        right = start + np.where(is_leaf, own, tree.children_right)
        feature = np.where(is_leaf, 0, tree.feature)
        trees.append(([start], left, right, feature, tree.threshold, tree.value.ravel()))
        start += tree.node_count
    return [np.concatenate(parts) for parts in zip(*trees, strict=True)]
