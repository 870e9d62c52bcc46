"""The SQLite file that holds alert history, mutes and the outbox. It outlives any warehouse."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from evalshape.atomic import replacing
from evalshape.errors import EvalshapeError
from evalshape.home import Home

END_OF_TIME = "9999"
FORMAT = 1

# An alert's identity is (kind, benchmark, subject), with '' for a part that does not apply.
_SCHEMA = """
CREATE TABLE alerts (
    alert_id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL, benchmark TEXT NOT NULL, subject TEXT NOT NULL,
    occurrence INTEGER NOT NULL, state TEXT NOT NULL, message TEXT NOT NULL, cause TEXT NOT NULL,
    value REAL, threshold REAL, opened_at TEXT NOT NULL, resolved_at TEXT,
    UNIQUE (kind, benchmark, subject, occurrence));
CREATE UNIQUE INDEX one_at_a_time ON alerts (kind, benchmark, subject) WHERE state <> 'resolved';
CREATE TABLE mutes (
    kind TEXT NOT NULL, benchmark TEXT NOT NULL, subject TEXT NOT NULL,
    reason TEXT NOT NULL, ends_at TEXT NOT NULL,
    PRIMARY KEY (kind, benchmark, subject));
CREATE TABLE changes (
    change_id INTEGER PRIMARY KEY AUTOINCREMENT, round INTEGER NOT NULL,
    kind TEXT NOT NULL, benchmark TEXT NOT NULL, subject TEXT NOT NULL, message TEXT NOT NULL,
    alert_id INTEGER, is_muted INTEGER NOT NULL, changed_at TEXT NOT NULL);
CREATE INDEX changes_by_round ON changes (round);
CREATE INDEX changes_by_alert ON changes (alert_id);
CREATE TABLE destinations (destination TEXT PRIMARY KEY);
CREATE TABLE outbox (
    change_id INTEGER NOT NULL, destination TEXT NOT NULL, sent_at TEXT,
    PRIMARY KEY (change_id, destination));
CREATE TABLE snapshots (benchmark TEXT PRIMARY KEY, snapshot TEXT NOT NULL);
CREATE TABLE progress (round INTEGER NOT NULL, basis TEXT NOT NULL);
INSERT INTO progress VALUES (1, '')
"""
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def journal_path(home: Home) -> Path:
    return home.store / "alerts.sqlite"


def timestamp(moment: datetime | None = None) -> str:
    """A time (default: now) as it is stored: UTC, and in order when sorted as text."""
    return (moment or datetime.now(UTC)).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S")


@contextmanager
def open_journal(
    home: Home, *, to_read: bool = False, verify: bool = False
) -> Iterator[sqlite3.Connection]:
    """One transaction: all of it is kept if the block ends well, and none of it otherwise."""
    path = journal_path(home)
    try:
        if not path.exists():
            _create(path)
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as journal:
            journal.row_factory = sqlite3.Row
            journal.execute("BEGIN" if to_read else "BEGIN IMMEDIATE")
            _check_format(journal, path)
            if verify and journal.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                raise _damaged(path, "it fails SQLite's integrity check")
            yield journal
            journal.execute("COMMIT")
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF in _DAMAGE:
            raise _damaged(path, str(error)) from None
        raise EvalshapeError(
            f"{path} cannot be written ({error}). Check the disk's free space and the folder's"
            " permissions, then run again."
        ) from None


def record_change(
    journal: sqlite3.Connection,
    kind: str,
    benchmark: str,
    subject: str,
    message: str,
    *,
    alert_id: int | None = None,
    is_muted: bool = False,
) -> None:
    """Add to the current round, which lasts until its changes are put in the outbox."""
    journal.execute(
        "INSERT INTO changes SELECT NULL, round, ?, ?, ?, ?, ?, ?, ? FROM progress",
        (kind, benchmark, subject, message, alert_id, is_muted, timestamp()),
    )


def last_changes(journal: sqlite3.Connection, until: str = END_OF_TIME) -> list[dict[str, Any]]:
    """The rows of the `changes` table: the last round that had any."""
    query = """
    SELECT change_id, nullif(benchmark, '') AS benchmark, kind, nullif(subject, '') AS subject,
        message, alert_id, changed_at
    FROM changes
    WHERE changed_at <= ?1 AND round = (SELECT max(round) FROM changes WHERE changed_at <= ?1)
    ORDER BY change_id
    """
    return [dict(row) for row in journal.execute(query, [until])]


def _create(path: Path) -> None:
    """Under another name first, so that an empty file can only be a damaged one."""
    with replacing(path) as temporary, closing(sqlite3.connect(temporary)) as journal:
        journal.executescript(f"BEGIN; {_SCHEMA}; PRAGMA user_version = {FORMAT}; COMMIT")


def _check_format(journal: sqlite3.Connection, path: Path) -> None:
    version = journal.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT:
        raise EvalshapeError(
            f"{path} has format {version}, and this evalshape reads up to format {FORMAT}."
            " Upgrade evalshape."
        )
    if version == 0:
        raise _damaged(path, "it is empty")


def _damaged(path: Path, problem: str) -> EvalshapeError:
    return EvalshapeError(
        f"{path}, the alert history, is damaged ({problem}). Restore it from a backup, or move it"
        " away and run again: results are kept, past alerts and mutes are lost, and open alerts"
        " are sent once more."
    )
