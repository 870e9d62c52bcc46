"""The shape of each pool's outcomes."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import pandas as pd

from evalshape.build.analysis import Analysis
from evalshape.errors import TooLittleData
from evalshape.rules import MIN_MODELS
from evalshape.stats.frames import stacked
from evalshape.stats.shape.shapes import pool_shape
from evalshape.warehouse.benchmark import Benchmark

_TABLE_OF = {
    "histogram": "shape_histograms",
    "lorenz_curve": "lorenz_curves",
    "by_pool_size": "pool_size_curves",
    "sole_solvers": "sole_solvers",
    "by_skill": "skill_geometry",
}


def _shapes(benchmark: Benchmark) -> dict[str, pd.DataFrame]:
    summaries, parts, skills = [], defaultdict(list), benchmark.questions["skill"]
    for pool, members in benchmark.pools.items():
        if len(members) < MIN_MODELS:
            continue
        try:
            figures, tables = pool_shape(partial(_frames, benchmark, members), skills)
        except TooLittleData:
            continue
        for name, columns in tables.items():
            if len(next(iter(columns.values()))):
                parts[_TABLE_OF[name]].append(columns | {"pool": pool})
        summaries.append(figures | {"pool": pool})
    found = {table: stacked(own) for table, own in parts.items()}
    return found | {"shapes": pd.DataFrame(summaries)}


def _frames(benchmark: Benchmark, members: list[str]) -> Iterator[pd.DataFrame]:
    left = set(members)
    for block in benchmark.blocks():
        names = block.scores.index.tolist()
        rows = [row for row, name in enumerate(names) if name in left]
        yield block.scores if len(rows) == len(names) else block.scores.take(rows)
        left.difference_update(names)
        if not left:
            return


ANALYSES = [Analysis("shapes", ("shapes", *_TABLE_OF.values()), _shapes)]
