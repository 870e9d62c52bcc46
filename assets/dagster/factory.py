"""Every table as an asset. One step hands the selection to the engine, and tells what it did."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import dagster as dg

from evalshape.assets.dagster import checks
from evalshape.assets.dagster.metadata import asset_specs, published_metadata
from evalshape.assets.dagster.naming import Names
from evalshape.build.plan import Plan
from evalshape.build.request import Observer
from evalshape.build.session import Outcome
from evalshape.errors import EvalshapeError
from evalshape.home import Home
from evalshape.quality.structure import BrokenTables
from evalshape.warehouse.catalog import PUBLISHED, STORE
from evalshape.warehouse.query import connect, prefer_built_in

RESOURCE = "session"


def table_assets(plan: Plan, names: Names) -> dg.AssetsDefinition:
    specs = asset_specs(plan, names)

    @dg.multi_asset(
        name=names.of("build"),
        specs=specs,
        check_specs=checks.specs(plan, names),
        can_subset=True,
        required_resource_keys={names.of(RESOURCE)},
    )
    def build(context: dg.AssetExecutionContext) -> Iterator[Any]:
        resource = getattr(context.resources, names.of(RESOURCE))
        events = _Events(context, plan, names, Home.locate(resource.home))
        # The store, or the whole job, builds what is stale. Other assets are built stale or not.
        selected = context.selected_asset_keys
        is_part = len(selected) < len(specs)
        tables = sorted(set(map(names.label, selected)) - {STORE}) if is_part else []
        try:
            outcome = resource.build(tables, events)
        except Exception as error:
            yield from events.of_failure(error)
            raise
        yield from events.of_outcome(outcome, tables)

    return build


class _Events(Observer):
    """They describe the published warehouse, so none can tell of a build that was thrown away."""

    def __init__(
        self, context: dg.AssetExecutionContext, plan: Plan, names: Names, home: Home
    ) -> None:
        self._context, self._plan, self._names, self._home = context, plan, names, home

    def note(self, message: str) -> None:
        self._context.log.warning(message)

    def of_outcome(self, outcome: Outcome, tables: list[str]) -> Iterator[Any]:
        for warning in (*outcome.warnings(), *outcome.delivery_problems):
            self.note(warning)
        labels = [STORE, *self._plan.order, *PUBLISHED]
        # A run from the command line leaves no record here, so the next one here makes up for it.
        if self._recorded_generation() == outcome.started_from:
            built = {*outcome.written, *tables, *PUBLISHED, STORE}
            labels = [label for label in labels if outcome.is_published and label in built]
        if not outcome.is_published:
            self._context.log.info("Nothing is new.")
        generation = self._home.warehouse.resolve().stem
        with prefer_built_in(connect(self._home.root)) as connection:
            for label in labels:
                metadata = published_metadata(label, self._plan, self._home, connection)
                if metadata is not None:
                    yield self._materialized(label, {**metadata, "generation": generation})
            verdicts = checks.published_verdicts(self._plan, connection)
        verdicts |= checks.fetch_verdicts(self._plan, self._home)
        yield from self._checked(verdicts, all_of_them=bool(labels))

    def of_failure(self, error: Exception) -> Iterator[Any]:
        """Checks that this run did not judge keep the verdict of the warehouse that stays."""
        verdicts: checks.Verdicts = {}
        with suppress(EvalshapeError), prefer_built_in(connect(self._home.root)) as connection:
            verdicts |= checks.published_verdicts(self._plan, connection)
            verdicts |= checks.fetch_verdicts(self._plan, self._home)
        if isinstance(error, BrokenTables):
            verdicts |= checks.structure_verdicts(self._plan, error.results)
        yield from self._checked(verdicts, all_of_them=isinstance(error, BrokenTables))

    def _recorded_generation(self) -> object:
        event = self._context.instance.get_latest_materialization_event(self._names.key("report"))
        materialization = event.asset_materialization if event else None
        recorded = materialization.metadata.get("generation") if materialization else None
        return recorded.value if recorded else ""

    def _materialized(self, label: str, metadata: dict[str, Any]) -> Any:
        key = self._names.key(label)
        if key in self._context.selected_asset_keys:
            return dg.MaterializeResult(asset_key=key, metadata=metadata)
        return dg.AssetMaterialization(key, metadata=metadata)

    def _checked(self, verdicts: checks.Verdicts, *, all_of_them: bool) -> Iterator[Any]:
        """A selected check always gets its verdict, or Dagster would show it as skipped."""
        for (label, name), verdict in verdicts.items():
            key = self._names.key(label)
            fields = {"asset_key": key, "check_name": name, **vars(verdict)}
            if dg.AssetCheckKey(key, name) in self._context.selected_asset_check_keys:
                yield dg.AssetCheckResult(**fields)
            elif all_of_them:
                yield dg.AssetCheckEvaluation(**fields)
