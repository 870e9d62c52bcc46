"""What Dagster's UI shows of a table: its description, its columns, a count and a preview."""

import re
import threading
from contextlib import suppress
from typing import Any

import dagster as dg
import duckdb

from evalshape.assets.dagster.naming import Names
from evalshape.assets.dagster.pictures import picture
from evalshape.build.plan import Plan
from evalshape.home import Home
from evalshape.warehouse.catalog import STORE, VERDICTS, Table

_PREVIEW_ROWS, _MOST_SECONDS = 10, 5
# A preview starts with the rows that someone would act on: failing, open or new.
_FIRST_ROWS = {
    "is_passed": "is_passed",
    "is_mismatch": "is_mismatch DESC",
    "state": "state != 'open'",
    "sha256": "status != 'quarantined'",
    **{name: f"{name} DESC" for name in ("arrived_at", "opened_at", "change_id", "stated_at")},
}


def asset_specs(plan: Plan, names: Names) -> list[dg.AssetSpec]:
    def spec(label: str, reads: Any, group: str, **details: Any) -> dg.AssetSpec:
        deps = [names.key(each) for each in reads]
        return dg.AssetSpec(
            names.key(label), deps=deps, group_name=names.of(group), skippable=True, **details
        )

    last = [
        label for label, table in plan.tables.items() if table.layer == "user" or label in VERDICTS
    ]
    return [
        spec(STORE, (), "store", description="Every file that was read, and every decision."),
        *(
            spec(label, plan.inputs_of(label), table.layer, **_described(table))
            for label in plan.order
            for table in [plan.tables[label]]
        ),
        spec("warehouse", last, "published", description="The checked `warehouse.duckdb`."),
        spec("report", ["warehouse"], "published", description="`report.html`, for offline use."),
    ]


def published_metadata(
    label: str, plan: Plan, home: Home, connection: duckdb.DuckDBPyConnection
) -> dict[str, Any] | None:
    """None for a SQL model that was removed after the definitions were loaded."""
    paths = {STORE: home.store, "warehouse": home.warehouse, "report": home.report}
    if label in paths:
        return {"path": dg.MetadataValue.path(paths[label])}
    table = plan.tables[label]
    try:
        rows = connection.sql(f"FROM {table.relation}")
    except duckdb.CatalogException:
        return None
    metadata: dict[str, Any] = {}
    limit = threading.Timer(_MOST_SECONDS, connection.interrupt)  # a view may be of any size
    limit.start()
    # The table is published by now, so nothing that goes wrong in showing it may fail the run.
    with suppress(Exception):
        metadata["dagster/row_count"] = rows.count("*").fetchall()[0][0]
        metadata["preview"] = dg.MetadataValue.md(_preview(rows))
        if drawn := picture(label, connection):
            metadata["picture"] = dg.MetadataValue.md(drawn)
    limit.cancel()
    return metadata


def _described(table: Table) -> dict[str, Any]:
    columns = [
        dg.TableColumn(name, column.type or "?", column.description)
        for name, column in table.columns.items()
    ]
    sql = f"\n\n```sql\n{table.sql}\n```" if table.sql_file else ""
    return {
        "description": f"{table.description} {table.grain}{sql}".strip(),
        "kinds": {"duckdb", "sql" if table.sql_file else "python"},
        "metadata": {"dagster/column_schema": dg.TableSchema(columns)},
    }


def _preview(rows: duckdb.DuckDBPyRelation) -> str:
    if order := [first for column, first in _FIRST_ROWS.items() if column in rows.columns]:
        rows = rows.order(", ".join(order))
    head = [rows.columns, *rows.limit(_PREVIEW_ROWS).fetchall()]
    lines = [f"| {' | '.join(map(_as_text, row))} |" for row in head]
    lines.insert(1, "|" + "---|" * len(rows.columns))
    return "\n".join(lines)


def _as_text(value: object) -> str:
    """Markdown that shows a value as it is."""
    text = f"{value:.4g}" if isinstance(value, float) else "" if value is None else str(value)
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text[:80].split()))
