"""Running Great Expectations on a frame: in memory, offline and without progress bars."""

import logging
import os
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import LazyLoader, find_spec, module_from_spec
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalshape.errors import EvalshapeError


@dataclass(frozen=True)
class Expectation:
    type: str
    kwargs: Mapping[str, Any]


@dataclass(frozen=True)
class Verdict:
    is_passed: bool
    is_failing: NDArray[np.bool_] | None = None
    """By row; None for an expectation of a whole column or table."""
    observed: Any = None
    error: str | None = None
    """Why it could not be judged. Great Expectations reports this as a plain failure."""


def above(column: str, other: str, *, or_equal: bool = False) -> Expectation:
    """Rows in which either value is unknown are not judged."""
    return Expectation(
        "expect_column_pair_values_a_to_be_greater_than_b",
        {
            "column_A": column,
            "column_B": other,
            "or_equal": or_equal,
            "ignore_row_if": "either_value_is_missing",
        },
    )


def none_of(column: str, *values: str) -> Expectation:
    kwargs = {"column": column, "value_set": list(values)}
    return Expectation("expect_column_values_to_not_be_in_set", kwargs)


class Validator:
    """Making one imports Great Expectations, which takes seconds."""

    def __init__(self) -> None:
        os.environ["GX_ANALYTICS_ENABLED"] = "false"
        _import_when_used("scipy.stats")  # a fifth of that time, for three rare expectations
        with quietly():
            import great_expectations as gx
            from great_expectations.data_context.types import base

            config = base.DataContextConfig(
                store_backend_defaults=base.InMemoryStoreBackendDefaults(
                    init_temp_docs_sites=False
                ),
                analytics_enabled=False,
                progress_bars=base.ProgressBarsConfig(globally=False),
            )
            context = gx.get_context(project_config=config, mode="ephemeral")
            asset = context.data_sources.add_pandas("warehouse").add_dataframe_asset("rows")
            self._batches = asset.add_batch_definition_whole_dataframe("all")

    def validate(
        self, suite: str, frame: pd.DataFrame, expectations: Sequence[Expectation]
    ) -> list[Verdict]:
        """One verdict for each expectation, in order. The frame's index names its rows."""
        import great_expectations as gx
        from great_expectations.expectations.expectation_configuration import (
            ExpectationConfiguration,
        )

        verdicts, runnable = {}, []
        with quietly():
            for position, expectation in enumerate(expectations):
                try:
                    configuration = ExpectationConfiguration(
                        expectation.type, dict(expectation.kwargs), meta={"position": position}
                    )
                    runnable.append(configuration.to_domain_obj())
                except Exception as error:  # a user's arguments can upset it in any way
                    problem = " ".join(str(error.__cause__ or error).split())
                    verdicts[position] = Verdict(False, error=problem)
            if runnable:
                validation: Any = self._batches.get_batch({"dataframe": frame}).validate(
                    gx.ExpectationSuite(name=suite, expectations=runnable),
                    result_format={
                        "result_format": "COMPLETE",
                        "return_unexpected_index_query": False,
                    },
                )
                for result in validation.results:
                    verdicts[result.expectation_config.meta["position"]] = _verdict(result, frame)
        unanswered = Verdict(False, error="Great Expectations returned no result")
        return [verdicts.get(position, unanswered) for position in range(len(expectations))]

    def failing_rows(
        self, suite: str, frame: pd.DataFrame, expectations: Mapping[str, Expectation]
    ) -> pd.DataFrame:
        """For a built-in suite: which rows (the index) fail which expectation (the columns)."""
        failing = pd.DataFrame(False, index=frame.index, columns=list(expectations))
        if len(frame):
            verdicts = self.validate(suite, frame, list(expectations.values()))
            for name, verdict in zip(expectations, verdicts, strict=True):
                if verdict.is_failing is None:
                    raise EvalshapeError(f"The check {suite}/{name} did not run: {verdict.error}")
                failing[name] = verdict.is_failing
        return failing


def _import_when_used(name: str) -> None:
    if name not in sys.modules and (spec := find_spec(name)) and spec.loader:
        spec.loader = LazyLoader(spec.loader)
        sys.modules[name] = module = module_from_spec(spec)
        spec.loader.exec_module(module)
        package, _, own = name.rpartition(".")
        setattr(sys.modules[package], own, module)


@contextmanager
def quietly() -> Iterator[None]:
    logger = logging.getLogger("great_expectations")
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)


def _verdict(result: Any, frame: pd.DataFrame) -> Verdict:
    information = result.exception_info or {}
    for entry in [information] if "raised_exception" in information else information.values():
        if entry["raised_exception"]:
            return Verdict(False, error=str(entry["exception_message"]))
    labels = result.result.pop("unexpected_index_list", None)
    if labels is None:
        return Verdict(bool(result.success), observed=result.result.get("observed_value"))
    if len(labels) < result.result["unexpected_count"]:
        return Verdict(False, error="Great Expectations did not list every failing row")
    return Verdict(bool(result.success), frame.index.isin(labels))
