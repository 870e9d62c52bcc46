"""Checking a draft: the tests of its tables, the flags, and the alerts that follow from them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict

import pandas as pd

from evalshape.build.draft import Draft
from evalshape.quality.data_docs import write_data_docs
from evalshape.quality.expectations import Validator
from evalshape.quality.findings import CheckResult
from evalshape.quality.inspection import inspect, settling_alerts
from evalshape.quality.structure import BrokenTables, check_structure, last_structure_results
from evalshape.quality.table_tests import TestCount, count_empty_benchmarks, count_failures
from evalshape.sqltext import NO_ROWS
from evalshape.warehouse.catalog import VERDICTS


def after_checks(draft: Draft) -> set[str]:
    """The tables that hold the checks' verdicts or read them."""
    return draft.plan.downstream(lambda table: table.layer != "user" and table.name in VERDICTS)


@contextmanager
def checked(draft: Draft, validator: Validator) -> Iterator[None]:
    """Judge the draft and finish its tables. Its alerts are kept only if the block ends well."""
    home, plan = draft.store.home, draft.plan
    late = after_checks(draft)
    structure = _Structure(draft, validator)
    structure.test(label for label in plan.order if label not in late)
    inspection = inspect(validator, home, draft.settings, draft.connection)

    def write_results() -> list[CheckResult]:
        results = [*structure.results.values(), *inspection.results]
        draft.replace("check_results", pd.DataFrame(map(asdict, results)))
        return results

    with settling_alerts(home, draft.connection, inspection) as tables:
        for name, rows in tables.items():
            draft.replace(name, rows)
        write_results()  # for the user's SQL models that read them
        draft.update(label for label in plan.order if label in late)
        structure.test(late)
        results = write_results()
        yield
    write_data_docs(home.data_docs, results, inspection.findings)


class _Structure:
    """The verdict of each declared test: this build's, or where it wrote nothing, the last."""

    def __init__(self, draft: Draft, validator: Validator) -> None:
        self._draft, self._validator = draft, validator
        tables = draft.plan.tables
        earlier = last_structure_results(draft.connection)
        self.results = {
            (result.table_name, result.check_name): result
            for result in earlier
            if result.table_name in tables and tables[result.table_name].layer != "user"
        }
        self._is_first = not earlier
        self._has_counted_benchmarks = False

    def test(self, labels: Iterable[str]) -> None:
        counts = [count for label in labels for count in self._count(label)]
        if not self._has_counted_benchmarks:
            counts += count_empty_benchmarks(self._draft.connection)
            self._has_counted_benchmarks = True
        frame = pd.DataFrame(counts, columns=["table", "test", "n_rows", "n_failing"])
        totals = frame.groupby(["table", "test"], as_index=False, sort=False).sum()
        results = check_structure(self._validator, totals)
        self.results.update({(result.table_name, result.check_name): result for result in results})
        if not all(result.is_passed for result in results):
            write_data_docs(self._draft.store.home.data_docs, [*self.results.values()], [])
            raise BrokenTables(results)

    def _count(self, label: str) -> list[TestCount]:
        draft, table = self._draft, self._draft.plan.tables[label]
        where = draft.written.get(label, NO_ROWS if self._is_first else None)
        if where is None or table.tested_through:
            return []
        shown_on = (
            view.label for view in draft.plan.built_in.values() if table.name in view.tested_through
        )
        connection = draft.users_connection if table.layer == "user" else draft.connection
        return count_failures(connection, table, where, next(shown_on, label))
