"""The store: a format version, the ledger, and immutable Parquet segments."""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from evalshape.atomic import flush_to_disk, replacing
from evalshape.errors import EvalshapeError
from evalshape.home import Home
from evalshape.store.format_version import check_format, write_marker
from evalshape.store.ledger import FileVersion, Ledger, timestamp
from evalshape.store.location import ledger_path, segments_folder
from evalshape.store.migration import migrate
from evalshape.text import storable
from evalshape.wording import some_of

RETIREMENT = timedelta(days=7)


@dataclass(frozen=True)
class Segment:
    """One Parquet file, with rows of one kind from one or more source files."""

    name: str
    kind: str
    n_rows: int
    size: int
    crc32: int


@dataclass(frozen=True)
class NewSegment:
    """A segment that waits in the scratch folder to be committed."""

    path: Path
    segment: Segment
    file_ids: frozenset[int]


def checksum(path: Path) -> int:
    value = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            value = zlib.crc32(block, value)
    return value


class Store:
    """Open it only while holding the home's lock, unless it is given a copy of the ledger."""

    def __init__(self, home: Home, ledger: Ledger | None = None) -> None:
        self.home = home
        self.folder = segments_folder(home)
        self.ledger = ledger or self._open_ledger()
        self._checked: set[str] = set()

    def _open_ledger(self) -> Ledger:
        is_marked, path = check_format(self.home) is not None, ledger_path(self.home)
        if not path.exists():
            if is_marked or any(self.folder.glob("*")):
                raise EvalshapeError(f"{path} is missing. Restore it from a backup.")
            with replacing(path) as temporary:
                temporary.unlink(missing_ok=True)
                Ledger.create(temporary)
        self.folder.mkdir(exist_ok=True)
        write_marker(self.home)  # first, so that no older evalshape writes to a migrated ledger
        ledger = Ledger(path)
        migrate(ledger)
        return ledger

    def close(self) -> None:
        self.ledger.close()

    def key_of(self, path: Path) -> str:
        """A source file's path as the ledger keeps it."""
        return storable(str(path).removeprefix(f"{self.home.root}/"))

    def segments(
        self, kind: str | None = None, file_ids: Iterable[int] | None = None
    ) -> list[Segment]:
        """Those of a kind, or of every kind, that hold any of `file_ids`, or any file."""
        rows = self.ledger.execute(
            "SELECT name, kind, n_rows, size, crc32 FROM segments WHERE kind = coalesce(?1, kind)"
            " AND (?2 IS NULL OR name IN (SELECT segment FROM segment_files"
            " WHERE file_id IN (SELECT value FROM json_each(?2)))) ORDER BY rowid",
            kind,
            None if file_ids is None else json.dumps(list(file_ids)),
        )
        return [Segment(*row) for row in rows]

    def paths(self, kind: str, file_ids: Iterable[int] | None = None) -> list[Path]:
        """The files of `segments`, each checked against its sum."""
        segments = self.segments(kind, file_ids)
        self.require_whole(segments)
        return [self.folder / segment.name for segment in segments]

    def file_ids(self, segment: Segment) -> list[int]:
        query = "SELECT file_id FROM segment_files WHERE segment = ?"
        return [row[0] for row in self.ledger.execute(query, segment.name)]

    def add(self, new_segments: Sequence[NewSegment]) -> None:
        """Call inside a ledger transaction. Until that commits, the files are mere strays."""
        for new in new_segments:
            segment, target = new.segment, self.folder / new.segment.name
            flush_to_disk(new.path)
            new.path.replace(target)
            self.ledger.execute(
                "INSERT INTO segments VALUES (?, ?, ?, ?, ?, ?)",
                *vars(segment).values(),
                target.stat().st_mtime_ns,
            )
            for file_id in new.file_ids:
                self.ledger.execute(
                    "INSERT INTO segment_files VALUES (?, ?)", segment.name, file_id
                )
            self._checked.add(segment.name)
        if new_segments:
            flush_to_disk(self.folder)

    def drop(self, segment: Segment) -> None:
        self.ledger.execute("DELETE FROM segments WHERE name = ?", segment.name)
        self.ledger.execute("DELETE FROM segment_files WHERE segment = ?", segment.name)

    def retire(self, segment: Segment) -> None:
        """Drop a merged segment. Its file stays a while if a published generation may read it."""
        self.drop(segment)
        if segment.kind == "results" and self.home.warehouse.exists():
            kept_until = timestamp(datetime.now(UTC) + RETIREMENT)
            self.ledger.execute("INSERT INTO retired VALUES (?, ?)", segment.name, kept_until)

    def remove_strays(self) -> None:
        """Delete segments that an interrupted run never committed, or that were merged."""
        self.ledger.execute("DELETE FROM retired WHERE kept_until < ?", timestamp())
        query = "SELECT name FROM segments UNION SELECT name FROM retired"
        known = {name for (name,) in self.ledger.execute(query)}
        strays = [path for path in self.folder.glob("*.parquet") if path.name not in known]
        if strays:
            self.ledger.check()  # a damaged ledger must not cost any data
        for path in strays:
            path.unlink()

    def touched_segments(self) -> list[Segment]:
        """Segments whose size or time differs from when they were last found whole."""
        verified = dict(self.ledger.execute("SELECT name, verified_mtime_ns FROM segments"))
        touched = []
        for segment in self.segments():
            path = self.folder / segment.name
            stat = path.stat() if path.exists() else None
            if not stat or (stat.st_size, stat.st_mtime_ns) != (
                segment.size,
                verified[segment.name],
            ):
                touched.append(segment)
        return touched

    def require_whole(self, segments: Sequence[Segment]) -> None:
        damaged = [segment for segment in segments if not self._is_whole(segment)]
        if damaged:
            held = sorted({version.path for version in self._held_by(damaged)})
            raise EvalshapeError(
                f"{', '.join(str(self.folder / segment.name) for segment in damaged)}: damaged or"
                f" missing. It holds what was read from {some_of(held, 5)}. Restore it"
                " from a backup, or use `evalshape rebuild --drop-damaged` and run those again."
            )

    def drop_damaged(self) -> list[FileVersion]:
        """Set damaged segments aside, and quarantine the files they held until those come again."""
        damaged = [segment for segment in self.segments() if not self._is_whole(segment)]
        held = self._held_by(damaged)
        aside = self.home.store / "damaged"
        for segment in damaged:
            if (self.folder / segment.name).exists():
                aside.mkdir(exist_ok=True)
                (self.folder / segment.name).replace(aside / segment.name)
        lost = [version for version in held if version.status == "loaded"]
        with self.ledger.transaction():
            for version in held:
                self.ledger.change_file(version, is_stored=False)
            for version in lost:
                message = f"{version.path}: its copy in the store was damaged. Run the file again."
                self.ledger.change_file(version, status="quarantined", message=message)
            for segment in damaged:
                self.drop(segment)
        return lost

    def _held_by(self, segments: Sequence[Segment]) -> list[FileVersion]:
        ids = [file_id for segment in segments for file_id in self.file_ids(segment)]
        return self.ledger.files("file_id IN (SELECT value FROM json_each(?))", json.dumps(ids))

    def _is_whole(self, segment: Segment) -> bool:
        if segment.name in self._checked:
            return True
        path = self.folder / segment.name
        if not path.exists() or (path.stat().st_size, checksum(path)) != (
            segment.size,
            segment.crc32,
        ):
            return False
        self.ledger.execute(
            "UPDATE segments SET verified_mtime_ns = ?1"
            " WHERE name = ?2 AND verified_mtime_ns != ?1",
            path.stat().st_mtime_ns,
            segment.name,
        )
        self._checked.add(segment.name)
        return True
