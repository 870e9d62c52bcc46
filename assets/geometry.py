"""The size of each region of a benchmark, per pool."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from evalshape.build.analysis import Analysis
from evalshape.stats.shape.geometry import region_sizes

if TYPE_CHECKING:
    from evalshape.warehouse.benchmark import Benchmark

_REGIONS = """
SELECT pool, if(is_stray, 'stray', region), count(*)
FROM pass_shares JOIN questions USING (benchmark, question) WHERE benchmark = $1 GROUP BY ALL
"""


def _geometry(benchmark: Benchmark) -> dict[str, pd.DataFrame]:
    found, rows = benchmark.rows(_REGIONS), []
    for pool, members in benchmark.whole.pools.items():
        counts = {region: count for of, region, count in found if of == pool}
        n_stray = counts.pop("stray", 0)
        row = region_sizes(counts | {"thin": counts.get("thin", 0) + n_stray}, n_stray)
        rows.append({"pool": pool, "n_models": len(members), "n_stray": n_stray, **row})
    return {"geometry": pd.DataFrame(rows)}


ANALYSES = [Analysis("geometry", ("geometry",), _geometry, reads=("pass_shares",))]
