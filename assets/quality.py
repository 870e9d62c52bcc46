"""The Great Expectations suites as asset checks, and the tables written from their verdicts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import dagster as dg

from evalshape.quality.findings import CheckResult
from evalshape.quality.kinds import TABLE_OF_KIND

if TYPE_CHECKING:
    from evalshape.quality.inspection import Inspection

QUALITY_TABLES = ("alerts", "changes", "check_results")

_STRUCTURE = "structure"


def quality_assets(tables: Sequence[str]) -> list[dg.AssetsDefinition]:
    """Two steps: all the checks on `tables`, and then the alerts."""
    tables = [table for table in tables if table not in QUALITY_TABLES]
    flags = {kind: table for kind, table in TABLE_OF_KIND.items() if table in tables}
    later_flags = [kind for kind, table in TABLE_OF_KIND.items() if table == "alerts"]
    # Handed from the first step to the second, which run in one process.
    inspected: dict[str, Inspection] = {}

    # Flags are declared blocking so that `alerts` waits for them. A warning never blocks.
    @dg.multi_asset_check(
        name="expectations",
        specs=[
            *(_spec(_STRUCTURE, table, "Its YAML's tests: keys, ranges.") for table in tables),
            *(_spec(kind, table, f"Warns of {kind}.") for kind, table in flags.items()),
        ],
        required_resource_keys={"session"},
        can_subset=True,
    )
    def expectations(context: dg.AssetCheckExecutionContext) -> Iterator[dg.AssetCheckResult]:
        from evalshape.quality.structure import stop_if_broken

        inspected.clear()
        inspection = inspected[context.run.run_id] = _inspect(context.resources.session.build)
        results = _by_check(inspection.results)
        for key in sorted(context.selected_asset_check_keys, key=str):
            found = results.get((key.asset_key.path[-1], key.name), [])
            if found or key.name == _STRUCTURE:
                yield _shown(key.asset_key, key.name, found)
        stop_if_broken(inspection.results)

    @dg.multi_asset(
        name="alerts",
        specs=[dg.AssetSpec(table, deps=tables, group_name="quality") for table in QUALITY_TABLES],
        check_specs=[dg.AssetCheckSpec(kind, asset="alerts") for kind in later_flags],
        required_resource_keys={"session"},
    )
    def alerts(context: dg.AssetExecutionContext) -> Iterator[Any]:
        from evalshape.quality.inspection import raise_alerts

        build = context.resources.session.build
        inspection = inspected.pop(context.run.run_id, None) or _inspect(build)
        for table, frame in raise_alerts(build.home, build.connection, inspection).items():
            build.write(table, frame)
            yield dg.MaterializeResult(asset_key=table, metadata={"dagster/row_count": len(frame)})
        results = _by_check(inspection.results)
        for kind in later_flags:
            yield _shown(dg.AssetKey("alerts"), kind, results["alerts", kind])

    return [expectations, alerts]


def _inspect(build: Any) -> "Inspection":
    from evalshape.quality.inspection import inspect

    return inspect(build.home, build.settings, build.connection, build.test_results())


def _spec(name: str, table: str, description: str) -> dg.AssetCheckSpec:
    return dg.AssetCheckSpec(name, asset=table, description=description, blocking=True)


def _by_check(results: Sequence[CheckResult]) -> dict[tuple[str, str], list[CheckResult]]:
    """By the table and the name of the asset check that shows them."""
    grouped = defaultdict(list)
    for result in results:
        if result.is_blocking:
            grouped[result.table_name, _STRUCTURE].append(result)
        elif result.check_name in TABLE_OF_KIND:
            grouped[result.table_name, result.check_name].append(result)
        else:
            grouped["alerts", "user_check"].append(result)
    return grouped


def _shown(asset: dg.AssetKey, name: str, results: Sequence[CheckResult]) -> dg.AssetCheckResult:
    failures = [result.message or "" for result in results if not result.is_passed]
    return dg.AssetCheckResult(
        asset_key=asset,
        check_name=name,
        passed=not failures,
        severity=dg.AssetCheckSeverity.ERROR if name == _STRUCTURE else dg.AssetCheckSeverity.WARN,
        metadata={
            "n_tests": len(results),
            "n_failing_rows": sum(result.n_failing or 0 for result in results),
            **({"failed": dg.MetadataValue.text("; ".join(failures)[:2000])} if failures else {}),
        },
    )
