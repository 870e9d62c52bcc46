"""The floor and the ceiling that a random sub-pool of each size would have."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from evalshape.stats.frames import Floats

Counts = NDArray[np.int64]

_EVERY_SIZE_UP_TO = 30
# Doubling a pool lowers its floor by no more than about the share that one model alone solves.
_STILL_FALLING_SHARE = 0.005


def by_pool_size(n_models: Counts, n_zeros: Counts, n_ones: Counts) -> dict[str, Any]:
    """From each question's counts. Every size has the same questions, so no share can rise."""
    # The curve ends where a question runs out of models. A few odd ones must not cut it short.
    kept = 2 * n_models >= np.quantile(n_models, 0.1)
    n_models, n_zeros, n_ones = n_models[kept], n_zeros[kept], n_ones[kept]
    most = int(n_models.min())
    round_sizes = np.outer(10 ** np.arange(1, 7), [1, 1.5, 2, 3, 4, 5, 7.5]).ravel()
    sizes = np.unique(np.r_[1 : _EVERY_SIZE_UP_TO + 1, round_sizes, most]).astype(np.int64)
    sizes = sizes[sizes <= most]
    log_factorial = special.gammaln(np.arange(n_models.max() + 1) + 1)

    def share(alike: Counts, drawn: Counts) -> Floats:
        """The mean of C(alike, k) / C(n_models, k), for each k that is drawn."""
        k = drawn[:, None]
        log_orders = log_factorial[n_models] - log_factorial[n_models - k]
        log_chance = log_factorial[alike] - log_factorial[np.maximum(alike - k, 0)] - log_orders
        mean: Floats = np.exp(np.where(alike >= k, log_chance, -np.inf)).mean(axis=1)
        return np.minimum.accumulate(mean.clip(0, 1))

    floor = share(n_zeros, sizes)
    sole_solved = (sizes * (share(n_zeros, sizes - 1) - floor)).clip(0, 1)
    return {
        "pool_size": sizes,
        "n_questions": len(n_models),
        "floor_share": floor,
        "ceiling_share": share(n_ones, sizes),
        "sole_solved_share": sole_solved,
        "is_still_falling": (floor > 0) & (sole_solved.round(9) >= _STILL_FALLING_SHARE),
    }
