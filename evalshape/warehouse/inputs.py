"""The store, the ledger and the settings as temporary tables for the SQL models to read."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from evalshape.settings import Settings
from evalshape.warehouse.query import parquet_scan, quote
from evalshape.warehouse.segments import SCHEMAS
from evalshape.warehouse.store import Store

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# Sums of integers do not depend on the order of rows, so an update and a rebuild agree exactly.
_MACROS = """
CREATE TEMP MACRO fixed_point(x) AS (x::DOUBLE * 1e15)::BIGINT;
CREATE TEMP MACRO exact_mean(x) AS sum(fixed_point(x))::DOUBLE / (count(x) * 1e15);
"""


def attach_inputs(connection: DuckDBPyConnection, store: Store, settings: Settings) -> None:
    """Everything in `sql/sources.yml` but `stored_results`, which waits until it is needed."""
    connection.execute(_MACROS)
    _attach_ledger(connection, store)
    _attach_settings(connection, store, settings)
    for kind in SCHEMAS.keys() - {"results"}:
        attach_segments(connection, store, kind)
    for table in ("fingerprints", "signatures"):
        connection.execute(f"CREATE TEMP TABLE previous_{table} AS FROM staging.{table}")


def attach_segments(
    connection: DuckDBPyConnection, store: Store, kind: str, file_ids: Iterable[int] | None = None
) -> None:
    empty = connection.from_arrow(SCHEMAS[kind].empty_table())
    present: Sequence[str] = ()
    source = "(SELECT 1 WHERE false)"
    if paths := store.paths(kind, file_ids):
        source = parquet_scan(paths)
        present = connection.sql(f"FROM {source}").columns
    columns = ", ".join(
        f"{quote(name) if name in present else 'NULL'}::{sql_type} AS {quote(name)}"
        for name, sql_type in zip(empty.columns, empty.types, strict=True)
    )
    connection.execute(f"CREATE TEMP VIEW stored_{kind} AS SELECT {columns} FROM {source}")


def create_temporary(
    connection: DuckDBPyConnection, name: str, columns: str, rows: Sequence[Sequence[Any]]
) -> None:
    connection.execute(f"CREATE OR REPLACE TEMP TABLE {name} ({columns})")
    if rows:
        values = {f"c{at}": list(column) for at, column in enumerate(zip(*rows, strict=True))}
        connection.register("new_rows", pa.table(values))
        connection.execute(f"INSERT INTO {name} FROM new_rows")
        connection.unregister("new_rows")


def _attach_ledger(connection: DuckDBPyConnection, store: Store) -> None:
    create_temporary(
        connection,
        "ledger_files",
        "file_id BIGINT, path TEXT, sha256 TEXT, reader TEXT, source TEXT, status TEXT,"
        " message TEXT, n_results BIGINT, arrived_at TIMESTAMP, is_stored BOOLEAN,"
        " first_file_id BIGINT",
        store.ledger.execute(
            "SELECT file_id, path, sha256, reader, source, status, message, n_results,"
            " arrived_at, is_stored, min(file_id) OVER (PARTITION BY path) FROM files"
        ),
    )
    create_temporary(
        connection,
        "ledger_exclusions",
        "benchmark TEXT, question TEXT, reason TEXT, excluded_at TIMESTAMP",
        store.ledger.execute("SELECT * FROM exclusions"),
    )
    create_temporary(
        connection,
        "ledger_forgotten_models",
        "benchmark TEXT, model TEXT, last_file_id BIGINT",
        store.ledger.execute("SELECT * FROM forgotten_models"),
    )


def _attach_settings(connection: DuckDBPyConnection, store: Store, settings: Settings) -> None:
    aliases = settings.aliases.model_dump()
    create_temporary(
        connection,
        "settings_aliases",
        "kind TEXT, old_name TEXT, new_name TEXT",
        [(kind, *pair) for kind, names in aliases.items() for pair in names.items()],
    )
    create_temporary(
        connection,
        "settings_pools",
        "pool TEXT, pattern TEXT",
        [(pool, _as_regex(name)) for pool, names in settings.pools.items() for name in names],
    )
    choices = {
        settings.aliases.benchmarks.get(benchmark, benchmark): metric
        for benchmark, metric in store.ledger.execute("SELECT * FROM metric_choices")
    }
    general = settings.model_dump_json(include={"reruns", "pools", "flags"}) + str(
        aliases["metrics"]
    )
    rows: list[tuple[Any, ...]] = [(None, None, settings.reruns, general, False)]
    for benchmark in choices.keys() | settings.benchmarks.keys():
        own = settings.for_benchmark(benchmark)
        metric = own.metric or choices.get(benchmark)
        is_in_file = benchmark in settings.benchmarks
        rows.append((benchmark, metric, own.reruns, own.model_dump_json(), is_in_file))
    create_temporary(
        connection,
        "settings_benchmarks",
        "benchmark TEXT, metric TEXT, reruns TEXT, digest TEXT, is_in_file BOOLEAN",
        rows,
    )


def _as_regex(pattern: str) -> str:
    """Only * and ? are special: model names do contain brackets."""
    escaped = re.sub(r"([\\.+()\[\]{}|^$])", r"\\\1", pattern)
    return escaped.replace("*", ".*").replace("?", ".")
