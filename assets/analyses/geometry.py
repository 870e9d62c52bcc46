"""The size of each region of a benchmark, per pool."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from evalshape.assets.analyses import Analysis

if TYPE_CHECKING:
    from evalshape.warehouse.benchmark import Benchmark

_REGIONS = ("floor", "hard", "middle", "easy", "ceiling", "thin")


def _geometry(benchmark: Benchmark) -> dict[str, pd.DataFrame]:
    shares = benchmark.table("pass_shares")
    rows = []
    for pool, members in benchmark.pools.items():
        regions = shares["region"][shares["pool"] == pool].value_counts()
        counts = {f"n_{region}": int(regions.get(region, 0)) for region in _REGIONS}
        n_questions = sum(counts.values())
        is_known = counts["n_thin"] < n_questions
        rows.append(
            {
                "pool": pool,
                "n_models": len(members),
                "n_questions": n_questions,
                **counts,
                "floor_share": counts["n_floor"] / n_questions if is_known else float("nan"),
                "ceiling_share": counts["n_ceiling"] / n_questions if is_known else float("nan"),
            }
        )
    return {"geometry": pd.DataFrame(rows)}


ANALYSES = [Analysis("geometry", ("geometry",), _geometry, reads=("pass_shares",))]
