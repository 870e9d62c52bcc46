"""Questions that come in related groups, and the error of a mean over them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from evalshape.stats.frames import Floats, aligned

CLUSTER_FIELDS = (
    "n_clusters",
    "clustered_sem",
    "cr2_sem",
    "jackknife_sem",
    "degrees_of_freedom",
    "evenness",
    "cluster_size",
)


@dataclass(frozen=True, eq=False)
class Clusters:
    codes: NDArray[np.intp]
    """Each question's cluster, numbered from 0 in order of appearance."""
    order: NDArray[np.intp] | slice
    sizes: NDArray[np.intp]

    @classmethod
    def of(cls, labels: Any, questions: pd.Index) -> Clusters | None:
        """None when no cluster is known. A question without one is a cluster of its own."""
        if labels is None:
            return None
        codes = pd.factorize(aligned(labels, questions, "clusters"))[0]
        is_unknown = codes < 0
        if is_unknown.all():
            return None
        codes[is_unknown] = -1 - np.arange(is_unknown.sum())
        return cls.from_codes(codes)

    @classmethod
    def from_codes(cls, codes: NDArray[np.intp]) -> Clusters:
        codes = pd.factorize(codes)[0]
        is_sorted = (np.diff(codes) >= 0).all()
        order = slice(None) if is_sorted else np.argsort(codes, kind="stable")
        return cls(codes, order, np.bincount(codes))

    def among(self, questions: NDArray[np.intp] | slice) -> Clusters:
        return self if isinstance(questions, slice) else self.from_codes(self.codes[questions])

    def sums(self, rows: NDArray[Any]) -> Floats:
        """Rows × questions in, rows × clusters out."""
        starts = np.cumsum(self.sizes) - self.sizes
        grouped = rows if isinstance(self.order, slice) else rows.take(self.order, axis=1)
        return np.add.reduceat(grouped, starts, axis=1, dtype=np.float64)


def cluster_errors(sums: Floats, sizes: NDArray[Any]) -> dict[str, Floats]:
    """`CLUSTER_FIELDS` for each row, from its clusters' sums and sizes (rows or 1 × clusters).

    `clustered_sem` has the factor G/(G − 1). `cr2_sem` and `degrees_of_freedom` are Bell and
    McCaffrey's, which stay honest for few or uneven clusters. `jackknife_sem` leaves out one
    cluster at a time, and errs on the high side. `evenness` is 1 for equal clusters (see
    `clustered_quantile`), and `cluster_size` is the mean size of a question's cluster.
    All but `n_clusters` are NaN below two clusters.
    """
    n_clusters = np.count_nonzero(sizes, axis=1).astype(np.float64)
    n = np.where(n_clusters > 1, sizes.sum(axis=1), np.nan)
    shares = sizes / n[:, None]
    squares = np.square(sums - shares * sums.sum(axis=1, keepdims=True))
    overlap = shares**2 / (1 - shares)
    spread = (shares**2).sum(axis=1) + overlap.sum(axis=1) ** 2 - (overlap**2).sum(axis=1)
    others = np.maximum(n_clusters - 1, 1)
    log_odds = np.log(np.where(sizes > 0, shares / (1 - shares), 1)).sum(axis=1)
    fields = (
        n_clusters,
        np.sqrt(squares.sum(axis=1) * n_clusters / others) / n,
        np.sqrt(np.vecdot(squares, 1 / (1 - shares))) / n,
        np.sqrt(np.vecdot(squares, 1 / (1 - shares) ** 2)) / n,
        1 / spread,
        np.where(n > 0, others * np.exp((log_odds + np.log(others)) / others), np.nan) ** 0.75,
        (shares * sizes).sum(axis=1),
    )
    return {
        name: np.broadcast_to(field, len(sums))
        for name, field in zip(CLUSTER_FIELDS, fields, strict=True)
    }


def clustered_quantile(errors: Mapping[str, Floats], tail: float) -> Floats:
    """How many `cr2_sem` an estimate lies above the truth with chance `tail`.

    Satterthwaite's t is right near 5% but far too cautious in the tails that Holm's correction
    reaches: with SWE-bench's twelve repositories it could not tell 79% from 1%. There Okamoto's
    bound is tighter: t with G − 1 degrees of freedom over `evenness`, the geometric over the
    arithmetic mean of the CR2 estimator's eigenvalues, to a power. The bound itself has the power
    1/2 and assumes independent questions; 3/4 keeps the error rate when clusters are correlated.
    """
    satterthwaite = t_quantile(errors["degrees_of_freedom"], tail)
    return np.minimum(
        satterthwaite, t_quantile(errors["n_clusters"] - 1, tail) / errors["evenness"]
    )


def clustered_tail(errors: Mapping[str, Floats], t: Floats) -> Floats:
    """The inverse of `clustered_quantile`."""
    satterthwaite = special.stdtr(errors["degrees_of_freedom"], -t)
    tail: Floats = np.minimum(
        satterthwaite, special.stdtr(errors["n_clusters"] - 1, -t * errors["evenness"])
    )
    return tail


def t_quantile(degrees_of_freedom: Floats, tail: float) -> Floats:
    distinct, places = np.unique(degrees_of_freedom, return_inverse=True)
    quantiles: Floats = -special.stdtrit(distinct, tail)[places]
    return quantiles


def without_correction(errors: dict[str, Floats]) -> Floats:
    """The clustered SEM as Miller writes it, without G/(G − 1)."""
    sem: Floats = errors["clustered_sem"] * np.sqrt(1 - 1 / np.maximum(errors["n_clusters"], 1))
    return sem
