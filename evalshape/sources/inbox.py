"""Looking at the inbox: what is there, and what is still being written."""

import fcntl
import hashlib
import os
import signal
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from evalshape.sources.local import files_under

SETTLE_SECONDS = 10
_LONGEST_PAUSE_SECONDS = 3600  # after which a writer that keeps its file open counts as done
_UNFINISHED_SUFFIXES = (".part", ".partial", ".tmp", ".crdownload", ".download", ".filepart")


@dataclass(frozen=True)
class InboxView:
    fingerprint: str
    """Changes whenever a finished file arrives or changes."""
    unfinished: tuple[Path, ...]


def look_into(inbox: Path) -> InboxView:
    finished: list[Path] = []
    unfinished: list[Path] = []
    for path in files_under(inbox) if inbox.is_dir() else ():
        (unfinished if _is_being_written(path) else finished).append(path)
    return InboxView(fingerprint(finished), tuple(unfinished))


def fingerprint(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        try:
            status = path.stat()
        except OSError:
            continue
        digest.update(repr((str(path), status.st_size, status.st_ctime_ns)).encode())
    return digest.hexdigest()[:16]


def _is_being_written(path: Path) -> bool:
    try:
        # Not mtime, which copying tools set to the original's.
        quiet_seconds = abs(time.time() - path.stat().st_ctime)
        return (
            path.suffix in _UNFINISHED_SUFFIXES
            or quiet_seconds < SETTLE_SECONDS
            or (quiet_seconds < _LONGEST_PAUSE_SECONDS and _is_open_for_writing(path))
        )
    except OSError:  # renamed or deleted since the listing
        return True


def _is_open_for_writing(path: Path) -> bool:
    """Linux refuses a read lease on such a file. It answers only the file's owner, and root."""
    if sys.platform != "linux":
        return False
    try:
        with path.open("rb") as file:
            # A writer arriving now signals the lease's holder, by default with a fatal SIGIO.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except BlockingIOError:
        return _is_on_a_local_disk(path)
    except OSError:
        pass
    return False


def _is_on_a_local_disk(path: Path) -> bool:
    """NFS and SMB refuse leases for reasons of their own."""
    device = path.stat().st_dev
    number = f"{os.major(device)}:{os.minor(device)}"
    for line in Path("/proc/self/mountinfo").read_text(errors="replace").splitlines():
        if line.split()[2] == number:
            return not line.partition(" - ")[2].startswith(("nfs", "cifs", "smb"))
    return True
