"""The rows behind the views that span benchmarks: gates, suites, training runs and the scale."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evalshape.report.rows import Tables, as_columns, fetch

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MOST_CAPABILITIES = 2_000
_MOST_SURPRISES = 500

# By view. A view whose first table has no rows is left out, and its other queries are not run.
_QUERIES = {
    "gates": {
        "gates": """
            FROM gate_results
            ORDER BY list_position(['fail', 'inconclusive', 'pass'], verdict), difference, gate,
                candidate""",
        "gate_benchmarks": "FROM gate_benchmarks ORDER BY difference, benchmark, gate, candidate",
    },
    "suites": {
        "suite_scores": """
            SELECT suite, model AS name, round(score, 7) AS score, round(sem, 6) AS sem,
                n_benchmarks, lacks, partial_on, rank, rank_low, rank_high
            FROM suite_scores
            ORDER BY suite, rank NULLS LAST, score DESC NULLS LAST, n_benchmarks DESC, model""",
    },
    "training": {
        "curves": """
            SELECT benchmark, series, step, round(score, 6) AS score, round(ci_low, 6) AS ci_low,
                round(ci_high, 6) AS ci_high
            FROM curves ORDER BY ALL""",
        "curve_trends": "SELECT benchmark, series, message FROM curve_trends ORDER BY ALL",
        "signal_to_noise": "FROM signal_to_noise ORDER BY benchmark",
    },
    "scale": {
        "benchmark_scales": "FROM benchmark_scales ORDER BY difficulty DESC, benchmark",
        "capabilities": f"""
            SELECT model AS name, round(capability, 4) AS capability, round(ci_low, 4) AS ci_low,
                round(ci_high, 4) AS ci_high, n_benchmarks, date, is_record, is_anchored,
                count(*) OVER () AS n_models
            FROM capabilities
            QUALIFY is_record
                OR row_number() OVER (ORDER BY capability DESC, model) <= {_MOST_CAPABILITIES}
            ORDER BY capabilities.capability DESC, model""",
        "surprises": f"""
            SELECT benchmark, model AS name, score, expected, count(*) OVER () AS n_surprises
            FROM surprising_scores
            ORDER BY abs(score - expected) DESC, benchmark, model LIMIT {_MOST_SURPRISES}""",
        "redundant": "FROM redundant_benchmarks ORDER BY benchmark",
    },
}


def read_across(connection: DuckDBPyConnection) -> Tables:
    tables = {}
    for queries in _QUERIES.values():
        for place, (table, query) in enumerate(queries.items()):
            names, rows = fetch(connection, query)
            if rows:
                tables[table] = as_columns(names, rows)
            elif place == 0:
                break
    return tables
