"""Flags on what came in: unreadable files, failing sources and gates, and files that disagree."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

from evalshape.quality.expectations import Validator, above, none_of
from evalshape.quality.findings import CheckResult, Finding
from evalshape.quality.kinds import TABLE_OF_KIND
from evalshape.settings import Settings
from evalshape.sources.health import SourceHealth
from evalshape.wording import counted, sentence, some_of

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Checked = tuple[list[CheckResult], list[Finding]]

_CONFLICTS = ("question_conflict", "model_conflict")


def check_files(validator: Validator, connection: DuckDBPyConnection) -> Checked:
    frame = connection.execute("SELECT path, status, message FROM files ORDER BY file_id").df()
    expectations = {"quarantine": none_of("status", "quarantined")}
    rows = frame[validator.failing_rows("files", frame, expectations)["quarantine"]]
    findings = [
        Finding(
            "quarantine",
            f"A file was set aside, and none of it was loaded. {_naming(row.path, row.message)}",
            "Or withdraw it with `evalshape forget`."
            if "--accept" in str(row.message)
            else "Mend it and run again, or withdraw it with `evalshape forget`.",
            subject=f"{row.path} ({repeat + 1})" if repeat else row.path,
        )
        for row, repeat in zip(rows.itertuples(), rows.groupby("path").cumcount(), strict=True)
    ]
    return [_result("files", "quarantine", len(frame), findings)], findings


def check_scores(
    validator: Validator, connection: DuckDBPyConnection, settings: Settings
) -> Checked:
    frame = connection.execute(
        "SELECT *, round(abs(stated_score - recomputed_score), 9) AS gap FROM score_checks"
        " ORDER BY benchmark, model, gap DESC, metric, skill, path"
    ).df()
    flags = {name: settings.for_benchmark(name).flags for name in frame["benchmark"].unique()}
    accepted = {
        name: own.score_mismatch for name, own in flags.items() if "score_mismatch" not in own.off
    }
    frame = frame[frame["benchmark"].isin(list(accepted))].copy()
    frame["accepted"] = frame["benchmark"].map(accepted).astype(float)
    frame["gap_limit"] = frame[["tolerance", "accepted"]].max(axis="columns").round(9)
    expectations = {"score_mismatch": above("gap_limit", "gap", or_equal=True)}
    rows = frame[validator.failing_rows("score_checks", frame, expectations)["score_mismatch"]]
    findings = []
    for row in rows.drop_duplicates(["benchmark", "model"]).itertuples():
        part = f" on {row.skill}" if isinstance(row.skill, str) else ""
        findings.append(
            Finding(
                "score_mismatch",
                f"On {row.benchmark}, {row.path} states {row.stated_score:.2%} for {row.model}"
                f"{part}, but its own {counted(int(row.n_questions), 'question')} give"
                f" {row.recomputed_score:.2%}.",
                "evalshape uses the per-question results: check the file for missing questions"
                " or another way of averaging. For all such scores:"
                " `evalshape sql 'FROM score_checks WHERE is_mismatch'`.",
                row.benchmark,
                row.model,
                value=float(row.gap),
                threshold=float(row.gap_limit),
            )
        )
    return [_result("score_checks", "score_mismatch", len(frame), findings, len(rows))], findings


def check_conflicts(
    validator: Validator, connection: DuckDBPyConnection, settings: Settings
) -> Checked:
    frame = connection.execute(
        "SELECT benchmark, kind, coalesce(subject, '') AS subject, min(message) AS message"
        " FROM conflicts GROUP BY ALL ORDER BY ALL"
    ).df()
    off = {name: settings.for_benchmark(name).flags.off for name in frame["benchmark"].unique()}
    frame = frame.loc[[row.kind not in off[row.benchmark] for row in frame.itertuples()]]
    expectations = {kind: none_of("kind", kind) for kind in _CONFLICTS}
    failing = validator.failing_rows("conflicts", frame, expectations)
    results, findings = [], []
    for kind in _CONFLICTS:
        found = [
            Finding(
                kind, f"On {row.benchmark}: {sentence(row.message)}", "", row.benchmark, row.subject
            )
            for row in frame[failing[kind]].itertuples()
        ]
        results.append(_result("conflicts", kind, len(frame), found))
        findings += found
    return results, findings


def check_gates(validator: Validator, connection: DuckDBPyConnection) -> Checked:
    frame = connection.execute("FROM gate_results ORDER BY gate, candidate").df()
    has_failed = validator.failing_rows("gates", frame, {"gate": none_of("verdict", "fail")})[
        "gate"
    ]
    findings: dict[str, Finding] = {}
    for row in frame[has_failed].itertuples():
        # By what it compares and not by its place, which moves when the settings are edited.
        suite = f" on {row.suite}" if isinstance(row.suite, str) else ""
        subject = f"{row.candidate} against {row.baseline}{suite}"
        finding = Finding(
            "gate",
            row.message,
            subject=subject,
            value=float(row.difference),
            threshold=-float(row.margin),
        )
        findings.setdefault(subject, finding)
    return [_result("gates", "gate", len(frame), [*findings.values()])], [*findings.values()]


def check_sources(
    validator: Validator, sources: Sequence[SourceHealth], settings: Settings
) -> Checked:
    limit = settings.alerts.stale_after
    by_name = {source.name: source for source in sources}
    frame = pd.DataFrame(
        {"n_failures": [source.n_failures for source in by_name.values()], "failure_limit": limit},
        index=list(by_name),
    )
    expectations = {"stale_source": above("failure_limit", "n_failures")}
    is_stale = validator.failing_rows("sources", frame, expectations)["stale_source"]
    findings = []
    for source in (by_name[name] for name in frame.index[is_stale]):
        worked_at = source.last_success_at
        last = f"last worked on {worked_at:%Y-%m-%d %H:%M} UTC" if worked_at else "has never worked"
        findings.append(
            Finding(
                "stale_source",
                f"The source {source.name} has failed {counted(source.n_failures, 'time')} in a row"
                f" and {last}: {sentence(source.last_error or 'no reason was recorded')}",
                "Its results are not being updated: check its address and credentials, then"
                " `evalshape pull`.",
                subject=source.name,
                value=source.n_failures,
                threshold=limit,
            )
        )
    return [_result("sources", "stale_source", len(frame), findings)], findings


def _naming(path: str, message: object) -> str:
    text = sentence(message) if isinstance(message, str) else "It could not be read."
    return text if path in text else f"{path}: {text}"


def _result(
    suite: str, kind: str, n_rows: int, findings: list[Finding], n_failing: int | None = None
) -> CheckResult:
    names = [" / ".join(filter(None, (found.benchmark, found.subject))) for found in findings]
    counts = (n_rows, n_failing or len(findings))
    message = some_of(names, 20) or None
    return CheckResult(suite, TABLE_OF_KIND[kind], kind, not findings, *counts, message)
