"""Everything that the page knows, read from a warehouse."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import msgspec

from evalshape.report.cache import PartCache, compress
from evalshape.report.outcomes import pack_outcomes
from evalshape.report.overview import read_overview
from evalshape.report.tables import Tables, read_tables
from evalshape.warehouse.benchmark import Benchmark
from evalshape.warehouse.generations import code_digest

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


@dataclass(frozen=True)
class Details:
    """Both are compressed, and the page opens them only when their benchmark is visited."""

    tables: bytes
    outcomes: bytes | None


@dataclass(frozen=True)
class Payload:
    overview: dict[str, Any]
    details: list[Details]
    """In the order of the overview's benchmarks."""


def read_payload(
    connection: DuckDBPyConnection, cache: PartCache, benchmark_of: Callable[[str], Benchmark]
) -> Payload:
    overview, tables_of = read_overview(connection), read_tables(connection)
    fingerprints = dict(
        connection.execute("SELECT benchmark, fingerprint FROM staging.fingerprints").fetchall()
    )

    def outcomes(name: str, tables: Tables) -> bytes | None:
        if "questions" not in tables:
            return None
        # Fingerprints are made of file ids, which a store that was started afresh uses again.
        layout = tables["models"], tables["pass_shares"]
        key = msgspec.json.encode([code_digest(), name, fingerprints[name], layout])
        return cache.compressed(key, lambda: pack_outcomes(benchmark_of(name), tables))

    names = [row["benchmark"] for row in overview["benchmarks"]]
    details = [
        Details(compress(msgspec.json.encode(tables_of[name])), outcomes(name, tables_of[name]))
        for name in names
    ]
    return Payload(overview, details)
