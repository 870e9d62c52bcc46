"""Every suite on a warehouse that is about to be published, and the tables that follow."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

import pandas as pd

from evalshape.home import Home
from evalshape.quality.alerts import alert_rows, outside_state, reconcile
from evalshape.quality.data_docs import write_data_docs
from evalshape.quality.expectations import Validator
from evalshape.quality.findings import CheckResult, Finding
from evalshape.quality.flags import check_flags
from evalshape.quality.inputs import check_conflicts, check_files, check_scores, check_sources
from evalshape.quality.journal import open_journal
from evalshape.quality.news import News
from evalshape.quality.structure import check_structure, stop_if_broken
from evalshape.quality.user_checks import check_users_suites
from evalshape.settings import Settings
from evalshape.sources.health import source_health

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_CHANGES = """
SELECT change_id, nullif(benchmark, '') AS benchmark, kind, nullif(subject, '') AS subject,
    message, alert_id, changed_at
FROM changes WHERE round = (SELECT max(round) FROM changes) ORDER BY change_id
"""


@dataclass(frozen=True)
class Inspection:
    results: list[CheckResult]
    findings: list[Finding]
    outside: str
    """The state of the sources and the users' checks that it saw."""


def inspect(
    home: Home, settings: Settings, connection: DuckDBPyConnection, tests: pd.DataFrame
) -> Inspection:
    """Run the suites and write the Data Docs. Flags are not judged on tables that are broken."""
    sources = source_health(home)
    outside = outside_state(home, sources)
    validator = Validator()
    results, findings = check_structure(validator, tests), []
    if all(result.is_passed for result in results):
        for checked, found in (
            check_flags(validator, connection, settings),
            check_files(validator, connection),
            check_scores(validator, connection, settings),
            check_conflicts(validator, connection, settings),
            check_sources(validator, sources, settings),
            check_users_suites(validator, connection, home),
        ):
            results += checked
            findings += found
    write_data_docs(home.data_docs, results, validator.results)
    return Inspection(results, findings, outside)


def raise_alerts(
    home: Home, connection: DuckDBPyConnection, inspection: Inspection
) -> dict[str, pd.DataFrame]:
    """Record the news and the alerts in one transaction. Returns the rows of each table."""
    stop_if_broken(inspection.results)
    with open_journal(home, verify=True) as journal:
        news = News(journal, connection)
        news.record()
        reconcile(journal, inspection.findings, news.cause_of, inspection.outside)
        tables = {
            "alerts": pd.DataFrame(alert_rows(journal)),
            "changes": pd.DataFrame([dict(row) for row in journal.execute(_CHANGES)]),
            "check_results": pd.DataFrame(map(asdict, inspection.results)),
        }
    for frame in tables.values():
        for column in frame.columns[frame.columns.astype(str).str.endswith("_at")]:
            frame[column] = pd.to_datetime(frame[column])
    return tables
