"""Choosing questions one by one, to cut the error of the full score at all of a process's levels.

It is a pivoted Cholesky factorisation. No matrix of all questions by all questions is ever formed.
"""

from __future__ import annotations

import numpy as np

from evalshape.stats.condensing.process import Process
from evalshape.stats.irt.solver import Array

_LAST_RESORT = 1e-6
_LEAST_ROOM = 200  # so that a backtest's rising sizes copy nothing


class Greedy:
    """The order of choice, worked out as far as it is asked for. Those `avoided` come last."""

    def __init__(self, process: Process, avoided: Array, asked: Array | None = None) -> None:
        self.process = process
        self.score_variances = process.score_variances.astype(np.float32)
        self.with_score, self.variances = process.with_score.copy(), process.variances()
        self.appeal = np.where(avoided, _LAST_RESORT, 1).astype(np.float32)
        self.factors = np.empty((len(process.shares), 0, len(avoided)), np.float32)
        self.taken = np.empty(0, int)
        if asked is not None and len(asked):
            self._take(asked)
        self.n_asked = len(self.taken)
        self.errors: list[float] = []
        """The full score's standard deviation before each choice, averaged over the levels."""

    def first(self, size: int) -> Array:
        done, end = len(self.taken), self.n_asked + size
        levels, room, width = self.factors.shape
        if end > room:
            factors = np.empty((levels, max(end, _LEAST_ROOM), width), np.float32)
            factors[:, :done] = self.factors[:, :done]
            self.factors = factors
        self.taken = np.append(self.taken, np.zeros(max(end - done, 0), int))
        for place in range(done, end):
            self._choose(place)
        return self.taken[self.n_asked : end]

    def _take(self, asked: Array) -> None:
        columns = self.process.columns(asked)
        root = np.linalg.cholesky(columns[:, :, asked].astype(float))
        inverse = np.linalg.inv(root).astype(np.float32)
        self.factors, self.taken = inverse @ columns, asked
        learnt = inverse @ self.with_score[:, asked, None]
        self.with_score -= (learnt.swapaxes(1, 2) @ self.factors)[:, 0]
        self.score_variances -= (learnt**2).sum(axis=(1, 2))
        self.variances -= (self.factors**2).sum(axis=1)

    def _choose(self, place: int) -> None:
        # The aim is the mean absolute error, so a level counts by its fall in standard deviation.
        errors = np.sqrt(np.maximum(self.score_variances, 1e-8))
        falls = self.with_score**2 / np.maximum(self.variances, 1e-6)
        gains = self.process.shares / errors @ falls * self.appeal
        gains[self.taken[:place]] = -1
        best, done = int(gains.argmax()), self.factors[:, :place]
        column = self.process.column(best) - (done[:, None, :, best] @ done)[:, 0]
        pivot = np.sqrt(np.maximum(column[:, best, None], 1e-6))
        column /= pivot
        learnt = self.with_score[:, best, None] / pivot
        self.with_score -= column * learnt
        self.score_variances -= learnt[:, 0] ** 2
        self.variances -= column**2
        self.factors[:, place], self.taken[place] = column, best
        self.errors.append(float(self.process.shares @ errors))
