"""Questions that come in related groups, and the error of a mean over them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalshape.stats.frames import Floats, aligned

CLUSTER_FIELDS = ("n_clusters", "clustered_sem", "cr2_sem", "degrees_of_freedom", "cluster_size")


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

    def sums(self, rows: NDArray[Any]) -> Floats:
        """Rows × questions in, rows × clusters out."""
        starts = np.cumsum(self.sizes) - self.sizes
        grouped = rows if isinstance(self.order, slice) else rows.take(self.order, axis=1)
        return np.add.reduceat(grouped, starts, axis=1, dtype=np.float64)


def cluster_errors(sums: Floats, sizes: NDArray[Any]) -> dict[str, Floats]:
    """`CLUSTER_FIELDS` for each row, from its clusters' sums and sizes (rows or 1 × clusters).

    `clustered_sem` has the factor G/(G − 1). `cr2_sem` and `degrees_of_freedom` are Bell and
    McCaffrey's, which stay honest for few or uneven clusters. All are NaN below two clusters.
    """
    n_clusters = np.count_nonzero(sizes, axis=1).astype(np.float64)
    n = np.where(n_clusters > 1, sizes.sum(axis=1), np.nan)
    shares = sizes / n[:, None]
    squares = np.square(sums - shares * sums.sum(axis=1, keepdims=True))
    overlap = shares**2 / (1 - shares)
    spread = (shares**2).sum(axis=1) + overlap.sum(axis=1) ** 2 - (overlap**2).sum(axis=1)
    fields = (
        n_clusters,
        np.sqrt(squares.sum(axis=1) * n_clusters / np.maximum(n_clusters - 1, 1)) / n,
        np.sqrt((squares / (1 - shares)).sum(axis=1)) / n,
        1 / spread,
        (shares * sizes).sum(axis=1),
    )
    return {
        name: np.broadcast_to(field, len(sums))
        for name, field in zip(CLUSTER_FIELDS, fields, strict=True)
    }


def without_correction(errors: dict[str, Floats]) -> Floats:
    """The clustered SEM as Miller writes it, without G/(G − 1)."""
    sem: Floats = errors["clustered_sem"] * np.sqrt(1 - 1 / np.maximum(errors["n_clusters"], 1))
    return sem
