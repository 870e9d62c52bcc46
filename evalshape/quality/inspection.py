"""The suites that warn, on a warehouse about to be published, and the alerts that follow."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from evalshape.home import Home
from evalshape.quality.advice import advised
from evalshape.quality.alerts import alert_rows, outside_state, reconcile, unresolved_on
from evalshape.quality.expectations import Validator
from evalshape.quality.findings import CheckResult, Finding
from evalshape.quality.flags import check_flags
from evalshape.quality.inputs import (
    check_conflicts,
    check_files,
    check_gates,
    check_scores,
    check_sources,
)
from evalshape.quality.journal import last_changes, open_journal
from evalshape.quality.news import News
from evalshape.quality.user_checks import check_users_suites
from evalshape.settings import Settings
from evalshape.sources.health import source_health

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


@dataclass(frozen=True)
class Inspection:
    results: list[CheckResult]
    findings: list[Finding]
    outside: str
    """The state of the sources and the users' checks that it saw."""


def inspect(
    validator: Validator, home: Home, settings: Settings, connection: DuckDBPyConnection
) -> Inspection:
    sources = source_health(home)
    outside = outside_state(home, sources)
    results, findings = check_flags(
        validator, connection, settings, unresolved_on(home, "saturation")
    )
    inspection = Inspection(results, advised(findings, connection), outside)
    with connection.cursor() as users_connection:
        for results, findings in (
            check_gates(validator, connection),
            check_files(validator, connection),
            check_scores(validator, connection, settings),
            check_conflicts(validator, connection, settings),
            check_sources(validator, sources, settings),
            check_users_suites(validator, users_connection, home),
        ):
            inspection.results.extend(results)
            inspection.findings.extend(findings)
    return inspection


@contextmanager
def settling_alerts(
    home: Home, connection: DuckDBPyConnection, inspection: Inspection
) -> Iterator[dict[str, pd.DataFrame]]:
    """Yields the rows of `alerts` and `changes`. They are recorded only if the block ends well."""
    with open_journal(home, verify=True) as journal:
        news = News(journal, connection)
        news.record()
        reconcile(journal, inspection.findings, news.cause_of, inspection.outside)
        tables = {
            "alerts": pd.DataFrame(alert_rows(journal)),
            "changes": pd.DataFrame(last_changes(journal)),
        }
        for frame in tables.values():
            for column in frame.columns[frame.columns.astype(str).str.endswith("_at")]:
                frame[column] = pd.to_datetime(frame[column])
        yield tables
