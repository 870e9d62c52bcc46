"""The YAML's tests, counted in SQL. Great Expectations judges the counts."""

from __future__ import annotations

from collections.abc import Iterator

import duckdb

from evalshape.errors import EvalshapeError
from evalshape.warehouse.catalog import Table
from evalshape.warehouse.query import literal, quote

TestCount = tuple[str, int, int]
"""The test's name, the rows tested and the rows that fail."""


def count_failures(
    connection: duckdb.DuckDBPyConnection, table: Table, where: str = "true"
) -> list[TestCount]:
    rows = f"{table.relation} WHERE {where}"
    counters = {name: f"count(*) FILTER (NOT ({rule}))" for name, rule in _rules(table)}
    is_keyed_by_numbers = table.key == ("model_key", "question_key")
    if table.key and not is_keyed_by_numbers:
        counters["unique_key"] = (
            f"count(*) - count(DISTINCT row({', '.join(map(quote, table.key))}))"
        )
    if not counters:
        return []
    try:
        query = f"SELECT count(*), {', '.join(counters.values())} FROM {rows}"
        n_rows, *failing = connection.execute(query).fetchall()[0]
    except (duckdb.ProgrammingError, duckdb.DataError) as error:
        if table.layer != "user":
            raise
        raise EvalshapeError(f"A test in the YAML of {table.sql_file}: {error}") from None
    counts = [(name, n_rows, n) for name, n in zip(counters, failing, strict=True)]
    if is_keyed_by_numbers and n_rows:
        counts.append(("unique_key", n_rows, n_rows - _count_cells(connection, rows)))
    return counts


def _rules(table: Table) -> Iterator[tuple[str, str]]:
    """Conditions that a row fails only by making them false, as a CHECK constraint has it."""
    for name, column in table.columns.items():
        value = quote(name)
        for test in column.tests:
            if isinstance(test, str):
                yield f"{name}_not_null", f"{value} IS NOT NULL"
                continue
            for kind, arguments in test.items():
                if kind == "accepted_values":
                    yield f"{name}_accepted", f"{value} IN ({', '.join(map(literal, arguments))})"
                    continue
                limits = zip((">=", "<="), arguments, strict=True)
                bounds = [
                    f"{value} {sign} {end!r}::DOUBLE" for sign, end in limits if end is not None
                ]
                yield f"{name}_in_range", " AND ".join(bounds) or "true"
    yield from table.tests.items()


def _count_cells(connection: duckdb.DuckDBPyConnection, rows: str) -> int:
    """Distinct (model, question) pairs, by a bit a cell: a hash table would take gigabytes."""
    query = (
        "SELECT sum(n) FROM (SELECT bit_count(bitstring_agg(question_key & 4095, 0, 4095)) AS n"
        f" FROM {rows} GROUP BY model_key, question_key >> 12)"
    )
    return int(connection.execute(query).fetchall()[0][0])
