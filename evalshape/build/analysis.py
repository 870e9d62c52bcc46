"""How a Python asset declares its tables, its inputs and its scope, and what it is given."""

from __future__ import annotations

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from evalshape.sqltext import quote
from evalshape.warehouse.benchmark import Benchmark

if TYPE_CHECKING:
    import pandas as pd
    from duckdb import DuckDBPyConnection

    from evalshape.settings import Settings

Scope = Literal["benchmark", "suite", "everything"]

_BENCHMARK_TABLES = ("benchmarks", "outcomes", "models", "questions", "pool_members")


@dataclass(frozen=True)
class Analysis:
    """Tables that Python computes, and computes again only where their inputs have changed."""

    name: str
    tables: tuple[str, ...]
    """Each is described in `sql/computed/<table>.yml`, which also fixes its column types."""
    compute: Callable[[Any], Mapping[str, pd.DataFrame]]
    """Takes a `Benchmark`, a `SuiteView` or a `WarehouseView`, as `scope` says.

    Returns rows by table, without the benchmark or suite that it was called for. A table left out
    has no rows, and NaN is NULL. Raising `TooLittleData` leaves all the tables empty and records
    the reason in `notices`. A frame under "notices" (`kind`, `message`) adds notices of its own.
    """
    reads: tuple[str, ...] = ()
    """The tables that it reads. Those behind `Benchmark` go without saying in a narrow scope."""
    scope: Scope = "benchmark"
    on_scores_alone: bool = False
    """Also computed for benchmarks that have only reported scores."""
    only_for: str = "benchmarks"
    """The SQL after a FROM. A benchmark that has no row there is spared the work."""
    is_fit: bool = False
    """Skipped by `--no-fit`, and sent to a worker when there are workers."""
    may_wait: bool = False
    """On a large benchmark that has only gained a few models, the earlier rows are kept."""

    @property
    def inputs(self) -> tuple[str, ...]:
        implied = () if self.scope == "everything" else _BENCHMARK_TABLES
        return tuple(dict.fromkeys((*implied, *self.reads)))


@dataclass(frozen=True)
class WarehouseView:
    connection: DuckDBPyConnection
    settings: Settings

    def table(self, relation: str) -> pd.DataFrame:
        """All rows of `NAME` or `staging.NAME`, in a fixed order."""
        name = ".".join(map(quote, relation.split(".")))
        return self.connection.execute(f"FROM {name} ORDER BY ALL").df()

    def benchmark(self, name: str) -> Benchmark:
        return Benchmark(self.connection, name, self.settings).common


@dataclass(frozen=True)
class SuiteView(WarehouseView):
    name: str
    weights: dict[str, float]
    """Of the suite's benchmarks that are loaded."""


@cache
def all_analyses() -> tuple[Analysis, ...]:
    """Found in the `assets` folder, as SQL models are found in `sql`."""
    folder = import_module("evalshape.assets").__path__
    names = (found.name for found in pkgutil.iter_modules(folder) if not found.ispkg)
    modules = (import_module(f"evalshape.assets.{name}") for name in names)
    return tuple(analysis for module in modules for analysis in module.ANALYSES)
