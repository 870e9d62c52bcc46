"""When to run: a sensor on the inbox, and a schedule for each source.

Both ask the same planner, which requests a run only when none is queued or running. A source's
turn is a file that stays until a run that fetched the source succeeds, so a backlog becomes one
run and a crash loses no turn. What each run covered is in its tags.
"""

import hashlib
import re
import threading
import time
from pathlib import Path
from typing import Any

import dagster as dg

from evalshape.assets.dagster.factory import RESOURCE
from evalshape.assets.dagster.naming import Names
from evalshape.atomic import replacing
from evalshape.errors import EvalshapeError
from evalshape.home import Home
from evalshape.pipelines.run_history import UNFINISHED, dagster_home
from evalshape.pipelines.runner import JOB
from evalshape.settings import load_settings
from evalshape.settings.sources import Source
from evalshape.sources import inbox
from evalshape.sources.local import files_under
from evalshape.warehouse.catalog import STORE

ROUND_SECONDS = 600
"""The longest gap between runs, so that failed deliveries and expired mutes get their turn."""

_SUBMISSION_SECONDS = 60  # for the daemon to turn a request into a queued run
_FILES_TAG, _SETTINGS_TAG = "evalshape/files", "evalshape/settings"
_SOURCES_TAG, _PLANNED_TAG = "evalshape/sources", "evalshape/planned_at"


def automation(home: Home, job: Any, names: Names, *, is_running: bool) -> dg.Definitions:
    planner, status = _Planner(home, names), "RUNNING" if is_running else "STOPPED"

    @dg.sensor(
        name=names.of("inbox"),
        job=job,
        minimum_interval_seconds=5,
        default_status=dg.DefaultSensorStatus(status),
        description="Runs when a file in the inbox is complete, or a source's turn is waiting.",
    )
    def sensor(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        return planner.plan(context.instance)

    sources = load_settings(home).sources
    schedules = [_schedule(source, job, planner, status) for source in sources]
    return dg.Definitions(sensors=[sensor], schedules=schedules)


def mark_start(home: Home) -> None:
    """Have the sensor fetch every source and run, as it does when the settings change."""
    _start_marker(home).touch()


def _start_marker(home: Home) -> Path:
    return dagster_home(home) / "started"


def rules_fingerprint(folder: Path) -> str:
    """Changes when the user's SQL models or checks do."""
    files = files_under(folder, include=("*.sql", "*.yml", "*.yaml")) if folder.is_dir() else []
    return inbox.fingerprint(files)


def check_cron(home: Home, source: Source) -> None:
    try:
        dg.ScheduleDefinition(name="trial", job_name="trial", cron_schedule=source.cron)
    except dg.DagsterInvalidDefinitionError:
        raise EvalshapeError(
            f"{home.settings}: the cron of source {source.name!r}, {source.cron!r}, names no time. "
            "Give minute, hour, day, month and weekday, as in '0 * * * *'."
        ) from None


def _schedule(source: Source, job: Any, planner: "_Planner", status: str) -> dg.ScheduleDefinition:
    check_cron(planner.home, source)
    name = re.sub(r"[^A-Za-z0-9_]", "_", source.name)
    if name != source.name:  # keeps `a-b` apart from `a_b`
        name += "_" + hashlib.sha256(source.name.encode()).hexdigest()[:4]

    @dg.schedule(
        name=planner.names.of(f"fetch_{name}"),
        job=job,
        cron_schedule=source.cron,
        execution_timezone=source.timezone,
        default_status=dg.DefaultScheduleStatus(status),
        description=f"Fetches the source {source.name}.",
    )
    def schedule(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        return planner.plan(context.instance, turn=source.name)

    return schedule


class _Planner:
    def __init__(self, home: Home, names: Names) -> None:
        self.home, self.names = home, names
        self._turns = dagster_home(home) / "turns"
        self._lock = threading.Lock()  # Dagster evaluates the sensor and schedules in threads
        self._requested_at = 0.0

    def plan(
        self, instance: dg.DagsterInstance, *, turn: str | None = None
    ) -> dg.RunRequest | dg.SkipReason:
        with self._lock:
            if turn:
                self._give_turn(turn)
            # The latest run is read first, so that one submitted in between is seen by one check.
            job = self.names.of(JOB)
            automatic = dg.RunsFilter(job_name=job, tags={"evalshape": "auto"})
            latest = instance.get_run_records(automatic, limit=1)
            last = latest[0] if latest else None
            is_submitting = time.time() - self._requested_at < _SUBMISSION_SECONDS and (
                last is None
                or _planned_at(last) < self._requested_at
                or last.dagster_run.status == dg.DagsterRunStatus.NOT_STARTED
            )
            if is_submitting or instance.get_runs_count(
                dg.RunsFilter(job_name=job, statuses=UNFINISHED)
            ):
                return dg.SkipReason("A run is under way. The next one takes whatever is waiting.")
            try:
                return self._request(last)
            except EvalshapeError as error:  # the settings are being edited, or are wrong
                return dg.SkipReason(str(error))

    def _request(self, last: dg.RunRecord | None) -> dg.RunRequest | dg.SkipReason:
        home, covered = self.home, last.dagster_run.tags if last else {}
        settings = inbox.fingerprint([home.settings, _start_marker(home)])
        sources = load_settings(home).sources
        if settings != covered.get(_SETTINGS_TAG):
            for source in sources:
                check_cron(home, source)
                self._give_turn(source.name)
        turns = self._waiting_turns([source.name for source in sources], last)

        view = inbox.look_into(home.inbox)
        files = (
            view.fingerprint
            + rules_fingerprint(home.user_checks)
            + rules_fingerprint(home.user_sql)
        )
        if (
            last
            and (files, settings) == (covered.get(_FILES_TAG), covered.get(_SETTINGS_TAG))
            and all(given_at <= _planned_at(last) for given_at in turns.values())
            and time.time() - (last.end_time or _planned_at(last)) < ROUND_SECONDS
        ):
            n_unfinished = len(view.unfinished)
            waiting = f" Files still being written: {n_unfinished}." if n_unfinished else ""
            return dg.SkipReason(f"Nothing new.{waiting}")

        request = {
            "home": str(home.root),
            "sources": list(turns),
            "ignore": [str(path) for path in view.unfinished],
            "settle_seconds": float(inbox.SETTLE_SECONDS),
        }
        config = {
            "loggers": {"console": {"config": {"log_level": "WARNING"}}},
            "resources": {self.names.of(RESOURCE): {"config": request}},
        }
        self._requested_at = time.time()
        tags = {
            "evalshape": "auto",
            _FILES_TAG: files,
            _SETTINGS_TAG: settings,
            _SOURCES_TAG: ", ".join(turns),
            _PLANNED_TAG: repr(self._requested_at),
        }
        # Most of these runs are idle, and Dagster stores an event for each asset and check that
        # it plans. The engine widens this to what is stale, and reports all that it published.
        return dg.RunRequest(run_config=config, tags=tags, asset_selection=[self.names.key(STORE)])

    def _give_turn(self, name: str) -> None:
        with replacing(self._turns / name) as temporary:
            temporary.write_text(repr(time.time()))

    def _waiting_turns(self, names: list[str], last: dg.RunRecord | None) -> dict[str, float]:
        """When each waiting source was given its turn. Turns that were served are deleted."""
        is_done = last and last.dagster_run.is_success
        served = last.dagster_run.tags[_SOURCES_TAG].split(", ") if last and is_done else []
        waiting = {}
        for name in names:
            if (path := self._turns / name).exists():
                given_at = float(path.read_text())
                if name in served and given_at <= _planned_at(last):
                    path.unlink()
                else:
                    waiting[name] = given_at
        return waiting


def _planned_at(run: dg.RunRecord | None) -> float:
    return float(run.dagster_run.tags[_PLANNED_TAG]) if run else 0.0
