"""The life of an alert: it opens, may be muted, resolves, and may open again.

Nothing here imports pandas or Great Expectations, as a run with nothing new calls it.
"""

import hashlib
import sqlite3
import uuid
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from evalshape.errors import InputError
from evalshape.home import Home
from evalshape.quality.findings import Finding
from evalshape.quality.journal import journal_path, open_journal, record_change, timestamp
from evalshape.quality.kinds import SEVERITY_OF_KIND
from evalshape.sources.health import SourceHealth, source_health
from evalshape.wording import sentence

_ALERTS = """
SELECT alert_id, nullif(benchmark, '') AS benchmark, kind, nullif(subject, '') AS subject,
    occurrence, state, message, value, threshold, opened_at, resolved_at,
    iif(state = 'muted', reason, NULL) AS mute_reason,
    iif(state = 'muted', ends_at, NULL) AS mute_ends_at
FROM alerts LEFT JOIN mutes USING (kind, benchmark, subject) ORDER BY alert_id
"""
_IDENTITY = "kind = ? AND benchmark = ? AND subject = ?"


def revision(home: Home) -> str:
    """Changes when the `alerts` table would, even though no file has arrived."""
    if journal_path(home).exists():
        outside = outside_state(home, source_health(home))
        with open_journal(home, to_read=True) as journal:
            basis = _basis(journal, outside)
            if basis == journal.execute("SELECT basis FROM progress").fetchone()[0]:
                return basis
    # Never the same twice, so that a mute made while a run was publishing is not passed over.
    return f"unsettled-{uuid.uuid4().hex}"


def unresolved_on(home: Home, kind: str) -> set[str]:
    """The benchmarks on which an alert of this kind is open or muted."""
    with open_journal(home, to_read=True) as journal:
        query = "SELECT benchmark FROM alerts WHERE kind = ? AND state <> 'resolved'"
        return {benchmark for (benchmark,) in journal.execute(query, (kind,))}


def user_check_files(home: Home) -> list[Path]:
    """Users' own checks. Editors' hidden and backup files are not among them."""
    return sorted(
        path
        for path in home.user_checks.rglob("*")
        if path.suffix.lower() in (".yml", ".yaml", ".json") and not path.name.startswith(".")
    )


def outside_state(home: Home, sources: Iterable[SourceHealth]) -> str:
    """What alerts depend on that is neither in the warehouse nor in the journal."""
    parts: list[object] = [(s.name, s.n_failures, s.last_error) for s in sources if s.n_failures]
    for path in user_check_files(home):
        try:
            content = hashlib.sha256(path.read_bytes()).hexdigest()
        except OSError:
            content = "unreadable"
        parts.append((str(path.relative_to(home.user_checks)), content))
    return ascii(parts)


def reconcile(
    journal: sqlite3.Connection,
    findings: Iterable[Finding],
    cause_of: Callable[[str, str], str],
    outside: str,
) -> None:
    """Bring the alerts into line with a run's findings. Doing so twice changes nothing more.

    `cause_of(kind, benchmark)` says which models or files moved a flag in this run.
    """
    journal.execute("DELETE FROM mutes WHERE ends_at <= ?", (timestamp(),))
    unresolved = {
        (alert["kind"], alert["benchmark"], alert["subject"]): alert
        for alert in journal.execute("SELECT * FROM alerts WHERE state <> 'resolved'")
    }
    for finding in findings:
        alert = unresolved.pop(finding.identity, None)
        if alert is None:
            if finding.is_raised:
                _open(journal, finding, cause_of(finding.kind, finding.benchmark))
        # Someone who moves a threshold past the figure means the alert to end, however near it is.
        elif finding.is_raised or (finding.is_near and finding.threshold == alert["threshold"]):
            _keep(journal, alert, finding)
        else:
            _resolve(journal, alert, finding.evidence, cause_of(finding.kind, finding.benchmark))
    for (kind, benchmark, subject), alert in unresolved.items():
        gone = f"No longer raised for {' / '.join(filter(None, (benchmark, subject)))}."
        evidence = "The pipeline runs again." if kind == "run_failed" else gone
        _resolve(journal, alert, evidence, cause_of(kind, benchmark))
    journal.execute("UPDATE progress SET basis = ?", (_basis(journal, outside),))


def record_failure(home: Home, message: str) -> None:
    """Open `run_failed`, unless it is open already. The next good run resolves it."""
    finding = Finding(
        "run_failed",
        f"The pipeline run failed: {sentence(message)}",
        "The warehouse still shows the last good run. Mend the cause, then `evalshape run`.",
    )
    with open_journal(home) as journal:
        # A run that fails while publishing has already resolved the last failure: take that back.
        premature = journal.execute(
            "SELECT change_id, alert_id, is_muted FROM changes JOIN progress USING (round)"
            " WHERE changes.kind = 'alert_resolved'"
            " AND alert_id = (SELECT max(alert_id) FROM alerts WHERE kind = 'run_failed')"
        ).fetchone()
        if premature:
            journal.execute("DELETE FROM changes WHERE change_id = ?", (premature["change_id"],))
            journal.execute(
                "UPDATE alerts SET state = ?, resolved_at = NULL WHERE alert_id = ?",
                ("muted" if premature["is_muted"] else "open", premature["alert_id"]),
            )
        alert = journal.execute(
            "SELECT * FROM alerts WHERE kind = 'run_failed' AND state <> 'resolved'"
        ).fetchone()
        if alert:
            _keep(journal, alert, finding)
        else:
            _open(journal, finding, "")
        journal.execute("UPDATE progress SET basis = ''")


def mute(home: Home, alert_ids: Sequence[int], *, reason: str, until: datetime) -> None:
    """Send nothing about these alerts before `until`, even if they resolve and open again."""
    if not reason.strip():
        raise InputError("A mute needs a reason, so that others know why it is quiet.")
    if timestamp(until) <= timestamp():
        raise InputError(f"{timestamp(until)} UTC has passed. Give an end date in the future.")
    with open_journal(home) as journal:
        for identity in _identities(journal, alert_ids):
            journal.execute(
                "INSERT OR REPLACE INTO mutes VALUES (?, ?, ?, ?, ?)",
                (*identity, reason.strip(), timestamp(until)),
            )
            journal.execute(
                f"UPDATE alerts SET state = 'muted' WHERE state = 'open' AND {_IDENTITY}", identity
            )


def unmute(home: Home, alert_ids: Sequence[int]) -> None:
    with open_journal(home) as journal:
        for identity in _identities(journal, alert_ids):
            journal.execute(f"DELETE FROM mutes WHERE {_IDENTITY}", identity)
            journal.execute(
                f"UPDATE alerts SET state = 'open' WHERE state = 'muted' AND {_IDENTITY}", identity
            )


def alert_rows(journal: sqlite3.Connection) -> list[dict[str, Any]]:
    """The rows of the `alerts` table."""
    return [{**row, "severity": SEVERITY_OF_KIND[row["kind"]]} for row in journal.execute(_ALERTS)]


def _identities(journal: sqlite3.Connection, alert_ids: Sequence[int]) -> list[tuple[str, ...]]:
    known = {
        row[0]: tuple(row)[1:]
        for row in journal.execute("SELECT alert_id, kind, benchmark, subject FROM alerts")
    }
    for alert_id in alert_ids:
        if alert_id not in known:
            raise InputError(f"There is no alert {alert_id}. `evalshape alerts` lists them.")
    return [known[alert_id] for alert_id in alert_ids]


def _basis(journal: sqlite3.Connection, outside: str) -> str:
    mutes = journal.execute("SELECT * FROM mutes WHERE ends_at > ? ORDER BY 1, 2, 3", [timestamp()])
    newest = journal.execute("SELECT max(alert_id), max(resolved_at) FROM alerts")
    state = [tuple(row) for rows in (mutes, newest) for row in rows]
    return hashlib.sha256(ascii((state, outside)).encode()).hexdigest()


def _state(journal: sqlite3.Connection, finding: Finding) -> str:
    query = f"SELECT 1 FROM mutes WHERE {_IDENTITY} AND ends_at > ?"
    is_muted = journal.execute(query, (*finding.identity, timestamp())).fetchone()
    return "muted" if is_muted else "open"


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def _open(journal: sqlite3.Connection, finding: Finding, cause: str) -> None:
    query = f"SELECT count(*) + 1 FROM alerts WHERE {_IDENTITY}"
    occurrence = journal.execute(query, finding.identity).fetchone()[0]
    state, message = _state(journal, finding), _joined(finding.evidence, cause, finding.advice)
    details = (occurrence, state, message, cause, finding.value, finding.threshold, timestamp())
    alert_id = journal.execute(
        "INSERT INTO alerts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
        (*finding.identity, *details),
    ).lastrowid
    about = (finding.benchmark, finding.subject, message)
    record_change(journal, "alert_opened", *about, alert_id=alert_id, is_muted=state == "muted")


def _keep(journal: sqlite3.Connection, alert: sqlite3.Row, finding: Finding) -> None:
    state = _state(journal, finding)
    message = _joined(finding.evidence, alert["cause"], finding.advice)
    journal.execute(
        "UPDATE alerts SET state = ?, message = ?, value = ?, threshold = ? WHERE alert_id = ?",
        (state, message, finding.value, finding.threshold, alert["alert_id"]),
    )
    if (alert["state"], state) == ("muted", "open"):
        about = (finding.benchmark, finding.subject, message)
        record_change(journal, "mute_ended", *about, alert_id=alert["alert_id"])


def _resolve(journal: sqlite3.Connection, alert: sqlite3.Row, evidence: str, cause: str) -> None:
    journal.execute(
        "UPDATE alerts SET state = 'resolved', resolved_at = ? WHERE alert_id = ?",
        (timestamp(), alert["alert_id"]),
    )
    about = (alert["benchmark"], alert["subject"], _joined(evidence, cause))
    if is_muted := alert["state"] == "muted":  # else its opening might arrive, and its end never
        journal.execute(
            "DELETE FROM outbox WHERE sent_at IS NULL"
            " AND change_id IN (SELECT change_id FROM changes WHERE alert_id = ?)",
            (alert["alert_id"],),
        )
    record_change(journal, "alert_resolved", *about, alert_id=alert["alert_id"], is_muted=is_muted)
