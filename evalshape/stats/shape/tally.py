"""Counts by question over a pool that may come in blocks, and what independent models would do."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalshape.stats.frames import Floats, Positions, has_missing, narrowed_blocks, row_blocks

Pool = Callable[[], Iterable[pd.DataFrame]]
"""Gives the pool's models in checked frames with the same columns, anew at each call."""

_MOST_DRAWS = 4_000
_DRAWN_CELLS = 4_000_000


@dataclass(frozen=True, eq=False)
class Tally:
    """By question, but for `models` and `model_scores`."""

    models: pd.Index
    model_scores: Floats
    n_models: NDArray[np.int64]
    n_zeros: NDArray[np.int64]
    n_ones: NDArray[np.int64]
    sums: Floats
    solver: NDArray[np.int64]
    """A position in `models`, where exactly one model scores above zero."""

    @property
    def is_pass_fail(self) -> bool:
        return bool((self.n_zeros + self.n_ones == self.n_models).all())


def tally(pool: Pool, n_questions: int) -> Tally:
    n_models, n_zeros, n_ones, solver = np.zeros((4, n_questions), np.int64)
    every, sums, scores = np.arange(n_questions), np.zeros(n_questions), []
    models: list[Hashable] = []
    for names, seen, block in _blocks(pool):
        is_solved, n_answered = block > 0, np.full(len(block), block.shape[1])
        n_solvers, n_known = _count(is_solved), np.full(block.shape[1], len(block))
        if has_missing(block):
            is_known = ~np.isnan(block)
            n_known, n_answered = _count(is_known), is_known.sum(axis=1)
            block = np.fmax(block, 0)
        first_solved = np.flatnonzero((n_zeros[seen] == n_models[seen]) & (n_solvers > 0))
        solver[every[seen][first_solved]] = len(models) + is_solved[:, first_solved].argmax(axis=0)
        n_models[seen] += n_known
        n_zeros[seen] += n_known - n_solvers
        n_ones[seen] += _count(block == 1)
        sums[seen] += block.sum(axis=0, dtype=np.float64)
        scores.append(block.sum(axis=1, dtype=np.float64) / np.maximum(n_answered, 1))
        models += names.tolist()
    labels = pd.Index(models, tupleize_cols=False)
    return Tally(labels, np.concatenate(scores), n_models, n_zeros, n_ones, sums, solver)


def poisson_binomial(scores: Floats) -> Floats:
    """The chance of 0, 1, ... solvers among independent pass/fail models with these scores."""
    chances = np.ones(1)
    for score in scores:
        chances = np.convolve(chances, [1 - score, score])
        # Arithmetic on subnormal numbers is very slow.
        chances[chances < 1e-290] = 0
    return chances


def independent_draws(
    pool: Pool, questions: NDArray[np.intp], n_models: int, seed: int
) -> tuple[Floats, float, float]:
    """Pass shares if each model's scores were dealt to `questions` at random, gaps kept in place.

    Also the expected floor and ceiling shares of that deal, which are exact.
    """
    random = np.random.default_rng(seed)
    n_draws = int(np.clip(_DRAWN_CELLS // n_models, 500, _MOST_DRAWS))
    drawn = np.resize(random.permutation(len(questions)), n_draws)
    sums, counts = np.zeros((2, n_draws))
    log_ends = np.zeros((2, len(questions)))
    frames = (frame.to_numpy() for frame in pool())
    for block in (values[rows] for values in frames for rows in row_blocks(values)):
        block = block if len(questions) == block.shape[1] else block[:, questions]
        is_known = ~np.isnan(block)
        n_known = is_known.sum(axis=1)
        end_shares = np.array([(block == end).sum(axis=1) for end in (0, 1)]) / n_known.clip(1)
        log_ends += np.where(end_shares > 0, np.log(end_shares.clip(1e-300)), -1e3) @ is_known
        picks = (random.random((len(block), n_draws)) * n_known[:, None]).astype(np.intp)
        starts = np.cumsum(n_known) - n_known
        dealt = np.append(block[is_known], 0).take(starts[:, None] + picks)
        sums += np.where(is_known[:, drawn], dealt, 0).sum(axis=0, dtype=np.float64)
        counts += _count(is_known[:, drawn])
    floor, ceiling = np.exp(log_ends).mean(axis=1)
    return sums / counts, float(floor), float(ceiling)


def _blocks(pool: Pool) -> Iterator[tuple[pd.Index, Positions | slice, Floats]]:
    for frame in pool():
        for rows, seen, block in narrowed_blocks(frame.to_numpy()):
            yield frame.index[rows], seen, block


def _count(is_counted: NDArray[np.bool_]) -> NDArray[np.int64]:
    narrow = np.uint8 if len(is_counted) < 256 else np.int64
    counts: NDArray[np.int64] = is_counted.view(np.uint8).sum(axis=0, dtype=narrow).astype(np.int64)
    return counts
