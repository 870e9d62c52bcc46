"""What the first screen shows: alerts, changes and a row per benchmark."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from evalshape.quality.kinds import KINDS

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_BENCHMARKS = """
WITH histograms AS (
    SELECT benchmark, list(n_questions ORDER BY bin) AS histogram
    FROM shape_histograms WHERE pool = 'all' GROUP BY benchmark
)
SELECT benchmarks.*, n_floor, n_ceiling, floor_share, ceiling_share, histogram,
    floor_min, floor_max, ceiling_min, ceiling_max, bounds.n_models AS n_bounded
FROM benchmarks
LEFT JOIN (FROM geometry WHERE pool = 'all') USING (benchmark)
LEFT JOIN (FROM score_bounds WHERE pool = 'all') AS bounds USING (benchmark)
LEFT JOIN histograms USING (benchmark)
ORDER BY lower(benchmark), benchmark
"""
_ALERTS = """
SELECT alert_id, benchmark, kind, state, message, value, mute_reason, opened_at::DATE AS opened_on
FROM alerts WHERE state != 'resolved' ORDER BY value DESC NULLS LAST, benchmark, alert_id
"""
_CHANGES = "SELECT benchmark, kind, message, changed_at FROM changes ORDER BY change_id"


def read_overview(connection: DuckDBPyConnection) -> dict[str, Any]:
    alerts = _records(connection, _ALERTS)
    return {
        "benchmarks": _records(connection, _BENCHMARKS),
        "alerts": sorted(alerts, key=lambda alert: KINDS.index(alert["kind"])),
        "changes": _records(connection, _CHANGES),
        **_records(connection, "SELECT max(arrived_at) AS arrived_at FROM files")[0],
    }


def _records(connection: DuckDBPyConnection, query: str) -> list[dict[str, Any]]:
    result = connection.execute(query)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]
