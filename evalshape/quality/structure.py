"""The blocking suite: no row may fail a test that its table's YAML states."""

from dataclasses import fields

import pandas as pd
from duckdb import DuckDBPyConnection

from evalshape.errors import EvalshapeError
from evalshape.quality.expectations import Expectation, Validator
from evalshape.quality.findings import CheckResult
from evalshape.wording import some_of

_EXPECTATIONS = {
    "none_failing": Expectation(
        "expect_column_values_to_be_between", {"column": "n_failing", "max_value": 0}
    ),
    # An unknown count would pass the first.
    "counted": Expectation("expect_column_values_to_not_be_null", {"column": "n_failing"}),
}


def check_structure(validator: Validator, tests: pd.DataFrame) -> list[CheckResult]:
    """`tests` has a row a test: `table`, `test`, `n_rows` and `n_failing`."""
    if tests.empty:
        raise EvalshapeError("No table was tested, so nothing was published. Run `rebuild`.")
    frame = tests.set_index(tests["table"] + ": " + tests["test"]).rename_axis(None)
    frame["n_failing"] = frame["n_failing"].astype(float)
    is_failing = validator.failing_rows("structure", frame, _EXPECTATIONS).any(axis="columns")
    results = []
    for row, has_failed in zip(frame.itertuples(), is_failing, strict=True):
        n_failing = None if pd.isna(row.n_failing) else int(row.n_failing)
        if n_failing is None:
            problem = "could not be run"
        else:
            problem = f"fails on {n_failing:,} of {row.n_rows:,} rows" if row.n_rows else "fails"
        message = f"{row.table}: the test `{row.test}` {problem}" if has_failed else None
        counts = (int(row.n_rows), n_failing)
        results.append(
            CheckResult("structure", row.table, row.test, not has_failed, *counts, message, True)
        )
    return results


def last_structure_results(connection: DuckDBPyConnection) -> list[CheckResult]:
    columns = ", ".join(field.name for field in fields(CheckResult))
    rows = connection.execute(f"SELECT {columns} FROM check_results WHERE is_blocking").fetchall()
    return [CheckResult(*row) for row in rows]


class BrokenTables(EvalshapeError):
    def __init__(self, results: list[CheckResult]) -> None:
        self.results = results
        failures = [result.message for result in results if result.message]
        super().__init__(
            f"Nothing was published, as a table failed its tests. {some_of(failures, 5)}."
            " If it is a SQL model of your own, mend it or its YAML. Otherwise withdraw the newest"
            " file with `evalshape forget`, and report the fault."
        )
