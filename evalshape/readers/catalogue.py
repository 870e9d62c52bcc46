"""The readers there are: built in, and plugged in through an entry point."""

from __future__ import annotations

import logging
import sys
from functools import lru_cache
from importlib.metadata import entry_points

from evalshape.errors import InputError, unknown_name
from evalshape.readers import harnesses
from evalshape.readers.base import Reader

ENTRY_POINT_GROUP = "evalshape.readers"
ARCHIVE = "archive"
TABLE = "table"
"""Any table; its layout is worked out when it is read."""
TABLE_READERS = (TABLE, "long", "wide", "leaderboard", "models", "questions", "py-irt")

log = logging.getLogger(__name__)


def format_readers() -> dict[str, Reader]:
    """Harness readers, then plug-ins. They see each file before the table readers do."""
    plug_ins, _ = _load_plug_ins(tuple(sys.path))
    return {reader.name: reader for reader in harnesses.READERS} | plug_ins


def check_reader_name(name: str) -> None:
    known = [*format_readers(), *TABLE_READERS]
    if name not in known:
        _, failures = _load_plug_ins(tuple(sys.path))
        raise (
            InputError(failures[name]) if name in failures else unknown_name("reader", name, known)
        )


@lru_cache(maxsize=1)
def _load_plug_ins(search_path: tuple[str, ...]) -> tuple[dict[str, Reader], dict[str, str]]:
    """The plug-ins that work, and a message for each that does not. Cached per search path."""
    built_in = {reader.name for reader in harnesses.READERS} | {ARCHIVE, *TABLE_READERS}
    readers: dict[str, Reader] = {}
    failures: dict[str, str] = {}
    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name):
        try:
            loaded = entry.load()
            reader = loaded() if isinstance(loaded, type) else loaded
            if not (
                isinstance(reader.name, str) and callable(reader.claim) and callable(reader.read)
            ):
                raise TypeError("a reader needs a name, claim() and read()")
            if reader.name in built_in or reader.name in readers:
                raise ValueError(f"another reader is named {reader.name!r}")
        except Exception as cause:
            failures[entry.name] = (
                f"The plug-in reader {entry.name!r} ({entry.value}) is not in use: "
                f"{type(cause).__name__}: {cause}. Repair or uninstall its package."
            )
            log.warning("%s", failures[entry.name])
        else:
            readers[reader.name] = reader
    return readers, failures
